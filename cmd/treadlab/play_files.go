package main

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

	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/internal/wholefile"
)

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
		var file bytes.Buffer
		err := png.Encode(&file, &kept)
		if err == nil {
			err = wholefile.Write(path, file.Bytes())
		}
		if err != nil {
			s.log.Error("could not save the screenshot; choose another folder with --screenshots", "cause", err)
		} else {
			s.log.Info("saved a screenshot", "file", path)
		}
	})
}

// scriptEvery is how much of a game its script may lack after an end that leaves
// no time to write: SIGKILL, or the loss of the display.
const scriptEvery = 2 * time.Second

// A scriptFile keeps a script on disk as the game goes on.
type scriptFile struct {
	path   string
	live   *livePeer
	scribe *scribe.Scribe

	stop   context.CancelFunc
	saving sync.WaitGroup
}

// recordScript writes the file at once, so that a bad path costs no game.
func recordScript(path string, l *livePeer, scene scribe.Scene) (*scriptFile, error) {
	f := &scriptFile{path: path, live: l, scribe: scribe.New(l.peer, scene)}
	if _, err := f.save(); err != nil {
		return nil, fmt.Errorf("--record-script: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.saving.Go(func() { f.keep(ctx) })
	return f, nil
}

func (f *scriptFile) keep(ctx context.Context) {
	for failing := false; f.live.pause(ctx, scriptEvery); {
		full, err := f.save()
		if err != nil && !failing {
			f.live.log.Error("could not save the script, and will try again", "cause", err)
		}
		if failing = err != nil; full {
			f.live.log.Warn("the script is full, and ends here", "steps", scribe.MaxSteps)
			return
		}
	}
}

func (f *scriptFile) save() (full bool, err error) {
	var text []byte
	if err := f.live.driver.Do(func(time.Duration) {
		f.scribe.End()
		text, full = f.scribe.Lua(), f.scribe.Full()
	}); err != nil {
		return false, err
	}
	return full, wholefile.Write(f.path, text)
}

// finish ends the game and writes the script, even if the game has crashed.
func (f *scriptFile) finish(out io.Writer) error {
	f.stop()
	f.saving.Wait()
	f.scribe.Reopen()
	err := f.live.leave(f.scribe.End)
	if failed := wholefile.Write(f.path, f.scribe.Lua()); failed != nil {
		return errors.Join(err, fmt.Errorf("--record-script: %w", failed))
	}
	fmt.Fprintf(out, "wrote %s; `treadlab run` plays it again\n", f.path)
	return err
}
