package rig

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Key is a key or a mouse button, by its name.
type Key string

// An InputKind says which fields of an Input count.
type InputKind uint8

// The kinds of input.
const (
	Press   InputKind = iota // Key
	Release                  // Key
	Type                     // Text
	Move                     // X and Y
	Wheel                    // Steps
	Resize                   // Window
)

// An Input is one thing that a person does.
type Input struct {
	Kind   InputKind
	Key    Key
	Text   string
	X, Y   float64 // in the window's pixels, before its scale
	Steps  int
	Window Window
}

// Stroke is a key going down and up.
func Stroke(key Key) []Input { return []Input{{Kind: Press, Key: key}, {Kind: Release, Key: key}} }

// Controls gives those of the peer's process, if it runs and has any.
func (p *Peer) Controls() (Controls, error) {
	process, err := p.Process()
	controls, ok := process.(Controls)
	if err == nil && !ok {
		err = fmt.Errorf("%s has no screen, so it takes no keys or mouse", p)
	}
	return controls, err
}

// Give hands inputs to the process as its window would. They go on the timeline
// as one mark, unless the text for that is empty.
func (p *Peer) Give(text string, inputs ...Input) error {
	if text != "" && !p.Down() {
		p.Remember(text)
		p.Mark(report.InputMark, text)
	}
	for i, in := range inputs {
		if i > 0 && p.left { // the first have made it quit
			break
		}
		controls, err := p.Controls()
		if err == nil {
			err = controls.Input(in)
		}
		if err != nil {
			return err
		}
		if in.Kind == Move {
			p.Pointed(in.X, in.Y)
		}
	}
	return nil
}

var (
	keyParam    = req("key", script.String, "Such as `\"1\"`, `\"w\"`, `\"[\"`, `\"tab\"`, `\"enter\"` or `\"f12\"`. The buttons are `\"left\"` and `\"right\"`. A program has [every key](screens.md#input).")
	pixelType   = script.NumberIn(-1e6, 1e6)
	pixelParams = params{req("x", pixelType, "In the window's pixels, before its scale."), req("y", pixelType, "")}
	// ButtonParam is the last parameter of a click in a game with two buttons.
	ButtonParam = opt("button", script.Enum("left", "right"), "Default: left.")
)

// ButtonOf reads the ButtonParam.
func ButtonOf(c *script.Call) Key { return Key(script.Or(c.Arg("button"), "left")) }

// keyCall gives the key of its argument some kinds of input.
func keyCall(name, doc string, kinds ...InputKind) script.Method[*Peer] {
	return script.Method[*Peer]{Name: name, Doc: doc, Params: params{keyParam}, Do: func(p *Peer, c *script.Call) (any, error) {
		controls, err := p.Controls()
		if err != nil {
			return nil, err
		}
		key, err := controls.ParseKey(c.Arg("key").String())
		if err != nil {
			return nil, err
		}
		return nil, p.Give(name+" "+string(key), script.Each(kinds, func(kind InputKind) Input { return Input{Kind: kind, Key: key} })...)
	}}
}

func moveOf(c *script.Call) Input {
	return Input{Kind: Move, X: c.Arg("x").Float(), Y: c.Arg("y").Float()}
}

var inputCalls = calls{
	keyCall("key", "Presses a key and lets it go. Like all input it takes the window's own path, and no time.", Press, Release),
	keyCall("press", "Holds a key or button down.", Press),
	keyCall("release", "Lets a key or button go.", Release),
	{
		Name: "type", Doc: "Types text. A letter that has a key presses it. To chat in the tank game, give `:key(\"enter\")` before and after.", Params: params{req("text", script.String, "")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			text := c.Arg("text").String()
			return nil, p.Give("type "+text, Input{Kind: Type, Text: text})
		},
	},
	{
		Name: "mouse", Doc: "Moves the cursor.", Params: pixelParams,
		Do: func(p *Peer, c *script.Call) (any, error) {
			to := moveOf(c)
			p.Remember(fmt.Sprintf("mouse to %v, %v px", to.X, to.Y))
			return nil, p.Give("", to)
		},
	},
	{
		Name: "click", Doc: "Moves the cursor and clicks.", Params: append(pixelParams, opt("button", script.Enum("left", "right", "middle"), "Default: left. Tanks have no middle one.")),
		Do: func(p *Peer, c *script.Call) (any, error) {
			to, button := moveOf(c), ButtonOf(c)
			controls, err := p.Controls()
			if err == nil {
				_, err = controls.ParseKey(string(button))
			}
			if err != nil {
				return nil, err
			}
			return nil, p.Give(fmt.Sprintf("%s click at %v, %v px", button, to.X, to.Y), append([]Input{to}, Stroke(button)...)...)
		},
	},
	{
		Name: "wheel", Doc: "Turns the wheel.", Params: params{req("steps", script.IntegerIn(-1000, 1000), "Positive is away from the player, which zooms in.")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			steps := c.Arg("steps").Int()
			return nil, p.Give(fmt.Sprint("wheel ", steps), Input{Kind: Wheel, Steps: steps})
		},
	},
	{
		Name: "resize", Doc: "Changes the window's size, for this process and those after it.",
		Params: params{req("w", script.Integer, ""), req("h", script.Integer, ""), opt("scale", scaleType, "Default: as it is.")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			w := Window{Width: c.Arg("w").Int(), Height: c.Arg("h").Int(), Scale: p.Window.Scale}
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
			return nil, p.Give(fmt.Sprintf("resize to %d x %d", w.Width, w.Height), Input{Kind: Resize, Window: w})
		},
	},
}
