//go:build linux

package realtime

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"
)

// maxUnread is how many bytes may wait for a process to read its standard input, and again for the lab to read its output.
const maxUnread = 16 << 20

// An Owner hears from a process, and only within the network's RunUntil or a Kill.
type Owner interface {
	Output(text []byte)
	// Ended tells of any end but Kill's. The cause is set if the keeper or the display has failed.
	Ended(code int, cause error)
}

// Config describes a process to [Machine.Start].
type Config struct {
	Owner Owner
	// Path is whole. Args starts with its name. In Env, later entries hold over earlier ones.
	Path, Dir string
	Args, Env []string
	// Socket, if set, is its descriptor 3.
	Socket *os.File
	// Screen gives it a display. Size is given to its window, unless it is zero.
	Screen bool
	Size   image.Point
}

// Process is one run of a program, with all that it starts.
type Process struct {
	machine *Machine
	config  Config
	screen  *Screen // or nil
	over    bool    // as far as the caller knows
	ended   chan struct{}
	code    int // once it has ended

	input  *queue[[]byte]
	unread atomic.Int64
	// room makes a flood of output wait for the lab, until the process is killed.
	room   *semaphore.Weighted
	wanted context.Context
	unwant context.CancelFunc

	mu      sync.Mutex
	thawAt  time.Duration // 0 unless it is frozen
	failure error         // of its display
}

// Start runs a program. The machine's last one must have ended.
func (m *Machine) Start(c Config) (_ *Process, err error) {
	if err := m.takeAddress(); err != nil {
		return nil, err
	}
	p := &Process{machine: m, config: c, ended: make(chan struct{}), input: newQueue[[]byte](), room: semaphore.NewWeighted(maxUnread)}
	p.wanted, p.unwant = context.WithCancel(context.Background())
	env := (&exec.Cmd{Env: c.Env}).Environ() // which has each name once
	if c.Screen {
		if p.screen, err = openScreen(p, env); err != nil {
			return nil, err
		}
	}
	if err := p.start(startRequest{Path: c.Path, Dir: c.Dir, Args: c.Args, Env: env}); err != nil {
		p.release()
		return nil, err
	}
	m.process = p
	return p, nil
}

func (p *Process) start(r startRequest) error {
	terminal, theirTerminal, err := openTerminal()
	if err != nil {
		return err
	}
	theirInput, input, err := os.Pipe()
	if err == nil {
		files := []*os.File{theirInput, theirTerminal, theirTerminal}
		if p.config.Socket != nil {
			files = append(files, p.config.Socket)
		}
		_, _, err = p.machine.keeper.ask(request{Start: &r}, files...)
	}
	closeAll([]*os.File{theirInput, theirTerminal})
	if err != nil {
		closeAll([]*os.File{input, terminal})
		return err
	}
	go p.feed(input)
	go p.follow(terminal)
	return nil
}

// feed writes to standard input, which may block for as long as the program lives.
func (p *Process) feed(input *os.File) {
	defer func() { _ = input.Close() }()
	for b := range p.input.all {
		_, _ = input.Write(b) // a program is free to close its input
		p.unread.Add(-int64(len(b)))
	}
}

// follow passes on what the process prints, and then its end.
func (p *Process) follow(terminal *os.File) {
	n, k := p.machine.clock, p.machine.keeper
	// The copy ends when the last process closes the terminal.
	_, _ = io.Copy(outputWriter{p}, terminal)
	end, ok := <-k.endings
	_ = terminal.Close()

	p.mu.Lock()
	cause := p.failure
	if !ok {
		end.Code, cause = 128+int(syscall.SIGKILL), k.gone()
	}
	p.thawAt, p.code = 0, end.Code
	p.mu.Unlock()
	n.Post(func() {
		if !p.over {
			p.over = true
			p.config.Owner.Ended(end.Code, cause)
		}
	})
	p.release()
}

func (p *Process) release() {
	p.input.close()
	if p.screen != nil {
		p.screen.close()
	}
	close(p.ended)
}

type outputWriter struct{ *Process }

func (w outputWriter) Write(b []byte) (int, error) {
	output := slices.Clone(b)
	killed := w.room.Acquire(w.wanted, int64(len(b))) != nil
	w.machine.clock.Post(func() {
		if w.config.Owner.Output(output); !killed {
			w.room.Release(int64(len(output)))
		}
	})
	return len(b), nil
}

// tell passes a request to the keeper, unless the process has ended, when it could
// reach the next one. The caller holds p.mu. A keeper's failure shows as the process's end.
func (p *Process) tell(r request) {
	select {
	case <-p.ended:
	default:
		_, _, _ = p.machine.keeper.ask(r)
	}
}

// end kills the process.
func (p *Process) end(failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = failure
	p.unwant()
	p.tell(request{Kill: true})
}

// Write queues bytes for standard input.
func (p *Process) Write(b string) error {
	if p.unread.Load()+int64(len(b)) > maxUnread {
		return fmt.Errorf("more than the limit of %d MiB would wait for it to read its standard input", maxUnread>>20)
	}
	p.unread.Add(int64(len(b)))
	p.input.push([]byte(b))
	return nil
}

// Terminate sends SIGTERM to the process and its process group.
func (p *Process) Terminate() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tell(request{Signal: syscall.SIGTERM})
}

// Kill ends the process and all that it has started, and returns once its owner has all its output.
func (p *Process) Kill() {
	p.Stop()
	p.machine.clock.Deliver()
}

// Stop is Kill for an owner that has no use for the last of the output.
func (p *Process) Stop() {
	p.over = true
	p.end(nil)
	p.Wait()
}

// Wait gives its exit code, once it has ended.
func (p *Process) Wait() (code int) {
	<-p.ended
	return p.code
}

// Suspend stops the process and all that it has started, or lets them go on.
func (p *Process) Suspend(stopped bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tell(request{Freeze: stopped, Thaw: !stopped})
}

// Freeze stops the process and all that it has started, for d. Its sockets fill meanwhile.
func (p *Process) Freeze(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tell(request{Freeze: true})
	thawAt := max(p.thawAt, p.machine.clock.Now()+d)
	p.thawAt = thawAt
	time.AfterFunc(thawAt-p.machine.clock.Now(), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.thawAt == thawAt {
			p.thawAt = 0
			p.tell(request{Thaw: true})
		}
	})
}

// Frozen reports whether a freeze holds.
func (p *Process) Frozen() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.machine.clock.Now() < p.thawAt
}
