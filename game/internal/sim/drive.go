package sim

const (
	cornerReach = 350 // a corner counts as passed from this near
	parkReach   = 60  // the end of the route, likewise
	parkSpeed   = 600 // the speed to which a tank slows there
)

// Passable reports whether a tank can drive on the terrain.
func (t Terrain) Passable() bool { return t != Water && t != Wall }

// TopSpeed is a tank's top speed on a terrain. One that was put on water or a
// wall leaves it as it would rubble.
func (r *Rules) TopSpeed(t Terrain) Dist {
	switch t {
	case Road, Bridge, DepotFloor:
		return r.SpeedRoad
	case Grass:
		return r.SpeedGrass
	case Forest:
		return r.SpeedForest
	}
	return r.SpeedRubble
}

// Drive moves a hull along its route for one tick. Host and client both use
// it. It reads only the hull's tile and the eight round it.
func Drive(h *Hull, m *Map, r *Rules) {
	for len(h.Route) > 1 && Within(h.At, h.Route[0].Centre(), max(cornerReach, h.Speed/TicksPerSecond)) {
		h.Route = h.Route[1:]
	}
	if len(h.Route) == 0 {
		h.stop()
		return
	}
	corner := h.Route[0].Centre()
	off := h.Heading.TurnTo(Bearing(h.At, corner))
	turn := min(max(off, -r.TankTurn/TicksPerSecond), r.TankTurn/TicksPerSecond)
	h.Heading, off = (h.Heading + turn).Wrap(), abs(off-turn)
	h.Speed = min(h.Speed+r.TankAccel/TicksPerSecond, h.speedLimit(m, r, off))

	step := h.Speed / TicksPerSecond
	if len(h.Route) == 1 && Within(h.At, corner, max(step, parkReach)) && h.canEnter(m, corner) {
		h.At = corner
		h.stop()
		return
	}
	h.advance(m, h.At.Along(h.Heading, step), off == 0)
}

func (h *Hull) stop() { h.Route, h.Speed = nil, 0 }

func (h *Hull) speedLimit(m *Map, r *Rules, off Angle) Dist {
	limit, corner := r.TopSpeed(m.At(h.At.Tile())), h.Route[0].Centre()
	if off > r.CrawlAngle {
		limit = share(limit, r.CrawlShare)
	}
	// A corner inside the turning circle could be orbited for ever.
	if off > min(r.CrawlAngle, quarterTurn/2) && Within(h.At, corner, 2*limit*1000/Dist(r.TankTurn)) {
		return 0
	}
	if len(h.Route) == 1 && Within(h.At, corner, limit/4) {
		limit = min(limit, parkSpeed+4*Distance(h.At, corner))
	}
	return limit
}

// advance goes to next, or slides along what is in the way. A hull that is on
// course and cannot even do that gives up its route.
func (h *Hull) advance(m *Map, next Point, onCourse bool) {
	dx, dy := abs(next.X-h.At.X), abs(next.Y-h.At.Y)
	switch {
	case h.canEnter(m, next):
		h.At = next
	case 4*dx > dy && h.canEnter(m, Point{next.X, h.At.Y}):
		h.At.X = next.X
	case 4*dy > dx && h.canEnter(m, Point{h.At.X, next.Y}):
		h.At.Y = next.Y
	case onCourse:
		h.stop()
	default:
		h.Speed = 0
	}
}

func (h *Hull) canEnter(m *Map, p Point) bool {
	from, to := h.At.Tile(), p.Tile()
	if from == to {
		return true
	}
	squeezed := from.X != to.X && from.Y != to.Y &&
		!m.At(Tile{from.X, to.Y}).Passable() && !m.At(Tile{to.X, from.Y}).Passable()
	return m.At(to).Passable() && !squeezed
}
