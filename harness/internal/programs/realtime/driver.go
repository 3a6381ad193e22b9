//go:build linux

package realtime

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"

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
func (Driver) Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (ready driver.Machine, err error) {
	if p.Go != "" {
		var binary gobuild.Binary
		binary, err = build(gobuild.Real)
		ready.Binary, ready.HasScreen = binary.Path, binary.Ebitengine
	} else if ready.Binary, err = p.FindCommand(); err != nil {
		err = fmt.Errorf("%s: %w", p.Where, err)
	}
	if p.Screen != nil {
		ready.HasScreen = *p.Screen
	}
	var m *Machine
	ready.Start = func(l driver.Launch) (_ driver.Process, err error) {
		if m == nil {
			if m, err = NewMachine(l.Peer, layoutOf(p, ready.Binary, l.Home)); err != nil {
				return driver.Process{}, err
			}
		}
		if p.Go == "" {
			return m.launch(l, slices.Concat([]string{ready.Binary}, p.Command[1:], l.Args), ready.HasScreen)
		}
		name, err := l.Install(ready.Binary)
		if err != nil {
			return driver.Process{}, err
		}
		return m.launch(l, append([]string{filepath.Join(l.Home, name)}, l.Args...), ready.HasScreen)
	}
	return ready, err
}

// layoutOf keeps the paths of all that a program needs, any of which may be under /tmp.
func layoutOf(p *manifest.Program, binary, home string) namespaces.Layout {
	shown := filepath.SplitList(os.Getenv("PATH"))
	if whole, err := filepath.EvalSymlinks(binary); err == nil && p.Go == "" { // a build is in the peer's folder
		shown = append(shown, binary, filepath.Dir(binary), filepath.Dir(whole))
	}
	return namespaces.Layout{Home: home, Writable: []string{home, p.Dir}, Shown: shown}
}

func (m *Machine) launch(l driver.Launch, command []string, hasScreen bool) (driver.Process, error) {
	if hasScreen { // or else a game that opens the sound card fails
		if err := os.WriteFile(filepath.Join(l.Home, ".asoundrc"), []byte("pcm.!default { type null }\n"), 0o644); err != nil {
			return driver.Process{}, err
		}
	}
	// These keep games off the machine's graphics card and loudspeakers.
	env := []string{"PATH=" + os.Getenv("PATH"), "TERM=dumb", "NO_COLOR=1", "LIBGL_ALWAYS_SOFTWARE=1", "SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null"}
	if renderer := os.Getenv("GALLIUM_DRIVER"); renderer != "" {
		env = append(env, "GALLIUM_DRIVER="+renderer)
	}
	m.clock.Start()
	p, err := m.Start(Config{
		Owner: l.Owner, Path: command[0], Args: command, Dir: l.Home, Env: l.Env(l.Home, env...), Screen: hasScreen, Size: image.Pt(l.Window.Width, l.Window.Height),
	})
	if err != nil || !hasScreen {
		return driver.Process{Life: p}, err
	}
	return driver.Process{Life: p, Screen: p.screen}, nil
}
