package referee

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

func (r *Referee) pillboxAt(site sim.Tile) int {
	return slices.IndexFunc(r.was.Pillboxes, func(p pillbox) bool { return p.At == site })
}

func (r *Referee) sendSquad(t *tank, o *sim.Order) {
	job, site, q := sim.JobReturn, o.At.Tile(), &r.was.Squads[t.Seat]
	switch o.Kind {
	case sim.OrderCapture:
		job = sim.JobCapture
	case sim.OrderPillbox:
		if job = sim.JobBuild; r.is.Squads[t.Seat].Job == sim.JobRepair && r.pillboxAt(site) >= 0 || q.Job == sim.JobRepair && q.Site == site {
			job = sim.JobRepair
		}
	case sim.OrderWall:
		job = sim.JobWall
	case sim.OrderMine:
		job = sim.JobMine
	case sim.OrderRoad:
		job = sim.JobRoad
	case sim.OrderHarvest:
		job = sim.JobHarvest
	default:
		site = sim.Tile{}
	}
	if q.Job == sim.JobAboard {
		q.At = t.At
	}
	if q.Job != job || q.Site != site {
		q.Job, q.Site, q.DoneAt = job, site, 0
	}
}

func (r *Referee) terms(job sim.Job) (takes sim.Tick, costs int32) {
	u := r.rules
	return [...]sim.Tick{0, 0, u.HarvestTime, u.WallTime, u.RoadTime, u.MineTime, u.BuildTime, u.RepairTime, u.CaptureTime}[job],
		[...]int32{0, 0, 0, u.WallCost, u.RoadCost, u.MineCost, u.BuildCost, u.RepairCost, 0}[job]
}

func (r *Referee) squads() {
	for i, harm := range r.boxHarm {
		if p := &r.was.Pillboxes[i]; harm > 0 && p.Health > 0 {
			if p.Health = max(p.Health-harm, 0); p.Health == 0 && r.happened(sim.EventLost, func(e *sim.Event) bool { return e.What == "pillbox" }) == nil {
				r.breach("the loss of a pillbox is told", "pillbox %d is dead", i)
			}
		}
	}
	for i := range r.is.Squads {
		want, is := r.was.Squads[i], &r.is.Squads[i]
		if want.Job == sim.JobAboard && is.Job == sim.JobAboard || !r.is.Tanks[i].Alive && !r.builds(is.Seat) {
			continue
		}
		stride, goal := r.rules.SquadSpeed/second, want.Site.Centre()
		if want.Job == sim.JobReturn {
			goal = r.is.Tanks[i].At
		}
		switch arrives := sim.Within(want.At, goal, stride); {
		case want.Job == sim.JobAboard, want.Men <= r.seats[i].men, want.Job == sim.JobReturn && arrives:
			want = squad{Seat: want.Seat}
		case want.DoneAt == 0 && arrives:
			takes, _ := r.terms(want.Job)
			want.At, want.DoneAt = goal, r.now+takes
		case want.DoneAt == 0:
			want.At = want.At.Along(sim.Bearing(want.At, goal), stride)
		case r.now >= want.DoneAt:
			r.finish(&want)
			want.Job, want.Site, want.DoneAt = sim.JobReturn, sim.Tile{}, 0
		}
		want.Men = is.Men // which the tank's accounts check
		expect(r, "a squad walks straight at squad_speed, works for its job's time, and comes back", "the squad of seat", int32(i), *is, want)
	}
}

func (r *Referee) builds(seat sim.Seat) bool {
	return r.happened(sim.EventBuilt, func(e *sim.Event) bool { return e.By == seat }) != nil
}

