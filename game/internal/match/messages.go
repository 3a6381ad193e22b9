package match

import (
	"errors"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// welcome is a Welcome. Sent again on one connection, it is a fresh state.
type welcome struct {
	Match    wire.MatchID
	Settings sim.Settings
	Map      *sim.Map // as the seat knows it
	Events   int32    // sent on this connection so far
	View     *sim.View
}

func (m *welcome) Walk(w *field.Walker) {
	if w.Reading() {
		m.Map, m.View = new(sim.Map), new(sim.View)
	}
	field.Bits(w, "match", &m.Match)
	m.Settings.Walk(w)
	terrain := m.Map[:]
	walkRuns(w, "map", &terrain, len(m.Map))
	if w.Reading() && field.Read(terrain, m.Map) != nil {
		w.Fail("map", errors.New("not a map"))
	}
	field.Int(w, "events", &m.Events)
	m.View.Walk(w)
}

// heartbeat is a host's Heartbeat. A client's pulse is its report.
type heartbeat struct {
	Claim    lobby.Claim
	Seat     sim.Seat // the host's own
	HashTick sim.Tick
	Hash     uint64
	Compared int32 // of this connection's checkpoints
	Rematch  Rematch
	// BaseMillis is the path's round trip with no queue. Only the host can tell a queue from a longer route.
	BaseMillis int32
}

func (m *heartbeat) Walk(w *field.Walker) {
	m.Claim.Walk(w)
	sim.WalkSeat(w, "seat", &m.Seat)
	field.Int(w, "hash_tick", &m.HashTick)
	field.Bits(w, "hash", &m.Hash)
	field.Int(w, "compared", &m.Compared)
	m.Rematch.walk(w)
	field.Int(w, "base_millis", &m.BaseMillis)
}

// order is an Order. Each connection numbers them from 1.
type order struct {
	Number int32
	sim.Order
}

func (m *order) Walk(w *field.Walker) {
	field.Int(w, "number", &m.Number)
	m.Order.Walk(w)
}

// receipt is a Receipt: what became of an order.
type receipt struct {
	Number  int32
	Tick    sim.Tick
	Refusal string
}

func (m *receipt) Walk(w *field.Walker) {
	field.Int(w, "number", &m.Number)
	field.Int(w, "tick", &m.Tick)
	field.Text(w, "refusal", &m.Refusal, wire.ChunkSize)
}

// checkpoint is a Checkpoint: the place in the events at which both sides hash.
type checkpoint struct{ Tick sim.Tick }

func (m *checkpoint) Walk(w *field.Walker) { field.Int(w, "tick", &m.Tick) }

// viewHashes are two sections of what a client has built up.
type viewHashes [2]uint64

// The view's sections: those of a checkpoint, and those of a snapshot.
var viewSections = [...][]string{byCheckpoint: {"events", "terrain"}, bySnapshot: {"roster", "wrecks"}}

const byCheckpoint, bySnapshot = 0, 1

// viewReport is a pair of view sections at a tick.
type viewReport struct {
	Tick   sim.Tick
	Hashes viewHashes
}

func (m *viewReport) Walk(w *field.Walker) {
	field.Int(w, "tick", &m.Tick)
	field.Bits(w, "first", &m.Hashes[0])
	field.Bits(w, "second", &m.Hashes[1])
}

// report is a Report: a client's view at its latest checkpoint and snapshot.
type report struct {
	Views [2]viewReport
	Vote  Vote
	// Snapshots counts those that it has got on this connection.
	Snapshots int32
}

func (m *report) Walk(w *field.Walker) {
	field.Each(w, "views", m.Views[:], (*viewReport).Walk)
	field.Range(w, "vote", &m.Vote, Undecided, Asking)
	field.Int(w, "snapshots", &m.Snapshots)
}

// desynced is a Desync: the host's word that this peer differs from it.
type desynced struct {
	Tick sim.Tick
	Text string
	// View is 0 for the world, or else 1 more than an index of viewSections.
	View   int32
	Hashes viewHashes // what the peer reported of that view
}

func (m *desynced) Walk(w *field.Walker) {
	field.Int(w, "tick", &m.Tick)
	field.Text(w, "text", &m.Text, wire.MaxMessage)
	field.Range(w, "view", &m.View, 0, int32(len(viewSections)))
	field.Bits(w, "first", &m.Hashes[0])
	field.Bits(w, "second", &m.Hashes[1])
}

// savedWorld is a World, or a witness's Diverged.
type savedWorld struct {
	Tick sim.Tick
	Hash uint64
	// Issue numbers the Worlds of a connection. A Diverged names the one it grew from.
	Issue int32
	Saved []byte
}

func (m *savedWorld) Walk(w *field.Walker) {
	field.Int(w, "tick", &m.Tick)
	field.Bits(w, "hash", &m.Hash)
	field.Int(w, "issue", &m.Issue)
	walkRuns(w, "saved", &m.Saved, sim.MaxSave)
}

// members is a Members: what a witness needs, beside the world, to take over.
type members struct {
	Rank     int32 // how many witnesses come before this one
	Bindings []binding
}

func (m *members) Walk(w *field.Walker) {
	field.Range(w, "rank", &m.Rank, 0, maxMembers)
	field.List(w, "bindings", &m.Bindings, maxMembers, (*binding).Walk)
}

// step is a Step: one tick's orders, and the world's hash after them.
type step struct {
	Orders     []sim.Order
	Hash       uint64
	Checkpoint bool
}

func (m *step) Walk(w *field.Walker) {
	field.List(w, "orders", &m.Orders, maxStepOrders, (*sim.Order).Walk)
	field.Bits(w, "hash", &m.Hash)
	field.Bool(w, "checkpoint", &m.Checkpoint)
}

// dismiss is a Dismiss: the witness is to let go of its world.
type dismiss struct{}

func (*dismiss) Walk(*field.Walker) {}

// padRequest is a PadRequest.
type padRequest struct{ Death, Try int32 }

func (m *padRequest) Walk(w *field.Walker) {
	field.Int(w, "death", &m.Death)
	field.Int(w, "try", &m.Try)
}

// padGrant is a PadGrant, and the PadTake that accepts it.
type padGrant struct{ Death, Pad int32 }

func (m *padGrant) Walk(w *field.Walker) {
	field.Int(w, "death", &m.Death)
	field.Range(w, "pad", &m.Pad, sim.NoPad, sim.PadCount-1)
}

// padWait is a PadWait: why there is no pad yet.
type padWait struct{ Reason string }

func (m *padWait) Walk(w *field.Walker) { field.Text(w, "reason", &m.Reason, sim.MaxEventText) }
