package sim

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
)

var update = flag.Bool("update", false, "write the table in docs/tanks/rules.md again, and the samples of a new saveVersion")

func mustReload(t testing.TB, w *World) *World {
	t.Helper()
	loaded, err := Load(w.Save())
	if err != nil {
		t.Fatalf("tick %d: %v", w.Tick(), err)
	}
	return loaded
}

// eventsTravel checks that events read back as they were written.
func eventsTravel(t *testing.T, events []Event) {
	t.Helper()
	for _, e := range events {
		got := Event{Audience: e.Audience}
		if err := field.Read(field.Append(nil, &e), &got); err != nil || got != e {
			t.Fatalf("%+v reads back as %+v: %v", e, got, err)
		}
	}
}

func TestSaveLoadAndStepEqualsStep(t *testing.T) {
	t.Parallel()
	for seed := range uint64(many(4)) {
		m := newMonkey(seed, func(s *Settings) { s.Rules.GunReload = second })
		var twin *World
		for range 80 * second {
			if m.Tick()%7 == 0 {
				twin = mustReload(t, m.World)
			}
			want := m.step()
			got := twin.Step(m.orders)
			if twin.Hash() != m.Hash() || !slices.Equal(got.Events, want.Events) || !slices.Equal(got.Refusals, want.Refusals) {
				t.Fatalf("seed %d: the loaded world differs at tick %d", seed, m.Tick())
			}
			seat := Seat(m.Tick() % 6)
			if !bytes.Equal(field.Append(nil, twin.viewOf(seat)), field.Append(nil, m.viewOf(seat))) {
				t.Fatalf("seed %d: the loaded world shows seat %d another view at tick %d", seed, seat, m.Tick())
			}
		}
	}
}

// This looks at the structs themselves, so it finds a field that its walk lacks.
func TestASaveHoldsEveryField(t *testing.T) {
	t.Parallel()
	printed := func(w World) string {
		w.derived = derived{}
		return fmt.Sprint(w)
	}
	m := busyWorld(t)
	for range many(60) {
		if m.run(13); printed(*mustReload(t, m.World)) != printed(*m.World) {
			t.Fatalf("the loaded world differs at tick %d", m.Tick())
		}
	}
}

func TestTheKeptBytesAreThoseOfAFreshWalk(t *testing.T) {
	t.Parallel()
	m := newMonkey(2)
	for range many(3000) {
		m.run(Tick(1 + m.rng.Below(3)))
		want := field.Append(append([]byte("kept"+saveMagic), m.version()), field.Func(m.walk))
		if !bytes.Equal(m.AppendSave([]byte("kept")), want) {
			t.Fatalf("tick %d: the save is stale", m.Tick())
		}
	}
}

func TestAKeptWorldStaysAsItWasSaved(t *testing.T) {
	t.Parallel()
	m := newMonkey(2)
	var kept [8]Kept
	var saved [len(kept)][]byte
	for i := range many(3000) {
		slot := i % len(kept)
		if i >= len(kept) && !bytes.Equal(kept[slot].Save(), saved[slot]) {
			t.Fatalf("tick %d: an earlier world has changed", m.Tick())
		}
		if m.run(1); i%50 == 0 {
			is(t, "the edit's error", m.Edit(func(n *field.Node) error { return n.Child("terrain").Item(i).Child("kind").Add(1) }), nil)
		}
		m.Keep(&kept[slot])
		saved[slot] = m.Save()
	}
}

func TestWhatASeatRecollectsIsNeverStale(t *testing.T) {
	t.Parallel()
	m := busyWorld(t)
	var kept, fresh View
	for range many(3000) {
		m.run(1)
		for seat := NoSeat; seat < Seat(m.settings.Seats); seat++ {
			m.View(seat, &kept)
			m.recollected &^= Only(seat)
			if m.View(seat, &fresh); !slices.Equal(kept.Pillboxes, fresh.Pillboxes) || !slices.Equal(kept.Depots, fresh.Depots) || !slices.Equal(kept.Mines, fresh.Mines) {
				t.Fatalf("tick %d: seat %d has stale pillboxes, depots or mines", m.Tick(), seat)
			}
		}
	}
}

