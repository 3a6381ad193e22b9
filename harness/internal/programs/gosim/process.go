//go:build linux

// Package gosim runs a Go program that was built with the patch, in virtual
// time. The lab and the program take turns: it runs until it is at rest, and the
// lab answers its calls on sockets from package kernel.
package gosim

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/netsim"
)

// Home is the name that a program has for its folder. It is the same in every run, since a path of
// another length would move all that is in memory. The patch leads it to the descriptor 5.
const Home = "/treadlab"

const (
	maxMemory = 2 << 30
	// maxPerTurn bounds what a program may send and print without a rest. A message counts as 64 bytes more.
	maxPerTurn = 32 << 20
	// wakeUp is the least time between two turns. Without it, two programs that
	// answer each other over a perfect link would stop the clock.
	wakeUp = 50 * time.Microsecond
)

// Config describes a process to start.
type Config struct {
	Owner driver.Owner
	// Lookup gives the address of a peer's name, or zero.
	Lookup  func(name string) netip.Addr
	Network *netsim.Network
	Kernel  *kernel.Kernel
	Clock   Clock
	Seed    [32]byte
	// Window is nil unless it is an Ebitengine game.
	Window Window

	Binary, Dir string
	Args, Env   []string // Args starts with its name
}

// A Process is one run of a program.
type Process struct {
	Config
	descriptors
	ctx            context.Context
	child          *child.Process
	pid            int
	cpus           unix.CPUSet
	to, from       *os.File
	fromFD         int
	reader         *bufio.Reader
	batch          []byte // for the next turn
	scratch, reply []byte
	unheard        []byte // the start of a message to its window

	order          order
	timer          *netsim.Timer
	due, earliest  time.Duration // of the next turn; due is -1 if none is
	thawAt         time.Duration
	started, ended bool
	turns          atomic.Int64 // odd within one
	copy           atomic.Int64 // its pid, during a look
	hung, waiting  atomic.Bool  // the second while the lab is in a call on a pipe
	stopWatchdog   context.CancelFunc
}

// Start starts a process, which stands still until the network next runs. It is killed when ctx ends.
func Start(ctx context.Context, c Config) (*Process, error) {
	// The pipes are made by hand so that they block, which is quicker than Go's poller.
	var down, up [2]int
	if err := errors.Join(unix.Pipe2(down[:], unix.O_CLOEXEC), unix.Pipe2(up[:], unix.O_CLOEXEC)); err != nil {
		return nil, err
	}
	file := func(fd int) *os.File { return os.NewFile(uintptr(fd), "pipe") }
	p := &Process{Config: c, ctx: ctx, to: file(down[1]), from: file(up[0]), fromFD: up[0], due: -1, order: newOrder(c.Seed)}
	home, err := os.Open(c.Dir)
	cmd := &exec.Cmd{Path: c.Binary, Args: c.Args, Dir: c.Dir, ExtraFiles: []*os.File{file(down[0]), file(up[1]), home},
		// Garbage is collected at rest. GOGC is for a program that makes much in one turn.
		Env: append(append([]string{"GOGC=400", "GOMEMLIMIT=1536MiB"}, c.Env...), "GOMAXPROCS=1")}
	if err == nil {
		p.child, err = child.Start(cmd)
	}
	for _, f := range cmd.ExtraFiles {
		_ = f.Close() // the child has its own
	}
	if err != nil {
		return nil, errors.Join(err, p.to.Close(), p.from.Close())
	}
	_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: maxMemory, Max: maxMemory}, nil) // it fails if the limit is lower already
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil { // each socket takes a real descriptor
		_ = unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: files.Max, Max: files.Max}, nil)
	}
	p.reader, p.timer = bufio.NewReaderSize(p.from, 64<<10), c.Network.NewTimer(p.turn)
	p.pid = cmd.Process.Pid
	joinHome()
	p.slots = []*descriptor{nil}
	ctx, p.stopWatchdog = context.WithCancel(ctx)
	go p.watchdog(ctx)
	p.wake()
	return p, nil
}

