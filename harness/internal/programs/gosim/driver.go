//go:build linux

package gosim

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// Driver runs Go programs in virtual time.
type Driver struct{}

// Can implements driver.Driver.
func (Driver) Can() driver.Abilities {
	return driver.Abilities{Go: runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64", WrongClock: true, Scale: true, FPS: true, Memory: maxMemory}
}

// Prepare implements driver.Driver.
func (Driver) Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	if p.Traced {
		return driver.Machine{}, &gobuild.Unfit{Why: "it has traced = true",
			Err: fmt.Errorf("%s: %s has traced = true, which needs Linux on amd64. Call lab:real_time() before the first peer", p.Where, p.Name)}
	}
	binary, err := build(gobuild.Virtual)
	if err == nil && p.Screen != nil && *p.Screen && !binary.Ebitengine {
		err = &gobuild.Unfit{Why: "it has a screen, and does not use Ebitengine",
			Err: fmt.Errorf("%s does not use Ebitengine, so its screen needs real time. Call lab:real_time() before the first peer", p.Name)}
	}
	m := &machine{program: p, binary: binary}
	ready := driver.Machine{Binary: binary.Path, HasScreen: binary.Ebitengine, Start: m.start}
	if binary.Ebitengine {
		ready.Sounds = m.sounds
	}
	return ready, err
}

// A machine is what stays of a peer from one process to the next.
type machine struct {
	program *manifest.Program
	binary  gobuild.Binary
	screens []*vmguest.Screen
}

func (m *machine) start(l driver.Launch) (driver.Process, error) {
	peer, lab := l.Peer, l.Peer.Lab
	computer := virtual.Boot(l, m.program)
	name, err := l.Install(m.binary.Path)
	if err := cmp.Or(err, virtual.DateFiles(l, m.program)); err != nil {
		return driver.Process{}, err
	}
	c := Config{
		Owner: l.Owner, Network: lab.Network.Sim(), Lookup: lab.Network.Lookup, Computer: computer,
		Seed: virtual.SeedOf(peer), Rested: l.Rested, Horizon: lab.Horizon, PauseFor: lab.Network.PauseFor,
		Binary: m.binary.Path, Dir: l.Home, Args: append([]string{virtual.Home + "/" + name}, l.Args...),
		Env: l.Env(virtual.Home, "PATH=/usr/local/bin:/usr/bin:/bin"),
	}
	if m.binary.Race {
		c.Raced = l.Raced
	}
	if !m.binary.Ebitengine {
		started, err := Start(lab.Context(), c)
		return driver.Process{Life: started}, err
	}
	screen := vmguest.New(lab.Context(), vmguest.Config{
		Network: c.Network, Seed: c.Seed, Window: l.Window, FPS: computer.FPS, DrawEveryTick: l.DrawEveryTick,
		Sized: func(w rig.Window) { peer.Window = w }, Warn: l.Owner.Warn, Failed: peer.Panicked,
	})
	c.Window = screen
	started, err := Start(lab.Context(), c)
	screen.Guest, m.screens = started, append(m.screens, screen)
	return driver.Process{Life: started, Screen: screen, Devices: screen}, err
}

func (m *machine) sounds() (sounds []driver.Sound) {
	for _, screen := range m.screens {
		for _, s := range screen.Sounds {
			sounds = append(sounds, driver.Sound{Start: s.Start, Length: s.Length, Volume: s.Volume, Hash: s.Hash.Sum64()})
		}
	}
	return sounds
}
