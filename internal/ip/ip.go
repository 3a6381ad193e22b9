// Package ip puts datagrams, TCP segments and refusals into IP packets, and reads them out again.
// Its tests hold it against gopacket, whose tables would take 2 ms at each start of a process that links them.
package ip

import (
	"encoding/binary"
	"fmt"
	"net/netip"
)

// A Protocol says what a packet carries.
type Protocol uint8

// The protocols.
const (
	ICMP Protocol = 1
	IGMP Protocol = 2
	TCP  Protocol = 6
	UDP  Protocol = 17
)

const (
	hopLimit = 64
	// These are the least sizes of the headers.
	v4Header, tcpHeader, udpHeader, icmpHeader = 20, 20, 8, 8
	// These are ICMP's type and code for a closed port.
	unreachable, closedPort = 3, 3
)

var be = binary.BigEndian

// AppendDatagram adds a packet of UDP. If either address is IPv6, so is the packet.
func AppendDatagram(b []byte, from, to netip.AddrPort, payload []byte) []byte {
	size := udpHeader + len(payload)
	b, pseudo := appendHeader(b, from.Addr(), to.Addr(), UDP, size)
	b = append(append(be.AppendUint16(appendPorts(b, from, to), uint16(size)), 0, 0), payload...)
	udp := b[len(b)-size:]
	if seal(udp, 6, pseudo); be.Uint16(udp[6:]) == 0 { // which would mean that it has no checksum
		udp[6], udp[7] = 0xff, 0xff
	}
	return b
}

// AppendSegment adds a packet of TCP, with the ports and the checksum in the segment's header set.
func AppendSegment(b []byte, from, to netip.AddrPort, segment []byte) ([]byte, error) {
	if len(segment) < tcpHeader {
		return b, fmt.Errorf("a TCP segment has %d bytes or more, and this has %d", tcpHeader, len(segment))
	}
	b, pseudo := appendHeader(b, from.Addr(), to.Addr(), TCP, len(segment))
	b = append(appendPorts(b, from, to), segment[4:]...)
	seal(b[len(b)-len(segment):], 16, pseudo)
	return b, nil
}

// AppendRefusal adds ICMP's "port unreachable", for a datagram that went to a closed port. It is for IPv4 only.
func AppendRefusal(b []byte, closed, sender netip.AddrPort) []byte {
	message := AppendDatagram([]byte{0: unreachable, 1: closedPort, icmpHeader - 1: 0}, sender, closed, nil)
	seal(message, 2, 0)
	b, _ = appendHeader(b, closed.Addr(), sender.Addr(), ICMP, len(message))
	return append(b, message...)
}

func appendPorts(b []byte, from, to netip.AddrPort) []byte {
	return be.AppendUint16(be.AppendUint16(b, from.Port()), to.Port())
}

// appendHeader also gives the sum of what a UDP or TCP checksum takes from it.
func appendHeader(b []byte, from, to netip.Addr, p Protocol, size int) (_ []byte, pseudo uint32) {
	src, dst := from.As16(), to.As16()
	skip := 0
	if from.Unmap().Is4() && to.Unmap().Is4() {
		skip = 12
		b = append(be.AppendUint16(append(b, 4<<4|v4Header/4, 0), uint16(v4Header+size)), 0, 0, 0, 0, hopLimit, byte(p), 0, 0)
	} else {
		b = append(be.AppendUint16(append(b, 6<<4, 0, 0, 0), uint16(size)), byte(p), hopLimit)
	}
	if b = append(append(b, src[skip:]...), dst[skip:]...); skip > 0 {
		seal(b[len(b)-v4Header:], 10, 0)
	}
	return b, sum(src[skip:]) + sum(dst[skip:]) + uint32(p) + uint32(size)
}

// seal sets the checksum of RFC 1071, which is at an index of what it covers.
func seal(covered []byte, at int, pseudo uint32) {
	covered[at], covered[at+1] = 0, 0
	total := pseudo + sum(covered)
	for total > 0xffff {
		total = total&0xffff + total>>16
	}
	be.PutUint16(covered[at:], ^uint16(total))
}

func sum(b []byte) (total uint32) {
	for ; len(b) > 1; b = b[2:] {
		total += uint32(be.Uint16(b))
	}
	if len(b) == 1 {
		total += uint32(b[0]) << 8
	}
	return total
}

// A Packet is one of IPv4 that has been read.
type Packet struct {
	Protocol Protocol
	// Their ports mean something only for UDP and TCP.
	From, To netip.AddrPort
	// Payload has the header of the protocol too.
	Payload []byte
}

// Parse reads a packet, which may be cut short as long as it has 8 bytes of payload.
func Parse(b []byte) (p Packet, ok bool) {
	if len(b) < v4Header || b[0]>>4 != 4 {
		return p, false
	}
	start, end := int(b[0]&15)*4, min(int(be.Uint16(b[2:])), len(b))
	if start < v4Header || end-start < udpHeader {
		return p, false
	}
	address := func(at, port int) netip.AddrPort {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(b[at:])), be.Uint16(b[start+port:]))
	}
	return Packet{Protocol(b[9]), address(12, 0), address(16, 2), b[start:end]}, true
}

// Datagram is what a packet of UDP carries.
func (p Packet) Datagram() []byte { return p.Payload[udpHeader:] }

// Refused gives the packet that this one refuses, if it is a refusal.
func (p Packet) Refused() (Packet, bool) {
	if p.Protocol != ICMP || p.Payload[0] != unreachable || p.Payload[1] != closedPort {
		return Packet{}, false
	}
	return Parse(p.Payload[icmpHeader:])
}
