//go:build linux && amd64

package traced

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A program may not read the CPU's counter. Linux sets a control register at each switch between a thread that may and one
// that may not, and in a virtual machine that can take longer than all the rest of a stop. So the lab's thread does without
// the counter too, until it next looks at the real clock. That faults, and onFault gives the counter back.
//
// A process would inherit the lack, so this thread must start none. Package child has a thread of its own for that.

var (
	lacksCounter atomic.Bool
	// goHandler is the Go runtime's own for SIGSEGV.
	goHandler uint64
)

//nolint:unused // faultHandler gives its address
func onFault()

func faultHandler() uint64

var catchFaults = sync.OnceFunc(func() {
	for signal := unix.SIGHUP; signal <= unix.SIGSYS; signal++ {
		changeAction(signal, func(a *action) {
			const nests = 0x40000000
			if a.mask &^= uint64(setOf(unix.SIGSEGV)); signal == unix.SIGSEGV { // Go's handlers too may look at the clock
				goHandler, a.handler, a.flags = a.handler, faultHandler(), a.flags|nests
			}
		})
	}
})

// dropCounter comes before a thread runs.
func dropCounter() {
	if !lacksCounter.Load() {
		catchFaults()
		lacksCounter.Store(true)
		_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TSC, unix.PR_TSC_SIGSEGV, 0) // it changes only the speed
	}
}

// restoreCounter comes before the lab's thread is free for other goroutines.
func restoreCounter() {
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TSC, unix.PR_TSC_ENABLE, 0) // it cannot fail where dropCounter has not
	lacksCounter.Store(false)
}
