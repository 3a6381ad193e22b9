package realnet

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/self"
	"github.com/treadlab/treadlab/netsim"
)

// lastCall is how long a process may take to answer once the test has been told to stop.
const lastCall = 500 * time.Millisecond

var errEnded = errors.New("its process has ended")

// A process is the lab's end of a child.
type process struct {
	machine  *machine
	config   game.Config
	crashed  func(cause string)
	cmd      *exec.Cmd
	requests *gob.Encoder
	stderr   bytes.Buffer // to be read once it has ended

	reply    *reply
	ended    bool
	dropped  bool // by the lab, so its end is no crash
	screened bool
	// running is false until the lab next waits, so that a script can set the
	// scene first, as it can in virtual time; and again while it is frozen.
	running bool

	frozen bool
	thawAt time.Duration
	inputs []game.Input

	// status takes what was heard only in a wait, or with the process's own
	// reply, so that a script's lab:tick() holds still while it asks others.
	heard, status game.Status
	// The last that is known, so that the lab's own looks wake no frozen process.
	net   game.Net
	stats netsim.Stats
}

func spawn(m *machine) (*process, error) {
	p := &process{machine: m, cmd: self.Command(m.backend.args...)}
	// With a second thread the link keeps its times while the game draws a frame.
	p.cmd.Env, p.cmd.Stderr, p.cmd.SysProcAttr = append(os.Environ(), "GOMAXPROCS=2"), &p.stderr, diesWithParent()
	input, inputErr := p.cmd.StdinPipe()
	output, outputErr := p.cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	p.requests = gob.NewEncoder(input)
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that started a process, so that thread must outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			p.relay(gob.NewDecoder(output))
		}
	}()
	return p, <-started
}

// relay queues all that the process says, and then its end.
func (p *process) relay(messages *gob.Decoder) {
	queue := p.machine.backend.queue
	for m := new(message); messages.Decode(m) == nil; m = new(message) {
		queue <- envelope{p, m}
	}
	_ = p.cmd.Process.Kill() // it has ended already, unless it wrote nonsense
	_ = p.cmd.Wait()         // ProcessState has the outcome
	queue <- envelope{from: p}
}

func (p *process) send(r request) {
	_ = p.requests.Encode(r) // it fails if the process has ended, which the queue tells
}

// call calls a method in the process, and takes whatever else comes meanwhile.
func (p *process) call(method string, args []any, results ...any) error {
	data, err := pack(args)
	if err != nil {
		return err
	}
	if p.frozen && !p.ended { // its game is held, so only the answer is worked out
		resume(p.cmd.Process)
		defer suspend(p.cmd.Process)
	}
	p.reply = nil
	p.send(request{Method: method, Args: data})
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
		return errors.Join(b.ctx.Err(), errEnded)
	case p.reply == nil:
		return fmt.Errorf("%w %s", errEnded, p.lastWords())
	case p.reply.Error != "":
		return errors.New(p.reply.Error)
	}
	return unpack(p.reply.Results, results)
}

func (p *process) lastWords() string {
	return strings.TrimSpace(fmt.Sprintf("(%s) %s", p.cmd.ProcessState, &p.stderr))
}

// tend does what is due, and says when there is more.
func (p *process) tend() (next time.Duration) {
	switch p.status = p.heard; {
	case p.ended:
		p.bury()
	case p.frozen && p.machine.backend.Now() < p.thawAt:
		return p.thawAt
	default:
		p.run()
	}
	return math.MaxInt64
}

func (p *process) run() {
	if p.frozen {
		p.frozen = false
		resume(p.cmd.Process)
	}
	if !p.running {
		p.running = true
		p.tell(runMethod)
	}
	for _, in := range p.inputs {
		p.Input(in)
	}
	p.inputs = nil
}

func (p *process) Freeze(d time.Duration) error {
	p.thawAt = max(p.thawAt, p.machine.backend.Now()+d)
	if p.frozen {
		return nil
	}
	if p.running {
		p.running = false
		p.tell(holdMethod)
	}
	p.Net()
	p.linkStats()
	p.frozen = true
	suspend(p.cmd.Process)
	return nil
}

func (p *process) Thaw() { p.thawAt = 0 }

func (p *process) Frozen() bool { return p.frozen }

func (p *process) Kill() {
	p.linkStats()
	p.end()
	p.bury()
}

// Leave returns once the goodbye has left the link.
func (p *process) Leave() {
	p.run()
	p.linkStats()
	p.tell(leaveMethod) // the answer is the process's end
	p.dropped = p.dropped || p.cmd.ProcessState.Success()
	p.bury()
}

// end kills the process, and waits until it is gone.
func (p *process) end() {
	if p.ended {
		return
	}
	p.dropped = true
	_ = p.cmd.Process.Kill() // it fails if the process has just ended
	for b := p.machine.backend; !p.ended; {
		b.take(<-b.queue)
	}
}

// bury takes an ended process off its machine.
func (p *process) bury() {
	m := p.machine
	m.process, m.past = nil, sum(m.past, p.stats)
	if !p.dropped {
		p.crashed("its process ended " + p.lastWords())
	}
}
