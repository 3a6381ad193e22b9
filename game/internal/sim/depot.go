package sim

import "math/bits"

// topUp adds to a store, up to a limit. It takes nothing from one that was
// staged above it.
func topUp(store *int32, by, most int32) { *store = max(*store, min(*store+by, most)) }

// tanksAt lists the living tanks at each place.
func (w *World) tanksAt(p *places, among SeatSet, radius Dist, centre func(int) Point, found []SeatSet) {
	for ; among != 0; among &= among - 1 {
		t := &w.tanks[among.first()]
		for near := p.near(t.At); near != 0 && t.Alive; near &= near - 1 {
			if place := bits.TrailingZeros32(uint32(near)); Within(t.At, centre(place), radius) {
				found[place] |= Only(t.Seat)
			}
		}
	}
}

func (w *World) holdDepots() {
	var visitors [DepotCount]SeatSet
	w.tanksAt(&w.landmarks.depots, w.vicinity.atDepots, w.rules.DepotRadius, func(i int) Point { return w.depots[i].At.Centre() }, visitors[:])
	var supplied SeatSet
	for i, present := range &visitors {
		owners := present & w.team(w.depots[i].Owner)
		if w.isSkirmish() {
			owners = w.drain(i, owners)
		}
		supplied |= owners
		if d := &w.depots[i]; present != 0 || d.Taker != NoSeat || d.TakenAt != 0 {
			w.contest(i, present)
		}
	}
	if w.match.Tick%w.rules.SupplyEvery != 0 {
		return
	}
	for ; supplied != 0; supplied &= supplied - 1 {
		w.supply(&w.tanks[supplied.first()])
	}
}

// contest runs a depot's capture clock while one hostile side is alone in it.
func (w *World) contest(i int, present SeatSet) {
	d := &w.depots[i]
	if present == 0 || present&^w.team(present.first()) != 0 || present&w.team(d.Owner) != 0 {
		d.Taker, d.TakenAt = NoSeat, 0
		return
	}
	if !w.allied(present.first(), d.Taker) {
		d.TakenAt = w.match.Tick + w.rules.DepotCapture
	}
	if !present.Has(d.Taker) {
		d.Taker = present.first()
	}
	if w.match.Tick >= d.TakenAt {
		told := w.announceCapture("depot", d.At, d.Taker, d.Owner)
		w.remember(&w.sightings.Depots, sighting{Index: int32(i), At: d.At, Owner: d.Owner}, told)
		d.Owner, d.Taker, d.TakenAt = d.Taker, NoSeat, 0
	}
}

func (w *World) supply(t *tank) {
	r := w.rules
	topUp(&t.Shells, r.SupplyShells, r.TankShells)
	topUp(&t.Armor, r.SupplyArmor, r.TankArmor)
	topUp(&t.Fuel, r.SupplyFuel, r.TankFuel)
	if s := &w.squads[t.Seat]; s.Job == JobAboard {
		topUp(&s.Men, r.SupplyMen, r.SquadMen)
	}
	owned := t.Bay
	for i := range w.drones {
		if d := &w.drones[i]; d.Owner == t.Seat {
			owned[d.Kind]++
		}
	}
	left := r.SupplyDrones
	for kind := range owned {
		given := min(max(r.Drones[kind].Bay-owned[kind], 0), left)
		t.Bay[kind], left = t.Bay[kind]+given, left-given
	}
}
