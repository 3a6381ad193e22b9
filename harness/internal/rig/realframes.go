package rig

import (
	"errors"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
)

// ErrNoWindow is the error of a [Screen] whose process shows nothing yet.
var ErrNoWindow = errors.New("has no window open")

const (
	// windowWithin is how long a look in real time waits for a window.
	windowWithin = 15 * time.Second
	// matchWithin is how long expect_frame tries in real time, by default.
	matchWithin = 5 * time.Second
	// steadyFor is how long a picture must stand still to become a golden.
	steadyFor = time.Second
)

// look takes a frame. In real time nobody can say when a window opens, so it waits for one.
func (p *Peer) look(picture bool) (f Frame, err error) {
	take := func() (bool, error) {
		var screen Screen
		if screen, err = p.Screen(); err == nil {
			f, err = screen.Frame(picture)
		}
		return !errors.Is(err, ErrNoWindow), nil
	}
	if done, _ := take(); !done && p.Lab.RealTime && !p.Lab.looking {
		if _, err := p.Lab.Until(windowWithin, take); err != nil {
			return f, err
		}
	}
	if p.Down() {
		return f, errors.Join(err, p.Lab.Findings.Verdict())
	}
	return f, err
}

// awaitGolden takes frames until one matches its golden, or until the time is up. Under
// --update it also takes one that has stood still, and fails if none does.
func (p *Peer) awaitGolden(name string, frame golden.Frame, o golden.FrameOptions, within time.Duration) (golden.Frame, error) {
	l, since := p.Lab, p.Lab.Now()
	updating := l.Recorder.WouldUpdate(name)
	if l.Recorder.FramePasses(name, frame, o) {
		return frame, nil
	}
	done, err := l.Until(within, func() (bool, error) {
		next, err := p.Frame(true)
		if err != nil {
			return false, err
		}
		if !frame.LooksLike(next, o) {
			frame, since = next, l.Now()
		}
		if l.Recorder.FramePasses(name, next, o) {
			frame = next
			return true, nil
		}
		return updating && l.Now()-since >= min(steadyFor, within/2), nil
	})
	if err == nil && !done && updating {
		err = fmt.Errorf("%s's picture did not stand still in %v, so it would make a golden that fails. Choose a part that does, with region or mask", p, within)
	}
	return frame, err
}
