// Package remote runs a tank peer in a process of its own, for `treadlab run --real`.
// The process is this program again, on the same kind of machine as any program in real time.
// The lab calls it over a socket, and hears it only within a wait or a call.
package remote

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/rig/wallclock"
)

const (
	// lastCall is how long a process may take to answer once the test has been told to stop.
	lastCall = 500 * time.Millisecond
	// maxQueued is some seconds of a full match. Past it the process waits for the lab.
	maxQueued = 1 << 14
)

var errEnded = errors.New("its process has ended")

// A Process is the lab's end of a child.
type Process struct {
	peer   *rig.Peer
	clock  *wallclock.Clock
	config game.Config
	child  interface {
		Suspend(stopped bool)
		Stop()
		Wait() (code int)
	}
	output   child.Spill
	requests *gob.Encoder
	inbox    chan *message // closed at the process's end
	over     bool          // as far as the rig knows

	// running is false until the lab next waits, so that a script can set the
	// scene first, as it can in virtual time; and again while it is frozen.
	running bool
	// born is when it first ran, and so when its clock showed 0; nil until then.
	born *time.Duration

	frozen bool
	thawAt time.Duration
	inputs []game.Input
	status game.Status
}

// Start runs a process for a peer. The network is what it gets when its player hosts from the menu.
func (m *Machine) Start(peer *rig.Peer, c game.Config, network game.Network) (*Process, error) {
	config, err := packConfig(c)
	if err != nil {
		return nil, err
	}
	p := &Process{peer: peer, clock: peer.Lab.Network.Wall(), config: c, inbox: make(chan *message, maxQueued)}
	socket, err := m.spawn(p)
	if err != nil {
		return nil, err
	}
	p.requests = gob.NewEncoder(socket)
	go p.relay(socket)
	if _, err := open(p, setup{config, network, peer.LogLevel}); err != nil {
		p.Kill()
		return nil, fmt.Errorf("cannot start a process for %s: %w", peer, err)
	}
	p.clock.Post(p.attend)
	return p, nil
}

func (p *Process) relay(socket io.ReadCloser) {
	defer close(p.inbox)
	defer socket.Close() //nolint:errcheck // the process has gone
	for m, messages := new(message), gob.NewDecoder(socket); messages.Decode(m) == nil; m = new(message) {
		p.inbox <- m
		p.clock.Post(func() {
			for len(p.inbox) > 0 {
				p.take(<-p.inbox)
			}
		})
	}
}

func (p *Process) take(m *message) {
	if m.Status != nil {
		p.status = *m.Status
	}
	p.peer.Lab.FailLater(deliver(*m, &p.config))
}

// Output takes what the process prints, which it does only as it fails.
func (p *Process) Output(text []byte) { _, _ = p.output.Write(text) }

// Ended takes an end that the lab has not asked for.
func (p *Process) Ended(code int, cause error) {
	if !p.over {
		p.Kill()
		if cause != nil {
			p.Output([]byte(cause.Error()))
		}
		p.peer.Crashed(strings.TrimSpace(fmt.Sprintf("its process ended with the code %d %s", code, p.output.Take())))
	}
}

// call sends a request, and takes whatever else comes until the answer.
func (p *Process) call(r request) ([]byte, error) {
	if p.frozen { // its game is held, so only the answer is worked out
		p.child.Suspend(false)
		defer p.child.Suspend(true)
	}
	_ = p.requests.Encode(r) // it fails if the process has ended, which the inbox tells
	ctx := p.peer.Lab.Context()
	var overdue <-chan time.Time
	for stopped := ctx.Done(); ; {
		select {
		case m, alive := <-p.inbox:
			switch {
			case !alive:
				return nil, errors.Join(ctx.Err(), errEnded)
			case m.Reply == nil:
				p.take(m)
			case m.Reply.Error != "":
				return nil, errors.New(m.Reply.Error)
			default:
				return m.Reply.Result, nil
			}
		case <-stopped:
			stopped, overdue = nil, time.After(lastCall)
		case <-overdue:
			p.child.Stop()
		}
	}
}

// command changes how the process serves requests.
func (p *Process) command(c command) {
	_, _ = p.call(request{Command: c}) // if it has ended, Ended tells
}

// Status is as it was last heard.
func (p *Process) Status() game.Status { return p.status }

// Input waits for the end of a freeze. It reports whether the game asks for a screenshot.
func (p *Process) Input(in game.Input) (screenshot bool) {
	if p.frozen {
		p.inputs = append(p.inputs, in)
		return false
	}
	screenshot, _ = input(p, in) // if it has ended, Ended tells
	return screenshot
}

// Born is the test's time at which the process's clock showed 0.
func (p *Process) Born() time.Duration {
	if p.born == nil {
		return p.clock.Now()
	}
	return *p.born
}

// attend lets the game run, as soon as it may.
func (p *Process) attend() {
	switch left := p.thawAt - p.clock.Now(); {
	case p.over:
	case left > 0:
		time.AfterFunc(left, func() { p.clock.Post(p.attend) })
	default:
		p.run()
	}
}

func (p *Process) run() {
	if p.frozen {
		p.frozen = false
		p.child.Suspend(false)
	}
	if !p.running {
		p.running, p.born = true, new(p.Born())
		p.command(runCommand)
	}
	for _, in := range p.inputs {
		p.Input(in)
	}
	p.inputs = nil
}

// Freeze stops the process for a time.
func (p *Process) Freeze(d time.Duration) {
	if p.running {
		p.running = false
		p.command(holdCommand)
	}
	p.frozen, p.thawAt = true, max(p.thawAt, p.clock.Now()+d)
	p.child.Suspend(true)
	p.clock.Post(p.attend)
}

// Thaw ends a freeze as soon as time passes.
func (p *Process) Thaw() {
	p.thawAt = 0
	p.clock.Post(p.attend)
}

// Frozen reports whether it stands still.
func (p *Process) Frozen() bool { return p.frozen }

// Kill ends it with no word to anyone.
func (p *Process) Kill() {
	p.over = true
	p.child.Stop()
	for m := range p.inbox {
		p.take(m)
	}
}

// Leave returns once it has sent its goodbye.
func (p *Process) Leave() {
	p.run()
	p.command(leaveCommand) // the answer is the process's end
	if p.child.Wait() != 0 {
		p.clock.Deliver() // which leads to Ended
	}
	p.Kill()
}
