package game

import (
	"errors"
	"math"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// Input is one thing that a person, or a script, does. Its Kind says which of
// the fields Key, Text, X and Y (in Subpixels), Steps, and Width, Height and
// Scale (in thousandths) count.
type Input = hud.Input

// The kinds of input. A letter is a Press, a Typed and a Release.
const (
	Press   = hud.Press
	Release = hud.Release
	Typed   = hud.Typed
	Mouse   = hud.Mouse
	Wheel   = hud.Wheel
	Resize  = hud.Resize
)

// Subpixels is how many steps of the cursor make a pixel.
const Subpixels = hud.Subpixels

// The size of a window, in pixels, until a Resize.
const DefaultWidth, DefaultHeight = hud.DefaultWidth, hud.DefaultHeight

// Key is a key or mouse button, by its name in lower case.
type Key = hud.Key

// ParseKey gives the key or button of that name, in any letter case.
func ParseKey(name string) (Key, error) { return hud.ParseKey(name) }

func (p *Peer) show() *hud.State {
	p.node.Show(p.now, &p.state)
	if p.tutorial != nil {
		p.state.Lesson = p.tutorial.Lesson()
	}
	return &p.state
}

// Input takes one input, and reports whether it asks for a screenshot.
func (p *Peer) Input(in Input) (screenshot bool) {
	volume := p.Volume()
	action := p.screen.Input(in, p.show())
	if why := p.screen.Hint(); why != "" && in.Kind == Press {
		p.log.Info("refused: " + why)
	}
	if action.Ordered {
		p.node.Give(p.now, action.Order)
	}
	p.choose(action.Choice)
	p.acknowledge(in, action, volume)
	return action.Screenshot
}

// Aim gives the Mouse input that points at a place on the map, in tiles. If the
// place is off the screen it scrolls there, and back after the next order.
func (p *Peer) Aim(x, y float64) (Input, error) {
	st := p.show()
	at, err := pointAt(x, y)
	if err == nil && st.Lobby != nil {
		err = errors.New("the lobby is on its screen, so there is no map to point at")
	}
	if err == nil && p.screen.InMenu() {
		err = errors.New("its menu is open, so there is no map to point at")
	}
	if err != nil {
		return Input{}, err
	}
	in := Input{Kind: Mouse}
	in.X, in.Y = p.screen.Aim(at, st)
	return in, nil
}

// Cursor gives the point, in tiles, that an order would get now, if there is one.
func (p *Peer) Cursor() (x, y float64, ok bool) {
	at, ok := p.screen.Cursor(p.show())
	return FromMilli(at.X), FromMilli(at.Y), ok
}

func pointAt(x, y float64) (sim.Point, error) {
	if !(x >= 0 && x < MapSize && y >= 0 && y < MapSize) {
		return sim.Point{}, errors.New("that is off the map, whose tiles are 0 to 127")
	}
	return sim.Point{X: sim.Dist(toMilli(x)), Y: sim.Dist(toMilli(y))}.Clamp(), nil
}

func toMilli(v float64) int64 { return int64(math.Round(v * 1000)) }

// FromMilli gives one of the game's thousandths in its whole unit, such as tiles.
func FromMilli[T ~int32 | ~int64](v T) float64 { return float64(v) / 1000 }
