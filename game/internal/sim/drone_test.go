package sim

import "testing"

func TestEachDronesSpeedSightAndBattery(t *testing.T) {
	for _, want := range []struct {
		order        OrderKind
		speed, sight Dist
		battery      Tick
		link         Dist
	}{
		{OrderRecon, 5000, 12000, 150 * second, 40000},
		{OrderInterceptor, 9000, 4000, 90 * second, 18000},
		{OrderStrike, 6500, 4000, 45 * second, 18000},
	} {
		s, name := newScene(t), want.order.String()
		s.give(want.order, off(15, 0))
		is(t, name+" battery", s.drones[0].EmptyAt-s.Tick(), want.battery)
		s.run(second/2 - 1)
		between(t, name+" in half a second", Distance(home, s.drones[0].At), want.speed/2-5, want.speed/2+5)
		is(t, name+" sight", s.view(0).Eyes[1].Range, want.sight)
		d := drone{Kind: want.order.drone(), At: home}
		is(t, name+" link at home", s.link(&d), 1000)
		d.At.X += want.link / 2
		is(t, name+" link half way", s.link(&d), 750)
		d.At.X += want.link / 2
		is(t, name+" link at its range", s.link(&d), 0)
	}
}

func TestAtMostTenDronesAreInTheAir(t *testing.T) {
	s := newScene(t)
	for range 2 {
		s.give(OrderRecon, off(9, 0))
	}
	for range 3 {
		s.give(OrderStrike, off(9, 0))
	}
	for range 5 {
		s.give(OrderInterceptor, Point{})
	}
	s.refused(Order{Kind: OrderInterceptor}, "too many drones")
	is(t, "in the air", len(s.drones), 10)
	is(t, "bay", s.tanks[0].Bay, [DroneKinds]int32{Interceptor: 1})
}

func TestAReconCirclesTakesANewTaskAndIsRecalled(t *testing.T) {
	s := newScene(t)
	s.give(OrderRecon, off(20, 0))
	for _, goal := range []Point{off(20, 0), off(0, -20)} {
		s.do(Order{Kind: OrderRecon, At: goal, Value: int32(s.drones[0].ID)})
		s.run(10 * second)
		from := s.drones[0].At
		s.run(second)
		is(t, "task", s.drones[0].Task, TaskCircle)
		between(t, "radius", Distance(goal, s.drones[0].At), 2800, 3100)
		between(t, "moved round", Distance(from, s.drones[0].At), 4000, 5000)
	}
	s.give(OrderRecall, Point{})
	s.until(func() bool { return len(s.drones) == 0 })
	is(t, "recons in the bay", s.tanks[0].Bay[Recon], 2)
}

func TestOutOfLinkADroneIsDeafAndBlindButComesHome(t *testing.T) {
	s := newScene(t)
	s.give(OrderRecon, off(50, 0))
	s.until(func() bool { return s.view(0).Drones[0].Link < 130 })
	is(t, "eyes at a link of 0.12", len(s.view(0).Eyes), 2)
	s.until(func() bool { return s.view(0).Drones[0].Link < 120 })
	is(t, "eyes under it", len(s.view(0).Eyes), 1)
	s.refused(Order{Kind: OrderRecall}, "no drone is in the air and in link")
	s.refused(Order{Kind: OrderRecon, At: home, Value: int32(s.drones[0].ID)}, "out of link")
	s.until(func() bool { return len(s.drones) == 0 })
	between(t, "home at", s.Tick(), 144*second, 146*second)
	is(t, "recons in the bay", s.tanks[0].Bay[Recon], 2)
}

func TestAnEmptyBatteryLosesTheDrone(t *testing.T) {
	s := newScene(t)
	s.give(OrderStrike, off(5, 0))
	s.run(38 * second)
	s.place(0, off(70, 0))
	s.until(func() bool { return len(s.drones) == 0 })
	is(t, "cause", s.told(0, EventLost)[0].Weapon, WeaponBattery)
}

