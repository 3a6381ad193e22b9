package rig

import (
	"fmt"
	"strconv"
	"time"
)

// A Computer is what can go wrong with a peer's machine, apart from its link. It outlives a restart.
type Computer interface {
	// SinceDate is how far its wall clock is past the test's date.
	SinceDate() time.Duration
	// Wall is what that clock shows.
	Wall() time.Time
	StepClock(by time.Duration)
	Drift() Drift
	SetDrift(Drift)
	// SetUptime is for a machine with no process.
	SetUptime(time.Duration)
	FPS() int
	SetFPS(int)
	// PowerOff calls kill once the machine is silent, and tells what its files have lost. The next process switches it on.
	PowerOff(kill func() error) (lost []string, err error)
	// Trap replaces any that is set. Spring must end the process.
	Trap(t Trap, spring func(before string))
	// These three last for a time.
	Stutter(time.Duration)
	SplitTCP(time.Duration)
	StopReading(time.Duration)
	// IsDeaf reports whether StopReading still lasts.
	IsDeaf() bool
	// Oddities says how its clocks are not as they began, for a message about the peer.
	Oddities() []string
}

// A Drift is how fast a clock runs, in parts per billion.
type Drift int64

func (d Drift) String() string { return strconv.FormatFloat(float64(d)/1e3, 'f', -1, 64) + "ppm" }

// A Trap is a moment among a machine's file operations.
type Trap struct {
	// Nth is the operation that it comes before, from 1.
	Nth int
	// InSave has the count begin when a file is made, emptied, renamed or removed.
	InSave bool
	// Within is how long it stays set, or 0 for ever.
	Within time.Duration
}

// StepClock moves a peer's wall clock.
type StepClock struct {
	Peer *Peer
	By   time.Duration
}

func (a StepClock) Call() Call { return Call{a.Peer, "step_clock", []any{a.By.String()}} }
func (a StepClock) Apply(*Lab) error {
	const longest = 50 * 365 * 24 * time.Hour
	switch since := a.Peer.Computer.SinceDate(); {
	case a.By < 0 && a.By < -since:
		return fmt.Errorf("%s's clock cannot step to before the test's date, which was %v ago by that clock", a.Peer, since.Truncate(time.Millisecond))
	case a.By > longest-max(since, 0):
		return fmt.Errorf("%s's clock cannot step to more than 50 years after the test's date", a.Peer)
	}
	a.Peer.Fault(fmt.Sprint("its clock steps by ", a.By))
	a.Peer.Computer.StepClock(a.By)
	return nil
}

// SetDrift changes how fast a peer's clocks run.
type SetDrift struct {
	Peer  *Peer
	Drift Drift
}

func (a SetDrift) Call() Call { return Call{a.Peer, "set_drift", []any{a.Drift.String()}} }
func (a SetDrift) Apply(*Lab) error {
	a.Peer.Fault(fmt.Sprint("its clock drifts by ", a.Drift))
	a.Peer.Computer.SetDrift(a.Drift)
	return nil
}

// SetUptime restarts a peer on a machine that has been up for so long.
type SetUptime struct {
	Peer   *Peer
	Uptime time.Duration
}

func (a SetUptime) Call() Call { return Call{a.Peer, "set_uptime", []any{a.Uptime.String()}} }
func (a SetUptime) Apply(l *Lab) error {
	if err := a.Peer.killIfUp(); err != nil {
		return err
	}
	a.Peer.Fault(fmt.Sprint("an uptime of ", a.Uptime))
	a.Peer.Computer.SetUptime(a.Uptime)
	return Restart{a.Peer}.Apply(l)
}

func (p *Peer) killIfUp() error {
	if p.Down() {
		return nil
	}
	return Kill{p}.Apply(p.Lab)
}

// SetFPS changes how often a peer's display refreshes.
type SetFPS struct {
	Peer *Peer
	FPS  int
}

func (a SetFPS) Call() Call { return Call{a.Peer, "set_fps", []any{a.FPS}} }
func (a SetFPS) Apply(*Lab) error {
	a.Peer.Fault(fmt.Sprint(a.FPS, " frames a second"))
	a.Peer.Computer.SetFPS(a.FPS)
	return nil
}

// PowerCut switches a peer's machine off, until its next restart.
type PowerCut struct{ Peer *Peer }

func (a PowerCut) Call() Call { return Call{a.Peer, "power_cut", nil} }
func (a PowerCut) Apply(*Lab) error {
	a.Peer.Fault("a power cut")
	lost, err := a.Peer.Computer.PowerOff(a.Peer.killIfUp)
	for _, text := range lost {
		a.Peer.Fault(text)
	}
	return err
}

// KillAtWrite kills a peer, or cuts its power, between two of its file operations.
type KillAtWrite struct {
	Peer *Peer
	Trap
	Power bool
	// Sprung is called then, unless it is nil.
	Sprung func()
}

func (a KillAtWrite) Call() Call {
	options := Options{"nth", a.Nth}
	if a.InSave {
		options = append(options, "in_save", true)
	}
	if a.Power {
		options = append(options, "power", true)
	}
	if a.Within > 0 {
		options = append(options, "within", a.Within)
	}
	return Call{a.Peer, "kill_at_write", []any{options}}
}

func (a KillAtWrite) Apply(l *Lab) error {
	var how Action = Kill{a.Peer}
	if a.Power {
		how = PowerCut{a.Peer}
	}
	a.Peer.Fault(fmt.Sprintf("to be killed at its file operation %d from now", a.Nth))
	a.Peer.Computer.Trap(a.Trap, func(before string) {
		a.Peer.Fault("stopped before " + before)
		if err := how.Apply(l); err != nil {
			l.Recorder.Note(fmt.Sprintf("%s: %v.", a.Peer, err))
		}
		if a.Sprung != nil {
			a.Sprung()
		}
	})
	return nil
}

// A Trouble is something that a machine has for a time.
type Trouble struct {
	// Method is its call in a script.
	Method string
	text   string
	begin  func(Computer, time.Duration)
}

// The troubles.
var (
	Stutter     = &Trouble{"stutter", "its threads are held up now and then", Computer.Stutter}
	SplitTCP    = &Trouble{"split_tcp", "its TCP data comes split and joined", Computer.SplitTCP}
	StopReading = &Trouble{"stop_reading", "it reads no TCP data", Computer.StopReading}
)

// Suffer gives a peer some trouble, until that time has passed and any earlier one too.
type Suffer struct {
	Peer    *Peer
	Trouble *Trouble
	For     time.Duration
}

func (a Suffer) Call() Call { return Call{a.Peer, a.Trouble.Method, []any{a.For}} }
func (a Suffer) Apply(*Lab) error {
	a.Peer.Fault(fmt.Sprintf("%s, for %v", a.Trouble.text, a.For))
	a.Trouble.begin(a.Peer.Computer, a.For)
	return nil
}
