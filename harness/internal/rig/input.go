package rig

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// give hands inputs to the game as its window would, and puts them on the
// timeline as one, unless there is no text for that.
func (p *Peer) give(text string, inputs ...game.Input) error {
	if text != "" && p.process != nil {
		p.remember(text)
		p.mark(report.InputMark, text)
	}
	for _, in := range inputs {
		if err := p.mustRun(); err != nil {
			return err
		}
		if p.process.Input(in) {
			if err := p.Capture("screenshot"); err != nil {
				return err
			}
		}
	}
	return nil
}

// down is what a window reports when a key goes down.
func down(key game.Key) []game.Input {
	inputs := []game.Input{{Kind: game.Press, Key: key}}
	if text := strings.Replace(string(key), "space", " ", 1); len(text) == 1 {
		inputs = append(inputs, game.Input{Kind: game.Typed, Text: text})
	}
	return inputs
}

func stroke(key game.Key) []game.Input {
	return append(down(key), game.Input{Kind: game.Release, Key: key})
}

func cursorAt(x, y float64) game.Input {
	return game.Input{Kind: game.Mouse, X: int(math.Floor(x * game.Subpixels)), Y: int(math.Floor(y * game.Subpixels))}
}

// Key presses a key and lets it go.
func (p *Peer) Key(key game.Key) error { return p.give("key "+string(key), stroke(key)...) }

// Press holds a key or button down.
func (p *Peer) Press(key game.Key) error { return p.give("press "+string(key), down(key)...) }

// Release lets a key or button go.
func (p *Peer) Release(key game.Key) error {
	return p.give("release "+string(key), game.Input{Kind: game.Release, Key: key})
}

// Type types text. A letter that has a key presses it, so outside the chat line
// it gives that key's order.
func (p *Peer) Type(text string) error {
	var inputs []game.Input
	for _, r := range text {
		typed := game.Input{Kind: game.Typed, Text: string(r)}
		if key, err := game.ParseKey(typed.Text); err == nil && r < utf8.RuneSelf {
			inputs = append(inputs, game.Input{Kind: game.Press, Key: key}, typed, game.Input{Kind: game.Release, Key: key})
		} else {
			inputs = append(inputs, typed)
		}
	}
	return p.give("type "+text, inputs...)
}

// Mouse moves the cursor to a pixel.
func (p *Peer) Mouse(x, y float64) error {
	p.remember(fmt.Sprintf("mouse to %v, %v px", x, y))
	return p.give("", cursorAt(x, y))
}

// Click clicks at a pixel.
func (p *Peer) Click(x, y float64, button game.Key) error {
	return p.give(fmt.Sprintf("%s click at %v, %v px", button, x, y), append([]game.Input{cursorAt(x, y)}, stroke(button)...)...)
}

// Wheel turns the wheel. Positive steps zoom in.
func (p *Peer) Wheel(steps int) error {
	return p.give(fmt.Sprint("wheel ", steps), game.Input{Kind: game.Wheel, Steps: steps})
}

// Resize changes the window, for this process and those after it.
func (p *Peer) Resize(w Window) error {
	if err := game.CheckSize(w.Width, w.Height, w.Scale); err != nil {
		return err
	}
	p.Window = w
	p.remember(fmt.Sprint("scale ", w.Scale))
	return p.give(fmt.Sprintf("resize to %d x %d", w.Width, w.Height), game.Input{Kind: game.Resize, Width: w.Width, Height: w.Height, Scale: w.Scale})
}

// PointTile moves the cursor to a place on the map. A whole number is the middle
// of that tile.
func (p *Peer) PointTile(x, y float64) error {
	g, err := p.Game()
	if err != nil {
		return err
	}
	centred := func(v float64) float64 {
		if v == math.Floor(v) {
			return v + 0.5
		}
		return v
	}
	in, err := g.Aim(centred(x), centred(y))
	if err != nil {
		return fmt.Errorf("%s cannot point at %v, %v: %w", p, x, y, err)
	}
	p.remember(fmt.Sprintf("point at tile %v, %v", x, y))
	return p.give("", in)
}

// ClickTile clicks where PointTile points.
func (p *Peer) ClickTile(x, y float64, button game.Key) error {
	if err := p.PointTile(x, y); err != nil {
		return err
	}
	return p.give(fmt.Sprintf("%s click on tile %v, %v", button, x, y), stroke(button)...)
}

// Screen gives the peer's screen, with its picture if that is wanted, and
// reports what is wrong with it as a finding.
func (p *Peer) Screen(picture bool) (golden.Frame, error) {
	g, err := p.Game()
	if err != nil {
		return golden.Frame{}, err
	}
	draw := g.Layout
	if picture {
		draw = g.Frame
	}
	f := draw()
	for _, fault := range f.Faults {
		p.lab.reportOnce(checks.HUD, p, fault)
	}
	frame := golden.Frame{Image: f.Image}
	for _, panel := range f.Panels {
		frame.Panels = append(frame.Panels, golden.Panel(panel))
	}
	return frame, nil
}

// Capture keeps a frame in the report.
func (p *Peer) Capture(name string) error {
	f, err := p.Screen(true)
	if err != nil {
		return err
	}
	return p.lab.options.Recorder.Capture(name, f)
}
