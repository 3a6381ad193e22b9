package harness

import (
	"context"
	"errors"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/window"
	"github.com/treadlab/treadlab/harness/internal/programs"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/harness/internal/tanks"
	"github.com/treadlab/treadlab/harness/internal/viewer"
)

// newFixture gives what scripts run against. The games are plugged in here alone.
func newFixture() runner.Fixture {
	f, show := calls.NewFixture(tanks.Plugin, programs.Plugin(programs.Drivers...)), viewer.New()
	checkPlugins := f.Check
	f.Check = func(o runner.Options) error {
		switch err := checkPlugins(o); {
		case err == nil && o.Real && o.Shrink:
			return errors.New("--shrink needs a run that repeats exactly, so it cannot go with --real")
		case err == nil && o.Show:
			return viewer.Check(openWindow)
		default:
			return err
		}
	}
	f.Start = func(ctx context.Context, env runner.Env) (runner.Session, error) {
		lab := calls.NewSession(ctx, env)
		if env.Show {
			show.Follow(lab.Lab)
		}
		return lab, nil
	}
	f.Covered = programs.Covered
	f.Build, f.Main = programs.Build, func(serve func()) error { return show.Main(openWindow, serve) }
	return f
}

// openWindow lends the viewer the game's window.
func openWindow(ctx context.Context, title string, app viewer.App) error {
	return window.Run(ctx, title, windowApp{app})
}

type windowApp struct{ viewer.App }

var _ window.Relay = windowApp{}

func (windowApp) Done() bool { return false }

func (a windowApp) Input(in game.Input) {
	switch in.Kind {
	case game.Press:
		a.App.Input(rig.Input{Kind: rig.Press, Key: rig.Key(in.Key)})
	case game.Release:
		a.App.Input(rig.Input{Kind: rig.Release, Key: rig.Key(in.Key)})
	case game.Typed:
		a.App.Input(rig.Input{Kind: rig.Type, Text: in.Text})
	case game.Wheel:
		a.App.Input(rig.Input{Kind: rig.Wheel, Steps: in.Steps})
	case game.Mouse:
		a.App.Input(rig.Input{Kind: rig.Move, X: float64(in.X) / game.Subpixels, Y: float64(in.Y) / game.Subpixels})
	case game.Resize:
		a.App.Input(rig.Input{Kind: rig.Resize, Window: rig.Window{Width: in.Width, Height: in.Height, Scale: in.Scale}})
	default:
	}
}
