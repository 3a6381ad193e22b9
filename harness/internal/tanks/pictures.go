package tanks

import (
	"fmt"
	"image"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/sight"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
)

// overviewSide gives a tile 8 pixels.
const overviewSide = 1024

var shotType = script.Record("Shot", "What `lab:capture` shows.",
	opt("x", placeType, "The tile in the middle. Default: the map's own middle."), opt("y", placeType, ""),
	opt("zoom", script.NumberIn(0.1, 128), "At 1, the default, the picture's shorter side spans the map; at 8 it spans 16 tiles. A tile is a whole number of pixels."),
	opt("size", script.Tuple("PictureSize", "A picture's size in pixels.", req("w", script.Integer, ""), req("h", script.Integer, "")), "Default: 1024 x 1024."),
)

var pictureCalls = matchCalls{
	{
		Name: "capture", Doc: "Saves the whole battle, as the host has it, into the report as `NAME.png`. It has no fog and no HUD.",
		Params: params{req("name", script.String, ""), opt("options", shotType, "")},
		Do: onHost(func(host *player, c *script.Call) (any, error) {
			const middle = game.MapSize / 2.0
			o := c.Arg("options")
			shot := game.Shot{X: centred(script.Or(o.Get("x"), middle)), Y: centred(script.Or(o.Get("y"), middle)), Zoom: script.Or(o.Get("zoom"), 1.0),
				Size: image.Pt(script.Or(o.Get("size").Get("w"), overviewSide), script.Or(o.Get("size").Get("h"), overviewSide))}
			f, err := overviewOf(host, shot)
			if err != nil {
				return nil, err
			}
			return nil, host.Lab.Recorder.Capture(c.Arg("name").String(), host.frameFrom(f).Frame)
		}),
	},
}

// Frame implements rig.Screen.
func (r running) Frame(picture bool) (rig.Frame, error) {
	if !picture {
		return r.p.frameFrom(layoutOf(r.p)), nil
	}
	f := frameOf(r.p)
	if f.Image == nil {
		return rig.Frame{}, fmt.Errorf("%s ended before it could draw", r.p)
	}
	return r.p.frameFrom(f), nil
}

func (r running) FrameWith(level string) (rig.Frame, error) {
	f, err := frameWith(r.p, level)
	return r.p.frameFrom(f), err
}

func (p *player) frameFrom(f game.Frame) (frame rig.Frame) {
	frame.Image, frame.Panels = f.Image, script.Each(f.Panels, func(p game.Panel) golden.Panel { return golden.Panel(p) })
	frame.Labels = script.Each(f.Labels, func(l game.Label) golden.Label { return golden.Label(l) })
	for _, fault := range f.Faults {
		frame.Faults = append(frame.Faults, result.Finding{Kind: checks.HUD, Peer: p.Name, Tick: p.match.Tick(), Message: fault})
	}
	return frame
}

var panelType = script.Record("Panel", "A part of the screen, in the frame's pixels.",
	append(script.Counts("x", "y", "w", "h"), req("text", script.String, "What is drawn there, a line at a time."))...)

var hudCalls = playerCalls{
	{
		Name: "hud", Doc: "Each panel on its screen, by name.", Returns: returns(script.MapOf(panelType), ""),
		Do: func(p *player, _ *script.Call) (any, error) {
			frame, err := p.Frame(false)
			var panels script.Table
			for _, panel := range frame.Panels {
				r := panel.Rect
				panels = append(panels, panel.Name, script.Table{"x", r.Min.X, "y", r.Min.Y, "w", r.Dx(), "h", r.Dy(), "text", panel.Text})
			}
			return panels, err
		},
	},
}

// Text implements sight.Reader.
func (r running) Text() (sight.Page, error) {
	frame, err := r.p.Frame(false)
	lines := script.Each(frame.Labels, func(l golden.Label) sight.Line { return sight.Line{{Text: l.Text, Box: l.Rect}} })
	return sight.Page{Lines: lines, WholeOnly: true}, err
}

// TextActs implements sight.Reader.
func (running) TextActs() bool { return false }
