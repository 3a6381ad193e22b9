package wire

import (
	"encoding/binary"
	"slices"
	"time"
)

// Limits of a reliable stream.
const (
	// ChunkSize is the most of one message that a datagram carries.
	ChunkSize = 960
	// MaxMessage is the longest reliable message, in bytes.
	MaxMessage = 1 << 20

	window    = 256 // chunks in flight
	chunkHead = 3   // a chunk's number, and whether more of its message follows
	// maxUnacked is the most bytes of a lane on their way at once. More would
	// only wait at a narrow link, and hold up the snapshots behind them.
	maxUnacked = 24 * ChunkSize
)

// seq numbers a stream's chunks, and wraps.
type seq uint16

// firstSeq is just short of the wrap, so that every match crosses it early
// and no fault there can hide.
const firstSeq = seq(FirstChunk)

// FirstChunk is the number of a stream's first.
const FirstChunk = 1<<16 - 8

func (s seq) since(earlier seq) int { return int(int16(s - earlier)) }

type outChunk struct {
	framed      Body
	tries, lost int // lost counts the tries that a later datagram has overtaken
	sentAt      time.Duration
	acked       bool
	passed      bool // a later chunk has been acknowledged
}

func (c *outChunk) large() bool { return len(c.framed) > ChunkSize/2 }

// A sender keeps each chunk until it is acknowledged.
type sender struct {
	done    seq // chunks acknowledged and let go
	queue   []outChunk
	movedAt time.Duration // when a chunk was last acknowledged
	probeAt time.Duration // when one was last sent again for want of any answer
	probes  int           // since then
	// lossyUntil is a while after the latest acknowledgement that showed a gap.
	lossyUntil   time.Duration
	bulk         int // bytes of large chunks on their way
	carriesLarge bool
	room         Body // for chunks to come, so that one allocation serves many
}

func (s *sender) push(kind Kind, data []byte) {
	for more := true; more; {
		n := min(len(data), ChunkSize)
		more = n < len(data)
		size := frameSize + chunkHead + n
		if len(s.room) < size {
			s.room = make(Body, 2*MaxDatagram)
		}
		framed := s.room[: frameSize+chunkHead : size]
		s.room = s.room[size:]
		framed[0] = byte(kind)
		binary.LittleEndian.PutUint16(framed[1:], uint16(chunkHead+n))
		binary.LittleEndian.PutUint16(framed[frameSize:], uint16(firstSeq+s.done+seq(len(s.queue))))
		if more {
			framed[frameSize+2] = 1
		}
		s.queue = append(s.queue, outChunk{framed: append(framed, data[:n]...)})
		data = data[n:]
	}
}

// flush gives add the chunks that are due, until the budget of bytes is spent,
// and returns what is left of it.
func (s *sender) flush(now time.Duration, m *Meter, budget int, hold bool, add func(Body)) int {
	if len(s.queue) == 0 {
		return budget
	}
	patience := m.patience()
	// With no answer at all, what was sent may only be waiting in a queue. So one
	// datagram of it goes again, ever more seldom, and its answer tells of the rest.
	probe := 0
	if now-max(s.movedAt, s.probeAt) >= patience<<min(s.probes, 3) {
		probe = ChunkSize / 2
	}
	// Where a loss costs a long round trip, small chunks are repeated before they are missed.
	repeat := now < s.lossyUntil && m.base > 400*time.Millisecond && m.Queue() < m.base/4
	for i, room := 0, maxUnacked; i < min(len(s.queue), window) && budget > 0 && room > 0; i++ {
		c := &s.queue[i]
		if c.acked {
			continue
		}
		room -= len(c.framed)
		switch waited := now - c.sentAt; {
		case c.tries == 0 && c.large() && hold:
			return budget
		case c.tries == 0 && c.large():
			s.bulk += len(c.framed)
		case c.tries == 0:
		case waited >= patience && (c.sentAt < m.reached-stampUnit || c.tries == 1 && c.passed):
			c.lost++
		case waited >= patience && probe > 0:
			if probe -= len(c.framed); s.probeAt != now {
				s.probeAt, s.probes = now, s.probes+1
			}
		case repeat && !c.large() && waited >= max(m.base/7, 150*time.Millisecond) && c.tries < 6:
		default:
			continue
		}
		c.tries, c.sentAt = c.tries+1, now
		budget -= len(c.framed)
		add(c.framed)
	}
	return budget
}