// mayWork judges a job by the truth.
func (r *Referee) mayWork(q *squad) bool {
	rules, ground, at := r.rules, r.terrain.At(q.Site), r.pillboxAt(q.Site)
	_, costs := r.terms(q.Job)
	material := r.was.Tanks[q.Seat].Material
	switch {
	case material < costs:
		return false
	case q.Job == sim.JobHarvest:
		return ground == sim.Forest && material < rules.MaterialMax
	case q.Job == sim.JobRepair:
		return at >= 0 && r.friends(q.Seat, r.was.Pillboxes[at].Owner) && r.was.Pillboxes[at].Health < rules.PillboxHealth
	case q.Job == sim.JobCapture:
		return at >= 0 && !r.friends(q.Seat, r.was.Pillboxes[at].Owner) && (r.was.Pillboxes[at].Owner == sim.NoSeat || r.was.Pillboxes[at].Health == 0)
	case at >= 0 || ground == sim.DepotFloor || ground == sim.Wall:
		return false
	case q.Job == sim.JobRoad:
		return ground != sim.Road && ground != sim.Bridge
	}
	for i, m := range r.was.Mines {
		if m.Live && m.At == q.Site && r.mineIsLive(i) {
			return false
		}
	}
	switch {
	case ground == sim.Water || ground == sim.Bridge && q.Job != sim.JobMine:
		return false
	case q.Job == sim.JobWall:
		return !slices.ContainsFunc(r.is.Tanks, func(t tank) bool { return t.Alive && t.At.Tile() == q.Site }) &&
			!slices.ContainsFunc(r.is.Pads, func(p sim.TruePad) bool { return p.At.Tile() == q.Site })
	case q.Job == sim.JobBuild:
		return len(r.was.Pillboxes) < sim.MaxPillboxes &&
			!slices.ContainsFunc(r.was.Pillboxes, func(p pillbox) bool { return sim.Within(p.At.Centre(), q.Site.Centre(), rules.PillboxSpacing-1) })
	}
	return true
}

func (r *Referee) finish(q *squad) {
	rules, l, at := r.rules, &r.seats[q.Seat], r.pillboxAt(q.Site)
	if !r.mayWork(q) || q.Job == sim.JobMine && len(r.was.Mines) >= sim.MaxMines && !r.builds(q.Seat) {
		if !r.refused(q.Seat) {
			r.breach("a job that cannot be done is refused", "seat %d's %v at %v, on %v, was not", q.Seat, q.Job, q.Site, r.terrain.At(q.Site))
		}
		return
	}
	if q.Job != sim.JobCapture && !r.builds(q.Seat) {
		r.breach("a job that can be done is, and is told", "seat %d's %v at %v was not", q.Seat, q.Job, q.Site)
	}
	_, costs := r.terms(q.Job)
	l.material -= costs
	switch q.Job {
	case sim.JobHarvest:
		has := r.was.Tanks[q.Seat].Material
		l.material = filled(has, rules.HarvestYield, rules.MaterialMax) - has
		r.terrain.Set(q.Site, sim.Grass)
	case sim.JobWall:
		r.terrain.Set(q.Site, sim.Wall)
	case sim.JobRoad:
		r.terrain.Set(q.Site, map[bool]sim.Terrain{false: sim.Road, true: sim.Bridge}[r.terrain.At(q.Site) == sim.Water])
	case sim.JobMine:
		if !slices.ContainsFunc(r.is.Mines, func(m sim.TrueMine) bool { return m.Live && m.At == q.Site && m.Owner == q.Seat && m.Known.Has(q.Seat) }) {
			r.breach("a job that can be done is, and is told", "seat %d has no mine at %v", q.Seat, q.Site)
		}
		r.was.Mines = append(r.was.Mines, sim.TrueMine{MineView: sim.MineView{At: q.Site, Owner: q.Seat}, Live: true})
	case sim.JobBuild:
		r.was.Pillboxes = append(r.was.Pillboxes, pillbox{At: q.Site, Owner: q.Seat, Health: rules.PillboxHealth, Shells: rules.PillboxShells})
	case sim.JobRepair:
		r.was.Pillboxes[at].Health = rules.PillboxHealth
	default:
		p := &r.was.Pillboxes[at]
		r.captured(q.Seat, p.Owner)
		if p.Owner = q.Seat; p.Health == 0 {
			p.Health = max(part(rules.PillboxHealth, rules.PillboxRevived), 1)
		}
	}
}

