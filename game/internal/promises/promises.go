// Package promises holds what one process sends, and when, against docs/tanks/protocol.md. It
// reads the datagrams as they come and go, and keeps its own clocks and its own
// measure of each path, so its budgets follow from what the link has done.
package promises

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	ms = time.Millisecond
	// slack is a tick, since a process acts once in each, and a little more.
	slack = 60 * ms

	pulse      = 500 * ms
	firstRetry = 120 * ms
	touchFor   = 2500 * ms
	goneAfter  = 6 * time.Second
)

// A Watch follows one process.
type Watch struct {
	// Broken is told of the first breach of each promise.
	Broken func(promise, values string)

	now, due time.Duration // due is when it should next look
	paths    []*path
	told     []string
	// since is when the process last came out of a pause, or took its present role.
	since          time.Duration
	role           Role
	baseTick       sim.Tick // a host's at baseAt, or -1
	baseAt, deadAt time.Duration
	lastHost       *path
	joinedAt       time.Duration
	hastyJoins     int
	joinTo         wire.Session
	reader         wire.Reader
}

// A path is the talk with one other process.
type path struct {
	to    wire.Session
	token wire.Token
	born  time.Duration

	trips   [24]time.Duration // the latest round trips
	count   int
	least   time.Duration
	worst   time.Duration // of trips
	queued  time.Duration // when a round trip last showed a queue
	reached time.Duration // when we sent the latest datagram that is known to have arrived
	silent  time.Duration // when it was last a while since then
	left    bool

	sentAt  [len(wire.KindNames)]time.Duration // 0 for never
	lanes   [2]lane
	ackOwed time.Duration   // since when; or 0
	orders  []time.Duration // when each that has no receipt yet arrived
	nextIn  uint16          // how many chunks of their lane have come with none missing
	early   []wire.Kind     // those from the next on; a missing one is 0
}

// A lane has the chunks of one reliable stream that have no acknowledgement.
type lane struct {
	chunks  []chunk
	next    uint16 // the first that has never been sent
	used    bool
	movedAt time.Duration
	// resends counts the times that any have been sent again since then.
	resends  int
	resentAt time.Duration
}

type chunk struct {
	number uint16
	tries  int
	sentAt time.Duration
}

func (w *Watch) breach(promise, format string, values ...any) {
	if !slices.Contains(w.told, promise) {
		w.told = append(w.told, promise)
		w.Broken(promise, fmt.Sprintf(format, values...))
	}
}

func (w *Watch) pathTo(to wire.Session) *path {
	for _, p := range w.paths {
		if p.to == to {
			return p
		}
	}
	return nil
}

// calm reports whether the path has shown neither a queue nor a silence lately, so that nothing excuses a delay.
func (w *Watch) calm(p *path) bool {
	const memory = 20 * time.Second
	return p.count > 3 && (p.queued == 0 || w.now-p.queued > memory) && w.now-max(p.silent, p.born, w.since) > 3*time.Second
}

// Sent takes a body that the process's match sends.
func (w *Watch) Sent(now time.Duration, to wire.Session, body wire.Body) {
	w.setTime(now)
	first, rest := body.Cut()
	if first.Kind == wire.Join {
		// A new connection starts with one at once, so a single short gap says nothing.
		if gap := now - w.joinedAt; to != w.joinTo || gap >= pulse-slack {
			w.hastyJoins = 0
		} else if w.hastyJoins++; w.hastyJoins > 3 {
			w.breach("a client sends join every 500 ms", "it has sent two in %v", gap)
		}
		w.joinedAt, w.joinTo = now, to
		w.paths = slices.DeleteFunc(w.paths, func(p *path) bool { return p.to == to })
	}
	seal, ok := w.reader.Seal(first)
	if !ok {
		return
	}
	p := w.pathTo(to)
	if p == nil || p.token != seal.Token {
		w.paths = slices.DeleteFunc(w.paths, func(p *path) bool { return p.to == to || now-p.reached > 2*time.Minute })
		p = &path{to: to, token: seal.Token, born: now, reached: now}
		w.paths = append(w.paths, p)
	}
	p.ackOwed = 0
	for m := range rest.Messages() {
		if lane, reliable := m.Kind.Lane(); reliable {
			w.sentChunk(p, &p.lanes[lane], m)
		} else if m.Kind != wire.Ack {
			w.sentLoose(p, m.Kind)
		}
	}
}