func TestTheBubble(t *testing.T) {
	s := newScene(t)
	for range 3 {
		s.give(OrderInterceptor, Point{})
	}
	onStation := func(radius Dist) {
		s.run(2 * second)
		for i, d := range s.drones {
			is(t, "task", d.Task, TaskStation)
			between(t, "radius", Distance(home, d.At), radius-2, radius+2)
			between(t, "spacing", Distance(d.At, s.drones[(i+1)%3].At), radius*172/100, radius*174/100)
		}
	}
	onStation(5000)
	for range 7 {
		s.give(OrderGrow, Point{})
	}
	s.refused(Order{Kind: OrderGrow}, "at its largest")
	onStation(12000)
	for range 10 {
		s.give(OrderShrink, Point{})
	}
	s.refused(Order{Kind: OrderShrink}, "at its smallest")
	onStation(2000)
}

func TestTheDetectionRingIsFourBeyondTheBubble(t *testing.T) {
	s := newScene(t)
	s.place(1, off(20, 0))
	s.do(Order{Seat: 1, Kind: OrderRecon, At: home})
	s.until(func() bool { return s.tanks[0].Warning })
	between(t, "warned at", Distance(home, s.drones[0].At), 8750, 9000)
	s.run(2 * second)
	is(t, "warnings", len(s.told(0, EventWarning)), 1)
}

func TestARamKillsByChanceAndScores(t *testing.T) {
	// At the tank the link is 1, and at the end of the link's range it is 0.
	for east, want := range map[float64]int{0: 900, 12.728: 700, 18: 500} {
		s, kills := newScene(t), 0
		for range 2000 {
			d, threat := drone{Kind: Interceptor, At: off(east, 0)}, drone{Owner: 1, At: off(east, 0), Task: TaskOut}
			if s.chase(&d, &threat); threat.Task == taskGone {
				kills++
			}
		}
		between(t, "kills in a thousand", kills/2, want-30, want+30)
		is(t, "score", int(s.scores[0].Score), 5*kills)
	}
}

func TestAnInterceptorRamsAThreatButNoInterceptor(t *testing.T) {
	s := newScene(t, func(s *Settings) { s.Rules.RamChance = 1000 })
	s.give(OrderInterceptor, Point{})
	s.place(1, off(0, -11))
	s.do(Order{Seat: 1, Kind: OrderInterceptor})
	s.place(1, off(0, -1))
	s.run(5 * second)
	is(t, "interceptors", len(s.drones), 2)
	s.do(Order{Seat: 1, Kind: OrderRecall})
	s.place(1, off(20, 0))
	s.run(4 * second)
	s.do(Order{Seat: 1, Kind: OrderStrike, At: home})
	gap := Dist(0)
	s.until(func() bool {
		if len(s.drones) == 2 {
			gap = Distance(s.drones[0].At, s.drones[1].At)
		}
		return len(s.drones) == 0
	})
	between(t, "the gap a tick before the ram", gap, 500, 500+450+325)
	is(t, "intercepts told to the loser", len(s.told(1, EventIntercept)), 1)
	is(t, "armor", s.tanks[0].Armor, 100)
}

func TestAStrikeDoes35(t *testing.T) {
	s := newScene(t)
	s.place(1, off(13, 2))
	s.give(OrderStrike, off(13, 0))
	s.until(func() bool { return len(s.drones) == 0 })
	is(t, "armor", s.tanks[1].Armor, 65)
}

func TestSwarms(t *testing.T) {
	s := newScene(t, func(s *Settings) { s.Seats, s.Swarm = 1, true })
	s.until(func() bool { return len(s.drones) > 0 })
	is(t, "the first at", s.Tick(), 15*second)
	is(t, "drones", len(s.drones), 4)
	for _, d := range s.drones {
		is(t, "owner", d.Owner, NoSeat)
		between(t, "from the edge", min(d.At.X, d.At.Y, 128000-d.At.X, 128000-d.At.Y), 0, 3400)
	}
	s.until(func() bool { return len(s.drones) == 0 })
	is(t, "armor", s.tanks[0].Armor, 100-4*15)
	s.until(func() bool { return len(s.drones) > 0 })
	is(t, "the second at", s.Tick(), 60*second)

	s = newScene(t)
	s.run(16 * second)
	is(t, "swarms when they are off", len(s.told(0, EventSwarm)), 0)
}
