package rig

import (
	"errors"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/sight"
	"github.com/treadlab/treadlab/netsim"
)

// A Player is a game's side of one peer.
type Player interface {
	// Start runs a new process on the peer's host.
	Start(*Peer) (Process, error)
}

// A Process is one run of a game, and what its driver can do with it. All but
// its Life may be nil. One that ends by itself calls [Peer.Exited] or [Peer.Crashed].
type Process struct {
	Life
	Controls Controls
	Screen   Screen
	// Text is for a screen that knows its own.
	Text sight.Reader
	// FrameWith draws the screen with a HUD that is "full", "clean" or "none".
	FrameWith func(hud string) (Frame, error)
	// RTT is for the report's plot. It gives 0 while there is nothing to measure.
	RTT func() time.Duration
	// State is for the step view.
	State func() string
}

// Life is what can be done to any process.
type Life interface {
	Status() Status
	Kill()
	// Leave asks it to end, and reports whether it has already.
	Leave() (ended bool)
	Freeze(d time.Duration)
	Frozen() bool
}

// Status is where a process is, in its game's words.
type Status struct {
	// Phase names its span on the report's timeline.
	Phase string
	// Label stands over its screen under --show, in red if there is Trouble.
	Label   string
	Trouble bool
}

// Controls take a person's input.
type Controls interface {
	ParseKey(name string) (Key, error)
	CheckWindow(Window) error
	// Input holds what it is given until the end of a freeze.
	Input(Input) error
}

// A Screen gives frames. Looking at it changes nothing.
type Screen interface {
	// Frame may leave the image out unless the picture is wanted.
	Frame(picture bool) (Frame, error)
}

// A FrameCounter is a Screen that knows when it has changed. Only such a one is kept for after its process has crashed.
type FrameCounter interface {
	Screen
	// Frames counts those that the process has shown.
	Frames() int
}

// ErrNoWindow is the error of a [Screen] whose process shows nothing yet.
var ErrNoWindow = errors.New("has no window open")

// A Frame is a screen at one moment, and what its game sees wrong with it.
type Frame struct {
	golden.Frame
	Faults []result.Finding
}

// A Machine is what a driver keeps on a peer's host from one process to the next.
type Machine interface {
	// AddDrops counts what was lost within it. It is called within [Network.Do].
	AddDrops(*netsim.Stats)
	// Close ends all that runs on it.
	Close()
}

// A Game is what the peers of one test play together.
type Game interface {
	// Observe is called after time has passed, and after anything is done to a peer.
	Observe()
	// Check looks for findings. It is called once a Step.
	Check(now time.Duration)
	// Tick is how far the game has got. It dates findings.
	Tick() result.Tick
	// AppendDigest adds what the network's digest does not show.
	AppendDigest([]byte) []byte
	// Finish comes after the test's end, while the processes still run. It is told whether the script failed. Its error fails the test.
	Finish(failed bool) error
}

// NoGame does nothing. A Game can embed it for the methods that it has no use for.
type NoGame struct{}

func (NoGame) Observe()                        {}
func (NoGame) Check(time.Duration)             {}
func (NoGame) Tick() result.Tick               { return 0 }
func (NoGame) AppendDigest(data []byte) []byte { return data }
func (NoGame) Finish(bool) error               { return nil }
