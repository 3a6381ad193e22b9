package harness

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/treadlab/treadlab/harness/internal/bindings"
	"github.com/treadlab/treadlab/harness/internal/realnet"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/viewer"
)

// PeerCommand is the argument with which a Run under Real starts this program
// for each peer. The program must then call ServePeer.
const PeerCommand = "peer"

// ServePeer is one peer of a test, which calls it over standard input and
// output. The program exits when it returns.
func ServePeer(ctx context.Context) error { return realnet.Serve(ctx, os.Stdin, os.Stdout) }

// A fixture is what scripts run against. The game is plugged in here alone.
type fixture struct {
	bindings.Fixture
	viewer *viewer.Viewer
}

func newFixture() runner.Fixture { return fixture{viewer: viewer.New()} }

// Check implements runner.Checker.
func (f fixture) Check(o runner.Options) error {
	switch err := f.Fixture.Check(o); {
	case err != nil:
		return err
	case o.Real && o.PCAP:
		return errors.New("--pcap captures the virtual network, so it cannot go with --real; tcpdump or Wireshark can capture loopback")
	case o.Real && o.Shrink:
		return errors.New("--shrink needs a run that repeats exactly, so it cannot go with --real")
	case o.Real && o.Show:
		return errors.New("--show pauses and steps virtual time, so it cannot go with --real")
	case o.Show:
		return viewer.Check()
	}
	return nil
}

// Start implements runner.Fixture.
func (f fixture) Start(ctx context.Context, env runner.Env) (runner.Session, error) {
	if env.Real {
		f.Open = func(ctx context.Context, seed uint64, _ io.Writer) (rig.Backend, error) {
			return realnet.Open(ctx, seed, PeerCommand), nil
		}
	}
	if env.Show {
		f.Watch = func(env runner.Env) func(*rig.Lab) { return f.viewer.Watch(ctx, env.Test) }
	}
	return f.Fixture.Start(ctx, env)
}

// Main implements runner.Shower.
func (f fixture) Main(serve func()) error { return f.viewer.Main(serve) }
