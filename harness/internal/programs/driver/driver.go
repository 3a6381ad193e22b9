// Package driver is the seam between programs and the ways of running one.
// A new way is a [Driver], listed in programs.Drivers.
package driver

import (
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A Driver is one way to run programs. Each peer gets the first that can run its program on the test's clock.
type Driver interface {
	Can() Abilities
	// Prepare finds or builds a program for a new peer. A [gobuild.Unfit] passes the program on to the next driver.
	Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (Machine, error)
}

// Abilities say what a driver can do. The lab refuses the rest for it.
type Abilities struct {
	// Go and Commands are the kinds of program that it runs.
	Go, Commands bool
	// RealTime says that it runs them on the wall clock, and not in virtual time.
	RealTime bool
	// WrongClock, Scale and FPS are the options clock, scale and fps.
	WrongClock, Scale, FPS bool
	// Memory is the most that a process may have, in bytes, or 0 for any amount.
	Memory int64
}

// A Machine is a program, ready to run on one peer.
type Machine struct {
	// Binary is the file that runs.
	Binary    string
	HasScreen bool
	// Start runs a new process. The last one has ended.
	Start func(Launch) (Process, error)
	// Sounds lists those of all its processes. It is nil if the driver cannot hear them.
	Sounds func() []Sound
}

// A Launch describes a process to start.
type Launch struct {
	Peer  *rig.Peer
	Owner Owner
	Args  []string
	// Home is the peer's folder.
	Home string
	// Env gives the whole environment, from the name that the program has for its folder, and the driver's own variables.
	Env func(home string, more ...string) []string
	// Window has no width if the program is to choose.
	Window rig.Window
	// FPS is how often its display refreshes in a second.
	FPS           int
	Clock         Skew
	DrawEveryTick bool
	// Raced takes the reports of Go's race detector, from a driver that keeps them out of the program's output.
	Raced func(reports string)
	// Rested, if set, is called in virtual time after each turn at whose end all the program waits. It may only look.
	Rested func()
}

// RaceOptions, in GORACE, have a program with the race detector end as it would without.
const RaceOptions = "exitcode=0 atexit_sleep_ms=0 history_size=2"

// A Skew is how a machine's clock is wrong.
type Skew struct {
	Offset time.Duration
	// Drift is how fast it runs, in parts per billion.
	Drift int64
}

// An Owner hears from a process, and only within a wait or a call of the lab's.
type Owner interface {
	// Output may kill the process.
	Output(text []byte)
	// Warn tells of something that was refused or dropped.
	Warn(text string)
	// Exiting has the calls that have led a Go program to exit with an error, as a panic would list them.
	Exiting(trace string)
	// Ended tells of any end but Kill's. The cause is set if the driver ended it.
	Ended(code int, cause error)
}

// A Hang is the cause when a process would not come to rest.
type Hang struct {
	Err error
	// Where names the code that it was in, unless its last output does.
	Where string
}

func (h *Hang) Error() string {
	if h.Where == "" {
		return h.Err.Error()
	}
	return h.Err.Error() + ", in " + h.Where
}

// A Process is one run of a program. Its Screen and Devices may be nil.
type Process struct {
	Life
	Screen  Screen
	Devices Devices
}

// Life is what every driver can do to a process.
type Life interface {
	Kill()
	// Terminate sends SIGTERM.
	Terminate()
	// Write adds to its standard input.
	Write(text string) error
	Freeze(time.Duration)
	Frozen() bool
}

// A Screen is a process's window, with its keyboard and mouse.
// One that knows its text is also a sight.Reader. The text of any other is left to Tesseract.
type Screen interface {
	rig.Screen
	Input(rig.Input) error
	// Waiting counts the inputs that the program has yet to get.
	Waiting() int
	// Opened reports whether the program has begun to take input. By then the peer's Window has its size.
	Opened() bool
	// Frames counts those that the process has shown.
	Frames() int
}

// Devices are a touch screen and gamepads.
type Devices interface {
	Touch(finger int, x, y float64, down bool) error
	// Gamepad unplugs one that has no axes.
	Gamepad(id int, pressed []string, axes []float64) error
}

// A Sound is what one audio player has played without a pause.
type Sound struct {
	Start, Length time.Duration
	Volume        float64
	// Hash is of its samples, before the volume.
	Hash uint64
}
