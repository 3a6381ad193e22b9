package wire

import (
	"encoding/binary"
	"hash/crc32"
	"iter"

	"github.com/treadlab/treadlab/game/internal/field"
)

// Version is the protocol's version.
const Version = 3

// MaxDatagram is the longest datagram, in bytes.
const MaxDatagram = 1200

// Every version of the protocol starts with the same prefix: magic, checksum
// and version. The prefix alone means "I speak this version".
const (
	magic      = "tl" // Wireshark takes upper case for OSI's, and calls some datagrams malformed
	summedFrom = len(magic) + 4
	prefixSize = summedFrom + 1
	headerSize = prefixSize + 8 + 8 + 4
	frameSize  = 3 // a message's kind and length

	// MaxBody is the room for messages in a datagram that may be relayed.
	MaxBody = MaxDatagram - headerSize - (frameSize + 8 + 2 + 8*MaxHops)
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Header is what a datagram says about the one link that it crosses.
type Header struct {
	From Session
	// Ticket is what the receiver gave to the sender's address, and so shows
	// that the sender can hear there.
	Ticket Token
	Serial uint32
}

// A Message is one of the things in a datagram.
type Message struct {
	Kind Kind
	Data []byte
}

// A Body is messages, framed and end to end.
type Body []byte

// With adds a message to the body.
func (b Body) With(kind Kind, m field.Walkable) Body { return b.WithBy(new(field.Walker), kind, m) }

// WithBy is With by a walker that is used again, which saves an allocation.
func (b Body) WithBy(w *field.Walker, kind Kind, m field.Walkable) Body {
	start := len(b)
	b = w.Append(append(b, byte(kind), 0, 0), m)
	binary.LittleEndian.PutUint16(b[start+1:], uint16(len(b)-start-frameSize))
	return b
}

// Cut splits off the first message of a body that is sound and not empty.
func (b Body) Cut() (Message, Body) {
	end := frameSize + int(binary.LittleEndian.Uint16(b[1:]))
	return Message{Kind(b[0]), b[frameSize:end:end]}, b[end:]
}

// Messages yields each message of a sound body.
func (b Body) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for len(b) > 0 {
			var m Message
			if m, b = b.Cut(); !yield(m) {
				return
			}
		}
	}
}

func (b Body) sound() bool {
	for len(b) >= frameSize && Kind(b[0]) < kinds {
		end := frameSize + int(binary.LittleEndian.Uint16(b[1:]))
		if end >= len(b) {
			return end == len(b)
		}
		b = b[end:]
	}
	return false
}

// A Reader reads messages without allocating. The zero value is ready.
type Reader struct {
	walker  field.Walker
	sealing Sealing
}

// Seal reads a message that should be a Seal, and reports whether it is a sound one.
func (r *Reader) Seal(m Message) (Sealing, bool) {
	r.sealing = Sealing{}
	ok := m.Kind == Seal && r.Read(m, &r.sealing) == nil
	return r.sealing, ok
}

// Read fills into from the message, or refuses it as Malformed.
func (r *Reader) Read(m Message, into field.Walkable) error {
	if r.walker.Read(m.Data, into) != nil {
		return Malformed
	}
	return nil
}

// Parse checks a datagram and splits it. The body is sound, holds a message or
// more, and points into data. The error is a Cause.
func Parse(data []byte) (Header, Body, error) {
	switch {
	case len(data) < prefixSize:
		return Header{}, nil, Short
	case string(data[:len(magic)]) != magic:
		return Header{}, nil, Foreign
	case len(data) > MaxDatagram:
		return Header{}, nil, Oversize
	case binary.LittleEndian.Uint32(data[len(magic):]) != crc32.Checksum(data[summedFrom:], castagnoli):
		return Header{}, nil, Corrupt
	case data[summedFrom] != Version:
		return Header{}, nil, OtherVersion
	case len(data) < headerSize:
		return Header{}, nil, Short
	case !Body(data[headerSize:]).sound():
		return Header{}, nil, Malformed
	}
	return Header{
		From:   Session(binary.LittleEndian.Uint64(data[prefixSize:])),
		Ticket: Token(binary.LittleEndian.Uint64(data[prefixSize+8:])),
		Serial: binary.LittleEndian.Uint32(data[prefixSize+16:]),
	}, data[headerSize:], nil
}

// VersionOf gives the version of a datagram that Parse refused as OtherVersion.
func VersionOf(data []byte) int { return int(data[summedFrom]) }

func appendPrefix(buf []byte) []byte { return append(append(buf, magic...), 0, 0, 0, 0, Version) }

func appendHeader(buf []byte, h Header) []byte {
	buf = binary.LittleEndian.AppendUint64(appendPrefix(buf), uint64(h.From))
	buf = binary.LittleEndian.AppendUint64(buf, uint64(h.Ticket))
	return binary.LittleEndian.AppendUint32(buf, h.Serial)
}

func sum(datagram []byte) {
	binary.LittleEndian.PutUint32(datagram[len(magic):], crc32.Checksum(datagram[summedFrom:], castagnoli))
}

// A Window remembers which of the latest 64 serials came, to refuse a second
// copy. Serials may wrap.
type Window struct {
	newest uint32
	seen   uint64
	// sent counts the serials up to the newest, and came those that were admitted.
	sent, came int
}

// Admit reports whether the serial is new, and remembers it.
func (w *Window) Admit(serial uint32) bool {
	ahead := int32(serial - w.newest)
	if w.seen == 0 {
		ahead = 1
	}
	if ahead > 0 {
		w.sent, w.came = w.sent+int(ahead), w.came+1
		w.newest, w.seen = serial, w.seen<<uint32(ahead)|1
		return true
	}
	bit := uint64(1) << uint32(-ahead)
	fresh := bit != 0 && w.seen&bit == 0
	w.seen |= bit
	if fresh {
		w.came++
	}
	return fresh
}

// Loss is the share of serials, from 0 to 1, that have not come.
func (w *Window) Loss() float64 { return float64(max(w.sent-w.came, 0)) / float64(max(w.sent, 1)) }
