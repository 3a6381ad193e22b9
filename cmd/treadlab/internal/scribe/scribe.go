// Package scribe writes down a solo game as a Lua playtest. It keeps what a
// player meant, a tile and a tick, and not the way that the mouse took there.
package scribe

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/internal/luatext"
)

const (
	// maxSteps keeps a script quick to load. One five times as long can take a
	// minute.
	maxSteps = 10_000
	// tapFor is how long a scrolling key may be down and still move one step.
	tapFor game.Tick = 2
)

// The orders that go by no place, and those that go by a whole tile. The rest
// get their exact point.
var (
	unaimed = []string{"interceptor", "recall", "halt", "shrink", "grow", "return"}
	byTile  = []string{"move", "capture", "pillbox", "wall", "mine", "road", "harvest"}
)

var scrollKeys = []game.Key{"w", "a", "s", "d", "arrowup", "arrowleft", "arrowdown", "arrowright"}

// A Scribe stands between a window and a solo peer with a seat. It is for the
// goroutine that has the peer.
type Scribe struct {
	peer  *game.Peer
	scene Scene

	steps     []step
	shots     int
	tick      game.Tick
	firstSize game.Input
	size      game.Input
	mouse     image.Point
	match     game.MatchID
	chatting  bool
	opening   bool             // the key that opened the chat is yet to type its letter
	held      map[game.Key]int // the step that pressed it

	end  game.Checkpoint
	open bool // the game has gone on since end
	// ended says why nothing more is written down, once that is so.
	ended string
}

// A step is a call of the peer's, at a tick.
type step struct {
	tick game.Tick
	// timed says that the script must wait for the tick. What only changes the
	// view need not.
	timed      bool
	call, note string
	text       string // for type
	steps      int    // for wheel
}

// New starts on a peer that has had no input.
func New(peer *game.Peer, scene Scene) *Scribe {
	return &Scribe{peer: peer, scene: scene, match: peer.Status().Match, held: map[game.Key]int{}, open: true}
}

// Input is the peer's Input, written down.
func (s *Scribe) Input(in game.Input) (screenshot bool) {
	status := s.peer.Status()
	if status.Menu || status.Phase == game.Over || status.Match != s.match { // this input may start another match
		s.End()
	}
	if len(s.steps) >= maxSteps && s.ended == "" {
		s.End()
		s.ended = fmt.Sprintf("it is full, at %d steps", maxSteps)
	}
	if s.ended != "" {
		return s.peer.Input(in)
	}
	s.tick, s.open = status.WorldTick, true
	// A pause leaves the match as it was, so the script has nothing of the menu.
	switch in.Kind {
	case game.Press:
		s.opening = false
		if in.Key == "f9" || !status.Menu {
			return s.press(in)
		}
	case game.Release:
		s.opening = false
		s.release(in.Key)
	case game.Typed:
		if s.chatting && !s.opening && !status.Menu {
			s.extend("type").text += in.Text
		}
		s.opening = s.opening && status.Menu
	case game.Mouse:
		s.mouse = image.Pt(in.X, in.Y).Div(game.Subpixels)
	case game.Wheel:
		if !status.Menu {
			s.wheel(in.Steps)
		}
	case game.Resize:
		s.resize(in)
	}
	return s.peer.Input(in)
}

// Reopen says that the game has gone on since End. It does not touch the peer.
func (s *Scribe) Reopen() { s.open = s.ended == "" }

// End makes the present the script's end, unless the game goes on.
func (s *Scribe) End() {
	switch end, err := s.peer.Hash(); {
	case s.ended != "":
	case s.peer.Status().Match != s.match:
		s.ended, s.open = "it holds one match, and another has begun", false
	case err == nil:
		s.end, s.open = end, false
	}
}

// Ended says why the script has ended before the game, if it has.
func (s *Scribe) Ended() string { return s.ended }

func (s *Scribe) add(timed bool, note, format string, args ...any) {
	s.steps = append(s.steps, step{tick: s.tick, timed: timed, call: fmt.Sprintf(format, args...), note: note})
}

