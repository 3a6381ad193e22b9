package sim

import "github.com/treadlab/treadlab/game/internal/field"

// Bounds on the world's lists, and so on a view's.
const (
	maxRoute     = 128 // corners
	MaxDrones    = 512
	maxShells    = 512
	MaxPillboxes = 256
	MaxMines     = 1024
	maxWrecks    = 64
	maxEyes      = 2*MaxSeats + MaxDrones + DepotCount
	maxSpeed     = 12 * OneTile
	maxAmount    = 1_000_000 // of armor, shells, fuel, material or men
)

// A ViewPart is some of a view's fields.
type ViewPart struct {
	Walk func(*View, *field.Walker, *ViewMemo)
	// Keep copies them into last, and reports whether they may have differed there.
	Keep func(v, last *View) (changed bool)
}

// A ViewMemo makes a run of views quicker to write, or to read. Its lists change an item at a time.
type ViewMemo struct {
	wrecks    field.Memo[TankView]
	pillboxes field.Memo[PillboxView]
	depots    field.Memo[DepotView]
	roster    field.Memo[Standing]
}

// ViewParts together cover a view. The first changes all the time, and the rest seldom do.
var ViewParts = [...]ViewPart{
	{(*View).walkMoving, func(_, _ *View) bool { return true }},
	{func(v *View, w *field.Walker, m *ViewMemo) {
		m.pillboxes.List(w, "pillboxes", &v.Pillboxes, MaxPillboxes, (*PillboxView).Walk)
	}, func(v, last *View) bool { return differs(&last.Pillboxes, v.Pillboxes) }},
	{func(v *View, w *field.Walker, m *ViewMemo) {
		m.depots.List(w, "depots", &v.Depots, DepotCount, (*DepotView).Walk)
	}, func(v, last *View) bool { return differs(&last.Depots, v.Depots) }},
	{func(v *View, w *field.Walker, _ *ViewMemo) {
		field.List(w, "mines", &v.Mines, MaxMines, (*MineView).Walk)
	}, func(v, last *View) bool { return differs(&last.Mines, v.Mines) }},
	{func(v *View, w *field.Walker, _ *ViewMemo) {
		field.List(w, "pads", &v.Pads, PadCount, (*Point).Walk)
	}, func(v, last *View) bool { return differs(&last.Pads, v.Pads) }},
	{func(v *View, w *field.Walker, m *ViewMemo) {
		m.roster.List(w, "roster", &v.Roster, MaxSeats, (*Standing).Walk)
	}, func(v, last *View) bool { return differs(&last.Roster, v.Roster) }},
}

// Walk walks every part of the view.
func (v *View) Walk(w *field.Walker) {
	var memo ViewMemo
	for _, part := range ViewParts {
		part.Walk(v, w, &memo)
	}
}

func (v *View) walkMoving(w *field.Walker, m *ViewMemo) {
	field.Int(w, "tick", &v.Tick)
	WalkSeat(w, "seat", &v.Seat)
	field.Group(w, "outcome", &v.Outcome)
	field.Group(w, "own", &v.Own)
	v.walkForestSightAndSkirmish(w)
	field.List(w, "eyes", &v.Eyes, maxEyes, (*Eye).Walk)
	field.List(w, "tanks", &v.Tanks, MaxSeats, (*TankView).Walk)
	m.wrecks.List(w, "wrecks", &v.Wrecks, maxWrecks, (*TankView).Walk)
	field.List(w, "drones", &v.Drones, MaxDrones, (*DroneView).Walk)
	field.List(w, "shells", &v.Shells, maxShells, (*ShellView).Walk)
	field.List(w, "squads", &v.Squads, MaxSeats, (*SquadView).Walk)
}

