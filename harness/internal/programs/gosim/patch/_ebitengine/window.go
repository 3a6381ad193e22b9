// This file is added to Ebitengine's internal/ui. It is a desktop with one monitor and a
// US keyboard, whose window manager grants all that a game asks.

package ui

import (
	"image"
	"math"
	"sync"

	"github.com/hajimehoshi/ebiten/v2/internal/vmguest"
)

// simMonitor may be asked for before the game runs.
var simMonitor = sync.OnceValue(func() *Monitor {
	return simMonitorFor(vmguest.SimAsk(vmguest.SimReport{}).Size)
})

func simMonitorFor(size vmguest.SimSize) *Monitor {
	scale := float64(size.Scale) / 1000
	pixels := func(n int) int { return int(math.Ceil(float64(n) * scale)) }
	return &Monitor{name: "screen", contentScale: scale, boundsInGLFWPixels: image.Rect(0, 0, pixels(max(size.Width, 1920)), pixels(max(size.Height, 1080)))}
}

type simWindow struct {
	nullWindow // for what has no effect that a game can see
	ui         *UserInterface
	// given is the script's size, with no width if it has given none.
	given          vmguest.SimSize
	position, size image.Point
	cursor         CursorMode

	decorated, visible, floating, passthrough, maximized, minimized, fullscreen bool
}

func (w *simWindow) open(u *UserInterface, options *RunOptions, given vmguest.SimSize) {
	asked := &u.desktopWindow
	*w = simWindow{
		ui: u, size: image.Pt(asked.Size()), position: image.Pt(asked.Position()), cursor: u.CursorMode(), fullscreen: u.IsFullscreen(),
		decorated: asked.IsDecorated(), visible: asked.IsVisible(), floating: asked.IsFloating(), passthrough: asked.IsMousePassthrough(), maximized: asked.IsMaximized(),
	}
	if w.resize(given); !options.WindowPositionSet {
		width, height := simMonitor().Size()
		x, y := InitialWindowPosition(width, height, w.size.X, w.size.Y)
		w.position = image.Pt(max(x, 0), max(y, 0))
	}
}

func (w *simWindow) resize(given vmguest.SimSize) {
	if w.given, *simMonitor() = given, *simMonitorFor(given); given.Width > 0 {
		w.size = image.Pt(given.Width, given.Height)
	}
}

// inside is what the game has to draw on. The script's size holds over the monitor's.
func (w *simWindow) inside() vmguest.SimSize {
	size := w.given
	if !w.fullscreen && !w.maximized {
		size.Width, size.Height = w.size.X, w.size.Y
	} else if size.Width == 0 {
		size.Width, size.Height = simMonitor().Size()
	}
	return size
}

func (w *simWindow) Size() (int, int) {
	if w.fullscreen {
		return w.size.X, w.size.Y
	}
	return w.inside().Width, w.inside().Height
}

func (w *simWindow) SetSize(width, height int) {
	if !w.maximized {
		w.size = image.Pt(w.ui.desktopWindow.adjustWindowSizeBasedOnSizeLimitsInDIP(width, height))
	}
}

func (w *simWindow) SetSizeLimits(_, _, _, _ int) { w.SetSize(w.size.X, w.size.Y) }
func (w *simWindow) Position() (int, int)         { return w.position.X, w.position.Y }
func (w *simWindow) SetPosition(x, y int)         { w.position = image.Pt(x, y) }
func (w *simWindow) IsDecorated() bool            { return w.decorated }
func (w *simWindow) SetDecorated(on bool)         { w.decorated = on }
func (w *simWindow) IsVisible() bool              { return w.visible }
func (w *simWindow) SetVisible(on bool)           { w.visible = on }
func (w *simWindow) IsFloating() bool             { return w.floating }
func (w *simWindow) SetFloating(on bool)          { w.floating = on }
func (w *simWindow) IsMousePassthrough() bool     { return w.passthrough }
func (w *simWindow) SetMousePassthrough(on bool)  { w.passthrough = on }
func (w *simWindow) IsMaximized() bool            { return w.maximized && !w.fullscreen }
func (w *simWindow) Maximize()                    { w.maximized, w.minimized = w.maximized || !w.fullscreen, false }
func (w *simWindow) IsMinimized() bool            { return w.minimized }
func (w *simWindow) Minimize()                    { w.minimized = true }
func (w *simWindow) Restore()                     { w.maximized, w.minimized = w.maximized && w.minimized, false }

func (b *simBackend) Window() backendWindow  { return &b.window }
func (b *simBackend) IsFocused() bool        { return b.window.visible && !b.window.minimized }
func (b *simBackend) IsFullscreen() bool     { return b.window.fullscreen }
func (b *simBackend) SetFullscreen(on bool)  { b.window.fullscreen = on }
func (b *simBackend) CursorMode() CursorMode { return b.window.cursor }

func (b *simBackend) SetCursorMode(mode CursorMode) {
	if b.window.cursor = mode; mode != CursorModeCaptured {
		b.rawCursorX, b.rawCursorY, b.strayX, b.strayY = b.rawCursorX-b.strayX, b.rawCursorY-b.strayY, 0, 0
	}
}

var simKeyNames = map[Key]string{
	KeyBackquote: "`", KeyMinus: "-", KeyEqual: "=", KeyBracketLeft: "[", KeyBracketRight: "]", KeyBackslash: `\`, KeyIntlBackslash: "<",
	KeySemicolon: ";", KeyQuote: "'", KeyComma: ",", KeyPeriod: ".", KeySlash: "/",
	KeyNumpadAdd: "+", KeyNumpadSubtract: "-", KeyNumpadMultiply: "*", KeyNumpadDivide: "/", KeyNumpadEqual: "=", KeyNumpadDecimal: ".",
}

func (b *simBackend) KeyName(key Key) string {
	switch {
	case key >= KeyA && key <= KeyZ:
		return string(rune('a' + key - KeyA))
	case key >= KeyDigit0 && key <= KeyDigit9:
		return string(rune('0' + key - KeyDigit0))
	case key >= KeyNumpad0 && key <= KeyNumpad9:
		return string(rune('0' + key - KeyNumpad0))
	}
	return simKeyNames[key]
}
