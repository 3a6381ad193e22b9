package xdisplay

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The lab cannot see a game's ticks, so it goes by the clock and by the game's drawing.
// A key stays down, or up, for minHold and until the game has drawn twice more. A game
// that has not drawn for maxHold is taken to draw only when something changes.
const (
	minHold  = 60 * time.Millisecond // two ticks at 35 a second
	maxHold  = 500 * time.Millisecond
	typeTime = 25 * time.Millisecond // any less, and GLFW takes a doubled letter for a held key
	stepTime = 15 * time.Millisecond // between two steps of the mouse
)

const maxQueued = 100_000

// An input waits in the queue until it is due.
type input struct {
	due  func() bool
	give func() error
	// rest is how far a motion has yet to go. That stays in the queue until it has. Any other input has nil.
	rest *image.Point
}

// A control is a key or a button.
type control struct {
	key    Key
	button button
}

// Input queues an input. They are given in order, while the program has a window and is not frozen.
func (d *Desktop) Input(in rig.Input) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.inputs)+len(in.Text) > maxQueued {
		return fmt.Errorf("more than the limit of %d inputs would wait for it", maxQueued)
	}
	switch in.Kind {
	case rig.Press, rig.Release:
		d.queueChange(string(in.Key), in.Kind == rig.Press)
	case rig.Type:
		d.queueText(in.Text)
	case rig.Move:
		d.queueMove(image.Pt(int(max(min(in.X, math.MaxInt16), 0)), int(max(min(in.Y, math.MaxInt16), 0))))
	case rig.MoveBy:
		d.queueMotion(image.Pt(int(in.X), int(in.Y)))
	case rig.Close:
		d.queueClose()
	case rig.Wheel:
		d.queueWheel(in.Steps)
	case rig.Resize:
		return d.queueResize(in.Window)
	}
	return nil
}

// Waiting counts the inputs that X has yet to take.
func (d *Desktop) Waiting() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.waiting()
}

func (d *Desktop) waiting() int { return len(d.inputs) + d.given }

func (d *Desktop) giveInputs() error {
	const most = 6 // of the requests for one input
	for len(d.inputs) > 0 && len(d.outbox)+most <= batch && !d.Frozen && d.inputs[0].due() {
		next, before := d.inputs[0], len(d.outbox)
		err := next.give()
		if next.rest == nil || *next.rest == (image.Point{}) {
			d.inputs = d.inputs[1:]
		}
		if err != nil {
			return err
		}
		if len(d.outbox) > before {
			d.given++
		}
	}
	return nil
}

func (d *Desktop) queue(due func() bool, give func() error) {
	d.inputs = append(d.inputs, input{due: due, give: give})
}

// isReady reports whether there is a window, which has had time for the last typed key.
func (d *Desktop) isReady() bool { return len(d.windows) > 0 && d.now-d.typedAt >= typeTime }

// isAnswered reports whether an input can read the replies to those before it, without waiting. X has confirmed all that was sent.
func (d *Desktop) isAnswered() bool { return len(d.outbox) == 0 }

// queueExtension looks up an extension for the inputs behind it, unless that has been done.
// A run with no such inputs is spared the request, which would move all its later times.
func (d *Desktop) queueExtension(name string) {
	if _, asked := d.firstEvents[name]; asked {
		return
	}
	d.firstEvents[name] = 0
	var query xproto.QueryExtensionCookie
	d.queue(d.isReady, func() error {
		d.send(func() { query = xproto.QueryExtension(d.x, uint16(len(name)), name) })
		return nil
	})
	d.queue(d.isAnswered, func() (err error) {
		d.firstEvents[name], err = d.takeExtension(name, query)
		return err
	})
}

func (d *Desktop) isIdle() bool { return d.drawn.frames == 0 || d.now-d.drawn.at >= maxHold }

// isSeen reports whether the game has had time to see the last press or release of c.
func (d *Desktop) isSeen(c control) bool {
	change, ok := d.changes[c]
	return !ok || d.now-change.at >= minHold && (d.isIdle() || d.drawn.frames >= change.frames+2)
}

func (d *Desktop) queueChange(name string, down bool) {
	var c control
	var isKey bool
	if c.key, isKey = KeyNamed(name); !isKey {
		c.button = left + button(slices.Index(keyboard.Buttons, name))
	}
	d.queue(func() bool { return d.isReady() && d.isSeen(c) }, func() error {
		d.changes[c] = moment{d.now, d.drawn.frames}
		if isKey {
			return d.setKey(c.key, down)
		}
		d.setButton(c.button, down)
		return nil
	})
}

// mayMove reports whether the game has had time to see the last click, at the click's place.
func (d *Desktop) mayMove() bool {
	return d.isReady() && d.isSeen(control{button: left}) && d.isSeen(control{button: middle}) && d.isSeen(control{button: right})
}

func (d *Desktop) queueMove(to image.Point) {
	d.queue(d.mayMove, func() error {
		d.setPopupsSolid(true)
		d.fake(xproto.MotionNotify, 0, to)
		return nil
	})
}

func (d *Desktop) queueText(text string) {
	for _, r := range text {
		if r > unicode.MaxASCII {
			d.queueExtension(devicesExtension)
		}
		for _, down := range []bool{true, false} {
			d.queue(d.isReady, func() error {
				d.typedAt = d.now
				return d.setCharacter(r, down)
			})
		}
	}
}

func (d *Desktop) queueWheel(steps int) {
	notch := wheelUp
	if steps < 0 {
		notch, steps = wheelDown, -steps
	}
	for range steps {
		d.queue(d.isReady, func() error {
			d.setButton(notch, true)
			d.setButton(notch, false)
			return nil
		})
	}
}

func (d *Desktop) queueResize(window rig.Window) error {
	if window.Scale != 1000 {
		return errors.New("a scale needs a Go program in virtual time")
	}
	size := image.Pt(window.Width, window.Height)
	if err := d.checkFits(size); err != nil {
		return err
	}
	d.queue(func() bool { return true }, func() error {
		d.resize(size)
		return nil
	})
	return nil
}
