//go:build linux && amd64

package traced

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

const (
	// maxUnread is how many bytes may wait for a program to read its standard input.
	maxUnread = 16 << 20
	// leaveLimit is how long the rest of a program may take to obey a SIGTERM that has
	// ended its first process. That one is often only a shell script that started the game.
	leaveLimit = 2 * second
)

// A life is one run of a program, with all that it starts. It implements driver.Life.
type life struct {
	*virtual.Turns
	m       *machine
	dice    *rand.ChaCha8
	display *display // or nil
	first   *process
	rested  func() // or nil
	// code is its first process's exit code or, if that was asked to leave, that of another that crashed meanwhile.
	code                      int
	isOver, isLeaving, isBusy bool

	// failure is why the lab has ended it.
	failure error

	input     int
	unread    []byte
	stopInput func()
}

// environment keeps runs alike. Mesa draws in the game's own thread, and nothing is cached from one run for the next.
// The padding puts the stack in one place whatever the user's PATH, since some games draw their luck from its address.
func environment() []string {
	return []string{
		"LP_NUM_THREADS=0", "MESA_SHADER_CACHE_DISABLE=true", "PYTHONDONTWRITEBYTECODE=1", "UV_USE_IO_URING=0",
		"TREADLAB_PADDING=" + strings.Repeat("-", pageSize-len(os.Getenv("PATH"))%pageSize),
	}
}

func (m *machine) start(launch driver.Launch, command []string, hasScreen bool) (p driver.Process, err error) {
	seed := virtual.SeedOf(m.peer)
	l := &life{m: m, rested: launch.Rested, dice: rand.NewChaCha8(seed), Turns: virtual.NewTurns(m.peer.Lab.Network.Sim(), seed, m.turn)}
	m.life, p.Life = l, l
	m.watch.verdict.Store(nil)
	m.computer.PowerOn()
	m.catchUp(m.peer.Lab.Now())
	defer func() {
		if err != nil {
			l.Kill()
		}
	}()
	env, err := launch.Desktop(virtual.Home, hasScreen, environment()...)
	if err != nil {
		return p, err
	}
	if hasScreen {
		if err := m.openDisplay(launch, env); err != nil {
			return p, err
		}
		p.Screen, env = l.display, append([]string{"DISPLAY=:0"}, env...)
	}
	t, input, err := m.spawn(command, (&exec.Cmd{Env: env}).Environ()) // which has each name once
	if err != nil {
		return p, err
	}
	l.first, l.input, l.stopInput = t.process, input, m.listen(input, unix.EPOLLOUT, func(kernel.Events) { l.feed() })
	if t.refusal != nil {
		return p, t.refusal
	}
	l.Wake()
	return p, nil
}

// PID implements driver.Still.
func (l *life) PID() int { return l.first.pid }

// Write adds to its standard input.
func (l *life) Write(text string) error {
	if len(l.unread)+len(text) > maxUnread {
		return fmt.Errorf("more than the limit of %d MiB would wait for it to read its standard input", maxUnread>>20)
	}
	l.unread = append(l.unread, text...)
	l.feed()
	l.Wake()
	return nil
}

func (l *life) feed() {
	if len(l.unread) > 0 && !l.isOver {
		n, _ := unix.Write(l.input, l.unread) // the pipe may be full, or closed
		l.unread, l.m.stirred = l.unread[max(n, 0):], l.m.stirred || n > 0
	}
}

// Freeze stops its display too, which must not take that for a silence of X's.
func (l *life) Freeze(d time.Duration) {
	if l.Turns.Freeze(d); l.display != nil {
		l.display.Frozen, l.display.hasNews = true, true
	}
}

// Terminate sends SIGTERM to the first process's group.
func (l *life) Terminate() {
	l.isLeaving = true
	_ = unix.Kill(-l.first.pid, unix.SIGTERM) // it fails if all have ended
	l.m.signalAll()
	l.Wake()
}

// Kill ends every process. Their connections are closed, as a kernel would close them.
func (l *life) Kill() {
	if l.isOver {
		return
	}
	m := l.m
	l.isOver = true
	l.End()
	for _, p := range m.processes {
		_ = unix.Kill(p.pid, unix.SIGKILL) // it fails if it has ended
	}
	for len(m.processes) > 0 {
		m.processes[len(m.processes)-1].bury()
	}
	if l.display != nil {
		l.display.close()
	}
	if l.stopInput != nil {
		l.stopInput()
		_ = unix.Close(l.input)
	}
	m.stir()
	m.alarms = nil
}

// end is Kill for an end that the owner has not asked for. The cause is set if it is the lab's doing.
func (l *life) end(cause error) {
	if l.isOver {
		return
	}
	if l.Kill(); cause != nil {
		l.code, l.failure = 128+int(unix.SIGKILL), cause
	}
	if l.first != nil && l.m.peer.Lab.Context().Err() == nil {
		l.m.owner.Ended(l.code, cause)
	}
}

// lost takes the end of one of its processes.
func (l *life) lost(p *process, code int) {
	switch fault := crash.Fault(code); {
	case l.isOver:
		return
	case l.display != nil && p == l.display.server:
		l.end(fmt.Errorf("its Xvfb has ended with code %d%s", code, crash.Quote(l.display.said.Take())))
		return
	case p == l.first && l.isLeaving:
		l.code = cmp.Or(l.code, code)
		l.m.set(&alarm{ring: func() { l.end(nil) }}, l.m.now()+leaveLimit)
	case p == l.first:
		l.code = code
		l.end(nil)
		return
	case fault != "" && l.isLeaving:
		l.code = code
	case fault != "":
		l.m.owner.Warn(fmt.Sprintf("a process that it started, %s, crashed with %s", p.name, fault))
	}
	if l.first != nil && l.first.isBuried && !slices.ContainsFunc(l.m.processes, l.isInGroup) {
		l.end(nil)
	}
}

func (l *life) isInGroup(p *process) bool {
	group, _ := unix.Getpgid(p.pid) // it fails if the process has ended
	return group == l.first.pid
}
