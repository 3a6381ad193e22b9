//go:build linux && amd64

package traced

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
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

var (
	// goHandler is the runtime's, for any signal.
	goHandler    uint64                  //nolint:unused // the assembly jumps to it
	lacksCounter = &virtual.LacksCounter //nolint:unused // the assembly clears it
)

// onSignal gives the thread the CPU's counter when it faults for the lack of that, and ends a briefWait at a SIGURG.
//
//nolint:unused // ownHandler gives its address
func onSignal()

func ownHandler() uint64

// briefWait is wait4 without a word to Go's scheduler, which would look at the thread every 20 µs if it knew.
// It gives -EINTR when the scheduler wants the thread back, as that does within 20 ms.
//
//go:noescape
func briefWait(tid int, s *stop, flags int) result
