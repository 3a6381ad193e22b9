package bot_test

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// firstHit is when a person who stands still is first hit, or the end of the wait.
func firstHit(s sim.Settings, seat sim.Seat, wait sim.Tick) sim.Tick {
	m := newMatch(s)
	m.standStill(seat)
	for m.Tick() < wait {
		for _, e := range m.step().Events {
			if e.Kind == sim.EventHit && e.Target == seat {
				return e.Tick
			}
		}
	}
	return wait
}

func TestANewcomerWhoStandsStillIsUnharmedAfter30Seconds(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds(8)) {
		for seat := range sim.Seat(sim.MaxSeats) {
			if hit := firstHit(settings(seed, nil), seat, 31*second); hit <= 30*second {
				t.Errorf("seed %d, seat %d: hit after %v", seed, seat, hit.Duration())
			}
		}
	}
}

func TestWithNoGraceAStillTankComesUnderFireInAbout25Seconds(t *testing.T) {
	t.Parallel()
	var hits []sim.Tick
	for seed := range uint64(seeds(64)) {
		s := settings(seed, func(s *sim.Settings) { s.Grace, s.Swarm = 0, false })
		hits = append(hits, firstHit(s, sim.Seat(seed%16), 90*second))
	}
	slices.Sort(hits)
	first, median, ninth, last := hits[0], hits[len(hits)/2], hits[len(hits)*9/10], hits[len(hits)-1]
	t.Logf("first hit after: least %v, median %v, 9 in 10 %v, most %v", first.Duration(), median.Duration(), ninth.Duration(), last.Duration())
	if first < 16*second || median > 25*second || ninth > 30*second || last == 90*second {
		t.Error("want at least 16 s, a median of 25 s or less, 9 in 10 within 30 s, and all within 90 s")
	}
}

func stagePlace(seat sim.Seat, at sim.Point) sim.Order {
	return sim.Order{Seat: seat, Kind: sim.OrderStage, Arg: int32(sim.StagePlace), At: at}
}

// duel is a person in seat 0 and a RuleBot in seat 1, alone on a flat map.
func duel(seed uint64, grace sim.Tick) *match {
	m := newMatch(settings(seed, func(s *sim.Settings) {
		s.Seats, s.Staging, s.Pillboxes, s.Swarm, s.Map, s.Grace = 2, true, false, false, sim.MapFlat, grace
	}))
	m.standStill(0)
	return m
}

// gives plays until the bot gives an order of a kind, and reports whether it did in time.
func (m *match) gives(kind sim.OrderKind, within sim.Tick) (sim.Order, bool) {
	for range within {
		m.step()
		if i := slices.IndexFunc(m.orders, func(o sim.Order) bool { return o.Kind == kind && o.Seat == 1 }); i >= 0 {
			return m.orders[i], true
		}
	}
	return sim.Order{}, false
}

func TestABotDoesNotAimAtAGracedTank(t *testing.T) {
	t.Parallel()
	for _, kind := range []sim.OrderKind{sim.OrderFire, sim.OrderStrike} {
		for grace, want := range map[sim.Tick]bool{60 * second: false, 0: true} {
			m := duel(1, grace)
			m.post(0, stagePlace(0, sim.Start(1).Centre().Along(0, 3000)))
			if _, gave := m.gives(kind, 59*second); gave != want {
				t.Errorf("with a grace of %v, the bot gave %v: %v", grace.Duration(), kind, gave)
			}
		}
	}
}

func TestABotTakesAMomentToReactAndFindsItsRange(t *testing.T) {
	t.Parallel()
	var first, later sim.Dist
	for seed := range uint64(12) {
		m := duel(seed, 0)
		m.gives(sim.OrderFire, 6*second)
		m.View(1, &m.view)
		target := m.view.Own.Hull.At.Along(0, 4000)
		m.post(0, stagePlace(0, target), sim.Order{Kind: sim.OrderStage, Arg: int32(sim.StageArmor), Value: 1000})
		if _, early := m.gives(sim.OrderFire, second/2); early {
			t.Fatalf("seed %d: it fired at once", seed)
		}
		for _, miss := range []*sim.Dist{&first, &later} {
			o, fired := m.gives(sim.OrderFire, 5*second)
			if !fired {
				t.Fatalf("seed %d: it held its fire", seed)
			}
			*miss += sim.Distance(o.At, target)
		}
	}
	if first < later*3/2 {
		t.Errorf("first rounds were off by %d in all, and later ones by %d", first, later)
	}
}

func TestARuleBotMovesWhenHitHard(t *testing.T) {
	t.Parallel()
	m := duel(1, 0)
	m.gives(sim.OrderFire, 6*second)
	if _, moved := m.gives(sim.OrderMove, 2*second); moved {
		t.Fatal("it left its depot unhurt")
	}
	m.post(0, sim.Order{Seat: 1, Kind: sim.OrderStage, Arg: int32(sim.StageArmor), Value: 55})
	if _, moved := m.gives(sim.OrderMove, second); !moved {
		t.Error("it stood still")
	}
}

func TestARuleBotComesBackForItsDepot(t *testing.T) {
	t.Parallel()
	m := duel(1, 0)
	m.View(1, &m.view)
	depot := m.view.Depots[1].At.Centre()
	m.gives(sim.OrderFire, 21*second)
	m.post(0, stagePlace(0, depot))
	for m.view.Depots[1].Owner == 1 && m.Tick() < 40*second {
		m.post(0, stagePlace(1, depot.Along(3142, 25*sim.OneTile)), sim.Order{Kind: sim.OrderStage, Arg: int32(sim.StageArmor), Value: 100})
		m.step()
		m.View(1, &m.view)
	}
	if o, _ := m.gives(sim.OrderMove, 2*second); o.At != depot {
		t.Errorf("it drives to %v, and the depot is at %v", o.At, depot)
	}
}
