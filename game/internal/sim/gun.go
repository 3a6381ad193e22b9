package sim

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A shell is drawn on its way to Aim, so that its flight does not give away
// where it will land.
type shell struct {
	ID      ID
	Owner   Seat
	Weapon  Weapon // NoWeapon once it has burst
	Target  Seat   // of a pillbox's shell, which never misses
	At      Point
	Heading Angle
	From    Point
	Aim     Point
	Lands   Point
	Spotted bool
	FiredAt Tick
	LandsAt Tick
}

func (s *shell) Walk(w *field.Walker) {
	field.Int(w, "id", &s.ID)
	WalkSeat(w, "owner", &s.Owner)
	field.Enum(w, "weapon", &s.Weapon, weaponNames)
	WalkSeat(w, "target", &s.Target)
	s.At.Walk(w)
	walkAngle(w, "heading", &s.Heading)
	field.Group(w, "from", &s.From)
	field.Group(w, "aim", &s.Aim)
	field.Group(w, "lands", &s.Lands)
	field.Bool(w, "spotted", &s.Spotted)
	field.Int(w, "fired_at", &s.FiredAt)
	field.Int(w, "lands_at", &s.LandsAt)
}

// FlightTime is how long a shell takes over a distance: at least a tick.
func FlightTime(d, speed Dist) Tick { return Tick(max((d*TicksPerSecond+speed-1)/speed, 1)) }

// A trajectory cuts a direct shot into hops too short to pass through a wall.
type trajectory struct {
	from, aim      Point
	ticks, perTick int32
}

func newTrajectory(from, aim Point, r *Rules) trajectory {
	ticks := FlightTime(Distance(from, aim), r.DirectSpeed)
	return trajectory{from, aim, int32(ticks), int32(r.DirectSpeed/TicksPerSecond/(OneTile/5)) + 1}
}

func (t *trajectory) at(hop int32) Point { return Lerp(t.from, t.aim, hop, t.ticks*t.perTick) }

// clear reports whether no wall stands before the tile that is aimed at.
func (t *trajectory) clear(m *Map) bool {
	for hop := range t.ticks * t.perTick {
		if at := t.at(hop).Tile(); m.At(at) == Wall && at != t.aim.Tile() && at != t.from.Tile() {
			return false
		}
	}
	return true
}

func (w *World) fire(t *tank, aim Point) string {
	if len(w.shells) >= maxShells {
		return "too many shells are in the air"
	}
	r, weapon, speed := w.rules, WeaponDirect, w.rules.DirectSpeed
	spotted, lands := w.sees(t.Seat, aim, onGround), aim
	if !Within(t.At, aim, r.DirectRange) {
		scatter := r.ScatterBlind
		if spotted {
			scatter = r.ScatterSpotted
		}
		weapon, speed, lands = WeaponIndirect, r.IndirectSpeed, w.rng.Near(aim, scatter)
	}
	s := w.launchShell(t.Seat, weapon, t.At, aim, speed)
	s.Spotted, s.Lands = spotted, lands
	t.Shells--
	t.Turret, t.LoadedAt = s.Heading, w.match.Tick+r.GunReload
	w.endShelter(t)
	w.tell(Only(t.Seat), Event{
		Kind: EventFired, By: t.Seat, Target: NoSeat, Weapon: weapon,
		Amount: int32(s.LandsAt - s.FiredAt), Spotted: spotted, Placed: true, At: aim,
	})
	return ""
}

func (w *World) endGrace(t *tank) { t.GraceUntil = min(t.GraceUntil, w.match.Tick) }

func (w *World) launchShell(owner Seat, weapon Weapon, from, aim Point, speed Dist) *shell {
	w.shells = append(w.shells, shell{
		ID: w.newID(), Owner: owner, Weapon: weapon, Target: NoSeat,
		At: from, Heading: Bearing(from, aim), From: from, Aim: aim, Lands: aim,
		FiredAt: w.match.Tick, LandsAt: w.match.Tick + FlightTime(Distance(from, aim), speed),
	})
	return &w.shells[len(w.shells)-1]
}

