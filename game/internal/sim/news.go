package sim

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
