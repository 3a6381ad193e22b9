package tanks

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
)

// Chaos implements hunt.Subject.
func (m *match) Chaos() (hunt.Profile, error) {
	switch {
	case m.lab.Real:
		return hunt.Profile{}, script.Skip("lab:chaos needs the virtual network")
	case !m.started:
		return hunt.Profile{}, errors.New("call lab:start() before lab:chaos")
	}
	networked := []*hunt.Kind{hunt.Link, hunt.Blackout, hunt.Cut, hunt.Partition, dropKind, hunt.Rebind, hunt.Kill, hunt.Restart, hunt.Leave, hunt.Freeze}
	if m.solo {
		clear(networked)
	}
	return hunt.Profile{
		Kinds:    append(networked, stallKind, deathKind, hunt.Input),
		Everyone: driftKind,
		Roles: []func(*rig.Peer) bool{
			func(p *rig.Peer) bool { return p.Player.(*player).sight().Host },
			func(p *rig.Peer) bool { return p.Player.(*player).sight().Witness },
		},
		Keys: strings.Fields("1 2 3 4 5 6 7 8 9 0 r h [ ] w a s d f tab enter"),
		Recover: func(s *hunt.Storm) error {
			for _, p := range m.peers {
				if err := unstall(s, p); err != nil {
					return err
				}
			}
			return s.Do(s.Lab, "converge")
		},
	}, nil
}

var driftKind = &hunt.Kind{Begin: func(s *hunt.Storm, p *rig.Peer, _ hunt.Fault, dice *rand.Rand) error {
	const most = 300 // parts in a million
	return s.Do(p, "drift", dice.IntN(2*most+1)-most)
}}

var dropKind = &hunt.Kind{Group: hunt.Link.Group, Counts: true, Begin: func(s *hunt.Storm, p *rig.Peer, f hunt.Fault, dice *rand.Rand) error {
	messages := game.MessageNames()
	return s.Do(s.Lab, "drop", script.Table{"from", p, "message", messages[dice.IntN(len(messages))], "count", f.Count})
}}

var stallKind = &hunt.Kind{Lasts: true, Begin: func(s *hunt.Storm, p *rig.Peer, f hunt.Fault, _ *rand.Rand) (err error) {
	if p.Down() {
		return nil
	}
	if !s.Lab.Findings.Allows(checks.StaleView, p.Name) {
		err = s.Do(s.Lab, "allow", checks.StaleView, p)
	}
	s.After(f.For, func() error { return unstall(s, p.Player.(*player)) })
	return errors.Join(err, s.Do(p, "stall", "events"))
}}

func unstall(s *hunt.Storm, p *player) error {
	if p.Down() || !p.stalled {
		return nil
	}
	return s.Do(p.Peer, "unstall")
}

// deathKind destroys the peer's tank, and others up to the fault's count.
var deathKind = &hunt.Kind{Counts: true, Begin: func(s *hunt.Storm, peer *rig.Peer, f hunt.Fault, dice *rand.Rand) (err error) {
	p := peer.Player.(*player)
	if p.match.host == nil {
		return nil
	}
	living := slices.DeleteFunc(hostingOf(p.match.host).Members, func(m game.Member) bool { return m.Seat == game.NoSeat || m.Dead || !m.MayDrop })
	dice.Shuffle(len(living), func(i, j int) { living[i], living[j] = living[j], living[i] })
	if i := slices.IndexFunc(living, func(m game.Member) bool { return m.ID == p.id }); i > 0 {
		living[0], living[i] = living[i], living[0]
	}
	for _, m := range living[:min(f.Count, len(living))] {
		err = errors.Join(err, s.Do(s.Lab, "destroy", m.Seat))
	}
	return err
}}
