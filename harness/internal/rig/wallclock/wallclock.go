// Package wallclock runs a netsim network in real time.
package wallclock

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// A Clock runs its network in a goroutine of its own, so that packets keep their times
// while the lab compares a frame or starts a program. Any goroutine may call Now, Do and Post.
type Clock struct {
	ctx   context.Context
	since time.Duration // the network's time when it was made
	began atomic.Pointer[time.Time]

	mu      sync.Mutex // guards the rest of this group, and all within sim
	sim     *netsim.Network
	alarm   *time.Timer
	stopped bool

	eventsMu sync.Mutex
	events   []func()
	posted   chan struct{}
}

// New makes a clock, which stands still until Start or the first wait. Waits end early when ctx does.
func New(ctx context.Context, sim *netsim.Network) *Clock {
	c := &Clock{ctx: ctx, sim: sim, since: sim.Now(), posted: make(chan struct{}, 1)}
	c.alarm = time.AfterFunc(time.Hour, func() { c.Do(func() {}) })
	return c
}

// Start lets time pass from now on.
func (c *Clock) Start() {
	if c.began.CompareAndSwap(nil, new(time.Now())) {
		c.Do(func() {})
	}
}

// Now is the network's time.
func (c *Clock) Now() time.Duration {
	if began := c.began.Load(); began != nil {
		return c.since + time.Since(*began)
	}
	return c.since
}

// Do brings the netsim network up to the present, and calls f while nothing else
// uses it. Every use of that network or its hosts must be within Do.
func (c *Clock) Do(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stopped {
		c.sim.RunUntil(c.Now())
	}
	f()
	if next, ok := c.sim.Next(); ok && !c.stopped && c.began.Load() != nil {
		c.alarm.Reset(next - c.Now())
	}
}

// RunUntil sleeps until t, and meanwhile calls what is posted.
func (c *Clock) RunUntil(t time.Duration) {
	c.Start()
	end := time.NewTimer(t - c.Now())
	defer end.Stop()
	for c.Deliver(); c.Now() < t && c.ctx.Err() == nil; c.Deliver() {
		select {
		case <-c.posted:
		case <-end.C:
		case <-c.ctx.Done():
		}
	}
}

// Post has the lab's goroutine call event, in order.
func (c *Clock) Post(event func()) {
	c.eventsMu.Lock()
	c.events = append(c.events, event)
	c.eventsMu.Unlock()
	select {
	case c.posted <- struct{}{}:
	default:
	}
}

// Deliver calls what has been posted so far. It takes one event at a time, so
// that the order holds if an event leads here again.
func (c *Clock) Deliver() {
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	for left := len(c.events); left > 0 && len(c.events) > 0; left-- {
		event := c.events[0]
		c.events[0], c.events = nil, c.events[1:]
		c.eventsMu.Unlock()
		event()
		c.eventsMu.Lock()
	}
}

// Stop lets the network stand still for good.
func (c *Clock) Stop() {
	c.Do(func() {
		c.stopped = true
		c.alarm.Stop()
	})
}
