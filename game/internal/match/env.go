// Package match is a match on the network. A Host steps the world and tells
// each seat what it may see; a Client carries that to a Player, which predicts
// its tank and gives orders; a witness runs the world in lockstep, to check the
// host and to take its place. None of them does any I/O.
package match

import (
	"crypto/ed25519"
	"log/slog"
	"time"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	heartbeatEvery = 500 * time.Millisecond
	// TouchFor is the silence after which a path counts as broken, and another
	// is looked for.
	TouchFor = 2500 * time.Millisecond
	// GoneAfter is the silence after which a peer counts as gone.
	GoneAfter = 6 * time.Second
)

// Env is a process's side of every match that it takes part in.
type Env struct {
	Self    lobby.Who
	Key     ed25519.PrivateKey
	Secret  *wire.Secret
	Wish    sim.Seat // a seat, sim.NoSeat or lobby.AnySeat
	Witness WitnessWish
	// Backups are given the live world when this process hosts, as is the heir that it picks.
	Backups []wire.PeerID
	Build   sim.Build

	// CheckEvery is the time between checkpoints, and Keep how long a host holds
	// on to what a late report is compared with.
	CheckEvery, Keep sim.Tick
	// Audit makes a host check all that it tells a seat against the fog, and each step against the rules.
	Audit bool

	Log *slog.Logger
	// LateLog is for lines that tell what the fog hides.
	LateLog  *slog.Logger
	Send     func(wire.Route, wire.Body)
	Stats    *wire.Stats
	Observer Observer
	Tape     Tape // or nil
	// Stepped, if set, is shown a host's world after each step.
	Stepped func(*sim.World)

	tokens  int
	hasher  hasher
	history history
	// witnessed is the latest world that this process has had as a witness.
	witnessed struct {
		match wire.MatchID
		tick  sim.Tick
	}
}

func (e *Env) newToken() wire.Token {
	e.tokens++
	return e.Secret.Nth("match", e.tokens)
}

// WitnessWish says whether a peer wants to run the world beside the host. One that
// always does gets it an Embargo late, unless the host makes it a backup.
type WitnessWish int32

// The wishes.
const (
	WitnessIfNeeded WitnessWish = iota
	WitnessAlways
	WitnessNever
)

// An Observer is told what a match finds out about itself.
type Observer interface {
	Found(Finding)
	// Bundle gives this side's state at a desync.
	Bundle(*desync.Bundle)
	// Checkpoint gives a host's hashes.
	Checkpoint(sim.Tick, sim.Hashes)
	// Applied says that a host applied an order: the nth of its stream.
	Applied(from wire.PeerID, stream wire.Token, nth int32)
	// StagingRefused says why a host's world did not take a staging order.
	StagingRefused(why string)
}

// FindingKind names a fault.
type FindingKind string

// The faults that a match can find by itself.
const (
	Desync     FindingKind = "desync"
	StaleView  FindingKind = "stale_view"
	Mispredict FindingKind = "mispredict"
	FogLeak    FindingKind = "fog_leak"
	Rule       FindingKind = "rule"
	Timing     FindingKind = "timing"
	Stuck      FindingKind = "stuck"
)

// A Finding is a fault, and the peer that has it.
type Finding struct {
	Kind    FindingKind
	Peer    wire.PeerID
	Tick    sim.Tick
	Message string
	desync.Difference
}

// A Tape records the world of a host or witness.
type Tape interface {
	// World starts from a whole world: at first, and after any break.
	World(wire.MatchID, *sim.World)
	// Step adds a tick, with the hashes after it.
	Step(orders []sim.Order, hashes *sim.Hashes, checkpoint bool)
	// Diverged keeps a witness's world at the first tick that is not the host's.
	Diverged(*sim.World)
}

// PlayerKey is the key of the log attribute that Who makes.
const PlayerKey = "player"

// Who names a player in a log line, as peer:seat. That is the same on every
// machine. A host's bot has no id.
func Who(id wire.PeerID, seat sim.Seat) slog.Attr {
	peer, place := "bot", "none"
	if id != 0 {
		peer = id.String()
	}
	if seat != sim.NoSeat {
		place = seatText(seat)
	}
	return slog.String(PlayerKey, peer+":"+place)
}
