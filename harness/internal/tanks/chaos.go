package tanks

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
)

// Chaos implements calls.Game.
func (m *match) Chaos() (hunt.Profile, error) {
	if !m.started {
		return hunt.Profile{}, errors.New("call lab:start() before lab:chaos")
	}
	networked := []*hunt.Kind{
		hunt.Link, hunt.Blackout, hunt.Cut, hunt.Partition, {Name: "drop", Group: hunt.Link.Group, Counts: true, Begin: m.beginDrop},
		hunt.Rebind, hunt.Kill, hunt.Restart, hunt.Leave, hunt.Freeze,
	}
	if m.solo {
		clear(networked)
	}
	profile := hunt.Profile{
		Kinds:    append(networked, &hunt.Kind{Name: "stall", Lasts: true, Begin: m.beginStall}, &hunt.Kind{Name: "death", Counts: true, Begin: m.beginDeaths}, hunt.Input),
		Everyone: &hunt.Kind{Name: "drift", Begin: m.beginDrift},
		Roles: []func(*rig.Peer) bool{
			func(p *rig.Peer) bool { return m.sights[p.Index].Host },
			func(p *rig.Peer) bool { return m.sights[p.Index].Witness },
		},
		Keys: strings.Fields("1 2 3 4 5 6 7 8 9 0 r h [ ] w a s d f tab enter"),
		Recover: func(s *hunt.Storm) error {
			for _, p := range m.peers {
				if err := unstall(s, p); err != nil {
					return err
				}
			}
			return s.Do(convergence{match: m})
		},
	}
	var rules rig.Options
	for _, r := range m.lab.Overrides {
		rules = append(rules, r.Name, r.Value)
	}
	if rules != nil {
		profile.SetUp = &rig.Call{Method: "match", Args: []any{rig.Options{"rules", rules}}}
	}
	return profile, nil
}

func (m *match) beginDrift(s *hunt.Storm, p *rig.Peer, _ hunt.Fault, dice *rand.Rand) error {
	const most = 300 // parts in a million
	if m.lab.RealTime() {
		return nil
	}
	return s.Do(drift{m.peers[p.Index], dice.IntN(2*most+1) - most})
}

func (m *match) beginDrop(s *hunt.Storm, p *rig.Peer, f hunt.Fault, dice *rand.Rand) error {
	messages := game.MessageNames()
	return s.Do(&drop{match: m, from: p, message: messages[dice.IntN(len(messages))], count: f.Count})
}

func (m *match) beginStall(s *hunt.Storm, peer *rig.Peer, f hunt.Fault, _ *rand.Rand) (err error) {
	p := m.peers[peer.Index]
	if p.Down() {
		return nil
	}
	if !s.Lab.Findings.Allows(checks.StaleView, p.Name) {
		err = s.Do(rig.Allow{Kind: checks.StaleView, Peer: peer})
	}
	s.After(f.For, func() error { return unstall(s, p) })
	return errors.Join(err, s.Do(stall{p, true}))
}

func unstall(s *hunt.Storm, p *player) error {
	if p.Down() || !p.stalled {
		return nil
	}
	return s.Do(stall{p, false})
}

// beginDeaths destroys the peer's tank, and others up to the fault's count.
func (m *match) beginDeaths(s *hunt.Storm, p *rig.Peer, f hunt.Fault, dice *rand.Rand) (err error) {
	if m.host == nil {
		return nil
	}
	living := slices.DeleteFunc(hostingOf(m.host).Members, func(m game.Member) bool { return m.Seat == game.NoSeat || m.Dead || !m.MayDrop })
	dice.Shuffle(len(living), func(i, j int) { living[i], living[j] = living[j], living[i] })
	if i := slices.IndexFunc(living, func(member game.Member) bool { return member.ID == m.peers[p.Index].id }); i > 0 {
		living[0], living[i] = living[i], living[0]
	}
	for _, member := range living[:min(f.Count, len(living))] {
		err = errors.Join(err, s.Do(death{m, member.Seat}))
	}
	return err
}
