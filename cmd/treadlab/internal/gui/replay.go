package gui

import (
	"cmp"
	"context"
	"image"
	"time"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/pacing"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/window"
)

// ShowReplay plays a replay on the wall clock until its window is closed or ctx ends.
func ShowReplay(ctx context.Context, name string, viewer *game.ReplayViewer) error {
	app := &replayApp{ReplayViewer: viewer}
	err := window.Run(ctx, "treadlab replay: "+name, app)
	return cmp.Or(err, app.err, ctx.Err())
}

type replayApp struct {
	*game.ReplayViewer
	clock pacing.Clock
	err   error
}

func (a *replayApp) Frame() (img *image.RGBA, changed bool) {
	if a.err == nil {
		a.Advance(a.clock.Step(time.Now()))
		img, changed, a.err = a.ReplayViewer.Frame()
	}
	return img, changed
}

func (a *replayApp) Done() bool { return a.err != nil }
