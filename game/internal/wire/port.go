package wire

import (
	"errors"
	"net/netip"
)

// A Port is a process's end of the network, less the socket: it checks what
// comes in, holds what goes out until the driver takes it, and counts both.
type Port struct {
	Stats Stats

	bytes  []byte
	parcel []parcel
}

type parcel struct {
	to  netip.AddrPort
	end int
}

// Open counts and parses a datagram. One of another version is told ours, in
// fewer bytes than it took; such a notice is itself never answered.
func (p *Port) Open(from netip.AddrPort, data []byte) (Header, Body, error) {
	p.Stats.In.add(len(data))
	h, body, err := Parse(data)
	if errors.Is(err, OtherVersion) && len(data) > prefixSize {
		p.post(from, appendPrefix(p.bytes))
	}
	for m := range body.Messages() {
		p.Stats.KindsIn[m.Kind].add(frameSize + len(m.Data))
	}
	return h, body, err
}

// Refuse counts a datagram that was dropped, if err says that it was.
func (p *Port) Refuse(err error) {
	if err == nil {
		return
	}
	cause := Malformed
	errors.As(err, &cause)
	p.Stats.Refused[cause]++
}

// Send puts one datagram in the outbox.
func (p *Port) Send(to netip.AddrPort, h Header, bodies ...Body) {
	bytes := appendHeader(p.bytes, h)
	for _, body := range bodies {
		bytes = append(bytes, body...)
		for m := range body.Messages() {
			p.Stats.KindsOut[m.Kind].add(frameSize + len(m.Data))
		}
	}
	p.post(to, bytes)
}

// post takes the outbox's bytes with one more datagram on their end.
func (p *Port) post(to netip.AddrPort, bytes []byte) {
	datagram := bytes[len(p.bytes):]
	sum(datagram)
	p.Stats.Out.add(len(datagram))
	p.bytes = bytes
	p.parcel = append(p.parcel, parcel{to, len(bytes)})
}

// Drain empties the outbox into send. A payload is valid only in that call.
func (p *Port) Drain(send func(to netip.AddrPort, payload []byte)) {
	start := 0
	for _, d := range p.parcel {
		send(d.to, p.bytes[start:d.end:d.end])
		start = d.end
	}
	p.bytes, p.parcel = p.bytes[:0], p.parcel[:0]
}
