package sim

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A section is a named part of the world. Its walk adds one field of that name.
type section struct {
	name string
	walk func(w *World, f *field.Walker, name string)
	// changed says whether it may differ since the last call; nil means always.
	changed func(w *World, c *encoding) bool
}

// SectionCount is the number of sections.
const SectionCount = 16

const terrainSection = 3

// The settings come first, since they say how long the lists by seat are.
var sections = [SectionCount]section{
	{"settings",
		func(w *World, f *field.Walker, name string) { field.Group(f, name, &w.settings) },
		func(*World, *encoding) bool { return false }},
	{"match", func(w *World, f *field.Walker, name string) { field.Group(f, name, (*matchPass)(w)) }, nil},
	{"rng", func(w *World, f *field.Walker, name string) { field.Group(f, name, &w.rng) }, nil},
	{"terrain",
		func(w *World, f *field.Walker, _ string) { w.terrain.Walk(f) },
		func(_ *World, c *encoding) bool { return take(&c.terrainChanged) }},
	{"tanks", func(w *World, f *field.Walker, name string) { field.Each(f, name, w.seated(), (*tank).Walk) }, nil},
	{"wrecks",
		func(w *World, f *field.Walker, name string) {
			field.List(f, name, &w.wrecks, maxWrecks, (*TankView).Walk)
		},
		func(w *World, c *encoding) bool { return differs(&c.wrecks, w.wrecks) }},
	{"drones", func(w *World, f *field.Walker, name string) {
		field.PlainList(f, name, &w.drones, MaxDrones, (*drone).Walk)
	}, nil},
	{"shells", func(w *World, f *field.Walker, name string) { field.List(f, name, &w.shells, maxShells, (*shell).Walk) }, nil},
	{"squads",
		func(w *World, f *field.Walker, name string) {
			field.PlainEach(f, name, w.squads[:w.settings.Seats], (*squad).Walk)
		},
		func(w *World, c *encoding) bool { return differs(&c.squads, w.squads[:]) }},
	{"pillboxes",
		func(w *World, f *field.Walker, name string) {
			field.PlainList(f, name, &w.pillboxes, MaxPillboxes, (*pillbox).Walk)
		},
		func(w *World, c *encoding) bool { return differs(&c.pillboxes, w.pillboxes) }},
	{"mines",
		func(w *World, f *field.Walker, name string) { field.List(f, name, &w.mines, MaxMines, (*mine).Walk) },
		func(w *World, c *encoding) bool { return differs(&c.mines, w.mines) }},
	{"depots",
		func(w *World, f *field.Walker, name string) { field.PlainEach(f, name, w.depots[:], (*DepotView).Walk) },
		func(w *World, c *encoding) bool { return differs(&c.depots, w.depots[:]) }},
	{"pads",
		func(w *World, f *field.Walker, name string) { field.PlainEach(f, name, w.pads[:], (*pad).Walk) },
		func(w *World, c *encoding) bool { return differs(&c.pads, w.pads[:]) }},
	{"scores",
		func(w *World, f *field.Walker, name string) {
			field.Each(f, name, w.scores[:w.settings.Seats], (*score).Walk)
		},
		func(w *World, c *encoding) bool { return differs(&c.scores, w.scores[:]) }},
	{"knowledge",
		func(w *World, f *field.Walker, name string) { w.walkKnowledge(f, name) },
		func(_ *World, c *encoding) bool { return c.changedRows != 0 }},
	{"sightings",
		func(w *World, f *field.Walker, name string) { field.Group(f, name, &w.sightings) },
		func(w *World, c *encoding) bool {
			pillboxes := differs(&c.sightings.Pillboxes, w.sightings.Pillboxes)
			return differs(&c.sightings.Depots, w.sightings.Depots) || pillboxes
		}},
}

// A matchPass walks the section "match", which also holds what a mode adds.
type matchPass World

func (p *matchPass) Walk(f *field.Walker) {
	w := (*World)(p)
	if w.match.Walk(f); w.isSkirmish() {
		w.walkSkirmish(f)
	}
}

