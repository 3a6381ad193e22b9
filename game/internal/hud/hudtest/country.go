package hudtest

import "github.com/treadlab/treadlab/game/internal/sim"

// at is a point, in thousandths of a tile.
func at(x, y sim.Dist) sim.Point { return sim.Point{X: x, Y: y} }

var centre = at(64500, 64500)

// onSpoke is the point at a radius from the centre, so many tenths of the gap
// between spokes clockwise from the north.
func onSpoke(tenths int, radius sim.Dist) sim.Point {
	return centre.Along(sim.Angle(tenths)*sim.FullTurn/160-(sim.FullTurn+2)/4, radius)
}

// country fills in a map like the rules' ring, and what stands on it.
func country(v *sim.View) *sim.Map {
	m := new(sim.Map)
	for y := range int32(sim.MapSize) {
		for x := range int32(sim.MapSize) {
			t := sim.Tile{X: x, Y: y}
			m.Set(t, terrain(t))
		}
	}
	for i := range sim.MaxSeats + 1 {
		site := centre.Tile()
		if i < sim.MaxSeats {
			site = onSpoke(i*70%160, 44*sim.OneTile).Tile()
			v.Pillboxes = append(v.Pillboxes, sim.PillboxView{At: onSpoke(10*i+1, 32*sim.OneTile).Tile(), Owner: sim.NoSeat, Health: 60})
		}
		for n := range int32(9) {
			m.Set(sim.Tile{X: site.X + n%3 - 1, Y: site.Y + n/3 - 1}, sim.DepotFloor)
		}
		depot := sim.DepotView{At: site, Owner: sim.NoSeat, Taker: sim.NoSeat}
		if i < len(v.Roster) {
			depot.Owner = sim.Seat(i)
		}
		v.Depots = append(v.Depots, depot)
	}
	for i := range 8 {
		v.Pads = append(v.Pads, onSpoke(20*i+5, 48*sim.OneTile).Tile().Centre())
	}
	return m
}

func terrain(t sim.Tile) sim.Terrain {
	wave := func(size, angle int32) int32 { return size * sim.Sin(sim.Angle(angle)) / sim.TrigOne }
	p := t.Centre()
	road := sim.Within(p, centre, 49*sim.OneTile) && !sim.Within(p, centre, 47*sim.OneTile)
	spoke := int((sim.Bearing(centre, p) + sim.FullTurn/4 + sim.FullTurn/32).Wrap()) * 16 / int(sim.FullTurn)
	road = road || sim.Within(p, onSpoke(10*spoke, min(sim.Distance(centre, p), 48*sim.OneTile)), 760)

	river := 10*t.X - 530 - wave(25, t.Y*170-2200) - wave(6, t.Y*610)
	river = max(river, -river)
	switch woods := wave(100, t.X*330+wave(1500, t.Y*190)) + wave(100, t.Y*370+t.X*90+2600) + wave(25, t.X*1900+t.Y*1300); {
	case river < 17 && road:
		return sim.Bridge
	case river < 17:
		return sim.Water
	case road:
		return sim.Road
	case woods > 85 && river > 27 && !sim.Within(p, onSpoke(0, 46*sim.OneTile), 4500):
		return sim.Forest
	}
	return sim.Grass
}
