//go:build faketime

// This file is added to package syscall in a program in virtual time. It is an
// Ebitengine game's way to its window, whose side of it is gosim/window.go.

package syscall

import (
	"runtime"
	"unsafe"
)

// The patch of Ebitengine sets these.
var (
	// SimFromWindow takes a message. It must not block.
	SimFromWindow func(data []byte)
	// SimAwaitsWindow says that a message will come, so the program is in no deadlock.
	SimAwaitsWindow bool
	// SimLook is what a copy of the process is for. It reports false if it must wait, or would like to and may.
	SimLook func(mayWait bool) bool
)

// SimToWindow sends a message, and gives the answer if it asks for one.
func SimToWindow(data []byte, asks bool) (answer []byte) {
	const part, whole, question, partSize = 0, 1, 2, 1 << 20
	for ; len(data) > partSize; data = data[partSize:] {
		simTell(simHeader{Op: simOpWindow, A: part}, nil, data[:partSize])
	}
	if asks {
		_, answer, _ = simAsk(simHeader{Op: simOpWindow, A: question}, data)
	} else {
		simTell(simHeader{Op: simOpWindow, A: whole}, nil, data)
	}
	return answer
}

var simCopyStatus WaitStatus

// simFork returns when a copy of the process has ended. It must not allocate,
// or the look would move all that the program allocates later.
func simFork() {
	pid, _, errno := RawSyscall6(SYS_CLONE, 0, 0, 0, 0, 0, 0) // with no signal at its end
	if pid == 0 && errno == 0 {
		RawSyscall6(SYS_PRCTL, PR_SET_PDEATHSIG, uintptr(SIGKILL), 0, 0, 0, 0)
		pid, _ = rawSyscallNoError(SYS_GETPID, 0, 0, 0)
		simTell(simHeader{Op: simOpCopied, A: int64(pid)}, nil, nil)
		runtime.SimFlush()
		for rests := 0; !SimLook(rests < 1000); rests++ {
			runtime.SimSetTime(runtime.SimRest())
		}
		Exit(0)
	}
	for waitErr := EINTR; errno == 0 && waitErr == EINTR; {
		_, _, waitErr = RawSyscall6(SYS_WAIT4, pid, uintptr(unsafe.Pointer(&simCopyStatus)), WALL, 0, 0, 0)
	}
	simTell(simHeader{Op: simOpCopyEnded, A: int64(simCopyStatus), B: int32(errno)}, nil, nil)
}
