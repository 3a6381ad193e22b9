package sim

// airspace sorts the drones for one tick of interception, as indexes into the
// world's list.
type airspace struct {
	guards  [MaxSeats][]int // each seat's interceptors on duty
	threats [MaxSeats][]int // what is hostile and in its ring, but for interceptors
	rings   tracker         // of detection
}

// guardTanks raises warnings, and flies each interceptor at a threat or to its
// station. Nothing is kept from tick to tick, so the nearest one always goes.
func (w *World) guardTanks() {
	air := &w.airspace
	for seat := range air.guards {
		air.guards[seat], air.threats[seat] = air.guards[seat][:0], air.threats[seat][:0]
	}
	var alive SeatSet
	for i := range w.seated() {
		if t := &w.tanks[i]; t.Alive {
			alive |= Only(t.Seat)
			air.rings.put(t.Seat, spreadOf(t.At, t.Bubble+w.rules.DetectionMargin))
		}
	}
	var warned SeatSet
	for i := range w.drones {
		d := &w.drones[i]
		if d.Task == taskGone {
			continue
		}
		if d.Kind == Interceptor && d.Owner != NoSeat && d.Task != TaskHome {
			air.guards[d.Owner] = append(air.guards[d.Owner], i)
		}
		for near := air.rings.near(d.At) & alive &^ w.team(d.Owner); near != 0; near &= near - 1 {
			t := &w.tanks[near.first()]
			if !w.detects(t, d) {
				continue
			}
			if d.Kind != Interceptor {
				air.threats[t.Seat] = append(air.threats[t.Seat], i)
			}
			if !t.Warning && !warned.Has(t.Seat) {
				w.tellAt(Only(t.Seat), d.At, inAir, Event{Kind: EventWarning, By: NoSeat, Target: t.Seat})
			}
			warned |= Only(t.Seat)
		}
	}
	for i := range w.seated() {
		t := &w.tanks[i]
		t.Warning = warned.Has(t.Seat)
		if len(air.guards[i]) > 0 {
			w.guard(t, air.guards[i])
		}
	}
}

func (w *World) detects(t *tank, d *drone) bool {
	return Within(t.At, d.At, t.Bubble+w.rules.DetectionMargin)
}

// guard flies one tank's interceptors. Stations are evenly spaced, from the north.
func (w *World) guard(t *tank, guards []int) {
	const busy = -1
	for _, i := range w.airspace.threats[t.Seat] {
		threat := &w.drones[i]
		if threat.Task == taskGone {
			continue
		}
		nearest, least := busy, int64(0)
		for slot, index := range guards {
			if index == busy || !w.linked(&w.drones[index]) {
				continue
			}
			if d := squared(w.drones[index].At, threat.At); nearest == busy || d < least {
				nearest, least = slot, d
			}
		}
		if nearest != busy {
			w.chase(&w.drones[guards[nearest]], threat)
			guards[nearest] = busy
		}
	}
	for slot, index := range guards {
		if index == busy {
			continue
		}
		d, bearing := &w.drones[index], Angle(slot)*FullTurn/Angle(len(guards))-quarterTurn
		if bearing < 0 {
			bearing += FullTurn
		}
		if w.fly(d, t.At.Along(bearing, t.Bubble).Clamp()) {
			d.Task = TaskStation
		} else if d.Task != TaskStation {
			d.Task = TaskOut
		}
	}
}

// chase flies an interceptor at a threat. A ram spends it, hit or miss.
func (w *World) chase(d, threat *drone) {
	if !w.dive(d, threat.At, WeaponInterceptor) {
		return
	}
	if w.rng.Below(1000) >= w.rules.RamChance+share(w.rules.RamLinkChance, w.link(d)) {
		w.loseDrone(d, threat.Owner, WeaponInterceptor)
		return
	}
	w.remove(threat)
	w.scores[d.Owner].Score += w.rules.ScoreIntercept
	w.tellAt(Only(d.Owner)|seatOnly(threat.Owner), threat.At, inAir, Event{
		Kind: EventIntercept, By: d.Owner, Target: threat.Owner, Weapon: WeaponInterceptor, What: threat.Kind.String(),
	})
}
