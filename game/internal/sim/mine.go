package sim

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A mine that has gone off stays listed for as long as a seat believes in it.
type mine struct {
	MineView
	Live  bool
	Known SeatSet
}

func (m *mine) Walk(w *field.Walker) {
	m.MineView.Walk(w)
	field.Bool(w, "live", &m.Live)
	field.Range(w, "known", &m.Known, 0, Everyone)
}

// layMine puts a mine on a tile, in place of any that is there.
func (w *World) layMine(at Tile, owner Seat) string {
	defer w.markMines()
	w.recollected &^= w.team(owner)
	for i := range w.mines {
		if m := &w.mines[i]; m.At == at {
			m.Live, m.Known = false, m.Known&^w.team(owner)
		}
	}
	if len(w.mines) >= MaxMines {
		spent := slices.IndexFunc(w.mines, func(m mine) bool { return !m.Live })
		if spent < 0 {
			return "the map has no room for more mines"
		}
		w.mines, w.recollected = slices.Delete(w.mines, spent, spent+1), 0
	}
	w.mines = append(w.mines, mine{MineView{at, owner}, true, w.team(owner)})
	return ""
}

func (w *World) tripMines() {
	near, seats := w.vicinity.mines, w.vicinity.atMines
	for i := 0; near != 0 && i < len(w.mines); i++ {
		m := &w.mines[i]
		if near&slot(i) != 0 && m.Live && seats&^w.team(m.Owner) != 0 &&
			w.prey(m.At.Centre(), OneTile, m.Owner, WeaponMine, func(t *tank) bool { return t.At.Tile() == m.At }) != nil {
			w.detonate(m)
		}
	}
}

func (w *World) detonate(m *mine) {
	r, at := w.rules, m.At.Centre()
	m.Live, m.Known, w.recollected = false, m.Known&^w.team(m.Owner), w.recollected&^w.team(m.Owner)
	w.showBlast(at, WeaponMine, r.MineRadius)
	w.tellAt(w.team(m.Owner), at, onGround,
		Event{Kind: EventLost, By: NoSeat, Target: m.Owner, Weapon: WeaponMine, Amount: 1, What: "mine"})
	for i := range w.seated() {
		if t := &w.tanks[i]; t.At.Tile() == m.At {
			w.hurt(t, m.Owner, WeaponMine, r.MineDamage)
		} else if Within(at, t.At, r.MineRadius) {
			w.hurt(t, m.Owner, WeaponMine, r.MineSplash)
		}
	}
	for i := range w.mines {
		if next := &w.mines[i]; next.Live && abs(next.At.X-m.At.X) <= 1 && abs(next.At.Y-m.At.Y) <= 1 {
			w.detonate(next)
		}
	}
}

// learnMines shows a live mine to tanks and squads that come close, and the
// lack of a spent one to any eye.
func (w *World) learnMines() {
	near, visitors := w.vicinity.mines, w.vicinity.atMines
	for i := range w.seated() {
		if s := &w.squads[i]; s.Job != JobAboard {
			mines := w.landmarks.mines.near(s.At)
			near, visitors = near|mines, visitors|mines.ifAny(Only(s.Seat))
		}
	}
	forgotten := false
	for i := range w.mines {
		m, at := &w.mines[i], w.mines[i].At.Centre()
		if !m.Live {
			seers := w.seers(at, onGround, m.Known)
			m.Known, w.recollected = m.Known&^seers, w.recollected&^seers
			forgotten = forgotten || m.Known == 0
			continue
		}
		for seats := visitors &^ m.Known; near&slot(i) != 0 && seats != 0; seats &= seats - 1 {
			t, s := &w.tanks[seats.first()], &w.squads[seats.first()]
			if t.Alive && Within(t.At, at, w.rules.MineSight) || s.Job != JobAboard && Within(s.At, at, w.rules.MineSight) {
				m.Known, w.recollected = m.Known|w.team(t.Seat), w.recollected&^w.team(t.Seat)
			}
		}
	}
	if forgotten {
		w.mines = slices.DeleteFunc(w.mines, func(m mine) bool { return !m.Live && m.Known == 0 })
		w.markMines()
	}
}
