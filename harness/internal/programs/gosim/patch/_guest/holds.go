//go:build faketime

// This file is added to package runtime in a program in virtual time. It takes the lab's changes
// to the wall clock, and holds a goroutine up when the lab says so.

package runtime

// These are a virtual.Hold. It ends with its turn.
var simHoldIn, simHoldFor int32

// SimSetHold comes at the start of a turn.
func SimSetHold(nth, nanoseconds int32) { simHoldIn, simHoldFor = nth, nanoseconds }

//go:yeswritebarrierrec
func simMayHold() {
	if gp := getg(); simMaySleep(gp) && simPump != 0 && !isSystemGoroutine(gp, false) {
		if simHoldIn--; simHoldIn == 0 {
			timeSleep(int64(simHoldFor))
		}
	}
}

// SimSetMachine takes a gosim.machineState.
func SimSetMachine(toWall int64, asks int32) { simHello.epoch, simHello.asks = toWall, int64(asks) }

// SimAsks reports whether the lab must be asked before each file operation.
func SimAsks() bool { return simHello.asks != 0 }

// simWritten is one more than the descriptor of the turn's latest file operation, if that was a write.
var simWritten uintptr

// SimWritesAgain takes that number for a file operation, and reports whether it goes on with a run of writes.
func SimWritesAgain(written uintptr) (again bool) {
	again, simWritten = written != 0 && written == simWritten, written
	return again
}
