package sim

import (
	"slices"
	"strings"
	"testing"
)

const second = TicksPerSecond

// A scene is a quiet, flat world that a test sets up by orders. Seat 0 stands at
// home, far from any depot or pad, and the others at their starts.
type scene struct {
	*World
	t      *testing.T
	events []Event
}

var home = Tile{45, 50}.Centre()

// off is the point so many tiles east and south of home.
func off(east, south float64) Point {
	return Point{home.X + Dist(east*1000), home.Y + Dist(south*1000)}
}

func newScene(t *testing.T, changes ...func(*Settings)) *scene {
	t.Helper()
	s := DefaultSettings()
	s.Seats, s.Map, s.Swarm, s.Pillboxes, s.Staging = 3, MapFlat, false, false, true
	for _, change := range changes {
		change(&s)
	}
	sc := &scene{World: NewWorld(s), t: t}
	sc.place(0, home)
	sc.set(StageHeading, 0)
	return sc
}

func seeded(seed uint64) func(*Settings) { return func(s *Settings) { s.Seed = seed } }

func twoTeams(s *Settings) { s.Teams = 2 }

// try steps once, and gives the first refusal. Every step is audited.
func (s *scene) try(orders ...Order) string {
	s.t.Helper()
	step := s.Step(orders)
	s.events = append(s.events, step.Events...)
	audit(s.t, s.World, step)
	if i := slices.IndexFunc(step.Refusals, func(why string) bool { return why != "" }); i >= 0 {
		return step.Refusals[i]
	}
	return ""
}

func audit(t *testing.T, w *World, step Step) {
	t.Helper()
	for seat := NoSeat; seat < Seat(w.settings.Seats); seat++ {
		if err := w.Audit(w.viewOf(seat)); err != nil {
			t.Fatalf("tick %d, seat %d: %v", w.Tick(), seat, err)
		}
		for i := range step.Events {
			if e := &step.Events[i]; e.Audience.Has(seat) {
				if err := w.AuditEvent(e, seat); err != nil {
					t.Fatalf("tick %d, seat %d: %v", w.Tick(), seat, err)
				}
			}
		}
	}
}

func (s *scene) do(orders ...Order) {
	s.t.Helper()
	if why := s.try(orders...); why != "" {
		s.t.Fatalf("tick %d: refused: %s", s.Tick(), why)
	}
}

// give has seat 0 give an order.
func (s *scene) give(kind OrderKind, at Point) {
	s.t.Helper()
	s.do(Order{Kind: kind, At: at})
}

func (s *scene) refused(o Order, want string) {
	s.t.Helper()
	if why := s.try(o); !strings.Contains(why, want) {
		s.t.Errorf("%v: the refusal is %q, want %q in it", o.Kind.label(), why, want)
	}
}

func (s *scene) place(seat Seat, at Point) {
	s.t.Helper()
	s.do(Order{Seat: seat, Kind: OrderStage, Arg: int32(StagePlace), At: at})
}

func (s *scene) set(what StageField, value int32) {
	s.t.Helper()
	s.do(Order{Kind: OrderStage, Arg: int32(what), Value: value})
}

func (s *scene) make(owner Seat, kind SpawnKind, at Point) {
	s.t.Helper()
	s.do(Order{Seat: owner, Kind: OrderSpawn, Arg: int32(kind), At: at})
}

// fill sets every tile of a rectangle in one step.
func (s *scene) fill(from, to Point, ground Terrain) {
	s.t.Helper()
	var orders []Order
	for y := from.Y; y <= to.Y; y += OneTile {
		for x := from.X; x <= to.X; x += OneTile {
			orders = append(orders, Order{Seat: NoSeat, Kind: OrderSetTile, Arg: int32(ground), At: Point{x, y}})
		}
	}
	s.do(orders...)
}

func (s *scene) run(ticks Tick) {
	s.t.Helper()
	for range ticks {
		s.do()
	}
}

// until gives the number of steps after which done holds.
func (s *scene) until(done func() bool) (ticks Tick) {
	s.t.Helper()
	for ; !done(); ticks++ {
		if ticks > 200*second {
			s.t.Fatal("it never happened")
		}
		s.do()
	}
	return ticks
}

func (s *scene) arrive() {
	s.t.Helper()
	s.until(func() bool { return len(s.tanks[0].Route) == 0 })
}

// shoot has seat 0 fire once it can, and gives the ticks until the shell is gone.
func (s *scene) shoot(at Point) Tick {
	s.t.Helper()
	s.until(func() bool { return s.Tick() >= s.tanks[0].LoadedAt })
	s.give(OrderFire, at)
	return s.until(func() bool { return len(s.shells) == 0 })
}

func (s *scene) view(seat Seat) *View {
	v := new(View)
	s.View(seat, v)
	return v
}

func (s *scene) seesTank(seat, other Seat) bool {
	return slices.ContainsFunc(s.view(seat).Tanks, func(t TankView) bool { return t.Seat == other })
}

// told lists the events of a kind that a seat has had.
func (s *scene) told(seat Seat, kind EventKind) []Event {
	return slices.DeleteFunc(slices.Clone(s.events), func(e Event) bool { return e.Kind != kind || !e.Audience.Has(seat) })
}

func is[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func between[T ~int32 | ~int](t *testing.T, what string, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}

// foreseen is why a seat can tell that its order will be refused, or "".
func foreseen(o Order, v *View, m *Map, s *Settings) string {
	return explain(&o, v, m, fullObjection(&o, v, m, s))
}
