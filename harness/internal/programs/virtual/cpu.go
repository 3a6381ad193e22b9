//go:build linux

package virtual

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rehomeEvery is how many turns pass before Linux may move a test to a quieter CPU.
const rehomeEvery = 4096

// A home keeps a test's thread and its programs on one CPU. Only one of them runs at a time, and to
// wake another CPU for each turn takes longer than most turns do. It changes only the speed, so errors are ignored.
var home struct {
	users, turns int
	allowed, own unix.CPUSet
}

// JoinHome locks the goroutine to its thread, until as many calls of LeaveHome.
func JoinHome() {
	if home.users++; home.users == 1 {
		runtime.LockOSThread()
		_ = unix.SchedGetaffinity(0, &home.allowed)
		home.turns = 0
	}
}

// LeaveHome undoes JoinHome.
func LeaveHome() {
	if home.users--; home.users == 0 {
		AllowCounter(true)
		_ = unix.SchedSetaffinity(0, &home.allowed)
		runtime.UnlockOSThread()
	}
}

// StayHome comes before each turn. Now and then it lets the thread go for a few turns, and settles where it has got to.
func StayHome() {
	const free = 4
	switch home.turns++; home.turns % rehomeEvery {
	case 0:
		_ = unix.SchedSetaffinity(0, &home.allowed)
	case free:
		var cpu uint32
		_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
		home.own.Zero()
		home.own.Set(int(cpu))
		_ = unix.SchedSetaffinity(0, &home.own)
	}
}

// A Follower is a thread of a program's, which goes where the test's own does.
type Follower struct{ cpus unix.CPUSet }

// Follow comes before the thread runs.
func (f *Follower) Follow(tid int) {
	if f.cpus != home.own {
		f.cpus = home.own
		_ = unix.SchedSetaffinity(tid, &f.cpus)
	}
}

// Roam lets the thread use any CPU, and wait for one without taking it from the test's own.
func (f *Follower) Roam(tid int) {
	if f.cpus != home.allowed {
		f.cpus = home.allowed
		_ = unix.SchedSetaffinity(tid, &f.cpus)
		_ = unix.SchedSetAttr(tid, &unix.SchedAttr{Policy: unix.SCHED_BATCH}, 0)
	}
}
