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
)

var (
	simIn     = make([]byte, 64<<10)
	simUnread []byte // the part of simIn that has yet to be looked at
)

// simTell queues a message that needs no answer.
func simTell(h simHeader, parts ...[]byte) {
	for _, part := range parts {
		h.Size += int32(len(part))
	}
	out := append(runtime.SimOut, (*[simHeaderSize]byte)(unsafe.Pointer(&h))[:]...)
	for _, part := range parts {
		out = append(out, part...)
	}
	if runtime.SimOut = out; len(out) > 64<<10 {
		simFlush()
	}
}

func simFlush() { runtime.SimFlush() }

func simListen() []byte {
	for {
		n, _, errno := RawSyscall6(SYS_READ, runtime.SimFromLab, uintptr(unsafe.Pointer(&simIn[0])), uintptr(len(simIn)), 0, 0, 0)
		if errno == 0 && n > 0 {
			return simIn[:n]
		} else if errno != EINTR {
			Exit(125) // the lab has gone
		}
	}
}

func simFill(b []byte) {
	for len(b) > 0 {
		if len(simUnread) == 0 {
			simUnread = simListen()
		}
		n := copy(b, simUnread)
		b, simUnread = b[n:], simUnread[n:]
	}
}

func simHear() (h simHeader, data []byte) {
	simFill((*[simHeaderSize]byte)(unsafe.Pointer(&h))[:])
	data = make([]byte, h.Size)
	simFill(data)
	return h, data
}

// simAsk has the lab answer at once. No other goroutine runs meanwhile.
func simAsk(h simHeader, parts ...[]byte) (result int, answer []byte, errno Errno) {
	simTell(h, parts...)
	simFlush()
	for h, answer = simHear(); h.Op == simOpData || h.Op == simOpState; h, answer = simHear() {
		simSlots[h.FD].deliver(h, answer)
	}
	return int(h.A), answer, Errno(h.B)
}

// simWarn tells the user of something that is not modelled.
func simWarn(text string) { simTell(simHeader{Op: simOpWarning}, []byte(text)) }

// simRefuse tells the user of something that a program with the patched runtime cannot do.
func simRefuse(what string) Errno {
	simWarn("it tried to " + what + ", which Go's patched runtime cannot do. Give the program traced = true in treadlab.toml")
	return ENOSYS
}

// SimExiting tells the lab where the program gave up.
func SimExiting() {
	stack := make([]byte, 4<<10)
	simTell(simHeader{Op: simOpExiting}, stack[:runtime.Stack(stack, false)])
	simFlush()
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
	for {
		deadline := runtime.SimRest()
		if simWakePipes() {
			continue
		}
		if deadline == 0 && simBlocked == 0 && !SimAwaitsWindow {
			runtime.SimCheckDead()
		}
		simTell(simHeader{Op: simOpRest, A: deadline, B: int32(runtime.NumGoroutine() - 1)})
		simFlush()
		for h, data := simHear(); ; h, data = simHear() {
			if h.Op == simOpRun {
				runtime.SimSetTime(h.A)
				runtime.SimSetHold(h.FD, h.B)
				break
			} else if h.Op == simOpMachine {
				runtime.SimSetMachine(h.A, h.B)
			} else if h.Op == simOpSignal {
				simSignal(Signal(h.A))
			} else if h.Op == simOpLook {
				simLookAt(h.A)
			} else if h.Op == simOpWindow {
				SimFromWindow(data)
			} else {
				simSlots[h.FD].deliver(h, data)
			}
		}
	}
}

func init() {
	go simPump()
}
