package calls

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var (
	keyParam     = req("key", script.String, "Such as `\"1\"`, `\"w\"`, `\"[\"`, `\"tab\"`, `\"enter\"`, `\"arrowright\"` or `\"f12\"`. The buttons are `\"left\"` and `\"right\"`. A program has [every key](screens.md#input).")
	pixelType    = script.NumberIn(-1e6, 1e6)
	distanceType = script.IntegerIn(-100_000, 100_000)
	pixelParams  = params{req("x", pixelType, "In the window's pixels, before its scale."), req("y", pixelType, "")}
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
		Name: "hold", Doc: "Holds a key or button down while time passes, and lets it go.", Params: params{keyParam, req("duration", script.Duration, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			stroke := rig.Keystroke{Peer: p, Motion: rig.Hold, Key: c.Arg("key").String()}
			if err := p.Lab.Do(stroke); err != nil {
				return nil, err
			}
			if err := p.Lab.Wait(c.Arg("duration").Duration()); err != nil || p.Down() {
				return nil, err
			}
			stroke.Motion = rig.LetGo
			return nil, p.Lab.Do(stroke)
		},
	},
	{
		Name: "type", Doc: "Types text. A letter that has a key presses it. To chat in the tank game, give `:key(\"enter\")` before and after.", Params: params{req("text", script.String, "")},
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action { return rig.Typing{Peer: p, Text: c.Arg("text").String()} }),
	},
	{
		Name: "mouse", Doc: "Moves the cursor.", Params: pixelParams,
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action {
			return rig.Pointing{Peer: p, X: c.Arg("x").Float(), Y: c.Arg("y").Float()}
		}),
	},
	{
		Name: "mouse_by", Doc: "Moves the mouse by a distance. A game that has captured the pointer sees just that much motion.",
		Params: params{req("dx", distanceType, "In the window's pixels. Right and down are positive."), req("dy", distanceType, "")},
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action {
			return rig.Nudge{Peer: p, X: c.Arg("dx").Int(), Y: c.Arg("dy").Int()}
		}),
	},
	{
		Name: "close_window", Doc: "Presses its window's close button. The game may quit, ask first, or go on.",
		Do: func(p *rig.Peer, _ *script.Call) (any, error) {
			return nil, p.Give("close the window", rig.Input{Kind: rig.Close})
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
