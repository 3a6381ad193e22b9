package sim

import (
	"fmt"

	"github.com/treadlab/treadlab/game/internal/field"
)

type pad struct {
	At        Point
	User      Seat // who last dropped here
	UsedAt    Tick
	DownUntil Tick
	Parked    Seat // a tank that blocks it
	ParkedAt  Tick
}

func (p *pad) Walk(w *field.Walker) {
	p.At.Walk(w)
	WalkSeat(w, "user", &p.User)
	field.Int(w, "used_at", &p.UsedAt)
	field.Int(w, "down_until", &p.DownUntil)
	WalkSeat(w, "parked", &p.Parked)
	field.Int(w, "parked_at", &p.ParkedAt)
}

// PadState says whether a drop pad can be used, and if not, why.
type PadState struct {
	At        Point
	Busy      bool
	DownUntil Tick
	HeldBy    Seat // the tank parked on it, or else its last user, or NoSeat
	Since     Tick // when that tank came
	Parked    bool // whether HeldBy is parked on it
}

// Pads describes every pad. The slice lasts until the next call.
func (w *World) Pads() []PadState {
	for i := range w.pads {
		p := &w.pads[i]
		state := PadState{p.At, w.match.Tick < p.DownUntil, p.DownUntil, p.User, p.UsedAt, false}
		if p.Parked != NoSeat {
			state.Busy, state.Parked, state.HeldBy, state.Since = true, true, p.Parked, p.ParkedAt
		}
		w.padView[i] = state
	}
	return w.padView[:]
}

func (w *World) updatePads() {
	var visitors [PadCount]SeatSet
	w.tanksAt(&w.landmarks.pads, w.vicinity.atPads, w.rules.PadBlock, func(i int) Point { return w.pads[i].At }, visitors[:])
	for i := range w.pads {
		p := &w.pads[i]
		if parked := visitors[i]; parked == 0 {
			p.Parked, p.ParkedAt = NoSeat, 0
		} else if !parked.Has(p.Parked) {
			p.Parked, p.ParkedAt = parked.first(), w.match.Tick
		}
	}
}

// drop brings a dead seat back on a pad, or on the free ground nearest its wreck.
func (w *World) drop(t *tank, index, death int32) string {
	now := w.match.Tick
	switch {
	case !w.settings.Respawn:
		return "this match has no respawn"
	case t.Alive:
		return "the tank is alive"
	case death != t.Deaths:
		return fmt.Sprintf("it is for death %d, and this is death %d", death, t.Deaths)
	case now-t.DiedAt < w.rules.RespawnWait:
		return fmt.Sprintf("the wait lasts until tick %d", t.DiedAt+w.rules.RespawnWait)
	case index == NoPad:
		w.respawn(t, w.freeGround(t.At.Clamp().Tile()).Centre())
		return ""
	case index < 0 || index >= PadCount:
		return fmt.Sprintf("there is no pad %d", index)
	}
	w.locateTanks() // an earlier order of this step may have put one there
	w.updatePads()
	p := &w.pads[index]
	if w.Pads()[index].Busy {
		return fmt.Sprintf("pad %d is busy", index)
	}
	p.User, p.UsedAt, p.DownUntil = t.Seat, now, now+w.rules.PadDown
	w.respawn(t, p.At)
	return ""
}

func (w *World) respawn(t *tank, at Point) {
	if w.standing(t) {
		w.wrecks = w.wrecks[max(len(w.wrecks)+1-maxWrecks, 0):]
		t.show(added(&w.wrecks))
	}
	w.newTank(t.Seat, at)
	t.Nudges++
	if w.isSkirmish() {
		w.skirmish.ShieldUntil[t.Seat] = w.match.Tick + w.rules.DropShield
	}
	w.tellAt(Everyone, at, asTank, Event{Kind: EventRespawned, By: NoSeat, Target: t.Seat, Amount: t.Deaths})
}

// freeGround is the nearest tile that a tank can stand on, with no pillbox,
// mine or living tank. On a map that has none it is the tile itself.
func (w *World) freeGround(from Tile) Tile {
	var taken tileSet
	for i := range w.pillboxes {
		taken.add(w.pillboxes[i].At)
	}
	for i := range w.mines {
		if w.mines[i].Live {
			taken.add(w.mines[i].At)
		}
	}
	around := discOf(2*OneTile, nil)
	for i := range w.seated() {
		if w.tanks[i].Alive {
			taken.addDisc(w.tanks[i].At.Tile(), around)
		}
	}
	best, least := from, int64(1)<<62
	for i := range uint16(len(w.terrain)) {
		t := tileAt(i)
		if d := squared(t.Centre(), from.Centre()); d < least && w.terrain.At(t).Passable() && !taken.has(t) {
			best, least = t, d
		}
	}
	return best
}
