package filediff

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// The kinds that need no game.
var (
	PNG    = Kind{Name: "png", Ext: golden.FrameExt, Compare: comparePictures}
	Hashes = Kind{Name: "hashes", Ext: golden.TraceExt, Compare: compareTraces}
)

// Picture is the detail of two PNGs.
type Picture struct {
	Pixels    int             `json:"pixels"`
	Tolerated int             `json:"tolerated"`
	Regions   []result.Region `json:"regions"`
	// Text holds the changed lines, when both are goldens with NAME.txt beside them.
	Text []string `json:"text,omitempty"`
	// Out is the picture of the difference, if one was written.
	Out string `json:"out,omitempty"`
}

func comparePictures(a, b string, o Options) (Result, error) {
	// Decoding is nearly all of the work, so the two share it out.
	var was *imagediff.Picture
	var errA error
	var decoding sync.WaitGroup
	decoding.Go(func() { was, _, errA = imagediff.Open(a) })
	now, _, errB := imagediff.Open(b)
	decoding.Wait()
	if a == b {
		errB = nil
	}
	if err := errors.Join(errA, errB); err != nil {
		return Result{}, err
	}
	d := imagediff.Compare(was, now, o.Options)
	r := Result{Equal: !d.Differs, Message: pictureMessage(d, o), Picture: &Picture{Pixels: d.Pixels, Tolerated: d.Tolerated, Regions: d.Regions()}}
	// Most pictures have no text of ours beside them, and need none.
	if changes, err := golden.TextChanges(golden.TextPath(a), golden.TextPath(b)); err == nil {
		r.Text = golden.Describe(changes)
	} else if !errors.Is(err, fs.ErrNotExist) && !r.Equal {
		r.Text = []string{"the text beside them is not compared: " + err.Error()}
	}
	if o.Out == "" || r.Equal && o.inFolder {
		return r, nil
	}
	data, err := d.PNG()
	if err != nil {
		return r, err
	}
	r.Out = o.Out
	return r, wholefile.Write(o.Out, data)
}

func pictureMessage(d *imagediff.Result, o Options) string {
	text := d.String()
	if !d.Differs {
		text = "the same: " + text
	}
	if !d.Differs && d.Pixels > 0 {
		text += fmt.Sprintf(", and %d may", o.MaxPixels)
	}
	if d.Tolerated > 0 {
		text += fmt.Sprintf("; the threshold let %d more pass", d.Tolerated)
	}
	return text
}

func compareTraces(a, b string, _ Options) (Result, error) {
	was, errA := golden.ReadTrace(a)
	now, errB := golden.ReadTrace(b)
	if err := errors.Join(errA, errB); err != nil {
		return Result{}, err
	}
	if d := golden.Diverge(was, now); d != nil {
		lines := strings.Split(d.Message, "\n  ")
		return Result{Message: lines[0], Notes: lines[1:], Tick: &d.Tick, Sections: d.Sections}, nil
	}
	return Result{Equal: true, Message: "the same: " + result.Count(len(was), "checkpoint")}, nil
}
