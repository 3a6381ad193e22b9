package sim

import "testing"

func TestADepotIsCapturedByHoldingItAloneForTenSeconds(t *testing.T) {
	s := newScene(t)
	for seat, d := range s.depots {
		is(t, "a home depot's owner", d.Owner == Seat(seat), seat < 3)
	}
	depot := &s.depots[MaxSeats]
	s.place(0, mapCentre.Along(0, 2001))
	is(t, "taker from outside", depot.Taker, NoSeat)
	s.place(0, mapCentre.Along(0, 2000))
	s.run(9 * second)
	s.place(1, mapCentre)
	s.run(20 * second)
	is(t, "owner while contested", depot.Owner, NoSeat)
	s.place(1, home)
	is(t, "time", s.until(func() bool { return depot.Owner == 0 }), 10*second)
	is(t, "score", s.scores[0].Score, 25)
	is(t, "owner as a far seat knows it", s.view(2).Depots[MaxSeats].Owner, NoSeat)
}

func TestYourOwnDepotSuppliesEveryHalfSecond(t *testing.T) {
	s := newScene(t)
	tank := &s.tanks[0]
	tank.Shells, tank.Armor, tank.Fuel, tank.Bay = 0, 1, 0, [DroneKinds]int32{}
	stores := func() [4]int32 {
		return [4]int32{tank.Shells, tank.Armor, tank.Fuel, tank.Bay[Recon] + tank.Bay[Interceptor] + tank.Bay[Strike]}
	}
	s.place(0, s.depots[1].At.Centre())
	s.run(second)
	is(t, "from another's depot", stores(), [4]int32{0, 1, 0, 0})
	s.place(0, s.depots[0].At.Centre())
	s.run(second - 1)
	is(t, "after a second", stores(), [4]int32{2, 9, 80, 2})
	s.run(20 * second)
	is(t, "when full", stores(), [4]int32{24, 100, 600, 11})
}

// work has seat 0's squad do a job and come back, and gives the time at the site.
func (s *scene) work(kind OrderKind, at Point) Tick {
	s.t.Helper()
	s.give(kind, at)
	s.until(func() bool { return s.squads[0].DoneAt != 0 })
	took := s.until(func() bool { return s.squads[0].Job == JobReturn })
	s.until(func() bool { return s.squads[0].Job == JobAboard })
	return took
}

func TestEachJobsTimeCostAndResult(t *testing.T) {
	site := off(2, 0)
	ground := func(want Terrain) func(*scene) bool {
		return func(s *scene) bool { return s.terrain.At(site.Tile()) == want }
	}
	ours := func(health int32) func(*scene) bool {
		return func(s *scene) bool { return s.pillboxes[0].Owner == 0 && s.pillboxes[0].Health == health }
	}
	lay := func(ground Terrain) func(*scene) { return func(s *scene) { s.fill(site, site, ground) } }
	box := func(owner Seat, health int32) func(*scene) {
		return func(s *scene) {
			s.make(owner, SpawnPillbox, site)
			s.pillboxes[0].Health = health
			s.refresh()
		}
	}
	for name, job := range map[string]struct {
		order           OrderKind
		before          func(*scene)
		seconds         Tick
		material, score int32
		done            func(*scene) bool
	}{
		"harvest":         {OrderHarvest, lay(Forest), 4, 5, 0, ground(Grass)},
		"wall":            {OrderWall, lay(Grass), 3, 1, 0, ground(Wall)},
		"road":            {OrderRoad, lay(Rubble), 3, 1, 0, ground(Road)},
		"bridge":          {OrderRoad, lay(Water), 3, 1, 0, ground(Bridge)},
		"mine":            {OrderMine, lay(Grass), 3, 1, 0, func(s *scene) bool { return s.view(0).mineAt(site.Tile()) }},
		"pillbox":         {OrderPillbox, lay(Grass), 15, 0, 0, ours(60)},
		"repair":          {OrderPillbox, box(0, 5), 6, 1, 0, ours(60)},
		"capture neutral": {OrderCapture, box(NoSeat, 60), 10, 2, 25, ours(60)},
		"capture dead":    {OrderCapture, box(1, 0), 10, 2, 25, ours(30)},
	} {
		s := newScene(t, func(s *Settings) { s.Rules.PillboxDamage = 0 })
		job.before(s)
		is(t, name+": time", s.work(job.order, site), job.seconds*second)
		is(t, name+": material", s.tanks[0].Material, job.material)
		is(t, name+": score", s.scores[0].Score, job.score)
		is(t, name+": done", job.done(s), true)
	}
}

func TestTheSquadWalksAndReturns(t *testing.T) {
	s := newScene(t)
	s.refused(Order{Kind: OrderReturn}, "the squad is aboard")
	s.give(OrderWall, off(9, 0))
	s.run(2*second - 1)
	is(t, "after two seconds", s.squads[0].At, off(3, 0))
	s.give(OrderReturn, Point{})
	is(t, "the way back", 1+s.until(func() bool { return s.squads[0].Job == JobAboard }), 2*second)
	is(t, "material", s.tanks[0].Material, 2)
}

func TestMaterialIsAtMostEight(t *testing.T) {
	s := newScene(t)
	s.fill(off(1, 0), off(2, 0), Forest)
	s.set(StageMaterial, 7)
	s.work(OrderHarvest, off(1, 0))
	is(t, "material", s.tanks[0].Material, 8)
	s.refused(Order{Kind: OrderHarvest, At: off(2, 0)}, "no room for more material")
}

