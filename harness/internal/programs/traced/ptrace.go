//go:build linux && amd64

package traced

import (
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// Requests to a thread fail only if it has been killed, which the next wait tells.
func (t *thread) ptrace(request int, data uintptr) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t.tid), 0, data, 0, 0)
}

func (t *thread) ptraceOn(request int, addr uintptr, data unsafe.Pointer) (ok bool) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t.tid), addr, uintptr(data), 0, 0)
	return errno == 0
}

type registers = unix.PtraceRegs

// noCall, in Orig_rax, has Linux skip a system call.
const noCall = ^uint64(0)

func (t *thread) registers() (r registers) {
	t.ptraceOn(unix.PTRACE_GETREGS, 0, unsafe.Pointer(&r))
	return r
}

func (t *thread) setRegisters(r registers) {
	t.hasOtherRegisters = true
	t.ptraceOn(unix.PTRACE_SETREGS, 0, unsafe.Pointer(&r))
}

// skipCall has the thread go on after its call, with a result. To set two registers is quicker than to set all.
func (t *thread) skipCall(r result) {
	skipped := t.entry
	if skipped.Orig_rax, skipped.Rax = noCall, uint64(r); t.hasOtherRegisters {
		t.setRegisters(skipped)
		return
	}
	t.setRegister(unsafe.Offsetof(skipped.Orig_rax), skipped.Orig_rax)
	t.setRegister(unsafe.Offsetof(skipped.Rax), skipped.Rax)
}

func (t *thread) setRegister(offset uintptr, value uint64) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKEUSR, uintptr(t.tid), offset, uintptr(value), 0, 0)
}

func setArguments(r *registers, args ...uint64) {
	for i, register := range []*uint64{&r.Rdi, &r.Rsi, &r.Rdx, &r.R10, &r.R8, &r.R9}[:len(args)] {
		*register = args[i]
	}
}

func (t *thread) eventMessage() (message int) {
	t.ptraceOn(unix.PTRACE_GETEVENTMSG, 0, unsafe.Pointer(&message))
	return message
}

// A stop is why a thread has come back to the lab.
type stop unix.WaitStatus

func (s stop) event() int          { return int(s >> 16) }
func (s stop) signal() unix.Signal { return unix.WaitStatus(s).StopSignal() }
func (s stop) isCallEdge() bool    { return s.signal() == unix.SIGTRAP|0x80 }
func (s stop) isEnd() bool         { return !unix.WaitStatus(s).Stopped() }

// strays has the stops that were collected before their thread was known, or by another machine.
var strays sync.Map

const waitFlags = unix.WALL | unix.WNOTHREAD

// collect takes the next stop of any thread that this one of the lab's traces.
func (m *machine) collect() {
	const anyThread = ^uintptr(0)
	var s stop
	tid, _, errno := unix.Syscall6(unix.SYS_WAIT4, anyThread, uintptr(unsafe.Pointer(&s)), waitFlags, 0, 0, 0)
	t := m.byID[int(tid)]
	switch {
	case errno == unix.EINTR:
	case errno != 0:
		panic(os.NewSyscallError("wait4 for a traced thread", errno))
	case t == nil:
		strays.Store(int(tid), s)
	case s.event() == unix.PTRACE_EVENT_EXEC:
		m.takeOver(t).note(s)
	default:
		t.note(s)
	}
}

// takeOver gives the thread that has called execve, which now has the id of its process's first.
func (m *machine) takeOver(first *thread) *thread {
	t := m.byID[first.eventMessage()]
	if t == nil || t == first {
		return first
	}
	delete(m.byID, t.tid)
	first.isDead, t.tid, t.innerIDs, m.byID[first.tid] = true, first.tid, first.innerIDs, t
	return t
}

func (t *thread) note(s stop) {
	if t.stop, t.hasStop = s, true; s.isEnd() {
		t.isDead = true
		delete(t.byID, t.tid)
	}
}

// await waits for the thread's next stop, or its end.
func (t *thread) await() stop { return t.awaitAfter(0) }

