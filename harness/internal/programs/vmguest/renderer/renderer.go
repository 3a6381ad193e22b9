//go:build linux && !nowindow

package renderer

import (
	"fmt"
	"net"
	"os"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/exp/vmhost"
)

// Included reports whether this build has a renderer.
const Included = true

// Go runs init on the main thread, which a window needs.
func init() {
	if os.Getenv(Mark) == "" {
		return
	}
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
