//go:build linux

// Package gosim runs a Go program that was built with the patch, in virtual
// time. The lab and the program take turns: it runs until it is at rest, and the
// lab answers its calls on sockets from package kernel.
package gosim

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
	"github.com/treadlab/treadlab/netsim"
)

const (
	maxMemory = 2 << 30
	// maxPerTurn bounds what a program may send and print without a rest. A message counts as 64 bytes more.
	maxPerTurn = 32 << 20
)

// Config describes a process to start.
type Config struct {
	Owner driver.Owner
	// Lookup gives the address of a peer's name, or zero.
	Lookup  func(name string) netip.Addr
	Network *netsim.Network
	*virtual.Computer
	Seed virtual.Seed
	// Window is nil unless it is an Ebitengine game.
	Window Window
	// Raced is nil unless it has the race detector.
	Raced func(reports string)
	// Rested, if set, is called after each turn.
	Rested func()
	// Horizon is [rig.Lab.Horizon].
	Horizon func() time.Duration
	// PauseFor is [rig.Network.PauseFor].
	PauseFor func(func() time.Duration)

	Binary, Dir string
	Args, Env   []string // Args starts with its name
}

// A Process is one run of a program.
type Process struct {
	Config
	descriptors
	mailbox
	*virtual.Turns
	ctx          context.Context
	child        *child.Process
	pid          int
	cpu          virtual.Follower
	batch, reply []byte // the first is for the next turn
	ahead        forecast
	crowd        *crowd
	place        int    // in the crowd
	unheard      []byte // the start of a message to its window
	races        raceLog

	told           machineState
	started, ended bool
	goroutines     int          // at its latest rest
	turns          atomic.Int64 // odd within one
	copy           atomic.Int64 // its pid, during a look
	hung           atomic.Bool
	debugged       atomic.Bool
	stopWatchdog   context.CancelFunc
}

// Start starts a process, which stands still until the network next runs. It is killed when ctx ends.
func Start(ctx context.Context, c Config) (*Process, error) {
	p := &Process{Config: c, ctx: ctx}
	theirs, err := p.mailbox.open()
	home, homeErr := os.Open(c.Dir) // the patch leads virtual.Home to this descriptor
	err = errors.Join(err, homeErr)
	cmd := &exec.Cmd{Path: c.Binary, Args: c.Args, Dir: c.Dir, ExtraFiles: slices.Insert(theirs, 2, home),
		// Garbage is collected at rest. GOGC is for a program that makes much in one turn.
		Env: append(append([]string{"GOGC=400", "GOMEMLIMIT=1536MiB"}, c.Env...), "GOMAXPROCS=1")}
	if err == nil && c.Raced != nil {
		err = p.races.open(cmd)
	}
	if err == nil {
		p.child, err = child.Start(cmd)
	}
	for _, f := range cmd.ExtraFiles {
		_ = f.Close() // the child has its own
	}
	if err != nil {
		p.mailbox.close()
		return nil, err
	}
	if c.Raced == nil {
		limitMemory(cmd.Process.Pid, maxMemory)
	}
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil { // each socket takes a real descriptor
		_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: files.Max, Max: files.Max}, nil)
	}
	p.Turns = virtual.NewTurns(c.Network, c.Seed, p.turn)
	p.pid = cmd.Process.Pid
	virtual.JoinHome()
	p.joinCrowd()
	p.slots, p.byFile = []*descriptor{nil}, map[kernel.File]*descriptor{}
	ctx, p.stopWatchdog = context.WithCancel(ctx)
	c.Changed = p.Wake
	go p.watchdog(ctx)
	p.Wake()
	return p, nil
}

func limitMemory(pid int, most uint64) {
	_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most}, nil) // it fails if the limit is lower already
}

