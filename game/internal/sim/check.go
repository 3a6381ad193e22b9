package sim

import (
	"fmt"
	"slices"
)

const (
	noRoute   = "there is no way there"
	noFuel    = "out of fuel"
	matchOver = "the match is over"
	noTank    = "the tank is destroyed"
	offMap    = "that is off the map"
)

// Allowed reports whether a pilot's order would be taken, as far as its seat can
// know. The world judges the order by the same code.
func Allowed(o Order, v *View, m *Map, s *Settings) bool { return fullObjection(&o, v, m, s) == "" }

func fullObjection(o *Order, v *View, m *Map, s *Settings) string {
	why := objection(o, v, m, s)
	if why == "" && o.Kind == OrderMove && !reachable(m, v.Own.Hull.At.Tile(), o.At.Tile()) {
		return noRoute
	}
	return why
}

// Placed reports whether this kind of a pilot's order is aimed at a point.
func (k OrderKind) Placed() bool {
	const placed = 1<<OrderMove | 1<<OrderFire | 1<<OrderRecon | 1<<OrderStrike | 1<<OrderCapture |
		1<<OrderPillbox | 1<<OrderWall | 1<<OrderMine | 1<<OrderRoad | 1<<OrderHarvest
	return k.ByPilot() && placed&(int32(1)<<k) != 0
}

// explain words a refusal, with the tile and what the seat knows to be on it.
func explain(o *Order, v *View, m *Map, why string) string {
	if why == "" {
		return ""
	}
	if !o.Kind.Placed() {
		return o.Kind.label() + ": " + why
	}
	t := o.At.Tile()
	what := m.At(t).String()
	switch box := v.pillboxAt(t); {
	case !t.OnMap():
		what = "nothing"
	case box != nil && box.Health == 0:
		what = "dead pillbox on " + what
	case box != nil:
		what = "pillbox on " + what
	case v.mineAt(t):
		what = "mine on " + what
	}
	return fmt.Sprintf("%v at %d, %d (%s): %s", o.Kind, t.X, t.Y, what, why)
}

// label is String for a kind that may not exist.
func (k OrderKind) label() string {
	if k < 0 || int(k) >= len(orderNames) {
		return fmt.Sprintf("order %d", int32(k))
	}
	return k.String()
}

// objection is the bare reason against an order. It leaves a move's route to
// its caller.
func objection(o *Order, v *View, m *Map, s *Settings) string {
	switch {
	case !o.Kind.ByPilot():
		return "a pilot cannot give that order"
	case o.Kind == OrderChat && (o.Arg != ChatTeam || v.Seat != NoSeat):
		return chatObjection(o.Text)
	case v.Seat == NoSeat:
		return "you have no seat"
	case v.Outcome.Over:
		return matchOver
	case !v.Own.Alive:
		return noTank
	case o.Kind.Placed() && !o.At.OnMap():
		return offMap
	}
	return kindObjection(o, v, m, s)
}

func kindObjection(o *Order, v *View, m *Map, s *Settings) (why string) {
	own, r := &v.Own, &s.Rules
	switch o.Kind {
	case OrderMove:
		if !m.At(o.At.Tile()).Passable() {
			return "a tank cannot go there"
		}
		return when(own.Fuel == 0, noFuel)
	case OrderFire:
		return fireObjection(o.At, v, m, r)
	case OrderInterceptor, OrderRecon, OrderStrike:
		_, why = pickDrone(o, v, r)
		return why
	case OrderRecall:
		return when(!slices.ContainsFunc(v.Drones, func(d DroneView) bool { return d.Owner == v.Seat && d.Link >= r.LinkFloor }),
			"no drone is in the air and in link")
	case OrderHalt:
		return ""
	case OrderShrink:
		return when(own.Bubble <= r.BubbleMin, "the bubble is at its smallest")
	case OrderGrow:
		return when(own.Bubble >= r.BubbleMax, "the bubble is at its largest")
	}
	return jobObjection(jobOf(o, v), o.At.Tile(), v, m, s)
}

func when(wrong bool, why string) string {
	if wrong {
		return why
	}
	return ""
}

func chatObjection(text string) string {
	if len(text) > MaxChat {
		return fmt.Sprintf("a line holds at most %d bytes", MaxChat)
	}
	return when(CleanText(text, MaxChat) == "", "there is nothing to say")
}

