package calls

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var (
	sideType         = script.IntegerIn(0, 1<<16)
	boxType          = script.Tuple("Box", "A rectangle, in the frame's pixels.", req("x", sideType, ""), req("y", sideType, ""), req("w", sideType, ""), req("h", sideType, ""))
	hudOption        = opt("hud", script.Enum("full", "clean", "none"), "For tanks: `clean` has no debug figures, and `none` is the world alone. Default: as the player has it.")
	frameOptionsType = script.Record("FrameOptions", "What `expect_frame` compares, and how closely.",
		hudOption,
		opt("panel", script.String, "Only this panel."),
		opt("region", boxType, "Only this part."),
		opt("mask", script.ListOf(script.OneOf(script.String, boxType)), "Panels and boxes to leave out, of the text too."),
		opt("threshold", script.NumberIn(0, 1), "How far a colour may be off. Default: 0, exact."),
		opt("max_pixels", script.IntegerFrom(0), "How many pixels may differ. Default: 0."),
		opt("within", script.Duration, "Lets this much time pass at most, until the frame matches. If it never does, the last frame counts. Default: no time passes."),
	)
)

var screenCalls = calls{
	{
		Name: "capture", Doc: "Saves a frame into the report as `NAME.png`.",
		Params: params{req("name", script.String, ""), opt("options", script.Record("CaptureOptions", "What `capture` shows.", hudOption), "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			frame, err := frameFor(p, c)
			if err != nil {
				return nil, err
			}
			return nil, p.Lab.Recorder.Capture(c.Arg("name").String(), frame)
		},
	},
	{
		Name: "expect_frame", Doc: "Compares its frame of this moment with a golden. If they differ the test goes on, and fails at its end.",
		Params: params{req("name", script.String, ""), opt("options", frameOptionsType, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			name, o := c.Arg("name").String(), frameOptionsOf(c.Arg("options"))
			take := func() (golden.Frame, error) { return frameFor(p, c) }
			var frame golden.Frame
			var err error
			if within := c.Arg("options").Get("within"); within.IsNil() {
				frame, err = take()
			} else {
				frame, err = awaitGolden(p.Lab, name, o, within.Duration(), take)
			}
			if err == nil {
				err = frame.Validate(o)
			}
			if err != nil {
				return nil, err
			}
			if len(frame.Panels) == 0 {
				frame.Reading = p.Lab.Context()
			}
			p.Lab.FailLater(p.Lab.Recorder.ExpectFrame(name, frame, o))
			return nil, nil
		},
	},
	{
		Name: "pixel", Doc: "The colour at one point of its frame.", Params: params{req("x", sideType, "In the frame's pixels."), req("y", sideType, "")},
		Returns: params{req("r", script.Integer, "From 0 to 255."), req("g", script.Integer, ""), req("b", script.Integer, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			frame, err := p.Frame(true)
			if err != nil {
				return nil, err
			}
			at := image.Pt(c.Arg("x").Int(), c.Arg("y").Int())
			if !at.In(frame.Image.Rect) {
				return nil, fmt.Errorf("%d, %d is outside the %d x %d frame", at.X, at.Y, frame.Image.Rect.Dx(), frame.Image.Rect.Dy())
			}
			colour := frame.Image.RGBAAt(at.X, at.Y)
			return script.Many{int(colour.R), int(colour.G), int(colour.B)}, nil
		},
	},
}

func frameOptionsOf(v script.Value) golden.FrameOptions {
	o := golden.FrameOptions{Panel: v.Get("panel").String(), Threshold: v.Get("threshold").Float(), MaxPixels: v.Get("max_pixels").Int()}
	for _, mask := range v.Get("mask").List() {
		if name, ok := script.As[string](mask); ok {
			o.MaskPanels = append(o.MaskPanels, name)
			continue
		}
		o.MaskRects = append(o.MaskRects, boxOf(mask))
	}
	if region := v.Get("region"); !region.IsNil() {
		o.Region = new(boxOf(region))
	}
	return o
}

func boxOf(v script.Value) image.Rectangle {
	x, y := v.Get("x").Int(), v.Get("y").Int()
	return image.Rect(x, y, x+v.Get("w").Int(), y+v.Get("h").Int())
}

// longestFilm keeps a film's frames within a test's memory.
const longestFilm = 30 * time.Second

var filmCall = script.Method[*rig.Peer]{
	Name: "film", Doc: "Lets time pass, and saves its screen meanwhile into the report as `NAME.gif`: ten frames a second, and 800 pixels wide or high at most.",
	Params: params{req("name", script.String, ""), req("duration", script.Duration, "30s at most.")},
	Do: func(p *rig.Peer, c *script.Call) (any, error) {
		l, name, d := p.Lab, c.Arg("name").String(), c.Arg("duration").Duration()
		if d > longestFilm {
			return nil, fmt.Errorf("a film may be %v long at most, not %v", longestFilm, d)
		}
		var film pictures.Film
		for start, at := l.Now(), time.Duration(0); at < d+pictures.FilmGap; at += pictures.FilmGap {
			if err := cmp.Or(l.Recorder.CheckPicture(name), l.Wait(max(start+min(at, d)-l.Now(), 0))); err != nil {
				return nil, err
			}
			frame, err := p.Look(true)
			if err != nil {
				return nil, err
			}
			p.Showed(frame.Image)
			film.Add(frame.Image)
		}
		return nil, l.Recorder.Film(name, &film)
	},
}

// frameFor takes the frame of a call that has the option hud.
func frameFor(p *rig.Peer, c *script.Call) (golden.Frame, error) {
	if hud := c.Arg("options").Get("hud"); !hud.IsNil() {
		return p.FrameWith(hud.String())
	}
	return p.Frame(true)
}

// awaitGolden takes frames until one matches its golden, or until the time is up, and gives the last.
// It waits alike whether goldens are compared, skipped or updated, so that those runs go the same way.
func awaitGolden(l *rig.Lab, name string, o golden.FrameOptions, within time.Duration, take func() (golden.Frame, error)) (frame golden.Frame, frameErr error) {
	var last uint64
	matches := func() (bool, error) {
		if frame, frameErr = take(); errors.Is(frameErr, rig.ErrNoWindow) {
			return false, nil
		} else if frameErr != nil {
			return false, frameErr
		}
		was := last
		last = xxhash.Sum64(frame.Image.Pix) + xxhash.Sum64(fmt.Append(nil, frame.Panels))
		return last != was && l.Recorder.FramePasses(name, frame, o), nil
	}
	done, err := matches()
	if !done && err == nil {
		done, err = l.Until(within, matches)
	}
	if !done && err == nil && frameErr == nil && !l.RealTime() {
		l.Recorder.WaitedInVain(name)
	}
	return frame, cmp.Or(err, frameErr)
}
