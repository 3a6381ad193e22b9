package netsim

import "time"

// alarm wakes one goroutine at a time on the wall clock.
type alarm interface {
	// set replaces any time set before.
	set(after time.Duration)
	// wait returns true at the time set, and false once the alarm is closed.
	wait() bool
	close()
}

// timerAlarm is the alarm that works everywhere.
type timerAlarm struct {
	timer  *time.Timer
	closed chan struct{}
}

func newTimerAlarm() alarm { return &timerAlarm{time.NewTimer(forever), make(chan struct{})} }

func (a *timerAlarm) set(after time.Duration) { a.timer.Reset(after) }

func (a *timerAlarm) wait() bool {
	select {
	case <-a.timer.C:
		return true
	case <-a.closed:
		return false
	}
}

func (a *timerAlarm) close() { close(a.closed) }
