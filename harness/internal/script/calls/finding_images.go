package calls

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/image/draw"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

const defaultImageThreshold = 0.1

var (
	imageParam   = req("file", script.String, "A PNG, as a path from the script. Its transparent pixels are left out.")
	imageOptions = opt("options", script.Record("ImageOptions", "Where to look for a picture, and how closely.",
		regionOption,
		opt("threshold", script.NumberIn(0, 1), fmt.Sprintf("How far a colour may be off. Default: %v.", defaultImageThreshold)),
		opt("max_pixels", script.IntegerFrom(0), "How many pixels may be further off. Default: 0."),
	), "")
)

var imageCalls = calls{
	{
		Name: "find_image", Doc: "Where a small [picture](finding.md#pictures) is on its screen, ready for `click`. It is an error if there is none.",
		Params: params{imageParam, imageOptions}, Returns: placeReturns,
		Do: func(p *rig.Peer, c *script.Call) (any, error) { return findImage(p, c, 0) },
	},
	{
		Name: "wait_image", Doc: "Lets time pass until `find_image` would find a picture.",
		Params: params{imageParam, req("duration", script.Duration, ""), imageOptions}, Returns: placeReturns,
		Do: func(p *rig.Peer, c *script.Call) (any, error) { return findImage(p, c, c.Arg("duration").Duration()) },
	},
}

func findImage(p *rig.Peer, c *script.Call, within time.Duration) (any, error) {
	file, o := c.Arg("file").String(), c.Arg("options")
	picture, pattern, err := patternOf(sessionOf(c), file)
	if err != nil {
		return nil, err
	}
	tolerance := sight.Tolerance{Threshold: script.Or(o.Get("threshold"), defaultImageThreshold), MaxPixels: o.Get("max_pixels").Int()}
	if tolerance.MaxPixels >= pattern.Pixels() {
		return nil, fmt.Errorf("%s has %d opaque pixels, so with max_pixels = %d it would match anything", file, pattern.Pixels(), tolerance.MaxPixels)
	}
	var frame *image.RGBA
	var box image.Rectangle
	found, err := seek(p, within, func(bool) (found bool, err error) {
		if frame, err = regionOfFrame(p, o.Get("region")); err == nil {
			box, found = pattern.Find(frame, tolerance)
		}
		return found, err
	})
	if found || err != nil {
		return placeOf(p, box), err
	}
	nearest, fits := pattern.Nearest(frame, tolerance)
	if !fits {
		return nil, fmt.Errorf("%s is %d x %d, and so cannot be within %d x %d of %s's screen", file, pattern.Size.X, pattern.Size.Y, frame.Rect.Dx(), frame.Rect.Dy(), p)
	}
	says := fmt.Sprintf("the nearest match is at %s, where %d of its %d pixels are off by more than the threshold of %v, and the worst by %.2f",
		boxText(nearest.Box), nearest.Off, pattern.Pixels(), tolerance.Threshold, math.Ceil(100*nearest.Needs)/100)
	// A script may ask again and again under pcall, so only a miss that ends the test has its pictures kept.
	sessionOf(c).miss = &imageMiss{says, func() {
		name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		_ = p.Lab.Recorder.Capture(name+" and its nearest match", golden.Frame{Image: sideBySide(picture, frame, nearest.Box)}) // the story may be full
		_ = p.Lab.Recorder.Capture(fmt.Sprintf("%s without %s", p, name), golden.Frame{Image: frame})
	}}
	return nil, missing(p, "picture "+file, within, says)
}

// An imageMiss is the last search for a picture that has failed.
type imageMiss struct {
	says string
	keep func()
}

// explain puts its pictures in the report, if the test has failed of it.
func (m *imageMiss) explain(failure string) {
	if m != nil && strings.Contains(failure, m.says) {
		m.keep()
	}
}

func patternOf(l *Session, file string) (*imagediff.Picture, *sight.Pattern, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(l.Script), file)
	}
	l.Depends(file)
	picture, _, err := imagediff.Open(file)
	if err != nil {
		return nil, nil, err
	}
	pattern, err := sight.NewPattern(picture.NRGBA)
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return picture, pattern, err
}

// sideBySide has what was sought on the left, and a part of the frame on the right. Small ones are enlarged.
func sideBySide(sought image.Image, frame *image.RGBA, box image.Rectangle) *image.RGBA {
	const gap, wanted = 8, 240
	zoom := max(wanted/max(box.Dx(), box.Dy()), 1)
	left := image.Rectangle{Max: box.Size().Mul(zoom)}.Add(image.Pt(gap, gap))
	right := left.Add(image.Pt(left.Dx()+gap, 0))
	out := image.NewRGBA(left.Union(right).Inset(-gap))
	draw.Draw(out, out.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	draw.NearestNeighbor.Scale(out, left, sought, sought.Bounds(), draw.Over, nil)
	draw.NearestNeighbor.Scale(out, right, frame, box, draw.Src, nil)
	return out
}
