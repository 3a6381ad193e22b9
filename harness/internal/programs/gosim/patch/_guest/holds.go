//go:build faketime

// This file is added to package runtime in a program in virtual time. It takes the lab's changes
// to the wall clock, and holds a goroutine up when the lab says so.

package runtime

import "internal/stringslite"

// These are a virtual.Hold. It ends with its turn.
var simHoldIn, simHoldFor int32

// SimSetHold comes at the start of a turn.
func SimSetHold(nth, nanoseconds int32) { simHoldIn, simHoldFor = nth, nanoseconds }

//go:yeswritebarrierrec
func simMayHold() {
	if gp := getg(); simMaySleep(gp) && simPump != 0 && !isSystemGoroutine(gp, false) {
		if simHoldIn--; simHoldIn == 0 && !simIsInEbitengine() {
			timeSleep(int64(simHoldFor))
		}
	}
}

// simIsInEbitengine reports whether it is Ebitengine's code, and not the game's, that has led here. A look
// at the screen needs Ebitengine's locks, and a goroutine that was held up with one would run on in the look.
func simIsInEbitengine() bool {
	var calls [32]uintptr
	isGames := false
	for _, pc := range calls[:callers(0, calls[:])] {
		name := funcname(findfunc(pc - 1))
		if stringslite.HasSuffix(name, ".DrawFinalScreen") || !isGames && stringslite.HasPrefix(name, "github.com/hajimehoshi/ebiten/") {
			return true
		}
		isGames = isGames || !simIsLibrary(name)
	}
	return false
}

// simIsLibrary is true for the functions of Go's own through which Ebitengine comes to a lock.
func simIsLibrary(name string) bool {
	for _, top := range [...]string{"runtime", "internal", "sync", "time", "context", "os", "syscall", "encoding", "reflect", "weak", "unique", "slices", "maps", "golang"} {
		if rest, ok := stringslite.CutPrefix(name, top); ok && rest != "" && (rest[0] == '.' || rest[0] == '/') {
			return true
		}
	}
	return false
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
