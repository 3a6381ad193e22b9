package sim

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A sighting is a pillbox or depot as some seats last saw it, before it changed.
type sighting struct {
	Seats  SeatSet
	Index  int32
	At     Tile
	Owner  Seat
	Health int32 // neverSeen for a pillbox that they do not know of
}

const neverSeen = -1

func (s *sighting) walk(w *field.Walker) {
	field.Range(w, "seats", &s.Seats, 0, Everyone)
	field.Range(w, "index", &s.Index, 0, MaxPillboxes-1)
	s.At.Walk(w)
	WalkSeat(w, "owner", &s.Owner)
	field.Range(w, "health", &s.Health, neverSeen, maxAmount)
}

type sightings struct{ Pillboxes, Depots []sighting }

func (s *sightings) Walk(w *field.Walker) {
	field.PlainList(w, "pillboxes", &s.Pillboxes, MaxPillboxes*(MaxSeats+1), (*sighting).walk)
	field.PlainList(w, "depots", &s.Depots, DepotCount*(MaxSeats+1), (*sighting).walk)
}

// remember keeps a thing's old state for all who knew it, as it is about to
// change. Those who are told of the change know it from now on.
func (w *World) remember(list *[]sighting, was sighting, told SeatSet) {
	w.recollected &^= told
	was.Seats = (w.seats | Only(NoSeat)) &^ told
	for i := range *list {
		if s := &(*list)[i]; s.Index == was.Index {
			was.Seats &^= s.Seats
			s.Seats &^= told
		}
	}
	*list = slices.DeleteFunc(append(*list, was), sighting.forgotten)
	w.watch(was)
}

func (s sighting) forgotten() bool { return s.Seats == 0 }

// A lookout is the place of some sightings, with their seats and perhaps a few more. There are far fewer places than sightings.
type lookout struct {
	at    Point
	seats SeatSet
}

func (w *World) watch(s sighting) {
	i := slices.IndexFunc(w.lookouts, func(l lookout) bool { return l.at == s.At.Centre() })
	if i < 0 {
		i, w.lookouts = len(w.lookouts), append(w.lookouts, lookout{at: s.At.Centre()})
	}
	w.lookouts[i].seats |= w.withMates(s.Seats & w.seats)
}

func (w *World) learnSightings() {
	for i, all := 0, w.lookouts; i < len(all); i++ {
		l := &all[i]
		if l.seats&w.sight.ranges.near(l.at) == 0 {
			continue
		}
		if seers := w.seers(l.at, onGround, l.seats); seers != 0 {
			l.seats, w.recollected = l.seats&^seers, w.recollected&^seers
			forget(&w.sightings.Pillboxes, l.at.Tile(), seers)
			forget(&w.sightings.Depots, l.at.Tile(), seers)
		}
	}
}

// forget takes some seats out of the sightings at a tile.
func forget(list *[]sighting, at Tile, seats SeatSet) {
	emptied := false
	for i, all := 0, *list; i < len(all); i++ {
		if s := &all[i]; s.At == at {
			s.Seats &^= seats
			emptied = emptied || s.Seats == 0
		}
	}
	if emptied {
		*list = slices.DeleteFunc(*list, sighting.forgotten)
	}
}
