package match

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// rematchWait is how long a rematch waits for those who have not asked for it.
const rematchWait = 15 * sim.TicksPerSecond

// A Vote is a player's say on a rematch. It goes with every report, so a new host hears it too.
type Vote int32

// The votes.
const (
	Undecided Vote = iota
	Willing        // a bot, or a peer with no seat: it need not be waited for
	Asking
)

// A Rematch is how the votes stand. It is zero until somebody asks.
type Rematch struct {
	At      sim.Tick // when it starts at the latest
	Awaited int32    // how many players are undecided
}

func (r *Rematch) walk(w *field.Walker) {
	field.Int(w, "rematch_at", &r.At)
	field.Range(w, "awaited", &r.Awaited, 0, maxMembers)
}

// AskForRematch does nothing until the match is over.
func (p *Player) AskForRematch() { p.asked = p.View.Outcome.Over }

// Vote is the player's say on a rematch.
func (p *Player) Vote() Vote {
	switch {
	case p.asked:
		return Asking
	case p.flown || p.Seat() == sim.NoSeat:
		return Willing
	}
	return Undecided
}

// RematchDue counts the votes, and reports whether the next match should start now.
func (h *Host) RematchDue() bool {
	if !h.world.Outcome().Over {
		return false
	}
	own := h.self.link.local
	h.self.link.vote = own.Vote()
	var votes [Asking + 1]int32
	for _, m := range h.members {
		switch {
		case m.left || m.away:
		case m.link == nil: // it may be on its way to a new host
			votes[Undecided]++
		default:
			votes[m.link.vote]++
		}
	}
	r := &own.Rematch
	if votes[Asking] == 0 {
		*r = Rematch{}
		return false
	}
	if r.Awaited = votes[Undecided]; r.At == 0 {
		r.At = h.world.Tick() + rematchWait
	}
	return r.Awaited == 0 && !h.owesHistory() || h.world.Tick() >= r.At
}

// Rematch ends this host, and gives that of the next match: the same settings under the
// next seed, with a seat kept for each peer that is here. Clients see the later epoch, and join again.
func (h *Host) Rematch(now time.Duration) *Host {
	settings, player := *h.world.Settings(), h.self.link.local
	settings.Seed++
	h.env.Log.Info("a rematch", "seed", settings.Seed)
	player.depart()
	next := &Host{env: h.env, match: wire.MatchID(h.env.newToken()), epoch: h.epoch + 1, world: sim.NewWorld(settings), now: now}
	for _, m := range h.members {
		if !m.left && !m.away {
			next.enrol(m.binding)
		}
	}
	next.open(player)
	return next
}
