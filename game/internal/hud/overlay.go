package hud

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Ranging reports whether the gun's range rings show.
func (s *Screen) Ranging() bool { return s.ranging }

// TankSize is how long a tank is drawn, in device pixels. Zoomed far out it is
// larger than life, so that it can still be found.
func (s *Screen) TankSize() int { return max(s.tile()*29/20, s.px(14)) }

// NearestForest gives the eight forest tiles nearest to the own tank, or as
// many as a squad could sensibly walk to.
func (st *State) NearestForest() []sim.Tile {
	const count, furthest = 8, 32
	at := st.View.Own.Hull.At
	var found []sim.Tile
	for reach := int32(4); reach <= furthest && len(found) < count; reach *= 2 {
		found = found[:0]
		for y := at.Tile().Y - reach; y <= at.Tile().Y+reach; y++ {
			for x := at.Tile().X - reach; x <= at.Tile().X+reach; x++ {
				if t := (sim.Tile{X: x, Y: y}); st.Map.At(t) == sim.Forest && sim.Within(at, t.Centre(), sim.Dist(reach)*sim.OneTile) {
					found = append(found, t)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b sim.Tile) int {
		return cmp.Compare(sim.Distance(at, a.Centre()), sim.Distance(at, b.Centre()))
	})
	return found[:min(len(found), count)]
}
