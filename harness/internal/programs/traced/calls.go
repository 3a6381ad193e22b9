//go:build linux && amd64

package traced

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// A call is the system call that a thread has stopped at. One that must wait is served again each time that the thread wakes.
type call struct {
	entry  registers
	number uint64
	args   [6]uint64
	// hasOtherRegisters says that the lab has changed those of its entry.
	hasOtherRegisters bool
	// hasWaited is false the first time that it is served.
	hasWaited, faulted bool
	// isFree says that it is about files, and so takes no time.
	isFree bool
	// isPassedOn says that Linux is about to make it, and that the shortcut could have.
	isPassedOn      bool
	began, deadline instant
	// ownMask is where the call has a signal mask of its own, if it has.
	ownMask address
	// moved counts the bytes that it has sent or received, and messages the whole messages.
	moved, messages int
	futex           futexWait
	// fifo is the one that it opens, and fifoMode says which end.
	fifo     inode
	fifoMode int
}

// A result is what a system call gives, or one of the lab's own two.
type result int64

const (
	// pass leaves the call to Linux, and parked says that the thread waits.
	pass, parked result = math.MinInt64, math.MinInt64 + 1

	// These are what Linux gives itself when a signal has ended a wait. Only the first is made again after a handler.
	restartable, interrupted, restartWithBlock result = -512, -514, -516
)

func fail(errno unix.Errno) result { return -result(errno) }

func (r result) failed() bool { return r < 0 && r > -4096 }

// outcome is a count, unless there is an error.
func outcome(n int, errno unix.Errno) result {
	if errno != 0 {
		return fail(errno)
	}
	return result(n)
}

func (t *thread) beginCall() {
	t.mayBeHeld()
	r := t.registers()
	t.isAtCall, t.call = true, call{entry: r, number: r.Orig_rax, args: [6]uint64{r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9}, began: t.now(), deadline: never}
}

func (t *thread) serve() {
	t.stir()
	r := t.dispatch()
	if t.flush(); !t.hasWaited {
		t.charge()
	}
	if callLog != nil {
		t.logCall(r)
	}
	if t.isAtCall = r == parked; t.isAtCall {
		t.hasWaited, t.page.patience, t.freeCalls = true, fullPatience, 0
	} else if r == pass { // before anything else can change what has been seen
		if t.isPassedOn {
			t.openShortcuts()
		}
		t.goOn()
	} else {
		if t.faulted {
			r = fail(unix.EFAULT)
		}
		t.skipCall(r)
	}
}

// wait is for a call that cannot be done yet. It gives onTimeout once the deadline has passed.
func (t *thread) wait(onTimeout, onSignal result, descriptors ...*descriptor) result {
	switch {
	case t.hasSignal():
		return t.interrupt(onSignal)
	case t.now() < t.deadline:
		return t.park(t.deadline, descriptors...)
	case !t.hasWaited:
		t.tire()
	}
	return onTimeout
}

// retry is for a rare wait whose end the lab cannot see coming, such as for a lock on a file. It tries again ever less often.
func (t *thread) retry(onTimeout, onSignal result) result {
	r, wouldWait := t.try()
	if !wouldWait {
		return r
	}
	if r = t.wait(onTimeout, onSignal); r == parked {
		t.set(&t.timer, min(t.deadline, t.now()+min(stride+(t.now()-t.began)/4, 10*millisecond)))
	}
	return r
}

func (t *thread) arg(i int) int { return int(int32(t.args[i])) }

