package harness

import (
	"context"
	"io"

	"github.com/treadlab/treadlab/harness/internal/filediff"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/tanks"
)

// DiffOptions are the flags of `treadlab diff`. The zero value compares exactly.
type DiffOptions struct {
	// Threshold, from 0 to 1, is how far apart two colours may look. Above 0 it
	// also leaves out anti-aliasing.
	Threshold float64
	// MaxPixels is how many pixels of a picture may differ.
	MaxPixels int
	// Out is where to draw the difference: a PNG, or for two folders a folder.
	Out string
	// JSON writes the result for a program.
	JSON bool
}

// Diff compares two files, or two folders of them, and writes to w how b differs from a.
func Diff(ctx context.Context, w io.Writer, a, b string, o DiffOptions) (equal bool, err error) {
	tolerance := imagediff.Options{Threshold: o.Threshold, MaxPixels: o.MaxPixels}
	kinds := filediff.Kinds{filediff.PNG, filediff.Hashes, tanks.ReplayKind(ctx), tanks.BundleKind, statelines.LogKind}
	if tanks.StartsAsReplay(a) { // the first kind takes files of no known ending
		kinds[0], kinds[2] = kinds[2], kinds[0]
	}
	r, err := kinds.Compare(ctx, a, b, filediff.Options{Options: tolerance, Out: o.Out})
	if err != nil {
		return false, err
	}
	if !o.JSON {
		r.WriteText(w)
	} else if err := r.WriteJSON(w); err != nil {
		return false, err
	}
	return r.Equal, r.Err()
}
