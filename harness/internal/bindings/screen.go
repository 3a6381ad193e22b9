package bindings

import (
	"image"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
)

var (
	sideType  = script.IntegerIn(0, 1<<16)
	panelType = script.Record("Panel", "A part of the screen, in the frame's pixels.",
		append(counts("x", "y", "w", "h"), req("text", script.String, "What is drawn there, a line at a time."))...)
	frameOptionsType = script.Record("FrameOptions", "What `expect_frame` compares, and how closely.",
		opt("panel", script.String, "Only this panel."),
		opt("mask", script.ListOf(script.OneOf(script.String, script.Tuple("Box", "A rectangle, in the frame's pixels.",
			req("x", sideType, ""), req("y", sideType, ""), req("w", sideType, ""), req("h", sideType, "")))),
			"Panels and boxes to leave out, of the text too."),
		opt("threshold", script.NumberIn(0, 1), "How far a colour may be off. Default: 0, exact."),
		opt("max_pixels", script.IntegerFrom(0), "How many pixels may differ. Default: 0."),
	)
)

var screenMethods = peerMethods{
	{
		Name: "hud", Doc: "Each panel on its screen, by name.", Returns: returns(script.MapOf(panelType), ""),
		Do: func(p *peer, _ *script.Call) (any, error) {
			frame, err := p.Screen(false)
			var panels script.Table
			for _, panel := range frame.Panels {
				r := panel.Rect
				panels = append(panels, panel.Name, script.Table{"x", r.Min.X, "y", r.Min.Y, "w", r.Dx(), "h", r.Dy(), "text", panel.Text})
			}
			return panels, err
		},
	},
	{
		Name: "capture", Doc: "Saves a frame into the report as `NAME.png`.", Params: params{req("name", script.String, "")},
		Do: func(p *peer, c *script.Call) (any, error) { return nil, p.Capture(c.Arg("name").String()) },
	},
	{
		Name: "expect_frame", Doc: "Compares its frame with a golden. If they differ the test goes on, and fails at its end.",
		Params: params{req("name", script.String, ""), opt("options", frameOptionsType, "")},
		Do: func(p *peer, c *script.Call) (any, error) {
			frame, err := p.Screen(true)
			if err != nil {
				return nil, err
			}
			o := frameOptionsOf(c.Arg("options"))
			if err := frame.Validate(o); err != nil {
				return nil, err
			}
			p.session.differs(c, p.session.env.Recorder.ExpectFrame(c.Arg("name").String(), frame, o))
			return nil, nil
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
		x, y := mask.Get("x").Int(), mask.Get("y").Int()
		o.MaskRects = append(o.MaskRects, image.Rect(x, y, x+mask.Get("w").Int(), y+mask.Get("h").Int()))
	}
	return o
}
