package inspect

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// A film is a run of pictures, a tick apart.
type film struct {
	left  int
	taken int
	at    time.Duration
	// picture is the last one, and clock its time. newest and older are the two latest snapshots that were seen.
	picture, newest, older sim.View
	clock                  time.Duration
	lead                   sim.Tick
	orders                 int
	// steady counts pictures since the own tank last had an order or a surprise.
	steady int
	// Of the things that are on the move, one has stood still in this picture; one has moved.
	stood, moved bool
	stutters     int
}

// Film has the next pictures checked.
func (in *Inspector) Film(pictures int) {
	if in.film.left == 0 {
		in.film.taken = 0
	}
	in.film.left = max(in.film.left, pictures)
}

func (in *Inspector) checkMotion(roundTrip time.Duration) {
	p, f, now := in.Node.Player, &in.film, *in.Now
	is, clock := p.Picture(now)
	orders, inFlight := p.OrderCounts()
	if f.left--; now-f.at > sim.TickTime*11/10 || p.View.Tick < f.newest.Tick || p.View.Outcome.Over || p.Seat() != f.newest.Seat {
		f.taken = 0
	}
	if f.steady++; f.taken == 0 || orders != f.orders || !p.Answered() || p.View.Own.Nudges != f.newest.Own.Nudges {
		f.steady = 0
	}
	ticks := p.View.Tick - f.newest.Tick
	if f.taken == 0 || ticks > 0 {
		f.newest, f.older = f.older, f.newest
		if p.View.Copy(&f.newest); f.taken == 0 {
			p.View.Copy(&f.older)
		}
	}
	if inFlight == 0 && p.Answered() && is.Own.Alive {
		in.atRest(is)
	}
	if f.taken > 0 && !in.Spoilt {
		in.others(is, roundTrip >= 0)
		in.own(is, roundTrip)
		in.timely(clock, roundTrip)
	}
	is.Copy(&f.picture)
	f.taken, f.at, f.clock, f.lead, f.orders = f.taken+1, now, clock, p.Lead(now), orders
}

func goal(h *sim.Hull) sim.Tile {
	if len(h.Route) == 0 {
		return sim.Tile{X: -1}
	}
	return h.Route[len(h.Route)-1]
}

// atRest checks that prediction makes nothing up once every order has been answered.
func (in *Inspector) atRest(is *sim.View) {
	drawn, truth := &is.Own.Hull, &in.Node.Player.View.Own.Hull
	if len(truth.Route) == 0 && (drawn.At != truth.At || drawn.Heading != truth.Heading) || len(drawn.Route) > 0 && goal(drawn) != goal(truth) {
		in.breach("motion", "with every order answered, the own tank is drawn on the host's route, and at rest where the host has it", "at tick %d it is drawn as %+v, and is %+v", is.Tick, *drawn, *truth)
	}
}

func tankOf(v *sim.View, seat sim.Seat) *sim.TankView {
	if i := slices.IndexFunc(v.Tanks, func(t sim.TankView) bool { return t.Seat == seat && !t.Wreck }); i >= 0 {
		return &v.Tanks[i]
	}
	return nil
}

func droneOf(v *sim.View, id sim.ID) *sim.DroneView {
	if i := slices.IndexFunc(v.Drones, func(d sim.DroneView) bool { return d.ID == id }); i >= 0 {
		return &v.Drones[i]
	}
	return nil
}

// A move is one thing's places in the last two pictures, and in the last two snapshots.
type move struct {
	what                   string
	id                     int32
	was, is, older, newest sim.Point
	speed                  sim.Dist
}

func (in *Inspector) others(is *sim.View, calm bool) {
	f, r := &in.film, &in.Node.Player.Settings.Rules
	if f.newest.Tick-f.older.Tick != in.Node.Player.Gap() { // it has had a snapshot that this did not see
		return
	}
	for _, t := range is.Tanks {
		was, older, newest := tankOf(&f.picture, t.Seat), tankOf(&f.older, t.Seat), tankOf(&f.newest, t.Seat)
		if t.Seat != is.Seat && was != nil && older != nil && newest != nil && f.older.Roster[t.Seat].Deaths == f.newest.Roster[t.Seat].Deaths {
			in.moves(move{"tank", int32(t.Seat), was.At, t.At, older.At, newest.At, topSpeed(r)}, calm)
			in.turns("tank", int32(t.Seat), t.Heading, older.Heading, newest.Heading)
			in.turns("turret", int32(t.Seat), t.Turret, older.Turret, newest.Turret)
		}
	}
	for _, d := range is.Drones {
		if was, older, newest := droneOf(&f.picture, d.ID), droneOf(&f.older, d.ID), droneOf(&f.newest, d.ID); was != nil && older != nil && newest != nil {
			in.moves(move{"drone", int32(d.ID), was.At, d.At, older.At, newest.At, r.Drones[d.Kind].Speed}, calm)
			in.turns("drone", int32(d.ID), d.Heading, older.Heading, newest.Heading)
		}
	}
	for _, s := range is.Shells {
		at := func(v *sim.View) (sim.Point, bool) {
			i := slices.IndexFunc(v.Shells, func(other sim.ShellView) bool { return other.ID == s.ID })
			if i < 0 {
				return sim.Point{}, false
			}
			return v.Shells[i].At, true
		}
		was, drawn := at(&f.picture)
		if older, known := at(&f.older); drawn && known {
			newest, _ := at(&f.newest)
			in.moves(move{"shell", int32(s.ID), was, s.At, older, newest, 2 * max(r.DirectSpeed, r.IndirectSpeed)}, calm && s.FiredAt > 0 && s.FiredAt < is.Tick-6)
		}
	}
}

