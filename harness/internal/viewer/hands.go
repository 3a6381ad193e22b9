package viewer

import (
	"image"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// These keep a recording short. They are in the lab's time, and the peer's pixels.
const (
	// A button that comes up within clickTime and clickReach is a click.
	clickTime  = 200 * time.Millisecond
	clickReach = 4
	// With nothing held, a peer gets the cursor when that has rested for restTime, or has moved for hoverTime.
	restTime  = 150 * time.Millisecond
	hoverTime = 500 * time.Millisecond
)

// hands turn what a person does into the actions of a script. What they leave
// out, the peer does not get either, so the script repeats the run.
type hands struct {
	peer    *rig.Peer
	now     time.Duration
	actions []rig.Action
	// held has the release of each key that is down, which goes to the peer that got its press.
	held []rig.Keystroke

	// cursor is in the peer's window. It has been astray, where the peer does not know, from strayedAt on.
	cursor             image.Point
	astray             bool
	strayedAt, movedAt time.Duration
	// button is down, and the peer gets it once it is known whether it is a click.
	button    rig.Key
	pressedAt time.Duration
}

// turnTo gives the hands another peer.
func (h *hands) turnTo(p *rig.Peer) {
	h.catchUp()
	h.peer, h.cursor = p, image.Pt(-1, -1)
}

// catchUp gives the peer all that has been kept back.
func (h *hands) catchUp() {
	if h.astray {
		h.actions = append(h.actions, rig.Pointing{Peer: h.peer, X: float64(h.cursor.X), Y: float64(h.cursor.Y)})
	}
	button := h.button
	if h.astray, h.button = false, ""; button != "" {
		h.press(button)
	}
}

func (h *hands) do(a rig.Action) {
	h.catchUp()
	h.actions = append(h.actions, a)
}

// latest is the last action that has not been taken, or nil.
func (h *hands) latest() rig.Action {
	if len(h.actions) == 0 {
		return nil
	}
	return h.actions[len(h.actions)-1]
}

// amend puts an action in the place of the latest.
func (h *hands) amend(a rig.Action) { h.actions[len(h.actions)-1] = a }

func (h *hands) press(key rig.Key) {
	h.do(rig.Keystroke{Peer: h.peer, Motion: rig.Hold, Key: string(key)})
	h.held = append(h.held, rig.Keystroke{Peer: h.peer, Motion: rig.LetGo, Key: string(key)})
}

// pressAt puts a button down at a place.
func (h *hands) pressAt(button rig.Key, at image.Point) {
	if h.button != "" {
		h.catchUp()
	}
	h.point(at)
	h.button, h.pressedAt = button, h.now
}

func (h *hands) release(key rig.Key) {
	if key == h.button {
		h.astray, h.button = false, ""
		h.do(rig.Click{Peer: h.peer, X: float64(h.cursor.X), Y: float64(h.cursor.Y), Button: key})
		return
	}
	i := slices.IndexFunc(h.held, func(k rig.Keystroke) bool { return k.Key == string(key) })
	if i < 0 {
		return
	}
	up := h.held[i]
	h.held = slices.Delete(h.held, i, i+1)
	if h.catchUp(); h.latest() == (rig.Keystroke{Peer: up.Peer, Motion: rig.Hold, Key: up.Key}) {
		h.amend(rig.Keystroke{Peer: up.Peer, Motion: rig.Tap, Key: up.Key})
	} else {
		h.do(up)
	}
}

func (h *hands) releaseAll() {
	for h.catchUp(); len(h.held) > 0; {
		h.release(rig.Key(h.held[0].Key))
	}
}

func (h *hands) isHolding() bool {
	return slices.ContainsFunc(h.held, func(k rig.Keystroke) bool { return k.Peer == h.peer })
}

func (h *hands) point(at image.Point) {
	if h.button != "" {
		if off := at.Sub(h.cursor); max(off.X, -off.X, off.Y, -off.Y) <= clickReach {
			return
		}
		h.catchUp()
	}
	if at == h.cursor {
		return
	}
	if !h.astray {
		h.strayedAt = h.now
	}
	h.cursor, h.astray, h.movedAt = at, true, h.now
}

// leave says that the cursor has gone out of the peer's window, so where it last was in there is of no interest.
func (h *hands) leave() {
	if h.astray && h.button == "" {
		h.cursor, h.astray = image.Pt(-1, -1), false
	}
}

func (h *hands) nudge(by image.Point) {
	if last, ok := h.latest().(rig.Nudge); ok && last.Peer == h.peer {
		h.amend(rig.Nudge{Peer: h.peer, X: last.X + by.X, Y: last.Y + by.Y})
	} else if by != (image.Point{}) {
		h.do(rig.Nudge{Peer: h.peer, X: by.X, Y: by.Y})
	}
	h.cursor = image.Pt(-1, -1)
}

func (h *hands) scroll(steps int) {
	if last, ok := h.latest().(rig.Scroll); ok && last.Peer == h.peer && !h.astray {
		h.amend(rig.Scroll{Peer: h.peer, Steps: last.Steps + steps})
	} else {
		h.do(rig.Scroll{Peer: h.peer, Steps: steps})
	}
}

// take gives the actions that are due.
func (h *hands) take() (actions []rig.Action) {
	if h.button != "" && h.now-h.pressedAt >= clickTime ||
		h.button == "" && (h.isHolding() || h.now-h.movedAt >= restTime || h.now-h.strayedAt >= hoverTime) {
		h.catchUp()
	}
	actions, h.actions = h.actions, nil
	return actions
}
