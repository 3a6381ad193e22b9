//go:build linux && amd64

package traced

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	futexSleep, futexWake, futexRequeue, futexCompareRequeue, futexWakeOp = 0, 1, 3, 4, 5
	futexLockPI, futexUnlockPI, futexTryLockPI                            = 6, 7, 8
	futexSleepBits, futexWakeBits, futexLockPI2                           = 9, 10, 13
	futexPrivate, futexWallClock                                          = 128, 256
)

type futexWait struct {
	word              address
	expected, bits    uint32
	isShared, isWoken bool
}

func (t *thread) serveFutex() result {
	a, bits := &t.args, ^uint32(0)
	op := t.arg(1) &^ (futexPrivate | futexWallClock)
	if op == futexSleepBits || op == futexWakeBits {
		bits = uint32(a[5])
	}
	switch op {
	case futexSleep, futexSleepBits:
		return t.sleepOnFutex(op, bits)
	case futexWake, futexWakeBits:
		return t.wakeFutex(a[0], max(t.arg(2), 1), bits)
	case futexCompareRequeue:
		if load[uint32](t, a[0]) != uint32(a[5]) {
			return fail(unix.EAGAIN)
		}
		fallthrough
	case futexRequeue:
		r := t.wakeFutex(a[0], t.arg(2), bits)
		for _, other := range t.sleepers {
			if other.process == t.process && other.futex.word == a[0] && t.arg(3) > 0 {
				other.futex.word, a[3], r = a[4], a[3]-1, r+1
			}
		}
		return r
	case futexWakeOp: // Linux changes the second word. A needless wake does no harm.
		if r := t.finish(); r.failed() {
			return r
		}
		return t.wakeFutex(a[0], t.arg(2), bits) + t.wakeFutex(a[4], t.arg(3), bits)
	case futexLockPI, futexLockPI2:
		if a[3] != 0 {
			t.deadline = t.instantOf(t.futexClock(op == futexLockPI), t.span(a[3], nanosecond))
			untimed := t.entry
			untimed.R10 = 0
			t.setRegisters(untimed)
		}
		return t.retry(fail(unix.ETIMEDOUT), restartable)
	case futexUnlockPI, futexTryLockPI:
		return pass
	}
	return t.refuse(fmt.Sprint("futex operation ", op))
}

func (t *thread) futexClock(isWall bool) clockID {
	if isWall || t.args[1]&futexWallClock != 0 {
		return unix.CLOCK_REALTIME
	}
	return unix.CLOCK_MONOTONIC
}

func (t *thread) sleepOnFutex(op int, bits uint32) result {
	a := &t.args
	if t.futex.isWoken {
		return 0
	}
	if !t.hasWaited {
		if load[uint32](t, a[0]) != uint32(a[2]) || t.faulted {
			return fail(unix.EAGAIN)
		}
		if op == futexSleep {
			t.limitBy(a[3], nanosecond)
		} else if a[3] != 0 {
			t.deadline = t.instantOf(t.futexClock(false), t.span(a[3], nanosecond))
		}
		t.futex, t.sleepers = futexWait{word: a[0], expected: uint32(a[2]), bits: bits, isShared: a[1]&futexPrivate == 0}, append(t.sleepers, t)
	}
	onSignal := restartable
	if a[3] != 0 {
		onSignal = interrupted
	}
	r := t.wait(fail(unix.ETIMEDOUT), onSignal)
	if r != parked {
		t.leaveFutex()
	}
	return r
}

func (t *thread) leaveFutex() {
	t.sleepers = slices.DeleteFunc(t.sleepers, func(other *thread) bool { return other == t })
}

// wakeFutex does not know where else shared memory is mapped. So it also wakes all who wait at the same place
// of any shared page, and whose word has changed. A futex may wake a thread for no reason.
func (t *thread) wakeFutex(word address, most int, bits uint32) (woken result) {
	isShared, elsewhere := t.args[1]&futexPrivate == 0, result(0)
	t.wakeSleepers(func(other *thread) bool {
		switch f := &other.futex; {
		case f.bits&bits == 0:
		case other.process == t.process && f.word == word:
			woken++
			return woken <= result(most)
		case isShared && f.isShared && f.word%pageSize == word%pageSize && (f.word == word || other.futexHasChanged()):
			elsewhere++
			return true
		}
		return false
	})
	return min(woken+elsewhere, result(most))
}

// recheckFutexes follows the end of a thread, at which Linux changes the words of its locks, and the one that a join waits on.
func (m *machine) recheckFutexes() {
	m.wakeSleepers(func(t *thread) bool { return t.futex.isShared && t.futexHasChanged() })
}

func (t *thread) futexHasChanged() bool { return load[uint32](t, t.futex.word) != t.futex.expected }

func (m *machine) wakeSleepers(wakes func(*thread) bool) {
	m.sleepers = slices.DeleteFunc(m.sleepers, func(t *thread) bool {
		if t.futex.isWoken = wakes(t); t.futex.isWoken {
			t.wake()
		}
		return t.futex.isWoken
	})
}