// awaitAfter begins with some brief waits for this thread alone, since to wait for any takes longer with each thread.
// But the end of a process, or an execve, may be held up until the lab has collected the ends of other threads.
func (t *thread) awaitAfter(briefWaits int) stop {
	t.watch.begin(t)
	for ; !t.hasStop && !t.isDead; briefWaits-- {
		var s stop
		if stray, ok := strays.LoadAndDelete(t.tid); ok {
			t.note(stray.(stop))
		} else if briefWaits <= 0 {
			t.collect()
		} else if briefWait(t.tid, &s, waitFlags) > 0 {
			t.note(s)
		}
	}
	t.watch.end()
	t.hasStop = false
	return t.stop
}

func (t *thread) resume(request int, signal unix.Signal) stop {
	virtual.AllowCounter(false)
	t.ptrace(request, uintptr(signal))
	if signal != 0 || slices.Contains(mayEndThreads, t.number) {
		return t.await()
	}
	return t.awaitAfter(4) // more than one, since Go's scheduler ends one whenever the lab has run for a while
}

var mayEndThreads = []uint64{unix.SYS_EXIT_GROUP, unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_PIDFD_SEND_SIGNAL}

// toCallEdge runs the thread to the start or the end of a system call. No signal may be deliverable on the way.
func (t *thread) toCallEdge() {
	for s := t.resume(unix.PTRACE_SYSCALL, 0); !t.isDead && !s.isCallEdge(); s = t.resume(unix.PTRACE_SYSCALL, 0) {
		if s.event() == unix.PTRACE_EVENT_FORK { // the lab's own, in the first process
			t.adopt(0)
		}
	}
}

// finish lets the call that the thread is at run to its end. It must be one that cannot wait.
func (t *thread) finish() result {
	t.toCallEdge()
	return result(t.registers().Rax)
}

// try is finish for a call that may wait. Linux ends such a wait at once if the thread is to be interrupted.
// The thread is then put back at the start of the call.
func (t *thread) try() (r result, wouldWait bool) {
	t.ptrace(unix.PTRACE_INTERRUPT, 0)
	t.stirred = true
	if r = t.finish(); r != fail(unix.EINTR) && (r > restartable || r < restartWithBlock) {
		return r, false
	}
	t.backToCall()
	return 0, true
}

// backToCall takes a thread from the end of its call to the start.
func (t *thread) backToCall() {
	defer t.blockSignals()()
	again := t.entry
	again.Rip, again.Rax, again.Orig_rax = again.Rip-callSize, again.Orig_rax, noCall
	t.setRegisters(again)
	for s := stop(0); !t.isDead && s.event() != unix.PTRACE_EVENT_SECCOMP; {
		s = t.resume(unix.PTRACE_CONT, 0)
	}
}

// systemCall is the instruction.
const systemCall, callSize = "\x0f\x05", 2

// inject has the thread make a system call of the lab's, with the instruction at an address.
// The thread must be between calls, with its signals blocked. Its registers are lost.
func (t *thread) inject(gate address, number uint64, args ...uint64) result {
	r := t.registers()
	r.Rip, r.Rax, r.Orig_rax = gate, number, noCall
	setArguments(&r, args...)
	t.setRegisters(r)
	t.toCallEdge()
	if r := t.finish(); !t.isDead {
		return r
	}
	return fail(unix.ESRCH)
}

// borrow lets a thread that is between calls make some of the lab's, which may point to a copy of some data.
func (t *thread) borrow(data []byte, use func(gate, data address)) {
	const pastRedZone = 256
	r := t.registers()
	at := r.Rsp - pastRedZone
	code, stack := t.peek(r.Rip, callSize), t.peek(at, len(data))
	unblock := t.blockSignals()
	t.patch(r.Rip, systemCall)
	t.poke(at, data)
	use(r.Rip, at)
	t.poke(at, stack)
	t.patch(r.Rip, string(code))
	unblock()
	t.setRegisters(r)
}

func (t *thread) setMask(mask signalSet) {
	t.ptraceOn(unix.PTRACE_SETSIGMASK, 8, unsafe.Pointer(&mask))
}

// mask is not ok if the thread has been killed.
func (t *thread) mask() (mask signalSet, ok bool) {
	ok = t.ptraceOn(unix.PTRACE_GETSIGMASK, 8, unsafe.Pointer(&mask))
	return mask, ok
}

func (t *thread) blockSignals() (undo func()) {
	mask, _ := t.mask()
	t.setMask(^signalSet(0))
	return func() { t.setMask(mask) }
}
