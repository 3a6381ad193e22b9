package sim

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
)

func survivesLoad(data []byte) (loaded bool) {
	w, err := Load(data)
	if err == nil {
		exercise((&monkey{World: w}).run(5).World)
	}
	return err == nil
}

// FuzzLoad puts the terrain between its two inputs, as that is four fifths of a
// save and the fuzzer would spend its time there.
func FuzzLoad(f *testing.F) {
	w := busyWorld(f)
	head, tail := splitAtTerrain(w.World)
	f.Add(head, tail)
	f.Fuzz(func(_ *testing.T, head, tail []byte) {
		survivesLoad(head)
		survivesLoad(slices.Concat(head, w.terrain[:], tail))
	})
}

func splitAtTerrain(w *World) (head, tail []byte) {
	data, at := w.Save(), slices.Index(SectionNames, "terrain")
	end := len(data) - len(slices.Concat(w.encoded.sections[at+1:]...))
	return data[:end-len(w.terrain)], data[end:]
}

func TestLoadSurvivesDamage(t *testing.T) {
	t.Parallel()
	w, loaded := busyWorld(t), 0
	head, tail := splitAtTerrain(w.World)
	for range many(1500) {
		data := slices.Concat(head, tail)
		data[w.rng.Below(int32(len(data)))] ^= byte(1 + w.rng.Below(127))
		if survivesLoad(slices.Insert(data, len(head), w.terrain[:]...)) {
			loaded++
		}
	}
	between(t, "damaged worlds that load, and so are stepped", loaded, many(1500)/10, many(1500)-1)
}

func FuzzView(f *testing.F) {
	w := busyWorld(f)
	for seat := NoSeat; seat < 3; seat++ {
		f.Add(field.Append(nil, w.viewOf(seat)))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		var v View
		if field.Read(data, &v) != nil {
			return
		}
		field.Describe(&v)
		_ = w.Audit(&v) // it may well leak
		m := w.Known(0)
		for kind := range OrderDrop {
			o := Order{Kind: kind, At: v.Own.Hull.At.Along(0, 3*OneTile)}
			foreseen(o, &v, m, w.Settings())
			w.planner.Steer(&v.Own.Hull, o, &v, m, w.Settings())
			Drive(&v.Own.Hull, m, w.rules)
		}
	})
}

func FuzzEvent(f *testing.F) {
	w := busyWorld(f)
	for range 20 {
		for _, e := range w.step().Events {
			f.Add(field.Append(nil, &e))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var e Event
		if field.Read(data, &e) == nil {
			_ = w.AuditEvent(&e, 0) // it may well leak
			eventsTravel(t, []Event{e})
		}
	})
}

func FuzzOrder(f *testing.F) {
	base := busyWorld(f)
	for range 30 {
		o := base.order()
		f.Add(field.Append(nil, &o))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var o Order
		if field.Read(data, &o) != nil {
			return
		}
		w := mustReload(t, base.World)
		for _, orders := range [][]Order{{o, o}, nil, {o}} {
			step := w.Step(orders)
			audit(t, w, step)
			eventsTravel(t, step.Events)
		}
		mustReload(t, w)
	})
}