func (w *World) flyShells() {
	for i := range w.shells {
		s := &w.shells[i]
		if s.Weapon == WeaponDirect {
			w.flyDirect(s)
			continue
		}
		if s.Target != NoSeat {
			s.Aim = w.tanks[s.Target].At
		}
		if flown := w.match.Tick - s.FiredAt; flown >= 0 && flown < s.LandsAt-s.FiredAt {
			s.At = Lerp(s.From, s.Aim, int32(flown), int32(s.LandsAt-s.FiredAt))
			continue
		}
		if s.Target != NoSeat {
			w.showBlast(s.Aim, WeaponPillbox, w.rules.RamRange)
			w.hurt(&w.tanks[s.Target], s.Owner, WeaponPillbox, w.rules.PillboxDamage)
		} else {
			w.blast(s.Lands, s.Owner)
		}
		s.Weapon = NoWeapon
	}
	w.shells = slices.DeleteFunc(w.shells, func(s shell) bool { return s.Weapon == NoWeapon })
	w.sweepDrones()
}

// flyDirect bursts a shell at the first wall, hostile tank or pillbox on its
// way, or else at its aim.
func (w *World) flyDirect(s *shell) {
	if s.FiredAt == w.match.Tick {
		return
	}
	path, radius := newTrajectory(s.From, s.Aim, w.rules), w.rules.DirectRadius
	last := min(max(int32(w.match.Tick-s.FiredAt), 1), path.ticks) * path.perTick
	for hop := last - path.perTick + 1; hop <= last; hop++ {
		s.At = path.at(hop)
		wall := w.terrain.At(s.At.Tile()) == Wall && s.At.Tile() != s.From.Tile()
		if !wall && hop < path.ticks*path.perTick &&
			w.prey(s.At, radius, s.Owner, WeaponDirect, nil) == nil && w.hostilePillbox(s.At, radius, s.Owner) < 0 {
			continue
		}
		if wall {
			w.setTerrain(s.At.Tile(), Rubble)
		}
		w.burst(s.At, s.Owner, WeaponDirect, radius, w.rules.DirectDamage, w.rules.DirectDamage)
		s.Weapon = NoWeapon
		return
	}
}

// burst harms the tanks and pillboxes within a radius, less toward its edge.
func (w *World) burst(at Point, by Seat, weapon Weapon, radius Dist, centre, edge int32) {
	damage := func(p Point) int32 { return centre - (centre-edge)*int32(Distance(at, p))/int32(radius) }
	w.showBlast(at, weapon, radius)
	for i := range w.seated() {
		if t := &w.tanks[i]; Within(at, t.At, radius) {
			w.hurt(t, by, weapon, damage(t.At))
		}
	}
	for i := range w.pillboxes {
		if p := w.pillboxes[i].At.Centre(); Within(at, p, radius) {
			w.hurtPillbox(i, by, weapon, damage(p))
		}
	}
}

// blast lands an indirect shell. It kills the firer's own drones too, though
// not a team mate's.
func (w *World) blast(at Point, by Seat) {
	r := w.rules
	w.burst(at, by, WeaponIndirect, r.BlastRadius, r.BlastDamage, r.BlastEdgeDamage)
	for i := range w.drones {
		d := &w.drones[i]
		if d.Task != taskGone && Within(at, d.At, r.BlastDroneRadius) && (d.Owner == by || !w.allied(by, d.Owner)) {
			w.loseDrone(d, by, WeaponIndirect)
		}
	}
	for i := range w.seated() {
		if s := &w.squads[i]; s.Job != JobAboard && Within(at, s.At, r.BlastRadius) && !w.spared(s.Seat, by, WeaponIndirect) {
			w.loseMen(s, by, r.BlastMen)
		}
	}
	if ground := w.terrain.At(at.Tile()); ground != Water && ground != Bridge && ground != DepotFloor {
		w.setTerrain(at.Tile(), Rubble)
	}
}
