// Package replay records a match as its worlds and orders, and runs it again.
package replay

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A replay is the magic, a version byte, and records. A record is its kind, its
// length as a uvarint, its fields, and a CRC-32 of those three. Each is written
// as it happens, so a crash loses at most the last.
const (
	magic   = "TLREPLAY"
	version = 1
)

type recordKind byte

const (
	headRecord  recordKind = iota // first, and once
	worldRecord                   // second, and after any break
	stepRecord
)

const (
	maxOrders   = 1024
	maxSections = 64
)

// head says under which rules a replay was made, and names its hashes. With it,
// a release of other rules can still read the hashes.
type head struct {
	Rules       int32
	Fingerprint uint64
	Sections    []string
}

func (h *head) Walk(w *field.Walker) {
	field.Int(w, "rules", &h.Rules)
	field.Bits(w, "fingerprint", &h.Fingerprint)
	field.List(w, "sections", &h.Sections, maxSections, func(name *string, w *field.Walker) { field.Text(w, "name", name, 32) })
}

type keyframe struct {
	Match wire.MatchID
	Tick  sim.Tick
	Saved []byte
}

func (k *keyframe) Walk(w *field.Walker) {
	field.Bits(w, "match", &k.Match)
	field.Range(w, "tick", &k.Tick, 0, 1<<30)
	field.Bytes(w, "saved", &k.Saved, sim.MaxSave)
}

// step makes the next tick. It has the sections' hashes at a checkpoint.
type step struct {
	Orders   []sim.Order
	Hash     uint64
	Sections []uint64
}

func (s *step) Walk(w *field.Walker) {
	field.List(w, "orders", &s.Orders, maxOrders, (*sim.Order).Walk)
	field.Bits(w, "hash", &s.Hash)
	field.List(w, "sections", &s.Sections, maxSections, func(hash *uint64, w *field.Walker) { field.Bits(w, "hash", hash) })
}

// A Writer records a replay. It writes nothing until it has a world.
type Writer struct {
	out    io.Writer // nil after an error
	failed func(error)
	begun  bool

	walker      field.Walker
	step        step
	fields, buf []byte
}

// NewWriter records to out. After the first error it calls failed, and stops.
func NewWriter(out io.Writer, failed func(error)) *Writer { return &Writer{out: out, failed: failed} }

// World starts from a whole world.
func (w *Writer) World(match wire.MatchID, world *sim.World) {
	if !w.begun {
		w.begun, w.buf = true, append([]byte(magic), version)
		w.write(headRecord, &head{sim.RulesVersion, sim.Fingerprint(), sim.SectionNames})
	}
	w.write(worldRecord, &keyframe{match, world.Tick(), world.Save()})
}

// Step adds a tick, with the hashes after it.
func (w *Writer) Step(orders []sim.Order, hashes *sim.Hashes, checkpoint bool) {
	w.step = step{Orders: orders, Hash: hashes.World(), Sections: w.step.Sections[:0]}
	if checkpoint {
		w.step.Sections = append(w.step.Sections, hashes[:]...)
	}
	w.write(stepRecord, &w.step)
}

func (w *Writer) write(kind recordKind, v field.Walkable) {
	if w.out == nil {
		return
	}
	start := len(w.buf)
	w.fields = w.walker.Append(w.fields[:0], v)
	w.buf = append(binary.AppendUvarint(append(w.buf, byte(kind)), uint64(len(w.fields))), w.fields...)
	w.buf = binary.LittleEndian.AppendUint32(w.buf, crc32.ChecksumIEEE(w.buf[start:]))
	if _, err := w.out.Write(w.buf); err != nil {
		w.out = nil
		w.failed(err)
	}
	w.buf = w.buf[:0]
}
