//go:build linux && amd64

package traced

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
)

// maxThreads bounds a machine's threads, together with its processes that have ended and that nobody has waited for.
const maxThreads = 2000

// forkTakes is the virtual time of starting a process. Without it a loop of forks would hardly move the clock.
const forkTakes = 500 * microsecond

// A process is one of Linux's.
type process struct {
	*machine
	*table
	pid, pidfd int
	name       string
	born       instant
	members    []*thread
	// waiter is the thread whose memory it has, after vfork. That stands still until it is given back.
	waiter *thread
	// isDisplay says that it is Xvfb, or one that Xvfb has started.
	isDisplay, isBuried bool
	// refusal says why the program that it has begun cannot run.
	refusal error

	// handlers are those that it has set for the signals of the lab's traps.
	handlers map[unix.Signal]action

	// vdso is where it has the lab's, or 0, and diverted has the system calls that the lab has tried to lead there.
	vdso     address
	diverted map[address]bool

	itimer timer
	timers []*signalTimer
}

// adopt takes in the thread or process that t has just started.
func (t *thread) adopt(flags uint64) *thread {
	born := &thread{process: t.process, tid: t.eventMessage(), patience: fullPatience, isSignalled: t.isSignalled}
	if flags&unix.CLONE_THREAD == 0 {
		born.process = &process{
			machine: t.machine, pid: born.tid, name: t.name, born: t.now(), isDisplay: t.isDisplay,
			handlers: maps.Clone(t.handlers), table: t.share(flags&unix.CLONE_FILES != 0), vdso: t.vdso, diverted: map[address]bool{},
		}
		born.pidfd, _ = unix.PidfdOpen(born.tid, 0) // if the lab has no descriptor to spare, its calls fail with EBADF
		t.processes = append(t.processes, born.process)
		t.spend(forkTakes)
	}
	born.timer.ring = born.wake
	born.members, t.threads, t.byID[born.tid] = append(born.members, born), append(t.threads, born), born
	born.await()
	t.queue = append(t.queue, born)
	return born
}

// cloned is for a stop within clone, fork or vfork.
func (t *thread) cloned() {
	var flags uint64
	switch r := t.registers(); r.Orig_rax {
	case unix.SYS_CLONE:
		flags = r.Rdi
	case unix.SYS_CLONE3:
		flags = load[uint64](t, r.Rdi)
	case unix.SYS_VFORK:
		flags = unix.CLONE_VFORK
	}
	if born := t.adopt(flags); flags&unix.CLONE_VFORK != 0 {
		born.waiter, t.isLending = t, true
	}
	if len(t.threads)+len(t.zombies) > maxThreads {
		t.zombies = slices.DeleteFunc(t.zombies, func(pid int) bool { return unix.Kill(pid, 0) != nil })
	}
	if len(t.threads)+len(t.zombies) > maxThreads {
		t.end(fmt.Errorf("it has started more than the limit of %d processes and threads", maxThreads))
	}
}

func (p *process) giveMemoryBack() {
	if t := p.waiter; t != nil {
		p.waiter, t.isLending = nil, false
		t.wake()
	}
}

// beginProgram comes at the end of an execve, before the program's first instruction.
func (t *thread) beginProgram() {
	for _, other := range slices.Clone(t.members) {
		if other != t {
			other.await()
			other.forget()
		}
	}
	t.giveMemoryBack()
	t.dropClosed()
	t.dropTimers()
	t.handlers, t.vdso, t.diverted = map[unix.Signal]action{}, 0, map[address]bool{}
	name, _ := os.ReadFile(fmt.Sprint("/proc/", t.pid, "/comm")) // it is only for messages
	t.name = strings.TrimSpace(string(name))
	const longMode = 0x33
	r := t.registers()
	if r.Cs != longMode {
		t.refusal = fmt.Errorf("%s is a 32-bit program, which cannot run in virtual time. Use its 64-bit build, or call lab:real_time() before the first peer", t.name)
		return
	}
	at := r.Rsp + 8
	for lists := 0; lists < 2; at += 8 { // the arguments and the environment
		if load[address](t, at) == 0 {
			lists++
		}
	}
	// These are in the auxiliary vector.
	const entryPoint, randomBytes, vdso = 9, 25, 33
	for ; ; at += 16 {
		switch pair := load[[2]uint64](t, at); pair[0] {
		case 0:
			return
		case entryPoint:
			t.trapChanceInProgram(pair[1])
		case randomBytes:
			store(t, pair[1], t.dice.Uint64(), t.dice.Uint64())
		case vdso:
			if t.vdso = t.mapClock(pair[1]); t.vdso != 0 {
				store(t, at+8, t.vdso)
			} else { // so the program makes a system call for each look at the clock
				const ignore = 1
				store[uint64](t, at, ignore)
			}
		}
	}
}

// patch writes to code, which is not writable. It fails for a shared mapping, or if the thread has been killed.
func (t *thread) patch(at address, code string) (ok bool) {
	_, err := unix.PtracePokeText(t.tid, uintptr(at), []byte(code))
	return err == nil
}

// exit is for the system call that ends one thread.
func (t *thread) exit() result {
	if t.tid == t.pid && len(t.members) > 1 { // Linux would not tell of its end until the others', so it waits for those
		return t.park(never)
	}
	t.isExiting = len(t.members) > 1
	return pass
}

// ended takes the end of a thread, which is that of its process unless it has called exit.
func (t *thread) ended() {
	switch {
	case t.isBuried:
	case t.isExiting:
		t.forget()
		t.recheckFutexes()
		if len(t.members) == 1 {
			t.members[0].wake()
		}
	default:
		t.bury()
		t.signalAll()
	}
}

// forget is for a thread that has ended.
func (t *thread) forget() {
	t.stopWaiting()
	t.leaveFutex()
	isThis := func(other *thread) bool { return other == t }
	t.members, t.threads, t.queue = slices.DeleteFunc(t.members, isThis), slices.DeleteFunc(t.threads, isThis), slices.DeleteFunc(t.queue, isThis)
}

// bury waits for the end of a process that is on its way out.
func (p *process) bury() {
	m, code := p.machine, 0
	for _, t := range slices.Clone(p.members) {
		for !t.isDead {
			t.await()
		}
		if t.forget(); t.tid == p.pid {
			code = child.ExitCode(syscall.WaitStatus(t.stop))
		}
	}
	p.isBuried, m.zombies, m.stirred = true, append(m.zombies, p.pid), true
	m.processes = slices.DeleteFunc(m.processes, func(other *process) bool { return other == p })
	p.giveMemoryBack()
	p.dropTimers()
	m.cancel(&p.itimer.alarm)
	p.leaveTable()
	_ = unix.Close(p.pidfd)
	m.recheckFutexes()
	m.lost(p, code)
}

func (t *thread) waitForChild() result {
	usage := t.args[3]
	if t.number == unix.SYS_WAITID {
		usage = t.args[4]
	}
	r, wouldWait := t.try()
	if wouldWait {
		return t.wait(0, restartable) // the end of any process wakes it
	}
	store(t, usage, unix.Rusage{})
	if t.number == unix.SYS_WAITID && r == 0 && t.args[2] != 0 {
		store[int64](t, t.args[2]+childTimes, 0, 0)
	}
	if r <= 0 {
		t.tire()
	}
	return r
}
