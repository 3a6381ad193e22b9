package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

const (
	// linger is how long the end of a test stays in the window, at real time.
	linger = 20 // ticks
	// leastRest spaces out the pictures of a hurried run.
	leastRest = 25 * time.Millisecond
)

// A showing is the viewer's time with one test.
type showing struct {
	*Viewer
	stayed  time.Duration // the lab's time at the last stay
	drawAt  time.Time     // no picture is due before
	pending bool          // the window lacks the latest tick or input
	playing *play         // or nil
}

// Follow shows a lab from now on.
func (v *Viewer) Follow(lab *rig.Lab) {
	s := &showing{Viewer: v, stayed: -1}
	lab.Play = func(first *rig.Peer, do func(rig.Action) error) error { return s.play(lab, first, do) }
	lab.OnIdle = func() {
		if !v.port.isClosed() && len(lab.Peers()) > 0 {
			v.open()
			s.glance(lab)
		}
	}
	lab.OnStep = func() {
		// The pace counts ticks, so the lab stays once at each whole one, and at the end.
		now := lab.Now()
		if v.port.isClosed() || len(lab.Peers()) == 0 || !lab.Over() && !lab.RealTime() && (now%rig.Step != 0 || now == s.stayed) {
			return
		}
		v.open()
		if lab.RealTime() && !lab.Over() {
			s.glance(lab)
			return
		}
		s.stayed = now
		v.pace.arrive(time.Now())
		if lab.Over() {
			v.pace.due, s.drawAt = time.Now().Add(linger*speeds[max(v.pace.speed, realTime)].tick), time.Time{}
		}
		s.stay(lab)
	}
}

// stay keeps the lab where it is, and on show, for as long as the pace says.
func (s *showing) stay(lab *rig.Lab) {
	for s.pending = true; ; {
		for _, in := range s.port.takeInputs() {
			if s.input(in) {
				s.pending, s.drawAt = true, time.Time{}
			}
		}
		var due <-chan time.Time
		if s.board.hasSize() { // until then the window is still opening
			s.draw(lab)
			if s.pace.leave(time.Now()) {
				return
			}
			if !s.pace.paused {
				due = time.After(time.Until(s.pace.due))
			}
		}
		select {
		case <-due:
		case <-s.port.arrived:
		case <-s.port.closed:
			return
		case <-lab.Context().Done():
			return
		}
	}
}

// input reports whether the picture must change at once.
func (s *showing) input(in rig.Input) bool {
	if wasPaused := s.pace.paused; s.playing != nil && s.playing.input(in) {
		if wasPaused && !s.pace.paused {
			s.pace.due = time.Now()
		}
		return s.pace.paused && in.Kind != rig.Move
	}
	changed := in.Kind == rig.Press && s.pace.press(in.Key, time.Now()) || s.board.input(in)
	if s.playing != nil && changed {
		s.playing.followBoard()
	}
	return changed
}

// glance shows a lab that cannot be held still.
func (s *showing) glance(lab *rig.Lab) {
	for _, in := range s.port.takeInputs() {
		if s.playing == nil || !s.playing.input(in) {
			s.board.input(in)
		}
	}
	if s.pending = true; s.board.hasSize() {
		s.draw(lab)
	}
}

// draw leaves ticks out if need be, so that many peers cost pictures and not speed.
func (s *showing) draw(lab *rig.Lab) {
	began := time.Now()
	if !s.pending || s.pace.steps > 0 || !s.pace.paused && began.Before(s.drawAt) {
		return
	}
	s.board.canvas = s.port.publish(s.board.draw(s.sceneOf(lab)))
	s.pending, s.drawAt = false, time.Now().Add(max(time.Since(began), leastRest))
}

func (s *showing) sceneOf(lab *rig.Lab) scene {
	sc := scene{title: lab.Test, paused: s.pace.paused}
	for _, p := range lab.Peers() {
		sc.screens = append(sc.screens, screenOf(p))
	}
	// A server takes no room from those that have a window.
	if windows := slices.DeleteFunc(slices.Clone(sc.screens), func(s screen) bool { return s.width == 0 }); len(windows) > 0 {
		sc.screens = windows
	}
	sc.clock = fmt.Sprintf("%.2f s", lab.Now().Seconds())
	if tick := lab.Game.Tick(); tick > 0 {
		sc.clock += fmt.Sprintf("   tick %d", tick)
	}
	if lab.RealTime() {
		sc.clock += "   real time"
	} else {
		sc.clock += "   " + speeds[s.pace.speed].name
	}
	if lab.Over() {
		sc.clock = "the end   " + sc.clock
	}
	if s.playing != nil {
		s.playing.dress(&sc)
	}
	return sc
}

func screenOf(p *rig.Peer) screen {
	status := p.Status()
	sc := screen{name: p.Name, state: status.Label, alarm: status.Trouble, width: p.Window.Width, height: p.Window.Height}
	source, err := p.Screen()
	switch {
	case err == nil:
		sc.source = source // not the peer's Frame, which would make findings of what it sees
	case !p.Down():
		sc.notice = p.Name + " has no screen"
	case p.Left():
		sc.notice = p.Name + " has left"
	default:
		sc.notice = p.Name + " is down"
	}
	return sc
}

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