var leastGaps = [len(wire.KindNames)]time.Duration{wire.Heartbeat: pulse, wire.Snapshot: 2 * sim.TickTime}

func (w *Watch) sentLoose(p *path, kind wire.Kind) {
	last := p.sentAt[kind]
	if gap := w.now - last; last != 0 && gap > 0 && gap < leastGaps[kind]-20*ms && w.calm(p) {
		w.breach("a host sends a heartbeat every 500 ms, and a snapshot every other tick", "it has sent %v twice in %v", kind, gap)
	}
	p.sentAt[kind] = w.now
}

func (w *Watch) sentChunk(p *path, l *lane, m wire.Message) {
	number := binary.LittleEndian.Uint16(m.Data)
	i := slices.IndexFunc(l.chunks, func(c chunk) bool { return c.number == number })
	switch {
	case !l.used || int16(number-l.next) >= 0:
		l.used, l.next, l.chunks = true, number+1, append(l.chunks, chunk{number, 1, w.now})
		if m.Kind == wire.Receipt && len(p.orders) > 0 {
			p.orders = p.orders[1:]
		}
	case i < 0:
		w.breach("only missing chunks are sent again", "it has sent %v %d after its acknowledgement", m.Kind, number)
	default:
		c := &l.chunks[i]
		if gap := w.now - c.sentAt; gap < firstRetry || gap < p.least/8 {
			w.breach("a chunk is sent again after 120 ms at the soonest", "it has sent %v %d twice in %v, with a round trip of %v", m.Kind, number, gap, p.least)
		}
		if c.tries, c.sentAt = c.tries+1, w.now; l.resentAt != w.now {
			l.resends, l.resentAt = l.resends+1, w.now
		}
	}
}

// Heard takes a body that the process's match has accepted.
func (w *Watch) Heard(now time.Duration, from wire.Session, body wire.Body) {
	w.setTime(now)
	first, rest := body.Cut()
	p := w.pathTo(from)
	seal, ok := w.reader.Seal(first)
	if p == nil || !ok {
		return
	}
	if age, held, ok := seal.Echo(now); ok {
		trip := max(age-held, 0)
		if p.count == 0 || trip < p.least {
			p.least = trip
		} else if trip > p.least+90*ms {
			p.queued = now
		}
		p.trips[p.count%len(p.trips)], p.count, p.reached = trip, p.count+1, max(p.reached, now-age)
		p.worst = slices.Max(p.trips[:])
	}
	for m := range rest.Messages() {
		switch _, reliable := m.Kind.Lane(); {
		case m.Kind == wire.Ack && len(m.Data) >= 3 && int(m.Data[0]) < len(p.lanes):
			p.lanes[m.Data[0]].acknowledge(now, binary.LittleEndian.Uint16(m.Data[1:]), m.Data[3:])
		case m.Kind == wire.Leave:
			p.left = true
		case reliable && len(m.Data) >= 2:
			if p.ackOwed == 0 {
				p.ackOwed = now
			}
			if lane, _ := m.Kind.Lane(); lane == orderLane {
				p.takeIn(now, binary.LittleEndian.Uint16(m.Data)-wire.FirstChunk, m.Kind)
			}
		}
	}
}

var orderLane, _ = wire.Order.Lane()

// takeIn counts each order once, from when all the chunks before it have come.
func (p *path) takeIn(now time.Duration, number uint16, kind wire.Kind) {
	const window = 256
	ahead := int(number - p.nextIn)
	if ahead >= window {
		return
	}
	for len(p.early) <= ahead {
		p.early = append(p.early, 0)
	}
	for p.early[ahead] = kind; len(p.early) > 0 && p.early[0] != 0; p.early, p.nextIn = p.early[1:], p.nextIn+1 {
		if p.early[0] == wire.Order {
			p.orders = append(p.orders, now)
		}
	}
}

func (l *lane) acknowledge(now time.Duration, next uint16, have []byte) {
	l.chunks = slices.DeleteFunc(l.chunks, func(c chunk) bool {
		bit := int(int16(c.number - next))
		acked := bit < 0 || bit > 0 && bit/8 < len(have) && have[bit/8]>>(bit%8)&1 != 0
		if acked {
			l.movedAt, l.resends = now, 0
		}
		return acked
	})
}

// setTime excuses all that fell due while the process stood still.
func (w *Watch) setTime(now time.Duration) {
	if now > w.due+ms {
		w.since, w.baseTick = now, -1
	}
	w.now = now
}
