// Package referee holds each step of a world against docs/tanks/rules.md. Host and
// witness run the same rules, so only a second statement of them can show that
// one is wrong. It calls none of the code that it checks, except plain geometry.
//
// It copies the world before a step, and carries out the step's orders on that
// copy. It then works out what one tick must do to each thing, and compares.
package referee

import (
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

type (
	tank    = sim.TrueTank
	drone   = sim.TrueDrone
	shell   = sim.TrueShell
	squad   = sim.TrueSquad
	pillbox = sim.TruePillbox
)

const (
	second = sim.TicksPerSecond
	// rounding is how far whole-number geometry may be off in one move.
	rounding sim.Dist = 3
)

// A Referee watches one world. Its zero value is ready.
type Referee struct {
	// Broken is told of the first breach of each rule.
	Broken func(rule, values string)

	world    *sim.World
	settings *sim.Settings
	rules    *sim.Rules
	was, is  sim.Facts
	now      sim.Tick
	staged   bool
	// murky says that a drone has come and gone within this tick, so that the damage cannot be worked out.
	murky   bool
	terrain sim.Map // as it should be
	spotted []bool  // for each order, whether its side saw its aim
	seats   [sim.MaxSeats]ledger
	harm    []harm
	boxHarm []int32
	claimed []*sim.Event // the blasts that have been accounted for
	spent   []*drone     // the strikes that have gone
	told    map[string]bool
	view    sim.View

	wasSkirmish sim.TrueSkirmish // what was.Skirmish points to

	depotRows, depotColumns *[sim.MapSize]uint32

	// These count over many ticks.
	standing   [sim.MaxSeats]sim.Tick // for how long it has had a route and not moved
	idle       []int                  // looks at a pillbox that found it holding its fire
	closeShots [2]int                 // blind and spotted rounds in a row that landed near their aim
	rams       struct{ count, kills, expected int64 }
}

// A ledger is what one tick has done for a seat.
type ledger struct {
	steered, dropped, supplied bool
	goal                       sim.Tile // of a move, if it was steered
	moving                     bool
	material, men              int32
	score, kills               int32
	aloft, returned            [sim.DroneKinds]int32
}

func (r *Referee) breach(rule, format string, values ...any) {
	if r.told == nil {
		r.told = map[string]bool{}
	}
	if !r.told[rule] {
		r.told[rule] = true
		r.Broken(rule, fmt.Sprintf(format, values...))
	}
}

// expect is breach for a number.
func expect[T comparable](r *Referee, rule string, whose string, id int32, got, want T) {
	if got != want {
		r.mismatch(rule, whose, id, got, want)
	}
}

// mismatch stands apart so that expect is small enough to be inlined.
//
//go:noinline
func (r *Referee) mismatch(rule, whose string, id int32, got, want any) {
	r.breach(rule, "%s %d has %v, and should have %v", whose, id, got, want)
}

// Before comes just before a step with these orders.
func (r *Referee) Before(w *sim.World, orders []sim.Order) {
	f, was := w.Facts(), &r.was
	if w != r.world || r.staged || f.Tick != r.now {
		r.terrain = *f.Terrain
	}
	r.world, r.settings, r.rules, r.now = w, w.Settings(), &w.Settings().Rules, f.Tick+1
	r.wasSkirmish, was.Skirmish = *f.Skirmish, &r.wasSkirmish
	was.Outcome, was.LastID = f.Outcome, f.LastID
	was.Tanks, was.Squads, was.Scores = append(was.Tanks[:0], f.Tanks...), append(was.Squads[:0], f.Squads...), append(was.Scores[:0], f.Scores...)
	was.Drones, was.Shells = append(was.Drones[:0], f.Drones...), append(was.Shells[:0], f.Shells...)
	was.Pillboxes, was.Mines = append(was.Pillboxes[:0], f.Pillboxes...), append(was.Mines[:0], f.Mines...)
	was.Depots, was.Pads = append(was.Depots[:0], f.Depots...), append(was.Pads[:0], f.Pads...)
	r.staged, r.spotted = false, r.spotted[:0]
	for _, o := range orders {
		seen := false
		if r.staged = r.staged || o.Kind >= sim.OrderStage; o.Kind == sim.OrderFire {
			sight := w.Sight(o.Seat)
			seen = sight.Ground(o.At)
		}
		r.spotted = append(r.spotted, seen)
	}
}

// After comes just after that step. One that has staged something is not judged.
func (r *Referee) After(orders []sim.Order, step sim.Step) {
	r.is = r.world.Facts()
	if r.staged {
		return
	}
	clear(r.seats[:])
	r.harm, r.boxHarm, r.claimed = r.harm[:0], r.boxHarm[:0], r.claimed[:0]
	for i := range orders {
		r.order(&orders[i], step.Refusals[i], r.spotted[i])
	}
	r.telling(step.Events)
	if r.was.Outcome.Over {
		r.afterTheEnd()
		return
	}
	r.driving()
	r.mines()
	r.drones()
	if r.murky {
		r.murky, r.staged = false, true
		return
	}
	r.shells()
	r.squads()
	r.pillboxes()
	r.depots()
	r.skirmish()
	r.tanks()
	r.ground()
	r.ending()
	// What takes a look at everything is done for one seat at a time.
	if turn := int(r.now); turn%2 == 0 {
		r.bubble(sim.Seat(turn / 2 % len(r.is.Tanks)))
	} else if turn%16 == 1 {
		r.sight(sim.Seat(turn / 16 % len(r.is.Tanks)))
	}
}

func (r *Referee) friends(a, b sim.Seat) bool {
	teams := sim.Seat(r.settings.Teams)
	return a != sim.NoSeat && b != sim.NoSeat && (a == b || teams > 0 && a%teams == b%teams)
}

// happened finds an event of this tick.
func (r *Referee) happened(kind sim.EventKind, fits func(*sim.Event) bool) *sim.Event {
	for i := range r.is.News {
		if e := &r.is.News[i].Event; e.Kind == kind && fits(e) {
			return e
		}
	}
	return nil
}

func (r *Referee) refused(seat sim.Seat) bool {
	return r.happened(sim.EventRefused, func(e *sim.Event) bool { return e.By == seat }) != nil
}

// telling checks that each event reaches those who must be told of it.
func (r *Referee) telling(events []sim.Event) {
	for i := range r.is.News {
		e := &r.is.News[i].Event
		if !e.Kind.IsNews() {
			continue
		}
		var told sim.SeatSet
		for j := range events {
			if sent := &events[j]; sent.Kind == e.Kind && sent.By == e.By && sent.Target == e.Target && sent.What == e.What {
				told |= sent.Audience
			}
		}
		for seat := range sim.Seat(len(r.is.Tanks)) {
			if !told.Has(seat) && r.mustHear(seat, e) {
				r.breach("a seat is told what happens to it, and everyone is told of deaths, respawns, swarms and chat", "seat %d is not told of %v", seat, e.Kind)
			}
			if told.Has(seat) && e.Kind == sim.EventChat && !r.mustHear(seat, e) {
				r.breach("only the speaker's side is told of team chat", "seat %d is told what seat %d said", seat, e.By)
			}
		}
	}
}

func (r *Referee) mustHear(seat sim.Seat, e *sim.Event) bool {
	switch e.Kind {
	case sim.EventDestroyed, sim.EventRespawned, sim.EventSwarm, sim.EventSeat, sim.EventOver:
		return true
	case sim.EventChat:
		return e.What != "team" || r.friends(seat, e.By)
	case sim.EventCaptured:
		return r.friends(seat, e.Target) || r.friends(seat, e.By)
	case sim.EventLost:
		return seat == e.Target || e.What == "pillbox" && r.friends(seat, e.Target)
	case sim.EventHit, sim.EventIntercept, sim.EventWarning:
		return seat == e.Target || seat == e.By
	case sim.EventFired, sim.EventRefused, sim.EventBuilt:
		return seat == e.By
	default:
		return false
	}
}

// ground compares the terrain with what shells and squads should have made of it.
func (r *Referee) ground() {
	// A change that nothing told of stays, so quiet ticks need only a look now and then.
	if len(r.is.News) == 0 && r.now%second != 0 || r.terrain == *r.is.Terrain {
		return
	}
	for i, is := range r.is.Terrain {
		if is != r.terrain[i] {
			r.breach("only shells and squads change the ground, each in its own way", "%d, %d is %v, and should be %v", i%sim.MapSize, i/sim.MapSize, sim.Terrain(is), sim.Terrain(r.terrain[i]))
		}
	}
	r.terrain = *r.is.Terrain
}

func (r *Referee) ending() {
	var alive []sim.Seat // one of each side
	sides := int32(len(r.is.Tanks))
	if r.settings.Teams > 0 {
		sides = min(sides, r.settings.Teams)
	}
	for i := 0; !r.settings.Respawn && i < len(r.is.Tanks); i++ {
		if side := sim.Seat(int32(i) % sides); r.is.Tanks[i].Alive && !slices.Contains(alive, side) {
			alive = append(alive, side)
		}
	}
	lastOnes := !r.settings.Respawn && (len(alive) == 0 || len(alive) == 1 && sides > 1)
	expect(r, "a match ends at its limit or, with no respawn, when one side is left", "the match at tick", int32(r.now), r.is.Outcome.Over, lastOnes || r.now >= r.settings.Limit)
	if !r.is.Outcome.Over {
		return
	}
	totals := make([]int32, sides)
	for i, s := range r.is.Scores {
		totals[int32(i)%sides] += s.Score
	}
	best := slices.Index(totals, slices.Max(totals))
	winner := sim.Seat(best)
	switch {
	case lastOnes && len(alive) == 1:
		winner = alive[0]
	case lastOnes || slices.Contains(totals[best+1:], totals[best]):
		winner = sim.NoSeat
	}
	if got := r.is.Outcome.Winner; got != winner && !r.friends(got, winner) {
		r.breach("the highest total wins, and a tie is a draw", "seat %d has won, and the sides have %v", got, totals)
	}
}

func (r *Referee) afterTheEnd() {
	const rule = "nothing changes once the match is over"
	expect(r, rule, "the match at tick", int32(r.now), r.is.Outcome, r.was.Outcome)
	for i := range r.is.Tanks {
		expect(r, rule, "seat", int32(i), r.is.Scores[i], r.was.Scores[i])
		expect(r, rule, "seat", int32(i), r.is.Tanks[i].At, r.was.Tanks[i].At)
	}
}

// near is sim.Within, with a quick way out for what is far.
func near(a, b sim.Point, d sim.Dist) bool {
	return uint32(a.X-b.X+d) <= uint32(2*d) && sim.Within(a, b, d)
}

func part[T ~int32](v T, thousandths int32) T { return T(int64(v) * int64(thousandths) / 1000) }

func size[T ~int32](v T) T { return max(v, -v) }

// filled is a store after a gift. One that was staged above its limit keeps what it has.
func filled(store, gift, limit int32) int32 { return max(store, min(store+gift, limit)) }
