package sim

import "math/bits"

// sight is what every side sees with.
type sight struct {
	eyes   [MaxSeats][]Eye // by side
	ranges tracker         // of each seat's own eyes
	opened [MaxSeats]spread
}

// withMates adds their team mates to some seats.
func (w *World) withMates(seats SeatSet) SeatSet {
	for rest := seats; w.settings.Teams > 0 && rest != 0; rest &^= w.allies[rest.first()] {
		seats |= w.allies[rest.first()]
	}
	return seats
}

// cover says how the terrain hides a thing.
type cover uint8

const (
	noCover  cover = iota
	inAir          // not at all
	onGround       // forest shortens sight
	asTank         // and a block of forest hides it
)

// openEyes gathers the eyes where things now are.
func (w *World) openEyes() {
	for side := range w.sight.eyes {
		w.sight.eyes[side] = w.sight.eyes[side][:0]
	}
	clear(w.sight.opened[:])
	for i := range w.seated() {
		if t := &w.tanks[i]; w.standing(t) {
			w.addEye(t.Seat, t.At, w.rules.TankSight, false)
		}
		if s := &w.squads[i]; s.Job != JobAboard {
			w.addEye(s.Seat, s.At, w.rules.SquadSight, false)
		}
	}
	for i := range w.drones {
		if d := &w.drones[i]; d.Owner != NoSeat && w.linked(d) {
			w.addEye(d.Owner, d.At, w.rules.Drones[d.Kind].Sight, true)
		}
	}
	if w.isSkirmish() {
		w.lightFlares()
	}
	for seat := range Seat(w.settings.Seats) {
		w.sight.ranges.put(seat, w.sight.opened[seat])
	}
}

func (w *World) addEye(seat Seat, at Point, radius Dist, isDrone bool) {
	opened, s := &w.sight.opened[seat], spreadOf(at, radius)
	opened.columns, opened.rows = opened.columns|s.columns, opened.rows|s.rows
	e := added(&w.sight.eyes[w.sides[seat]])
	e.At, e.Range, e.Drone = at, radius, isDrone
}

// first is the lowest seat of a set that is not empty.
func (set SeatSet) first() Seat { return Seat(bits.TrailingZeros32(uint32(set))) - 1 }

// seers are those among some seats who see a point.
func (w *World) seers(p Point, c cover, among SeatSet) SeatSet {
	if among &= w.withMates(w.sight.ranges.near(p)); among == 0 {
		return 0
	}
	return w.look(p, c, among)
}

func (w *World) sees(seat Seat, p Point, c cover) bool { return w.seers(p, c, Only(seat)) != 0 }

func (w *World) look(p Point, c cover, among SeatSet) (seers SeatSet) {
	for among != 0 {
		seat := among.first()
		for i, eyes := 0, w.sight.eyes[w.sides[seat]]; i < len(eyes); i++ {
			e := &eyes[i]
			if !Within(e.At, p, e.Range) {
				continue
			}
			if part, most := w.dimming(p, c); part == 1000 && most == reach || Within(e.At, p, min(share(e.Range, part), most)) {
				seers |= among & w.allies[seat]
				break
			}
		}
		among &^= w.allies[seat]
	}
	return seers
}

// dimming gives the share of an eye's range that reaches a point, and the most
// that any eye does.
func (w *World) dimming(p Point, c cover) (part int32, most Dist) {
	if c == inAir || w.terrain.At(p.Tile()) != Forest {
		return 1000, reach
	}
	if c == asTank && w.terrain.thicket(p.Tile()) {
		return w.rules.ForestSight, w.rules.HideRange
	}
	return w.rules.ForestSight, reach
}

// thicket reports whether a forest tile is part of a 2 x 2 block of forest.
func (m *Map) thicket(t Tile) bool {
	for _, d := range [...]Tile{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		if m.At(Tile{t.X + d.X, t.Y}) == Forest && m.At(Tile{t.X, t.Y + d.Y}) == Forest &&
			m.At(Tile{t.X + d.X, t.Y + d.Y}) == Forest {
			return true
		}
	}
	return false
}
