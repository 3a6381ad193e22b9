package rig

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Screen gives that of the peer's process, if it runs and has one.
func (p *Peer) Screen() (Screen, error) {
	process, err := p.Process()
	if err == nil && process.Screen != nil {
		return process.Screen, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has no screen; an Ebitengine game has one, and any other program gets one by screen = true in treadlab.toml", p))
}

// Frame looks at the peer's screen for a script, and makes findings of what is wrong with it.
func (p *Peer) Frame(picture bool) (golden.Frame, error) {
	return p.judge(p.Look(picture))
}

// FrameWith is Frame with more or less of the HUD.
func (p *Peer) FrameWith(hud string) (golden.Frame, error) {
	_, err := p.Screen()
	if err == nil && p.process.FrameWith != nil {
		return p.judge(p.process.FrameWith(hud))
	}
	return golden.Frame{}, cmp.Or(err, fmt.Errorf("%s draws its own HUD, so the option hud cannot change it", p))
}

// windowWithin is how long a look in real time waits for a window.
const windowWithin = 15 * time.Second

// Look takes a frame. In real time nobody can say when a window opens, so it waits for one.
func (p *Peer) Look(picture bool) (f Frame, err error) {
	take := func() (bool, error) {
		var screen Screen
		if screen, err = p.Screen(); err == nil {
			f, err = screen.Frame(picture)
		}
		return !errors.Is(err, ErrNoWindow), nil
	}
	if done, _ := take(); !done && p.Lab.realTime && !p.Lab.looking {
		if _, err := p.Lab.Until(windowWithin, take); err != nil {
			return f, err
		}
	}
	if p.Down() {
		return f, errors.Join(err, p.Lab.Findings.Verdict())
	}
	return f, err
}

func (p *Peer) judge(f Frame, err error) (golden.Frame, error) {
	p.Showed(f.Image)
	for _, fault := range f.Faults {
		if !p.Lab.Findings.Has(func(f result.Finding) bool {
			return f.Kind == fault.Kind && f.Peer == fault.Peer && f.Message == fault.Message
		}) {
			p.Lab.Findings.Add(fault)
		}
	}
	return f.Frame, err
}

// Capture keeps a frame in the report.
func (p *Peer) Capture(name string) error {
	f, err := p.Frame(true)
	if err != nil {
		return err
	}
	return p.Lab.Recorder.Capture(name, f)
}
