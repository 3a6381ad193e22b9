package sim

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
)

// Hashes has a hash for each section.
type Hashes [SectionCount]uint64

// World folds the sections' hashes into one.
func (h Hashes) World() uint64 {
	var buf [8 * SectionCount]byte
	for i, v := range h {
		binary.LittleEndian.PutUint64(buf[8*i:], v)
	}
	return xxhash.Sum64(buf[:])
}

// Hash hashes, for each section, the bytes that Save writes for it. Only
// Settings.Staging is left out, so that a game and its run in the lab agree.
func (w *World) Hash() Hashes {
	w.encode()
	return w.encoded.hashes
}

// encoding keeps each section's bytes and hash. Small sections are compared with
// a copy, so no change can slip by; the two big ones are flagged where they change.
type encoding struct {
	valid    bool // false once any section may have changed unflagged
	current  bool // whether the world is as it was last encoded
	sections [SectionCount][]byte
	hashes   Hashes
	walker   field.Walker

	terrainChanged bool
	keptTerrain    *Map               // a copy that nothing changes, or nil
	changedRows    uint16             // of the blocks of knowledge
	rows           [blocksWide][]byte // their bytes

	wrecks    []TankView
	squads    []squad
	pillboxes []pillbox
	mines     []mine
	depots    []DepotView
	pads      []pad
	scores    []score
	sightings sightings

	// What Walk walks: a closure would be allocated for each section.
	world   *World
	section *section
	row     knowledgeRow
	rowPass field.Walker
}

func (c *encoding) Walk(f *field.Walker) { c.section.walk(c.world, f, c.section.name) }

func (w *World) encode() {
	c := &w.encoded
	if c.current {
		return
	}
	c.world = w
	if c.terrainChanged || !c.valid {
		c.keptTerrain = nil
	}
	for i := range sections {
		c.section = &sections[i]
		if c.section.changed == nil || c.section.changed(w, c) || !c.valid {
			c.sections[i] = c.walker.Append(c.sections[i][:0], c)
			c.hashes[i] = xxhash.Sum64(c.sections[i])
		}
	}
	if !c.valid && w.settings.Staging {
		unstaged := w.settings
		unstaged.Staging = false
		c.hashes[0] = xxhash.Sum64(field.Append(nil, &unstaged))
	}
	c.valid, c.current = true, true
}

func take(flag *bool) bool {
	was := *flag
	*flag = false
	return was
}

// equal is slices.Equal. Equal memory is far quicker to find, and is the usual case.
func equal[T comparable](a, b []T) bool {
	memory := func(s []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
	return bytes.Equal(memory(a), memory(b)) || slices.Equal(a, b)
}

func differs[T comparable](last *[]T, now []T) bool {
	if equal(*last, now) {
		return false
	}
	*last = append((*last)[:0], now...)
	return true
}

type knowledgeRow [][]memory

func (r *knowledgeRow) Walk(f *field.Walker) { field.Each(f, "", *r, walkMemories) }

// walkKnowledge walks every block. For the encoding it writes again only the
// rows of blocks that changed, which gives the same bytes.
func (w *World) walkKnowledge(f *field.Walker, name string) {
	c := &w.encoded
	if f != &c.walker {
		field.Each(f, name, w.knowledge[:], walkMemories)
		return
	}
	for y := range c.rows {
		if c.changedRows>>y&1 != 0 {
			c.row = w.knowledge[y*blocksWide:][:blocksWide]
			c.rows[y] = c.rowPass.Append(c.rows[y][:0], &c.row)
		}
		field.Array(f, name, c.rows[y])
	}
	c.changedRows = 0
}
