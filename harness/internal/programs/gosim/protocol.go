//go:build linux

package gosim

import (
	"encoding/binary"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// An op says what a message is. One that is not listed is the number of a
// system call, which the lab answers at once with a result in a, an errno in b,
// and any bytes, after any opData and opState. The program's side is in patch/_guest.
type op int32

const (
	// From the program.
	opOutput  op = -1 - iota
	opRest       // it waits; a is its next timer, or 0, and b counts its goroutines
	opSend       // a parcel that it has sent
	opTook       // it has read a datagram, or a bytes of a stream
	opWarning    // of something that is not modelled
	opLookup     // a host's name; the answer is its address as text

	// From the lab.
	opRun    // ends a batch; a is the time, and slot and b are a virtual.Hold
	opData   // what it could read: bytes of a stream, or a parcel
	opState  // a is its room to send, or sameRoom; b is stateBits
	opSignal // a
	opLook   // a is a subject; for most it forks, and only the copy runs until that ends

	// From the program, after opLook.
	opCopied    // a is the copy's pid
	opCopyEnded // a is its wait status; b is an errno if there was none

	// From the program, as it exits with an error.
	opExiting // its stack

	// Both ways, between an Ebitengine game and its Window.
	opWindow
	// From the lab: a and b are a machineState.
	opMachine
	// From the program: slot is a virtual.FileOp, a its inode, and the data its size. It waits for an answer if b is set.
	opFile
	// From the lab, in a forecast: nothing arrives before the time a. Unless b is -1, the batch of a turn b later follows.
	// Timers are rounded up to slot past a multiple of their slack.
	// From the program: it begins a turn at the time a, which is the forecast's next if b is set, and otherwise its timer's.
	opAhead
)

const headerSize = 24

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

// appendWith appends the message, with a parcel as its data.
func (m message) appendWith(b []byte, parcel kernel.Message) []byte {
	b = m.appendTo(b)
	start := len(b)
	b = appendParcel(b, parcel)
	le.PutUint32(b[start-4:], uint32(len(b)-start))
	return b
}

// A parcel is the sizes of an address and of control messages, flags, those two, and data.
const parcelHead = 8

func appendParcel(b []byte, m kernel.Message) []byte {
	b = le.AppendUint32(le.AppendUint16(le.AppendUint16(b, uint16(len(m.Addr))), uint16(len(m.Control))), uint32(m.Flags))
	return append(append(append(b, m.Addr...), m.Control...), m.Data...)
}

func parcelOf(b []byte) kernel.Message {
	if len(b) < parcelHead {
		return kernel.Message{}
	}
	addr := min(parcelHead+int(le.Uint16(b)), len(b))
	control := min(addr+int(le.Uint16(b[2:])), len(b))
	return kernel.Message{Addr: b[parcelHead:addr], Control: b[addr:control], Data: b[control:], Flags: int(le.Uint32(b[4:]))}
}
