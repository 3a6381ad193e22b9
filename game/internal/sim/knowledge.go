package sim

import (
	"math/bits"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// What a seat knows is stored as where it is wrong. That is small, since seats
// that missed the same change share one entry, and it lists just what there is
// to learn.

// It is kept by blocks of the map.
const (
	blockSide  = 8
	blocksWide = MapSize / blockSide
	blockCount = blocksWide * blocksWide
)

// block is the block of a tile of the map.
func (t Tile) block() int { return int(t.Y/blockSide*blocksWide + t.X/blockSide) }

// A memory says that some seats take a tile for what it no longer is. From the
// low bits up it holds the tile's place in its block (6), that terrain (3), and
// the seats (16).
type memory int32

func newMemory(cell int32, was Terrain, seats SeatSet) memory {
	return memory(cell | int32(was)<<6 | int32(seats)>>1<<9)
}

func (m memory) cell() int32      { return int32(m) & 63 }
func (m memory) terrain() Terrain { return Terrain(m >> 6 & 7) }
func (m memory) seats() SeatSet   { return SeatSet(m >> 9 << 1) }

func (m memory) tile(block int) Tile {
	return Tile{
		int32(uint(block)%blocksWide)*blockSide + m.cell()%blockSide,
		int32(uint(block)/blocksWide)*blockSide + m.cell()/blockSide,
	}
}

func (m *memory) walk(w *field.Walker) { field.Range(w, "bits", m, 0, 1<<25-1) }

// knowledge has the memories of each block.
type knowledge [blockCount][]memory

func walkMemories(block *[]memory, w *field.Walker) {
	field.PlainList(w, "memories", block, blockSide*blockSide*MaxSeats, (*memory).walk)
}

// Known is the map as a seat knows it: the starting map, changed by each
// terrain event that the seat was told. It must not be changed.
func (w *World) Known(seat Seat) *Map {
	if w.settings.HasSeat(seat) {
		return w.known[w.sides[seat]]
	}
	if w.start == nil {
		w.start = NewMap(&w.settings)
	}
	return w.start
}

func (w *World) rebuildKnown() {
	for seat := range Seat(w.settings.Seats) {
		if w.sides[seat] != seat {
			continue
		}
		if w.known[seat] == nil {
			w.known[seat] = new(Map)
		}
		*w.known[seat] = w.terrain
	}
	for block, memories := range &w.knowledge {
		w.tidyBlock(block)
		for _, m := range memories {
			w.imprint(m.seats(), m.tile(block), m.terrain())
		}
	}
}

func (w *World) imprint(seats SeatSet, t Tile, as Terrain) {
	for seats &= w.seats; seats != 0; seats &^= w.allies[seats.first()] {
		w.Known(seats.first()).Set(t, as)
	}
}

func (w *World) tidyBlock(block int) {
	w.stale[block] = 0
	for _, m := range w.knowledge[block] {
		w.stale[block] |= m.seats()
	}
	w.stale[block] = w.withMates(w.stale[block] & w.seats)
	row, column := block/blocksWide, uint16(1)<<(block%blocksWide)
	if w.staleRows[row] |= column; w.stale[block] == 0 {
		w.staleRows[row] &^= column
	}
	w.closeRows[row] |= column
	w.encoded.changedRows |= 1 << row
}

// setTerrain changes a tile. Nobody knows until they see it.
func (w *World) setTerrain(t Tile, to Terrain) {
	was := w.terrain.At(t)
	if was == to || !t.OnMap() {
		return
	}
	w.terrain.Set(t, to)
	w.encoded.terrainChanged = true
	block, cell := t.block(), t.Y%blockSide*blockSide+t.X%blockSide
	right := w.seats
	w.knowledge[block] = slices.DeleteFunc(w.knowledge[block], func(m memory) bool {
		if m.cell() == cell {
			right &^= m.seats()
		}
		return m.cell() == cell && m.terrain() == to
	})
	if right != 0 {
		w.knowledge[block] = append(w.knowledge[block], newMemory(cell, was, right))
	}
	w.tidyBlock(block)
}

// learn brings every seat up to date with what it sees. It returns the seats
// that learnt of a new obstacle.
func (w *World) learn() (blocked SeatSet) {
	ranges := &w.sight.ranges
	var inColumn [blocksWide]SeatSet
	for x := range inColumn {
		inColumn[x] = inBlock(&ranges.columns, x)
	}
	for y, columns := range &w.staleRows {
		due := w.closeRows[y]
		if moved := inBlock(&ranges.rows, y) & ranges.moved; moved != 0 {
			for ; columns != 0; columns &= columns - 1 {
				if x := bits.TrailingZeros16(columns) % blocksWide; w.stale[y*blocksWide+x]&moved&inColumn[x] != 0 {
					due |= 1 << x
				}
			}
		}
		for w.closeRows[y] = 0; due != 0; due &= due - 1 {
			blocked |= w.learnBlock(y*blocksWide + bits.TrailingZeros16(due))
		}
	}
	ranges.moved = 0
	w.learnSightings()
	w.learnMines()
	return blocked
}

// inBlock gathers the marks of the lanes that a column or row of blocks reaches into.
func inBlock(marks *[lanes]SeatSet, i int) SeatSet {
	m := (*[5]SeatSet)(marks[laneAt(Dist(i)*blockSide*OneTile):])
	return m[0] | m[1] | m[2] | m[3] | m[4]
}

func (w *World) learnBlock(block int) (blocked SeatSet) {
	memories, learnt := w.knowledge[block], false
	for i, m := range memories {
		t := m.tile(block)
		among := m.seats() & w.withMates(w.sight.ranges.near(t.Centre()))
		if among == 0 {
			continue
		}
		w.closeRows[block/blocksWide] |= 1 << (block % blocksWide)
		seers := w.look(t.Centre(), onGround, among)
		if seers == 0 {
			continue
		}
		is := w.terrain.At(t)
		memories[i], learnt = newMemory(m.cell(), m.terrain(), m.seats()&^seers), true
		w.imprint(seers, t, is)
		// Between two views with equal nudges, a pilot's map is then one and the same.
		for told := seers; told != 0; told &= told - 1 {
			w.tanks[told.first()].Nudges++
		}
		w.tell(seers, Event{Kind: EventTerrain, By: NoSeat, Target: NoSeat, Amount: int32(is), Placed: true, At: t.Centre()})
		if !is.Passable() {
			blocked |= seers
		}
	}
	if learnt {
		w.knowledge[block] = slices.DeleteFunc(memories, func(m memory) bool { return m.seats() == 0 })
		w.tidyBlock(block)
	}
	return blocked
}
