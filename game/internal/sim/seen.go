package sim

import "slices"

// View fills v with what a seat may see now, in the room that v has. For
// NoSeat, or a seat that the match lacks, that is only what everyone knows.
func (w *World) View(seat Seat, v *View) {
	if !w.settings.HasSeat(seat) {
		seat = NoSeat
	}
	v.Tick, v.Seat, v.Outcome, v.ForestSight = w.match.Tick, seat, w.match.Outcome, w.rules.ForestSight
	v.Own = OwnTank{}
	v.Eyes, v.Tanks, v.Wrecks = v.Eyes[:0], v.Tanks[:0], v.Wrecks[:0]
	v.Drones, v.Shells, v.Squads = v.Drones[:0], v.Shells[:0], v.Squads[:0]
	if seat != NoSeat {
		w.viewOwn(seat, &v.Own)
		v.Eyes = append(v.Eyes, w.sight.eyes[w.sides[seat]]...)
		w.viewGround(v)
		w.viewAir(v)
	}
	if v.Skirmish.On || w.isSkirmish() {
		w.viewSkirmish(v, false)
	}
	w.viewWorks(v)
	v.Pads = append(v.Pads[:0], w.padPoints[:]...)
	v.Roster = resized(v.Roster, int(w.settings.Seats))
	for i := range v.Roster {
		w.fillStanding(Seat(i), &v.Roster[i])
	}
}

func resized[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

// added makes room for an item. To fill it there is quicker than to copy one that has just been made.
func added[T any](items *[]T) *T {
	var zero T
	*items = append(*items, zero)
	return &(*items)[len(*items)-1]
}

func (w *World) viewOwn(seat Seat, own *OwnTank) {
	t, s := &w.tanks[seat], &w.squads[seat]
	*own = OwnTank{
		Hull: t.Hull, Nudges: t.Nudges, Alive: t.Alive, DiedAt: t.DiedAt, Deaths: t.Deaths,
		Armor: t.Armor, Shells: t.Shells, Fuel: t.Fuel, Material: t.Material, Bay: t.Bay, Bubble: t.Bubble,
		LoadedAt: t.LoadedAt, GraceUntil: t.GraceUntil, HitAt: t.HitAt, Warning: t.Warning,
		Men: s.Men, Job: s.Job, JobAt: s.Site, JobDoneAt: s.DoneAt,
	}
}

func (w *World) viewGround(v *View) {
	me, side, ranges := Only(v.Seat), w.allies[v.Seat], &w.sight.ranges
	for i := range w.seated() {
		if t := &w.tanks[i]; ranges.near(t.At)&side != 0 && w.standing(t) && w.look(t.At, asTank, me) != 0 {
			t.show(added(&v.Tanks))
		}
		if s := &w.squads[i]; s.Job != JobAboard && ranges.near(s.At)&side != 0 && w.look(s.At, onGround, me) != 0 {
			v.Squads = append(v.Squads, SquadView{s.Seat, s.At, s.Men, s.DoneAt != 0})
		}
	}
	for i := range w.wrecks {
		if at := w.wrecks[i].At; ranges.near(at)&side != 0 && w.look(at, asTank, me) != 0 {
			v.Wrecks = append(v.Wrecks, w.wrecks[i])
		}
	}
}

func (w *World) viewAir(v *View) {
	seat, me, side, drones := v.Seat, Only(v.Seat), w.allies[v.Seat], w.drones
	for i := range drones {
		d := &drones[i]
		if d.Owner != seat && (w.sight.ranges.near(d.At)&side == 0 || w.look(d.At, inAir, me) == 0) {
			continue
		}
		seen := added(&v.Drones)
		seen.ID, seen.Owner, seen.Kind, seen.At, seen.Heading = d.ID, d.Owner, d.Kind, d.At, d.Heading
		if d.Owner == seat {
			seen.Task, seen.Link, seen.EmptyAt = d.Task, w.link(d), d.EmptyAt
		}
	}
	for i := range w.shells {
		switch s := &w.shells[i]; {
		case s.Weapon != WeaponPillbox && w.allied(s.Owner, v.Seat):
			v.Shells = append(v.Shells, ShellView{s.ID, s.Weapon, s.At, s.Heading, true, s.From, s.Aim, s.Spotted, s.FiredAt, s.LandsAt})
		case w.sees(v.Seat, s.At, inAir):
			v.Shells = append(v.Shells, ShellView{ID: s.ID, Weapon: s.Weapon, At: s.At, Heading: s.Heading})
		}
	}
}

func (w *World) truePillboxes(into []PillboxView) []PillboxView {
	into = resized(into, len(w.pillboxes))
	for i := range into {
		p := &w.pillboxes[i]
		into[i] = PillboxView{ID(i), p.At, p.Owner, p.Health}
	}
	return into
}

// A recollection is the pillboxes, the mines and the depots' owners as one seat last saw them.
// It stays so until that seat sees or is told of a change.
type recollection struct {
	pillboxes   [MaxPillboxes]PillboxView
	known       int // of the pillboxes
	mines       []MineView
	depotOwners [DepotCount]Seat
}

func (w *World) recollect(seat Seat) *recollection {
	me, r := Only(seat), w.recollections[seat+1]
	if w.recollected&me != 0 {
		return r
	}
	if r == nil {
		r = new(recollection)
	}
	w.recollections[seat+1], w.recollected = r, w.recollected|me
	pillboxes := w.truePillboxes(r.pillboxes[:0])
	for i := range w.sightings.Pillboxes {
		if s := &w.sightings.Pillboxes[i]; s.Seats&me != 0 && int(s.Index) < len(pillboxes) {
			pillboxes[s.Index].Owner, pillboxes[s.Index].Health = s.Owner, s.Health
		}
	}
	r.known = len(slices.DeleteFunc(pillboxes, func(p PillboxView) bool { return p.Health == neverSeen }))
	r.mines = r.mines[:0]
	for i := range w.mines {
		if m := &w.mines[i]; m.Known&me != 0 {
			r.mines = append(r.mines, m.MineView)
		}
	}
	for i := range w.depots {
		r.depotOwners[i] = w.depots[i].Owner
	}
	for i := range w.sightings.Depots {
		if s := &w.sightings.Depots[i]; s.Seats&me != 0 && s.Index < DepotCount {
			r.depotOwners[s.Index] = s.Owner
		}
	}
	return r
}

func (w *World) viewWorks(v *View) {
	r := w.recollect(v.Seat)
	v.Pillboxes = append(v.Pillboxes[:0], r.pillboxes[:r.known]...)
	v.Mines, v.Depots = append(v.Mines[:0], r.mines...), append(v.Depots[:0], w.depots[:]...)
	for i, owner := range &r.depotOwners {
		d := &v.Depots[i]
		if d.Owner = owner; d.Taker != NoSeat && !w.sees(v.Seat, d.At.Centre(), onGround) {
			d.Taker, d.TakenAt = NoSeat, 0
		}
	}
}
