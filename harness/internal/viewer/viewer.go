// Package viewer is the window of `treadlab run --show`: every peer's screen
// side by side, on a clock that the person can pause, step and hurry.
// For lab:record it also lets them play the peers.
//
// All of it runs in the test's own goroutine, between two ticks. The window's
// goroutine only passes inputs in and pictures out.
package viewer

import (
	"context"
	"fmt"
	"image"
	"sync"
	"sync/atomic"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// An App is what a window shows.
type App interface {
	// Input takes one thing that the person did. The first is a Resize.
	Input(rig.Input)
	// Frame gives the picture, in device pixels, and whether it differs from the last one.
	Frame() (img *image.RGBA, changed bool)
	// CapturesCursor reports whether the cursor should be hidden, and free of the window's edges.
	CapturesCursor() bool
}

// A Window shows an App until ctx ends or the person closes it. It is called on the main goroutine.
type Window func(ctx context.Context, title string, app App) error

// Check says why no window can be opened, if none can. It is called on the main
// goroutine of a process that opens no other.
func Check(window Window) error {
	over, cancel := context.WithCancel(context.Background())
	cancel() // so the window closes as soon as it has opened
	if err := window(over, "treadlab", newPort()); err != nil {
		return fmt.Errorf("--show: %w. Without --show the report has the frames that a test captures", err)
	}
	return nil
}

// A Viewer shows one test after another.
type Viewer struct {
	port   *port
	wanted chan struct{} // closed when there is a first picture to show
	open   func()
	pace   pace
	board  board
}

// New makes a viewer, whose window opens when a test first has something to show.
func New() *Viewer {
	v := &Viewer{port: newPort(), wanted: make(chan struct{}), pace: pace{speed: realTime}}
	v.open = sync.OnceFunc(func() { close(v.wanted) })
	return v
}

// Main runs serve, and the window meanwhile. It is called on the main goroutine.
// If the person closes the window, the tests go on unseen and at full speed.
func (v *Viewer) Main(window Window, serve func()) (err error) {
	ctx, served := context.WithCancel(context.Background())
	go func() {
		defer served()
		serve()
	}()
	select {
	case <-v.wanted:
		err = window(ctx, "treadlab: run", v.port)
	case <-ctx.Done():
	}
	close(v.port.closed)
	<-ctx.Done()
	if err != nil {
		return fmt.Errorf("--show lost its window: %w", err)
	}
	return nil
}

// A port is the window's App, and all that the two goroutines share.
type port struct {
	arrived  chan struct{} // there are inputs
	closed   chan struct{}
	captures atomic.Bool

	mu           sync.Mutex
	inputs       []rig.Input
	next, onShow *image.RGBA
	fresh        bool // next is newer than onShow
}

func newPort() *port { return &port{arrived: make(chan struct{}, 1), closed: make(chan struct{})} }

func (p *port) Input(in rig.Input) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inputs = append(p.inputs, in)
	select {
	case p.arrived <- struct{}{}:
	default:
	}
}

func (p *port) Frame() (*image.RGBA, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := p.fresh
	if changed {
		p.onShow, p.next, p.fresh = p.next, p.onShow, false
	}
	return p.onShow, changed
}

func (p *port) CapturesCursor() bool { return p.captures.Load() }

func (p *port) takeInputs() (inputs []rig.Input) {
	p.mu.Lock()
	defer p.mu.Unlock()
	inputs, p.inputs = p.inputs, nil
	return inputs
}

// publish takes a picture, and gives a spare one to draw the next on, or nil.
func (p *port) publish(picture *image.RGBA) (spare *image.RGBA) {
	p.mu.Lock()
	defer p.mu.Unlock()
	spare, p.next, p.fresh = p.next, picture, true
	return spare
}

func (p *port) isClosed() bool {
	select {
	case <-p.closed:
		return true
	default:
		return false
	}
}
