package calls

import (
	"cmp"
	"fmt"
	"image"
	"time"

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
		opt("within", script.Duration, "How long a program in real time has to show it. Default: 5s."),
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
		Name: "expect_frame", Doc: "Compares its frame with a golden. If they differ the test goes on, and fails at its end.",
		Params: params{req("name", script.String, ""), opt("options", frameOptionsType, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			frame, err := frameFor(p, c)
			if err != nil {
				return nil, err
			}
			o := frameOptionsOf(c.Arg("options"))
			if err := frame.Validate(o); err != nil {
				return nil, err
			}
			name := c.Arg("name").String()
			if p.Lab.RealTime() && !sessionOf(c).Real {
				if frame, err = awaitGolden(p, name, frame, o, script.Or(c.Arg("options").Get("within"), matchWithin)); err != nil {
					return nil, err
				}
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

const (
	// matchWithin is how long expect_frame tries in real time, by default.
	matchWithin = 5 * time.Second
	// steadyFor is how long a picture must stand still to become a golden.
	steadyFor = time.Second
)

// awaitGolden takes frames until one matches its golden, or until the time is up. Under
// --update it also takes one that has stood still, and fails if none does.
func awaitGolden(p *rig.Peer, name string, frame golden.Frame, o golden.FrameOptions, within time.Duration) (golden.Frame, error) {
	l, since := p.Lab, p.Lab.Now()
	updating := l.Recorder.WouldUpdate(name)
	if l.Recorder.FramePasses(name, frame, o) {
		return frame, nil
	}
	done, err := l.Until(within, func() (bool, error) {
		next, err := p.Frame(true)
		if err != nil {
			return false, err
		}
		if !frame.LooksLike(next, o) {
			frame, since = next, l.Now()
		}
		if l.Recorder.FramePasses(name, next, o) {
			frame = next
			return true, nil
		}
		return updating && l.Now()-since >= min(steadyFor, within/2), nil
	})
	if err == nil && !done && updating {
		err = fmt.Errorf("%s's picture did not stand still in %v, so it would make a golden that fails. Choose a part that does, with region or mask", p, within)
	}
	return frame, err
}
