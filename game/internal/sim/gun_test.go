package sim

import (
	"slices"
	"testing"
)

func noScatter(s *Settings) { s.Rules.ScatterBlind, s.Rules.ScatterSpotted = 0, 0 }

func TestGunRangesAndReload(t *testing.T) {
	s := newScene(t)
	for _, east := range []float64{10.01, 11.99} {
		s.refused(Order{Kind: OrderFire, At: off(east, 0)}, "too far for direct fire and too near for indirect")
	}
	s.refused(Order{Kind: OrderFire, At: off(60.01, 0)}, "out of range")
	is(t, "flight over 10", s.shoot(off(10, 0)), second/4)
	is(t, "flight over 12", s.shoot(off(12, 0)), second*12/15)
	is(t, "flight over 60", s.shoot(off(60, 0)), 4*second)
	is(t, "shells", s.tanks[0].Shells, 21)

	s.give(OrderFire, off(5, 0))
	s.run(4*second - 2)
	s.refused(Order{Kind: OrderFire, At: off(5, 0)}, "reloading")
	s.give(OrderFire, off(5, 0))
	s.set(StageShells, 0)
	s.refused(Order{Kind: OrderFire, At: off(5, 0)}, "no shells left")
	is(t, "others told of the shots", len(s.told(1, EventFired)), 0)
}

func TestDirectFire(t *testing.T) {
	s := newScene(t)
	s.place(1, off(8, 0.81))
	s.shoot(off(8, 0))
	is(t, "armor at 0.81", s.tanks[1].Armor, 100)
	s.place(1, off(8, 0.8))
	s.shoot(off(8, 0))
	is(t, "armor at 0.8", s.tanks[1].Armor, 55)
}

func TestDirectFireNeedsALineOfSight(t *testing.T) {
	s := newScene(t)
	s.place(1, off(9, 0))
	s.fill(off(7, 0), off(7, 0), Wall)
	s.shoot(off(9, 0))
	is(t, "armor behind a wall that the firer cannot see", s.tanks[1].Armor, 100)
	is(t, "that wall", s.terrain.At(off(7, 0).Tile()), Rubble)
	s.fill(off(3, 0), off(3, 0), Wall)
	s.run(4 * second)
	s.refused(Order{Kind: OrderFire, At: off(9, 0)}, "a wall is in the line of sight")
}

func TestScatter(t *testing.T) {
	for spotted, radius := range map[bool]Dist{true: 600, false: 4000} {
		var furthest Dist
		for seed := range uint64(60) {
			s := newScene(t, seeded(seed))
			if spotted {
				s.make(0, SpawnRecon, off(22, 0))
			}
			s.give(OrderFire, off(30, 0))
			fired := s.told(0, EventFired)[0]
			is(t, "spotted", fired.Spotted, spotted)
			is(t, "flight", fired.Amount, 2*second)
			furthest = max(furthest, Distance(s.shells[0].Lands, off(30, 0)))
		}
		between(t, "the furthest of 60 rounds", furthest, radius*9/10, radius)
	}
}

func TestBlastDamageFallsWithDistance(t *testing.T) {
	for south, want := range map[float64]int32{0: 70, 1.25: 44, 2.5: 17, 2.51: 0} {
		s := newScene(t, noScatter)
		s.place(1, off(20, south))
		s.shoot(off(20, 0))
		is(t, "damage", 100-s.tanks[1].Armor, want)
		is(t, "the ground", s.terrain.At(off(20, 0).Tile()), Rubble)
	}
}

func TestABlastKillsDronesWithinTwo(t *testing.T) {
	s := newScene(t, noScatter)
	s.addDrone(1, Recon, off(20, 2), home)
	s.addDrone(1, Recon, off(20, 2.01), home)
	s.blast(off(20, 0), 0)
	s.sweepDrones()
	is(t, "drones left", len(s.drones), 1)
	is(t, "its place", s.drones[0].At, off(20, 2.01))
}

func TestABlastCostsASquadTwoMen(t *testing.T) {
	s := newScene(t, noScatter, func(s *Settings) { s.Rules.BuildTime = 60 * second })
	s.place(1, off(24, 0))
	s.do(Order{Seat: 1, Kind: OrderPillbox, At: off(20, 0)})
	s.run(3 * second)
	s.shoot(off(20, 0))
	is(t, "men", s.squads[1].Men, 2)
	s.shoot(off(20, 0))
	is(t, "men after another", s.squads[1].Men, 0)
	s.refused(Order{Seat: 1, Kind: OrderWall, At: off(22, 0)}, "no men left")
}

func TestAKillScoresAndIsAnnounced(t *testing.T) {
	s := newScene(t)
	s.place(1, off(4, 0))
	for range 3 {
		s.shoot(off(4, 0))
	}
	is(t, "the killer", s.Standing(0), Standing{Name: "Anvil", Alive: true, Score: 100, Kills: 1})
	is(t, "the killed", s.Standing(1), Standing{Name: "Brick", Deaths: 1})
	for seat := NoSeat; seat < 3; seat++ {
		news := s.told(seat, EventDestroyed)
		is(t, "told once", len(news), 1)
		is(t, "told where", slices.ContainsFunc(news, func(e Event) bool { return e.Placed }), seat == 0 || seat == 1)
	}
	s.refused(Order{Seat: 1, Kind: OrderMove, At: home}, "the tank is destroyed")
}
