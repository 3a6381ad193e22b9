package viewer

import (
	"context"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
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
	ctx     context.Context
	name    string
	stayed  time.Duration // the lab's time at the last stay
	drawAt  time.Time     // no picture is due before
	pending bool          // the window lacks the latest tick or input
}

// Watch gives the rig.Options.Watch of a test, whose waits end when ctx does.
func (v *Viewer) Watch(ctx context.Context, name string) func(*rig.Lab) {
	s := &showing{Viewer: v, ctx: ctx, name: name, stayed: -1}
	return func(lab *rig.Lab) {
		// The pace counts ticks, so the lab stays once at each whole one, and at the end.
		now := lab.Now()
		if v.port.isClosed() || len(lab.Peers()) == 0 || !lab.Over() && (now%game.TickTime != 0 || now == s.stayed) {
			return
		}
		v.open()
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
			if in.Kind == game.Press && s.pace.press(in.Key, time.Now()) || s.board.input(in) {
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
		case <-s.ctx.Done():
			return
		}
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
	sc := scene{title: s.name, paused: s.pace.paused}
	var tick game.Tick
	for _, p := range lab.Peers() {
		status := p.Status()
		if status.Host {
			tick = max(tick, status.WorldTick)
		}
		sc.screens = append(sc.screens, screenOf(p, status))
	}
	sc.clock = fmt.Sprintf("%.2f s", lab.Now().Seconds())
	if tick > 0 {
		sc.clock += fmt.Sprintf("   tick %d", tick)
	}
	if sc.clock += "   " + speeds[s.pace.speed].name; lab.Over() {
		sc.clock = "the end   " + sc.clock
	}
	return sc
}

func screenOf(p *rig.Peer, status game.Status) screen {
	sc := screen{name: p.Name, state: string(status.Phase), width: p.Window.Width, height: p.Window.Height}
	switch {
	case status.Host && status.Phase == game.Playing:
		sc.state = "hosting"
	case status.Witness:
		sc.state += ", witness"
	}
	g, err := p.Game()
	switch {
	case err != nil && p.Left():
		sc.alarm, sc.notice = true, p.Name+" has left"
	case err != nil:
		sc.alarm, sc.notice = true, p.Name+" is down"
	case p.Frozen():
		sc.alarm, sc.state = true, "frozen"
	case status.Phase == game.Playing && !status.InTouch:
		sc.alarm, sc.state = true, "out of touch"
	}
	if err == nil {
		sc.frame = g.Frame // not the rig's Screen, which would make findings of what it sees
	}
	return sc
}
