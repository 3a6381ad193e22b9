//go:build linux

package realtime

import (
	"net"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

const (
	poll    = 5 * time.Millisecond
	refresh = 10 * time.Millisecond // no more than one frame is counted in this time
)

// Screen is a process's display, on the wall clock.
type Screen struct {
	*xdisplay.Desktop
	process *Process
	done    chan struct{}
}

func openScreen(p *Process, env []string) (*Screen, error) {
	if err := xdisplay.CheckInstalled(); err != nil {
		return nil, err
	}
	_, files, err := p.machine.keeper.ask(request{Display: &displayRequest{Size: p.config.Size, Env: env}})
	if err != nil {
		return nil, err
	}
	defer closeAll(files)
	socket, err := net.FileConn(files[0])
	if err != nil {
		return nil, err
	}
	desktop, err := xdisplay.Connect(socket, p.config.Size)
	if err != nil {
		return nil, err
	}
	desktop.Refresh = refresh
	s := &Screen{Desktop: desktop, process: p, done: make(chan struct{})}
	go s.follow()
	return s, nil
}

func (s *Screen) close() {
	close(s.done)
	s.Close()
}

// sleep reports whether the screen is still open after d.
func (s *Screen) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.done:
		return false
	}
}

func (s *Screen) follow() {
	for start := time.Now(); s.sleep(poll); {
		s.Frozen = s.process.Frozen()
		// The display goes when the process does, a moment before the lab hears of that.
		if err := s.Advance(time.Since(start)); err != nil && s.sleep(time.Second) {
			s.process.end(err)
			return
		}
	}
}

// Opened implements driver.Screen.
func (s *Screen) Opened() bool {
	size, _ := s.Size() // Frame tells of an error
	window := &s.process.machine.peer.Window
	window.Width, window.Height = size.X, size.Y
	return size.X > 0
}

// Frame implements rig.Screen.
func (s *Screen) Frame(bool) (f rig.Frame, err error) {
	f.Image, err = s.Desktop.Frame()
	return f, err
}