// extend gives the last step if it is that call, and else a new one.
func (s *Scribe) extend(call string) *step {
	if n := len(s.steps); n == 0 || s.steps[n-1].call != call {
		s.add(false, "", "%s", call)
	}
	return &s.steps[len(s.steps)-1]
}

// wheel does not let turns cancel out, since the zoom stops at either end.
func (s *Scribe) wheel(steps int) {
	if s.extend("wheel").steps*steps < 0 {
		s.add(false, "", "wheel")
	}
	const pastEveryZoom = 20
	last := s.extend("wheel")
	last.steps = max(-pastEveryZoom, min(last.steps+steps, pastEveryZoom))
}

func (s *Scribe) resize(in game.Input) {
	if game.CheckSize(in.Width, in.Height, in.Scale) != nil {
		return // a tiling desktop can force such a size, and a script may not ask for it
	}
	if n := len(s.steps); n == 0 {
		s.firstSize = in
	} else {
		if strings.HasPrefix(s.steps[n-1].call, "resize") {
			s.steps = s.steps[:n-1]
		}
		s.add(false, "", "resize(%d, %d, %v)", in.Width, in.Height, float64(in.Scale)/1000)
	}
	s.size = in
}

func (s *Scribe) press(in game.Input) (screenshot bool) {
	x, y, onMap := s.peer.Cursor()
	before := s.peer.Status().Orders
	screenshot = s.peer.Input(in)
	key := luatext.Quote(string(in.Key))
	switch {
	case screenshot:
		s.shots++
		if onMap {
			s.add(true, "", "point_tile(%s)", tile(x, y))
		}
		s.add(true, "", `expect_frame("shot-%d")`, s.shots)
	case in.Key == "f9":
		s.add(false, "", "key(%s)", key)
	case s.peer.Status().Menu:
	case s.peer.Status().Orders > before:
		s.order(in.Key, x, y)
	case in.Key == "left" && s.onMinimap():
		s.add(false, "the minimap", "click(%d, %d)", s.mouse.X, s.mouse.Y)
	case in.Key == "enter", in.Key == "escape", in.Key == "t" && !s.chatting:
		s.chatting = slices.ContainsFunc(s.peer.Layout().Panels, func(p game.Panel) bool { return p.Name == "chat" })
		s.opening = in.Key == "t"
		s.add(false, "", "key(%s)", key)
	case s.chatting && in.Key == "backspace", !s.chatting && (in.Key == "tab" || in.Key == "f"):
		s.add(false, "", "key(%s)", key)
	case !s.chatting && slices.Contains(scrollKeys, in.Key):
		s.held[in.Key] = len(s.steps)
		s.add(true, "", "press(%s)", key)
	}
	return screenshot
}

func (s *Scribe) order(key game.Key, x, y float64) {
	orders := s.peer.Orders()
	kind := orders[len(orders)-1].Kind.String()
	at := fmt.Sprintf("%.2f, %.2f", x, y)
	if slices.Contains(byTile, kind) {
		at = tile(x, y)
	}
	switch {
	case key == "left":
		s.add(true, kind, "click_tile(%s)", at)
		return
	case key == "right":
		s.add(true, kind, `click_tile(%s, "right")`, at)
		return
	case kind == "chat":
		s.chatting = false
	case !slices.Contains(unaimed, kind):
		s.add(true, "", "point_tile(%s)", at)
	}
	s.add(true, kind, "key(%s)", luatext.Quote(string(key)))
}

func tile(x, y float64) string { return fmt.Sprintf("%v, %v", math.Floor(x), math.Floor(y)) }

func (s *Scribe) release(key game.Key) {
	i, held := s.held[key]
	delete(s.held, key)
	switch {
	case !held:
	case i == len(s.steps)-1 && s.tick-s.steps[i].tick <= tapFor:
		s.steps[i].call = fmt.Sprintf("key(%s)", luatext.Quote(string(key)))
	default:
		s.add(true, "", "release(%s)", luatext.Quote(string(key)))
	}
}

func (s *Scribe) onMinimap() bool {
	at := s.mouse.Mul(s.size.Scale).Div(1000)
	return slices.ContainsFunc(s.peer.Layout().Panels, func(p game.Panel) bool { return p.Name == "minimap" && at.In(p.Rect) })
}
