package hunt

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The faults of players who come and go.
var (
	// Crowd has the players leave at one moment, and come back at another.
	Crowd = &Kind{Name: "crowd", Group: "kills", Lasts: true, Begin: func(s *Storm, _ *rig.Peer, f Fault, dice *rand.Rand) (err error) {
		how := pick(dice, leaving, killing)
		for _, p := range s.players() {
			err = errors.Join(err, s.takeDown(p, f, how(p)))
		}
		return err
	}}
	// Visits has one player come and go many times, which uses up whatever a visit leaves behind.
	Visits = &Kind{Name: "visits", Group: "kills", Counts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		players := s.players()
		if players == nil {
			return nil
		}
		if !slices.Contains(players, p) {
			p = pick(dice, players...)
		}
		how, stay := pick(dice, leaving, killing), upTo(dice, pick(dice, 100*time.Millisecond, time.Second))
		away := Fault{For: upTo(dice, 300*time.Millisecond)}
		for i := range time.Duration(2 * f.Count) {
			if at := i * (stay + away.For); s.Lab.Now()+at < s.end {
				s.After(at, func() error { return s.takeDown(p, away, how(p)) })
			}
		}
		return nil
	}}
)

func leaving(p *rig.Peer) rig.Action { return rig.Leave{Peer: p} }
func killing(p *rig.Peer) rig.Action { return rig.Kill{Peer: p} }

func (s *Storm) players() (players []*rig.Peer) {
	for _, p := range s.peers {
		if s.Profile.IsPlayer(p) {
			players = append(players, p)
		}
	}
	return players
}
