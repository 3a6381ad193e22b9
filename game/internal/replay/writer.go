package replay

import (
	"fmt"
	"io"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A Writer records a replay. It writes nothing until it has a world.
type Writer struct {
	out    io.Writer // nil after an error, or the end
	failed func(error)

	match  wire.MatchID
	worlds int
	size   int

	walker      field.Walker
	digest      digest
	step        step
	fields, buf []byte
}

// NewWriter records to out. After the first error it calls failed, and stops.
func NewWriter(out io.Writer, failed func(error)) *Writer { return &Writer{out: out, failed: failed} }

// World starts from a whole world.
func (w *Writer) World(match wire.MatchID, world *sim.World) {
	if w.worlds == 0 {
		w.buf = appendRecord(append([]byte(Magic), version), headRecord, field.Append(nil, ourHead()))
	}
	w.match = match
	w.writeWorld(worldRecord, world)
}

// Diverged adds a witness's world at the tick where it differs from its host's.
// No orders would make that world again, so only this can give its fields.
func (w *Writer) Diverged(world *sim.World) {
	if w.worlds > 0 {
		w.writeWorld(divergedRecord, world)
	}
}

func (w *Writer) writeWorld(kind recordKind, world *sim.World) {
	w.worlds++
	w.digest = digestOf(world)
	w.write(kind, world.AppendSave(w.afterDigest(&keyframe{w.match, world.Tick()})))
}

// Step adds a tick, with the hashes after it.
func (w *Writer) Step(orders []sim.Order, hashes *sim.Hashes, checkpoint bool) {
	w.digest.set(hashes)
	w.step = step{checkpoint, orders}
	w.write(stepRecord, w.afterDigest(&w.step))
}

// End marks the replay as whole. Nothing is recorded after it.
func (w *Writer) End() {
	w.write(endRecord, nil)
	w.out = nil
}

func (w *Writer) afterDigest(v field.Walkable) []byte {
	w.fields = w.walker.Append(w.walker.Append(w.fields[:0], &w.digest), v)
	return w.fields
}

func (w *Writer) write(kind recordKind, fields []byte) {
	if w.out == nil || w.worlds == 0 {
		return
	}
	data := appendRecord(w.buf, kind, fields)
	w.buf, w.size = data[:0], w.size+len(data)
	err := checkLimits(int64(w.size), w.worlds)
	if err == nil {
		_, err = w.out.Write(data)
	}
	if err != nil {
		w.out = nil
		w.failed(err)
	}
}

func checkLimits(bytes int64, worlds int) error {
	switch {
	case bytes > maxBytes:
		return fmt.Errorf("a replay holds at most %d GiB", maxBytes>>30)
	case worlds > maxWorlds:
		return fmt.Errorf("a replay holds at most %d worlds", maxWorlds)
	}
	return nil
}
