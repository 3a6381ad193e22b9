package hunt

import (
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The kinds of fault that need nothing of a game.
var (
	Link = &Kind{Name: "link", Group: "links", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		link := badLink(dice)
		if s.Profile.KeepsBits {
			link.Up.Corrupt, link.Down.Corrupt = 0, 0
		}
		return s.degrade(p, f, link)
	}}
	Blackout = &Kind{Name: "blackout", Group: "links", Lasts: true, Begin: (*Storm).blackOut}
	// Cut is in one direction, and Partition in both.
	Cut = &Kind{Name: "cut", Group: "cuts", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		ours, theirs := s.sides(p, dice)
		if dice.IntN(2) == 0 {
			ours, theirs = theirs, ours
		}
		return s.split(rig.Cut{From: ours, To: theirs}, f, ours, theirs)
	}}
	Partition = &Kind{Name: "partition", Group: "cuts", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		ours, theirs := s.sides(p, dice)
		return s.split(rig.Partition{ours, theirs}, f, ours, theirs)
	}}
	// Rebind spares a server, whose address others rely on.
	Rebind = &Kind{Name: "rebind", Group: "rebinds", Begin: func(s *Storm, p *rig.Peer, _ Fault, _ *rand.Rand) error {
		if p.IsServer() {
			return nil
		}
		return s.Do(rig.Rebind{Peer: p})
	}}
	Restart = &Kind{Name: "restart", Group: "kills", Begin: func(s *Storm, p *rig.Peer, _ Fault, _ *rand.Rand) error { return s.Do(rig.Restart{Peer: p}) }}
	Kill    = &Kind{Name: "kill", Group: "kills", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error { return s.takeDown(p, f, rig.Kill{Peer: p}) }}
	Leave   = &Kind{Name: "leave", Group: "kills", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error { return s.takeDown(p, f, rig.Leave{Peer: p}) }}
	Freeze  = &Kind{Name: "freeze", Group: "freezes", Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error {
		if p.Down() {
			return nil
		}
		return s.Do(rig.Freeze{Peer: p, For: max(min(f.For, s.end-s.Lab.Now()), 0)})
	}}
	Input = &Kind{Name: "input", Group: "input", Counts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		for i := range f.Count {
			s.After(time.Duration(i)*upTo(dice, 300*time.Millisecond), func() error { return s.play(p, dice) })
		}
		return nil
	}}
)

func (s *Storm) takeDown(p *rig.Peer, f Fault, how rig.Action) error {
	if p.Down() {
		return nil
	}
	if p.Frozen() {
		how = rig.Kill{Peer: p}
	}
	s.After(f.For, func() error { return s.revive(p) })
	return s.Do(how)
}

func (s *Storm) revive(p *rig.Peer) error {
	if !p.Down() && !p.Left() {
		return nil
	}
	return s.Do(rig.Restart{Peer: p})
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

func (s *Storm) split(how rig.Action, f Fault, ours, theirs []*rig.Peer) error {
	if ours == nil || theirs == nil {
		return nil
	}
	s.After(f.For, s.heal)
	return s.Do(how)
}

func (s *Storm) heal() error {
	if !s.Lab.Network.HasCuts() {
		return nil
	}
	return s.Do(rig.Heal{})
}

// play does one thing that a person might, if the peer takes input now.
func (s *Storm) play(p *rig.Peer, dice *rand.Rand) error {
	if _, err := p.Controls(); err != nil || p.Window.Width == 0 {
		return nil //nolint:nilerr // it is down, or has no window
	}
	x, y := p.Window.Width/4+dice.IntN(p.Window.Width/2), dice.IntN(p.Window.Height)
	switch n := dice.IntN(10); {
	case s.Profile.Holds && n > 1 && n < 9 && len(s.Profile.Keys) > 0:
		key := pick(dice, s.Profile.Keys...)
		s.After(upTo(dice, 2*time.Second), func() error {
			if p.Down() {
				return nil
			}
			return s.Do(rig.Keystroke{Peer: p, Motion: rig.LetGo, Key: key})
		})
		return s.Do(rig.Keystroke{Peer: p, Motion: rig.Hold, Key: key})
	case n < 6 || n < 9 && len(s.Profile.Keys) == 0:
		return s.Do(rig.Click{Peer: p, X: float64(x), Y: float64(y), Button: pick[rig.Key](dice, "left", "left", "right")})
	case n < 9:
		return s.Do(rig.Keystroke{Peer: p, Motion: rig.Tap, Key: pick(dice, s.Profile.Keys...)})
	}
	return s.Do(rig.Scroll{Peer: p, Steps: pick(dice, -2, -1, 1, 2)})
}
