package netsim

import "time"

// moment orders events: by time, and then by when they were scheduled.
type moment struct {
	at   time.Duration
	turn uint64
}

func (m moment) before(other moment) bool {
	return m.at < other.at || m.at == other.at && m.turn < other.turn
}

// clock is virtual time and the timers that wait on it. Its heap is written
// out, since container/heap's interface calls would slow every datagram.
type clock struct {
	now   time.Duration
	turns uint64
	heap  []appointment
}

type appointment struct {
	moment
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

// reserve takes the next turn at a time, for a timer to use now or later.
func (c *clock) reserve(at time.Duration) moment {
	c.turns++
	return moment{max(at, c.now), c.turns}
}

func (t *Timer) schedule(m moment) {
	c := t.clock
	if t.index == stopped {
		t.index = len(c.heap)
		c.heap = append(c.heap, appointment{})
	}
	c.place(t.index, appointment{m, t})
}

// place moves a hole up or down the heap to where a belongs, and fills it.
func (c *clock) place(hole int, a appointment) {
	heap := c.heap
	move := func(from int) {
		heap[hole] = heap[from]
		heap[hole].timer.index = hole
		hole = from
	}
	for hole > 0 && a.before(heap[(hole-1)/2].moment) {
		move((hole - 1) / 2)
	}
	for child := 2*hole + 1; child < len(heap); child = 2*hole + 1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child].moment) {
			child++
		}
		if !heap[child].before(a.moment) {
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
