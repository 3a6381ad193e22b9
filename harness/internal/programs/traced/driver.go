//go:build linux && amd64

package traced

import (
	"cmp"
	"path/filepath"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// Driver runs any program in virtual time.
type Driver struct{}

// Can implements driver.Driver.
func (Driver) Can() driver.Abilities {
	return driver.Abilities{Go: true, Commands: true, WrongClock: true, FPS: true}
}

// Prepare implements driver.Driver.
func (Driver) Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	ready, err := driver.Ordinary(p, build)
	var m *machine
	ready.Start = func(l driver.Launch) (driver.Process, error) {
		command, err := l.Command(p, ready.Binary, virtual.Home)
		if err := cmp.Or(err, virtual.DateFiles(l, p)); err != nil {
			return driver.Process{}, err
		}
		if m == nil {
			if m, err = newMachine(l, p, ready.Binary); err != nil {
				return driver.Process{}, err
			}
			l.Peer.Machine = m
		}
		if within, err := filepath.Rel(p.Dir, command[0]); err == nil && filepath.IsLocal(within) && p.Go == "" {
			command[0] = filepath.Join(project, within)
		}
		return m.start(l, command, ready.HasScreen)
	}
	return ready, err
}
