package referee

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// A harm is damage that a tank is due in this tick.
type harm struct {
	target, by sim.Seat
	weapon     sim.Weapon
	amount     int32
}

// exposed reports whether a weapon may harm a seat's tank or squad.
func (r *Referee) exposed(seat, by sim.Seat, weapon sim.Weapon) bool {
	graceHolds := weapon == sim.WeaponPillbox || weapon == sim.WeaponSwarm || by != sim.NoSeat && r.was.Scores[by].Pilot == sim.PilotBot
	return r.was.Tanks[seat].Alive && !r.friends(seat, by) && (!graceHolds || r.now >= r.was.Tanks[seat].GraceUntil) &&
		r.now >= r.was.Skirmish.ShieldUntil[seat]
}

func (r *Referee) hurt(seat, by sim.Seat, weapon sim.Weapon, amount int32) {
	if amount > 0 && r.exposed(seat, by, weapon) {
		r.harm = append(r.harm, harm{seat, by, weapon, amount})
	}
}

func (r *Referee) hurtPillbox(i int, by sim.Seat, amount int32) {
	for len(r.boxHarm) <= i {
		r.boxHarm = append(r.boxHarm, 0)
	}
	if !r.friends(by, r.was.Pillboxes[i].Owner) {
		r.boxHarm[i] += amount
	}
}

// burst harms what is within a radius, less toward its edge.
func (r *Referee) burst(at sim.Point, by sim.Seat, weapon sim.Weapon, radius sim.Dist, centre, edge int32) {
	amount := func(p sim.Point) int32 { return centre - (centre-edge)*int32(sim.Distance(at, p))/int32(radius) }
	for i := range r.is.Tanks {
		if p := r.is.Tanks[i].At; near(at, p, radius) {
			r.hurt(sim.Seat(i), by, weapon, amount(p))
		}
	}
	for i := range r.was.Pillboxes {
		if p := r.was.Pillboxes[i].At.Centre(); near(at, p, radius) {
			r.hurtPillbox(i, by, amount(p))
		}
	}
}

// damage takes the harm that a tank is due from its copy, and checks its hits and its death.
func (r *Referee) damage(was, is *tank) {
	seat := int32(is.Seat)
	due, told := int32(0), int32(0)
	for _, h := range r.harm {
		if h.target == is.Seat {
			due += h.amount
		}
	}
	for i := range r.is.News {
		e := &r.is.News[i].Event
		if e.Target != is.Seat || e.Kind != sim.EventHit && e.Kind != sim.EventDestroyed {
			continue
		}
		if !slices.ContainsFunc(r.harm, func(h harm) bool { return h.target == e.Target && h.by == e.By && h.weapon == e.Weapon }) {
			r.breach("a tank is hit only by a hostile weapon that reaches it, and grace and a shield spare it", "seat %d is %v by seat %d's %v", seat, e.Kind, e.By, e.Weapon)
		}
		if e.Kind == sim.EventHit {
			told += e.Amount
		} else if e.By != sim.NoSeat {
			r.seats[e.By].kills++
			r.seats[e.By].score += r.rules.ScoreKill
		}
	}
	expect(r, "each weapon does its own damage", "the hits on seat", seat, told, min(due, was.Armor))
	died := due > 0 && due >= was.Armor
	if was.Armor -= due; due > 0 {
		expect(r, "a tank knows when it was hit", "seat", seat, is.HitAt, r.now)
	}
	expect(r, "a tank dies when its armor is gone, and comes back only by a drop", "the life of seat", seat, is.Alive, was.Alive && !died)
	if died {
		was.Deaths, was.DiedAt = was.Deaths+1, r.now
		if r.is.Squads[seat].Job != sim.JobAboard || r.happened(sim.EventDestroyed, func(e *sim.Event) bool { return e.Target == is.Seat }) == nil {
			r.breach("a death is told, and takes the squad with it", "seat %d has died, and its squad is %+v", seat, r.is.Squads[seat])
		}
	}
	expect(r, "each death counts once", "seat", seat, is.Deaths, was.Deaths)
	expect(r, "each death counts once", "the latest death of seat", seat, is.DiedAt, was.DiedAt)
}

func (r *Referee) mines() {
	var columns, rows [sim.MapSize]bool // that have a tank
	for i := range r.is.Tanks {
		if at := r.is.Tanks[i].At; at.OnMap() {
			columns[uint32(at.X)/uint32(sim.OneTile)], rows[uint32(at.Y)/uint32(sim.OneTile)] = true, true
		}
	}
	for i := range r.was.Mines {
		m := &r.was.Mines[i]
		if !m.Live {
			continue
		}
		if i < len(r.is.Mines) && r.is.Mines[i] == *m || r.mineIsLive(i) {
			for j := 0; rows[m.At.Y] && columns[m.At.X] && j < len(r.is.Tanks); j++ {
				if t := &r.is.Tanks[j]; t.Alive && t.At.Tile() == m.At && r.exposed(t.Seat, m.Owner, sim.WeaponMine) {
					r.breach("a mine goes off under a hostile tank", "seat %d is on seat %d's at %v", t.Seat, m.Owner, m.At)
				}
			}
			continue
		}
		r.detonate(m)
	}
}

// mineIsLive reports whether a mine of the copy still is.
func (r *Referee) mineIsLive(i int) bool {
	was := r.was.Mines[i].MineView
	if i < len(r.is.Mines) && r.is.Mines[i].MineView == was && r.is.Mines[i].Live {
		return true
	}
	return slices.ContainsFunc(r.is.Mines, func(m sim.TrueMine) bool { return m.Live && m.MineView == was })
}

func (r *Referee) detonate(m *sim.TrueMine) {
	tripped := false
	for i := range r.is.Tanks {
		if t := &r.is.Tanks[i]; t.At.Tile() == m.At {
			tripped = tripped || r.exposed(t.Seat, m.Owner, sim.WeaponMine)
			r.hurt(t.Seat, m.Owner, sim.WeaponMine, r.rules.MineDamage)
		} else if sim.Within(t.At, m.At.Centre(), r.rules.MineRadius) {
			r.hurt(t.Seat, m.Owner, sim.WeaponMine, r.rules.MineSplash)
		}
	}
	for i, next := range r.was.Mines {
		if !next.Live || next.At == m.At || max(size(next.At.X-m.At.X), size(next.At.Y-m.At.Y)) > 1 {
			continue
		}
		if tripped = true; r.mineIsLive(i) {
			r.breach("a mine sets off those next to it", "the one at %v has left the one at %v", m.At, next.At)
		}
	}
	if !tripped {
		r.breach("a mine goes off only under a hostile tank, or next to one that does", "seat %d's at %v has gone", m.Owner, m.At)
	}
}
