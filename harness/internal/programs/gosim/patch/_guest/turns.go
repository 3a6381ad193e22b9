//go:build faketime

// This file is added to package runtime in a program in virtual time. It decides which goroutine runs next.

package runtime

import _ "unsafe"

// A goroutine sleeps for a millisecond each time that the program has done simWorkPerRest without a rest.
// A lock or an atomic load counts as 1. What a program does only when it waits in a loop counts as simPollWork.
const simWorkPerRest, simPollWork = 500_000, 250

var simWork int

// simSpin puts a goroutine to sleep once it seems to wait in a loop, so that the others and the network go on.
// With less work than a poll's, and so with none, it is also a place at which a goroutine may be held up.
//
//go:linkname simSpin
//go:yeswritebarrierrec
func simSpin(work int) {
	if simHoldIn > 0 && work < simPollWork {
		simMayHold()
	}
	if simWork += work; simWork <= simWorkPerRest || work == 0 {
		return
	}
	switch gp := getg(); {
	case !simMaySleep(gp):
	case simPump == 0: // it has yet to start
		mcall(gosched_m)
	default:
		timeSleep(1e6)
	}
}

func simMaySleep(gp *g) bool {
	return gp == gp.m.curg && gp != simPump.ptr() && gp.m.locks == 0 && gp.bubble == nil && gp.syscallsp == 0
}

func simPoll() { simSpin(simPollWork) }

// SimFailed counts a system call that has failed.
func SimFailed() { simPoll() }

// simRunsNext reports whether a goroutine that has just become ready goes before those that wait.
// In an ordinary program it mostly does, unless another thread takes one of them.
func simRunsNext() bool { return simNext(&simOrder)%3 != 0 }

// SimSleep is nanosleep(2).
func SimSleep(nanoseconds int64) { timeSleep(nanoseconds) }

// SimClocks reads the wall clock and the monotonic one.
func SimClocks() (wall, monotonic int64) {
	simReadClock()
	return faketime + simHello.epoch, faketime
}

// SimPID comes with the seed.
func SimPID() int { return int(uint32(simHello.seed[3])) }

// SimExecutable is the program's file, whatever has become of os.Args.
func SimExecutable() string { return gostringnocopy(argv_index(argv, 0)) }
