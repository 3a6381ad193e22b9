//go:build linux

package realtime

import (
	"context"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"

	"github.com/treadlab/treadlab/netsim"
)

// Network runs a netsim network on the wall clock. It does so in a goroutine of
// its own, so that packets keep their times while the caller compares a frame
// or starts a program. Its methods, and those of its machines and processes,
// are for one goroutine.
type Network struct {
	ctx   context.Context
	began time.Time

	mu       sync.Mutex // guards the rest of this group, and all within sim
	sim      *netsim.Network
	machines []*Machine
	alarm    *time.Timer
	closed   bool

	eventsMu sync.Mutex
	events   []func()
	posted   chan struct{}
}

// Open starts sim's clock. Waits end early when ctx does.
func Open(ctx context.Context, sim *netsim.Network) *Network {
	n := &Network{ctx: ctx, sim: sim, began: time.Now().Add(-sim.Now()), posted: make(chan struct{}, 1)}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.alarm = time.AfterFunc(0, func() { n.Do(func() {}) })
	return n
}

// Now is the network's time.
func (n *Network) Now() time.Duration { return time.Since(n.began) }

// Do brings the netsim network up to the present, and calls f while nothing else
// uses it. Until Close, every use of that network or its hosts must be within Do.
func (n *Network) Do(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.closed {
		n.sim.RunUntil(n.Now())
	}
	f()
	if next, ok := n.sim.Next(); ok && !n.closed {
		n.alarm.Reset(next - n.Now())
	}
}

// RunUntil sleeps until t, and meanwhile calls the processes' owners.
func (n *Network) RunUntil(t time.Duration) {
	end := time.NewTimer(t - n.Now())
	defer end.Stop()
	for n.deliver(); n.Now() < t && n.ctx.Err() == nil; n.deliver() {
		select {
		case <-n.posted:
		case <-end.C:
		case <-n.ctx.Done():
		}
	}
}

// post has the caller's goroutine call event, in order. Any goroutine may post.
func (n *Network) post(event func()) {
	n.eventsMu.Lock()
	n.events = append(n.events, event)
	n.eventsMu.Unlock()
	select {
	case n.posted <- struct{}{}:
	default:
	}
}

// deliver calls what has been posted so far. It takes one event at a time, so
// that the order holds if an event leads here again.
func (n *Network) deliver() {
	n.eventsMu.Lock()
	defer n.eventsMu.Unlock()
	for left := len(n.events); left > 0 && len(n.events) > 0; left-- {
		event := n.events[0]
		n.events[0], n.events = nil, n.events[1:]
		n.eventsMu.Unlock()
		event()
		n.eventsMu.Lock()
	}
}

// Cut implements rig.Backend.
func (n *Network) Cut(from, to rig.Machine) {
	n.Do(func() { n.sim.Cut(from.(*Machine).host, to.(*Machine).host) })
}

// Heal implements rig.Backend.
func (n *Network) Heal() { n.Do(n.sim.Heal) }

// Digest implements rig.Backend.
func (n *Network) Digest() (digest uint64) {
	n.Do(func() { digest = n.sim.Digest() })
	return digest
}

// Close ends every process, display and namespace, and the network.
func (n *Network) Close() (err error) {
	for _, m := range n.machines {
		m.close()
	}
	n.Do(func() {
		n.closed, err = true, n.sim.Close()
		n.alarm.Stop()
	})
	return err
}
