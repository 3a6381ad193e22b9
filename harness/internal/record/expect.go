package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Capture adds a copy of the frame to the story, as NAME.png.
func (r *Recorder) Capture(name string, f golden.Frame) error {
	err := r.CheckPicture(name)
	if err == nil {
		r.show(name, imagediff.From(f.Image).Clone(), nil, result.Corner{})
	}
	return err
}

// Film adds a film to the story, as NAME.gif.
func (r *Recorder) Film(name string, film *pictures.Film) error {
	data, err := film.GIF()
	if err != nil {
		return err
	}
	name = result.Clip(name, maxNameBytes)
	r.files.pictures++
	r.tell(result.Entry{Kind: result.FrameEntry, Text: name, Path: r.Keep(name+".gif", "film", data), Width: film.Size.X, Height: film.Size.Y})
	return nil
}

// CheckPicture says why the story can take no picture of that name, if it cannot.
func (r *Recorder) CheckPicture(name string) error {
	switch {
	case name == "":
		return errors.New("a picture needs a name")
	case r.files.pictures >= maxPictures:
		return fmt.Errorf("a test may keep %d pictures at most", maxPictures)
	}
	return nil
}

func (r *Recorder) show(name string, p *imagediff.Picture, encoded []byte, corner result.Corner) {
	if r.files.pictures >= maxPictures {
		r.omit("story", 1)
		return
	}
	name = result.Clip(name, maxNameBytes)
	path := r.files.addPicture(name, "frame", p, encoded)
	r.tell(result.Entry{Kind: result.FrameEntry, Text: name, Path: path, Width: p.Rect.Dx(), Height: p.Rect.Dy(), Corner: corner})
}

// ExpectFrame holds the frame against its golden. A frame that passes joins the story.
func (r *Recorder) ExpectFrame(name string, f golden.Frame, o golden.FrameOptions) error {
	store, err := r.store(name, golden.FrameExt)
	if store == nil {
		return errors.Join(err, f.Validate(o))
	}
	c, err := store.CheckFrame(name, f, o)
	if c == nil {
		return err
	}
	if err == nil {
		r.show(name, c.Actual, c.ActualPNG, c.Corner)
		if i := r.staged(c.Use.Path); i >= 0 {
			c.Use = r.options.Staged[i]
		}
	} else {
		r.keepDiff(name, c, err)
	}
	return r.use(c.Use, err, c.Actual.Pix)
}

// FramePasses reports whether ExpectFrame would change and complain of nothing. It records nothing.
func (r *Recorder) FramePasses(name string, f golden.Frame, o golden.FrameOptions) bool {
	path, _ := r.options.Goldens.Path(name, golden.FrameExt) // the check tells of a wrong name too
	store := r.storeAt(path)
	store.Update = false
	_, err := store.CheckFrame(name, f, o)
	return err == nil
}

// WaitedInVain says that a test in virtual time has waited for a frame that never matched.
func (r *Recorder) WaitedInVain(name string) {
	if path, err := r.options.Goldens.Path(name, golden.FrameExt); err == nil && r.used(path) < 0 {
		r.awaited = append(r.awaited, path)
	}
}

// Unsettled gives the first golden that --update has written after a wait in vain. A plain run
// may match it sooner, and go on from there. So the test must run again, with it among the Staged.
func (r *Recorder) Unsettled() *result.GoldenUse {
	for _, path := range r.awaited {
		if i := r.used(path); i >= 0 && r.result.Goldens[i].Written() && r.staged(path) < 0 {
			return &r.result.Goldens[i]
		}
	}
	return nil
}

// Written lists the goldens that --update has staged.
func (r *Recorder) Written() []result.GoldenUse {
	return slices.DeleteFunc(slices.Clone(r.result.Goldens), func(g result.GoldenUse) bool { return !g.Written() })
}

func (r *Recorder) staged(path string) int {
	return slices.IndexFunc(r.options.Staged, func(g result.GoldenUse) bool { return g.Path == path })
}

