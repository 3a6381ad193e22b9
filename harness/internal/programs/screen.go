package programs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

const defaultFPS = 60

// A window is a process's screen, as the rig takes it.
type window struct {
	screen driver.Screen
	player *player
}

func (window) ParseKey(name string) (rig.Key, error) { return keyboard.Parse(name) }

func (window) CheckWindow(w rig.Window) error { return checkWindow(w) }

func checkWindow(w rig.Window) error {
	const least, most = 16, 8192
	if min(w.Width, w.Height) < least || max(w.Width, w.Height) > most || max(w.Width, w.Height)*w.Scale > most*1000 {
		return fmt.Errorf("a program's window is from %d to %d pixels each way, and not %d x %d", least, most, w.Width, w.Height)
	}
	return nil
}

func (w window) Input(in rig.Input) error {
	w.player.hadInput = true
	switch p := w.player; {
	case in.Kind == rig.Resize:
		p.launch.Window = in.Window
	case in.Kind == rig.MoveBy:
		p.hadMouse = true
	case in.Kind == rig.Move:
		if p.hadMouse = true; p.Window.Width > 0 && (min(in.X, in.Y) < 0 || in.X >= float64(p.Window.Width) || in.Y >= float64(p.Window.Height)) {
			p.Warn(fmt.Sprintf("the mouse went outside its %d x %d window", p.Window.Width, p.Window.Height))
		}
	case in.Kind == rig.Press && !p.hadMouse && (in.Key == "left" || in.Key == "right"):
		p.Warn(fmt.Sprintf(`%q is a button of the mouse; the arrow key is "arrow%s"`, in.Key, in.Key))
	}
	return w.screen.Input(in)
}

// Frames implements rig.FrameCounter.
func (w window) Frames() int { return w.screen.Frames() }

func (w window) Frame(picture bool) (rig.Frame, error) {
	f, err := w.screen.Frame(picture)
	f.Renderer = vmguest.RendererName
	return f, w.player.cannotGive("frame", err)
}

// reader is nil unless the screen knows its text.
func (w window) reader() sight.Reader {
	if r, ok := w.screen.(sight.Reader); ok {
		return windowText{r, w.player}
	}
	return nil
}

type windowText struct {
	sight.Reader
	player *player
}

func (w windowText) Text() (sight.Page, error) {
	page, err := w.Reader.Text()
	return page, w.player.cannotGive("text", err)
}

// cannotGive explains the error of a look, which may be nil.
func (p *player) cannotGive(what string, err error) error {
	switch {
	case errors.Is(err, rig.ErrNoWindow):
		return fmt.Errorf("%s %w at %v%s", p, err, p.Lab.Now().Round(rig.Step), p.whyNoWindow())
	case err != nil:
		return fmt.Errorf("%s gives no %s: %w", p, what, err)
	}
	return nil
}

func (p *player) whyNoWindow() string {
	hint := ". Let time pass until it has opened one, as with lab:wait, or check its arguments"
	if p.Lab.RealTime() {
		hint = ". Check its arguments, or wait longer"
	} else if p.machine.Sounds != nil { // only Ebitengine's host hears them
		hint = ". Let time pass until it has called RunGame, or check its arguments"
	}
	return hint + p.output.lastLines()
}

// checkInputGiven fails a test that gave input to a program whose window never opened.
func (p *player) checkInputGiven() error {
	switch {
	case p.process.Screen == nil || p.process.Screen.Waiting() == 0:
	case !p.hadWindow:
		return fmt.Errorf("%s got none of its input, since it %w%s", p, rig.ErrNoWindow, p.whyNoWindow())
	default:
		p.Warn("the test ended before it had got all its input")
	}
	return nil
}

var screenCalls = playerCalls{{
	Name: "frames", Doc: "Counts the frames that a program has shown, through all its restarts.", Returns: returns(script.Integer, ""),
	Do: func(p *player, _ *script.Call) (any, error) {
		if !p.machine.HasScreen {
			return nil, fmt.Errorf("%s has no screen, and so no frames to count", p)
		}
		return p.frames(), nil
	},
}}

