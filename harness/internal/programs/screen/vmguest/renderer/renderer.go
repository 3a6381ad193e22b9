//go:build linux && !nowindow

package renderer

import (
	"fmt"
	"net"
	"os"

	"github.com/ebitengine/purego"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/exp/vmhost"
)

// Included reports whether this build has a renderer.
const Included = true

// Go runs init on the main thread, which a window needs.
func init() {
	switch os.Getenv(Mark) {
	case TellName:
		fmt.Print(name())
		os.Exit(0)
	case Draw:
		draw()
	}
}

// name asks OpenGL. The process crashes if the display has none, and the lab then does without.
func name() string {
	gl, err := purego.Dlopen("libGL.so.1", purego.RTLD_NOW) // which brings Xlib with it
	if err != nil {
		return ""
	}
	call := func(function string, args ...uintptr) uintptr {
		address, _ := purego.Dlsym(gl, function)
		result, _, _ := purego.SyscallN(address, args...)
		return result
	}
	const rgba, doubleBuffer, glRenderer = 4, 5, 0x1f01
	var (
		chooseVisual func(display uintptr, screen int32, attributes []int32) uintptr
		getString    func(name uint32) string
	)
	purego.RegisterLibFunc(&chooseVisual, gl, "glXChooseVisual")
	purego.RegisterLibFunc(&getString, gl, "glGetString")
	display := call("XOpenDisplay", 0)
	context := call("glXCreateContext", display, chooseVisual(display, 0, []int32{rgba, doubleBuffer, 0}), 0, 1)
	call("glXMakeCurrent", display, call("XDefaultRootWindow", display), context)
	return getString(glRenderer)
}

func draw() {
	ebiten.SetWindowSize(16, 16)
	ebiten.SetWindowVisible(false)
	ebiten.SetVsyncEnabled(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	fmt.Fprintln(os.Stderr, ebiten.RunGame(new(game)))
	os.Exit(1)
}

// A game gives its guest one tick in each frame, since Ebitengine frees images between frames.
type game struct{ session *vmhost.GuestSession }

func (g *game) Update() (err error) {
	if g.session == nil {
		if g.session, err = vmhost.NewGuestSession(standardStreams{}, nil); err != nil {
			return err
		}
		if err := g.session.SetOutsideScreen(ebiten.NewImage(1, 1)); err != nil {
			return err
		}
	}
	g.session.AdvanceTicks(1)
	g.session.WaitTicks()
	return g.session.Err()
}

func (*game) Draw(*ebiten.Image)         {}
func (*game) Layout(_, _ int) (int, int) { return 16, 16 }

// standardStreams is as much of a connection as a session uses.
type standardStreams struct{ net.Conn }

func (standardStreams) Read(b []byte) (int, error)  { return os.Stdin.Read(b) }
func (standardStreams) Write(b []byte) (int, error) { return os.Stdout.Write(b) }
