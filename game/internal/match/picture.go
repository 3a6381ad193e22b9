package match

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

const (
	// drawBehind is how far behind the newest snapshot a client draws the others,
	// so that it has one on either side of them.
	drawBehind = snapshotEvery * sim.TickTime
	// coastFor is how long things move on when a snapshot is late.
	coastFor = 200 * time.Millisecond
	// leap is a move between snapshots that no driving or flying explains.
	leap = 15 * sim.OneTile // a second
)

// A share is how far along a move is. It may be past the end.
type share struct{ num, den int32 }

func (s share) point(a, b sim.Point) sim.Point { return sim.Lerp(a, b, s.num, s.den) }

func (s share) angle(a, b sim.Angle) sim.Angle {
	return (a + sim.Angle(int64(a.TurnTo(b))*int64(min(s.num, s.den))/int64(s.den))).Wrap()
}

// Picture gives the newest snapshot with everything where it is to be drawn
// now, and the match's time in it. The view lasts until the next call.
func (p *Player) Picture(now time.Duration) (*sim.View, time.Duration) {
	v, at := &p.picture, p.drawOthers(now)
	if !v.Own.Alive || v.Outcome.Over {
		return v, at
	}
	hull := p.predict(now)
	for i := range v.Tanks {
		if t := &v.Tanks[i]; t.Seat == v.Seat {
			if was := &p.View.Tanks[i]; was.Turret == was.Heading { // it holds no aim
				t.Turret = hull.Heading
			}
			t.At, t.Heading, t.Speed = hull.At, hull.Heading, hull.Speed
		}
	}
	for i := range v.Eyes {
		if e := &v.Eyes[i]; !e.Drone && p.View.Eyes[i].At == v.Own.Hull.At {
			e.At = hull.At
		}
	}
	v.Own.Hull = hull
	return v, at
}

// Drawn gives the seats whose tanks are drawn alive now, and as wrecks.
func (p *Player) Drawn(now time.Duration) (alive, wrecks sim.SeatSet) {
	p.picture.Tanks = append(p.picture.Tanks[:0], p.View.Tanks...)
	part, _ := p.moment(now)
	p.drawTanks(part)
	for i := range p.picture.Tanks {
		alive |= sim.Only(p.picture.Tanks[i].Seat)
	}
	wrecks = wrecksIn(p.picture.Tanks)
	return alive &^ wrecks, wrecks
}

// moment is the time at which the others are drawn, and its place between the
// two newest snapshots.
func (p *Player) moment(now time.Duration) (share, time.Duration) {
	from, to, at := p.before.Tick.Duration(), p.View.Tick.Duration(), p.clock.at(now)
	if p.path == nil {
		return share{1, 1}, to
	}
	if _, remote := p.path.lag(); remote {
		at -= drawBehind
	}
	if to == from || to-from > time.Second || p.View.Outcome.Over {
		return share{1, 1}, min(at, to+coastFor)
	}
	at = min(max(at, from), to+coastFor)
	return share{int32((at - from) / time.Microsecond), int32((to - from) / time.Microsecond)}, at
}

// drawOthers fills the picture. What is in it, and whether a tank is a wreck,
// follow from the newest snapshot alone; the one before only moves things.
func (p *Player) drawOthers(now time.Duration) time.Duration {
	v, old := &p.picture, p.before
	p.View.Copy(v)
	part, at := p.moment(now)
	p.drawTanks(part)
	for i := range v.Drones {
		d := &v.Drones[i]
		if j := slices.IndexFunc(old.Drones, func(o sim.DroneView) bool { return o.ID == d.ID }); j >= 0 {
			d.At, d.Heading = part.point(old.Drones[j].At, d.At), part.angle(old.Drones[j].Heading, d.Heading)
		}
	}
	for i := range v.Shells {
		s := &v.Shells[i]
		if j := slices.IndexFunc(old.Shells, func(o sim.ShellView) bool { return o.ID == s.ID }); j >= 0 {
			s.At = part.point(old.Shells[j].At, s.At)
		}
	}
	for i := range v.Squads {
		s := &v.Squads[i]
		if j := slices.IndexFunc(old.Squads, func(o sim.SquadView) bool { return o.Owner == s.Owner }); j >= 0 {
			s.At = part.point(old.Squads[j].At, s.At)
		}
	}
	// Eyes have no names, but keep their order while none opens or shuts.
	for i := 0; i < len(v.Eyes) && len(v.Eyes) == len(old.Eyes); i++ {
		if e := &v.Eyes[i]; e.Range == old.Eyes[i].Range && p.moved(old.Eyes[i].At, e.At) {
			e.At = part.point(old.Eyes[i].At, e.At)
		}
	}
	return at
}

func (p *Player) drawTanks(part share) {
	for i := range p.picture.Tanks {
		t := &p.picture.Tanks[i]
		j := slices.IndexFunc(p.before.Tanks, func(o sim.TankView) bool { return o.Seat == t.Seat })
		if j < 0 || t.Wreck || p.before.Tanks[j].Wreck || !p.moved(p.before.Tanks[j].At, t.At) {
			continue
		}
		old := &p.before.Tanks[j]
		t.At, t.Heading, t.Turret = part.point(old.At, t.At), part.angle(old.Heading, t.Heading), part.angle(old.Turret, t.Turret)
	}
}

// moved reports whether a thing can have gone from a to b between the two
// newest snapshots, and was not put there.
func (p *Player) moved(a, b sim.Point) bool {
	return sim.Within(a, b, leap/sim.TicksPerSecond*sim.Dist(min(p.View.Tick-p.before.Tick, sim.TicksPerSecond)))
}
