package sim

import (
	"slices"
	"sort"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A World is the whole truth of a match at one tick. It is not safe for
// concurrent use, not even by readers, which share its scratch space.
type World struct {
	settings  Settings
	match     match
	rng       Rand
	terrain   Map
	tanks     [MaxSeats]tank
	wrecks    []TankView
	drones    []drone
	shells    []shell
	squads    [MaxSeats]squad
	pillboxes []pillbox
	mines     []mine
	depots    [DepotCount]DepotView
	pads      [PadCount]pad
	scores    [MaxSeats]score
	knowledge knowledge
	sightings sightings
	skirmish  skirmish

	derived
}

// derived is what can be worked out again from a world's saved fields, or
// lasts no longer than a step.
type derived struct {
	rules     *Rules
	seats     SeatSet           // all that the match has
	allies    [MaxSeats]SeatSet // each seat with its team
	sides     [MaxSeats]Seat
	sight     sight
	known     [MaxSeats]*Map // by side
	start     *Map
	stale     [blockCount]SeatSet // who has something to learn in each block
	staleRows [blocksWide]uint16  // a bit for each block that has some
	closeRows [blocksWide]uint16  // and for each that has changed, or where an eye was near a tile to learn
	lookouts  []lookout
	buriedAge Tick // of a wreck
	anyGone   bool // whether a sweep may find a drone to remove
	encoded   encoding
	news      []report
	step      Step
	planner   Planner
	scratch   View
	padView   [PadCount]PadState
	airspace  airspace
	auditEyes []Eye

	linkedWithin [DroneKinds]int64
	padPoints    [PadCount]Point
	landmarks    landmarks
	vicinity     vicinity

	recollections [1 + MaxSeats]*recollection // NoSeat's, and then each seat's
	recollected   SeatSet                     // those that are up to date
}

type match struct {
	Tick    Tick
	Outcome Outcome
	LastID  ID
}

func (m *match) Walk(w *field.Walker) {
	field.Range(w, "tick", &m.Tick, 0, 1<<30)
	m.Outcome.Walk(w)
	field.Int(w, "last_id", &m.LastID)
}

// NewWorld makes a match at tick 0, with a bot in every seat. It panics unless
// the settings pass Validate.
func NewWorld(s Settings) *World {
	if err := s.Validate(); err != nil {
		panic("sim.NewWorld: " + err.Error())
	}
	w := blankWorld()
	w.settings = s
	w.match.Outcome.Winner = NoSeat
	w.rng = NewRand(s.Seed, worldStream)
	w.start = NewMap(&s)
	w.terrain = *w.start
	for i, at := range depotTiles() {
		w.depots[i] = DepotView{At: at, Owner: NoSeat, Taker: NoSeat}
	}
	for i, at := range padPoints() {
		w.pads[i] = pad{At: at, User: NoSeat, Parked: NoSeat}
	}
	for seat := range Seat(s.Seats) {
		w.depots[seat].Owner = seat
		w.scores[seat].Name = callsigns[seat]
		w.tanks[seat].Bubble = min(max(s.Rules.BubbleStart, s.Rules.BubbleMin), s.Rules.BubbleMax)
		w.newTank(seat, Start(seat).Centre())
	}
	if s.Pillboxes {
		for _, at := range neutralPillboxTiles(s.Mode) {
			w.pillboxes = append(w.pillboxes, w.newPillbox(at, NoSeat))
		}
	}
	w.refresh()
	w.updatePads()
	return w
}

func blankWorld() *World {
	w := new(World)
	w.rules = &w.settings.Rules
	for seat := range Seat(MaxSeats) {
		w.tanks[seat].Seat, w.squads[seat].Seat, w.scores[seat].Seat = seat, seat, seat
	}
	return w
}

// refresh works out everything derived from the saved fields.
func (w *World) refresh() {
	w.seats, w.allies = 0, [MaxSeats]SeatSet{}
	for seat := range Seat(MaxSeats) {
		w.sides[seat] = w.settings.Side(seat)
		for other := range Seat(w.settings.Seats) {
			if w.settings.Allied(seat, other) {
				w.allies[seat] |= Only(other)
			}
			w.seats |= Only(other)
		}
	}
	for i := range w.pads {
		w.padPoints[i] = w.pads[i].At
	}
	w.markLandmarks()
	w.lookouts = w.lookouts[:0]
	for _, s := range slices.Concat(w.sightings.Pillboxes, w.sightings.Depots) {
		w.watch(s)
	}
	for kind := range DroneKind(DroneKinds) {
		w.linkedWithin[kind] = w.rules.linkedWithin(kind)
	}
	w.buriedAge = Tick(sort.Search(1<<30, func(age int) bool { return w.rules.Buried(Tick(age)) }))
	w.recollected, w.anyGone, w.sight.ranges, w.airspace.rings = 0, true, tracker{}, tracker{}
	w.rebuildKnown()
	w.openEyes()
	w.encoded.valid, w.encoded.current = false, false
}

// Tick is the number of steps taken.
func (w *World) Tick() Tick { return w.match.Tick }

// Settings are the match's own. They must not be changed.
func (w *World) Settings() *Settings { return &w.settings }

// Outcome says whether the match is over, and who won.
func (w *World) Outcome() Outcome { return w.match.Outcome }

// Life says whether a seat's tank lives, when it last died, and how often.
func (w *World) Life(seat Seat) (alive bool, diedAt Tick, deaths int32) {
	if !w.settings.HasSeat(seat) {
		return false, 0, 0
	}
	t := &w.tanks[seat]
	return t.Alive, t.DiedAt, t.Deaths
}

// team is a seat with its team mates, and empty for NoSeat.
func (w *World) team(seat Seat) SeatSet {
	if seat < 0 {
		return 0
	}
	return w.allies[seat]
}

func (w *World) allied(a, b Seat) bool { return w.team(a).Has(b) }

func (w *World) seated() []tank { return w.tanks[:w.settings.Seats] }

func (w *World) newID() ID {
	w.match.LastID++
	return w.match.LastID
}

// A Step is what one step gave out. Its slices last until the next step.
type Step struct {
	Events   []Event
	Refusals []string // for each order, why it was refused, or ""
}

// Step makes the next tick: it applies the orders as they are listed, and then
// moves everything. A match that is over only counts ticks and takes chat and
// seat orders.
func (w *World) Step(orders []Order) Step {
	w.match.Tick++
	w.encoded.current = false
	w.news, w.step.Events, w.step.Refusals = w.news[:0], w.step.Events[:0], w.step.Refusals[:0]
	for i := range orders {
		why := w.apply(&orders[i])
		if why != "" {
			w.refuse(&orders[i], why)
		}
		w.step.Refusals = append(w.step.Refusals, why)
	}
	var lost lostWays
	if !w.match.Outcome.Over {
		w.driveTanks(&lost)
		w.locateTanks()
		w.tripMines()
		w.flyDrones()
		w.flyShells()
		w.workSquads()
		w.firePillboxes()
		w.holdDepots()
		if w.isSkirmish() {
			w.holdHill()
		}
		w.buryWrecks()
		w.updatePads()
		w.judge()
	}
	w.openEyes()
	w.mendRoutes(&lost, w.learn())
	w.publish()
	return w.step
}
