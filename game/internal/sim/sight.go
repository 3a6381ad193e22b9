package sim

import "math/bits"

// The map is cut into blocks, so that most questions of sight end at one lookup.
const (
	blockSide  = 8
	blocksWide = MapSize / blockSide
	blockCount = blocksWide * blocksWide
)

// unclamped is the row or column of blocks at a distance on the map. It saves a division
// by being a little off at the edge of a block, but is right for the middle of each tile.
func unclamped(d Dist) Dist { return d * 131 >> 20 }

func clamped(block Dist) Dist { return min(max(block, 0), blocksWide-1) }

// block is the block of a tile of the map.
func (t Tile) block() int {
	return int(uint8(uint32(t.Y)/blockSide*blocksWide + uint32(t.X)/blockSide))
}

// A nearIndex says which tanks or places may be near a point: those that marked both its
// column and its row. Its cells are a power of two wide, to save a division.
type nearIndex struct{ columns, rows [32]SeatSet }

func cellAlong(d Dist) Dist { return min(max(d>>12, 0), 31) }

func (x *nearIndex) mark(centre Point, radius Dist, set SeatSet) {
	for i, last := cellAlong(centre.X-radius), cellAlong(centre.X+radius); i <= last; i++ {
		x.columns[i&31] |= set
	}
	for i, last := cellAlong(centre.Y-radius), cellAlong(centre.Y+radius); i <= last; i++ {
		x.rows[i&31] |= set
	}
}

func (x *nearIndex) near(p Point) SeatSet {
	return x.columns[cellAlong(p.X)] & x.rows[cellAlong(p.Y)]
}

// sight is what every side sees with.
type sight struct {
	eyes   [MaxSeats][]Eye     // by side
	nearby [blockCount]SeatSet // the seats that have an eye near enough to matter, and some that lately had
	marked [MaxSeats][]area    // what each eye has marked there
}

// An area is the blocks in an eye's range.
type area struct{ west, east, north, south Dist }

// remarkEvery is how often the marks are made anew. In between they are only added to, since few eyes reach a new block in a tick.
const remarkEvery = 16

func (s *sight) unmark() {
	clear(s.nearby[:])
	for side := range s.marked {
		s.marked[side] = s.marked[side][:0]
	}
}

// near gives the seats that may see a point. It is small enough to be inlined in a view's loops.
func (w *World) near(p Point) SeatSet {
	if !p.OnMap() {
		return w.seats
	}
	return w.sight.nearby[uint8(unclamped(p.Y)*blocksWide+unclamped(p.X))]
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
	if w.match.Tick%remarkEvery == 0 {
		w.sight.unmark()
	}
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
}

func (w *World) addEye(seat Seat, at Point, radius Dist, isDrone bool) {
	side := w.sides[seat]
	eyes, marked := &w.sight.eyes[side], &w.sight.marked[side]
	n := len(*eyes)
	*eyes = append(*eyes, Eye{})
	e := &(*eyes)[n]
	e.At, e.Range, e.Drone = at, radius, isDrone
	a := area{unclamped(at.X - radius), unclamped(at.X + radius), unclamped(at.Y - radius), unclamped(at.Y + radius)}
	if n < len(*marked) && (*marked)[n] == a {
		return
	} else if n == len(*marked) {
		*marked = append(*marked, a)
	}
	(*marked)[n] = a
	for y := clamped(a.north); y <= clamped(a.south); y++ {
		for x := clamped(a.west); x <= clamped(a.east); x++ {
			w.sight.nearby[uint8(y*blocksWide+x)] |= w.allies[seat]
		}
	}
}

// first is the lowest seat of a set that is not empty.
func (set SeatSet) first() Seat { return Seat(bits.TrailingZeros32(uint32(set))) - 1 }

// seers are those among some seats who see a point.
func (w *World) seers(p Point, c cover, among SeatSet) SeatSet {
	if among &= w.near(p); among == 0 {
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
