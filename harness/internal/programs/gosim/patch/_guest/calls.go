//go:build faketime

// This file is added to package syscall in a program in virtual time. It takes the
// system calls that must not reach the kernel, and passes those on sockets to sockets.go.

package syscall

import (
	"runtime"
	"unsafe"
)

const (
	simPidfdOpen = 434
	// The table of package syscall lacks some calls on amd64.
	simOnAMD64   = SYS_GETPID / 39 & 1 // it is 172 on arm64
	simSyncfs    = 267 + 39*simOnAMD64
	simGetrandom = 278 + 40*simOnAMD64
)

// simCalls has, by system call, when it is ours and which arguments are pointers.
var simCalls = [512]uint8{
	simPidfdOpen: simAlways, SYS_FSYNC: simAlways, SYS_FDATASYNC: simAlways, SYS_SYNC: simAlways, simSyncfs: simAlways, SYS_MSYNC: simAlways,
	simGetrandom: simAlways | 1<<0, SYS_PRLIMIT64: simAlways | 1<<3,
}

const simAlways = 1 << 7

//go:nosplit
func simOwns(trap, fd uintptr) bool {
	return simCalls[trap%512]&simAlways != 0 || trap == SYS_WRITE && (fd == 1 || fd == 2) || simIsSocketCall(trap, fd)
}

// simCall must type its pointers as such before the stack can move.
//
//go:nosplit
func simCall(trap, a1, a2, a3, a4, a5, a6 uintptr) (uintptr, uintptr, Errno) {
	n, p := [6]uintptr{a1, a2, a3, a4, a5, a6}, [6]unsafe.Pointer{}
	for i := range n {
		if (simCalls[trap%512]|simSocketCalls[trap%512])>>i&1 != 0 {
			p[i] = unsafe.Pointer(n[i])
		}
	}
	result, errno := simServe(trap, &n, &p)
	if errno != 0 {
		result = -1
	}
	return uintptr(result), 0, errno
}

func simBytes(p unsafe.Pointer, n uintptr) []byte {
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), n)
}

func simServe(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	switch trap {
	case simGetrandom:
		for i := range n[1] {
			simBytes(p[0], n[1])[i] = byte(runtime.SimSecret())
		}
		return int(n[1]), 0
	case SYS_PRLIMIT64:
		if p[3] != nil {
			*(*Rlimit)(p[3]) = Rlimit{Cur: 1 << 20, Max: 1 << 20}
		}
		return 0, 0
	case SYS_FSYNC, SYS_FDATASYNC: // the real disk need not wait
		simBefore(simSync, n[0])
		return 0, 0
	case SYS_SYNC, simSyncfs, SYS_MSYNC:
		if trap != SYS_MSYNC || n[2]&MS_SYNC != 0 {
			simBefore(simSyncAll, 0)
		}
		return 0, 0
	case simPidfdOpen:
		return 0, ENOSYS
	case SYS_WRITE:
		if n[0] == 1 || n[0] == 2 {
			return faketimeWrite(int(n[0]), simBytes(p[1], n[2])), 0
		}
	}
	return simServeSocket(trap, n, p)
}
