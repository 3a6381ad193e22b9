package sim

// sameAround reports whether two maps agree on a tile and its neighbours.
func sameAround(a, b *Map, t Tile) bool {
	west, east, differ := max(t.X-1, 0), min(t.X+1, MapSize-1), byte(0)
	for _, y := range [...]int32{max(t.Y-1, 0), t.Y, min(t.Y+1, MapSize-1)} {
		i, j, k := Tile{west, y}.index(), Tile{t.X, y}.index(), Tile{east, y}.index()
		differ |= (a[i] ^ b[i]) | (a[j] ^ b[j]) | (a[k] ^ b[k])
	}
	return differ == 0
}

// lostWays are the tanks that gave up a route in this step, with their goals.
type lostWays struct {
	seats SeatSet
	goals [MaxSeats]Tile
}

func (w *World) driveTanks(lost *lostWays) {
	for i := range w.seated() {
		t := &w.tanks[i]
		switch {
		case len(t.Route) == 0:
			t.stop()
		case t.Fuel == 0:
			w.abandonRoute(t, t.Route[len(t.Route)-1], noFuel)
		default:
			w.driveTank(t, lost)
		}
		if t.Alive && w.match.Tick >= t.LoadedAt && t.Turret != t.Heading {
			const slew = 160
			t.Turret = (t.Turret + min(max(t.Turret.TurnTo(t.Heading), -slew), slew)).Wrap()
		}
	}
}

func (w *World) driveTank(t *tank, lost *lostWays) {
	if !sameAround(&w.terrain, w.Known(t.Seat), t.At.Tile()) {
		t.Nudges++ // it drives on ground that its pilot takes for something else
	}
	goal := t.Route[len(t.Route)-1]
	Drive(&t.Hull, &w.terrain, w.rules)
	if len(t.Route) == 0 && t.At != goal.Centre() {
		lost.seats, lost.goals[t.Seat] = lost.seats|Only(t.Seat), goal
	}
	t.Burnt += share(int32(t.Speed/TicksPerSecond), w.rules.FuelPerTile)
	t.Fuel, t.Burnt = max(t.Fuel-t.Burnt/1000, 0), t.Burnt%1000
}

func (w *World) abandonRoute(t *tank, goal Tile, why string) {
	t.halt()
	o := Order{Seat: t.Seat, Kind: OrderMove, At: goal.Centre()}
	w.refuse(&o, explain(&o, w.viewOf(t.Seat), w.Known(t.Seat), why))
}

// mendRoutes runs once every seat has learnt what it sees. It finds a new way for
// each tank that gave up its route, or has learnt that it is blocked.
func (w *World) mendRoutes(lost *lostWays, blocked SeatSet) {
	for seats := lost.seats | blocked; seats != 0 && !w.match.Outcome.Over; seats &= seats - 1 {
		t := &w.tanks[seats.first()]
		known, goal := w.Known(t.Seat), lost.goals[t.Seat]
		if !t.Alive || !lost.seats.Has(t.Seat) && routeClear(&t.Hull, known) {
			continue
		}
		if len(t.Route) > 0 {
			goal = t.Route[len(t.Route)-1]
		}
		t.Nudges++
		why := noRoute
		if known.At(goal).Passable() {
			why = w.planner.plan(&t.Hull, goal, w.viewOf(t.Seat), known, &w.settings)
		}
		if why != "" {
			w.abandonRoute(t, goal, why)
		}
	}
}

func routeClear(h *Hull, m *Map) bool {
	from := h.At
	for _, corner := range h.Route {
		samples := int32(Distance(from, corner.Centre())/(OneTile/4)) + 1
		for i := range samples {
			if !m.At(Lerp(from, corner.Centre(), i+1, samples).Tile()).Passable() {
				return false
			}
		}
		from = corner.Centre()
	}
	return true
}
