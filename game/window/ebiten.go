//go:build !nowindow

package window

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"math"
	"os"
	"runtime"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/treadlab/treadlab/game/internal/hud"
)

func run(ctx context.Context, title string, app App) error {
	// Left to itself, ebiten would take over the console's framebuffer.
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return fmt.Errorf("%w: DISPLAY is not set", ErrNoDisplay)
	}
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowSize(hud.DefaultWidth, hud.DefaultHeight)
	ebiten.SetWindowSizeLimits(hud.MinWidth, hud.MinHeight, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetRunnableOnUnfocused(true)
	ebiten.SetScreenClearedEveryFrame(false)
	ebiten.SetTPS(ebiten.SyncWithFPS)

	s := &shell{ctx: ctx, app: app, keys: keyboard{send: app.Input}}
	_, s.keys.relays = app.(Relay)
	err := ebiten.RunGame(s)
	if err != nil && s.size.Scale == 0 {
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	return err
}

// A shell is the ebiten.Game round an App.
type shell struct {
	ctx context.Context
	app App

	size, told hud.Input // the window's Resize, and the last that the app got
	cursor     hud.Input
	captured   bool
	wheel      float64 // what a touchpad has scrolled short of a step
	keys       keyboard
	layoutAt   time.Time // when to read the layout again

	picture *ebiten.Image
	shownOn *ebiten.Image
}

// Layout asks for a screen in device pixels, so that nothing is stretched.
func (s *shell) Layout(w, h int) (int, int) {
	fw, fh := s.LayoutF(float64(w), float64(h))
	return int(fw), int(fh)
}

// LayoutF is Layout for a size that is not whole, which ebiten prefers.
func (s *shell) LayoutF(w, h float64) (float64, float64) {
	scale := ebiten.Monitor().DeviceScaleFactor()
	s.size = hud.Input{Kind: hud.Resize, Width: round(w), Height: round(h), Scale: round(scale * 1000)}
	return w * scale, h * scale
}

func (s *shell) Update() error {
	if s.ctx.Err() != nil || s.app.Done() {
		return ebiten.Termination
	}
	if s.told.Scale == 0 {
		fitMonitor()
	}
	if s.size != s.told {
		s.told = s.size
		s.app.Input(s.size)
	}
	s.captureCursor()
	s.point()
	s.turnWheel()
	if now := time.Now(); now.After(s.layoutAt) {
		s.layoutAt = now.Add(layoutEvery)
		s.keys.relabel(pollLayout())
	}
	s.keys.report(poll(s.keys.relays))
	return nil
}

// fitMonitor shrinks a new window that is larger than its monitor, with some
// room for a title and a task bar.
func fitMonitor() {
	const spare = 80
	if w, h := ebiten.Monitor().Size(); w > 0 && (w < hud.DefaultWidth || h < hud.DefaultHeight) {
		w, h = max(min(w-spare, hud.DefaultWidth), hud.MinWidth), max(min(h-spare, hud.DefaultHeight), hud.MinHeight)
		ebiten.SetWindowSize(w, h)
		ebiten.SetWindowPosition(spare/2, spare/2)
	}
}

func (s *shell) captureCursor() {
	if relay, ok := s.app.(Relay); ok && relay.CapturesCursor() != s.captured {
		if s.captured = !s.captured; s.captured {
			ebiten.SetCursorMode(ebiten.CursorModeCaptured)
		} else {
			ebiten.SetCursorMode(ebiten.CursorModeVisible)
		}
	}
}

// point reports the middle of the device pixel that the cursor is on.
func (s *shell) point() {
	sub := func(v float64) int { return round((v + 0.5) * hud.Subpixels * 1000 / float64(s.size.Scale)) }
	x, y := ebiten.CursorPositionF()
	if at := (hud.Input{Kind: hud.Mouse, X: sub(x), Y: sub(y)}); at != s.cursor {
		s.cursor = at
		s.app.Input(at)
	}
}

func (s *shell) turnWheel() {
	_, dy := ebiten.Wheel()
	s.wheel += dy
	if steps := int(s.wheel); steps != 0 {
		s.wheel -= float64(steps)
		s.app.Input(hud.Input{Kind: hud.Wheel, Steps: steps})
	}
}

// Draw leaves the screen alone when it can, and ebiten then skips the frame.
func (s *shell) Draw(screen *ebiten.Image) {
	img, changed := s.app.Frame()
	if img != nil && (changed || s.picture == nil) {
		s.upload(img)
	} else if screen == s.shownOn {
		return
	}
	if s.picture != nil {
		s.shownOn = screen
		screen.Fill(hud.Backdrop)
		screen.DrawImage(s.picture, nil)
	}
}

func (s *shell) upload(img *image.RGBA) {
	size := img.Rect.Size()
	if s.picture != nil && s.picture.Bounds().Size() != size {
		s.picture.Deallocate()
		s.picture = nil
	}
	if s.picture == nil {
		s.picture = ebiten.NewImageWithOptions(image.Rectangle{Max: size}, &ebiten.NewImageOptions{Unmanaged: true})
	}
	if img.Stride != 4*size.X {
		whole := image.NewRGBA(img.Rect)
		draw.Draw(whole, img.Rect, img, img.Rect.Min, draw.Src)
		img = whole
	}
	s.picture.WritePixels(img.Pix[:4*size.X*size.Y])
}

// DrawFinalScreen copies pixel for pixel. At a scale such as 1.083 the two
// sizes can differ by one, and ebiten's own would then blur the whole frame.
// The odd pixel gets the colour of the frame's own margin, so it is no seam.
func (s *shell) DrawFinalScreen(screen ebiten.FinalScreen, offscreen *ebiten.Image, _ ebiten.GeoM) {
	screen.Fill(hud.Backdrop)
	screen.DrawImage(offscreen, nil)
}

func round(v float64) int { return int(math.Round(v)) }
