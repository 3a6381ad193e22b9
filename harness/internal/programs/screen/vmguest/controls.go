package vmguest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// maxQueued bounds the input that waits for the game's ticks.
const maxQueued = 100_000

// An event is one input. Two that change the same control never come in one tick, so the game sees each.
type event struct {
	control string
	message hostMessage
}

type controls struct {
	queue    []event
	held     map[rig.Key]bool // once the queue has been given
	gamepads []gamepadState
	capsLock bool
	// given is what the game has, and has yet to run a tick with.
	given int
	// field is the game's open text field (exp/textinput), or 0.
	field int64
}

func (c *controls) push(control string, m hostMessage) { c.queue = append(c.queue, event{control, m}) }

// Waiting counts the inputs that the game has yet to get.
func (c *controls) Waiting() int { return len(c.queue) + c.given }

func (c *controls) room() error {
	if len(c.queue) > maxQueued {
		return fmt.Errorf("more than the limit of %d inputs would wait for its ticks", maxQueued)
	}
	return nil
}

// Input implements a part of rig.Controls.
func (s *Screen) Input(in rig.Input) error {
	switch in.Kind {
	case rig.Press, rig.Release:
		s.setKey(in.Key, in.Kind == rig.Press)
	case rig.Type:
		for _, r := range in.Text {
			if s.typeCharacter(r); s.room() != nil {
				break
			}
		}
	case rig.Move:
		s.push("cursor", hostMessage{Kind: moveCursor, X: in.X, Y: in.Y})
	case rig.MoveBy:
		s.push("cursor", hostMessage{Kind: moveCursorBy, X: in.X, Y: in.Y})
	case rig.Close:
		s.push("window", hostMessage{Kind: closeWindow})
	case rig.Wheel:
		s.push("wheel", hostMessage{Kind: scrollWheel, Y: float64(in.Steps)})
	case rig.Resize:
		s.Window, s.resized = in.Window, true
	}
	return s.room()
}

func (c *controls) setKey(key rig.Key, down bool) {
	m := hostMessage{Kind: pressKey, Code: slices.Index(keyboard.Keys, string(key))}
	if m.Code < 0 {
		m = hostMessage{Kind: pressButton, Code: slices.Index(keyboard.Buttons, string(key))}
	}
	if !down {
		m.Kind++ // each release follows its press
	}
	if c.held == nil {
		c.held = map[rig.Key]bool{}
	}
	c.held[key], c.capsLock = down, c.capsLock != (key == "capslock" && down && !c.held[key])
	c.push(string(key), m)
	either := func(modifier rig.Key) bool { return c.held[modifier+"left"] || c.held[modifier+"right"] }
	if r, types := keyboard.Character(key, either("shift") != c.locks(key)); types && down && !either("control") && !either("alt") && !either("meta") {
		c.push("text", hostMessage{Kind: typeRune, Rune: r})
	}
}

// locks reports whether Caps Lock is on, and the key is a letter.
func (c *controls) locks(key rig.Key) bool { return c.capsLock && len(key) == 1 }

func (c *controls) typeCharacter(r rune) {
	switch key, shift := keyboard.Typing(r); {
	case key == "":
		c.push("text", hostMessage{Kind: typeRune, Rune: r})
	case shift != c.locks(key) && !c.held[keyboard.Shift]:
		c.setKey(keyboard.Shift, true)
		defer c.setKey(keyboard.Shift, false)
		fallthrough
	default:
		c.setKey(key, true)
		c.setKey(key, false)
	}
}

// Touch puts a finger down, moves it, or lifts it.
func (c *controls) Touch(finger int, x, y float64, down bool) error {
	kind := releaseTouch
	if down {
		kind = pressTouch
	}
	c.push(fmt.Sprint("finger ", finger), hostMessage{Kind: kind, Code: finger, X: x, Y: y})
	return c.room()
}

// These name the parts of a standard gamepad, in Ebitengine's order.
var (
	GamepadButtons = []string{"a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start", "left_stick", "right_stick", "up", "down", "left", "right", "home"}
	GamepadAxes    = []string{"left_x", "left_y", "right_x", "right_y"}
)

// Gamepad sets the whole state of one: the buttons that are down, and each axis. With no axes it is unplugged.
func (c *controls) Gamepad(id int, pressed []string, axes []float64) error {
	c.gamepads = slices.DeleteFunc(slices.Clone(c.gamepads), func(g gamepadState) bool { return g.ID == id })
	if axes != nil {
		g := gamepadState{ID: id, Name: "treadlab", SDLID: fmt.Sprintf("%032x", 0), Axes: axes, StandardAxes: map[int]float64{}, StandardButtons: map[int]buttonState{}}
		for i, value := range axes {
			g.StandardAxes[i] = value
		}
		for i, name := range GamepadButtons {
			var state buttonState
			if slices.Contains(pressed, name) {
				state = buttonState{true, 1}
			}
			g.Buttons, g.StandardButtons[i] = append(g.Buttons, state.Pressed), state
		}
		c.gamepads = append(c.gamepads, g)
		slices.SortFunc(c.gamepads, func(a, b gamepadState) int { return cmp.Compare(a.ID, b.ID) })
	}
	c.push(fmt.Sprint("gamepad ", id), hostMessage{Kind: updateGamepads, GamepadStates: c.gamepads})
	return c.room()
}

// nextInput takes as much of the queue as one tick can tell apart, once a tick has seen the last.
func (c *controls) nextInput() (input []hostMessage) {
	if c.given > 0 {
		return nil
	}
	var changed []string
	for ; len(c.queue) > 0 && !slices.Contains(changed, c.queue[0].control); c.queue = c.queue[1:] {
		m := c.queue[0].message
		if m.Kind == closeWindow && len(input) > 0 { // the game may get no tick with it
			break
		}
		if m.Kind == typeRune && c.field != 0 {
			m, c.field = hostMessage{Kind: textInputState, TextInputID: c.field, TextInputState: textState{string(m.Rune), -1, -1, 1}}, 0
		}
		input, c.given = append(input, m), c.given+1
		if m.Kind != moveCursor && m.Kind != moveCursorBy {
			changed = append(changed, c.queue[0].control)
		}
		if m.Kind == pressButton || m.Kind == releaseButton { // so that it is seen where it happened
			changed = append(changed, "cursor")
		}
	}
	return input
}
