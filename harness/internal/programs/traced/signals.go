//go:build linux && amd64

package traced

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// Signals are Linux's own. A thread at a stop cannot take one, so the lab wakes those that may have got one.

type signalSet uint64

func setOf(signals ...unix.Signal) (set signalSet) {
	for _, s := range signals {
		set |= 1 << (s - 1)
	}
	return set
}

var (
	ignoredByDefault = setOf(unix.SIGCHLD, unix.SIGURG, unix.SIGWINCH, unix.SIGCONT)
	stopping         = setOf(unix.SIGSTOP, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
)

// childTimes is where the details of a SIGCHLD have the child's CPU times.
const childTimes = 32

// A status is a file such as /proc/PID/status.
type status []byte

func (t *thread) status() status {
	text, _ := os.ReadFile(fmt.Sprint("/proc/", t.tid, "/status")) // it fails if the thread has ended
	return text
}

func (s status) field(name string) string {
	_, rest, _ := bytes.Cut(s, []byte("\n"+name+":\t"))
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(value)
}

func (s status) signals(name string) signalSet {
	set, _ := strconv.ParseUint(s.field(name), 16, 64) // it is empty if the thread has ended
	return signalSet(set)
}

// pending gives the signals that wait for the thread or its process.
func (t *thread) pending() (signalSet, status) {
	if !t.isSignalled {
		return 0, nil
	}
	s := t.status()
	pending := s.signals("SigPnd") | s.signals("ShdPnd")
	t.isSignalled = pending != 0
	return pending, s
}

// hasSignal reports whether one is pending that ends a wait.
func (t *thread) hasSignal() bool {
	pending, s := t.pending()
	if pending == 0 {
		return false
	}
	blocked := s.signals("SigBlk")
	if t.ownMask != 0 {
		blocked = load[signalSet](t, t.ownMask)
	}
	return pending&^blocked&^s.signals("SigIgn")&^(ignoredByDefault&^s.signals("SigCgt")) != 0
}

// interrupt ends the thread's call as a signal does.
func (t *thread) interrupt(how result) result {
	r := t.entry
	if r.Orig_rax = noCall; t.ownMask != 0 { // this call too holds a mask until the handler begins
		r.Orig_rax, r.Rdi, r.Rsi = unix.SYS_RT_SIGSUSPEND, t.ownMask, 8
	}
	t.setRegisters(r)
	t.ptrace(unix.PTRACE_INTERRUPT, 0)
	t.toCallEdge()
	r = t.entry
	r.Rax = uint64(how)
	t.setRegisters(r)
	t.ptrace(unix.PTRACE_INTERRUPT, 0) // so that Linux looks at that result, whatever becomes of the signal
	return pass
}

func (t *thread) waitForSignal() result {
	t.isSignalled = true // it may have raised a SIGPIPE
	if pending, _ := t.pending(); pending&load[signalSet](t, t.args[0]) != 0 {
		return pass
	}
	t.limitBy(t.args[2], nanosecond)
	return t.wait(fail(unix.EAGAIN), interrupted)
}

// takeSignal is for a thread that is about to get one.
func (t *thread) takeSignal(signal unix.Signal) {
	switch {
	case signal == unix.SIGSEGV && t.readCounter(), signal == unix.SIGILL && t.readChance():
		t.mendHandler(signal)
		return
	case signal == unix.SIGCHLD:
		var details [128]byte
		t.ptraceOn(unix.PTRACE_GETSIGINFO, 0, unsafe.Pointer(&details))
		clear(details[childTimes:])
		t.ptraceOn(unix.PTRACE_SETSIGINFO, 0, unsafe.Pointer(&details))
	case setOf(signal)&stopping != 0:
		if s := t.status(); setOf(signal)&(s.signals("SigCgt")|s.signals("SigIgn")) == 0 {
			t.end(&driver.Hang{Err: fmt.Errorf("it has been stopped by %s, which only a script's freeze can do in virtual time", unix.SignalName(signal)), Where: t.name})
		}
	}
	t.signal = signal
}

// An action is Linux's sigaction.
type action struct{ handler, flags, restorer, mask uint64 }

func (t *thread) setHandler() result {
	if t.args[1] != 0 {
		t.handlers[unix.Signal(t.arg(0))] = load[action](t, t.args[1])
	}
	return pass
}

// mendHandler follows one of the lab's traps. If the thread had that signal blocked, Linux has unblocked it and dropped its handler.
func (t *thread) mendHandler(signal unix.Signal) {
	const ignore = 1
	mask, _ := t.mask()
	if a := t.handlers[signal]; a.handler > ignore && mask != 0 && t.status().signals("SigCgt")&setOf(signal) == 0 {
		t.borrow(bytesOf(a), func(gate, a address) { t.inject(gate, unix.SYS_RT_SIGACTION, uint64(signal), a, 0, 8) })
		t.setMask(mask | setOf(signal))
	}
}

func (t *thread) sendSignal() result {
	r, target := t.finish(), t.arg(0)
	isForThread := t.number == unix.SYS_TKILL || t.number == unix.SYS_TGKILL || t.number == unix.SYS_RT_TGSIGQUEUEINFO
	signal := unix.Signal(t.arg(1))
	if isForThread && t.number != unix.SYS_TKILL {
		target, signal = t.arg(1), unix.Signal(t.arg(2))
	}
	switch {
	case r != 0 || signal == 0 || t.isDead:
		t.tire()
	case target <= 0 || signal == unix.SIGKILL || t.number == unix.SYS_PIDFD_SEND_SIGNAL:
		t.signalAll()
	default:
		for _, other := range t.threads {
			if isTarget := other.isKnownAs(target); isTarget && isForThread {
				other.signalled(other)
			} else if isTarget {
				other.signalled(other.members...)
			}
		}
	}
	return r
}

// isKnownAs reports whether some program has that id for the thread.
func (t *thread) isKnownAs(id int) bool {
	if t.innerIDs == nil {
		_, inner, _ := strings.Cut(t.status().field("NSpid"), "\t")
		t.innerIDs = strings.Fields(inner)
	}
	return slices.Contains(t.innerIDs, strconv.Itoa(id))
}

// signalled tells some of a process's threads that they may have got a signal.
func (p *process) signalled(threads ...*thread) {
	for _, t := range threads {
		t.isSignalled = true
		t.wake()
	}
	for _, d := range p.signalFiles {
		d.file.model.(*kernel.Source).Notify(unix.EPOLLIN)
	}
}

// signalAll follows what may have signalled or killed any process.
func (m *machine) signalAll() {
	for {
		i := slices.IndexFunc(m.processes, func(p *process) bool {
			_, isAlive := p.members[0].mask()
			return !isAlive || p.members[0].isDead
		})
		if i < 0 {
			break
		}
		m.processes[i].bury()
	}
	for _, p := range m.processes {
		p.signalled(p.members...)
	}
}

// raise sends a signal of Linux's to the process, or to one thread if that is not nil.
func (p *process) raise(signal unix.Signal, t *thread, code int32, timer int32, value uint64) {
	details := struct {
		signal, _, code, _, timer, _ int32
		value                        uint64
		_                            [96]byte
	}{signal: int32(signal), code: code, timer: timer, value: value}
	if t == nil {
		_, _, _ = unix.RawSyscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(p.pid), uintptr(signal), uintptr(unsafe.Pointer(&details)))
		p.signalled(p.members...)
	} else if !t.isDead {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(p.pid), uintptr(t.tid), uintptr(signal), uintptr(unsafe.Pointer(&details)), 0, 0)
		p.signalled(t)
	}
}

// These say where a signal has come from.
const fromQueue, fromTimer = -1, -2
