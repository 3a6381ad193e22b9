package viewer

import (
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// speeds are those of a replay, by the wall time that a tick takes.
var speeds = [...]struct {
	tick time.Duration
	name string
}{
	{8 * rig.Step, "1/8×"}, {4 * rig.Step, "1/4×"}, {2 * rig.Step, "1/2×"}, {rig.Step, "1×"},
	{rig.Step / 2, "2×"}, {rig.Step / 4, "4×"}, {rig.Step / 8, "8×"}, {rig.Step / 16, "16×"}, {rig.Step / 32, "32×"},
}

const (
	realTime = 3 // in speeds
	// maxLate is how much lost time is made up for. More would look like a jump.
	maxLate = time.Second
)

// A pace says when the lab may go on to its next tick.
type pace struct {
	speed  int
	paused bool
	steps  int // ticks that may pass while paused
	due    time.Time
}

// press takes a key, and reports whether it is one of the pace's.
func (p *pace) press(key rig.Key, now time.Time) bool {
	switch key {
	case "space":
		p.paused, p.steps = !p.paused, 0
	case ".":
		if p.paused {
			p.steps++
		}
		p.paused = true
	case "arrowup":
		p.speed = min(p.speed+1, len(speeds)-1)
	case "arrowdown":
		p.speed = max(p.speed-1, 0)
	default:
		return false
	}
	p.due = now
	return true
}

// arrive begins the stay at a tick.
func (p *pace) arrive(now time.Time) {
	if now.Sub(p.due) > maxLate {
		p.due = now
	}
	p.due = p.due.Add(speeds[p.speed].tick)
}

// leave reports whether the stay is over.
func (p *pace) leave(now time.Time) bool {
	if p.steps > 0 {
		p.steps--
		return true
	}
	return !p.paused && !now.Before(p.due)
}
