//go:build faketime

// This file is added to package syscall in a program in virtual time. It has the
// exchange with the lab, whose side of it is package gosim.

package syscall

import (
	"runtime"
	"unsafe"
)

type simHeader = runtime.SimHeader

const simHeaderSize = int(unsafe.Sizeof(simHeader{}))

// These are the ops of gosim/protocol.go. Any other is the number of a system call.
const (
	simOpRest = -2 - iota
	simOpSend
	simOpTook
	simOpWarning
	simOpLookup
	simOpRun
	simOpData
	simOpState
	simOpSignal
	simOpLook
	simOpCopied
	simOpCopyEnded
	simOpExiting
	simOpWindow
	simOpMachine
	simOpFile
	simOpAhead
)

// simTell queues a message that needs no answer.
func simTell(h simHeader, head, body []byte) { runtime.SimTell(&h, head, body) }

func simHear() (h simHeader, data []byte) {
	runtime.SimFill((*[simHeaderSize]byte)(unsafe.Pointer(&h))[:])
	data = make([]byte, h.Size)
	runtime.SimFill(data)
	return h, data
}

// simAsk has the lab answer at once. No other goroutine runs meanwhile.
func simAsk(h simHeader, parts ...[]byte) (result int, answer []byte, errno Errno) {
	var both [2][]byte
	copy(both[:], parts)
	runtime.SimDropForecast()
	simTell(h, both[0], both[1])
	for h, answer = simHear(); h.Op == simOpData || h.Op == simOpState; h, answer = simHear() {
		simSlots[h.FD].deliver(h, answer)
	}
	return int(h.A), answer, Errno(h.B)
}

// simWarn tells the user of something that is not modelled.
func simWarn(text string) { simTell(simHeader{Op: simOpWarning}, nil, []byte(text)) }

// simRefuse tells the user of something that a program with the patched runtime cannot do.
func simRefuse(what string) Errno {
	simWarn("it tried to " + what + ", which Go's patched runtime cannot do. Give the program traced = true in treadlab.toml")
	return ENOSYS
}

// SimExiting tells the lab where the program gave up.
func SimExiting() {
	stack := make([]byte, 4<<10)
	simTell(simHeader{Op: simOpExiting}, nil, stack[:runtime.Stack(stack, false)])
}

// SimLookup gives the address of a host's name, if it has one.
func SimLookup(name string) []string {
	if _, addr, _ := simAsk(simHeader{Op: simOpLookup}, []byte(name)); len(addr) > 0 {
		return []string{string(addr)}
	}
	return nil
}

func simSignal(signal Signal) {
	if signal == SIGKILL || !runtime.SimSignal(uint32(signal)) && signal != SIGURG && signal != SIGWINCH && signal != SIGCHLD {
		Exit(128 + int(signal))
	}
	if simBlocked > 0 {
		simWarn("it got a signal while a system call waited, and in virtual time that never ends the call with EINTR")
	}
}

// simPump tells the lab each time that the program has come to rest, and takes what has come for it.
func simPump() {
	// With this its stack neither grows nor shrinks, which would move later allocations according to whether it ran ahead.
	var ballast [9 << 10]byte
	for {
		runtime.KeepAlive(&ballast)
		deadline := runtime.SimRest()
		if simWakePipes() {
			continue
		}
		if deadline == 0 && simBlocked == 0 && !SimAwaitsWindow {
			runtime.SimCheckDead()
		}
		simTell(simHeader{Op: simOpRest, A: deadline, B: int32(runtime.NumGoroutine() - 1)}, nil, nil)
		for !simTake(deadline) {
		}
	}
}

// simTake reads a message at rest, and reports whether a turn has begun. Its data must be allocated at one place, whether or
// not the program runs ahead: the memory profiler draws from the runtime's dice according to the stacks that it meets.
func simTake(deadline int64) bool {
	switch h, data := simHear(); h.Op {
	case simOpRun:
		simBeginTurn(h.A, h.FD, h.B)
		return true
	case simOpAhead:
		return simGoAhead(h, deadline)
	case simOpMachine:
		runtime.SimSetMachine(h.A, h.B)
	case simOpSignal:
		simSignal(Signal(h.A))
	case simOpLook:
		simLookAt(h.A)
	case simOpWindow:
		SimFromWindow(data)
	default:
		simSlots[h.FD].deliver(h, data)
	}
	return false
}

func init() {
	go simPump()
}
