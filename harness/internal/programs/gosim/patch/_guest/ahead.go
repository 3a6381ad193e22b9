//go:build faketime

// This file is added to package syscall in a program in virtual time. It takes
// turns by the lab's forecast, without waiting for the lab. See gosim/ahead.go.

package syscall

import "runtime"

// These are those of virtual.Turns.
const simTimerSlack, simWakeUp = 50_000, 50_000

var simTurnAt int64

func simBeginTurn(at int64, holdNth, holdFor int32) {
	simTurnAt = at
	runtime.SimSetTime(at)
	runtime.SimSetHold(holdNth, holdFor)
}

// simGoAhead takes an opAhead, at rest, and reports whether the program's own timer has begun a turn.
// Which of a timer and a packet comes first at one instant is for the lab to say.
func simGoAhead(h simHeader, deadline int64) (hasBegun bool) {
	timerAt := h.A + 1e9
	if deadline != 0 && deadline < timerAt {
		timerAt = max(deadline+(simTimerSlack+int64(h.FD)-deadline%simTimerSlack)%simTimerSlack, simTurnAt+simWakeUp)
	}
	switch {
	case timerAt+simWakeUp <= h.A:
		runtime.SimKeepForecast()
		simTell(simHeader{Op: simOpAhead, A: timerAt}, nil, nil)
		simBeginTurn(timerAt, 0, 0)
		return true
	case h.B >= 0 && timerAt > h.A+int64(h.B):
		simTell(simHeader{Op: simOpAhead, A: h.A + int64(h.B), B: 1}, nil, nil)
	default:
		runtime.SimDropForecast()
	}
	return false
}