func TestARefusalNamesTheTileAndWhatIsOnIt(t *testing.T) {
	s := newScene(t)
	s.make(0, SpawnPillbox, off(1, 0))
	s.make(0, SpawnMine, off(0, 1))
	s.fill(off(0, -1), off(0, -1), Water)
	for want, o := range map[string]Order{
		"pillbox at 48, 50 (grass): too near another pillbox":           {Kind: OrderPillbox, At: off(3, 0)},
		"pillbox at 46, 50 (pillbox on grass): it needs no repair":      {Kind: OrderPillbox, At: off(1, 0)},
		"capture at 46, 50 (pillbox on grass): it is yours already":     {Kind: OrderCapture, At: off(1, 0)},
		"capture at 47, 50 (grass): there is no pillbox":                {Kind: OrderCapture, At: off(2, 0)},
		"harvest at 47, 50 (grass): only forest can be harvested":       {Kind: OrderHarvest, At: off(2, 0)},
		"mine at 45, 51 (mine on grass): a mine is there":               {Kind: OrderMine, At: off(0, 1)},
		"wall at 45, 49 (water): that needs dry land":                   {Kind: OrderWall, At: off(0, -1)},
		"wall at 45, 50 (grass): a tank is there":                       {Kind: OrderWall, At: home},
		"road at 64, 64 (depot): the tile is taken":                     {Kind: OrderRoad, At: mapCentre},
		"move at -5, 50 (nothing): that is off the map":                 {Kind: OrderMove, At: off(-50, 0)},
		"chat: there is nothing to say":                                 {Kind: OrderChat, Text: " \x00"},
		"recall: no drone is in the air and in link":                    {Kind: OrderRecall},
		"pillbox at 46, 51 (grass): too near another pillbox":           {Kind: OrderPillbox, At: off(1, 1)},
		"fire at 56, 50 (grass): too far for direct fire and too near ": {Kind: OrderFire, At: off(11, 0)},
	} {
		checked := foreseen(o, s.view(0), s.Known(0), s.Settings())
		s.refused(o, want)
		refusals := s.told(0, EventRefused)
		is(t, "the event against Check", refusals[len(refusals)-1].Text, checked)
	}
	s.give(OrderPillbox, off(4, 0))
	s.set(StageMaterial, 1)
	s.refused(Order{Kind: OrderPillbox, At: off(-4, 0)}, "not enough material")
	s.run(20 * second)
	is(t, "pillboxes, when the material went during the job", len(s.pillboxes), 1)
}

func TestAPillboxHitsTanksWithinEight(t *testing.T) {
	s := newScene(t)
	s.set(StageArmor, 1000)
	s.place(0, off(-0.01, 0))
	s.make(1, SpawnPillbox, off(8, 0))
	s.run(3 * second)
	is(t, "armor beyond 8", s.tanks[0].Armor, 1000)
	s.place(0, home)
	s.run(35 * second)
	var gaps [10]Tick
	hits := s.told(0, EventHit)
	for i := range gaps {
		is(t, "damage", hits[i].Amount, 15)
		gaps[i] = (hits[i+1].Tick - hits[i].Tick + second/2) / second
	}
	// Its 8 shells and the one regained meanwhile, and then one every 10 s.
	is(t, "seconds between hits", gaps, [...]Tick{2, 2, 2, 2, 2, 2, 2, 2, 4, 10})
}

func TestAPillboxHitsDronesWithinFourAndHas60Health(t *testing.T) {
	s := newScene(t)
	s.make(1, SpawnPillbox, off(9, 0))
	s.give(OrderRecon, off(20, 0))
	last := home
	s.until(func() bool {
		if len(s.drones) > 0 {
			last = s.drones[0].At
		}
		return len(s.drones) == 0
	})
	between(t, "shot down at", Distance(last, off(9, 0)), 3000, 4250)
	s.shoot(off(9, 0))
	is(t, "health", s.pillboxes[0].Health, 15)
	s.place(0, off(4, 0))
	s.refused(Order{Kind: OrderCapture, At: off(9, 0)}, "only a neutral or dead pillbox")
	s.shoot(off(9, 0))
	armor := s.tanks[0].Armor
	s.run(5 * second)
	is(t, "armor beside a dead pillbox", s.tanks[0].Armor, armor)
}

func TestMines(t *testing.T) {
	s := newScene(t, func(s *Settings) { s.Seats = 4 })
	for _, east := range []float64{10, 11, 12, 14} {
		s.make(1, SpawnMine, off(east, 0))
	}
	s.place(1, off(10, 0))
	s.place(0, off(8.49, 0))
	is(t, "seen from beyond 1.5", len(s.view(0).Mines), 0)
	s.place(0, off(8.5, 0))
	is(t, "seen from 1.5", len(s.view(0).Mines), 1)
	s.place(3, off(10, -1.51))
	s.place(2, off(9.5, 0.4))
	is(t, "on the mine, and within 1.5 of none other", 100-s.tanks[2].Armor, 50)
	is(t, "within 1.5", 100-s.tanks[0].Armor, 20)
	is(t, "beyond 1.5", 100-s.tanks[3].Armor, 0)
	is(t, "the owner", 100-s.tanks[1].Armor, 0)
	left := s.view(1).Mines
	is(t, "mines left after the chain", len(left), 1)
	is(t, "the one apart", left[0].At, off(14, 0).Tile())
}
