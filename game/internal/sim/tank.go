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
	if w.Writing() { // the same fields as below
		p := w.Pen(24 + 2*len(t.Route))
		p = p.Put(int32(t.Seat)).Put(int32(t.At.X)).Put(int32(t.At.Y)).Put(int32(t.Heading)).Put(int32(t.Speed)).Put(int32(len(t.Route)))
		for _, corner := range t.Route {
			p = p.Put(corner.X).Put(corner.Y)
		}
		p = p.Put(t.Nudges).Put(int32(t.Turret)).Put(field.Bit(t.Alive)).Put(int32(t.DiedAt)).Put(t.Deaths).Put(t.Armor).Put(t.Shells).Put(t.Fuel).Put(t.Burnt).Put(t.Material)
		w.Lift(p.Put(t.Bay[0]).Put(t.Bay[1]).Put(t.Bay[2]).Put(int32(t.Bubble)).Put(int32(t.LoadedAt)).Put(int32(t.GraceUntil)).Put(int32(t.HitAt)).Put(field.Bit(t.Warning)))
		return
	}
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

// show fills an empty view.
func (t *tank) show(v *TankView) {
	v.Seat, v.At, v.Heading, v.Turret, v.Speed, v.Armor = t.Seat, t.At, t.Heading, t.Turret, t.Speed, t.Armor
	if !t.Alive {
		v.Wreck, v.DiedAt = true, t.DiedAt
	}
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
func (w *World) standing(t *tank) bool { return t.Alive || w.match.Tick-t.DiedAt < w.buriedAge }

// spared reports whether a weapon leaves a seat alone: as an ally's, or for
// the seat's shield or grace.
func (w *World) spared(seat, by Seat, weapon Weapon) bool {
	if w.allied(by, seat) || w.shielded(seat) {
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
	for i, tanks, strip := 0, w.seated(), bandOf(from, radius); i < len(tanks); i++ {
		t := &tanks[i]
		if !strip.has(t.At.X) {
			continue
		}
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
			w.remove(d)
		}
	}
	if by != NoSeat {
		w.scores[by].Kills++
		w.scores[by].Score += w.rules.ScoreKill
	}
	w.tellAt(Everyone, t.At, asTank, Event{Kind: EventDestroyed, By: by, Target: t.Seat, Weapon: weapon, Amount: t.Deaths})
}

func (w *World) buryWrecks() {
	w.wrecks = slices.DeleteFunc(w.wrecks, func(t TankView) bool { return w.match.Tick-t.DiedAt >= w.buriedAge })
}
