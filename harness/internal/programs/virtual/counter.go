//go:build linux

package virtual

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A traced program may not read the CPU's counter. Linux sets a control register at each switch between a thread that may and one
// that may not, and in a virtual machine that can take longer than all the rest of a turn. So the test's thread goes with the
// program whose turn it is. A process would inherit that, so this thread must start none: package child has another for that.

// LacksCounter says that the test's thread would fault at a look at the real clock. The tracer's handler then gives the counter back, and clears this.
var LacksCounter atomic.Bool

// AllowCounter is for the test's thread. It changes only the speed, so errors are ignored.
func AllowCounter(allowed bool) {
	if LacksCounter.Load() != allowed {
		return
	}
	mode := uintptr(unix.PR_TSC_SIGSEGV)
	if allowed {
		mode = unix.PR_TSC_ENABLE
	}
	LacksCounter.Store(!allowed)
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TSC, mode, 0)
}
