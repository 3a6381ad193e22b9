package wire

import (
	"encoding/binary"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A Sealing opens every datagram of a connection.
type Sealing struct {
	Token Token
	stamp Stamp
}

// Walk walks the fields of a Seal message.
func (s *Sealing) Walk(w *field.Walker) {
	field.Bits(w, "token", &s.Token)
	s.stamp.Walk(w)
}

// Echo gives how long ago the datagram was sent that this one answers, and how long that was held.
func (s *Sealing) Echo(now time.Duration) (age, held time.Duration, ok bool) {
	return s.stamp.echoed(now)
}

// A Conn is one end of the talk between a client and its host, over however
// many links. Kinds from Welcome on arrive once and in order; others may not.
type Conn struct {
	Meter Meter
	// Token goes on all that this end sends.
	Token Token
	// Preface goes in every datagram until the other end is heard.
	Preface Body
	// Hold keeps back large chunks that have yet to be sent, and all behind them.
	Hold bool

	out     [lanes]sender
	in      [lanes]receiver
	ackDue  bool
	loose   Body
	walker  field.Walker
	sealing Sealing
	scratch []byte
}

// NewConn starts a connection now.
func NewConn(now time.Duration, token Token) *Conn { return &Conn{Meter: NewMeter(now), Token: token} }

// Send queues a message for the next Flush. One that is not reliable must not
// be much longer than ChunkSize.
func (c *Conn) Send(kind Kind, m field.Walkable) {
	lane, reliable := kind.Lane()
	if !reliable {
		c.loose = c.loose.WithBy(&c.walker, kind, m)
		return
	}
	c.scratch = c.walker.Append(c.scratch[:0], m)
	c.out[lane].push(kind, c.scratch)
}

// Unacked counts the chunks not yet acknowledged on the lane that carries kind.
func (c *Conn) Unacked(kind Kind) int {
	lane, _ := kind.Lane()
	return len(c.out[lane].queue)
}

// Bulk is how many bytes of large chunks are on their way.
func (c *Conn) Bulk() (bytes int) {
	for lane := range c.out {
		bytes += c.out[lane].bulk
	}
	return bytes
}

// DropsLarge reports whether the path has lost a large chunk again and again, and carried none, while small datagrams pass.
func (c *Conn) DropsLarge() bool {
	const enough = 10
	s := &c.out[0]
	return len(s.queue) > 0 && s.queue[0].lost >= enough && s.queue[0].large() && !s.carriesLarge && !c.out[1].carriesLarge
}

// Receive takes what followed a datagram's seal, and delivers each message that
// is ready; its data is valid only in that call. It reports whether this is the
// newest datagram so far, and the last refusal, if there was one.
func (c *Conn) Receive(now time.Duration, s Sealing, body Body, deliver func(Message) error) (newest bool, failed error) {
	c.Preface = nil
	newest = c.Meter.Hear(now, s.stamp)
	for m := range body.Messages() {
		var err error
		switch lane, reliable := m.Kind.Lane(); {
		case reliable:
			c.ackDue = true
			err = c.in[lane].take(m, deliver)
		case m.Kind != Ack:
			err = deliver(m)
		case len(m.Data) < 3 || m.Data[0] >= lanes:
			err = Malformed
		default:
			err = c.out[m.Data[0]].acknowledge(now, seq(binary.LittleEndian.Uint16(m.Data[1:])), m.Data[3:])
		}
		if err != nil {
			failed = err
		}
	}
	return newest, failed
}

// Flush packs what is due into bodies for emit, and sends nothing if nothing is.
func (c *Conn) Flush(now time.Duration, emit func(Body)) {
	p := packer{conn: c, now: now, emit: emit, body: c.scratch[:0]}
	// Reliable messages go first, so that a snapshot finds the events of its
	// tick applied. A path that has gone quiet gets one datagram of them.
	budget := 8 * MaxBody
	if c.Meter.Silent(now, 2*time.Second) {
		budget = ChunkSize / 2
	}
	for lane := range c.out {
		budget = c.out[lane].flush(now, &c.Meter, budget, c.Hold, p.add)
	}
	for loose := c.loose; len(loose) > 0; {
		_, rest := loose.Cut()
		p.add(loose[:len(loose)-len(rest)])
		loose = rest
	}
	if c.ackDue {
		p.add(nil)
	}
	if len(p.body) > 0 {
		emit(p.body)
	}
	c.loose, c.ackDue, c.scratch = c.loose[:0], false, p.body
}

// A packer fills datagrams, and starts each with the seal and acknowledgements.
type packer struct {
	conn *Conn
	now  time.Duration
	emit func(Body)
	body Body
}

func (p *packer) add(framed Body) {
	if len(p.body)+len(framed) > MaxBody {
		p.emit(p.body)
		p.body = p.body[:0]
	}
	if c := p.conn; len(p.body) == 0 {
		c.sealing = Sealing{c.Token, c.Meter.Stamp(p.now)}
		p.body = append(p.body.WithBy(&c.walker, Seal, &c.sealing), c.Preface...)
		for lane := range c.in {
			if c.in[lane].used {
				p.body = c.in[lane].appendAck(p.body, lane)
			}
		}
	}
	p.body = append(p.body, framed...)
}
