package bindings

import (
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

var (
	keyParam    = req("key", script.String, "Such as `\"1\"`, `\"w\"`, `\"[\"`, `\"tab\"`, `\"enter\"` or `\"f12\"`. The buttons are `\"left\"` and `\"right\"`.")
	buttonParam = opt("button", script.Enum("left", "right"), "Default: left.")
	pixelType   = script.NumberIn(-1e6, 1e6)
	pixelParams = params{req("x", pixelType, "In the window's pixels, before its scale."), req("y", pixelType, "")}
	tileParams  = params{req("x", script.Number, "A whole number is the middle of that tile, and a fraction an exact point."), req("y", script.Number, "")}
)

func withKey(do func(*rig.Peer, game.Key) error) func(*peer, *script.Call) (any, error) {
	return func(p *peer, c *script.Call) (any, error) {
		key, err := game.ParseKey(c.Arg("key").String())
		if err != nil {
			return nil, err
		}
		return nil, do(p.Peer, key)
	}
}

func buttonOf(c *script.Call) game.Key { return game.Key(script.Or(c.Arg("button"), "left")) }

var inputMethods = peerMethods{
	{
		Name: "key", Doc: "Presses a key and lets it go. Like all input it takes the window's own path, and no time.",
		Params: params{keyParam}, Do: withKey((*rig.Peer).Key),
	},
	{Name: "press", Doc: "Holds a key or button down.", Params: params{keyParam}, Do: withKey((*rig.Peer).Press)},
	{Name: "release", Doc: "Lets a key or button go.", Params: params{keyParam}, Do: withKey((*rig.Peer).Release)},
	{
		Name: "type", Doc: "Types text. To chat, give `:key(\"enter\")` before and after.", Params: params{req("text", script.String, "")},
		Do: func(p *peer, c *script.Call) (any, error) { return nil, p.Type(c.Arg("text").String()) },
	},
	{
		Name: "mouse", Doc: "Moves the cursor.", Params: pixelParams,
		Do: func(p *peer, c *script.Call) (any, error) {
			return nil, p.Mouse(c.Arg("x").Float(), c.Arg("y").Float())
		},
	},
	{
		Name: "click", Doc: "Moves the cursor and clicks.", Params: append(pixelParams, buttonParam),
		Do: func(p *peer, c *script.Call) (any, error) {
			return nil, p.Click(c.Arg("x").Float(), c.Arg("y").Float(), buttonOf(c))
		},
	},
	{
		Name: "wheel", Doc: "Turns the wheel.", Params: params{req("steps", script.IntegerIn(-1000, 1000), "Positive zooms in.")},
		Do: func(p *peer, c *script.Call) (any, error) { return nil, p.Wheel(c.Arg("steps").Int()) },
	},
	{
		Name: "resize", Doc: "Changes the window's size.",
		Params: params{req("w", script.Integer, ""), req("h", script.Integer, ""), opt("scale", scaleType, "Default: as it is.")},
		Do: func(p *peer, c *script.Call) (any, error) {
			w := rig.Window{Width: c.Arg("w").Int(), Height: c.Arg("h").Int(), Scale: p.Window.Scale}
			if scale := c.Arg("scale"); !scale.IsNil() {
				w.Scale = thousandths(scale.Float())
			}
			return nil, p.Resize(w)
		},
	},
	{
		Name: "point_tile", Doc: "Moves the cursor to a place on the map. If need be it scrolls there, and back after the next order.", Params: tileParams,
		Do: func(p *peer, c *script.Call) (any, error) {
			return nil, p.PointTile(c.Arg("x").Float(), c.Arg("y").Float())
		},
	},
	{
		Name: "click_tile", Doc: "Points as `point_tile` does, and clicks.", Params: append(tileParams, buttonParam),
		Do: func(p *peer, c *script.Call) (any, error) {
			return nil, p.ClickTile(c.Arg("x").Float(), c.Arg("y").Float(), buttonOf(c))
		},
	},
}
