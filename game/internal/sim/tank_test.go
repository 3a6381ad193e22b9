package sim

import "testing"

func TestANewTank(t *testing.T) {
	own := newScene(t).view(0).Own
	is(t, "armor, shells, fuel, material, men", [...]int32{own.Armor, own.Shells, own.Fuel, own.Material, own.Men}, [...]int32{100, 24, 600, 2, 4})
	is(t, "bay", own.Bay, [DroneKinds]int32{Recon: 2, Interceptor: 6, Strike: 3})
	is(t, "bubble", own.Bubble, 5*OneTile)
}

func TestTopSpeedByTerrain(t *testing.T) {
	for ground, want := range map[Terrain]Dist{Road: 4000, Bridge: 4000, Grass: 3000, Rubble: 2000, Forest: 1600} {
		s := newScene(t)
		s.fill(off(-4, -4), off(24, 4), ground)
		s.give(OrderMove, off(20, 0))
		s.run(2 * second)
		from := s.tanks[0].At
		s.run(second)
		is(t, "a second on "+ground.String(), Distance(from, s.tanks[0].At), want)
	}
}

func TestAccelerationTurningAndCrawl(t *testing.T) {
	s := newScene(t)
	s.give(OrderMove, off(20, 0))
	s.run(second/2 - 1)
	is(t, "speed after half a second", s.tanks[0].Speed, 1500)

	s = newScene(t)
	s.give(OrderMove, off(-20, 0))
	s.run(second - 1)
	is(t, "turned in a second", abs(Angle(0).TurnTo(s.tanks[0].Heading)), 2500)
	is(t, "speed while 0.6 rad off course", s.tanks[0].Speed, 3000/4)
	s.run(2)
	between(t, "speed once on course", s.tanks[0].Speed, 900, 1050)
}

func TestFuelBurnsOneATileAndRunsOut(t *testing.T) {
	s := newScene(t)
	s.give(OrderMove, off(30, 0))
	s.arrive()
	is(t, "place", s.tanks[0].At, off(30, 0))
	between(t, "fuel", s.tanks[0].Fuel, 570, 571)

	s.set(StageFuel, 3)
	s.give(OrderMove, home)
	s.arrive()
	between(t, "driven on 3 fuel", Distance(off(30, 0), s.tanks[0].At), 1000, 3200)
	is(t, "refusals", len(s.told(0, EventRefused)), 1)
	s.refused(Order{Kind: OrderMove, At: home}, "out of fuel")
}

func TestHalt(t *testing.T) {
	s := newScene(t)
	s.give(OrderMove, off(20, 0))
	s.run(second)
	at := s.tanks[0].At
	s.give(OrderHalt, Point{})
	s.run(second)
	is(t, "place", s.tanks[0].At, at)
}

func TestWaterAndWallsStopATank(t *testing.T) {
	for _, ground := range []Terrain{Water, Wall} {
		s := newScene(t)
		s.fill(off(3, -2), off(3, 2), ground)
		s.refused(Order{Kind: OrderMove, At: off(3, 0)}, "move at 48, 50 ("+ground.String()+"): a tank cannot go there")
		// This one is out of sight, so the tank finds it on the way.
		s.fill(off(14, -8), off(14, 8), ground)
		s.give(OrderMove, off(20, 0))
		s.until(func() bool {
			is(t, "passable ground", s.terrain.At(s.tanks[0].At.Tile()).Passable(), true)
			return len(s.tanks[0].Route) == 0
		})
		is(t, "place", s.tanks[0].At, off(20, 0))
	}
}

func TestAnIslandCannotBeReached(t *testing.T) {
	s := newScene(t)
	s.fill(off(2, -1), off(4, 1), Water)
	s.fill(off(3, 0), off(3, 0), Grass)
	o := Order{Kind: OrderMove, At: off(3, 0)}
	const want = "move at 48, 50 (grass): there is no way there"
	is(t, "foreseen", foreseen(o, s.view(0), s.Known(0), s.Settings()), want)
	is(t, "Step", s.try(o), want)
}

func TestRoutesAvoidKnownMinesAndPillboxRings(t *testing.T) {
	s := newScene(t)
	s.make(1, SpawnMine, off(1, 0))
	s.give(OrderMove, off(6, 0))
	s.arrive()
	is(t, "armor after passing a mine", s.tanks[0].Armor, 100)

	s = newScene(t)
	s.make(0, SpawnRecon, off(5, 0))
	s.make(1, SpawnPillbox, off(15, 0))
	s.run(second)
	s.give(OrderMove, off(30, 0))
	s.arrive()
	is(t, "place", s.tanks[0].At, off(30, 0))
	is(t, "armor after passing a pillbox", s.tanks[0].Armor, 100)
	s.give(OrderMove, off(15, 1))
	s.arrive()
	is(t, "place inside the ring", s.tanks[0].At, off(15, 1))
}

func TestSight(t *testing.T) {
	s := newScene(t)
	sees := func(east float64) bool {
		s.place(1, off(east, 0))
		return s.seesTank(0, 1)
	}
	is(t, "at 5", sees(5), true)
	is(t, "beyond 5", sees(5.01), false)
	s.fill(off(2, 0), off(3, 0), Forest)
	is(t, "2.5 into forest", sees(2.5), true)
	is(t, "further into forest", sees(2.51), false)
}

func TestABlockOfForestHidesATankFromBeyondThree(t *testing.T) {
	// With a sight of 12, half of it reaches past the range of hiding.
	s := newScene(t, func(s *Settings) { s.Rules.TankSight = 12 * OneTile })
	s.fill(off(3, 0), off(4, 0), Forest)
	s.place(1, off(3.1, 0))
	is(t, "in a row of trees", s.seesTank(0, 1), true)
	s.fill(off(3, 1), off(4, 1), Forest)
	is(t, "in a block", s.seesTank(0, 1), false)
	s.place(1, off(3, 0))
	is(t, "in a block, from 3", s.seesTank(0, 1), true)
}

func TestBeyondSightASeatKnowsWhatItLastSaw(t *testing.T) {
	s := newScene(t, func(s *Settings) { s.Pillboxes = true })
	is(t, "pillboxes known at the start", len(s.view(0).Pillboxes), 20)
	far := off(-10, 0)
	s.fill(far, far, Wall)
	s.make(1, SpawnPillbox, off(-10, -2))
	is(t, "terrain unseen", s.Known(0).At(far.Tile()), Grass)
	is(t, "pillboxes unseen", len(s.view(0).Pillboxes), 20)
	s.place(0, off(-7, 0))
	s.place(0, home)
	s.fill(far, far, Rubble)
	is(t, "terrain last seen", s.Known(0).At(far.Tile()), Wall)
	is(t, "pillboxes last seen", len(s.view(0).Pillboxes), 21)
	is(t, "terrain for another seat", s.Known(2).At(far.Tile()), Grass)
}

// A client drives on its newest map, which is then the one that the host drove on.
func TestNewsOfTerrainIsANudge(t *testing.T) {
	s := newScene(t)
	s.give(OrderMove, off(20, 0))
	s.run(2 * second)
	before := s.view(0).Own.Nudges
	s.fill(off(-9, 0), off(-9, 0), Forest)
	is(t, "nudges for a change out of sight", s.view(0).Own.Nudges, before)
	s.fill(off(1, 0), off(1, 0), Rubble)
	is(t, "nudges for one on the ground behind", s.view(0).Own.Nudges, before+1)
}
