//go:build linux && amd64

package traced

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// An instant is a reading of a machine's monotonic clock, or a span between two.
type instant int64

const (
	nanosecond, microsecond, millisecond, second instant = 1, 1e3, 1e6, 1e9
	never                                        instant = math.MaxInt64
)

// A clock runs a little ahead of the lab's, since each call and each look at it takes time.
type clock struct {
	virtual.Clock
	page   *clockPage
	mapped []byte
	// detours has the place of each in the vDSO, and detourBytes is their size.
	detours     map[detour]int32
	detourBytes int32
}

func (c *clock) now() instant    { return c.page.now }
func (c *clock) spend(d instant) { c.page.now += d }

// catchUp gives the reading at a time of the lab's.
func (c *clock) catchUp(t time.Duration) instant {
	reading := instant(c.Read(t))
	c.page.now = max(c.page.now, reading)
	return reading
}

// A clockID is one of clock_gettime's.
type clockID int32

// ahead is what one of Linux's clocks is ahead of the monotonic one. A program's CPU time is its age.
func (t *thread) ahead(id clockID) instant {
	switch bit := uint64(1) << uint32(id); {
	case bit&wallClocks != 0:
		return t.page.toWall
	case bit&monotonicClocks != 0:
		return 0
	}
	return -t.born
}

func (t *thread) instantOf(id clockID, reading instant) instant { return reading - t.ahead(id) }

func (c *clock) wall() instant { return c.now() + c.page.toWall }

// pairOf gives a timespec or a timeval.
func pairOf(d, unit instant) [2]instant { return [2]instant{d / second, d % second / unit} }

func spanOf(pair [2]instant, unit instant) instant {
	const longest = 4e9 // seconds, which is past the year 2090
	return min(max(pair[0], 0), longest)*second + min(max(pair[1], 0), second)*unit
}

func (t *thread) span(at address, unit instant) instant { return spanOf(load[[2]instant](t, at), unit) }

// limitBy takes a call's timeout, unless the pointer is null.
func (t *thread) limitBy(at address, unit instant) {
	if at != 0 && !t.hasWaited {
		t.deadline = t.began + t.span(at, unit)
	}
}

func (t *thread) limitByMillis(millis int) {
	if millis >= 0 {
		t.deadline = t.began + instant(millis)*millisecond
	}
}

func (t *thread) left() instant { return max(t.deadline-t.now(), 0) }

func (t *thread) tellTime() result {
	a, age := &t.args, t.now()-t.born
	t.tire()
	switch t.number {
	case unix.SYS_CLOCK_GETTIME:
		store(t, a[1], pairOf(t.now()+t.ahead(clockID(a[0])), nanosecond))
	case unix.SYS_CLOCK_GETRES:
		store(t, a[1], pairOf(nanosecond, nanosecond))
	case unix.SYS_GETTIMEOFDAY:
		store(t, a[0], pairOf(t.wall(), microsecond))
		store[uint64](t, a[1], 0)
	case unix.SYS_TIME:
		store(t, a[0], t.wall()/second)
		return result(t.wall() / second)
	case unix.SYS_TIMES:
		store(t, a[0], age/tick, 0, 0, 0)
		return result(t.now() / tick)
	case unix.SYS_GETRUSAGE:
		store(t, a[1], unix.Rusage{Utime: unix.NsecToTimeval(int64(age)), Maxrss: residentKB})
	}
	return 0
}

// tick is the unit of times(2) and of /proc.
const tick = 10 * millisecond

func (t *thread) sleep(id clockID, flags int, request, left address) result {
	if flags&unix.TIMER_ABSTIME == 0 {
		t.limitBy(request, nanosecond)
	} else {
		t.deadline, left = t.instantOf(id, t.span(request, nanosecond)), 0
	}
	r := t.wait(0, interrupted)
	if r == pass {
		store(t, left, pairOf(t.left(), nanosecond))
	}
	return r
}

// readCounter does RDTSC or RDTSCP for a thread that has been stopped at one. The counter runs at 1 GHz.
func (t *thread) readCounter() bool {
	r := t.registers()
	switch code := string(t.peek(r.Rip, 3)); {
	case code[:2] == "\x0f\x31":
		r.Rip += 2
	case code == "\x0f\x01\xf9":
		r.Rip, r.Rcx = r.Rip+3, 0
	default:
		return false
	}
	t.spend(callTakes)
	t.tire()
	r.Rax, r.Rdx = uint64(uint32(t.now())), uint64(t.now())>>32
	t.setRegisters(r)
	return true
}
