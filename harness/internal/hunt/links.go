package hunt

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// degrade gives a peer a link for the length of a fault.
func (s *Storm) degrade(p *rig.Peer, f Fault, link netsim.Link) error {
	s.After(f.For, func() error { return s.setLink(p, s.links[p]) })
	return s.setLink(p, link)
}

func (s *Storm) blackOut(p *rig.Peer, f Fault, dice *rand.Rand) error {
	link := s.links[p]
	for _, way := range pick(dice, []*netsim.Settings{&link.Up}, []*netsim.Settings{&link.Down}, []*netsim.Settings{&link.Up, &link.Down}) {
		way.Loss, way.Burst = 100*netsim.Percent, 0
	}
	return s.degrade(p, f, link)
}

func (s *Storm) setLink(p *rig.Peer, link netsim.Link) error {
	if link == s.given[p] {
		return nil
	}
	s.given[p] = link
	return s.Do(rig.SetLink{Peer: p, Link: link})
}

// badLink has each of a link's troubles or not, by chance.
func badLink(dice *rand.Rand) netsim.Link {
	const ms, percent = time.Millisecond, netsim.Percent
	s := netsim.Settings{
		Delay:     pick(dice, 0, 20*ms, 80*ms, 200*ms, 500*ms, 1500*ms),
		Jitter:    pick(dice, 0, 0, 10*ms, 100*ms),
		Loss:      pick(dice, 0, 0, 5*percent, 20*percent, 50*percent),
		Duplicate: pick(dice, 0, 0, 0, 30*percent),
		Reorder:   pick(dice, 0, 0, 0, 30*percent),
		Corrupt:   pick(dice, 0, 0, 0, 10*percent),
		Rate:      pick(dice, 0, 0, 0, 0, 32*netsim.Kbit, 128*netsim.Kbit, 256*netsim.Kbit),
		MTU:       pick(dice, 0, 0, 0, 0, 0, 0, 0, 500),
	}
	if s.Rate > 0 {
		s.Queue = pick(dice, s.Queue, 8<<10, 256<<10)
	}
	if s.Loss > 0 {
		s.Burst = pick(dice, 0, 0, 4, 20)
	}
	return pick(dice, netsim.Link{Up: s, Down: s}, netsim.Link{Up: s, Down: s}, netsim.Link{Up: s}, netsim.Link{Down: s})
}

// The faults of links that only a hunt gives.
var (
	// Flips is a link that does nothing worse than flip bits.
	Flips = &Kind{Name: "flips", Group: "links", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		link, share := s.links[p], pick[netsim.Share](dice, 5, 20, 50)*netsim.Percent
		link.Up.Corrupt, link.Down.Corrupt = share, share
		return s.degrade(p, f, link)
	}}
	// NarrowPath is a tunnel's, on which fragments are lost. It lasts.
	NarrowPath = lasting("narrow_path", func(way *netsim.Settings, _ *rand.Rand) {
		const mtu = 1400
		way.MTU = min(cmp.Or(way.MTU, mtu), mtu)
	})
	// PoorPath is one that people do play on. It lasts.
	PoorPath = lasting("poor_path", func(way *netsim.Settings, dice *rand.Rand) {
		const ms, percent = time.Millisecond, netsim.Percent
		way.Delay, way.Jitter = max(way.Delay, pick(dice, 0, 60*ms, 150*ms)), max(way.Jitter, pick(dice, 0, 20*ms))
		way.Loss = max(way.Loss, pick(dice, 0, 2*percent))
		way.Duplicate, way.Reorder = max(way.Duplicate, pick(dice, 0, 5*percent)), max(way.Reorder, pick(dice, 0, 5*percent))
	})
)

// lasting is a change to the link that a peer goes back to when its faults are mended.
func lasting(name KindName, change func(*netsim.Settings, *rand.Rand)) *Kind {
	return &Kind{Name: name, Group: "links", Begin: func(s *Storm, p *rig.Peer, _ Fault, dice *rand.Rand) error {
		link := s.links[p]
		change(&link.Up, dice)
		change(&link.Down, dice)
		s.links[p] = link
		return s.setLink(p, link)
	}}
}
