package sim

import "github.com/treadlab/treadlab/game/internal/field"

// EventKind says what happened.
type EventKind int32

// The events. By is who did it and Target to whom; either may be NoSeat.
const (
	EventFired     EventKind = iota // to the firer: At is the aim, Amount the flight in ticks; Spotted
	EventHit                        // Target's tank lost Amount armor
	EventDestroyed                  // to everyone: Target's tank, its death number Amount
	EventRespawned                  // to everyone: Target's tank is back
	EventIntercept                  // By's interceptor killed Target's drone, a What
	EventCaptured                   // By took a What (depot or pillbox) from Target
	EventRefused                    // to the giver: Text says why
	EventChat                       // By said Text: to everyone, or to its side if What is "team"
	EventLost                       // Target lost Amount of a What, to Weapon
	EventBuilt                      // By's squad finished a job: What is the job
	EventWarning                    // a hostile drone crossed Target's detection ring
	EventSwarm                      // to everyone: a swarm set out
	EventSeat                       // to everyone: Target is now flown as Amount, a Pilot, named Text
	EventOver                       // to everyone: the match ended, and By won, or its team if that is What
	EventBlast                      // not news: something burst at At, with the radius Amount, a Dist
	EventTerrain                    // not news: the tile of At is now known to be Amount, a Terrain
)

// EventNames has each kind's name, by its number.
var EventNames = []string{
	"fired", "hit", "destroyed", "respawned", "intercept", "captured", "refused", "chat",
	"lost", "built", "warning", "swarm", "seat", "over", "blast", "terrain",
}

func (k EventKind) String() string { return EventNames[k] }

// IsNews reports whether the newswire shows this kind.
func (k EventKind) IsNews() bool { return k < EventBlast }

// Weapon is what did the harm.
type Weapon int32

// The weapons, and the other causes of a loss.
const (
	NoWeapon Weapon = iota
	WeaponDirect
	WeaponIndirect
	WeaponStrike
	WeaponSwarm
	WeaponPillbox
	WeaponMine
	WeaponInterceptor
	WeaponBattery
	WeaponStaged
)

// weaponNames has each weapon's name, by its number.
var weaponNames = []string{
	"", "direct", "indirect", "strike", "swarm", "pillbox", "mine", "interceptor", "battery", "staged",
}

func (k Weapon) String() string { return weaponNames[k] }

// MaxEventText bounds an event's text, in bytes.
const MaxEventText = 240

// An Event is something that happened at a tick. One happening can make
// several, so that each seat is told only what it could know.
type Event struct {
	Audience SeatSet // who is told; not sent

	Tick    Tick
	Kind    EventKind
	By      Seat
	Target  Seat
	Weapon  Weapon
	Amount  int32
	Spotted bool
	Placed  bool // whether At is told
	At      Point
	What    string // the thing or job, in one word: "recon", "depot", "wall"
	Text    string
}

// Walk walks the fields that are sent.
func (e *Event) Walk(w *field.Walker) {
	field.Int(w, "tick", &e.Tick)
	field.Enum(w, "kind", &e.Kind, EventNames)
	WalkSeat(w, "by", &e.By)
	WalkSeat(w, "target", &e.Target)
	field.Enum(w, "weapon", &e.Weapon, weaponNames)
	switch e.Kind {
	case EventTerrain:
		field.Range(w, "amount", &e.Amount, 0, int32(Wall))
	case EventSeat:
		field.Range(w, "amount", &e.Amount, 0, int32(PilotAway))
	default:
		field.Int(w, "amount", &e.Amount)
	}
	field.Bool(w, "spotted", &e.Spotted)
	field.Bool(w, "placed", &e.Placed)
	e.At.Walk(w)
	field.Text(w, "what", &e.What, 16)
	field.Text(w, "text", &e.Text, MaxEventText)
}

// A report is an event that waits for the end of the step, when the eyes that
// decide who is told its place are where the next views will have them.
type report struct {
	Event
	cover     cover // how hard its place is to see
	witnessed bool  // whoever sees the place is told, as well as the audience
}

// tell makes an event that its audience gets just as it is.
func (w *World) tell(audience SeatSet, e Event) {
	e.Audience = audience
	w.news = append(w.news, report{Event: e})
}

// tellAt makes an event whose place is told only to those of the audience who see it.
func (w *World) tellAt(audience SeatSet, at Point, c cover, e Event) {
	e.Audience, e.At = audience, at
	w.news = append(w.news, report{Event: e, cover: c})
}

// show is tellAt for something that bystanders notice too.
func (w *World) show(audience SeatSet, at Point, c cover, e Event) {
	w.tellAt(audience, at, c, e)
	w.news[len(w.news)-1].witnessed = true
}

func (w *World) showBlast(at Point, weapon Weapon, radius Dist) {
	w.show(0, at, inAir, Event{Kind: EventBlast, By: NoSeat, Target: NoSeat, Weapon: weapon, Amount: int32(radius)})
}

func (w *World) publish() {
	for i := range w.news {
		r := &w.news[i]
		r.Tick = w.match.Tick
		if r.cover == noCover {
			w.emit(r.Event)
			continue
		}
		among := r.Audience
		if r.witnessed {
			among = w.seats
		}
		placed, unplaced := r.Event, r.Event
		placed.Audience, placed.Placed = w.seers(r.At, r.cover, among), true
		unplaced.Audience, unplaced.At = r.Audience&^placed.Audience, Point{}
		w.emit(placed)
		w.emit(unplaced)
	}
}

func (w *World) emit(e Event) {
	if e.Audience != 0 {
		w.step.Events = append(w.step.Events, e)
	}
}

// seatOnly is the set of one seat, and empty for NoSeat, as neutral things
// have nobody to tell.
func seatOnly(seat Seat) SeatSet { return Only(seat) &^ Only(NoSeat) }
