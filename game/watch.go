package game

import (
	"fmt"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Watch has the calls that a peer makes as it finds things out. Any may be nil.
// None may call the peer, except that Checkpoint may ask for its World.
type Watch struct {
	Finding func(Finding)
	// Bundle gives this side's state at a desync, as a file and a name for it.
	Bundle func(name string, data []byte)

	// A host makes the rest.
	Checkpoint func(Checkpoint)
	Applied    func(Applied)
	// StagingRefused says why the world did not take a staging order.
	StagingRefused func(why string)
	// Happened is called for a host's first tick, and for each that has events.
	Happened func(Happenings)
}

// A Finding is a fault of the game, and the peer that has it.
type Finding = match.Finding

// FindingKind names a fault.
type FindingKind = match.FindingKind

// A Checkpoint is the world's hash at a tick, and those of its sections.
type Checkpoint struct {
	Tick     Tick
	Hash     uint64
	Sections []uint64 // in the order of SectionNames
}

// SectionNames lists the world's sections.
func SectionNames() []string { return append([]string(nil), sim.SectionNames...) }

// A Stream names the orders that one process gives one host over one connection.
type Stream = wire.Token

// Applied says that a host applied an order: the Nth of its stream, from 1.
type Applied struct {
	Peer   ID
	Stream Stream
	Nth    int
}

// observer hands a match's news to a Watch.
type observer struct{ Watch }

func (o observer) Found(f match.Finding) {
	if o.Finding != nil {
		o.Finding(f)
	}
}

func (o observer) Bundle(b *desync.Bundle) {
	if o.Watch.Bundle != nil {
		o.Watch.Bundle(fmt.Sprintf("desync-%s-%s-%d-%s.bundle", b.Match[:8], b.Peer, b.Tick, b.Side), b.Encode())
	}
}

func (o observer) Checkpoint(tick Tick, h sim.Hashes) {
	if o.Watch.Checkpoint != nil {
		o.Watch.Checkpoint(Checkpoint{tick, h.World(), h[:]})
	}
}

func (o observer) Applied(from ID, stream wire.Token, nth int32) {
	if o.Watch.Applied != nil {
		o.Watch.Applied(Applied{from, stream, int(nth)})
	}
}

func (o observer) StagingRefused(why string) {
	if o.Watch.StagingRefused != nil {
		o.Watch.StagingRefused(why)
	}
}