// Copy makes into equal to v, in the room that into has.
func (v *View) Copy(into *View) {
	old := *into
	*into = *v
	into.Eyes = refilled(old.Eyes, v.Eyes)
	into.Tanks = refilled(old.Tanks, v.Tanks)
	into.Wrecks = refilled(old.Wrecks, v.Wrecks)
	into.Drones = refilled(old.Drones, v.Drones)
	into.Shells = refilled(old.Shells, v.Shells)
	into.Squads = refilled(old.Squads, v.Squads)
	into.Pillboxes = refilled(old.Pillboxes, v.Pillboxes)
	into.Depots = refilled(old.Depots, v.Depots)
	into.Mines = refilled(old.Mines, v.Mines)
	into.Pads = refilled(old.Pads, v.Pads)
	into.Roster = refilled(old.Roster, v.Roster)
	into.Skirmish.Shields = refilled(old.Skirmish.Shields, v.Skirmish.Shields)
	into.Skirmish.Stocks = refilled(old.Skirmish.Stocks, v.Skirmish.Stocks)
}

func refilled[T any](room, items []T) []T { return append(room[:0], items...) }

// Sees reports whether the middle of a tile is in sight, m being the map that
// the seat knows.
func (v *View) Sees(m *Map, t Tile) bool { return t.OnMap() && v.SeesPoint(m, t.Centre()) }

// SeesPoint reports whether a point on the ground is in sight.
func (v *View) SeesPoint(m *Map, p Point) bool {
	sight := int32(1000)
	if m.At(p.Tile()) == Forest {
		sight = v.ForestSight
	}
	for i := range v.Eyes {
		if e := &v.Eyes[i]; Within(e.At, p, share(e.Range, sight)) {
			return true
		}
	}
	return false
}

func walkAngle(w *field.Walker, name string, a *Angle) { field.Milli(w, name, a, 0, FullTurn-1) }

func walkAmount(w *field.Walker, name string, n *int32) { field.Range(w, name, n, 0, maxAmount) }

// Walk walks the outcome's fields.
func (o *Outcome) Walk(w *field.Walker) {
	field.Bool(w, "over", &o.Over)
	WalkSeat(w, "winner", &o.Winner)
}

// Walk walks the hull's fields.
func (h *Hull) Walk(w *field.Walker) {
	h.At.Walk(w)
	walkAngle(w, "heading", &h.Heading)
	field.Milli(w, "speed", &h.Speed, 0, maxSpeed)
	if w.Reading() {
		h.Route = nil // copies may share the old one
	}
	field.PlainList(w, "route", &h.Route, maxRoute, (*Tile).Walk)
}

// Walk walks the tank's fields.
func (t *OwnTank) Walk(w *field.Walker) {
	t.Hull.Walk(w)
	field.Int(w, "nudges", &t.Nudges)
	field.Bool(w, "alive", &t.Alive)
	field.Int(w, "died_at", &t.DiedAt)
	field.Int(w, "deaths", &t.Deaths)
	walkAmount(w, "armor", &t.Armor)
	walkAmount(w, "shells", &t.Shells)
	walkAmount(w, "fuel", &t.Fuel)
	walkAmount(w, "material", &t.Material)
	walkBay(w, &t.Bay)
	field.Milli(w, "bubble", &t.Bubble, 0, reach)
	field.Int(w, "loaded_at", &t.LoadedAt)
	field.Int(w, "grace_until", &t.GraceUntil)
	field.Int(w, "hit_at", &t.HitAt)
	field.Bool(w, "warning", &t.Warning)
	walkAmount(w, "men", &t.Men)
	field.Enum(w, "job", &t.Job, jobNames)
	field.Group(w, "job_at", &t.JobAt)
	field.Int(w, "job_done_at", &t.JobDoneAt)
}

func walkBay(w *field.Walker, bay *[DroneKinds]int32) {
	walkAmount(w, "recons", &bay[Recon])
	walkAmount(w, "interceptors", &bay[Interceptor])
	walkAmount(w, "strikes", &bay[Strike])
}

