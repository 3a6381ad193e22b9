// Package gui shows a live peer or a replay in a window.
package gui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/keepfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/livepeer"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/pacing"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/prefs"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/window"
)

// PlayConfig describes a game to play.
type PlayConfig struct {
	Peer livepeer.Config
	// Screenshots is the folder that F12 saves into.
	Screenshots string
	// Script, unless it is empty, is the file that records the game as a test of Scene.
	Script string
	Scene  scribe.Scene
	// Prefs are as the file at PrefsPath has them.
	Prefs     prefs.Prefs
	PrefsPath string
}

// Play runs the game until its window is closed or ctx ends.
func Play(ctx context.Context, c PlayConfig, out io.Writer) error {
	app := &playApp{PlayConfig: c, shots: screenshots{dir: c.Screenshots}}
	err := window.Run(ctx, "treadlab: Escape for the menu, Tab for help", app)
	if errors.Is(err, window.ErrNoDisplay) || errors.Is(err, window.ErrNoWindow) {
		err = fmt.Errorf("%w. `treadlab serve` plays with no window", err)
	}
	return errors.Join(err, app.close(out))
}

// A playApp shows a peer in a window. The peer starts with the window's first
// input, so the match does not run unseen, and no file is replaced if there is
// no display.
type playApp struct {
	PlayConfig
	shots  screenshots
	frames pacing.Limiter

	live     *livepeer.Peer
	input    func(game.Input) (screenshot bool)
	script   *scriptFile
	startErr error
	quit     bool
}

func (a *playApp) start() (err error) {
	if a.live, err = livepeer.Start(a.Peer); err != nil {
		return err
	}
	a.input, a.shots.log = a.live.Game.Input, a.live.Log
	a.do(func() {
		a.live.Game.SetVolume(a.Prefs.Volume)
		a.live.Game.PlayOn(window.Speaker(a.live.Log))
	})
	if a.Script == "" {
		return nil
	}
	if a.script, err = recordScript(a.Script, a.live, a.Scene); err != nil {
		return err
	}
	a.input = a.script.scribe.Input
	return nil
}

// do leaves a failure for Done to notice, and for close to report.
func (a *playApp) do(fn func()) {
	if a.live != nil {
		_ = a.live.Driver.Do(func(time.Duration) { fn() })
	}
}

func (a *playApp) Input(in game.Input) {
	if a.live == nil && a.startErr == nil {
		a.startErr = a.start()
	}
	a.frames.Wake()
	screenshot, chosen := false, a.Prefs
	a.do(func() {
		screenshot = a.input(in)
		a.quit, chosen = a.live.Game.Status().Quit, prefs.Prefs{Name: a.live.Game.Name(), Volume: a.live.Game.Volume()}
	})
	if chosen != a.Prefs {
		a.Prefs = chosen
		if err := prefs.Save(a.PrefsPath, chosen); err != nil {
			a.live.Log.Warn("the name and the volume cannot be remembered", "cause", err)
		}
	}
	if screenshot && a.frames.Last != nil {
		a.shots.save(a.frames.Last)
	}
}

func (a *playApp) Frame() (img *image.RGBA, changed bool) {
	return a.frames.Frame(time.Now(), func() (img *image.RGBA) {
		a.do(func() { img = a.live.Game.Frame().Image })
		return img
	})
}

func (a *playApp) Done() bool {
	if a.live != nil {
		select {
		case <-a.live.Driver.Stopped():
			return true
		default:
		}
	}
	return a.startErr != nil || a.quit
}

func (a *playApp) close(out io.Writer) error {
	a.shots.writing.Wait()
	switch {
	case a.live == nil:
		return a.startErr
	case a.script == nil:
		return errors.Join(a.startErr, a.live.Leave(func() {}))
	}
	return a.script.finish(out)
}

// screenshots saves frames without holding up the window.
type screenshots struct {
	dir     string
	log     *slog.Logger
	count   int
	writing sync.WaitGroup
}

func (s *screenshots) save(frame *image.RGBA) {
	// Two windows may share a folder, and a second.
	s.count++
	name := fmt.Sprintf("treadlab-%s-%d-%d.png", time.Now().Format("20060102-150405"), os.Getpid(), s.count)
	path, kept := filepath.Join(s.dir, name), *frame
	kept.Pix = slices.Clone(frame.Pix)
	s.writing.Go(func() {
		if _, err := SavePNG(path, &kept); err != nil {
			s.log.Error("could not save the screenshot; choose another folder with --screenshots", "cause", err)
		} else {
			s.log.Info("saved a screenshot", "file", path)
		}
	})
}

// SavePNG writes a frame to a file, whole or not at all. It gives the new path of an earlier file.
func SavePNG(path string, frame *image.RGBA) (kept string, err error) {
	var data bytes.Buffer
	if err := png.Encode(&data, frame); err != nil {
		return "", err
	}
	return keepfile.Write(path, data.Bytes())
}
