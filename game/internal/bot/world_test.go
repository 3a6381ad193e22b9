package bot_test

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// These tests hold the world to its promises while bots fight in it.

func mixed(seed uint64) *match {
	return newMatch(settings(seed+1, func(s *sim.Settings) { s.Defenders, s.Teams = 3, int32(seed%2)*4 }))
}

func TestSeatsAreToldNothingThatFogHid(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds(4)) {
		m := mixed(seed)
		known := slices.Repeat([]sim.Map{*sim.NewMap(m.Settings())}, sim.MaxSeats)
		for range 90 * second {
			events := m.step().Events
			for seat := range sim.Seat(sim.MaxSeats) {
				m.View(seat, &m.view)
				err := m.Audit(&m.view)
				for i := 0; i < len(events) && err == nil; i++ {
					if e := &events[i]; e.Audience.Has(seat) {
						err = m.AuditEvent(e, seat)
						if e.Kind == sim.EventTerrain {
							known[seat].Set(e.At.Tile(), sim.Terrain(e.Amount))
						}
					}
				}
				if err != nil {
					t.Fatalf("seed %d, tick %d, seat %d: %v", seed+1, m.Tick(), seat, err)
				}
				if m.Tick()%second == 0 && known[seat] != *m.Known(seat) {
					t.Fatalf("seed %d, tick %d: seat %d knows another map than it was told", seed+1, m.Tick(), seat)
				}
			}
		}
	}
}

func TestEachPilotPredictsItsHull(t *testing.T) {
	t.Parallel()
	var views, checked, moving int
	for seed := range uint64(seeds(4)) {
		m := mixed(seed)
		var last [sim.MaxSeats]sim.OwnTank
		for range 150 * second / 2 {
			var steered sim.SeatSet
			for range 2 {
				m.step()
				for _, o := range m.orders {
					if o.Kind == sim.OrderMove || o.Kind == sim.OrderHalt {
						steered |= sim.Only(o.Seat)
					}
				}
			}
			for seat := range sim.Seat(sim.MaxSeats) {
				m.View(seat, &m.view)
				h, now := last[seat].Hull, m.view.Own.Hull
				views++
				if m.Tick() > 2 && !steered.Has(seat) && last[seat].Nudges == m.view.Own.Nudges {
					checked, moving = checked+1, moving+min(len(h.Route), 1)
					for range 2 {
						sim.Drive(&h, m.Known(seat), &m.Settings().Rules)
					}
					if h.At != now.At || h.Heading != now.Heading || h.Speed != now.Speed || !slices.Equal(h.Route, now.Route) {
						t.Fatalf("seed %d, tick %d, seat %d: predicted %+v, got %+v", seed+1, m.Tick(), seat, h, now)
					}
				}
				last[seat] = m.view.Own
			}
		}
	}
	t.Logf("%d of %d views checked, %d of them on the move", checked, views, moving)
	if checked < views*9/10 || moving < views/5 {
		t.Error("want 9 in 10 checked, and 1 in 5 on the move")
	}
}

func TestAWitnessThatLoadsASaveStaysInStep(t *testing.T) {
	t.Parallel()
	m := mixed(1)
	var witness *sim.World
	for range 120 * second {
		if m.Tick()%(5*second) == 0 {
			var err error
			if witness, err = sim.Load(m.Save()); err != nil {
				t.Fatal(err)
			}
		}
		want := m.step()
		if got := witness.Step(m.orders); witness.Hash() != m.Hash() || !slices.Equal(got.Events, want.Events) {
			t.Fatalf("the witness differs at tick %d", m.Tick())
		}
	}
}

func TestBotsPlayUnderAnyMixOfExtremeRules(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds(20)) {
		s, rng := settings(seed, func(s *sim.Settings) { s.Seats, s.Defenders = 6, 2 }), sim.NewRand(seed, 5)
		for _, info := range s.Rules.List() {
			before := s.Rules
			if err := s.Rules.Set(info.Name, [...]string{info.Min, info.Text, info.Max}[rng.Below(3)]); err != nil {
				t.Fatal(err)
			}
			if s.Validate() != nil {
				s.Rules = before
			}
		}
		m, total := newMatch(s), tally{}
		for range 60 * second {
			total.add(m, m.step())
		}
		if total["orders"] == 0 && s.Rules.TankFuel > 0 {
			t.Errorf("seed %d: the bots gave no order", seed)
		}
	}
}

func TestTheSteadyStateAllocatesNextToNothing(t *testing.T) {
	m := midMatch()
	var save []byte
	perTick := testing.AllocsPerRun(1, func() {
		for range 60 * second {
			m.step()
			m.Hash()
			save = m.AppendSave(save[:0])
			m.View(0, &m.view)
			if err := m.Audit(&m.view); err != nil {
				t.Fatal(err)
			}
		}
	}) / (60 * second)
	if t.Logf("%.3f allocations a tick", perTick); perTick > 0.05 {
		t.Error("want 0.05 or fewer, for refusals and lists that grow")
	}
}
