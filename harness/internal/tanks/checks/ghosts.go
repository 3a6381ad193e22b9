package checks

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
)

// Ghosts finds pilots who stay dead, and living tanks that a screen does not show alive.
type Ghosts struct {
	limit   time.Duration
	dead    timers[death]
	undrawn timers[seatOf]
}

type seatOf struct {
	peer game.ID
	seat game.Seat
}

// A tank can come back and die again between two looks.
type death struct {
	seatOf
	number int
}

// NewGhosts allows a pilot 25 s, or more if the rules make the longest honest
// wait longer than their default of 20 s.
func NewGhosts(rules []game.Rule) *Ghosts {
	limit := 5 * time.Second
	for _, r := range rules {
		if r.Name == "respawn_wait" || r.Name == "respawn_ground" {
			limit += time.Duration(r.Number * float64(time.Second))
		}
	}
	return &Ghosts{limit: max(limit, 25*time.Second)}
}

// LookAtMatch takes the members of one host's match.
func (g *Ghosts) LookAtMatch(now time.Duration, host *Sight, members []game.Member, peers []Sight, report Report) {
	for _, m := range members {
		pilot, name := host, "the bot"
		if m.ID != 0 {
			pilot, name = find(peers, m.ID), "its pilot"
		}
		if !m.Dead || !m.MayDrop || !m.InTouch || pilot == nil || !pilot.Follows(host) {
			continue
		}
		if g.dead.lasted(death{seatOf{host.ID, m.Seat}, m.Deaths}, now, g.limit) {
			report(Ghost, pilot.ID, fmt.Sprintf("%s in seat %d is still dead after %v in touch with the host", name, m.Seat, g.limit))
		}
	}
}

// LookAtScreen takes the seats that a peer knows to be alive and does not draw so.
func (g *Ghosts) LookAtScreen(now time.Duration, peer *Sight, undrawn []game.Seat, report Report) {
	for _, seat := range undrawn {
		if g.undrawn.lasted(seatOf{peer.ID, seat}, now, 0) {
			report(Ghost, peer.ID, fmt.Sprintf("it draws the tank of seat %d as a wreck, or not at all, and its newest snapshot has that tank alive", seat))
		}
	}
}

// EndRound follows the looks of one moment.
func (g *Ghosts) EndRound(now time.Duration) {
	g.dead.endRound(now)
	g.undrawn.endRound(now)
}
