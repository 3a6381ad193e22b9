//go:build linux && amd64

package traced

import (
	"cmp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// An alarm rings once, when the machine's clock gets there.
type alarm struct {
	at    instant
	isSet bool
	ring  func()
}

func (m *machine) set(a *alarm, at instant) {
	if m.cancel(a); at != never {
		a.at, a.isSet, m.alarms = at, true, append(m.alarms, a)
	}
}

func (m *machine) cancel(a *alarm) {
	if a.isSet {
		a.isSet, m.alarms = false, slices.DeleteFunc(m.alarms, func(other *alarm) bool { return other == a })
	}
}

func (m *machine) ringAlarms() {
	for len(m.alarms) > 0 {
		first := slices.MinFunc(m.alarms, func(a, b *alarm) int { return cmp.Compare(a.at, b.at) })
		if first.at > m.now() {
			return
		}
		m.cancel(first)
		first.ring()
	}
}

// A timer is one that a program has made.
type timer struct {
	alarm
	clock clockID
	every instant
}

// start has the timer call a function, with the number of times that it has run out.
func (r *timer) start(m *machine, id clockID, expired func(times int)) {
	r.clock, r.ring = id, func() {
		times := instant(1)
		if r.every > 0 {
			times += (m.now() - r.at) / r.every
			m.set(&r.alarm, r.at+times*r.every)
		}
		expired(int(times))
	}
}

// setTimer takes and gives an itimerspec or an itimerval. Either pointer may be null.
func (t *thread) setTimer(r *timer, flags int, next, old address, unit instant) result {
	var setting [2][2]instant
	if next != 0 {
		setting = load[[2][2]instant](t, next)
	}
	store(t, old, pairOf(r.every, unit), pairOf(t.timeLeft(r, unit), unit))
	if next != 0 {
		r.every = spanOf(setting[0], unit)
		t.arm(r, spanOf(setting[1], unit), flags&unix.TIMER_ABSTIME != 0)
	}
	return 0
}

func (t *thread) timeLeft(r *timer, least instant) instant {
	if !r.isSet {
		return 0
	}
	return max(r.at-t.now(), least)
}

func (t *thread) arm(r *timer, value instant, isAbsolute bool) {
	switch {
	case value == 0:
		t.cancel(&r.alarm)
	case isAbsolute:
		t.set(&r.alarm, t.instantOf(r.clock, value))
	default:
		t.set(&r.alarm, t.now()+value)
	}
}

func (t *thread) useItimer() result {
	a, p := &t.args, t.process
	if p.itimer.ring == nil {
		p.itimer.start(t.machine, unix.CLOCK_MONOTONIC, func(int) { p.raise(unix.SIGALRM, nil, fromQueue, 0, 0) })
	}
	r := &p.itimer
	if t.number != unix.SYS_ALARM && t.arg(0) != unix.ITIMER_REAL {
		t.owner.Warn("it used a timer of CPU time, as a profiler does, and in virtual time that never runs out")
		r = &timer{alarm: alarm{ring: func() {}}}
	}
	switch t.number {
	case unix.SYS_GETITIMER:
		return t.setTimer(r, 0, 0, a[1], microsecond)
	case unix.SYS_SETITIMER:
		return t.setTimer(r, 0, a[1], a[2], microsecond)
	}
	left := (t.timeLeft(r, second) + second/2) / second
	r.every = 0
	t.arm(r, instant(uint32(a[0]))*second, false)
	return result(left)
}

// A signalTimer is one of timer_create's.
type signalTimer struct {
	timer
	overruns int
}

func (t *thread) createTimer() result {
	const bySignal, silently, byThread = 0, 1, 4
	type event struct {
		value               uint64
		signal, how, thread int32
	}
	p, r := t.process, new(signalTimer)
	id := slices.Index(p.timers, nil)
	if id < 0 {
		id, p.timers = len(p.timers), append(p.timers, nil)
	}
	e := event{value: uint64(id), signal: int32(unix.SIGALRM), how: bySignal}
	if t.args[1] != 0 {
		e = load[event](t, t.args[1])
	}
	var target *thread
	if e.how == byThread {
		i := slices.IndexFunc(p.members, func(other *thread) bool { return other.isKnownAs(int(e.thread)) })
		if i < 0 {
			return fail(unix.EINVAL)
		}
		target = p.members[i]
	}
	r.start(t.machine, clockID(t.args[0]), func(times int) {
		if e.how == silently {
			return
		}
		// A timer has one signal pending at most. Where there are several, the lab cannot tell whose one is.
		if pending, _ := cmp.Or(target, p.members[0]).pending(); pending&setOf(unix.Signal(e.signal)) != 0 && len(p.timers) == 1 {
			r.overruns += times
			return
		}
		r.overruns = times - 1
		p.raise(unix.Signal(e.signal), target, fromTimer, int32(id), e.value)
	})
	p.timers[id] = r
	store(t, t.args[2], int32(id))
	return 0
}

func (t *thread) useTimer() result {
	id, a := t.arg(0), &t.args
	if id < 0 || id >= len(t.timers) || t.timers[id] == nil {
		return fail(unix.EINVAL)
	}
	r := t.timers[id]
	switch t.number {
	case unix.SYS_TIMER_SETTIME:
		return t.setTimer(&r.timer, t.arg(1), a[2], a[3], nanosecond)
	case unix.SYS_TIMER_GETTIME:
		return t.setTimer(&r.timer, 0, 0, a[1], nanosecond)
	case unix.SYS_TIMER_GETOVERRUN:
		return result(r.overruns)
	}
	t.cancel(&r.alarm)
	t.timers[id] = nil
	return 0
}

func (p *process) dropTimers() {
	for _, r := range p.timers {
		if r != nil {
			p.cancel(&r.alarm)
		}
	}
	p.timers = nil
}

// A timerFile is a timerfd.
type timerFile struct {
	kernel.Source
	timer
	machine *machine
	unread  uint64
}

func (m *machine) newTimerFile(id clockID) *timerFile {
	f := &timerFile{machine: m}
	f.Poll = func() kernel.Events { return kernel.Events(min(f.unread, 1) * unix.EPOLLIN) }
	f.start(m, id, func(times int) {
		f.unread += uint64(times)
		f.Notify(unix.EPOLLIN)
	})
	return f
}

// Close implements kernel.File.
func (f *timerFile) Close() {
	f.Source.Close()
	f.machine.cancel(&f.alarm)
}

func (t *thread) useTimerFile(d *descriptor) result {
	f, ok := d.model().(*timerFile)
	switch {
	case !ok:
		return fail(unix.EINVAL)
	case t.number == unix.SYS_TIMERFD_GETTIME:
		return t.setTimer(&f.timer, 0, 0, t.args[1], nanosecond)
	}
	f.unread = 0
	return t.setTimer(&f.timer, t.arg(1), t.args[2], t.args[3], nanosecond)
}

func (t *thread) readTimerFile(d *descriptor, f *timerFile, into spans) result {
	switch {
	case into.size() < 8:
		return fail(unix.EINVAL)
	case f.unread == 0:
		return t.waitFor(d, 0, 0)
	}
	t.scatter(into, bytesOf(f.unread))
	f.unread = 0
	return 8
}
