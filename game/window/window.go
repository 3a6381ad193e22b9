// Package window shows an App's frames on the desktop, and hands it the keys
// and the mouse. It draws nothing itself, so what it shows is bit for bit the
// frame that the lab would save. It also has the speaker.
//
// Built with the tag nowindow it needs no system library, and Run only fails.
package window

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"sync"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sound"
)

// An App is what a window shows. Its methods are called from one goroutine at
// a time, about once for each refresh of the display.
type App interface {
	// Input takes one thing that the person did. The first is a Resize.
	Input(hud.Input)
	// Frame gives the picture, in device pixels, and whether it differs from
	// the last one. The picture is not used after the next call.
	Frame() (img *image.RGBA, changed bool)
	// Done reports whether the window should close.
	Done() bool
}

// A Relay is an App that passes its input on to other games. So it gets the middle
// button too, and the keys that the tank game has no name for, by those of a web browser.
type Relay interface {
	App
	// CapturesCursor reports whether the cursor should be hidden, and free of the window's edges.
	CapturesCursor() bool
}

// Why Run could not open a window.
var (
	ErrNoDisplay = errors.New("there is no display to open a window on")
	ErrNoWindow  = errors.New("this program was built without a window (the nowindow tag)")
)

// Run shows app in a window until the app is done, the person closes the
// window or ctx ends; none of these is an error. It must be called on the main
// goroutine, and at most once in a process.
func Run(ctx context.Context, title string, app App) error { return run(ctx, title, app) }

var (
	speaker     = sound.NewMixer()
	openSpeaker sync.Once
)

// Speaker gives the process's one speaker, for a peer's PlayOn. It opens the
// sound device in the background. If there is none, or it fails later, the first
// caller's log gets one line and the speaker is silent.
func Speaker(log *slog.Logger) *sound.Mixer {
	openSpeaker.Do(func() {
		go func() { log.Info("playing with no sound", "cause", feed(speaker)) }()
	})
	return speaker
}
