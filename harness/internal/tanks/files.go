package tanks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/filediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// StartsAsReplay knows a replay by its bytes, since --record takes any name. It
// leaves a pipe unread, and a file's faults for the comparison to find.
func StartsAsReplay(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, err := wholefile.Head(path, len(game.ReplayMagic))
	return err == nil && string(start) == game.ReplayMagic
}

// ReplayKind compares replays, until ctx ends.
func ReplayKind(ctx context.Context) filediff.Kind {
	return filediff.Kind{Name: "replay", Ext: ".replay", Compare: func(a, b string, _ filediff.Options) (filediff.Result, error) {
		var replays [2]*game.Replay
		for i, path := range []string{a, b} {
			file, err := os.Open(path)
			if err != nil {
				return filediff.Result{}, wholefile.Explain(path, err)
			}
			defer file.Close() //nolint:errcheck // it is only read
			size, err := file.Seek(0, io.SeekEnd)
			if err != nil {
				return filediff.Result{}, wholefile.Explain(path, err)
			}
			if replays[i], err = game.OpenReplay(path, io.NewSectionReader(file, 0, size)); err != nil {
				return filediff.Result{}, err
			}
		}
		d, err := replays[0].Diff(ctx, replays[1])
		if err != nil {
			return filediff.Result{}, err
		}
		return differenceOf(d), nil
	}}
}

// BundleKind compares desync bundles.
var BundleKind = filediff.Kind{Name: "bundle", Ext: ".bundle", Sides: []string{"-host", "-peer"}, Compare: func(a, b string, _ filediff.Options) (filediff.Result, error) {
	was, errA := readBundle(a)
	now, errB := readBundle(b)
	if err := errors.Join(errA, errB); err != nil {
		return filediff.Result{}, err
	}
	return differenceOf(game.DiffBundles(was, now)), nil
}}

func readBundle(path string) (*game.Bundle, error) {
	data, err := wholefile.Read(path, game.MaxBundle)
	if err != nil {
		return nil, err
	}
	bundle, err := game.ReadBundle(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return bundle, err
}

func differenceOf(d game.Difference) filediff.Result {
	r := filediff.Result{Equal: d.Equal, Message: d.Message, Sections: d.Sections}
	if d.Tick >= 0 {
		r.Tick = new(result.Tick(d.Tick))
	}
	for _, f := range d.Fields {
		r.Fields = append(r.Fields, filediff.Field{Path: f.Path, A: result.ValueOfJSON(f.A), B: result.ValueOfJSON(f.B)})
	}
	return r
}
