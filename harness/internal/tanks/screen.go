package tanks

import (
	"fmt"
	"math"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

var (
	tileParams = params{req("x", script.Number, "A whole number is the middle of that tile, and a fraction an exact point."), req("y", script.Number, "")}
	panelType  = script.Record("Panel", "A part of the screen, in the frame's pixels.",
		append(script.Counts("x", "y", "w", "h"), req("text", script.String, "What is drawn there, a line at a time."))...)
)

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

var tileCalls = playerCalls{
	{
		Name: "point_tile", Doc: "Moves the cursor to a place on the map. If need be it scrolls there, and back after the next order.", Params: tileParams,
		Do: func(p *player, c *script.Call) (any, error) {
			return nil, p.pointTile(c.Arg("x").Float(), c.Arg("y").Float())
		},
	},
	{
		Name: "click_tile", Doc: "Points as `point_tile` does, and clicks.", Params: append(tileParams, rig.ButtonParam),
		Do: func(p *player, c *script.Call) (any, error) {
			x, y, button := c.Arg("x").Float(), c.Arg("y").Float(), rig.ButtonOf(c)
			if err := p.pointTile(x, y); err != nil {
				return nil, err
			}
			return nil, p.Give(fmt.Sprintf("%s click on tile %v, %v", button, x, y), rig.Stroke(button)...)
		},
	},
}

// pointTile moves the cursor to a place on the map. A whole number is the middle
// of that tile.
func (p *player) pointTile(x, y float64) error {
	if _, err := p.Process(); err != nil {
		return err
	}
	centred := func(v float64) float64 {
		if v == math.Floor(v) {
			return v + 0.5
		}
		return v
	}
	in, err := aim(p, [2]float64{centred(x), centred(y)})
	if err != nil {
		return fmt.Errorf("%s cannot point at %v, %v: %w", p, x, y, err)
	}
	p.Remember(fmt.Sprintf("point at tile %v, %v", x, y))
	return p.input(in)
}
