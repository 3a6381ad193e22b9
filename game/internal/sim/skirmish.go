package sim

import "github.com/treadlab/treadlab/game/internal/field"

// Hill is the middle of a skirmish's hill.
func Hill() Point { return mapCentre }

// skirmish is what that mode adds to a world. In the others it stays zero.
type skirmish struct {
	ShieldUntil [MaxSeats]Tick
	Drained     [DepotCount]Tick // how much of its stock each depot has given
}

func (w *World) isSkirmish() bool { return w.settings.Mode == ModeSkirmish }

func (w *World) walkSkirmish(f *field.Walker) {
	field.Each(f, "shields", w.skirmish.ShieldUntil[:w.settings.Seats], func(t *Tick, f *field.Walker) { field.Int(f, "ends_at", t) })
	field.Each(f, "stocks", w.skirmish.Drained[:], func(t *Tick, f *field.Walker) { field.Range(f, "drained", t, 0, MaxLimit) })
}

func (w *World) shielded(seat Seat) bool { return w.match.Tick < w.skirmish.ShieldUntil[seat] }

// endShelter ends a tank's grace and its shield.
func (w *World) endShelter(t *tank) {
	w.endGrace(t)
	w.skirmish.ShieldUntil[t.Seat] = 0
}

func (w *World) dry(depot int) bool { return w.skirmish.Drained[depot] >= w.rules.DepotStock }

// drain runs a depot's stock down while any of its owners are at it, and up
// while none is. It gives those whom the depot can still supply.
func (w *World) drain(depot int, owners SeatSet) SeatSet {
	switch drained := &w.skirmish.Drained[depot]; {
	case owners == 0:
		if *drained > 0 && w.match.Tick%Tick(w.rules.DepotRestock) == 0 {
			*drained--
		}
	case w.dry(depot):
		return 0
	default:
		*drained++
	}
	return owners
}

// lightFlares gives every side an eye over each dry depot.
func (w *World) lightFlares() {
	for i := range w.depots {
		if !w.dry(i) {
			continue
		}
		for sides := w.seats; sides != 0; sides &^= w.team(sides.first()) {
			w.addEye(sides.first(), w.depots[i].At.Centre(), w.rules.FlareSight, true)
		}
	}
}

// onHill gives the living tanks on the hill, and the first of them if no two are rivals.
func (w *World) onHill() (present SeatSet, holder Seat) {
	for i := range w.seated() {
		if t := &w.tanks[i]; t.Alive && Within(t.At, mapCentre, w.rules.HillRadius) {
			present |= Only(t.Seat)
		}
	}
	if present == 0 || present&^w.team(present.first()) != 0 {
		return present, NoSeat
	}
	return present, present.first()
}

func (w *World) holdHill() {
	present, holder := w.onHill()
	for ; present != 0; present &= present - 1 {
		w.endShelter(&w.tanks[present.first()])
		if holder != NoSeat && w.match.Tick%TicksPerSecond == 0 {
			w.scores[present.first()].Score += w.rules.ScoreHill
		}
	}
}

// SkirmishView is what a seat sees of a skirmish's own rules. In other modes it is zero.
type SkirmishView struct {
	On bool
	// Everyone is told who holds the hill, or that rivals are on it.
	Holder    Seat
	Contested bool
	Shields   []ShieldView // of the tanks in sight
	Stocks    []StockView  // of its side's depots that are not full, and of all that are dry
}

// ShieldView is the shield of a tank that has just dropped.
type ShieldView struct {
	Seat  Seat
	Until Tick
}

// StockView says for how much longer a depot can supply.
type StockView struct {
	Depot int32 // its index in View.Depots
	Left  Tick
}

// Shield is how much longer a tank in sight has its shield, or 0.
func (v *View) Shield(seat Seat) Tick {
	for _, s := range v.Skirmish.Shields {
		if s.Seat == seat {
			return s.Until - v.Tick
		}
	}
	return 0
}

// Stock is for how much longer a depot can supply, as far as the seat knows.
func (v *View) Stock(depot int, r *Rules) Tick {
	for _, s := range v.Skirmish.Stocks {
		if int(s.Depot) == depot {
			return s.Left
		}
	}
	return r.DepotStock
}

func (s *SkirmishView) reset() { *s = SkirmishView{Shields: s.Shields[:0], Stocks: s.Stocks[:0]} }

// viewSkirmish comes after the view's tanks are filled in. With all, every stock is known.
func (w *World) viewSkirmish(v *View, all bool) {
	s := &v.Skirmish
	if s.reset(); !w.isSkirmish() {
		return
	}
	present, holder := w.onHill()
	s.On, s.Holder, s.Contested = true, holder, present != 0 && holder == NoSeat
	for _, t := range v.Tanks {
		if !t.Wreck && w.shielded(t.Seat) {
			s.Shields = append(s.Shields, ShieldView{t.Seat, w.skirmish.ShieldUntil[t.Seat]})
		}
	}
	for i, drained := range &w.skirmish.Drained {
		if w.dry(i) || drained > 0 && (all || w.allied(v.Seat, w.depots[i].Owner)) {
			s.Stocks = append(s.Stocks, StockView{int32(i), max(w.rules.DepotStock-drained, 0)})
		}
	}
}

// Walk walks the fields of a view that is On.
func (s *SkirmishView) Walk(w *field.Walker) {
	WalkSeat(w, "holder", &s.Holder)
	field.Bool(w, "contested", &s.Contested)
	field.List(w, "shields", &s.Shields, MaxSeats, func(s *ShieldView, w *field.Walker) {
		field.Range(w, "seat", &s.Seat, 0, MaxSeats-1)
		field.Int(w, "ends_at", &s.Until)
	})
	field.List(w, "stocks", &s.Stocks, DepotCount, func(s *StockView, w *field.Walker) {
		field.Range(w, "depot", &s.Depot, 0, DepotCount-1)
		field.Range(w, "left", &s.Left, 0, MaxLimit)
	})
}

// walkForestSightAndSkirmish sends the share's complement, which is negative, if
// a skirmish's fields follow. So they cost the other modes no byte.
func (v *View) walkForestSightAndSkirmish(w *field.Walker) {
	if v.Skirmish.On && w.Writing() {
		w.Put(^v.ForestSight)
	} else {
		field.Milli(w, "forest_sight", &v.ForestSight, ^1000, 1000)
	}
	if sight := v.ForestSight; w.Reading() {
		v.Skirmish.reset()
		v.ForestSight, v.Skirmish.On = max(sight, ^sight), sight < 0
	}
	if v.Skirmish.On {
		field.Group(w, "skirmish", &v.Skirmish)
	}
}
