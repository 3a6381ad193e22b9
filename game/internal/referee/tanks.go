package referee

import (
	"math/bits"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// parking is how far a tank may jump onto the end of its route.
const parking sim.Dist = 60

func blocks(t sim.Terrain) bool { return t == sim.Water || t == sim.Wall }

func (r *Referee) topSpeed(at sim.Point) sim.Dist {
	switch r.terrain.At(at.Tile()) {
	case sim.Road, sim.Bridge, sim.DepotFloor:
		return r.rules.SpeedRoad
	case sim.Grass:
		return r.rules.SpeedGrass
	case sim.Forest:
		return r.rules.SpeedForest
	default:
		return r.rules.SpeedRubble
	}
}

func (r *Referee) driving() {
	for i := range r.is.Tanks {
		was, is, l := &r.was.Tanks[i], &r.is.Tanks[i], &r.seats[i]
		if !l.steered && len(was.Route) > 0 {
			l.moving, l.goal = true, was.Route[len(was.Route)-1]
		}
		if l.moving && was.Fuel > 0 {
			r.drive(was, is, l)
			continue
		}
		if r.standing[i] = 0; is.At != was.At || is.Heading != was.Heading || is.Speed != 0 || len(is.Route) > 0 {
			r.breach("a tank with no order or no fuel stands still", "seat %d has gone from %+v to %+v, with %d fuel", i, was.Hull, is.Hull, was.Fuel)
		}
	}
}

func (r *Referee) drive(was, is *tank, l *ledger) {
	rules, seat, top := r.rules, is.Seat, r.topSpeed(was.At)
	most := min(top, was.Speed+rules.TankAccel/second)
	if is.Speed > most || !sim.Within(was.At, is.At, max(most/second, parking)+rounding) {
		r.breach("a tank is no faster than its terrain and tank_accel allow", "seat %d has gone from %+v to %+v, and its speed may be %d", seat, was.Hull, is.Hull, most)
	}
	turned := size(was.Heading.TurnTo(is.Heading))
	if turned > rules.TankTurn/second {
		r.breach("a tank turns no faster than tank_turn", "seat %d has turned %d thousandths of a radian in a tick", seat, turned)
	}
	if from, to := was.At.Tile(), is.At.Tile(); from != to {
		squeezed := from.X != to.X && from.Y != to.Y && blocks(r.terrain.At(sim.Tile{X: from.X, Y: to.Y})) && blocks(r.terrain.At(sim.Tile{X: to.X, Y: from.Y}))
		if squeezed || blocks(r.terrain.At(to)) {
			r.breach("water and walls are impassable", "seat %d has driven from %v to %v", seat, from, to)
		}
	}
	if len(is.Route) == 0 {
		if is.At != l.goal.Centre() && is.Alive && !r.is.Outcome.Over && !r.refused(seat) {
			r.breach("a tank drives to its goal, or says why not", "seat %d has stopped at %v, on its way to %v", seat, is.At, l.goal)
		}
		return
	}
	expect(r, "a tank keeps its goal", "seat", int32(seat), is.Route[len(is.Route)-1], l.goal)
	if r.standing[seat]++; is.At != was.At {
		r.standing[seat] = 0
	} else if r.standing[seat] > 5*second+sim.Tick(sim.FullTurn*second/rules.TankTurn) {
		r.breach("a tank drives to its goal, or says why not", "seat %d has stood at %v for %v, on its way to %v", seat, is.At, r.standing[seat].Duration(), l.goal)
	}
	if l.steered {
		r.route(is)
	}
	if is.Nudges == was.Nudges { // or else the route may be a new one
		r.steering(was, is, top, turned)
	}
}

// steering checks that a tank makes the most of what it may do.
func (r *Referee) steering(was, is *tank, top sim.Dist, turned sim.Angle) {
	rules, corner := r.rules, is.Route[0].Centre()
	off := size(is.Heading.TurnTo(sim.Bearing(was.At, corner)))
	if off > 0 && (turned < rules.TankTurn/second || off > size(was.Heading.TurnTo(sim.Bearing(was.At, corner)))) {
		r.breach("a tank turns toward its course at tank_turn", "seat %d has turned from %d to %d, and is still %d off", is.Seat, was.Heading, is.Heading, off)
	}
	if off > rules.CrawlAngle {
		top = part(top, rules.CrawlShare)
	}
	want := min(top, was.Speed+rules.TankAccel/second)
	// It may slow for a corner that is near, and scrape along what is in its way.
	free := is.Speed > 0 && !sim.Within(was.At, corner, sim.OneTile+top/4+2*top*1000/sim.Dist(rules.TankTurn))
	if is.Speed > want || free && is.Speed != want {
		r.breach("a tank gains speed up to its terrain's, and crawls while off course", "seat %d has the speed %d, and should have %d", is.Seat, is.Speed, want)
	}
	if next := was.At.Along(is.Heading, is.Speed/second); is.At != next && next.Tile() == was.At.Tile() {
		r.breach("a tank moves along its heading at its speed", "seat %d is at %v, and should be at %v", is.Seat, is.At, next)
	}
}

// route checks a new one against what the seat knows.
func (r *Referee) route(t *tank) {
	known := r.world.Known(t.Seat)
	for i := 1; i < len(t.Route); i++ {
		from, to := t.Route[i-1].Centre(), t.Route[i].Centre()
		samples := int32(sim.Distance(from, to)/sim.OneTile) + 1
		for n := range samples {
			at := sim.Lerp(from, to, n+1, samples)
			if tile := at.Tile(); blocks(known.At(tile)) && sim.Within(at, tile.Centre(), 400) {
				r.breach("a route goes round what its seat knows to be impassable", "seat %d's crosses %v at %v", t.Seat, known.At(tile), tile)
			}
		}
	}
}

// tanks settles each seat's accounts, once all else has been entered.
func (r *Referee) tanks() {
	for i := range r.is.Tanks {
		r.damage(&r.was.Tanks[i], &r.is.Tanks[i])
	}
	for i := range r.is.Tanks {
		was, is, l, seat := &r.was.Tanks[i], &r.is.Tanks[i], &r.seats[i], int32(i)
		expect(r, "only kills, captures, intercepts and the hill score, each its own points", "seat", seat, r.is.Scores[i].Score, r.was.Scores[i].Score+l.score)
		expect(r, "a kill counts once, for the killer", "seat", seat, r.is.Scores[i].Kills, r.was.Scores[i].Kills+l.kills)
		expect(r, "grace lasts from taking the seat until its time is up, or a shot, a strike or the hill", "seat", seat, is.GraceUntil, was.GraceUntil)
		expect(r, "the bubble changes by a tile for each order", "seat", seat, is.Bubble, was.Bubble)
		if is.Alive && was.Alive {
			r.stores(was, is, l)
		}
	}
}

func (r *Referee) stores(was, is *tank, l *ledger) {
	rules, seat := r.rules, int32(is.Seat)
	gift := func(store, amount, limit int32) int32 {
		if !l.supplied {
			return store
		}
		return filled(store, amount, limit)
	}
	expect(r, "a hit costs its damage, and only a depot mends armor", "seat", seat, is.Armor, gift(was.Armor, rules.SupplyArmor, rules.TankArmor))
	expect(r, "a shot costs a shell, and only a depot gives more", "seat", seat, is.Shells, gift(was.Shells, rules.SupplyShells, rules.TankShells))
	expect(r, "the gun reloads in gun_reload", "seat", seat, is.LoadedAt, was.LoadedAt)
	expect(r, "a job costs its material, and only a harvest gives more", "seat", seat, is.Material, was.Material+l.material)
	if is.Speed > 0 || is.At == was.At && !l.moving { // one that has just been stopped has lost the speed that it drove at
		burnt := was.Burnt + part(int32(is.Speed/second), rules.FuelPerTile)
		const rule = "a tank burns fuel_per_tile, and only a depot gives more"
		expect(r, rule, "seat", seat, is.Fuel, gift(max(was.Fuel-burnt/1000, 0), rules.SupplyFuel, rules.TankFuel))
		expect(r, rule, "the unit that is being burnt by seat", seat, is.Burnt, burnt%1000)
	}
	men := max(r.was.Squads[seat].Men-l.men, 0)
	if r.is.Squads[seat].Job == sim.JobAboard {
		men = gift(men, rules.SupplyMen, rules.SquadMen)
	}
	expect(r, "a blast costs a squad blast_men, and a depot gives men to one that is aboard", "seat", seat, r.is.Squads[seat].Men, men)

	if !l.supplied && is.Bay == was.Bay && l.returned == [sim.DroneKinds]int32{} {
		return
	}
	var gained, room int32
	for kind := range rules.Drones {
		full := &rules.Drones[kind]
		bay := filled(was.Bay[kind], l.returned[kind], full.Bay)
		lacks := max(full.Bay-bay-l.aloft[kind], 0)
		if more := is.Bay[kind] - bay; more < 0 || more > lacks {
			r.breach("a seat has no more drones than a full bay, counting those in the air, and loses none from its bay",
				"seat %d has %d of %v in the bay and %d aloft, and had %d in the bay", seat, is.Bay[kind], sim.DroneKind(kind), l.aloft[kind], bay)
		}
		gained, room = gained+is.Bay[kind]-bay, room+lacks
	}
	expect(r, "only a depot gives drones, supply_drones at a time", "the gift to seat", seat, gained, gift(0, rules.SupplyDrones, room))
}

func (r *Referee) depots() {
	var present [sim.DepotCount]sim.SeatSet
	for i := range r.is.Tanks {
		t := &r.is.Tanks[i]
		for js := r.depotsNear(t); js != 0; js &= js - 1 {
			j := bits.TrailingZeros32(js)
			if d := &r.was.Depots[j]; near(t.At, d.At.Centre(), r.rules.DepotRadius) {
				present[j] |= sim.Only(t.Seat)
				r.seats[i].supplied = r.seats[i].supplied || r.now%r.rules.SupplyEvery == 0 && r.friends(t.Seat, d.Owner) && r.stocked(j)
			}
		}
	}
	for i := range present {
		if was, is := &r.was.Depots[i], &r.is.Depots[i]; present[i] != 0 || *was != *is || is.Taker != sim.NoSeat {
			r.contest(int32(i), was, is, present[i])
		}
	}
}

// depotsNear has a bit for each depot that a living tank may be at. No depot ever moves.
func (r *Referee) depotsNear(t *tank) uint32 {
	if r.depotRows == nil {
		r.depotRows, r.depotColumns = new([sim.MapSize]uint32), new([sim.MapSize]uint32)
		for j, d := range r.was.Depots {
			reach := int32(r.rules.DepotRadius/sim.OneTile) + 1
			for k := -reach; k <= reach; k++ {
				r.depotColumns[min(max(d.At.X+k, 0), sim.MapSize-1)] |= 1 << j
				r.depotRows[min(max(d.At.Y+k, 0), sim.MapSize-1)] |= 1 << j
			}
		}
	}
	if at := t.At.Tile(); t.Alive && at.OnMap() {
		return r.depotColumns[at.X] & r.depotRows[at.Y]
	}
	return 0
}

func (r *Referee) contest(depot int32, was, is *sim.DepotView, present sim.SeatSet) {
	const rule = "a depot goes to the one side that has stayed alone at it for depot_capture"
	taker, alone := sim.NoSeat, true
	for ; present != 0; present &= present - 1 {
		seat := sim.Seat(bits.TrailingZeros32(uint32(present))) - 1
		alone = alone && (taker == sim.NoSeat || r.friends(taker, seat)) && !r.friends(seat, was.Owner)
		if taker == sim.NoSeat || seat == was.Taker {
			taker = seat
		}
	}
	want := sim.DepotView{At: was.At, Owner: was.Owner, Taker: sim.NoSeat}
	switch {
	case !alone || taker == sim.NoSeat:
	case !r.friends(taker, was.Taker):
		want.Taker, want.TakenAt = taker, r.now+r.rules.DepotCapture
	case r.now < was.TakenAt:
		want.Taker, want.TakenAt = taker, was.TakenAt
	default:
		want.Owner = taker
		r.captured(taker, was.Owner)
	}
	expect(r, rule, "depot", depot, *is, want)
}

func (r *Referee) captured(by, from sim.Seat) {
	r.seats[by].score += r.rules.ScoreCapture
	if r.happened(sim.EventCaptured, func(e *sim.Event) bool { return e.By == by && e.Target == from }) == nil {
		r.breach("a capture is told", "seat %d has taken something from seat %d", by, from)
	}
}