func (in *Inspector) moves(m move, calm bool) {
	f := &in.film
	gap := sim.Dist(f.newest.Tick - f.older.Tick)
	if gap == 0 || gap > sim.TicksPerSecond {
		return
	}
	// It may coast on for a fifth of a second while a snapshot is late.
	way := sim.Distance(m.older, m.newest)
	if ahead := sim.Lerp(m.older, m.newest, int32(gap+4), int32(gap)); sim.Distance(m.older, m.is)+sim.Distance(m.is, ahead) > sim.Distance(m.older, ahead)+8 {
		in.breach("motion", "others are drawn on the way from one snapshot to the next, and come to rest where they are", "%s %d is drawn at %v, and has gone from %v to %v", m.what, m.id, m.is, m.older, m.newest)
	}
	moved := sim.Distance(m.was, m.is)
	// A host draws up to a tick ahead, so there a thing that turns round moves by three ticks' worth.
	if calm && f.taken > 4 && moved > m.speed*max(4-gap, 2)/sim.TicksPerSecond+20 {
		in.breach("motion", "on a good link nothing jumps", "%s %d, with a speed of %d, is drawn at %v and then at %v, and has gone from %v to %v in %d ticks", m.what, m.id, m.speed, m.was, m.is, m.older, m.newest, gap)
	}
	if stride := way / gap; calm && stride > 100 {
		f.stood, f.moved = f.stood || moved < stride/8, f.moved || moved >= stride/8
	}
}

func (in *Inspector) turns(what string, id int32, drawn, from, to sim.Angle) {
	size := func(a sim.Angle) sim.Angle { return max(a, -a) }
	if size(from.TurnTo(drawn))+size(drawn.TurnTo(to)) > size(from.TurnTo(to))+4 {
		in.breach("motion", "things turn the short way, from one snapshot to the next", "%s %d is drawn at the angle %d, and has turned from %d to %d", what, id, drawn, from, to)
	}
}

func (in *Inspector) own(is *sim.View, roundTrip time.Duration) {
	f, r := &in.film, &in.Node.Player.Settings.Rules
	was, now := &f.picture.Own, &is.Own
	if roundTrip < 0 || f.steady < 3 || !was.Alive || !now.Alive || now.Fuel == 0 {
		return
	}
	moved, turned := sim.Distance(was.Hull.At, now.Hull.At), was.Hull.Heading.TurnTo(now.Hull.Heading)
	least := min(was.Hull.Speed, now.Hull.Speed) / sim.TicksPerSecond / 5
	if moved > topSpeed(r)*3/2/sim.TicksPerSecond+60 || moved < least || max(turned, -turned) > r.TankTurn*3/2/sim.TicksPerSecond+2 {
		in.breach("motion", "on a good link the own tank moves and turns smoothly, no faster than the rules allow", "in a tick it has gone from %+v to %+v", was.Hull, now.Hull)
	}
}

// timely checks the picture's times on a good link, and that things do not stand still for every other picture.
func (in *Inspector) timely(clock, roundTrip time.Duration) {
	const ms = time.Millisecond
	p, f := in.Node.Player, &in.film
	if f.stood && !f.moved {
		f.stutters++
	}
	if f.stood, f.moved = false, false; roundTrip < 0 {
		return
	}
	if f.left == 0 {
		if f.stutters*3 > f.taken && f.taken > 10 {
			in.breach("motion", "on a good link things move in every picture", "they have stood still in %d of %d", f.stutters, f.taken)
		}
		f.stutters = 0
	}
	if step := clock - f.clock; step < 35*ms || step > 65*ms {
		in.breach("motion", "on a good link the picture's clock runs evenly", "it has gone on by %v in a tick", step)
	}
	if in.Node.Client() == nil {
		return
	}
	if behind := p.View.Tick.Duration() - clock; behind < -15*ms || behind > 115*ms {
		in.breach("motion", "others are drawn up to 100 ms behind the newest snapshot", "they are %v behind", behind)
	}
	if lead := p.Lead(*in.Now).Duration(); roundTrip < 1500*ms && (lead < roundTrip-65*ms || lead > roundTrip+115*ms) {
		in.breach("motion", "the own tank is drawn a round trip ahead", "it is %v ahead, with a round trip of %v", lead, roundTrip)
	}
}
