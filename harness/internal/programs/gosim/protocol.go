//go:build linux

package gosim

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// An op says what a message is. One that is not listed is the number of a
// system call, which the lab answers at once with a result in a, an errno in b,
// and any bytes. The program's side is in patch/_guest.
type op int32

const (
	// From the program.
	opOutput  op = -1 - iota
	opRest       // it waits; a is its next timer, or 0
	opSend       // an address, and the bytes
	opTook       // it has read a datagram, or a bytes of a stream
	opRefused    // something that it tried and cannot do
	opLookup     // a host's name; the answer is its address as text

	// From the lab.
	opRun    // ends a batch; a is the time
	opData   // bytes, after the sender's address if they are a datagram
	opState  // a is more room to write; b is as streamState.bits
	opSignal // a
	opLook   // it forks, and only the copy runs until that ends

	// From the program, after opLook.
	opCopied    // a is the copy's pid
	opCopyEnded // a is its wait status; b is an errno if there was none

	// From the program, as it exits with an error.
	opExiting // its stack

	// Both ways, between an Ebitengine game and its Window.
	opWindow
)

const (
	headerSize = 24
	addrSize   = unix.SizeofSockaddrInet4
)

var le = binary.LittleEndian

type message struct {
	op   op
	slot int // of a socket; 0 is standard input
	a    int64
	b    int32
	data []byte
}

func (m message) appendTo(b []byte) []byte {
	b = le.AppendUint32(le.AppendUint32(b, uint32(m.op)), uint32(m.slot))
	b = le.AppendUint32(le.AppendUint64(b, uint64(m.a)), uint32(m.b))
	return append(le.AppendUint32(b, uint32(len(m.data))), m.data...)
}

func decodeHeader(b []byte) (m message, size int) {
	return message{op: op(le.Uint32(b)), slot: int(le.Uint32(b[4:])), a: int64(le.Uint64(b[8:])), b: int32(le.Uint32(b[16:]))}, int(le.Uint32(b[20:]))
}

// addrOf reads a sockaddr_in. It gives the zero value for any other.
func addrOf(b []byte) netip.AddrPort {
	if len(b) < 8 || le.Uint16(b) != unix.AF_INET {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(b[4:])), binary.BigEndian.Uint16(b[2:]))
}

func sockaddr(addr netip.AddrPort) []byte {
	b, ip := make([]byte, addrSize), addr.Addr().As4()
	le.PutUint16(b, unix.AF_INET)
	binary.BigEndian.PutUint16(b[2:], addr.Port())
	copy(b[4:], ip[:])
	return b
}
