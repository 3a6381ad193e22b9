package calls

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var (
	keyParam    = req("key", script.String, "Such as `\"1\"`, `\"w\"`, `\"[\"`, `\"tab\"`, `\"enter\"`, `\"arrowright\"` or `\"f12\"`. The buttons are `\"left\"` and `\"right\"`. A program has [every key](screens.md#input).")
	pixelType   = script.NumberIn(-1e6, 1e6)
	pixelParams = params{req("x", pixelType, "In the window's pixels, before its scale."), req("y", pixelType, "")}
	// ButtonParam is the last parameter of a click in a game with two buttons.
	ButtonParam = opt("button", script.Enum("left", "right"), "Default: left.")
)

// ButtonOf reads the ButtonParam.
func ButtonOf(c *script.Call) rig.Key { return rig.Key(script.Or(c.Arg("button"), "left")) }

func keyCall(motion rig.Motion, doc string) script.Method[*rig.Peer] {
	return script.Method[*rig.Peer]{Name: string(motion), Doc: doc, Params: params{keyParam}, Do: applies(func(p *rig.Peer, c *script.Call) rig.Action {
		return rig.Keystroke{Peer: p, Motion: motion, Key: c.Arg("key").String()}
	})}
}

var inputCalls = calls{
	keyCall(rig.Tap, "Presses a key and lets it go. Like all input it takes the window's own path, and no time."),
	keyCall(rig.Hold, "Holds a key or button down."),
	keyCall(rig.LetGo, "Lets a key or button go."),
	{
		Name: "type", Doc: "Types text. A letter that has a key presses it. To chat in the tank game, give `:key(\"enter\")` before and after.", Params: params{req("text", script.String, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			text := c.Arg("text").String()
			return nil, p.Give("type "+text, rig.Input{Kind: rig.Type, Text: text})
		},
	},
	{
		Name: "mouse", Doc: "Moves the cursor.", Params: pixelParams,
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			to := rig.Input{Kind: rig.Move, X: c.Arg("x").Float(), Y: c.Arg("y").Float()}
			p.Remember(fmt.Sprintf("mouse to %v, %v px", to.X, to.Y))
			return nil, p.Give("", to)
		},
	},
	{
		Name: "click", Doc: "Moves the cursor and clicks.", Params: append(pixelParams, opt("button", script.Enum("left", "right", "middle"), "Default: left. Tanks have no middle one.")),
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action {
			return rig.Click{Peer: p, X: c.Arg("x").Float(), Y: c.Arg("y").Float(), Button: ButtonOf(c)}
		}),
	},
	{
		Name: "wheel", Doc: "Turns the wheel.", Params: params{req("steps", script.IntegerIn(-1000, 1000), "Positive is away from the player, which zooms in.")},
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action { return rig.Scroll{Peer: p, Steps: c.Arg("steps").Int()} }),
	},
	{
		Name: "resize", Doc: "Changes the window's size, for this process and those after it.",
		Params: params{req("w", script.Integer, ""), req("h", script.Integer, ""), opt("scale", scaleType, "Default: as it is.")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			w := rig.Window{Width: c.Arg("w").Int(), Height: c.Arg("h").Int(), Scale: p.Window.Scale}
			if scale := c.Arg("scale"); !scale.IsNil() {
				w.Scale = thousandths(scale.Float())
			}
			controls, err := p.Controls()
			if err == nil {
				err = controls.CheckWindow(w)
			}
			if err != nil {
				return nil, err
			}
			p.Window = w
			p.Remember(fmt.Sprint("scale ", w.Scale))
			return nil, p.Give(fmt.Sprintf("resize to %d x %d", w.Width, w.Height), rig.Input{Kind: rig.Resize, Window: w})
		},
	},
}
