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

// A fixture is what scripts run against. The games are plugged in here alone.
type fixture struct {
	calls.Fixture
	viewer *viewer.Viewer
}

func newFixture() runner.Fixture {
	return fixture{calls.NewFixture(tanks.Plugin, programs.Plugin(programs.Drivers...)), viewer.New()}
}

// Check implements runner.Checker.
func (f fixture) Check(o runner.Options, scripts []string) error {
	switch err := f.Fixture.Check(o, scripts); {
	case err != nil:
		return err
	case o.Real && o.Shrink:
		return errors.New("--shrink needs a run that repeats exactly, so it cannot go with --real")
	case o.Show:
		return viewer.Check(openWindow)
	}
	return nil
}

// Build implements runner.Builder.
func (fixture) Build(ctx context.Context, target runner.Target, b runner.Building) (string, error) {
	return programs.Build(ctx, target, b)
}

// Start implements runner.Fixture.
func (f fixture) Start(ctx context.Context, env runner.Env) (runner.Session, error) {
	lab := calls.NewSession(ctx, env)
	if env.Show {
		f.viewer.Follow(lab.Lab)
	}
	return lab, nil
}

// Main implements runner.MainRunner.
func (f fixture) Main(serve func()) error { return f.viewer.Main(openWindow, serve) }

// openWindow lends the viewer the game's window.
func openWindow(ctx context.Context, title string, app viewer.App) error {
	return window.Run(ctx, title, windowApp{app})
}

type windowApp struct{ viewer.App }

func (windowApp) Done() bool { return false }

func (a windowApp) Input(in game.Input) {
	switch in.Kind {
	case game.Press:
		a.App.Input(rig.Input{Kind: rig.Press, Key: rig.Key(in.Key)})
	case game.Mouse:
		a.App.Input(rig.Input{Kind: rig.Move, X: float64(in.X) / game.Subpixels, Y: float64(in.Y) / game.Subpixels})
	case game.Resize:
		a.App.Input(rig.Input{Kind: rig.Resize, Window: rig.Window{Width: in.Width, Height: in.Height, Scale: in.Scale}})
	default:
	}
}
