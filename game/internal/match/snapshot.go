package match

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	snapshotEvery = 2 // ticks
	maxFragments  = 63
	rosterPart    = len(sim.ViewParts) - 1
)

// progress is how far a connection's streams had come at a snapshot's tick.
type progress struct {
	Orders int32 // applied
	Steers int32 // how many of those were a move or a halt
	Events int32 // sent
}

// snapshot is a view, less the parts that the client is known to have.
type snapshot struct {
	progress
	Parts int32 // a bit for each of sim.ViewParts that follows
	View  *sim.View
	memo  sim.ViewMemo
}

func (s *snapshot) Walk(w *field.Walker) {
	(*snapshotHead)(s).Walk(w)
	(*snapshotParts)(s).Walk(w)
}

// snapshotHead and snapshotParts walk the two halves of a snapshot.
type (
	snapshotHead  snapshot
	snapshotParts snapshot
)

func (s *snapshotHead) Walk(w *field.Walker) {
	field.Int(w, "orders", &s.Orders)
	field.Int(w, "steers", &s.Steers)
	field.Int(w, "events", &s.Events)
	field.Int(w, "parts", &s.Parts)
}

func (s *snapshotParts) Walk(w *field.Walker) {
	for i, part := range sim.ViewParts {
		if s.Parts&(1<<i) != 0 {
			part.Walk(s.View, w, &s.memo)
		}
	}
}

// fragment is a Snapshot message: all of a snapshot, or a piece of a large one.
type fragment struct {
	Tick         sim.Tick
	Index, Count int32
	Data         []byte
}

func (f *fragment) Walk(w *field.Walker) {
	field.Int(w, "tick", &f.Tick)
	field.Range(w, "count", &f.Count, 1, maxFragments)
	field.Range(w, "index", &f.Index, 0, f.Count-1)
	field.Bytes(w, "data", &f.Data, wire.ChunkSize)
}

// A feed makes one client's snapshots. A part goes in each of them from when it
// changes until the client names a snapshot that had it.
type feed struct {
	parts     [len(sim.ViewParts)][]byte
	changedAt [len(sim.ViewParts)]sim.Tick
	last      sim.View
	named     sim.Tick
	roster    uint64

	walker   field.Walker
	snapshot snapshot
	fragment fragment
	scratch  []byte
}

// note takes the view that is about to be sent, and gives the hashes that the
// client must have for it.
func (f *feed) note(v *sim.View) viewHashes {
	for i := range f.parts {
		if !sim.ViewParts[i].Keep(v, &f.last) && f.parts[i] != nil {
			continue
		}
		f.snapshot.Parts, f.snapshot.View = 1<<i, v
		f.parts[i], f.changedAt[i] = f.walker.Append(f.parts[i][:0], (*snapshotParts)(&f.snapshot)), v.Tick
		if i == rosterPart {
			f.roster = xxhash.Sum64(f.parts[i])
		}
	}
	return viewHashes{f.roster, uint64(wrecksIn(v.Tanks))}
}

// send sends the view that was last noted.
func (f *feed) send(conn *wire.Conn, tick sim.Tick, p progress) {
	f.snapshot.progress, f.snapshot.Parts = p, 0
	for i, at := range f.changedAt {
		if at > f.named {
			f.snapshot.Parts |= 1 << i
		}
	}
	f.scratch = f.walker.Append(f.scratch[:0], (*snapshotHead)(&f.snapshot))
	for i, part := range f.parts {
		if f.snapshot.Parts&(1<<i) != 0 {
			f.scratch = append(f.scratch, part...)
		}
	}
	f.fragment = fragment{Tick: tick, Count: int32((len(f.scratch) + wire.ChunkSize - 1) / wire.ChunkSize)}
	for f.fragment.Data = range slices.Chunk(f.scratch, wire.ChunkSize) {
		conn.Send(wire.Snapshot, &f.fragment)
		f.fragment.Index++
	}
}

func wrecksIn(tanks []sim.TankView) (wrecks sim.SeatSet) {
	for i := range tanks {
		if tanks[i].Wreck {
			wrecks |= sim.Only(tanks[i].Seat)
		}
	}
	return wrecks
}

// An assembly joins the fragments of the newest snapshot.
type assembly struct {
	tick    sim.Tick
	missing uint64 // a bit for each fragment
	pieces  [][]byte
}

// add gives a snapshot's bytes once it is whole, valid until the next call. It
// reports whether a snapshot was given up, for this or a newer one.
func (a *assembly) add(f *fragment) (whole []byte, superseded bool) {
	if f.Tick > a.tick {
		superseded = a.missing != 0
		a.tick, a.missing = f.Tick, 0
		if f.Count == 1 {
			return f.Data, superseded
		}
		a.missing, a.pieces = 1<<f.Count-1, make([][]byte, f.Count)
	}
	if f.Tick < a.tick || a.missing&(1<<f.Index) == 0 {
		return nil, true
	}
	a.pieces[f.Index] = slices.Clone(f.Data)
	if a.missing &^= 1 << f.Index; a.missing != 0 {
		return nil, superseded
	}
	return slices.Concat(a.pieces...), superseded
}
