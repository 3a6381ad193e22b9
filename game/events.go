package game

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Happenings are the events of one tick as they truly were, with no fog.
type Happenings struct {
	Tick Tick
	// First says that this peer did not host the tick before.
	First  bool
	Events []Happening
}

// A Happening is an Event with its true place. Its Text is only what was said, or why an order was refused.
type Happening struct {
	Event
	// ByAt is where the tank of By stood, unless that is NoSeat.
	ByAt sim.Point
}

// chronicler makes the call that a host makes after each step.
func chronicler(tell func(Happenings)) func(*sim.World) {
	if tell == nil {
		return nil
	}
	var next Tick
	var room []Happening // one allocation serves many ticks
	return func(w *sim.World) {
		h := Happenings{Tick: w.Tick(), First: w.Tick() != next}
		if next = h.Tick + 1; len(room) < len(w.News()) {
			room = make([]Happening, len(w.News())+256)
		}
		h.Events = room[:0]
		for _, e := range w.News() {
			if !e.Kind.IsNews() {
				continue
			}
			event := Happening{Event: e.Event}
			event.Placed = e.HasPlace()
			if e.By != NoSeat {
				event.ByAt = w.Facts().Tanks[e.By].At
			}
			h.Events = append(h.Events, event)
		}
		if h.Events, room = slices.Clip(h.Events), room[len(h.Events):]; h.First || len(h.Events) > 0 {
			tell(h)
		}
	}
}

// StartingMap gives the terrain that a match starts with, row by row. Each tile is an index into TerrainNames.
func (s *Settings) StartingMap() []byte { return slices.Clone(sim.NewMap(&s.match)[:]) }
