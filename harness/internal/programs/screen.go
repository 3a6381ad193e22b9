package programs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A screen is one process's window, in virtual time or in real time.
type screen interface {
	rig.Screen
	Input(rig.Input) error
	// Waiting counts the inputs that the program has yet to get.
	Waiting() int
}

// A windowed is a process with a screen, as the rig takes it.
type windowed struct {
	process
	screen screen
}

func (windowed) ParseKey(name string) (rig.Key, error) { return keyboard.Parse(name) }

func (windowed) CheckWindow(w rig.Window) error { return checkWindow(w) }

func checkWindow(w rig.Window) error {
	const least, most = 16, 8192
	if min(w.Width, w.Height) < least || max(w.Width, w.Height) > most || max(w.Width, w.Height)*w.Scale > most*1000 {
		return fmt.Errorf("a program's window is from %d to %d pixels each way, and not %d x %d", least, most, w.Width, w.Height)
	}
	return nil
}

func (w windowed) Input(in rig.Input) error {
	switch p := w.player; {
	case in.Kind == rig.Resize:
		p.size = in.Window
	case in.Kind == rig.Move:
		if p.hadMouse = true; p.Window.Width > 0 && (min(in.X, in.Y) < 0 || in.X >= float64(p.Window.Width) || in.Y >= float64(p.Window.Height)) {
			p.Warn(fmt.Sprintf("the mouse went outside its %d x %d window", p.Window.Width, p.Window.Height))
		}
	case in.Kind == rig.Press && !p.hadMouse && (in.Key == "left" || in.Key == "right"):
		p.Warn(fmt.Sprintf(`%q is a button of the mouse; the arrow key is "arrow%s"`, in.Key, in.Key))
	}
	return w.screen.Input(in)
}

func (w windowed) Frame(picture bool) (rig.Frame, error) {
	f, err := w.screen.Frame(picture)
	f.Renderer = vmguest.RendererName
	switch p := w.player; {
	case errors.Is(err, rig.ErrNoWindow):
		err = fmt.Errorf("%s %w at %v%s", p, err, p.Lab.Now().Round(rig.Step), p.whyNoWindow())
	case err != nil:
		err = fmt.Errorf("%s gives no frame: %w", p, explainLook(err))
	}
	return f, err
}

func (p *player) whyNoWindow() string {
	hint := ". Let time pass until it has called RunGame, or check its arguments"
	if p.Lab.RealTime {
		hint = ". Check its arguments, or wait longer"
	}
	return hint + p.output.lastLines()
}

// checkInputGiven fails a test that gave input to a program whose window never opened.
func (p *player) checkInputGiven() error {
	switch {
	case p.screen == nil || p.screen.Waiting() == 0:
	case !p.hadWindow:
		return fmt.Errorf("%s got none of its input, since it %w%s", p, rig.ErrNoWindow, p.whyNoWindow())
	default:
		p.Warn("the test ended before it had got all its input")
	}
	return nil
}

// guest gives the screen of a process that is an Ebitengine game in virtual time.
func (p *player) guest(call string) (*vmguest.Screen, error) {
	if _, err := p.Process(); err != nil {
		return nil, err
	}
	if guest, ok := p.screen.(*vmguest.Screen); ok {
		return guest, nil
	}
	return nil, p.onlyGuests(call)
}

func (p *player) onlyGuests(call string) error {
	reason := "the call " + call + " needs an Ebitengine game in virtual time"
	if p.Lab.Real && p.hasScreen && p.program.Go != "" {
		return script.Skip(reason)
	}
	return errors.New(reason)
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

var guestInputCalls = calls{
	{
		Name: "touch", Doc: "Touches the screen of an Ebitengine game.",
		Params: script.Fields{
			req("x", pixel, ""), req("y", pixel, ""),
			opt("action", script.Enum("tap", "down", "move", "up"), "Default: tap."), opt("finger", script.IntegerIn(0, 9), "Default: 0."),
		},
		Do: (*player).touch,
	},
	{
		Name: "gamepad", Doc: "Plugs a gamepad into an Ebitengine game, and holds it so until the next call. `{}` lets go of everything.",
		Params: script.Fields{req("state", padState, "")},
		Do:     (*player).gamepad,
	},
}

func (p *player) touch(c *script.Call) (any, error) {
	guest, err := p.guest("touch")
	if err != nil {
		return nil, err
	}
	x, y, action, finger := c.Arg("x").Float(), c.Arg("y").Float(), script.Or(c.Arg("action"), "tap"), c.Arg("finger").Int()
	p.Pointed(x, y)
	if action != "up" {
		err = guest.Touch(finger, x, y, true)
	}
	if action == "up" || action == "tap" {
		err = guest.Touch(finger, x, y, false)
	}
	return nil, errors.Join(err, p.Give(fmt.Sprintf("finger %d: %s at %v, %v px", finger, action, x, y)))
}

func (p *player) gamepad(c *script.Call) (any, error) {
	guest, err := p.guest("gamepad")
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
	return nil, errors.Join(guest.Gamepad(id, pressed, axes), p.Give(fmt.Sprintf("gamepad %d: %s", id, text)))
}

// Sounds implements rig.Sounder.
func (p *player) Sounds() (sounds []rig.Sound, _ error) {
	if p.guests == nil {
		return nil, p.onlyGuests("sounds")
	}
	for _, guest := range p.guests {
		for _, s := range guest.Sounds {
			sounds = append(sounds, rig.Sound{Start: s.Start, Length: s.Length, Volume: s.Volume, More: script.Table{"hash", fmt.Sprintf("%016x", s.Hash.Sum64())}})
		}
	}
	return sounds, nil
}