func (p *player) frames() int {
	if p.process.Screen == nil {
		return p.oldFrames
	}
	return p.oldFrames + p.process.Screen.Frames()
}

func (p *player) devices(call string) (driver.Devices, error) {
	if _, err := p.Process(); err != nil || p.process.Devices != nil {
		return p.process.Devices, err
	}
	return nil, p.onlyEbitengine(call)
}

func (p *player) onlyEbitengine(call string) error {
	if p.machine.HasScreen && p.program.Go != "" {
		return p.session.lacks("the call " + call)
	}
	return errors.New("the call " + call + " needs an Ebitengine game in virtual time")
}

var (
	pixel    = script.NumberIn(-1e6, 1e6)
	padAxes  = script.Each(vmguest.GamepadAxes, func(name string) script.Field { return opt(name, script.NumberIn(-1, 1), "Default: 0.") })
	padState = script.Record("Gamepad", "The whole state of a standard gamepad. Down and right are positive.", append(padAxes,
		opt("buttons", script.ListOf(script.Enum(vmguest.GamepadButtons...)), "Those that are down."),
		opt("id", script.IntegerIn(0, 15), "Which gamepad. Default: 0."),
		opt("connected", script.Bool, "False unplugs it."),
	)...)
)

var deviceCalls = playerCalls{
	{
		Name: "touch", Doc: "Touches the screen of an Ebitengine game.",
		Params: script.Fields{
			req("x", pixel, ""), req("y", pixel, ""),
			opt("action", script.Enum("tap", "down", "move", "up"), "Default: tap."), opt("finger", script.IntegerIn(0, 9), "Default: 0."),
		},
		Do: (*player).touch,
	},
	{
		Name: "gamepad", Doc: "Plugs a gamepad into an Ebitengine game, and keeps it in this state until the next call. `{}` lets go of everything.",
		Params: script.Fields{req("state", padState, "")},
		Do:     (*player).gamepad,
	},
}

func (p *player) touch(c *script.Call) (any, error) {
	devices, err := p.devices("touch")
	if err != nil {
		return nil, err
	}
	x, y, action, finger := c.Arg("x").Float(), c.Arg("y").Float(), script.Or(c.Arg("action"), "tap"), c.Arg("finger").Int()
	p.Pointed(x, y)
	if action != "up" {
		err = devices.Touch(finger, x, y, true)
	}
	if action == "up" || action == "tap" {
		err = devices.Touch(finger, x, y, false)
	}
	return nil, errors.Join(err, p.Give(fmt.Sprintf("finger %d: %s at %v, %v px", finger, action, x, y)))
}

func (p *player) gamepad(c *script.Call) (any, error) {
	devices, err := p.devices("gamepad")
	if err != nil {
		return nil, err
	}
	state := c.Arg("state")
	pressed := script.Each(state.Get("buttons").List(), script.Value.String)
	axes := script.Each(vmguest.GamepadAxes, func(name string) float64 { return state.Get(name).Float() })
	text := fmt.Sprint(axes, " ", strings.Join(pressed, " "))
	if !script.Or(state.Get("connected"), true) {
		axes, text = nil, "unplugged"
	}
	id := state.Get("id").Int()
	return nil, errors.Join(devices.Gamepad(id, pressed, axes), p.Give(fmt.Sprintf("gamepad %d: %s", id, text)))
}

// Sounds implements calls.Game.
func (s *session) Sounds(peer *rig.Peer) ([]calls.Sound, error) {
	p := s.players[peer.Index]
	if p.machine.Sounds == nil {
		return nil, p.onlyEbitengine("sounds")
	}
	return script.Each(p.machine.Sounds(), func(s driver.Sound) calls.Sound {
		return calls.Sound{Start: s.Start, Length: s.Length, Volume: s.Volume, More: script.Table{"hash", fmt.Sprintf("%016x", s.Hash)}}
	}), nil
}
