package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

// Partition cuts each group off from every other.
func (l *Lab) Partition(groups [][]*Peer) error {
	all := slices.Concat(groups...)
	for i, p := range all {
		if slices.Index(all, p) != i {
			return fmt.Errorf("%s is named twice, and a peer can be in one group only", p)
		}
	}
	for _, group := range groups {
		others := slices.DeleteFunc(slices.Clone(all), func(p *Peer) bool { return slices.Contains(group, p) })
		if err := l.Cut(group, others); err != nil {
			return err
		}
	}
	return nil
}

// Cut drops what some peers send to others, in that direction only.
func (l *Lab) Cut(from, to []*Peer) error {
	for _, a := range from {
		for _, b := range to {
			if a == b {
				return fmt.Errorf("%s cannot be cut off from itself", a)
			}
			if err := l.backend.Cut(a.machine, b.machine); err != nil {
				return err
			}
			l.cuts[[2]*Peer{a, b}] = true
		}
		a.fault("cut off from " + Names(to))
	}
	return nil
}

// Heal mends every cut.
func (l *Lab) Heal() {
	for _, a := range l.peers {
		if slices.ContainsFunc(l.peers, func(b *Peer) bool { return l.cuts[[2]*Peer{a, b}] }) {
			a.fault("healed")
		}
	}
	if len(l.cuts) > 0 {
		l.backend.Heal()
	}
	clear(l.cuts)
}

// HasCuts reports whether there is anything to heal.
func (l *Lab) HasCuts() bool { return len(l.cuts) > 0 }

// Names lists peers for a person to read.
func Names(peers []*Peer) string {
	names := make([]string, len(peers))
	for i, p := range peers {
		names[i] = p.Name
	}
	return strings.Join(names, ", ")
}

// A Drop loses the next Count datagrams that hold a message. A nil peer is any.
type Drop struct {
	From, To *Peer
	Message  string
	Count    int
	dropped  int
}

// Drop sets a trap for datagrams.
func (l *Lab) Drop(d Drop) error {
	if err := l.open(); err != nil {
		return err
	}
	l.drops = append(l.drops, &d)
	return l.backend.SetFilter(l.keep)
}

func (l *Lab) keep(from, to Machine, datagram []byte) bool {
	for _, d := range l.drops {
		if d.dropped == d.Count || d.From != nil && d.From.machine != from || d.To != nil && d.To.machine != to || !game.Holds(datagram, d.Message) {
			continue
		}
		d.dropped++
		for _, p := range l.peers {
			if p.machine == from {
				p.fault("dropped a datagram with its " + d.Message)
			}
		}
		return false
	}
	return true
}

// SetLink changes the peer's link.
func (p *Peer) SetLink(link netsim.Link) error {
	if err := p.machine.SetLink(link); err != nil {
		return err
	}
	p.Link = link
	p.announce("link: " + link.String()) // the digest has its effect; its text may hold a path
	return nil
}

// Rebind gives the peer a new public address.
func (p *Peer) Rebind() error {
	p.fault("a new address")
	p.moved = true
	return p.machine.Rebind()
}

// Stall makes the peer acknowledge events and not apply them, or ends that.
func (p *Peer) Stall(stalled bool) error {
	g, err := p.Game()
	if err != nil {
		return err
	}
	g.StallEvents(stalled)
	if p.stalled = stalled; stalled {
		p.fault("stops applying events")
	} else {
		p.fault("applies events again")
	}
	return nil
}

// SetDeathCount sets the pilot's own tally of its deaths.
func (p *Peer) SetDeathCount(n int) error {
	g, err := p.Game()
	if err == nil {
		g.SetDeathCount(n)
		p.fault(fmt.Sprint("death count set to ", n))
	}
	return err
}

// Tamper changes a witness's world at the host's present tick, which it returns.
// A witness runs a link's delay behind, so it makes the change when it gets there.
func (p *Peer) Tamper(t game.Tamper) (game.Tick, error) {
	g, err := p.Game()
	if err != nil {
		return 0, err
	}
	t.At = max(p.lab.Tick(), g.Status().WorldTick)
	if err := g.Tamper(t); err != nil {
		return 0, fmt.Errorf("cannot tamper with %s: %w", p, err)
	}
	p.remember(fmt.Sprint("tamper ", t.ID, t.Add))
	p.fault(fmt.Sprintf("tampered with %s %s at tick %d", t.Section, t.Field, t.At))
	return t.At, nil
}

// reach reports whether two peers could play together directly, by their cuts,
// links and routers. A new address breaks every path to the old one.
func (l *Lab) reach(i, j int) bool {
	a, b := l.peers[i], l.peers[j]
	if l.cuts[[2]*Peer{a, b}] || l.cuts[[2]*Peer{b, a}] || a.moved || b.moved {
		return false
	}
	if a.LAN != "" && a.LAN == b.LAN {
		return true
	}
	natA, natB := l.routerOf(a), l.routerOf(b)
	strict := func(n netsim.NAT) bool { return n == netsim.Symmetric || n == netsim.PortRestricted }
	if strict(natA) && strict(natB) && (natA == netsim.Symmetric || natB == netsim.Symmetric) {
		return false
	}
	return !slices.ContainsFunc([]netsim.Settings{a.Link.Up, a.Link.Down, b.Link.Up, b.Link.Down}, unplayable)
}

func (l *Lab) routerOf(p *Peer) netsim.NAT {
	return l.peers[slices.IndexFunc(l.peers, func(first *Peer) bool { return first == p || p.LAN != "" && first.LAN == p.LAN })].NAT
}

// unplayable is a link on which seconds may pass with nothing getting through.
func unplayable(s netsim.Settings) bool {
	return s.Loss+s.Corrupt > 25*netsim.Percent || s.Burst > 10 || s.Delay > 600*time.Millisecond ||
		s.Trace != nil || s.Rate != 0 && s.Rate < 128*netsim.Kbit || s.MTU != 0 && s.MTU < 1200
}
