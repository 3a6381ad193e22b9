//go:build faketime

// This file takes the place of runtime/time_fake.go in a program in virtual time. It
// gives the runtime the lab's clock and the lab's seed, and one thread.

package runtime

import "unsafe"

var (
	faketime int64 = 1 // the monotonic clock
	simHello struct {
		seed       [4]uint64
		now, epoch int64 // epoch is the wall clock less the monotonic one
		asks       int64
	}
	simSeed [4]uint64 // a copy for the runtime, which wipes it

	// Each use of chance has a stream, so that making a map does not move the game's dice.
	simOrder, simDice, simSecrets uint64

	simReads     int // since the program last came to rest
	simPump      guintptr
	simResting   bool
	simDeadline  int64
	simCollectAt uint64 = 4 << 20

	simSignalWaiter guintptr
)

// simStart runs before anything has drawn a random number.
func simStart() {
	simOpenMailbox()
	simAwaitMailbox()
	SimFill((*[unsafe.Sizeof(simHello)]byte)(unsafe.Pointer(&simHello))[:])
	faketime, simSeed = simHello.now, simHello.seed
	simOrder, simDice, simSecrets = simSeed[0], simSeed[1], simSeed[2]
	startupRand = (*[32]byte)(unsafe.Pointer(&simSeed))[:]
	numCPUStartup = 1
	vgetrandomAlloc.stateSize = 0 // so crypto/rand makes a system call
}

//go:linkname nanotime
//go:nosplit
func nanotime() int64 { return faketime }

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, mono int64) {
	wall := faketime + simHello.epoch
	return wall / 1e9, int32(wall % 1e9), faketime
}

// simReadClock makes a look at the clock take from 1 ns to 1 µs, more as the
// looks go on. Otherwise a loop that waits for it to move would never end.
func simReadClock() {
	simReads++
	faketime += 1 << min(simReads/16, 10)
	simPoll()
}

// simNext is SplitMix64.
//
//go:nosplit
func simNext(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := (*state ^ *state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

//go:linkname simRoll
func simRoll() uint64 { return simNext(&simDice) }

// SimSecret feeds crypto/rand.
func SimSecret() uint64 { return simNext(&simSecrets) }

// simIdle is called when the scheduler has nothing to run.
func simIdle(deadline int64) *g {
	if !simResting {
		return nil
	}
	simResting, simDeadline, simReads, simWork = false, deadline, 0, 0
	simHoldIn, simWritten = 0, 0
	return simPump.ptr()
}

// SimRest returns once no other goroutine can run, with the time of the next
// timer or 0. It collects garbage then, when that can reorder nothing.
func SimRest() (deadline int64) {
	simPump.set(getg())
	for {
		simResting = true
		gopark(nil, nil, waitReasonZero, traceBlockGeneric, 1)
		if gcController.heapLive.Load() < simCollectAt {
			return simDeadline
		}
		GC()
		simCollectAt = max(4<<20, 2*gcController.heapMarked)
	}
}

// SimCheckDead ends a program that has no timer, unless it waits for a socket or a signal.
func SimCheckDead() {
	if !netpollAnyWaiters() && simSignalWaiter == 0 {
		systemstack(func() { fatal("all goroutines are asleep - deadlock!") }) // from there it lists them all
	}
}

// SimSetTime also starts the order of maps and selects afresh, so that it
// depends on nothing that came before, such as a frame that the lab asked for.
func SimSetTime(now int64) {
	faketime = max(faketime, now)
	simOrder = simHello.seed[0] ^ uint64(now)
	simOrder = simNext(&simOrder)
}

func simAwaitSignal() {
	simSignalWaiter.set(getg())
	gopark(nil, nil, waitReasonZero, traceBlockGeneric, 1)
}

// SimSignal reports whether the program catches or ignores the signal.
func SimSignal(signal uint32) bool {
	if !sigsend(signal) {
		return signal_ignored(signal)
	}
	if gp := simSignalWaiter.ptr(); gp != nil && sig.state.Load() != sigReceiving {
		simSignalWaiter = 0
		goready(gp, 0)
	}
	return true
}
