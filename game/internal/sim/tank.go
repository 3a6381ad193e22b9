package sim

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

type tank struct {
	Seat Seat
	Hull
	Nudges int32
	Turret Angle

	Alive    bool
	DiedAt   Tick
	Deaths   int32
	Armor    int32
	Shells   int32
	Fuel     int32
	Burnt    int32 // thousandths of the next unit of fuel
	Material int32
	Bay      [DroneKinds]int32
	Bubble   Dist

	LoadedAt   Tick
	GraceUntil Tick
	HitAt      Tick
	Warning    bool
}

// walkOwnSeat walks the seat of an item in a list by seat, which cannot change.
func walkOwnSeat(w *field.Walker, seat *Seat) { field.Range(w, "seat", seat, *seat, *seat) }

func (t *tank) Walk(w *field.Walker) {
	walkOwnSeat(w, &t.Seat)
	t.Hull.Walk(w)
	field.Int(w, "nudges", &t.Nudges)
	walkAngle(w, "turret", &t.Turret)
	field.Bool(w, "alive", &t.Alive)
	field.Int(w, "died_at", &t.DiedAt)
	field.Int(w, "deaths", &t.Deaths)
	walkAmount(w, "armor", &t.Armor)
	walkAmount(w, "shells", &t.Shells)
	walkAmount(w, "fuel", &t.Fuel)
	field.Milli(w, "burnt", &t.Burnt, 0, 999)
	walkAmount(w, "material", &t.Material)
	walkBay(w, &t.Bay)
	field.Milli(w, "bubble", &t.Bubble, 0, reach)
	field.Int(w, "loaded_at", &t.LoadedAt)
	field.Int(w, "grace_until", &t.GraceUntil)
	field.Int(w, "hit_at", &t.HitAt)
	field.Bool(w, "warning", &t.Warning)
}

func (t *tank) view() TankView {
	v := TankView{Seat: t.Seat, At: t.At, Heading: t.Heading, Turret: t.Turret, Speed: t.Speed, Armor: t.Armor}
	if !t.Alive {
		v.Wreck, v.DiedAt = true, t.DiedAt
	}
	return v
}

// halt stops a tank in a way that its pilot could not have predicted.
func (t *tank) halt() {
	t.stop()
	t.Nudges++
}

// newTank gives a seat a full tank and squad, facing the centre.
func (w *World) newTank(seat Seat, at Point) {
	r, t, heading := w.rules, &w.tanks[seat], Bearing(at, mapCentre)
	*t = tank{
		Seat: seat, Hull: Hull{At: at, Heading: heading}, Turret: heading, Alive: true,
		Nudges: t.Nudges, DiedAt: t.DiedAt, Deaths: t.Deaths, Bubble: t.Bubble, GraceUntil: t.GraceUntil,
		Armor: r.TankArmor, Shells: r.TankShells, Fuel: r.TankFuel, Material: min(r.MaterialStart, r.MaterialMax),
	}
	for kind := range t.Bay {
		t.Bay[kind] = r.Drones[kind].Bay
	}
	w.squads[seat] = squad{Seat: seat, Men: r.SquadMen}
}

// standing reports whether a tank is above ground, alive or as a wreck.
func (w *World) standing(t *tank) bool { return t.Alive || !w.rules.Buried(w.match.Tick-t.DiedAt) }

// A drive is what one tank's move in this step rested on.
type drive struct {
	moved  bool
	from   Tile
	ground uint32 // the terrain round from
	goal   Tile
	gaveUp bool
}

// around packs the terrain of a tile and its neighbours.
func (m *Map) around(t Tile) uint32 {
	packed := uint32(m.At(t))
	for _, d := range &steps {
		packed = packed<<3 | uint32(m.At(Tile{t.X + d.X, t.Y + d.Y}))
	}
	return packed
}

func (w *World) driveTanks(drives *[MaxSeats]drive) {
	for i := range w.seated() {
		t := &w.tanks[i]
		switch {
		case len(t.Route) == 0:
			t.stop()
		case t.Fuel == 0:
			w.abandonRoute(t, t.Route[len(t.Route)-1], noFuel)
		default:
			w.driveTank(t, &drives[i])
		}
		if t.Alive && w.match.Tick >= t.LoadedAt && t.Turret != t.Heading {
			const slew = 160
			t.Turret = (t.Turret + min(max(t.Turret.TurnTo(t.Heading), -slew), slew)).Wrap()
		}
	}
}

