package netsim

import "time"

// eventTime orders events: by time, and then by when they were scheduled.
type eventTime struct {
	at       time.Duration
	sequence uint64
}

func (m eventTime) before(other eventTime) bool {
	return m.at < other.at || m.at == other.at && m.sequence < other.sequence
}

// clock is virtual time and the timers that wait on it. Its heap is written
// out, since container/heap's interface calls would slow every datagram.
type clock struct {
	now       time.Duration
	scheduled uint64
	heap      []event
}

type event struct {
	eventTime
	timer *Timer
}

// Timer calls a function at a virtual time. Make one with [Network.NewTimer].
type Timer struct {
	clock *clock
	fire  func()
	index int // in the clock's heap, or stopped
}

const stopped = -1

func (c *clock) newTimer(fire func()) *Timer { return &Timer{clock: c, fire: fire, index: stopped} }

// Reset makes the timer fire once, when [Network.Now] is at, in place of any
// time set before. A time that has passed means as soon as the network runs.
// Whatever is due at one time happens in the order in which it was scheduled.
func (t *Timer) Reset(at time.Duration) { t.schedule(t.clock.reserve(at)) }

// Stop keeps the timer from firing until the next [Timer.Reset].
func (t *Timer) Stop() {
	if t.index == stopped {
		return
	}
	c, hole := t.clock, t.index
	last := c.heap[len(c.heap)-1]
	c.heap = c.heap[:len(c.heap)-1]
	t.index = stopped
	if hole < len(c.heap) {
		c.place(hole, last)
	}
}

// reserve takes the next place in the order of events at a time, for a timer to use now or later.
func (c *clock) reserve(at time.Duration) eventTime {
	c.scheduled++
	return eventTime{max(at, c.now), c.scheduled}
}

func (t *Timer) schedule(m eventTime) {
	c := t.clock
	if t.index == stopped {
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
		if child+1 < len(heap) && heap[child+1].before(heap[child].eventTime) {
			child++
		}
		if !heap[child].before(a.eventTime) {
			break
		}
		move(child)
	}
	heap[hole] = a
	a.timer.index = hole
}

func (c *clock) runUntil(end time.Duration) {
	for len(c.heap) > 0 && c.heap[0].at <= end {
		next := c.heap[0]
		c.now = next.at
		next.timer.Stop()
		next.timer.fire()
	}
	c.now = max(c.now, end)
}
