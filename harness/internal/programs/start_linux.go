package programs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim"
	"github.com/treadlab/treadlab/harness/internal/programs/realtime"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/tcp"
)

var errHung = gosim.ErrHung

// useRealTime has the test go on by the wall clock.
func (s *session) useRealTime() error {
	switch l := s.lab; {
	case l.RealTime:
	case len(l.Peers()) > 0:
		return errors.New("this test's first peer has put it in virtual time. Call lab:real_time() before that peer")
	default:
		l.RealTime = true
		l.Network.Use(realtime.Open(l.Context(), l.Network.Virtual()))
	}
	return nil
}

// prepare picks the clock and finds the binary, or says why the program cannot run in this test.
func (p *player) prepare() (err error) {
	l := p.session.lab
	if p.program.Go == "" || l.Real {
		err = p.session.useRealTime()
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s is a command, which needs real time, but %w", p.program.Name, err)
	case l.Real && p.skew != (skew{}):
		return script.Skip("a clock that is wrong needs virtual time")
	case l.RealTime && p.skew != (skew{}):
		return errors.New("the option clock needs virtual time")
	case !l.RealTime && runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64":
		return script.Skip("a program in virtual time needs amd64 or arm64")
	case p.program.Go != "":
		p.binary, err = p.session.binaryOf(p.program)
	case strings.Contains(p.program.Command[0], "/") && !filepath.IsAbs(p.program.Command[0]):
		p.binary, err = realtime.Find(filepath.Join(p.program.Dir, p.program.Command[0]))
	default:
		p.binary, err = realtime.Find(p.program.Command[0])
	}
	if err != nil && p.program.Go == "" {
		return fmt.Errorf("%s: %w", p.program.Where, err)
	}
	p.hasScreen = gobuild.HasScreen(p.binary)
	if wish := p.program.Screen; wish != nil && l.RealTime {
		p.hasScreen = *wish
	} else if wish != nil && *wish && !p.hasScreen && err == nil {
		return fmt.Errorf("%s does not use Ebitengine, so its screen needs real time. Call lab:real_time() before the first peer", p.program.Name)
	}
	return err
}

func (p *player) start() (driver, screen, error) {
	if p.Lab.RealTime {
		return p.startNative()
	}
	network := p.Lab.Network.Virtual()
	if p.host == nil {
		host := p.Machine.(rig.VirtualMachine).Host
		p.host, p.tcp = host, tcp.New(network, host)
	}
	c := gosim.Config{
		Owner: p, Network: network, Host: p.Machine.(rig.VirtualMachine).Host, TCP: p.tcp, Clock: gosim.Clock{Offset: p.skew.offset, Drift: p.skew.drift},
		// A restart has a new seed, or it would draw its old ids again.
		Seed:   sha256.Sum256(fmt.Appendf(nil, "%d %q %d", p.Lab.Seed, p.Name, p.Generation)),
		Binary: p.binary, Dir: p.home, Args: append([]string{gosim.Home + "/" + p.program.Name}, p.args...),
		Env: p.environment(gosim.Home, "PATH=/usr/local/bin:/usr/bin:/bin"),
	}
	if !p.hasScreen {
		started, err := gosim.Start(p.Lab.Context(), c)
		return started, nil, err
	}
	screen := vmguest.New(p.Lab.Context(), vmguest.Config{
		Network: network, Window: p.size, DrawEveryTick: p.drawEveryTick,
		Opened: func(w rig.Window) { p.Window = w },
		Failed: func(err error) { p.session.find(rig.Panic, p, err.Error()) },
	})
	c.Window, c.Env = screen, append(c.Env, vmguest.EndpointVariable+"=unix://"+gosim.WindowPath)
	started, err := gosim.Start(p.Lab.Context(), c)
	screen.Guest, p.guests = started, append(p.guests, screen)
	return started, screen, err
}

func (p *player) startNative() (driver, screen, error) {
	machine := p.Machine.(*realtime.Machine)
	p.host = machine
	command := []string{p.binary}
	if p.program.Go == "" {
		command = append(command, p.program.Command[1:]...)
	}
	if p.size.Scale != 1000 {
		return nil, nil, errors.New("the option scale needs virtual time")
	}
	if p.hasScreen { // or else a game that opens the sound card fails
		if err := os.WriteFile(filepath.Join(p.home, ".asoundrc"), []byte("pcm.!default { type null }\n"), 0o644); err != nil {
			return nil, nil, err
		}
	}
	// These keep games off the machine's graphics card and loudspeakers.
	env := []string{"PATH=" + os.Getenv("PATH"), "TERM=dumb", "NO_COLOR=1", "LIBGL_ALWAYS_SOFTWARE=1", "SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null"}
	if driver := os.Getenv("GALLIUM_DRIVER"); driver != "" {
		env = append(env, "GALLIUM_DRIVER="+driver)
	}
	started, err := machine.Start(realtime.Config{
		Owner: p, Command: append(command, p.args...), Dir: p.home, Screen: p.hasScreen, Size: image.Pt(p.size.Width, p.size.Height),
		Env: p.environment(p.home, env...),
	})
	if err != nil || !p.hasScreen {
		return started, nil, err
	}
	return started, started.Screen(), nil
}

// explainLook adds to the error of a frame the trace of a Draw that has crashed.
func explainLook(err error) error {
	if crash, ok := errors.AsType[*gosim.Crash](err); ok {
		return fmt.Errorf("%w%s", err, goTraceIn(crash.Output))
	}
	return err
}