func (r *Recorder) keepDiff(name string, c *golden.FrameCheck, cause error) {
	if r.files.pictures < maxPictures {
		c.Use.Actual = r.files.addPicture(name+"-actual", "actual", c.Actual, c.ActualPNG)
		c.Use.ActualText = r.Keep(name+"-actual.txt", "text", c.ActualText)
	}
	if len(r.result.FrameDiffs) >= maxFrameDiffs || c.Use.Actual == "" {
		r.omit("frame_diffs", 1)
		return
	}
	d := result.FrameDiff{
		Name: name, At: r.now(), Golden: c.Use.Path, Message: cause.Error(), Panels: c.Panels,
		Width: c.Actual.Rect.Dx(), Height: c.Actual.Rect.Dy(), Corner: c.Corner,
		Actual: c.Use.Actual,
	}
	if c.Pixels != nil {
		d.Pixels, d.Regions = c.Pixels.Pixels, c.Pixels.Regions()
		d.Expected = r.files.addPicture(name+"-expected", "expected", nil, c.ExpectedPNG)
		d.Diff = r.files.add(name+"-diff.png", "diff", 2*len(c.Actual.Pix), c.Pixels.PNG)
	}
	r.result.FrameDiffs = append(r.result.FrameDiffs, d)
}

// ExpectHashes holds the checkpoints against their golden trace.
func (r *Recorder) ExpectHashes(name string, checkpoints []golden.Checkpoint) error {
	store, err := r.store(name, golden.TraceExt)
	if store == nil {
		return err
	}
	use, err := store.CheckTrace(name, checkpoints)
	if use.Path == "" {
		return err
	}
	var text []byte
	if err != nil {
		text = golden.Trace(checkpoints).Text()
		use.Actual = r.Keep(name+"-actual"+golden.TraceExt, "hashes", text)
	}
	return r.use(use, err, text)
}

// WantsFields reports whether traces should have the hashes of their fields, which are slow to work out.
func (r *Recorder) WantsFields() bool { return r.options.Fields && r.skipGoldens() == "" }

// TraceFailed reports whether a golden trace was missing or differed.
func (r *Recorder) TraceFailed() bool {
	return slices.ContainsFunc(r.result.Goldens, func(g result.GoldenUse) bool { return g.Failed() && strings.HasSuffix(g.Path, golden.TraceExt) })
}

// store returns nil when the golden is skipped, or its name is wrong.
func (r *Recorder) store(name, ext string) (*golden.Store, error) {
	path, err := r.options.Goldens.Path(name, ext)
	if err != nil {
		return nil, err
	}
	if why := r.skipGoldens(); why != "" {
		return nil, r.use(result.GoldenUse{Path: path, State: result.GoldenSkipped, Note: why}, nil, nil)
	}
	return r.storeAt(path), nil
}

func (r *Recorder) storeAt(path string) *golden.Store {
	store := r.options.Goldens
	if r.staged(path) >= 0 {
		store.Update, store.FromStage = false, true
	} else if first := r.used(path); first >= 0 { // a second use of a name must agree with the first, or no update could settle it
		store.Update, store.FromStage = false, r.result.Goldens[first].Written()
	}
	return &store
}

func (r *Recorder) used(path string) int {
	return slices.IndexFunc(r.result.Goldens, func(g result.GoldenUse) bool { return g.Path == path })
}

// use records the first use of each golden, and returns the check's error. actual is what failed, if anything did.
func (r *Recorder) use(u result.GoldenUse, err error, actual []byte) error {
	first := r.used(u.Path) < 0
	if first {
		r.result.Goldens = append(r.result.Goldens, u)
	}
	switch {
	case err == nil:
	case first:
		r.mismatches[u.Path] = xxhash.Sum64(actual)
	case r.mismatches[u.Path] != xxhash.Sum64(actual):
		// This is no Mismatch, since no golden would pass both.
		return errors.New(err.Error() + "\n  name clash: this test has used that name before; give each golden a name of its own")
	}
	return err
}