// SectionNames has each section's name, in the order of Hashes.
var SectionNames = func() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}()

func (w *World) walk(f *field.Walker) {
	for _, s := range &sections {
		s.walk(w, f, s.name)
	}
}

// A saved world is this magic, a version byte, and the sections in order. The
// version grows with any change to the fields of a section or an order. A
// standard match has none of the fields of version 2, and is saved as version 1.
const (
	saveMagic   = "TLWORLD"
	saveVersion = 2

	// MaxSave bounds a saved world, in bytes.
	MaxSave = 1 << 20
)

func (w *World) version() byte {
	if w.settings.Mode == ModeStandard {
		return 1
	}
	return saveVersion
}

// Save writes the whole world, settings included.
func (w *World) Save() []byte { return w.AppendSave(nil) }

// AppendSave adds what Save gives to buf. It shares its work with Hash, so after
// that it is one copy of each section.
func (w *World) AppendSave(buf []byte) []byte {
	w.encode()
	size := len(saveMagic) + 1
	for _, part := range &w.encoded.sections {
		size += len(part)
	}
	buf = append(append(slices.Grow(buf, size), saveMagic...), w.version())
	for _, part := range &w.encoded.sections {
		buf = append(buf, part...)
	}
	return buf
}

// A Kept is a saved world that is cheap to make at each tick, since it shares its
// terrain, which is most of it and seldom changes, with those before it.
type Kept struct {
	terrain *Map
	rest    []byte
	cut     int // where in the rest the terrain goes
}

// Keep saves the world in the room that k has.
func (w *World) Keep(k *Kept) {
	w.encode()
	c := &w.encoded
	if c.keptTerrain == nil {
		c.keptTerrain = new(w.terrain)
	}
	k.terrain, k.rest = c.keptTerrain, append(append(k.rest[:0], saveMagic...), w.version())
	for i, part := range &c.sections {
		if i == terrainSection {
			k.cut = len(k.rest)
		} else {
			k.rest = append(k.rest, part...)
		}
	}
}

// Save gives what the world's did when it was kept.
func (k *Kept) Save() []byte { return slices.Concat(k.rest[:k.cut], k.terrain[:], k.rest[k.cut:]) }

// Load reads what Save wrote. It is safe on any bytes, and keeps none of them.
func Load(data []byte) (*World, error) {
	body, ok := bytes.CutPrefix(data, []byte(saveMagic))
	switch {
	case len(data) > MaxSave:
		return nil, fmt.Errorf("a saved world has at most %d bytes, and this has %d", MaxSave, len(data))
	case !ok || len(body) == 0:
		return nil, errors.New("not a saved world")
	case body[0] < 1 || body[0] > saveVersion:
		return nil, fmt.Errorf("the saved world is of version %d, and this build reads up to version %d", body[0], saveVersion)
	}
	w := blankWorld()
	if err := field.Read(body[1:], field.Func(w.walk)); err != nil {
		return nil, fmt.Errorf("saved world: %w", err)
	}
	w.refresh()
	return w, nil
}

// Describe gives the world as a tree whose children are the sections: those that
// are named, or else all. It is for reading: change the world through Edit.
func (w *World) Describe(names ...string) *field.Node {
	return field.Describe(field.Func(func(f *field.Walker) {
		for _, s := range &sections {
			if len(names) == 0 || slices.Contains(names, s.name) {
				s.walk(w, f, s.name)
			}
		}
	}))
}

// Edit lets change tamper with the world through the nodes of its description.
// A change that makes the settings invalid is undone, and is an error.
func (w *World) Edit(change func(*field.Node) error) error {
	for i := range w.tanks {
		w.tanks[i].Route = slices.Clone(w.tanks[i].Route) // views share the old one
	}
	before := w.settings
	err := change(w.Describe())
	if invalid := w.settings.Validate(); invalid != nil {
		w.settings, err = before, errors.Join(err, invalid)
	}
	w.start = nil // the seed may have changed
	w.refresh()
	return err
}
