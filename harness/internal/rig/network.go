package rig

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig/wallclock"
	"github.com/treadlab/treadlab/netsim"
)

// A Network is a test's links and clock. In real time the links run in a goroutine of their own.
type Network struct {
	lab     *Lab
	sim     *netsim.Network  // nil until the first peer or wait, since the seed may change until then
	wall    *wallclock.Clock // nil until then too, and in virtual time
	cuts    map[[2]*Peer]bool
	capture bytes.Buffer
	pause   func() time.Duration
}

// Sim is the simulated network. In real time it may be used only within Do.
func (n *Network) Sim() *netsim.Network {
	if n.sim == nil {
		if n.sim = netsim.New(n.lab.Seed); n.lab.Capture {
			n.sim.Capture(&n.capture)
		}
	}
	if n.wall == nil && n.lab.realTime {
		n.wall = wallclock.New(n.lab.ctx, n.sim)
	}
	return n.sim
}

// Wall is the clock of a test in real time, and otherwise nil.
func (n *Network) Wall() *wallclock.Clock {
	n.Sim()
	return n.wall
}

// Do calls f while nothing else uses the simulated network or its hosts.
func (n *Network) Do(f func()) {
	if wall := n.Wall(); wall != nil {
		wall.Do(f)
	} else {
		f()
	}
}

// Post lets a callback of the simulated network reach the lab: at once, or in real time at the next wait.
func (n *Network) Post(f func()) {
	if n.wall != nil {
		n.wall.Post(f)
	} else {
		f()
	}
}

// Now is the time since the test began.
func (l *Lab) Now() time.Duration {
	switch n := &l.Network; {
	case n.wall != nil:
		return n.wall.Now()
	case n.sim != nil:
		return n.sim.Now()
	}
	return 0
}

func (n *Network) runUntil(t time.Duration) {
	if wall := n.Wall(); wall != nil {
		wall.RunUntil(t)
		return
	}
	for n.pause != nil {
		again := n.pause()
		if again >= t {
			break
		}
		n.sim.RunUntil(again)
	}
	n.sim.RunUntil(t)
}

// PauseFor has virtual time stop for look at the start of each wait, and at each later time that it gives.
// A timer would change the order of ties, and this does not.
func (n *Network) PauseFor(look func() (again time.Duration)) { n.pause = look }

// Lookup gives the public address of the peer with a name, in any letter case. Any goroutine may call it.
func (n *Network) Lookup(name string) (addr netip.Addr) {
	n.Do(func() {
		for _, p := range n.lab.peers {
			if strings.EqualFold(p.Name, strings.TrimSuffix(name, ".")) {
				addr, p.lookedUp = p.Host.PublicAddr(), true
			}
		}
	})
	return addr
}

func (n *Network) close() (err error) {
	if n.sim == nil {
		return nil
	}
	for _, p := range n.lab.peers {
		if p.Machine != nil {
			p.Machine.Close()
		}
	}
	if n.wall != nil {
		n.wall.Stop()
	}
	if n.Do(func() { err = n.sim.Close() }); n.capture.Len() > 0 {
		n.lab.Recorder.Attach("network.pcap", "pcap", n.capture.Bytes())
	}
	return err
}

// IsCut reports whether what one peer sends to another is dropped.
func (n *Network) IsCut(from, to *Peer) bool { return n.cuts[[2]*Peer{from, to}] }

// HasCuts reports whether there is anything to heal.
func (n *Network) HasCuts() bool { return len(n.cuts) > 0 }

// Cut drops what some peers send to others.
type Cut struct{ From, To []*Peer }

func (a Cut) Call() Call { return Call{nil, "cut", []any{a.From, a.To}} }

func (a Cut) Apply(l *Lab) error {
	n := &l.Network
	for _, from := range a.From {
		var names []string
		for _, to := range a.To {
			if from == to {
				return fmt.Errorf("%s cannot be cut off from itself", from)
			}
			n.Do(func() { n.sim.Cut(from.Host, to.Host) })
			n.cuts[[2]*Peer{from, to}], names = true, append(names, to.Name)
		}
		from.Remember("cut off from " + strings.Join(names, ", "))
		from.announce("cut off from " + ListNames(names))
	}
	return nil
}

// Partition cuts groups off from each other.
type Partition [][]*Peer

func (a Partition) Call() Call {
	c := Call{Method: "partition"}
	for _, group := range a {
		c.Args = append(c.Args, group)
	}
	return c
}

func (a Partition) Apply(l *Lab) error {
	all := slices.Concat(a...)
	for i, p := range all {
		if slices.Index(all, p) != i {
			return fmt.Errorf("%s is named twice, and a peer can be in one group only", p)
		}
	}
	for _, group := range a {
		others := slices.DeleteFunc(slices.Clone(all), func(p *Peer) bool { return slices.Contains(group, p) })
		if err := (Cut{group, others}).Apply(l); err != nil {
			return err
		}
	}
	return nil
}

// Heal mends every cut.
type Heal struct{}

func (Heal) Call() Call { return Call{Method: "heal"} }

func (Heal) Apply(l *Lab) error {
	n := &l.Network
	for _, a := range l.peers {
		if slices.ContainsFunc(l.peers, func(b *Peer) bool { return n.IsCut(a, b) }) {
			a.Fault("healed")
		}
	}
	if n.HasCuts() {
		n.Do(n.sim.Heal)
	}
	clear(n.cuts)
	return nil
}
