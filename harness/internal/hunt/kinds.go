package hunt

import (
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The kinds of fault that need nothing of a game.
var (
	Link = &Kind{Group: "links", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		return s.degrade(p, f, badLink(dice))
	}}
	Blackout = &Kind{Group: "links", Lasts: true, Begin: (*Storm).blackOut}
	// Cut is in one direction, and Partition in both.
	Cut = &Kind{Group: "cuts", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		ours, theirs := s.sides(p, dice)
		if dice.IntN(2) == 0 {
			ours, theirs = theirs, ours
		}
		return s.split("cut", f, ours, theirs)
	}}
	Partition = &Kind{Group: "cuts", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		ours, theirs := s.sides(p, dice)
		return s.split("partition", f, ours, theirs)
	}}
	Rebind  = &Kind{Group: "rebinds", Begin: func(s *Storm, p *rig.Peer, _ Fault, _ *rand.Rand) error { return s.Do(p, "rebind") }}
	Restart = &Kind{Group: "kills", Begin: func(s *Storm, p *rig.Peer, _ Fault, _ *rand.Rand) error { return s.Do(p, "restart") }}
	Kill    = &Kind{Group: "kills", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error { return s.takeDown(p, f, "kill") }}
	Leave   = &Kind{Group: "kills", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error { return s.takeDown(p, f, "leave") }}
	Freeze  = &Kind{Group: "freezes", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error {
		if p.Down() {
			return nil
		}
		return s.Do(p, "freeze", min(f.For, s.end-s.Lab.Now()).String())
	}}
	Input = &Kind{Group: "input", Counts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		for i := range f.Count {
			s.After(time.Duration(i)*upTo(dice, 300*time.Millisecond), func() error { return s.play(p, dice) })
		}
		return nil
	}}
)

func (s *Storm) takeDown(p *rig.Peer, f Fault, how string) error {
	if p.Down() {
		return nil
	}
	if p.Frozen() {
		how = "kill"
	}
	s.After(f.For, func() error { return s.revive(p) })
	return s.Do(p, how)
}

func (s *Storm) revive(p *rig.Peer) error {
	if !p.Down() && !p.Left() {
		return nil
	}
	return s.Do(p, "restart")
}

// sides puts the peer, and perhaps some more, against the rest or some of them.
func (s *Storm) sides(p *rig.Peer, dice *rand.Rand) (ours, theirs []*rig.Peer) {
	ours = []*rig.Peer{p}
	with, aside := pick(dice, 0, 0, 4), pick(dice, 0, 0, 3) // in ten
	for _, other := range s.peers {
		switch n := dice.IntN(10); {
		case other == p:
		case n < with:
			ours = append(ours, other)
		case n >= with+aside:
			theirs = append(theirs, other)
		}
	}
	return ours, theirs
}

func (s *Storm) split(how string, f Fault, ours, theirs []*rig.Peer) error {
	if ours == nil || theirs == nil {
		return nil
	}
	s.After(f.For, s.heal)
	return s.Do(s.Lab, how, ours, theirs)
}

func (s *Storm) heal() error {
	if !s.Lab.Network.HasCuts() {
		return nil
	}
	return s.Do(s.Lab, "heal")
}

// play does one thing that a person might, if the peer takes input now.
func (s *Storm) play(p *rig.Peer, dice *rand.Rand) error {
	if _, err := p.Controls(); err != nil || p.Window.Width == 0 {
		return nil //nolint:nilerr // it is down, or has no window
	}
	x, y := p.Window.Width/4+dice.IntN(p.Window.Width/2), dice.IntN(p.Window.Height)
	switch n := dice.IntN(10); {
	case s.profile.Holds && n > 1 && n < 9 && len(s.profile.Keys) > 0:
		key := pick(dice, s.profile.Keys...)
		s.After(upTo(dice, 2*time.Second), func() error {
			if p.Down() {
				return nil
			}
			return s.Do(p, "release", key)
		})
		return s.Do(p, "press", key)
	case n < 6 || n < 9 && len(s.profile.Keys) == 0:
		return s.Do(p, "click", x, y, pick(dice, "left", "left", "right"))
	case n < 9:
		return s.Do(p, "key", pick(dice, s.profile.Keys...))
	}
	return s.Do(p, "wheel", pick(dice, -2, -1, 1, 2))
}
