//go:build faketime

// This file is added to package syscall in a program in virtual time. It tells the lab's virtual.Disk of file operations.

package syscall

import (
	"runtime"
	"unsafe"
)

// These are the kinds of virtual.FileOp.
const (
	simWrite = iota
	simSync
	simSyncAll
	simReshape
)

// simBefore comes before a file operation. The descriptor matters for a write or a sync.
func simBefore(op int32, fd uintptr) {
	written := uintptr(0)
	if op == simWrite {
		written = fd + 1
	}
	if again := runtime.SimWritesAgain(written); !runtime.SimAsks() && (again || op == simReshape) {
		return
	}
	var info Stat_t
	if op == simWrite || op == simSync {
		RawSyscall6(SYS_FSTAT, fd, uintptr(unsafe.Pointer(&info)), 0, 0, 0, 0)
	}
	if op == simWrite {
		if flags, _ := simPass(SYS_FCNTL, fd, F_GETFL, 0, 0); flags&O_DSYNC != 0 { // which is a part of O_SYNC
			op = simSync
		}
	}
	h, size := simHeader{Op: simOpFile, FD: op, A: int64(info.Ino)}, (*[8]byte)(unsafe.Pointer(&info.Size))[:]
	if runtime.SimAsks() {
		h.B = 1
		simAsk(h, size)
	} else {
		simTell(h, nil, size)
	}
}

// beforePath comes before a call on a path, which has been led to the peer's real folder if it is in there.
func (a *simArguments) beforePath(path string, isNew bool) {
	switch a.trap {
	case SYS_OPENAT:
		if runtime.SimWritesAgain(0); !isNew && a.n[2]&O_TRUNC == 0 { // its descriptor may be that of the last write
			return
		}
	case SYS_MKDIRAT, SYS_UNLINKAT, SYS_RENAMEAT, simRenameat2, SYS_LINKAT, SYS_SYMLINKAT, SYS_TRUNCATE:
	default:
		return
	}
	if _, isAtHome := simWithin(path, simRealHome); isAtHome || path != "" && path[0] != '/' {
		simBefore(simReshape, 0)
	}
}