// eachField calls try with a way to edit each field of a world: at most a few
// items of each list, and with no text, which cannot be edited.
func eachField(t *testing.T, w *World, try func(path string, edit func(*World, func(*field.Node) error) error)) {
	t.Helper()
	tried := map[string]int{}
	var visit func(n *field.Node, path string, way []int)
	visit = func(n *field.Node, path string, way []int) {
		for i := range n.Len() {
			visit(n.Item(i), strings.TrimSuffix(path+"."+n.Item(i).Name, "."), append(way, i))
		}
		if tried[path]++; n.Kind <= field.KindGrid || n.Kind == field.KindText || tried[path] > many(2) {
			return
		}
		try(path[1:], func(w *World, change func(*field.Node) error) error {
			return w.Edit(func(n *field.Node) error {
				for _, i := range way {
					n = n.Item(i)
				}
				return change(n)
			})
		})
	}
	visit(w.Describe(), "", nil)
}

func TestChangingAnyOneFieldChangesItsSectionsHash(t *testing.T) {
	t.Parallel()
	base, changed := busyWorld(t).World, map[string]bool{}
	eachField(t, base, func(path string, edit func(*World, func(*field.Node) error) error) {
		w := mustReload(t, base)
		w.Hash()
		err := edit(w, func(n *field.Node) error {
			if n.Add(1) == nil {
				return nil
			}
			return n.Add(-1)
		})
		if err != nil {
			is(t, path+" cannot change", slices.Contains([]string{"tanks.seat", "squads.seat", "scores.seat"}, path), true)
			return
		}
		section, _, _ := strings.Cut(path, ".")
		i := slices.Index(SectionNames, section)
		changed[section] = true
		is(t, path+" changes its section's hash", w.Hash()[i] != base.Hash()[i], path != "settings.staging")
		is(t, path+" changes the world's hash", w.Hash().World() != base.Hash().World(), path != "settings.staging")
	})
	is(t, "sections", len(changed), SectionCount)

	before := base.Hash()
	base.scores[0].Name += "!"
	base.refresh()
	is(t, "a name changes the hash", base.Hash() != before, true)
}

func TestStepSurvivesAnyOneFieldChanged(t *testing.T) {
	t.Parallel()
	base := busyWorld(t)
	eachField(t, base.World, func(path string, edit func(*World, func(*field.Node) error) error) {
		if strings.HasPrefix(path, "settings.rules") {
			return // the rules' own test has both ends of each
		}
		for _, direction := range []int64{-1, 1} {
			m := monkey{World: mustReload(t, base.World), rng: base.rng}
			// It goes as far as the field's range allows. Invalid settings are undone.
			_ = edit(m.World, func(n *field.Node) error {
				for delta := int64(1) << 32; delta > 0; delta /= 2 {
					_ = n.Add(direction * delta)
				}
				return nil
			})
			exercise(m.run(10).World)
		}
	})
}

// exercise asks a world all that a host does.
func exercise(w *World) {
	w.Hash()
	w.Pads()
	for seat := NoSeat; seat < MaxSeats; seat++ {
		_ = w.Audit(w.viewOf(seat)) // a world that was tampered with may fail it
		w.Standing(seat)
	}
}

func TestStagingIsSavedButNotHashed(t *testing.T) {
	s := DefaultSettings()
	played := NewWorld(s)
	s.Staging = true
	staged := NewWorld(s)
	for range 3 {
		is(t, "hash", staged.Hash(), played.Hash())
		staged = mustReload(t, staged)
		is(t, "staging after a load", staged.Settings().Staging, true)
		played.Step(nil)
		staged.Step(nil)
	}
}

func TestTheSampleWorldStillOpens(t *testing.T) {
	data := sample(t, 1, "world", func() []byte { return busyWorld(t).Save() })
	w, err := Load(data)
	if err != nil || !bytes.Equal(w.Save(), data) {
		t.Fatalf("it does not load and save as it was: %v", err)
	}
	newer := slices.Clone(data)
	newer[len(saveMagic)] = 99
	for want, bad := range map[string][]byte{
		"not a saved world":  nil,
		"of version 99":      newer,
		"cut short":          data[:len(data)/2],
		"1 bytes too many":   append(slices.Clone(data), 0),
		"at most 1048576 by": make([]byte, MaxSave+1),
	} {
		if _, err := Load(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestViewsTravel(t *testing.T) {
	m := busyWorld(t)
	var got, copied View
	for range 200 {
		m.run(3)
		v := m.viewOf(Seat(m.rng.Below(7)) - 1)
		v.Copy(&copied)
		if err := field.Read(field.Append(nil, v), &got); err != nil {
			t.Fatal(err)
		}
		for _, other := range []*View{&got, &copied} {
			if fmt.Sprint(other) != fmt.Sprint(v) {
				t.Fatalf("got %+v, want %+v", other, v)
			}
		}
	}
}