// Walk walks the eye's fields.
func (e *Eye) Walk(w *field.Walker) {
	e.At.Walk(w)
	field.Milli(w, "range", &e.Range, 0, reach)
	field.Bool(w, "drone", &e.Drone)
}

// Walk walks the tank's fields.
func (t *TankView) Walk(w *field.Walker) {
	field.Range(w, "seat", &t.Seat, 0, MaxSeats-1)
	t.At.Walk(w)
	walkAngle(w, "heading", &t.Heading)
	walkAngle(w, "turret", &t.Turret)
	field.Milli(w, "speed", &t.Speed, 0, maxSpeed)
	walkAmount(w, "armor", &t.Armor)
	field.Bool(w, "wreck", &t.Wreck)
	field.Int(w, "died_at", &t.DiedAt)
}

// Walk walks the drone's fields. What only its owner is told takes no bytes
// for anyone else.
func (d *DroneView) Walk(w *field.Walker) {
	if w.Reading() {
		*d = DroneView{}
	}
	field.Int(w, "id", &d.ID)
	WalkSeat(w, "owner", &d.Owner)
	field.Enum(w, "kind", &d.Kind, DroneNames)
	d.At.Walk(w)
	walkAngle(w, "heading", &d.Heading)
	field.Enum(w, "task", &d.Task, taskNames)
	if d.Task != TaskUnknown || w.Describing() {
		field.Milli(w, "link", &d.Link, 0, 1000)
		field.Int(w, "empty_at", &d.EmptyAt)
	}
}

// Walk walks the shell's fields. What only its side is told takes no bytes for
// anyone else.
func (s *ShellView) Walk(w *field.Walker) {
	if w.Reading() {
		*s = ShellView{}
	}
	field.Int(w, "id", &s.ID)
	field.Enum(w, "weapon", &s.Weapon, weaponNames)
	s.At.Walk(w)
	walkAngle(w, "heading", &s.Heading)
	field.Bool(w, "ours", &s.Ours)
	if s.Ours || w.Describing() {
		field.Group(w, "from", &s.From)
		field.Group(w, "aim", &s.Aim)
		field.Bool(w, "spotted", &s.Spotted)
		field.Int(w, "fired_at", &s.FiredAt)
		field.Int(w, "lands_at", &s.LandsAt)
	}
}

// Walk walks the squad's fields.
func (s *SquadView) Walk(w *field.Walker) {
	field.Range(w, "owner", &s.Owner, 0, MaxSeats-1)
	s.At.Walk(w)
	walkAmount(w, "men", &s.Men)
	field.Bool(w, "working", &s.Working)
}

// Walk walks the pillbox's fields.
func (p *PillboxView) Walk(w *field.Walker) {
	field.Int(w, "id", &p.ID)
	p.At.Walk(w)
	WalkSeat(w, "owner", &p.Owner)
	walkAmount(w, "health", &p.Health)
}

// Walk walks the depot's fields.
func (d *DepotView) Walk(w *field.Walker) {
	d.At.Walk(w)
	WalkSeat(w, "owner", &d.Owner)
	WalkSeat(w, "taker", &d.Taker)
	field.Int(w, "taken_at", &d.TakenAt)
}

// Walk walks the mine's fields.
func (m *MineView) Walk(w *field.Walker) {
	m.At.Walk(w)
	WalkSeat(w, "owner", &m.Owner)
}

// Walk walks the standing's fields.
func (s *Standing) Walk(w *field.Walker) {
	field.Text(w, "name", &s.Name, MaxName)
	field.Enum(w, "pilot", &s.Pilot, PilotNames)
	field.Bool(w, "alive", &s.Alive)
	field.Int(w, "score", &s.Score)
	field.Int(w, "kills", &s.Kills)
	field.Int(w, "deaths", &s.Deaths)
	field.Int(w, "grace_until", &s.GraceUntil)
}
