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

// Cause says why a datagram was refused. As an error it is that refusal.
type Cause uint8

// The causes.
const (
	Short        Cause = iota // too short to be ours
	Oversize                  // longer than MaxDatagram
	Foreign                   // another program's
	Corrupt                   // the checksum is wrong
	OtherVersion              // another version of the protocol
	Malformed                 // a message that does not read, or has no place here
	Replayed                  // seen before, or too old to tell
	Stranger                  // from someone who has not shown that they hear us
	OtherLobby                // from a peer of another lobby
	BadToken                  // of no connection that we have: an old session's, or a guess
	BadKey                    // a Join that the id's key did not sign
	NoRoute                   // to be relayed to a peer that we have no link to
	Full                      // a table or a queue is at its limit
	causes
)

// CauseNames has each cause's name, by its number.
var CauseNames = [causes]string{
	"short", "oversize", "foreign", "corrupt", "version", "malformed", "replayed",
	"stranger", "other_lobby", "bad_token", "bad_key", "no_route", "full",
}

func (c Cause) Error() string { return CauseNames[c] }

// Traffic counts datagrams or messages, and their bytes.
type Traffic struct{ Count, Bytes int }

func (t *Traffic) add(bytes int) {
	t.Count++
	t.Bytes += bytes
}

// Stats counts all that a process sent, received and refused.
type Stats struct {
	In, Out           Traffic
	KindsIn, KindsOut [kinds]Traffic
	Refused           [causes]int
	// Unsent counts datagrams that had no link to leave by.
	Unsent int
	// Superseded counts snapshots that were late, or never whole, when a newer
	// one came.
	Superseded int
}

// Dropped is the number of datagrams refused, for any cause.
func (s *Stats) Dropped() (n int) {
	for _, count := range s.Refused {
		n += count
	}
	return n
}
