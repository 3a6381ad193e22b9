// Package replay records a match as its worlds and orders, and runs it again.
package replay

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A replay is the magic, a version byte, and records. A record is its kind, its
// length as a uvarint, its fields, and a CRC-32 of those three. Each is written
// as it happens, so a crash loses at most the last.
//
// What depends on the rules comes last in its record, so that a release of other
// rules can still read the ticks and hashes.
// Magic is how every replay starts.
const Magic = "TLREPLAY"

const version = 1

type recordKind byte

const (
	headRecord     recordKind = iota + 1 // first, and once
	worldRecord                          // second, and after any break
	stepRecord                           // one tick
	divergedRecord                       // a witness's world, which is not what the orders made it
	endRecord                            // last, unless the process died
)

// The limits of a replay.
const (
	maxBytes    = 1 << 30
	maxWorlds   = 100_000
	maxRecord   = sim.MaxSave + 1<<10
	maxOrders   = 1024
	maxSections = 64
	maxTick     = 1 << 30
)

func appendRecord(buf []byte, kind recordKind, fields []byte) []byte {
	start := len(buf)
	buf = append(binary.AppendUvarint(append(buf, byte(kind)), uint64(len(fields))), fields...)
	return binary.LittleEndian.AppendUint32(buf, crc32.ChecksumIEEE(buf[start:]))
}

// head says under which version of the rules a replay was made, and names its
// sections. The fingerprint names the baseline from which its worlds list their rules.
type head struct {
	Rules       int32
	Fingerprint uint64
	Sections    []string
}

func ourHead() *head { return &head{sim.RulesVersion, sim.BaselineID, sim.SectionNames} }

func (h *head) Walk(w *field.Walker) {
	field.Int(w, "rules", &h.Rules)
	field.Bits(w, "fingerprint", &h.Fingerprint)
	field.List(w, "sections", &h.Sections, maxSections, func(name *string, w *field.Walker) { field.Text(w, "name", name, 32) })
}

func (h *head) same(other *head) bool {
	return h.Rules == other.Rules && h.Fingerprint == other.Fingerprint && slices.Equal(h.Sections, other.Sections)
}

// markSize is how much of a section's hash a digest keeps. Whether two worlds
// differ rests on the whole hash; the marks only say where.
const markSize = 2

// A digest stands for the world at one tick.
type digest struct {
	Hash  uint64
	Marks []byte
}

func (d *digest) Walk(w *field.Walker) {
	field.Bits(w, "hash", &d.Hash)
	field.Bytes(w, "marks", &d.Marks, maxSections*markSize)
}

func (d *digest) set(hashes *sim.Hashes) {
	d.Hash, d.Marks = hashes.World(), d.Marks[:0]
	for _, hash := range hashes {
		d.Marks = binary.LittleEndian.AppendUint16(d.Marks, uint16(hash))
	}
}

func digestOf(w *sim.World) (d digest) {
	hashes := w.Hash()
	d.set(&hashes)
	return d
}

// differing names the sections whose marks differ.
func (d *digest) differing(other *digest, sections []string) (names []string) {
	for i, name := range sections {
		if at := i * markSize; !slices.Equal(d.Marks[at:at+markSize], other.Marks[at:at+markSize]) {
			names = append(names, name)
		}
	}
	return names
}

// A keyframe goes before a saved world.
type keyframe struct {
	Match wire.MatchID
	Tick  sim.Tick
}

func (k *keyframe) Walk(w *field.Walker) {
	field.Bits(w, "match", &k.Match)
	field.Range(w, "tick", &k.Tick, 0, maxTick)
}

// A step makes the next tick.
type step struct {
	Checkpoint bool
	Orders     []sim.Order
}

func (s *step) Walk(w *field.Walker) {
	field.Bool(w, "checkpoint", &s.Checkpoint)
	field.List(w, "orders", &s.Orders, maxOrders, (*sim.Order).Walk)
}
