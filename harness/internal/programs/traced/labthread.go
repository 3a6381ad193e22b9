//go:build linux && amd64

package traced

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The lab's own thread takes a turn at each stop. This file makes that cheap.

// prepareSignals puts onSignal before the Go runtime's handler.
var prepareSignals = sync.OnceFunc(func() {
	const noChildStops, nests = 1, 0x40000000
	for signal := unix.SIGHUP; signal <= unix.SIGSYS; signal++ {
		var a action
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&a)), 8, 0, 0)
		switch signal { //nolint:exhaustive // the others keep their handlers
		case unix.SIGCHLD: // one for each stop would take longer than the stop
			a.flags |= noChildStops
		case unix.SIGSEGV:
			a.flags |= nests
			fallthrough
		case unix.SIGURG:
			goHandler, a.handler = a.handler, ownHandler()
		}
		a.mask &^= uint64(setOf(unix.SIGSEGV))                                                                      // Go's handler too may look at the clock
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&a)), 0, 8, 0, 0) // it fails for one that cannot be caught
	}
})

// goHandler is the runtime's, for any signal.
var goHandler uint64

//nolint:unused // ownHandler gives its address
func onSignal()

func ownHandler() uint64

// briefWait is wait4 without a word to Go's scheduler, which would look at the thread every 20 µs if it knew.
// It gives -EINTR when the scheduler wants the thread back, as that does within 20 ms.
//
//go:noescape
func briefWait(tid int, s *stop, flags int) result

// A program may not read the CPU's counter. Linux sets a control register at each switch between a thread that may and one
// that may not, and in a virtual machine that can take longer than all the rest of a stop. So the lab's thread does without
// the counter too, until it next looks at the real clock. That faults, and onSignal gives the counter back.
//
// A process would inherit the lack, so this thread must start none. Package child has a thread of its own for that.
var lacksCounter atomic.Bool

// dropCounter comes before a thread runs.
func dropCounter() {
	if !lacksCounter.Load() {
		lacksCounter.Store(true)
		_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TSC, unix.PR_TSC_SIGSEGV, 0) // it changes only the speed
	}
}

// restoreCounter comes before the lab's thread is free for other goroutines.
func restoreCounter() {
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TSC, unix.PR_TSC_ENABLE, 0) // it cannot fail where dropCounter has not
	lacksCounter.Store(false)
}