// wake asks for a turn as soon as may be.
func (p *Process) wake() { p.wakeAt(p.Network.Now()) }

func (p *Process) wakeAt(t time.Duration) {
	t = max(t, p.earliest, p.thawAt)
	if !p.ended && (p.due < 0 || t < p.due) {
		p.due = t
		p.timer.Reset(t)
	}
}

// turn lets the program run until it is at rest.
func (p *Process) turn() {
	if p.ctx.Err() != nil || p.yields() {
		return
	}
	p.turns.Add(1)
	defer p.turns.Add(1)
	p.stayHome()
	now := p.Network.Now()
	p.due, p.earliest = -1, now+wakeUp
	if p.started {
		p.batch = message{op: opRun, a: p.Clock.read(now)}.appendTo(p.beginTurn(p.batch))
		p.send(p.batch)
		p.batch = p.batch[:0]
	} else {
		p.started = true
		p.send(le.AppendUint64(le.AppendUint64(p.Seed[:], uint64(p.Clock.read(now))), uint64(epoch-uptime+int64(p.Clock.Offset))))
		if len(p.batch) > 0 {
			p.wake()
		}
	}
	for spent := 0; !p.ended; {
		m, err := p.read()
		if m.op != opWindow {
			spent += 64 + len(m.data)
		}
		switch {
		case err != nil:
			p.end(nil)
		case spent > maxPerTurn:
			p.end(fmt.Errorf("it has printed and sent more than the limit of %d MiB without a pause", maxPerTurn>>20))
		case m.op == opRest:
			if m.a != 0 {
				p.wakeAt(withSlack(p.Clock.reaches(m.a)))
			}
			return
		default:
			p.take(m)
		}
	}
}

func (p *Process) send(data []byte) {
	p.waiting.Store(true)
	defer p.waiting.Store(false)
	_, _ = p.to.Write(data) // it fails if the process has ended, which the next read tells
}

func (p *Process) read() (message, error) {
	p.waiting.Store(true)
	defer p.waiting.Store(false)
	header, err := p.reader.Peek(headerSize)
	if err != nil {
		return message{}, err
	}
	m, size := decodeHeader(header)
	if size > maxPerTurn {
		return m, io.ErrUnexpectedEOF
	}
	if cap(p.scratch) < headerSize+size {
		p.scratch = make([]byte, headerSize+size)
	}
	_, err = io.ReadFull(p.reader, p.scratch[:headerSize+size])
	m.data = p.scratch[headerSize : headerSize+size]
	return m, err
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
		p.send(message{data: p.resolve(string(m.data)).AppendTo(nil)}.appendTo(nil))
	case opSend, opTook:
		p.catchUp(m)
	default:
		p.answer(m)
	}
}

func (p *Process) resolve(name string) netip.Addr {
	addr := p.Lookup(name)
	if !addr.IsValid() && strings.EqualFold(strings.TrimSuffix(name, "."), "localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	} else if !addr.IsValid() {
		p.Owner.Warn(fmt.Sprintf("it looked up %.100q, which is the name of no peer", strings.TrimSuffix(name, ".")))
	}
	return addr
}

func (p *Process) end(cause error) {
	if p.hung.Load() {
		cause = errHung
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
	p.timer.Stop()
	leaveHome()
	p.stopWatchdog()
	p.child.Kill() // one that is on its way out keeps its code
	status := p.child.Wait().Sys().(syscall.WaitStatus)
	_, _ = p.to.Close(), p.from.Close()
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
	p.wake()
}

// Freeze gives it no turn for a time.
func (p *Process) Freeze(d time.Duration) {
	p.thawAt, p.due = max(p.thawAt, p.Network.Now()+d), -1
	p.wake()
}

// Frozen reports whether it stands still.
func (p *Process) Frozen() bool { return p.Network.Now() < p.thawAt }
