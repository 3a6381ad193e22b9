package rig

import (
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

// A Backend is a clock and a network for peers to run on: virtual, or real.
// Whatever it cannot do it refuses with an error, which reaches the script as it is.
//
// It calls a process's Config.Log, Config.Record and Config.Watch, and its
// crashed function, only from within a call that the rig has made.
type Backend interface {
	// Now is the time since the backend was opened.
	Now() time.Duration
	RunUntil(t time.Duration)
	AddMachine(netsim.HostConfig) (Machine, error)
	// Cut drops what one machine sends to another, until Heal.
	Cut(from, to Machine) error
	Heal()
	// SetFilter has keep decide on each datagram. The introducer's machine is nil.
	SetFilter(keep func(from, to Machine, datagram []byte) bool) error
	// Digest is a hash of every datagram delivered, with its time.
	Digest() uint64
	// Close ends every process.
	Close() error
}

// A Machine is a peer's place on the network. It outlives the peer's processes.
type Machine interface {
	// Start runs a process. It fills in the addresses of the config, and calls
	// crashed if the process dies by itself.
	Start(c game.Config, crashed func(cause string)) (Process, error)
	SetLink(netsim.Link) error
	Rebind() error
	Stats() netsim.Stats
}

// A Process is one run of the game. None of it is used after Kill, Leave or a crash.
type Process interface {
	// Game answers for the present moment or, while frozen, for when it froze.
	Game() Game
	// Input waits for the end of a freeze. It reports whether it asks for a screenshot.
	Input(game.Input) (screenshot bool)
	Kill()
	Leave()
	Freeze(d time.Duration) error
	// Thaw ends a freeze early, as soon as time passes.
	Thaw()
	Frozen() bool
}

// Game is what the rig asks of a [game.Peer].
type Game interface {
	Expect(want int, hold bool)
	EndRecording()
	Status() game.Status
	Waiting() (status, problem string)
	Hosting() game.Hosting
	Election() game.Election
	Net() game.Net
	Traffic() game.Traffic

	Aim(x, y float64) (game.Input, error)
	Layout() game.Frame
	Frame() game.Frame

	Tank() (game.Tank, error)
	View(drawn bool) (game.Field, error)
	Undrawn() []game.Seat
	Tile(x, y int) (game.Tile, error)
	Events(kind string) []game.Event
	Orders() []game.Order
	Result() game.Result
	World(sections ...string) (game.Field, error)
	Hash() (game.Checkpoint, error)

	StageTank(seat game.Seat, name string, value float64) error
	Destroy(game.Seat) error
	SetTile(x, y int, terrain string) error
	Spawn(what string, x, y float64, owner game.Seat) error

	StallEvents(stalled bool)
	SetDeathCount(n int)
	Tamper(game.Tamper) error
}