func fireObjection(aim Point, v *View, m *Map, r *Rules) string {
	from := v.Own.Hull.At
	switch {
	case v.Own.Shells == 0:
		return "no shells left"
	case v.Tick < v.Own.LoadedAt:
		return "the gun is reloading"
	case Within(from, aim, r.DirectRange):
		path := newTrajectory(from, aim, r)
		return when(!path.clear(m), "a wall is in the line of sight")
	case Within(from, aim, r.IndirectMin-1):
		return "too far for direct fire and too near for indirect"
	}
	return when(!Within(from, aim, r.IndirectMax), "out of range")
}

func (k OrderKind) drone() DroneKind {
	switch k {
	case OrderRecon:
		return Recon
	case OrderStrike:
		return Strike
	}
	return Interceptor
}

// pickDrone chooses who carries out a drone order: 0 for a drone from the bay,
// or else the id of the one in the air that is nearest to the goal.
func pickDrone(o *Order, v *View, r *Rules) (id ID, why string) {
	kind, aloft, least := o.Kind.drone(), int32(0), int64(0)
	for i := range v.Drones {
		d := &v.Drones[i]
		if d.Owner != v.Seat {
			continue
		}
		aloft++
		if d.Kind != kind || o.Value != 0 && d.ID != ID(o.Value) || kind == Interceptor && d.Task != TaskHome ||
			d.Link < r.LinkFloor || r.batteryLow(kind, d.EmptyAt-v.Tick, d.At, v.Own.Hull.At) {
			continue
		}
		if gap := squared(d.At, o.At.Clamp()); id == 0 || gap < least {
			id, least = d.ID, gap
		}
	}
	switch {
	case o.Value != 0:
		return id, when(id == 0, "that drone is gone, out of link or low on battery")
	case v.Own.Bay[kind] == 0:
		return id, when(id == 0, "none in the bay, and none in the air that can take the order")
	case aloft >= r.DronesAloft:
		return id, when(id == 0, skyFull)
	}
	return 0, ""
}

func jobObjection(job Job, site Tile, v *View, m *Map, s *Settings) string {
	_, cost := s.Rules.Terms(job)
	switch {
	case v.Own.Men == 0:
		return "the squad has no men left"
	case job == JobReturn:
		return when(v.Own.Job == JobAboard, "the squad is aboard")
	}
	why := siteObjection(job, site, v, m, s)
	if why == "" && v.Own.Material < cost {
		return "not enough material; harvest forest"
	}
	return why
}

func siteObjection(job Job, site Tile, v *View, m *Map, s *Settings) string {
	box, ground := v.pillboxAt(site), m.At(site)
	switch {
	case job == JobCapture || job == JobRepair:
		return pillboxObjection(job, box, v.Seat, s)
	case job == JobHarvest && ground != Forest:
		return "only forest can be harvested"
	case job == JobHarvest:
		return when(v.Own.Material >= s.Rules.MaterialMax, "no room for more material")
	case box != nil || ground == DepotFloor || ground == Wall:
		return "the tile is taken"
	case job == JobRoad:
		return when(ground == Road || ground == Bridge, "there is a road already")
	case ground == Water || ground == Bridge && job != JobMine:
		return "that needs dry land"
	case v.mineAt(site):
		return "a mine is there"
	case job == JobWall:
		return wallObjection(site, v)
	}
	return when(job == JobBuild && slices.ContainsFunc(v.Pillboxes, func(p PillboxView) bool {
		return Within(p.At.Centre(), site.Centre(), s.Rules.PillboxSpacing-1)
	}), "too near another pillbox")
}

func pillboxObjection(job Job, box *PillboxView, seat Seat, s *Settings) string {
	switch {
	case box == nil:
		return "there is no pillbox"
	case job == JobRepair && !s.Allied(seat, box.Owner):
		return "it is not yours to repair; capture it"
	case job == JobRepair:
		return when(box.Health >= s.Rules.PillboxHealth, "it needs no repair")
	case s.Allied(seat, box.Owner):
		return "it is yours already"
	}
	return when(box.Owner != NoSeat && box.Health > 0, "only a neutral or dead pillbox can be captured")
}

func wallObjection(site Tile, v *View) string {
	if slices.ContainsFunc(v.Tanks, func(t TankView) bool { return !t.Wreck && t.At.Tile() == site }) {
		return "a tank is there"
	}
	return when(slices.Contains(v.Pads, site.Centre()), "a drop pad is there")
}

func (v *View) pillboxAt(t Tile) *PillboxView {
	for i := range v.Pillboxes {
		if v.Pillboxes[i].At == t {
			return &v.Pillboxes[i]
		}
	}
	return nil
}

func (v *View) mineAt(t Tile) bool {
	return slices.ContainsFunc(v.Mines, func(m MineView) bool { return m.At == t })
}
