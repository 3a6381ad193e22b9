package sim

import (
	"math"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// taskGone marks a drone that the next sweep removes, so that lists keep their
// places while they are walked.
const taskGone = TaskUnknown

type drone struct {
	ID      ID
	Owner   Seat
	Kind    DroneKind
	At      Point
	Heading Angle
	Task    Task
	Goal    Point // of a recon or strike
	Target  Seat  // of a swarm's drone
	EmptyAt Tick
}

func (d *drone) Walk(w *field.Walker) {
	field.Int(w, "id", &d.ID)
	WalkSeat(w, "owner", &d.Owner)
	field.Enum(w, "kind", &d.Kind, DroneNames)
	d.At.Walk(w)
	walkAngle(w, "heading", &d.Heading)
	field.Enum(w, "task", &d.Task, taskNames)
	field.Milli(w, "goal_x", &d.Goal.X, -reach, reach)
	field.Milli(w, "goal_y", &d.Goal.Y, -reach, reach)
	WalkSeat(w, "target", &d.Target)
	field.Int(w, "empty_at", &d.EmptyAt)
}

// link is the quality of an owned drone's link, in thousandths. It falls with
// the square of the distance to the tank.
func (w *World) link(d *drone) int32 {
	limit := int64(w.rules.Drones[d.Kind].Link)
	return int32(max(1000-ceilDiv(1000*squared(d.At, w.tanks[d.Owner].At), limit*limit), 0))
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// linked is link(d) >= LinkFloor, without the division.
func (w *World) linked(d *drone) bool {
	return squared(d.At, w.tanks[d.Owner].At) <= w.linkedWithin[d.Kind]
}

// linkedWithin is the greatest squared distance at which a kind of drone is in link.
func (r *Rules) linkedWithin(kind DroneKind) int64 {
	if r.LinkFloor == 0 {
		return math.MaxInt64
	}
	limit := int64(r.Drones[kind].Link)
	return int64(1000-r.LinkFloor) * limit * limit / 1000
}

func (w *World) addDrone(owner Seat, kind DroneKind, at, goal Point) bool {
	if len(w.drones) >= MaxDrones {
		return false
	}
	w.drones = append(w.drones, drone{
		ID: w.newID(), Owner: owner, Kind: kind, At: at, Heading: Bearing(at, goal), Task: TaskOut,
		Goal: goal, Target: NoSeat, EmptyAt: w.match.Tick + w.rules.Drones[kind].Battery,
	})
	return true
}

const skyFull = "too many drones are in the air"

// sendDrone launches a drone, or gives one in the air a new task.
func (w *World) sendDrone(t *tank, o *Order, v *View) string {
	kind, goal := o.Kind.drone(), o.At
	if kind == Interceptor {
		goal = Point{}
	}
	if id, _ := pickDrone(o, v, w.rules); id != 0 {
		d := &w.drones[slices.IndexFunc(w.drones, func(d drone) bool { return d.ID == id })]
		d.Task, d.Goal = TaskOut, goal
	} else if w.addDrone(t.Seat, kind, t.At, goal) {
		t.Bay[kind]--
	} else {
		return skyFull
	}
	if kind == Strike {
		w.endShelter(t)
	}
	return ""
}

func (w *World) recall(seat Seat) {
	for i := range w.drones {
		if d := &w.drones[i]; d.Owner == seat && w.linked(d) {
			d.Task = TaskHome
		}
	}
}

func (w *World) loseDrone(d *drone, by Seat, weapon Weapon) {
	w.remove(d)
	w.tellAt(seatOnly(d.Owner), d.At, inAir,
		Event{Kind: EventLost, By: by, Target: d.Owner, Weapon: weapon, Amount: 1, What: d.Kind.String()})
}

// remove marks a drone for the next sweep.
func (w *World) remove(d *drone) { d.Task, w.anyGone = taskGone, true }

func (w *World) sweepDrones() {
	if take(&w.anyGone) {
		w.drones = slices.DeleteFunc(w.drones, func(d drone) bool { return d.Task == taskGone })
	}
}

// flyDrones moves the interceptors on guard last, so that they chase their
// quarry where it now is.
func (w *World) flyDrones() {
	w.launchSwarm()
	for i := range w.drones {
		switch d := &w.drones[i]; {
		case d.Task == taskGone:
		case w.match.Tick >= d.EmptyAt:
			w.loseDrone(d, NoSeat, WeaponBattery)
		case d.Owner == NoSeat && d.Kind == Strike:
			w.flySwarm(d)
		case d.Owner == NoSeat:
			w.flyOut(d)
		case d.Task == TaskHome || w.rules.batteryLow(d.Kind, d.EmptyAt-w.match.Tick, d.At, w.tanks[d.Owner].At):
			w.flyHome(d)
		case d.Kind == Recon:
			w.flyOut(d)
		case d.Kind == Strike:
			w.flyStrike(d)
		}
	}
	w.guardTanks()
}

// batteryLow reports whether a drone with that much battery left must turn home.
func (r *Rules) batteryLow(kind DroneKind, left Tick, at, tank Point) bool {
	spare := int64(left-r.DroneReserve) * int64(r.Drones[kind].Speed/TicksPerSecond)
	return spare <= 0 || spare < int64(reach) && spare*spare <= squared(at, tank)
}

// fly moves a drone toward a point, and reports whether it got there.
func (w *World) fly(d *drone, to Point) bool {
	if d.At == to {
		return true
	}
	step := w.rules.Drones[d.Kind].Speed / TicksPerSecond
	d.Heading = Bearing(d.At, to)
	if Within(d.At, to, step) {
		d.At = to
		return true
	}
	d.At = d.At.Along(d.Heading, step).Clamp()
	return false
}

func (w *World) flyHome(d *drone) {
	d.Task = TaskHome
	if t := &w.tanks[d.Owner]; w.fly(d, t.At) {
		w.remove(d)
		topUp(&t.Bay[d.Kind], 1, w.rules.Drones[d.Kind].Bay)
	}
}

// flyOut takes a drone to its goal, and round it.
func (w *World) flyOut(d *drone) {
	orbit := w.rules.DroneOrbit
	if d.Task != TaskCircle && !Within(d.At, d.Goal, orbit) {
		d.Task = TaskOut
		w.fly(d, d.Goal)
		return
	}
	d.Task = TaskCircle
	ahead := Angle(2 * w.rules.Drones[d.Kind].Speed / TicksPerSecond * 1000 / orbit)
	w.fly(d, d.Goal.Along(Bearing(d.Goal, d.At)+min(ahead, quarterTurn), orbit).Clamp())
}

// flyStrike dives on the nearest hostile tank that the drone itself sees, or
// else on a pillbox at its goal.
func (w *World) flyStrike(d *drone) {
	r := w.rules
	sight := r.Drones[Strike].Sight
	t := w.prey(d.At, sight, d.Owner, WeaponStrike, func(t *tank) bool {
		part, most := w.dimming(t.At, asTank)
		return Within(d.At, t.At, min(share(sight, part), most))
	})
	if t != nil {
		if w.dive(d, t.At, WeaponStrike) {
			w.hurt(t, d.Owner, WeaponStrike, r.StrikeDamage)
		}
		return
	}
	if box := w.hostilePillbox(d.Goal, OneTile, d.Owner); box >= 0 && Within(d.At, d.Goal, max(sight, r.DroneOrbit)) {
		if w.dive(d, w.pillboxes[box].At.Centre(), WeaponStrike) {
			w.hurtPillbox(box, d.Owner, WeaponStrike, r.StrikeDamage)
		}
		return
	}
	w.flyOut(d)
}

// dive flies at a point, and reports whether the drone burst there.
func (w *World) dive(d *drone, at Point, weapon Weapon) bool {
	d.Task = TaskChase
	w.fly(d, at)
	if !Within(d.At, at, w.rules.RamRange) {
		return false
	}
	w.remove(d)
	w.showBlast(d.At, weapon, w.rules.RamRange)
	return true
}

// launchSwarm sends a swarm from a random point of the edge at a random tank.
func (w *World) launchSwarm() {
	r, since := w.rules, w.match.Tick-w.rules.SwarmFirst
	if !w.settings.Swarm || since < 0 || since%r.SwarmEvery != 0 {
		return
	}
	target, candidates := NoSeat, int32(0)
	for i := range w.seated() {
		if w.exposed(&w.tanks[i], NoSeat, WeaponSwarm) {
			if candidates++; w.rng.Below(candidates) == 0 {
				target = Seat(i)
			}
		}
	}
	const side = MapSize * OneTile
	along := Dist(w.rng.Below(int32(side)))
	from := [...]Point{{along, 0}, {side, along}, {along, side}, {0, along}}[w.rng.Below(4)]
	sent := int32(0)
	for ; sent < r.SwarmSize && w.addDrone(NoSeat, Strike, w.rng.Near(from, 3*OneTile).Clamp(), mapCentre); sent++ {
		w.drones[len(w.drones)-1].Target = target
	}
	w.tell(Everyone, Event{Kind: EventSwarm, By: NoSeat, Target: NoSeat, Amount: sent})
}

// flySwarm hunts one tank until it is dead, and then the nearest.
func (w *World) flySwarm(d *drone) {
	if d.Target == NoSeat || !w.exposed(&w.tanks[d.Target], NoSeat, WeaponSwarm) {
		next := w.prey(d.At, reach, NoSeat, WeaponSwarm, nil)
		if next == nil {
			d.Target = NoSeat
			w.flyOut(d)
			return
		}
		d.Target = next.Seat
	}
	if t := &w.tanks[d.Target]; w.dive(d, t.At, WeaponSwarm) {
		w.hurt(t, NoSeat, WeaponSwarm, w.rules.SwarmDamage)
	}
}
