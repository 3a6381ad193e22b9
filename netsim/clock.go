package netsim

import (
	"math/bits"
	"time"

	"github.com/treadlab/treadlab/internal/fifo"
)

// eventTime orders events: by time, and then by when they were scheduled.
type eventTime struct {
	at       time.Duration
	sequence uint64
}

func (m eventTime) before(other eventTime) bool { return m.lead(other) == 1 }

// lead is 1 if m comes first, and else 0. It has no branch, since in a heap that is a coin toss. No time is negative.
func (m eventTime) lead(other eventTime) int {
	_, borrow := bits.Sub64(m.sequence, other.sequence, 0)
	_, borrow = bits.Sub64(uint64(m.at), uint64(other.at), borrow)
	return int(borrow)
}

// clock is virtual time and the timers that wait on it. Its heap is written
// out, since container/heap's interface calls would slow every datagram.
type clock struct {
	now       time.Duration
	scheduled uint64
	heap      []event
	// soon spares the heap the many events that are due as they are scheduled. It is in order,
	// and its first has a timer. A later one has none if that has been stopped.
	soon fifo.Queue[event]
	// gone counts those that have left soon.
	gone int
}

type event struct {
	eventTime
	timer *Timer
}

// Timer calls a function at a virtual time. Make one with [Network.NewTimer].
type Timer struct {
	clock *clock
	fire  func()
	index int // in the clock's heap, or stopped, or inSoon
	nth   int // of all that have been in soon
}

const stopped, inSoon = -1, -2

func (c *clock) newTimer(fire func()) *Timer { return &Timer{clock: c, fire: fire, index: stopped} }

// Reset makes the timer fire once, when [Network.Now] is at, in place of any
// time set before. A time that has passed means as soon as the network runs.
// Whatever is due at one time happens in the order in which it was scheduled.
func (t *Timer) Reset(at time.Duration) { t.schedule(t.clock.reserve(at)) }

// Stop keeps the timer from firing until the next [Timer.Reset].
func (t *Timer) Stop() {
	c, hole := t.clock, t.index
	switch t.index = stopped; hole {
	case stopped:
	case inSoon:
		for c.soon.Items()[t.nth-c.gone].timer = nil; c.soon.Len() > 0 && c.soon.Items()[0].timer == nil; c.gone++ {
			c.soon.Drop(1)
		}
	default:
		last := c.heap[len(c.heap)-1]
		if c.heap = c.heap[:len(c.heap)-1]; hole < len(c.heap) {
			c.place(hole, last)
		}
	}
}

// reserve takes the next place in the order of events at a time, for a timer to use now or later.
func (c *clock) reserve(at time.Duration) eventTime {
	c.scheduled++
	return eventTime{max(at, c.now), c.scheduled}
}

func (t *Timer) schedule(m eventTime) {
	c := t.clock
	if soon := c.soon.Items(); m.at == c.now && (len(soon) == 0 || soon[len(soon)-1].before(m)) {
		t.Stop()
		t.index, t.nth = inSoon, c.gone+c.soon.Len()
		c.soon.Push(event{m, t})
		return
	}
	if t.index < 0 {
		t.Stop()
		t.index = len(c.heap)
		c.heap = append(c.heap, event{})
	}
	c.place(t.index, event{m, t})
}

// place moves a hole up or down the heap to where a belongs, and fills it.
func (c *clock) place(hole int, a event) {
	heap := c.heap
	move := func(from int) {
		heap[hole] = heap[from]
		heap[hole].timer.index = hole
		hole = from
	}
	for hole > 0 && a.before(heap[(hole-1)/2].eventTime) {
		move((hole - 1) / 2)
	}
	for child := 2*hole + 1; child < len(heap); child = 2*hole + 1 {
		if child+1 < len(heap) {
			child += heap[child+1].lead(heap[child].eventTime)
		}
		if !heap[child].before(a.eventTime) {
			break
		}
		move(child)
	}
	heap[hole] = a
	a.timer.index = hole
}

// next has no timer if there is none.
func (c *clock) next() event {
	switch soon := c.soon.Items(); {
	case len(soon) > 0 && (len(c.heap) == 0 || soon[0].before(c.heap[0].eventTime)):
		return soon[0]
	case len(c.heap) > 0:
		return c.heap[0]
	}
	return event{}
}

func (c *clock) runUntil(end time.Duration) {
	for next := c.next(); next.timer != nil && next.at <= end; next = c.next() {
		c.now = next.at
		next.timer.Stop()
		next.timer.fire()
	}
	c.now = max(c.now, end)
}
