//go:build linux && amd64

package traced

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// A thread is always at a stop, unless it is the one that runs.
type thread struct {
	*process
	call
	tid int
	// innerIDs are those that the programs have for it, once they are needed.
	innerIDs []string
	cpu      virtual.Follower

	stop                       stop
	hasStop, isDead, isExiting bool
	// isAtCall says that it has made a system call that has yet to be served.
	isAtCall bool
	// signal is the one to deliver when it goes on.
	signal unix.Signal
	// isSignalled says that a signal may be pending.
	isSignalled bool

	// isLending says that a child has its memory, and givesWay that it lets the others run before its next call.
	isParked, isLending, givesWay bool
	heldUntil, shareEnds          instant
	patience                      int64
	freeCalls                     int
	timer                         alarm
	awaited                       []*descriptor
	habits                        []habit
}

// A busy loop must let time pass. So each look at the clock takes one from a thread's patience, and each
// call that finds nothing takes more. When it has none left it naps, and does so sooner until it has waited by itself.
const (
	fullPatience, shortPatience = 10_000, 1000
	fruitlessCall               = 50
	nap                         = millisecond
)

// A call takes a little time, unless it is about files. So a longer PATH, or more fonts, change
// no moment of a run. Only a loop that makes a great many of those without a wait is a busy one.
const callTakes, maxFreeCalls = microsecond, 20_000

func (t *thread) charge() {
	if !t.isFree {
		t.spend(callTakes)
	} else if t.freeCalls++; t.freeCalls > maxFreeCalls {
		t.page.patience -= fruitlessCall / 10
	}
}

func (t *thread) tire() { t.page.patience -= fruitlessCall }

// run lets the thread go on until it must wait, or has had its share.
func (t *thread) run() {
	t.cpu.Follow(t.tid)
	t.page.patience = t.patience
	for t.shareEnds = t.now() + stride; !t.isDead && !t.isParked; {
		switch {
		case t.watch.verdict.Load() != nil:
			t.condemn()
		case t.page.patience <= 0:
			t.page.patience, t.heldUntil = shortPatience, t.now()+nap
		case t.isLending:
			t.park(never)
		case t.heldUntil > t.now():
			t.park(t.heldUntil)
		case t.givesWay || t.now() > t.shareEnds:
			t.givesWay = false
			t.stir()
			t.park(never)
			t.wake()
			t.patience = t.page.patience
			return
		case t.isAtCall:
			t.serve()
		default:
			t.openShortcuts()
			t.goOn()
		}
	}
	if t.patience = t.page.patience; t.isDead {
		t.ended()
	}
}

// goOn runs the thread's own code, up to its next stop.
func (t *thread) goOn() {
	s := t.resume(unix.PTRACE_CONT, t.signal)
	t.closeShortcuts()
	t.signal = 0
	switch event := s.event(); {
	case t.isDead:
	case event == unix.PTRACE_EVENT_SECCOMP:
		t.beginCall()
	case event == unix.PTRACE_EVENT_CLONE, event == unix.PTRACE_EVENT_FORK, event == unix.PTRACE_EVENT_VFORK:
		t.cloned()
	case event == unix.PTRACE_EVENT_EXEC:
		t.toCallEdge()
		if t.beginProgram(); t.refusal != nil {
			t.end(t.refusal)
		}
	case event == 0 && t.watch.verdict.Load() == nil:
		t.takeSignal(s.signal())
	}
}

// park leaves the thread where it is until that time, or until one of the descriptors changes, or until it is woken.
func (t *thread) park(until instant, descriptors ...*descriptor) result {
	t.isParked, t.awaited = true, append(t.awaited, descriptors...)
	for _, d := range descriptors {
		d.holders++
		f := d.watched()
		f.waiters = append(f.waiters, t)
	}
	t.set(&t.timer, until)
	return parked
}

func (t *thread) stopWaiting() {
	t.cancel(&t.timer)
	for _, d := range t.awaited {
		d.file.waiters = slices.DeleteFunc(d.file.waiters, func(other *thread) bool { return other == t })
		d.release()
	}
	t.isParked, t.awaited = false, t.awaited[:0]
}

// wake has the thread look again at what it waits for. That does no harm if nothing has changed.
func (t *thread) wake() {
	if !t.isParked {
		return
	}
	t.stopWaiting()
	if t.queue = append(t.queue, t); !t.isBusy {
		t.Wake()
	}
}
