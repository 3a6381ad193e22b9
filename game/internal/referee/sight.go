package referee

import (
	"bytes"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// sight checks that a seat's view lacks nothing that it sees, and has it as it is. The fog audit checks the other way.
func (r *Referee) sight(seat sim.Seat) {
	const rule = "a seat sees all that is in its side's sight, as it is"
	v, is := &r.view, &r.is
	r.world.View(seat, v)
	if err := r.world.Audit(v); err != nil {
		r.breach("a seat sees nothing outside its side's sight", "seat %d: %v", seat, err)
	}
	eyes := r.world.Sight(seat)
	expect(r, rule, "the eyes of seat", int32(seat), len(v.Eyes), len(eyes.Eyes()))
	lacks := func(what string, at sim.Point) {
		r.breach(rule, "seat %d's view lacks the %s at %v, or has it wrong", seat, what, at)
	}
	for i := range is.Tanks {
		t, q := &is.Tanks[i], &is.Squads[i]
		want := sim.TankView{Seat: t.Seat, At: t.At, Heading: t.Heading, Turret: t.Turret, Speed: t.Speed, Armor: t.Armor}
		if !t.Alive {
			want.Wreck, want.DiedAt = true, t.DiedAt
		}
		if listed := slices.Contains(v.Tanks, want); (t.Alive || r.depth(t, second/2) < r.rules.WreckBuried) && eyes.Tank(t.At) && !listed {
			lacks("tank", t.At)
		} else if !t.Alive && listed && r.depth(t, -second/2) > r.rules.WreckBuried {
			r.breach("a wreck sinks by wreck_sink, and is gone at wreck_buried", "seat %d's is still there after %v", i, (r.now - t.DiedAt).Duration())
		}
		if q.Job != sim.JobAboard && eyes.Ground(q.At) && !slices.Contains(v.Squads, sim.SquadView{Owner: q.Seat, At: q.At, Men: q.Men, Working: q.DoneAt != 0}) {
			lacks("squad", q.At)
		}
		if s := &is.Scores[i]; v.Roster[i] != (sim.Standing{Name: s.Name, Pilot: s.Pilot, Alive: t.Alive, Score: s.Score, Kills: s.Kills, Deaths: t.Deaths, GraceUntil: t.GraceUntil}) {
			lacks("standing of the tank", t.At)
		}
	}
	r.seesAir(seat, &eyes, lacks)
	r.seesWorks(seat, &eyes, lacks)
	r.seesSkirmish(seat, &eyes)
	t, q := &is.Tanks[seat], &is.Squads[seat]
	own := &v.Own
	if own.Alive != t.Alive || own.Armor != t.Armor || own.Shells != t.Shells || own.Fuel != t.Fuel || own.Material != t.Material || own.Bay != t.Bay || own.Bubble != t.Bubble ||
		own.LoadedAt != t.LoadedAt || own.Warning != t.Warning || own.HitAt != t.HitAt || own.Men != q.Men || own.Job != q.Job || own.JobAt != q.Site || own.JobDoneAt != q.DoneAt {
		lacks("stores of its own tank", t.At)
	}
}

// depth is how far a wreck will have sunk after some more ticks.
func (r *Referee) depth(t *tank, more sim.Tick) sim.Dist {
	age := int64(max(r.now+more-t.DiedAt, 0))
	return sim.Dist(min(int64(r.rules.WreckSink)*age*age/(second*second), 1<<30))
}

func (r *Referee) seesAir(seat sim.Seat, eyes *sim.Sight, lacks func(string, sim.Point)) {
	for i := range r.is.Drones {
		d := &r.is.Drones[i]
		want := sim.DroneView{ID: d.ID, Owner: d.Owner, Kind: d.Kind, At: d.At, Heading: d.Heading}
		if d.Owner == seat {
			want.Task, want.Link, want.EmptyAt = d.Task, r.link(d, r.is.Tanks[seat].At), d.EmptyAt
		}
		if (d.Owner == seat || eyes.Air(d.At)) && !slices.Contains(r.view.Drones, want) {
			lacks("drone", d.At)
		}
	}
	for i := range r.is.Shells {
		s := &r.is.Shells[i]
		ours := s.Weapon != sim.WeaponPillbox && r.friends(s.Owner, seat)
		if (ours || eyes.Air(s.At)) && !slices.ContainsFunc(r.view.Shells, func(v sim.ShellView) bool {
			return v.ID == s.ID && v.At == s.At && v.Ours == ours && (!ours || v.Aim == s.Aim && v.LandsAt == s.LandsAt && v.Spotted == s.Spotted)
		}) {
			lacks("shell", s.At)
		}
	}
}

func (r *Referee) seesWorks(seat sim.Seat, eyes *sim.Sight, lacks func(string, sim.Point)) {
	v, is := &r.view, &r.is
	for i, p := range is.Pillboxes {
		if eyes.Ground(p.At.Centre()) && !slices.Contains(v.Pillboxes, sim.PillboxView{ID: sim.ID(i), At: p.At, Owner: p.Owner, Health: p.Health}) {
			lacks("pillbox", p.At.Centre())
		}
	}
	for i, d := range is.Depots {
		if eyes.Ground(d.At.Centre()) && v.Depots[i] != d || r.friends(seat, d.Owner) != r.friends(seat, v.Depots[i].Owner) {
			lacks("depot", d.At.Centre())
		}
	}
	t, q := &is.Tanks[seat], &is.Squads[seat]
	for _, m := range is.Mines {
		at, reach := m.At.Centre(), r.rules.MineSight
		found := r.friends(m.Owner, seat) || t.Alive && near(t.At, at, reach) || q.Job != sim.JobAboard && near(q.At, at, reach)
		if m.Live && found && !slices.Contains(v.Mines, m.MineView) || !m.Live && m.Known.Has(seat) && eyes.Ground(at) {
			lacks("mine", at)
		}
	}
	known := r.world.Known(seat)
	for _, eye := range eyes.Eyes() {
		centre, reach := eye.At.Tile(), int32(eye.Range/sim.OneTile)
		west, east := max(centre.X-reach, 0), min(centre.X+reach+1, sim.MapSize)
		for y := max(centre.Y-reach, 0); y < min(centre.Y+reach+1, sim.MapSize) && west < east; y++ {
			for x := west; x < east && !bytes.Equal(known[y*sim.MapSize+x:y*sim.MapSize+east], is.Terrain[y*sim.MapSize+x:y*sim.MapSize+east]); x++ {
				if tile := (sim.Tile{X: x, Y: y}); known.At(tile) != is.Terrain.At(tile) && eyes.Ground(tile.Centre()) {
					lacks("terrain", tile.Centre())
				}
			}
		}
	}
}
