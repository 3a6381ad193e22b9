package gui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/keepfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/livepeer"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// scriptEvery is how much of a game its script may lack after an end that leaves
// no time to write: SIGKILL, or the loss of the display.
const scriptEvery = 2 * time.Second

// A scriptFile keeps a script on disk as the game goes on.
type scriptFile struct {
	path   string
	live   *livepeer.Peer
	scribe *scribe.Scribe

	stop   context.CancelFunc
	saving sync.WaitGroup
}

// recordScript writes the file at once, so that a bad path costs no game.
func recordScript(path string, l *livepeer.Peer, scene scribe.Scene) (*scriptFile, error) {
	f := &scriptFile{path: path, live: l, scribe: scribe.New(l.Game, scene)}
	kept, err := keepfile.SetAside(path)
	if kept != "" {
		l.Log.Info("kept the earlier script", "as", kept)
	}
	if err == nil {
		_, err = f.save()
	}
	if err != nil {
		return nil, fmt.Errorf("--record-script: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.saving.Go(func() { f.saveRegularly(ctx) })
	return f, nil
}

func (f *scriptFile) saveRegularly(ctx context.Context) {
	for failing := false; f.live.Sleep(ctx, scriptEvery); {
		ended, err := f.save()
		if err != nil && !failing {
			f.live.Log.Error("could not save the script, and will try again", "cause", err)
		}
		failing = err != nil
		if ended != "" {
			f.live.Log.Warn("the script ends here: " + ended)
			return
		}
	}
}

func (f *scriptFile) save() (ended string, err error) {
	var text []byte
	if err := f.live.Driver.Do(func(time.Duration) {
		f.scribe.End()
		text, ended = f.scribe.Lua(), f.scribe.Ended()
	}); err != nil {
		return "", err
	}
	return ended, wholefile.Write(f.path, text)
}

// finish ends the game and writes the script, even if the game has crashed.
func (f *scriptFile) finish(out io.Writer) error {
	f.stop()
	f.saving.Wait()
	f.scribe.Reopen()
	err := f.live.Leave(f.scribe.End)
	if failed := wholefile.Write(f.path, f.scribe.Lua()); failed != nil {
		return errors.Join(err, fmt.Errorf("--record-script: %w", failed))
	}
	fmt.Fprintf(out, "wrote %s; `treadlab run` plays it again\n", f.path)
	return err
}
