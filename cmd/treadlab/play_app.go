package main

import (
	"errors"
	"image"
	"io"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game"
)

// The least time between two frames.
const (
	// frameGap lets every refresh of a 60 Hz display have a frame of its own, and
	// keeps a faster one from costing a whole core.
	frameGap = 12 * time.Millisecond
	// stillGap is for a screen that stands still, as a lobby does.
	stillGap = 50 * time.Millisecond
)

// A playApp shows a peer in a window. The peer starts with the window's first
// input, so the match does not run unseen, and no file is replaced if there is
// no display.
type playApp struct {
	plan       *peerPlan
	scriptPath string
	shots      screenshots

	live   *livePeer
	input  func(game.Input) (screenshot bool)
	script *scriptFile
	err    error // of the start

	picture *image.RGBA
	hash    uint64
	drawnAt time.Time
	gap     time.Duration
}

func (a *playApp) start() {
	if a.live, a.err = a.plan.start(); a.err != nil {
		return
	}
	a.input, a.shots.log = a.live.peer.Input, a.live.log
	if a.scriptPath == "" {
		return
	}
	if a.script, a.err = recordScript(a.scriptPath, a.live, a.plan.scene); a.err == nil {
		a.input = a.script.scribe.Input
	}
}

// do leaves a failure for Done to notice, and for close to report.
func (a *playApp) do(fn func()) {
	if a.live != nil {
		_ = a.live.driver.Do(func(time.Duration) { fn() })
	}
}

func (a *playApp) Input(in game.Input) {
	if a.live == nil && a.err == nil {
		a.start()
	}
	a.gap = frameGap
	screenshot := false
	a.do(func() { screenshot = a.input(in) })
	if screenshot && a.picture != nil {
		a.shots.save(a.picture)
	}
}

func (a *playApp) Frame() (img *image.RGBA, changed bool) {
	if time.Since(a.drawnAt) < a.gap {
		return a.picture, false
	}
	a.drawnAt, a.gap = time.Now(), stillGap
	if a.do(func() { a.picture = a.live.peer.Frame().Image }); a.picture == nil {
		return nil, false
	}
	if hash := xxhash.Sum64(a.picture.Pix); hash != a.hash {
		a.hash, a.gap, changed = hash, frameGap, true
	}
	return a.picture, changed
}

func (a *playApp) Done() bool {
	if a.live != nil {
		select {
		case <-a.live.driver.Stopped():
			return true
		default:
		}
	}
	return a.err != nil
}

func (a *playApp) close(out io.Writer) error {
	a.shots.writing.Wait()
	switch {
	case a.live == nil:
		return a.err
	case a.script == nil:
		return errors.Join(a.err, a.live.leave(func() {}))
	}
	return a.script.finish(out)
}
