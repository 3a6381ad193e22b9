package sim

import "github.com/treadlab/treadlab/game/internal/field"

// A squad walks in a straight line over any terrain.
type squad struct {
	Seat   Seat
	Men    int32
	Job    Job
	At     Point // while on foot
	Site   Tile
	DoneAt Tick // 0 until it is at work
}

func (s *squad) Walk(w *field.Walker) {
	walkOwnSeat(w, &s.Seat)
	walkAmount(w, "men", &s.Men)
	field.Enum(w, "job", &s.Job, jobNames)
	s.At.Walk(w)
	field.Group(w, "site", &s.Site)
	field.Int(w, "done_at", &s.DoneAt)
}

// Terms gives the time that a job takes and the material that it costs.
func (r *Rules) Terms(job Job) (Tick, int32) {
	switch job {
	case JobHarvest:
		return r.HarvestTime, 0
	case JobWall:
		return r.WallTime, r.WallCost
	case JobRoad:
		return r.RoadTime, r.RoadCost
	case JobMine:
		return r.MineTime, r.MineCost
	case JobBuild:
		return r.BuildTime, r.BuildCost
	case JobRepair:
		return r.RepairTime, r.RepairCost
	case JobCapture:
		return r.CaptureTime, 0
	}
	return 0, 0
}

// jobOrders has the order that asks for each job.
var jobOrders = [...]OrderKind{
	JobAboard: OrderReturn, JobReturn: OrderReturn, JobHarvest: OrderHarvest, JobWall: OrderWall, JobRoad: OrderRoad,
	JobMine: OrderMine, JobBuild: OrderPillbox, JobRepair: OrderPillbox, JobCapture: OrderCapture,
}

// jobOf is the job that a squad order asks for.
func jobOf(o *Order, v *View) Job {
	if o.Kind == OrderPillbox && v.pillboxAt(o.At.Tile()) != nil {
		return JobRepair
	}
	job := JobReturn
	for jobOrders[job] != o.Kind {
		job++
	}
	return job
}

func (w *World) sendSquad(t *tank, job Job, site Tile) {
	s := &w.squads[t.Seat]
	if s.Job == JobAboard {
		s.At = t.At
	}
	if job == JobReturn {
		site = Tile{}
	}
	if s.Job != job || s.Site != site {
		s.Job, s.Site, s.DoneAt = job, site, 0
	}
}

func (w *World) workSquads() {
	for i := range w.seated() {
		switch s := &w.squads[i]; {
		case s.Job == JobAboard:
		case s.Job == JobReturn:
			if w.march(s, w.tanks[i].At) {
				*s = squad{Seat: s.Seat, Men: s.Men}
			}
		case s.DoneAt == 0:
			if w.march(s, s.Site.Centre()) {
				takes, _ := w.rules.Terms(s.Job)
				s.DoneAt = w.match.Tick + takes
			}
		case w.match.Tick >= s.DoneAt:
			w.finishJob(s)
			w.sendSquad(&w.tanks[i], JobReturn, Tile{})
		}
	}
}

// march moves a squad toward a point, and reports whether it got there.
func (w *World) march(s *squad, to Point) bool {
	step := w.rules.SquadSpeed / TicksPerSecond
	if Within(s.At, to, step) {
		s.At = to
		return true
	}
	s.At = s.At.Along(Bearing(s.At, to), step)
	return false
}

// finishJob judges the job again, by the truth this time, and pays for it only
// if it can be done.
func (w *World) finishJob(s *squad) {
	t, truth := &w.tanks[s.Seat], w.siteView(s.Seat)
	why := jobObjection(s.Job, s.Site, truth, &w.terrain, &w.settings)
	if why == "" {
		why = w.build(t, s.Job, s.Site, truth)
	}
	if why != "" {
		o := Order{Seat: s.Seat, Kind: jobOrders[s.Job], At: s.Site.Centre()}
		w.refuse(&o, explain(&o, truth, &w.terrain, why))
		return
	}
	_, cost := w.rules.Terms(s.Job)
	t.Material -= cost
	if s.Job != JobCapture {
		w.tellAt(Only(s.Seat), s.Site.Centre(), onGround, Event{Kind: EventBuilt, By: s.Seat, Target: NoSeat, What: s.Job.String()})
	}
}

// siteView is a seat's view with all that stands on the ground as it really is.
func (w *World) siteView(seat Seat) *View {
	v := w.viewOf(seat)
	v.Pillboxes, v.Mines, v.Tanks = w.truePillboxes(v.Pillboxes), v.Mines[:0], v.Tanks[:0]
	for i := range w.mines {
		if w.mines[i].Live {
			v.Mines = append(v.Mines, w.mines[i].MineView)
		}
	}
	for i := range w.seated() {
		w.tanks[i].show(added(&v.Tanks))
	}
	return v
}

func (w *World) build(t *tank, job Job, site Tile, truth *View) string {
	switch job {
	case JobHarvest:
		w.setTerrain(site, Grass)
		topUp(&t.Material, w.rules.HarvestYield, w.rules.MaterialMax)
	case JobWall:
		w.setTerrain(site, Wall)
	case JobRoad:
		w.setTerrain(site, paved(w.terrain.At(site)))
	case JobMine:
		return w.layMine(site, t.Seat)
	case JobBuild:
		return w.placePillbox(site, t.Seat)
	case JobRepair:
		i := int(truth.pillboxAt(site).ID)
		w.changePillbox(i, w.pillboxes[i].Owner, w.rules.PillboxHealth, w.team(t.Seat))
	case JobCapture:
		w.capturePillbox(int(truth.pillboxAt(site).ID), t.Seat)
	}
	return ""
}

func (w *World) loseMen(s *squad, by Seat, men int32) {
	if men = min(men, s.Men); men == 0 {
		return
	}
	w.tellAt(Only(s.Seat), s.At, onGround,
		Event{Kind: EventLost, By: by, Target: s.Seat, Weapon: WeaponIndirect, Amount: men, What: "men"})
	if s.Men -= men; s.Men == 0 {
		*s = squad{Seat: s.Seat}
	}
}
