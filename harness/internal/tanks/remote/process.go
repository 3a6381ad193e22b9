package remote

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/netsim"
)

// lastCall is how long a process may take to answer once the test has been told to stop.
const lastCall = 500 * time.Millisecond

var errEnded = errors.New("its process has ended")

// A Process is the lab's end of a child.
type Process struct {
	machine  *machine
	config   game.Config
	crashed  func(cause string)
	child    *child.Process
	exit     *os.ProcessState // once it has ended
	stderr   string           // likewise
	requests *gob.Encoder

	reply    *reply
	ended    bool
	dropped  bool // by the lab, so its end is no crash
	filtered bool
	// running is false until the lab next waits, so that a script can set the
	// scene first, as it can in virtual time; and again while it is frozen.
	running bool
	// born is when it first ran, and so when its clock showed 0; nil until then.
	born *time.Duration

	frozen bool
	thawAt time.Duration
	inputs []game.Input

	// status takes what was heard only in a wait, or with the process's own
	// reply, so that a script's lab:tick() holds still while it asks others.
	heard, status game.Status
	// stats is the last that is known, so that the lab's own looks wake no frozen process.
	stats netsim.Stats
}

func spawn(m *machine) (*Process, error) {
	cmd := child.Self(Command)
	// With a second thread the link keeps its times while the game draws a frame.
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2")
	started, input, output, err := child.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{machine: m, child: started, requests: gob.NewEncoder(input)}
	go p.relay(gob.NewDecoder(output))
	return p, nil
}

// relay queues all that the process says, and then its end.
func (p *Process) relay(messages *gob.Decoder) {
	queue := p.machine.backend.queue
	for m := new(message); messages.Decode(m) == nil; m = new(message) {
		queue <- envelope{p, m}
	}
	p.child.Kill() // it has ended already, unless it wrote nonsense
	p.exit, p.stderr = p.child.Wait(), p.child.Stderr.Take()
	queue <- envelope{from: p}
}

func (p *Process) send(r request) {
	_ = p.requests.Encode(r) // it fails if the process has ended, which the queue tells
}

// call sends a request, and takes whatever else comes until the answer.
func (p *Process) call(r request) ([]byte, error) {
	if p.frozen && !p.ended { // its game is held, so only the answer is worked out
		p.child.Suspend(false)
		defer p.child.Suspend(true)
	}
	p.reply = nil
	p.send(r)
	b := p.machine.backend
	var overdue <-chan time.Time
	for stopped := b.ctx.Done(); p.reply == nil && !p.ended; {
		select {
		case e := <-b.queue:
			b.take(e)
		case <-stopped:
			stopped, overdue = nil, time.After(lastCall)
		case <-overdue:
			p.end()
		}
	}
	switch {
	case p.reply == nil && b.ctx.Err() != nil:
		return nil, errors.Join(b.ctx.Err(), errEnded)
	case p.reply == nil:
		return nil, fmt.Errorf("%w %s", errEnded, p.exitReport())
	case p.reply.Error != "":
		return nil, errors.New(p.reply.Error)
	}
	return p.reply.Result, nil
}

// command changes how the process serves requests.
func (p *Process) command(c command) {
	_, _ = p.call(request{Command: c}) // if it has ended, the queue tells
}

func (p *Process) linkStats() netsim.Stats {
	if !p.frozen {
		if fresh, err := linkStats(p, none{}); err == nil {
			p.stats = fresh
		}
	}
	return p.stats
}

// Status is as it was last heard.
func (p *Process) Status() game.Status { return p.status }

// Input waits for the end of a freeze. It reports whether the game asks for a screenshot.
func (p *Process) Input(in game.Input) (screenshot bool) {
	if p.frozen {
		p.inputs = append(p.inputs, in)
		return false
	}
	screenshot, _ = input(p, in) // if it has ended, the queue tells
	return screenshot
}

func (p *Process) exitReport() string {
	return strings.TrimSpace(fmt.Sprintf("(%s) %s", p.exit, p.stderr))
}

// attend does what is due, and says when there is more.
func (p *Process) attend() (next time.Duration) {
	p.status = p.heard
	switch {
	case p.ended:
		p.remove()
	case p.frozen && p.machine.backend.Now() < p.thawAt:
		return p.thawAt
	default:
		p.run()
	}
	return math.MaxInt64
}

// Born is the test's time at which the process's clock showed 0.
func (p *Process) Born() time.Duration {
	if p.born == nil {
		return p.machine.backend.Now()
	}
	return *p.born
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
func (p *Process) Freeze(d time.Duration) error {
	p.thawAt = max(p.thawAt, p.machine.backend.Now()+d)
	if p.frozen {
		return nil
	}
	if p.running {
		p.running = false
		p.command(holdCommand)
	}
	p.linkStats()
	p.frozen = true
	p.child.Suspend(true)
	return nil
}

// Thaw ends a freeze as soon as time passes.
func (p *Process) Thaw() { p.thawAt = 0 }

// Frozen reports whether it stands still.
func (p *Process) Frozen() bool { return p.frozen }

// Kill ends it with no word to anyone.
func (p *Process) Kill() {
	p.linkStats()
	p.end()
	p.remove()
}

// Leave returns once the goodbye has left the link.
func (p *Process) Leave() {
	p.run()
	p.linkStats()
	p.command(leaveCommand) // the answer is the process's end
	p.dropped = p.dropped || p.exit.Success()
	p.remove()
}

// end kills the process, and waits until it is gone.
func (p *Process) end() {
	if p.ended {
		return
	}
	p.dropped = true
	p.child.Kill()
	for b := p.machine.backend; !p.ended; {
		b.take(<-b.queue)
	}
}

// remove takes an ended process off its machine.
func (p *Process) remove() {
	m := p.machine
	m.process, m.past = nil, sum(m.past, p.stats)
	if !p.dropped {
		p.crashed("its process ended " + p.exitReport())
	}
}