func (r *Referee) pillboxes() {
	rules := r.rules
	expect(r, "only a squad builds a pillbox, and none is ever removed", "the map at tick", int32(r.now), len(r.is.Pillboxes), len(r.was.Pillboxes))
	for len(r.idle) < len(r.is.Pillboxes) {
		r.idle = append(r.idle, 0)
	}
	for i := range min(len(r.is.Pillboxes), len(r.was.Pillboxes)) {
		want, is := &r.was.Pillboxes[i], &r.is.Pillboxes[i]
		if want.Shells < rules.PillboxShells && r.now >= want.RefillAt {
			want.Shells, want.RefillAt = want.Shells+1, r.now+rules.PillboxRefill
		}
		ready := want.Health > 0 && want.Shells > 0 && r.now >= want.LoadedAt
		if ready && is.LoadedAt != want.LoadedAt {
			if want.Shells >= rules.PillboxShells {
				want.RefillAt = r.now + rules.PillboxRefill
			}
			want.Shells, want.LoadedAt, r.idle[i] = want.Shells-1, r.now+rules.PillboxReload, 0
		} else if (int(r.now)+i)%32 == 0 {
			r.holdsFire(i, ready)
		}
		if *is != *want {
			r.mismatch("a pillbox takes its damage, fires each pillbox_reload at most, and regains a shell each pillbox_refill", "pillbox", int32(i), *is, *want)
		}
	}
	for i := range r.is.Shells {
		if s := &r.is.Shells[i]; s.Weapon == sim.WeaponPillbox && s.FiredAt == r.now {
			at := r.pillboxAt(s.From.Tile())
			if at < 0 || r.is.Pillboxes[at].LoadedAt != r.now+rules.PillboxReload || !r.isTarget(&r.is.Pillboxes[at], &r.is.Tanks[s.Target]) {
				r.breach("a pillbox shoots a hostile tank that it sees within pillbox_range", "one at %v shoots at seat %d, at %v", s.From, s.Target, s.Aim)
			}
		}
	}
}

func (r *Referee) isTarget(p *pillbox, t *tank) bool {
	from := p.At.Centre()
	return near(from, t.At, r.rules.PillboxRange) && t.Alive && r.exposed(t.Seat, p.Owner, sim.WeaponPillbox) && (!r.inThicket(t.At.Tile()) || sim.Within(from, t.At, r.rules.HideRange))
}

func (r *Referee) inThicket(t sim.Tile) bool {
	forest := func(dx, dy int32) bool { return r.terrain.At(sim.Tile{X: t.X + dx, Y: t.Y + dy}) == sim.Forest }
	for corner := int32(0); forest(0, 0) && corner < 4; corner++ {
		if dx, dy := corner%2*2-1, corner/2*2-1; forest(dx, 0) && forest(0, dy) && forest(dx, dy) {
			return true
		}
	}
	return false
}

// holdsFire finds a pillbox that has had a target at three looks in a row, and has not fired between them.
func (r *Referee) holdsFire(i int, ready bool) {
	p, target := &r.is.Pillboxes[i], false
	at := p.At.Centre()
	for j, tanks, reach := 0, r.is.Tanks, r.rules.PillboxRange; ready && !target && j < len(tanks); j++ {
		target = near(at, tanks[j].At, reach) && r.isTarget(p, &tanks[j])
	}
	for j, drones, reach := 0, r.is.Drones, r.rules.PillboxDroneRange-sim.OneTile; ready && !target && j < len(drones); j++ {
		d := &drones[j]
		target = near(at, d.At, reach) && d.Owner != p.Owner && !r.friends(d.Owner, p.Owner)
	}
	if r.idle[i]++; !target {
		r.idle[i] = 0
	} else if r.idle[i] > 2 {
		r.breach("a loaded pillbox fires at a hostile tank or drone in range", "pillbox %d, at %v, has held its fire for three seconds", i, p.At)
	}
}
