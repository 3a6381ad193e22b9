package hunt

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A server that restarts forgets all that its players have left behind, and the bugs in that with it.
// So after either of these, which last, a fault that would end a server goes for a player instead.
var (
	// SteadyServers does nothing else.
	SteadyServers = &Kind{Name: "steady_servers", Group: "kills", Begin: func(s *Storm, _ *rig.Peer, _ Fault, _ *rand.Rand) error {
		s.keepsServers = true
		return nil
	}}
	// Vanish has a player lose power, and come back from another address. Its old
	// connections never close, and never read or answer again.
	Vanish = &Kind{Name: "vanish", Group: "power", Begin: func(s *Storm, p *rig.Peer, _ Fault, dice *rand.Rand) error {
		s.keepsServers = true
		if p = s.playerFor(p, dice.Uint64()); p.Down() || p.IsServer() {
			return nil
		}
		return errors.Join(s.Do(rig.PowerCut{Peer: p}), s.Do(rig.Rebind{Peer: p}), s.revive(p))
	}}
)

// These last for most of a long run, so that sessions, leases and retries run out.
var (
	// Absence has a player's machine sleep.
	Absence = &Kind{Name: "absence", Group: "freezes", Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		f.For = s.left() * pick[time.Duration](dice, 2, 3, 4) / 4
		return Freeze.Begin(s, s.playerFor(p, f.Dice), f, dice)
	}}
	// Outage has a peer's link go dead.
	Outage = &Kind{Name: "outage", Group: "links", Begin: func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error {
		f.For = s.left() * pick[time.Duration](dice, 2, 3, 4) / 4
		return s.blackOut(p, f, dice)
	}}
)

// LateRestart keeps the servers up until the storm ends, and restarts them then.
var LateRestart = &Kind{Name: "late_restart", Group: "kills", Begin: func(s *Storm, _ *rig.Peer, _ Fault, _ *rand.Rand) error {
	s.keepsServers = true
	for _, p := range s.peers {
		if !s.Profile.IsPlayer(p) {
			s.After(s.left(), func() error { return s.Do(rig.Restart{Peer: p}) })
		}
	}
	return nil
}}

// aim gives the peer that a fault goes for.
func (s *Storm) aim(kind *Kind, f Fault) *rig.Peer {
	p := s.peerFor(f)
	if s.keepsServers && (slices.Contains([]string{"kills", "power", "saves"}, kind.Group) || kind.Name == Uptime.Name) {
		return s.playerFor(p, f.Dice)
	}
	return p
}

// playerFor gives the peer itself if it is a player, or if none is.
func (s *Storm) playerFor(p *rig.Peer, dice uint64) *rig.Peer {
	players := s.players()
	if players == nil || slices.Contains(players, p) {
		return p
	}
	return players[dice%uint64(len(players))]
}
