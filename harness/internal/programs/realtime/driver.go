//go:build linux

package realtime

import (
	"image"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
)

// Driver runs any program on the wall clock.
type Driver struct{}

// Can implements driver.Driver.
func (Driver) Can() driver.Abilities {
	return driver.Abilities{Go: true, Commands: true, RealTime: true}
}

// Prepare implements driver.Driver.
func (Driver) Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	ready, err := driver.Ordinary(p, build)
	var m *Machine
	ready.Start = func(l driver.Launch) (driver.Process, error) {
		command, err := l.Command(p, ready.Binary, l.Home)
		if err == nil && m == nil {
			m, err = NewMachine(l.Peer, namespaces.Layout{Home: l.Home, Writable: []string{l.Home, p.Dir}, Shown: driver.Needs(p, ready.Binary)})
		}
		if err != nil {
			return driver.Process{}, err
		}
		return m.launch(l, command, ready.HasScreen)
	}
	return ready, err
}

func (m *Machine) launch(l driver.Launch, command []string, hasScreen bool) (driver.Process, error) {
	env, err := l.Desktop(l.Home, hasScreen)
	if err != nil {
		return driver.Process{}, err
	}
	m.clock.Start()
	p, err := m.Start(Config{Owner: l.Owner, Path: command[0], Args: command, Dir: l.Home, Env: env, Screen: hasScreen, Size: image.Pt(l.Window.Width, l.Window.Height)})
	if err != nil || !hasScreen {
		return driver.Process{Life: p}, err
	}
	return driver.Process{Life: p, Screen: p.screen}, nil
}