// dispatch has every call that the filter stops at.
func (t *thread) dispatch() result {
	if t.isFree = t.tellDisk(); t.isFree {
		return 0
	}
	a := &t.args
	switch t.number {
	case unix.SYS_FUTEX:
		return t.serveFutex()
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREAD64, unix.SYS_PREADV, unix.SYS_PREADV2, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG:
		return t.on(t.read)
	case unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_PWRITE64, unix.SYS_PWRITEV, unix.SYS_PWRITEV2, unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_SENDFILE:
		return t.on(t.write)
	case unix.SYS_POLL, unix.SYS_PPOLL:
		return t.poll()
	case unix.SYS_SELECT, unix.SYS_PSELECT6:
		return t.selectFrom()
	case unix.SYS_EPOLL_WAIT, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_EPOLL_CTL:
		return t.on(t.useEpoll)
	case unix.SYS_EPOLL_CREATE:
		return t.standIn(new(kernel.Epoll), 0)
	case unix.SYS_EPOLL_CREATE1:
		return t.standIn(new(kernel.Epoll), t.arg(0))

	case unix.SYS_SOCKET:
		return t.openSocket()
	case unix.SYS_BIND, unix.SYS_CONNECT, unix.SYS_LISTEN, unix.SYS_ACCEPT, unix.SYS_ACCEPT4, unix.SYS_SHUTDOWN,
		unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME, unix.SYS_GETSOCKOPT, unix.SYS_SETSOCKOPT:
		return t.on(t.useSocket)
	case unix.SYS_IOCTL:
		t.flagChanges++
		return t.on(t.ioctl)
	case unix.SYS_CLOSE, unix.SYS_CLOSE_RANGE, unix.SYS_DUP2, unix.SYS_DUP3:
		t.isFree = true
		return t.close()

	case unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_GETTIMEOFDAY, unix.SYS_TIME, unix.SYS_TIMES, unix.SYS_GETRUSAGE:
		return t.tellTime()
	case unix.SYS_NANOSLEEP:
		return t.sleep(unix.CLOCK_MONOTONIC, 0, a[0], a[1])
	case unix.SYS_CLOCK_NANOSLEEP:
		return t.sleep(clockID(a[0]), t.arg(1), a[2], a[3])
	case unix.SYS_SCHED_YIELD:
		t.givesWay = true
		t.tire()
		return 0
	case unix.SYS_ALARM, unix.SYS_SETITIMER, unix.SYS_GETITIMER:
		return t.useItimer()
	case unix.SYS_TIMER_CREATE:
		return t.createTimer()
	case unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_GETTIME, unix.SYS_TIMER_GETOVERRUN, unix.SYS_TIMER_DELETE:
		return t.useTimer()
	case unix.SYS_TIMERFD_CREATE:
		return t.standIn(t.newTimerFile(clockID(a[0])), t.arg(1))
	case unix.SYS_TIMERFD_SETTIME, unix.SYS_TIMERFD_GETTIME:
		return t.on(t.useTimerFile)

	case unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL:
		return t.sendSignal()
	case unix.SYS_RT_SIGACTION:
		return t.setHandler()
	case unix.SYS_PAUSE:
		return t.wait(0, interrupted)
	case unix.SYS_RT_SIGSUSPEND:
		t.ownMask = a[0]
		return t.wait(0, interrupted)
	case unix.SYS_RT_SIGTIMEDWAIT:
		return t.waitForSignal()
	case unix.SYS_WAIT4, unix.SYS_WAITID:
		return t.waitForChild()
	case unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_EXIT_GROUP:
		t.isFree = true
		return pass
	case unix.SYS_EXIT:
		return t.exit()

	case unix.SYS_FCNTL:
		t.flagChanges++
		if t.isFree = a[1] != unix.F_SETLKW && a[1] != unix.F_OFD_SETLKW; t.isFree {
			return pass
		}
		return t.retry(0, restartable)
	case unix.SYS_FLOCK:
		return t.retry(0, restartable)
	case unix.SYS_SEMTIMEDOP:
		t.limitBy(a[3], nanosecond)
		fallthrough
	case unix.SYS_SEMOP, unix.SYS_MSGSND, unix.SYS_MSGRCV:
		return t.retry(fail(unix.EAGAIN), interrupted)

	case unix.SYS_MMAP:
		t.isFree = true
		return t.mapCode()
	case unix.SYS_GETRANDOM:
		return t.fillWithChance(spans{place(a[0], int(min(a[1], maxTransfer)))})
	}
	if r, ok := t.useFiles(); ok {
		t.isFree = true
		return r
	}
	return t.describeMachine()
}

// on serves a call whose first argument is a descriptor.
func (t *thread) on(serve func(*descriptor) result) result {
	if d := t.descriptor(t.arg(0)); d != nil {
		t.isFree = d.kind == plain || d.kind == procFile
		return serve(d)
	}
	t.isFree = true
	return fail(unix.EBADF)
}

// callLog gets a line for each call, so that two runs that differ can be compared.
var callLog = func() *os.File {
	file, _ := os.OpenFile(os.Getenv("TREADLAB_CALL_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644) // it is nil if the variable is not set
	return file
}()

func (t *thread) logCall(r result) {
	fmt.Fprintf(callLog, "%s %d %s/%d: call %d %x gives %s\n", t.peer, t.now(), t.name, slices.Index(t.threads, t), t.number, t.args[:4],
		cmp.Or(map[result]string{pass: "what Linux does", parked: "nothing yet"}[r], fmt.Sprint(r)))
}
