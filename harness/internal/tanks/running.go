package tanks

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// running is a player's process, as the rig drives it.
type running struct{ p *player }

func (r running) Status() rig.Status {
	s := r.p.sight()
	status := rig.Status{Phase: string(s.Phase), Label: string(s.Phase)}
	switch {
	case s.Solo && s.Menu:
		status.Phase, status.Label = "paused", "paused"
	case s.Host && s.Phase == game.Playing:
		status.Phase, status.Label = "hosting", "hosting"
	case s.Phase == game.Playing && !s.InTouch:
		status.Label, status.Trouble = "out of touch", true
	case s.Witness && s.Phase == game.Playing:
		status.Label = "playing, witness"
	}
	return status
}

func (r running) Kill() {
	r.loseStaging()
	r.p.process.Kill()
}

func (r running) Leave() bool {
	r.loseStaging()
	r.p.process.Leave()
	return true
}

func (r running) loseStaging() {
	if r.p.sight().Staged > 0 {
		r.p.Fault("staging is lost with this host")
		r.p.Lab.Recorder.Note("The host " + r.p.Name + " went before its next tick, so the staging since its last is lost.")
	}
}

func (r running) Freeze(d time.Duration) { r.p.process.Freeze(d) }
func (r running) Frozen() bool           { return r.p.process.Frozen() }
func (r running) RTT() time.Duration     { return netOf(r.p).RTT }

func (r running) State() string {
	t, err := tankOf(r.p)
	if err != nil {
		return waitingOf(r.p)
	}
	life := fmt.Sprint("armor ", t.Armor)
	if !t.Alive {
		life = "destroyed"
	}
	s := r.p.sight()
	return fmt.Sprintf("seat %d at %.1f, %.1f: %s, %d shells, fuel %d\nsees tick %d, round trip %v, %s unanswered",
		s.Seat, t.X, t.Y, life, t.Shells, t.Fuel, s.Tick, r.RTT().Round(time.Millisecond), result.Count(s.InFlight, "order"))
}

func (running) ParseKey(name string) (rig.Key, error) {
	key, err := game.ParseKey(name)
	return rig.Key(key), err
}

func (running) CheckWindow(w rig.Window) error { return checkWindow(w) }

func checkWindow(w rig.Window) error { return game.CheckSize(w.Width, w.Height, w.Scale) }

func (r running) Input(in rig.Input) error {
	switch p := r.p; in.Kind {
	case rig.Close:
		return rig.Leave{Peer: p.Peer}.Apply(p.Lab)
	case rig.MoveBy:
		return p.input(game.Input{Kind: game.Mouse, X: p.cursor.X + int(in.X)*game.Subpixels, Y: p.cursor.Y + int(in.Y)*game.Subpixels})
	default:
		return p.input(windowInputs(in)...)
	}
}

// input hands inputs to the game, and takes the screenshots that they ask for.
func (p *player) input(inputs ...game.Input) error {
	p.stir()
	for i, in := range inputs {
		if i > 0 && p.Left() { // the first have made it quit
			break
		}
		if in.Kind == game.Mouse {
			p.cursor = in
		}
		_, err := p.Process()
		if err == nil && in.Kind != game.Press {
			p.process.Input(in)
		} else if err == nil && p.press(in) {
			err = p.Capture("screenshot")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// windowInputs is what the game's window would report of an input.
func windowInputs(in rig.Input) (inputs []game.Input) {
	key := game.Key(in.Key)
	switch in.Kind {
	case rig.Press:
		inputs = []game.Input{{Kind: game.Press, Key: key}}
		if text := strings.Replace(string(key), "space", " ", 1); len(text) == 1 {
			inputs = append(inputs, game.Input{Kind: game.Typed, Text: text})
		}
	case rig.Release:
		inputs = []game.Input{{Kind: game.Release, Key: key}}
	case rig.Type:
		for _, r := range in.Text {
			typed := game.Input{Kind: game.Typed, Text: string(r)}
			if key, err := game.ParseKey(typed.Text); err == nil && r < utf8.RuneSelf {
				inputs = append(inputs, game.Input{Kind: game.Press, Key: key}, typed, game.Input{Kind: game.Release, Key: key})
			} else {
				inputs = append(inputs, typed)
			}
		}
	case rig.Move:
		inputs = []game.Input{{Kind: game.Mouse, X: int(math.Floor(in.X * game.Subpixels)), Y: int(math.Floor(in.Y * game.Subpixels))}}
	case rig.Wheel:
		inputs = []game.Input{{Kind: game.Wheel, Steps: in.Steps}}
	case rig.Resize:
		inputs = []game.Input{resized(in.Window)}
	default: // Input has turned the rest into others
	}
	return inputs
}

func resized(w rig.Window) game.Input {
	return game.Input{Kind: game.Resize, Width: w.Width, Height: w.Height, Scale: w.Scale}
}

var tileParams = params{req("x", script.Number, "A whole number is the middle of that tile, and a fraction an exact point."), req("y", script.Number, "")}

var tileCalls = playerCalls{
	{
		Name: "point_tile", Doc: "Moves the cursor to a place on the map. If need be it scrolls there, and back after the next order.", Params: tileParams,
		Do: func(p *player, c *script.Call) (any, error) {
			return nil, p.pointTile(c.Arg("x").Float(), c.Arg("y").Float())
		},
	},
	{
		Name: "click_tile", Doc: "Points as `point_tile` does, and clicks.", Params: append(tileParams, calls.ButtonParam),
		Do: func(p *player, c *script.Call) (any, error) {
			x, y, button := c.Arg("x").Float(), c.Arg("y").Float(), calls.ButtonOf(c)
			if err := p.pointTile(x, y); err != nil {
				return nil, err
			}
			return nil, p.Give(fmt.Sprintf("%s click on tile %v, %v", button, x, y), rig.Stroke(button)...)
		},
	},
}

// centred takes a whole number for the middle of that tile.
func centred(v float64) float64 {
	if v == math.Floor(v) {
		return v + 0.5
	}
	return v
}

// pointTile moves the cursor to a place on the map.
func (p *player) pointTile(x, y float64) error {
	if _, err := p.Process(); err != nil {
		return err
	}
	in, err := aim(p, [2]float64{centred(x), centred(y)})
	if err != nil {
		return fmt.Errorf("%s cannot point at %v, %v: %w", p, x, y, err)
	}
	p.Remember(fmt.Sprintf("point at tile %v, %v", x, y))
	err = p.input(in)
	p.Pointed(float64(in.X)/game.Subpixels, float64(in.Y)/game.Subpixels)
	return err
}
