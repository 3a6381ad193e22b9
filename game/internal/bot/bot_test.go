package bot_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/bot"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A tally counts what happened in matches.
type tally map[string]int

func (c tally) add(m *match, step sim.Step) {
	for i, o := range m.orders {
		if o.Kind.ByPilot() {
			c["orders"]++
			if step.Refusals[i] != "" {
				c["orders refused"]++
			}
		}
	}
	for i, e := range step.Events {
		// One happening makes two events in a row when only some are told its place.
		if !e.Kind.IsNews() || i > 0 && !e.Placed && step.Events[i-1].Placed && sameHappening(step.Events[i-1], e) {
			continue
		}
		switch e.Kind {
		case sim.EventCaptured, sim.EventBuilt:
			c[e.Kind.String()+" "+e.What]++
		case sim.EventHit, sim.EventDestroyed:
			c[e.Kind.String()+" by "+e.Weapon.String()]++
			c[e.Kind.String()]++
		default:
			c[e.Kind.String()]++
		}
	}
}

func sameHappening(a, b sim.Event) bool {
	a.Audience, a.Placed, a.At = b.Audience, b.Placed, b.At
	return a == b
}

func (c tally) log(t *testing.T) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(c)) {
		t.Logf("%-24s %d", name, c[name])
	}
}

// A stuckCheck finds a RuleBot that stays within two tiles of one place for a
// minute of one life, and a Defender that does so away from its depot.
type stuckCheck struct {
	at    [sim.MaxSeats]sim.Point
	since [sim.MaxSeats]sim.Tick
}

func (w *stuckCheck) check(t *testing.T, m *match) {
	t.Helper()
	for seat := range sim.Seat(len(m.bots)) {
		m.View(seat, &m.view)
		at := m.view.Own.Hull.At
		onPost := m.Settings().IsDefender(seat) && sim.Within(at, m.view.Depots[seat].At.Centre(), 2*sim.OneTile)
		if !m.view.Own.Alive || onPost || !sim.Within(at, w.at[seat], 2*sim.OneTile) {
			w.at[seat], w.since[seat] = at, m.Tick()
		}
		if m.Tick()-w.since[seat] >= 60*second {
			t.Fatalf("seed %d: seat %d has been stuck since tick %d: %+v", m.Settings().Seed, seat, w.since[seat], m.view.Own)
		}
	}
}

// checkPadsAreSafe finds a pillbox that would greet a tank as it drops.
func checkPadsAreSafe(t *testing.T, m *match) {
	t.Helper()
	for seat := range sim.Seat(len(m.bots)) {
		m.View(seat, &m.view)
		for _, box := range m.view.Pillboxes {
			if slices.ContainsFunc(m.view.Pads, func(pad sim.Point) bool { return sim.Within(pad, box.At.Centre(), 8*sim.OneTile) }) {
				t.Fatalf("seed %d: the pillbox at %v reaches a pad", m.Settings().Seed, box.At)
			}
		}
	}
}

func TestTwentyMatchesEndAndEverythingHappens(t *testing.T) {
	t.Parallel()
	total := tally{}
	for seed := range uint64(seeds(20)) {
		m := newMatch(settings(seed+1, func(s *sim.Settings) { s.Defenders = int32(1-seed%2) * 4 }))
		var stuck stuckCheck
		for range m.Settings().Limit {
			total.add(m, m.step())
			if m.Tick()%(3*second) == 0 {
				stuck.check(t, m)
			}
		}
		if !m.Outcome().Over {
			t.Errorf("seed %d: the match did not end", seed+1)
		}
		checkPadsAreSafe(t, m)
	}
	total.log(t)
	for _, name := range []string{
		"destroyed", "respawned", "intercept", "captured depot", "captured pillbox", "built harvest", "built wall",
		"built pillbox", "built mine", "built repair", "hit by mine", "hit by direct", "hit by indirect", "hit by strike",
		"hit by swarm", "hit by pillbox",
	} {
		if total[name] == 0 {
			t.Errorf("%q never happened", name)
		}
	}
	if total["orders refused"]*100 > total["orders"] {
		t.Errorf("%d of %d orders were refused", total["orders refused"], total["orders"])
	}
}

func TestBotsPlayOverASlowLink(t *testing.T) {
	t.Parallel()
	m, total := newMatch(settings(3, func(s *sim.Settings) { s.Defenders = 2 })), tally{}
	m.lag = 12
	for range 180 * second {
		total.add(m, m.step())
	}
	t.Logf("%d of %d orders refused, %d kills", total["orders refused"], total["orders"], total["destroyed"])
	if total["orders refused"]*20 > total["orders"] || total["destroyed"] < 10 {
		t.Error("want at most 5% refused, and 10 kills or more")
	}
}

func TestWithoutRespawnTheLastTankWins(t *testing.T) {
	t.Parallel()
	for seed := range uint64(seeds(4)) {
		m := newMatch(settings(seed+1, func(s *sim.Settings) { s.Respawn, s.Seats = false, 8 }))
		for !m.Outcome().Over {
			m.step()
		}
		if alive, _, _ := m.Life(m.Outcome().Winner); !alive || m.Tick() == m.Settings().Limit {
			t.Errorf("seed %d, tick %d: %+v, whose tank lives: %v", seed+1, m.Tick(), m.Outcome(), alive)
		}
	}
}

func TestADefenderFortifiesItsDepot(t *testing.T) {
	t.Parallel()
	m, total := newMatch(settings(1, func(s *sim.Settings) { s.Seats, s.Defenders, s.Swarm = 1, 1, false })), tally{}
	for range 240 * second {
		total.add(m, m.step())
	}
	if total["built pillbox"] != 2 || total["built wall"] < 3 || total["built mine"] < 5 || total["refused"] != 0 {
		t.Errorf("it did %v", total)
	}
	m.View(0, &m.view)
	guards := 0
	for _, d := range m.view.Drones {
		if d.Kind == sim.Interceptor {
			guards++
		}
	}
	if guards != 6 || m.view.Own.Hull.At.Tile() != m.view.Depots[0].At {
		t.Errorf("it has %d interceptors up, and stands at %v", guards, m.view.Own.Hull.At)
	}
}

func TestFreshBotsTakeOverInMidMatch(t *testing.T) {
	t.Parallel()
	m, total := newMatch(settings(5, nil)), tally{}
	for range 60 * second {
		m.step()
	}
	for seat := range m.bots {
		m.bots[seat] = bot.New(sim.Seat(seat), m.Settings())
	}
	for range 60 * second {
		total.add(m, m.step())
	}
	if total["destroyed"] < 3 || total["orders refused"]*50 > total["orders"] {
		t.Errorf("they did %v", total)
	}
}

func TestBotsThinkTwiceASecondInTurn(t *testing.T) {
	t.Parallel()
	m, thoughts := newMatch(settings(1, nil)), 0
	for range 10 * second {
		due := 0
		for _, b := range m.bots {
			if b.Due(m.Tick()) {
				due++
			}
		}
		thoughts += due
		if due > 2 {
			t.Fatalf("%d bots are due at tick %d", due, m.Tick())
		}
		m.step()
	}
	if thoughts != 16*20 {
		t.Errorf("%d thoughts in 10 s", thoughts)
	}
	if !m.bots[0].Due(m.Tick() - 5*second) {
		t.Error("a bot is not due after the clock went back")
	}
}
