package rig

import (
	"cmp"
	"fmt"
	"image"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// Screen gives that of the peer's process, if it runs and has one.
func (p *Peer) Screen() (Screen, error) {
	process, err := p.Process()
	screen, ok := process.(Screen)
	if err == nil && !ok {
		err = fmt.Errorf("%s has no screen; a command gets one by screen = true in treadlab.toml", p)
	}
	return screen, err
}

// Frame looks at the peer's screen for a script, and makes findings of what is wrong with it.
func (p *Peer) Frame(picture bool) (golden.Frame, error) {
	return p.judge(p.look(picture))
}

// frameFor is Frame for a call that has the option hud.
func (p *Peer) frameFor(c *script.Call) (golden.Frame, error) {
	level := c.Arg("options").Get("hud")
	if level.IsNil() {
		return p.Frame(true)
	}
	screen, err := p.Screen()
	if hud, ok := screen.(HUD); ok {
		return p.judge(hud.FrameWith(level.String()))
	}
	return golden.Frame{}, cmp.Or(err, fmt.Errorf("%s draws its own HUD, so the option hud cannot change it", p))
}

func (p *Peer) judge(f Frame, err error) (golden.Frame, error) {
	for _, fault := range f.Faults {
		if !p.Lab.Findings.Has(func(f report.Finding) bool {
			return f.Kind == fault.Kind && f.Peer == fault.Peer && f.Message == fault.Message
		}) {
			p.Lab.Findings.Add(fault)
		}
	}
	return f.Frame, err
}

// Capture keeps a frame in the report.
func (p *Peer) Capture(name string) error {
	f, err := p.Frame(true)
	if err != nil {
		return err
	}
	return p.Lab.Recorder.Capture(name, f)
}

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
		Do: func(p *Peer, c *script.Call) (any, error) {
			frame, err := p.frameFor(c)
			if err != nil {
				return nil, err
			}
			return nil, p.Lab.Recorder.Capture(c.Arg("name").String(), frame)
		},
	},
	{
		Name: "expect_frame", Doc: "Compares its frame with a golden. If they differ the test goes on, and fails at its end.",
		Params: params{req("name", script.String, ""), opt("options", frameOptionsType, "")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			frame, err := p.frameFor(c)
			if err != nil {
				return nil, err
			}
			o := frameOptionsOf(c.Arg("options"))
			if err := frame.Validate(o); err != nil {
				return nil, err
			}
			name := c.Arg("name").String()
			if p.Lab.RealTime && !p.Lab.Real {
				if frame, err = p.awaitGolden(name, frame, o, script.Or(c.Arg("options").Get("within"), matchWithin)); err != nil {
					return nil, err
				}
			}
			p.Lab.failLater(p.Lab.Recorder.ExpectFrame(name, frame, o))
			return nil, nil
		},
	},
	{
		Name: "pixel", Doc: "The colour at one point of its frame.", Params: params{req("x", sideType, "In the frame's pixels."), req("y", sideType, "")},
		Returns: params{req("r", script.Integer, "From 0 to 255."), req("g", script.Integer, ""), req("b", script.Integer, "")},
		Do: func(p *Peer, c *script.Call) (any, error) {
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

var filmCall = script.Method[*Peer]{
	Name: "film", Doc: "Lets time pass, and saves its screen meanwhile into the report as `NAME.gif`: ten frames a second, and 800 pixels wide or high at most.",
	Params: params{req("name", script.String, ""), req("duration", script.Duration, "30s at most.")},
	Do: func(p *Peer, c *script.Call) (any, error) {
		l, name, d := p.Lab, c.Arg("name").String(), c.Arg("duration").Duration()
		if d > longestFilm {
			return nil, fmt.Errorf("a film may be %v long at most, not %v", longestFilm, d)
		}
		var film pictures.Film
		for start, at := l.Now(), time.Duration(0); at < d+pictures.FilmGap; at += pictures.FilmGap {
			if err := cmp.Or(l.Recorder.CheckPicture(name), l.Wait(max(start+min(at, d)-l.Now(), 0))); err != nil {
				return nil, err
			}
			frame, err := p.look(true)
			if err != nil {
				return nil, err
			}
			film.Add(frame.Image)
		}
		return nil, l.Recorder.Film(name, &film)
	},
}
