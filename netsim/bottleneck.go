package netsim

import (
	"cmp"
	"time"
)

// bottleneck is a drop-tail queue that drains at a rate or along a trace.
type bottleneck struct {
	rate        Rate
	traceCursor traceCursor
	limit       int
	overhead    int

	waiting   queue // its head is the packet being sent
	bytes     int
	remainder int64 // of the last sending time, so that rounding does not add up
	timer     *Timer
	out       func(*packet)
}

func (b *bottleneck) init(c *clock, out func(*packet)) {
	b.out = out
	b.timer = c.newTimer(func() {
		b.release()
		b.startNext()
	})
}

// set applies a new speed to the packets that wait, too.
func (b *bottleneck) set(s Settings) {
	b.limit = cmp.Or(s.Queue, defaultQueue)
	b.overhead, b.bytes = s.headerBytes(), 0
	for p := b.waiting.head; p != nil; p = p.next {
		b.bytes += b.cost(p)
	}
	if s.Rate == b.rate && s.Trace.same(b.traceCursor.trace) {
		return
	}
	b.rate, b.remainder = s.Rate, 0
	b.traceCursor = traceCursor{trace: s.Trace, passStart: b.timer.clock.now, room: slotBytes}
	b.timer.Stop()
	for b.unlimited() && b.waiting.head != nil {
		b.release()
	}
	b.startNext()
}

func (b *bottleneck) unlimited() bool { return b.rate == 0 && b.traceCursor.trace == nil }

// cost is at least 1, so that empty datagrams also fill a queue.
func (b *bottleneck) cost(p *packet) int { return max(len(p.payload)+b.overhead, 1) }

// admit takes p unless the queue is full. An idle link takes any size.
func (b *bottleneck) admit(p *packet) bool {
	if b.unlimited() {
		b.out(p)
		return true
	}
	idle := b.waiting.head == nil
	if !idle && b.bytes+b.cost(p) > b.limit {
		return false
	}
	b.bytes += b.cost(p)
	b.waiting.push(p)
	if idle {
		b.startNext()
	}
	return true
}

func (b *bottleneck) release() {
	p := b.waiting.pop()
	b.bytes -= b.cost(p)
	b.out(p)
}

func (b *bottleneck) startNext() {
	p, now := b.waiting.head, b.timer.clock.now
	switch {
	case p == nil:
	case b.rate == 0:
		b.timer.Reset(b.traceCursor.carry(now, b.cost(p)))
	default:
		work := int64(b.cost(p))*8*int64(time.Second) + b.remainder
		b.remainder = work % int64(b.rate)
		b.timer.Reset(now + time.Duration(work/int64(b.rate)))
	}
}