// turn lets the program run until it is at rest.
func (p *Process) turn() {
	if p.ctx.Err() != nil {
		return
	}
	p.turns.Add(1)
	defer p.endTurn()
	virtual.AllowCounter(true)
	now := p.Network.Now()
	p.crowd.members[p.place].lookAt = never
	wasStarted := p.started
	if wasStarted {
		hold := p.NextHold()
		p.batch = message{op: opRun, a: p.Clock.Read(now), slot: hold.Nth, b: int32(hold.For)}.appendTo(p.appendMachine(p.beginTurn(p.batch)))
		if !p.hasTaken(p.batch) {
			p.cpu.Follow(p.pid)
			p.send(p.batch)
			p.sendForecast()
		}
		p.batch = p.batch[:0]
	} else {
		p.started, p.told = true, p.machineState()
		p.send(le.AppendUint64(le.AppendUint64(le.AppendUint64(p.Seed[:], uint64(p.Clock.Read(now))), uint64(p.told.toWall)), uint64(p.told.asks)))
		if len(p.batch) > 0 {
			p.Wake()
		}
	}
	for spent := 0; !p.ended; {
		m, err := p.read()
		if m.op != opWindow && m.op != opFile {
			spent += 64 + len(m.data)
		}
		switch {
		case err != nil:
			p.end(nil)
		case spent > maxPerTurn:
			p.end(fmt.Errorf("it has printed and sent more than the limit of %d MiB without a pause", maxPerTurn>>20))
		case m.op == opRest:
			p.goroutines = int(m.b)
			p.lookForRaces()
			if m.a != 0 {
				p.WakeAt(virtual.WithSlack(p.Clock.Reaches(m.a)))
			}
			if p.ahead.isOut && !p.hasMail() {
				p.ahead.end()
			}
			if wasStarted {
				p.crowd.members[p.place].lookAt = now
			}
			if p.Rested != nil {
				p.Rested()
			}
			return
		default:
			p.take(m)
		}
	}
}

func (p *Process) endTurn() {
	if p.turns.Add(1); p.ended {
		p.mailbox.close()
	}
}

func (p *Process) take(m message) {
	switch m.op {
	case opOutput:
		p.Owner.Output(m.data)
	case opExiting:
		p.Owner.Exiting(string(m.data))
	case opWindow:
		p.toWindow(m)
	case opWarning:
		p.Owner.Warn(string(m.data))
	case opLookup:
		p.send(message{data: virtual.Resolve(string(m.data), p.Lookup, p.Owner.Warn).AppendTo(nil)}.appendTo(nil))
	case opFile:
		p.beforeFileOp(m)
	case opSend, opTook:
		p.catchUp(m)
	default:
		p.answer(m)
	}
}

func (p *Process) end(cause error) {
	if p.hung.Load() {
		cause = &driver.Hang{Err: virtual.ErrHung}
	}
	code := p.stop()
	if text := p.child.Stderr.Take(); text != "" { // written to a descriptor of its own making
		p.Owner.Output([]byte(text))
	}
	if p.ctx.Err() == nil {
		p.Owner.Ended(code, cause)
	}
}

// stop gives the exit code, as a shell would.
func (p *Process) stop() int {
	p.ended = true
	p.End()
	virtual.LeaveHome()
	p.stopWatchdog()
	p.child.Kill() // one that is on its way out keeps its code
	status := p.child.Wait().Sys().(syscall.WaitStatus)
	if p.leaveCrowd(); p.turns.Load()%2 == 0 {
		p.mailbox.close()
	}
	p.lookForRaces()
	p.races.close()
	p.closeAll()
	if p.Window != nil {
		p.Window.Close()
	}
	return child.ExitCode(status)
}

// Kill ends it as SIGKILL does. Its connections are closed, as a kernel would close them.
func (p *Process) Kill() {
	if !p.ended {
		p.stop()
	}
}

// Terminate sends it SIGTERM.
func (p *Process) Terminate() { p.post(message{op: opSignal, a: int64(syscall.SIGTERM)}) }

// Write adds to its standard input.
func (p *Process) Write(text string) error {
	if text != "" {
		p.post(message{op: opData, data: []byte(text)})
	}
	return nil
}

func (p *Process) post(m message) {
	p.batch = m.appendTo(p.batch)
	p.Wake()
}