// acknowledge takes the next chunk that the receiver lacks, and a bit for each
// of those after it that it has.
func (s *sender) acknowledge(now time.Duration, next seq, have []byte) error {
	n := next.since(firstSeq + s.done)
	if n < 0 {
		return nil // overtaken by a later acknowledgement
	}
	if n > len(s.queue) {
		return Malformed
	}
	for i, passed := min(n+len(have)*8, len(s.queue))-1, false; i >= 0; i-- {
		c, bit := &s.queue[i], i-n
		has := bit < 0 || have[bit/8]&(1<<(bit%8)) != 0
		if c.passed, passed = passed || c.passed, passed || has; has && !c.acked {
			c.acked, s.movedAt, s.probes = true, now, 0
			if c.large() && c.tries > 0 {
				s.bulk, s.carriesLarge = s.bulk-len(c.framed), s.carriesLarge || len(c.framed) >= ChunkSize
			}
		}
	}
	if len(have) > 0 {
		s.lossyUntil = now + 10*time.Second
	}
	s.queue, s.done = slices.Delete(s.queue, 0, n), s.done+seq(n)
	return nil
}

// A receiver puts chunks back in order, and into messages.
type receiver struct {
	used    bool
	done    seq       // chunks delivered
	early   []Message // chunks from the next one on; a missing one has no Data
	partial []byte
	tooLong bool // the chunks that come are the rest of a refused message
}

func (r *receiver) take(m Message, deliver func(Message) error) error {
	if len(m.Data) < chunkHead {
		return Malformed
	}
	r.used = true
	ahead := seq(binary.LittleEndian.Uint16(m.Data)).since(firstSeq + r.done)
	switch {
	case ahead < 0:
		return nil // sent again because our acknowledgement was lost
	case ahead >= window:
		return Malformed
	case ahead == 0 && len(r.early) == 0:
		return r.next(m, deliver)
	}
	for len(r.early) <= ahead {
		r.early = append(r.early, Message{})
	}
	r.early[ahead] = Message{m.Kind, append([]byte(nil), m.Data...)}
	var failed error
	for len(r.early) > 0 && r.early[0].Data != nil {
		m, r.early = r.early[0], r.early[1:]
		if err := r.next(m, deliver); err != nil {
			failed = err
		}
	}
	return failed
}

func (r *receiver) next(chunk Message, deliver func(Message) error) error {
	r.done++
	more, data := chunk.Data[2] != 0, chunk.Data[chunkHead:]
	if r.tooLong {
		r.tooLong = more
		return nil
	}
	if more || r.partial != nil {
		if len(r.partial)+len(data) > MaxMessage {
			r.partial, r.tooLong = nil, more
			return Oversize
		}
		r.partial = append(r.partial, data...)
		if more {
			return nil
		}
		data, r.partial = r.partial, nil
	}
	return deliver(Message{chunk.Kind, data})
}

// appendAck adds the message that tells the sender what has come.
func (r *receiver) appendAck(b Body, lane int) Body {
	var have [window / 8]byte
	for i, m := range r.early {
		if m.Data != nil {
			have[i/8] |= 1 << (i % 8)
		}
	}
	n := (len(r.early) + 7) / 8
	b = append(b, byte(Ack), byte(3+n), 0, byte(lane))
	return append(binary.LittleEndian.AppendUint16(b, uint16(firstSeq+r.done)), have[:n]...)
}