func (w *World) driveTank(t *tank, d *drive) {
	from := t.At
	*d = drive{moved: true, from: from.Tile(), ground: w.terrain.around(from.Tile()), goal: t.Route[len(t.Route)-1]}
	Drive(&t.Hull, &w.terrain, w.rules)
	d.gaveUp = len(t.Route) == 0 && t.At != d.goal.Centre()
	t.Burnt += share(int32(t.Speed/TicksPerSecond), w.rules.FuelPerTile)
	t.Fuel, t.Burnt = max(t.Fuel-t.Burnt/1000, 0), t.Burnt%1000
}

func (w *World) abandonRoute(t *tank, goal Tile, why string) {
	t.halt()
	o := Order{Seat: t.Seat, Kind: OrderMove, At: goal.Centre()}
	w.refuse(&o, explain(&o, w.viewOf(t.Seat), w.Known(t.Seat), why))
}

// mendRoutes runs once every seat has learnt what it sees. It nudges a tank that
// drove on ground which its pilot now knows as something else, and finds a new
// way for one whose route has turned out to be blocked.
func (w *World) mendRoutes(drives *[MaxSeats]drive, blocked SeatSet) {
	for i := range w.seated() {
		t, d := &w.tanks[i], &drives[i]
		if !d.moved || !t.Alive || w.match.Outcome.Over {
			continue
		}
		known := w.Known(t.Seat)
		if known.around(d.from) != d.ground {
			t.Nudges++
		}
		if !d.gaveUp && (!blocked.Has(t.Seat) || routeClear(&t.Hull, known)) {
			continue
		}
		t.Nudges++
		why := noRoute
		if known.At(d.goal).Passable() {
			why = w.planner.plan(&t.Hull, d.goal, w.viewOf(t.Seat), known, &w.settings)
		}
		if why != "" {
			w.abandonRoute(t, d.goal, why)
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

// spared reports whether a weapon leaves a seat alone: as an ally's, or for
// the seat's grace.
func (w *World) spared(seat, by Seat, weapon Weapon) bool {
	if w.allied(by, seat) {
		return true
	}
	return w.match.Tick < w.tanks[seat].GraceUntil &&
		(weapon == WeaponPillbox || weapon == WeaponSwarm || by != NoSeat && w.scores[by].Pilot == PilotBot)
}

func (w *World) exposed(t *tank, by Seat, weapon Weapon) bool {
	return t.Alive && !w.spared(t.Seat, by, weapon)
}

// prey is the nearest tank that a weapon may harm, at most radius away.
func (w *World) prey(from Point, radius Dist, by Seat, weapon Weapon, visible func(*tank) bool) (nearest *tank) {
	least := int64(radius)*int64(radius) + 1
	for i := range w.seated() {
		t := &w.tanks[i]
		if d := squared(from, t.At); d < least && w.exposed(t, by, weapon) && (visible == nil || visible(t)) {
			nearest, least = t, d
		}
	}
	return nearest
}

func (w *World) hurt(t *tank, by Seat, weapon Weapon, damage int32) {
	if damage == 0 || !w.exposed(t, by, weapon) {
		return
	}
	damage = min(damage, t.Armor)
	t.Armor, t.HitAt = t.Armor-damage, w.match.Tick
	w.tellAt(Only(t.Seat)|seatOnly(by), t.At, asTank, Event{Kind: EventHit, By: by, Target: t.Seat, Weapon: weapon, Amount: damage})
	if t.Armor == 0 {
		w.destroy(t, by, weapon)
	}
}

// destroy wrecks a tank. Its drones and squad are lost with it.
func (w *World) destroy(t *tank, by Seat, weapon Weapon) {
	t.halt()
	t.Alive, t.Armor, t.Warning, t.DiedAt = false, 0, false, w.match.Tick
	t.Deaths++
	w.squads[t.Seat] = squad{Seat: t.Seat}
	for i := range w.drones {
		if d := &w.drones[i]; d.Owner == t.Seat {
			d.Task = taskGone
		}
	}
	if by != NoSeat {
		w.scores[by].Kills++
		w.scores[by].Score += w.rules.ScoreKill
	}
	w.tellAt(Everyone, t.At, asTank, Event{Kind: EventDestroyed, By: by, Target: t.Seat, Weapon: weapon, Amount: t.Deaths})
}

func (w *World) buryWrecks() {
	w.wrecks = slices.DeleteFunc(w.wrecks, func(t TankView) bool { return w.rules.Buried(w.match.Tick - t.DiedAt) })
}
