//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"image"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The lab cannot see a game's ticks, so it goes by the clock and by the game's drawing.
// A key stays down, or up, for minHold and until the game has drawn twice more. A game
// that has not drawn for maxHold is taken to draw only when something changes.
const (
	minHold  = 60 * time.Millisecond // two ticks at 35 a second
	maxHold  = 500 * time.Millisecond
	poll     = 10 * time.Millisecond
	typeTime = 25 * time.Millisecond // any less, and GLFW takes a doubled letter for a held key
)

const maxQueued = 100_000

// Screen is a process's display. Input queues, and is given in order while the
// process has a window and is not frozen.
type Screen struct {
	process *Process
	desktop *xdisplay.Desktop
	inputs  *queue[func() error]
	done    chan struct{}
	// changes has the last press or release of each key and button. Only give uses it.
	changes map[control]moment

	mu   sync.Mutex
	last moment // when the game was last seen to draw
}

// A control is a key or a button.
type control struct {
	key    xdisplay.Key
	button xdisplay.Button
}

// A moment is a time, and how many frames had been seen by then.
type moment struct {
	at     time.Time
	frames int
}

func openScreen(p *Process, env []string) (*Screen, error) {
	if err := xdisplay.CheckInstalled(); err != nil {
		return nil, err
	}
	window := p.config.Size
	size := image.Pt(max(window.X, xdisplay.DefaultSize.X), max(window.Y, xdisplay.DefaultSize.Y))
	_, files, err := p.machine.keeper.ask(request{Display: &displayRequest{Size: size, Env: env}})
	if err != nil {
		return nil, err
	}
	defer closeAll(files)
	socket, err := net.FileConn(files[0])
	if err != nil {
		return nil, err
	}
	desktop, err := xdisplay.Connect(socket)
	if err != nil {
		return nil, err
	}
	s := &Screen{
		process: p, desktop: desktop, inputs: newQueue[func() error](), done: make(chan struct{}),
		changes: map[control]moment{},
	}
	go s.countFrames()
	go s.give()
	return s, desktop.Resize(window)
}

func (s *Screen) close() {
	close(s.done)
	s.inputs.close()
	s.desktop.Close()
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

// countFrames counts at most one frame a poll, since a frame may be drawn in many pieces.
func (s *Screen) countFrames() {
	for seen := s.desktop.Paints(); s.sleep(poll); {
		if paints := s.desktop.Paints(); paints != seen {
			seen = paints
			s.mu.Lock()
			s.last = moment{time.Now(), s.last.frames + 1}
			s.mu.Unlock()
		}
	}
}

func (s *Screen) lastFrame() moment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

func (s *Screen) give() {
	for input := range s.inputs.all {
		for (!s.desktop.HasWindow() || s.process.Frozen()) && s.sleep(poll) {
		}
		// The display goes when the process does, a moment before the lab hears of that.
		if err := input(); err != nil && s.sleep(time.Second) {
			s.process.end(err)
		}
	}
}

// change queues a press or a release, to come once the game has had time to see the one before.
func (s *Screen) change(c control, set func() error) {
	s.inputs.push(func() error {
		before := s.changes[c]
		for s.isUnseen(before) && s.sleep(poll) {
		}
		err := set()
		s.changes[c] = moment{time.Now(), s.lastFrame().frames}
		return err
	})
}

func (s *Screen) isUnseen(change moment) bool {
	last := s.lastFrame()
	return s.process.Frozen() || time.Since(change.at) < minHold ||
		!change.at.IsZero() && last.frames < change.frames+2 && time.Since(last.at) < maxHold
}

// Input implements a part of rig.Controls.
func (s *Screen) Input(in rig.Input) error {
	if s.Waiting()+len(in.Text) > maxQueued {
		return fmt.Errorf("more than the limit of %d inputs would wait for it", maxQueued)
	}
	switch in.Kind {
	case rig.Press, rig.Release:
		s.set(string(in.Key), in.Kind == rig.Press)
	case rig.Type:
		s.typeText(in.Text)
	case rig.Move:
		s.move(image.Pt(int(max(min(in.X, math.MaxInt16), 0)), int(max(min(in.Y, math.MaxInt16), 0))))
	case rig.Wheel:
		s.wheel(in.Steps)
	case rig.Resize:
		if in.Window.Scale != 1000 {
			return errors.New("a scale needs virtual time")
		}
		return s.desktop.Resize(image.Pt(in.Window.Width, in.Window.Height))
	}
	return nil
}

func (s *Screen) set(name string, down bool) {
	if key, ok := xdisplay.KeyNamed(name); ok {
		s.change(control{key: key}, func() error { return s.desktop.SetKey(key, down) })
		return
	}
	button := xdisplay.Left + xdisplay.Button(slices.Index(keyboard.Buttons, name))
	s.change(control{button: button}, func() error { return s.desktop.SetButton(button, down) })
}

// move queues a move of the mouse. It waits for the game to see a click before it, at the click's place.
func (s *Screen) move(to image.Point) {
	s.inputs.push(func() error {
		for c, change := range s.changes {
			for c.button != 0 && s.isUnseen(change) && s.sleep(poll) {
			}
		}
		return s.desktop.Move(to)
	})
}

func (s *Screen) typeText(text string) {
	for _, r := range text {
		for _, down := range []bool{true, false} {
			s.inputs.push(func() error {
				defer s.sleep(typeTime)
				return s.desktop.SetCharacter(r, down)
			})
		}
	}
}

func (s *Screen) wheel(steps int) {
	button := xdisplay.WheelUp
	if steps < 0 {
		button, steps = xdisplay.WheelDown, -steps
	}
	for range steps {
		s.inputs.push(func() error {
			return errors.Join(s.desktop.SetButton(button, true), s.desktop.SetButton(button, false))
		})
	}
}

// Waiting counts the inputs that have yet to be given.
func (s *Screen) Waiting() int { return s.inputs.length() }

// Frames implements driver.Screen. It sees one in each poll at most.
func (s *Screen) Frames() int { return s.lastFrame().frames }

// Opened implements driver.Screen.
func (s *Screen) Opened() bool {
	size, _ := s.desktop.Size() // Frame tells of an error
	window := &s.process.machine.peer.Window
	window.Width, window.Height = size.X, size.Y
	return size.X > 0
}

// Frame implements rig.Screen.
func (s *Screen) Frame(bool) (f rig.Frame, err error) {
	f.Image, err = s.desktop.Frame()
	return f, err
}
