package hunt

import (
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
