package referee

import (
	"math/rand/v2"
	"testing"

	"github.com/treadlab/treadlab/game/internal/bot"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// play runs a match of bots, among whose orders are random ones. spoil may change the world within a step.
func play(s sim.Settings, ticks int, r *Referee, spoil func(sim.Facts)) {
	w, dice := sim.NewWorld(s), rand.New(rand.NewPCG(s.Seed, 1))
	var bots []*bot.Bot
	for seat := range sim.Seat(s.Seats) {
		bots = append(bots, bot.New(seat, w.Settings()))
	}
	var view sim.View
	for range ticks {
		var orders []sim.Order
		for i, b := range bots {
			seat := sim.Seat(i)
			if alive, diedAt, deaths := w.Life(seat); !alive && (w.Tick()-diedAt)%60 == 59 {
				orders = append(orders, sim.Order{Seat: seat, Kind: sim.OrderDrop, Arg: dice.Int32N(sim.PadCount+1) - 1, Value: deaths})
			}
			w.View(seat, &view)
			if b.Due(w.Tick()) {
				orders = append(orders, b.Think(&view, w.Known(seat))...)
			}
			for dice.IntN(40) == 0 && i%2 == 0 {
				at := view.Own.Hull.At.Along(sim.Angle(dice.IntN(6283)), sim.Dist(dice.IntN(1+dice.IntN(15_000))))
				orders = append(orders, sim.Order{Seat: seat, Kind: sim.OrderKind(dice.IntN(int(sim.OrderChat) + 1)), At: at, Arg: dice.Int32N(2), Text: "hello"})
			}
			if dice.IntN(3000) == 0 && !w.Outcome().Over {
				orders = append(orders, sim.Order{Seat: seat, Kind: sim.OrderSeat, Arg: dice.Int32N(3)})
			}
		}
		r.Before(w, orders)
		step := w.Step(orders)
		if spoil != nil {
			spoil(w.Facts())
		}
		r.After(orders, step)
	}
}

func settingsFor(t testing.TB, seed uint64) sim.Settings {
	s := sim.DefaultSettings()
	s.Seed, s.Seats, s.Teams, s.Defenders, s.Respawn, s.Limit = seed, 16, int32(seed%3*2), int32(seed%5), seed%7 != 0, 5800
	s.Mode = [...]sim.Mode{sim.ModeStandard, sim.ModeStandard, sim.ModeSkirmish, sim.ModeSkirmish, sim.ModeRecruit}[seed/2%5]
	// Some matches have rules far from the usual.
	for i, rule := range [][2]string{
		{"gun_reload", "300ms"}, {"tank_turn", "0.4"}, {"direct_speed", "7"}, {"direct_speed", "200"}, {"recon_battery", "3s"}, {"speed_road", "12"},
		{"tank_accel", "100"}, {"strike_speed", "40"}, {"swarm_every", "3s"}, {"tank_sight", "30"}, {"tank_fuel", "20"}, {"squad_speed", "12"},
		{"build_time", "1s"}, {"ram_range", "3"}, {"link_floor", "0.8"}, {"crawl_share", "0"}, {"drone_orbit", "0.5"}, {"material_start", "8"},
		{"depot_stock", "2s"}, {"hill_radius", "40"}, {"drop_shield", "40s"}, {"flare_sight", "20"},
	} {
		if seed%2 == 0 && rand.New(rand.NewPCG(seed, uint64(i))).IntN(4) == 0 {
			if err := s.Rules.Set(rule[0], rule[1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	return s
}

func FuzzTheRulesHold(f *testing.F) {
	seeds := uint64(12)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := new(Referee)
		r.Broken = func(rule, values string) { t.Errorf("tick %d: %s: %s", r.now, rule, values) }
		play(settingsFor(t, seed), 6000, r, nil)
	})
}

func TestAChangeThatNoRuleMakesIsFound(t *testing.T) {
	for want, spoil := range map[string]func(sim.Facts){
		"a shot costs a shell, and only a depot gives more":                          func(f sim.Facts) { f.Tanks[3].Shells++ },
		"only kills, captures, intercepts and the hill score, each its own points":   func(f sim.Facts) { f.Scores[1].Score++ },
		"only shells and squads change the ground, each in its own way":              func(f sim.Facts) { f.Terrain[500] ^= 1 },
		"a depot goes to the one side that has stayed alone at it for depot_capture": func(f sim.Facts) { f.Depots[16].Owner = 2 },
	} {
		found := map[string]bool{}
		play(settingsFor(t, 1), 20, &Referee{Broken: func(rule, _ string) { found[rule] = true }}, spoil)
		if !found[want] {
			t.Errorf("want %q, got %v", want, found)
		}
	}
}

func TestAChangeThatNoRuleOfAModeMakesIsFound(t *testing.T) {
	shield := func(f sim.Facts) { f.Skirmish.ShieldUntil[2] = 500 }
	for _, c := range []struct {
		mode  sim.Mode
		spoil func(sim.Facts)
		want  string
	}{
		{sim.ModeStandard, shield, "only a skirmish has shields and stocks"},
		{sim.ModeSkirmish, shield, "a shield lasts drop_shield from a drop, or until a shot, a strike or the hill"},
		{sim.ModeSkirmish, func(f sim.Facts) { f.Skirmish.Drained[16] += 5 },
			"a depot's stock runs down while its side is at it, and comes back depot_restock times as slowly"},
		// The world has not seen this tank on the hill, so it has given no points.
		{sim.ModeSkirmish, func(f sim.Facts) {
			if f.Tick == second {
				f.Tanks[0].At = sim.Hill()
			}
		}, "only kills, captures, intercepts and the hill score, each its own points"},
	} {
		s, found := settingsFor(t, 1), map[string]bool{}
		s.Mode = c.mode
		play(s, 20, &Referee{Broken: func(rule, _ string) { found[rule] = true }}, c.spoil)
		if !found[c.want] {
			t.Errorf("%v: want %q, got %v", c.mode, c.want, found)
		}
	}
}
