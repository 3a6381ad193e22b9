package sim

import (
	"math"
	"slices"
	"testing"
)

// A monkey gives random orders of every kind, to tanks that it keeps close
// together, and so reaches states that no bot would.
type monkey struct {
	*World
	rng    Rand
	orders []Order // of the last step
}

func newMonkey(seed uint64, changes ...func(*Settings)) *monkey {
	s := DefaultSettings()
	s.Seed, s.Seats, s.Teams, s.Grace, s.Staging = seed, 6, int32(seed%2)*3, 5*second, true
	for _, change := range changes {
		change(&s)
	}
	return &monkey{World: NewWorld(s), rng: NewRand(seed, 77)}
}

func (m *monkey) order() Order {
	seat := Seat(m.rng.Below(m.settings.Seats))
	t := &m.tanks[seat]
	o := Order{Seat: seat, Kind: OrderKind(m.rng.Below(int32(len(orderNames)))), Text: "hello"}
	o.At = m.rng.Near(t.At, Dist(1+m.rng.Below(4)*m.rng.Below(6))*OneTile)
	switch o.Kind {
	case OrderDrop:
		o.Arg, o.Value = m.rng.Below(PadCount+1)-1, t.Deaths
	case OrderSeat:
		o.Arg = m.rng.Below(3)
	case OrderStage:
		o.Arg, o.Value, o.At = m.rng.Below(int32(StageMaterial)+1), m.rng.Below(100), m.rng.Near(mapCentre, 14*OneTile)
	case OrderSetTile:
		o.Arg = m.rng.Below(int32(Wall) + 1)
	case OrderSpawn:
		o.Arg, o.Seat = m.rng.Below(int32(SpawnPillbox)+1), Seat(m.rng.Below(m.settings.Seats+1))-1
	}
	// Deaths and clutter are kept rare, so that there is play between them.
	if (o.Kind == OrderDestroy || o.Kind == OrderSpawn || o.Kind == OrderSeat) && m.rng.Below(5) > 0 {
		o.Kind = OrderMove
	}
	return o
}

func (m *monkey) step() Step {
	m.orders = m.orders[:0]
	for range m.rng.Below(3) {
		m.orders = append(m.orders, m.order())
	}
	return m.Step(m.orders)
}

func (m *monkey) run(ticks Tick) *monkey {
	for range ticks {
		m.step()
	}
	return m
}

// busyWorld has something in every list.
func busyWorld(t testing.TB, changes ...func(*Settings)) *monkey {
	t.Helper()
	m := newMonkey(4, changes...)
	m.Step([]Order{{Kind: OrderStage, Arg: int32(StagePlace), At: m.depots[9].At.Centre()}})
	for range m.rules.DepotCapture {
		m.Step(nil) // a monkey never stays for a depot
	}
	for range 400 * second {
		m.step()
		if min(len(m.wrecks), len(m.drones), len(m.shells), len(m.mines), len(m.sightings.Pillboxes), len(m.sightings.Depots)) > 0 {
			return m
		}
	}
	t.Fatal("some list stayed empty")
	return nil
}

func TestFogHoldsUnderRandomOrders(t *testing.T) {
	t.Parallel()
	for seed := range uint64(many(12)) {
		m := newMonkey(seed)
		known := slices.Repeat([]Map{*NewMap(m.Settings())}, int(m.settings.Seats))
		for range 100 * second {
			step := m.step()
			audit(t, m.World, step)
			for seat := range Seat(len(known)) {
				for _, e := range step.Events {
					if e.Kind == EventTerrain && e.Audience.Has(seat) {
						known[seat].Set(e.At.Tile(), Terrain(e.Amount))
					}
				}
				if known[seat] != *m.Known(seat) {
					t.Fatalf("seed %d, tick %d: seat %d knows another map than it was told", seed, m.Tick(), seat)
				}
			}
		}
		is(t, "what a watcher knows", *m.Known(NoSeat) == *NewMap(m.Settings()), true)
	}
}

func TestPredictionHoldsUnderRandomOrders(t *testing.T) {
	t.Parallel()
	moving := 0
	for seed := range uint64(many(30)) {
		// A tank that cannot see the next tile drives on ground that it does not know.
		m := newMonkey(seed, func(s *Settings) { s.Rules.ForestSight = int32(seed%3) * 250 })
		for range 500 {
			var before [6]OwnTank
			for seat := range before {
				m.viewOwn(Seat(seat), &before[seat])
			}
			ticks, steered := 1+m.rng.Below(6), SeatSet(0)
			for range ticks {
				step := m.step()
				for i, o := range m.orders {
					if (o.Kind == OrderMove || o.Kind == OrderHalt) && step.Refusals[i] == "" {
						steered |= Only(o.Seat)
					}
				}
			}
			for seat := range Seat(len(before)) {
				h, now := before[seat].Hull, &m.tanks[seat]
				if steered.Has(seat) || now.Nudges != before[seat].Nudges {
					continue
				}
				moving += min(len(h.Route), 1)
				for range ticks {
					Drive(&h, m.Known(seat), m.rules)
				}
				if h.At != now.At || h.Heading != now.Heading || h.Speed != now.Speed || !slices.Equal(h.Route, now.Route) {
					t.Fatalf("seed %d, tick %d, seat %d: predicted %+v, got %+v", seed, m.Tick(), seat, h, now.Hull)
				}
			}
		}
	}
	between(t, "checks of a moving tank", moving, 300*many(30), math.MaxInt)
}

func TestStepSurvivesAnyOrder(t *testing.T) {
	t.Parallel()
	wild := []int32{math.MinInt32, -256001, -2, -1, 0, 1, 2, 3, 4, 7, 16, 64500, 127999, 128000, math.MaxInt32}
	m := newMonkey(1)
	pick := func() int32 { return wild[m.rng.Below(int32(len(wild)))] }
	for range many(30000) {
		o := Order{Seat(pick()), OrderKind(m.rng.Below(26) - 1), Point{Dist(pick()), Dist(pick())}, pick(), pick(), "\xff\x00"}
		eventsTravel(t, m.Step([]Order{o, m.order()}).Events)
	}
	mustReload(t, m.World)
}
