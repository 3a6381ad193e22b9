package hud

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// The window's sizes, in its own pixels, and its scales, in thousandths.
const (
	DefaultWidth, DefaultHeight = 1200, 740
	MinWidth, MinHeight         = 640, 480
	MinScale, maxScale          = 500, 4000
	// MaxSide bounds the width and the height of a frame, in device pixels.
	MaxSide = 8192
)

// CheckSize says why a window cannot have this size and scale.
func CheckSize(w, h, scale int) error {
	switch {
	case scale < MinScale || scale > maxScale:
		return fmt.Errorf("a scale of %g is not between %g and %g", float64(scale)/1000, MinScale/1000.0, maxScale/1000.0)
	case w < MinWidth || h < MinHeight:
		return fmt.Errorf("a window of %d x %d is smaller than the least, %d x %d", w, h, MinWidth, MinHeight)
	case max(w, h) > MaxSide*1000/scale:
		return fmt.Errorf("a window of %d x %d at scale %g is over the limit of %d device pixels a side",
			w, h, float64(scale)/1000, MaxSide)
	}
	return nil
}

// A Screen is what belongs to the player and not to the match: the window's
// size, the camera, the cursor, and the line being typed.
type Screen struct {
	Setup Setup

	width, height, scale int

	caps map[Key]string // where the keyboard is not a US one

	zoom int // an index into zooms
	// fixedTile, unless it is 0, is the side of a tile whatever the zoom.
	fixedTile int
	look      look
	// before is the look to go back to after the next order, once Aim has scrolled.
	before *look
	held   [len(scrollKeys)]bool
	// heldFor is how long scrolling keys have been down.
	heldFor time.Duration

	mouse    image.Point // in Subpixels
	hasMouse bool
	// aimed is Aim's answer, until the next Mouse input. If that goes to the
	// place that Aim gave, the cursor is pinned to the ground there.
	aimed, pinned *pin

	ranging  bool // the right button is held
	level    Level
	menu     menu
	help     bool
	chatting bool
	toTeam   bool
	// opening says that the key which opened the chat is yet to type its letter.
	opening bool
	draft   string
	hint    string // why the last key did nothing
}

// NewScreen gives a screen of the default size that follows the tank.
func NewScreen() *Screen {
	return &Screen{width: DefaultWidth, height: DefaultHeight, scale: 1000, zoom: defaultZoom, look: look{follow: true}}
}

// Size is the window's size in its own pixels, and its scale in thousandths.
func (s *Screen) Size() (w, h, scale int) { return s.width, s.height, s.scale }

// Action is what an input asks of the peer.
type Action struct {
	Order               sim.Order // without its Seat
	Ordered, Screenshot bool
	Choice              Choice
}

// Input takes one input, and says what the peer should do about it.
func (s *Screen) Input(in Input, st *State) Action {
	switch in.Kind {
	case Press:
		return s.press(in.Key, st)
	case Release:
		s.ranging, s.opening = s.ranging && in.Key != RightButton, false
		s.stopScroll(in.Key)
	case Typed:
		s.write(in.Text, st)
	case Mouse:
		s.move(image.Pt(in.X, in.Y), st)
	case Wheel:
		s.zoomBy(in.Steps, st)
	case Resize:
		s.resize(in)
	case Keycap:
		s.setCap(in.Key, in.Text)
	}
	return Action{}
}

// resize keeps the scale if the input has none.
func (s *Screen) resize(in Input) {
	if in.Scale != 0 {
		s.scale = clamp(in.Scale, MinScale, maxScale)
	}
	s.width = clamp(in.Width, MinWidth, MaxSide*1000/s.scale)
	s.height = clamp(in.Height, MinHeight, MaxSide*1000/s.scale)
}

// Hint says why the last key did nothing, if it did.
func (s *Screen) Hint() string { return s.hint }

func (s *Screen) press(key Key, st *State) Action {
	s.hint, s.opening = "", false
	switch {
	case key == "f12":
		return Action{Screenshot: true}
	case key == "f9":
		s.level = (s.level + 1) % Level(len(LevelNames))
		return Action{}
	case key == "f10" && s.InMenu():
		s.CloseMenu()
		return Action{}
	case s.InMenu():
		return s.pressInMenu(key, st)
	case key == "f10", key == "escape" && (!s.chatting && !s.help || !st.inMatch()):
		s.menu = menu{page: mainPage}
		return Action{}
	case !st.inMatch():
		return Action{}
	case st.Rematch.Offered && (key == rematchKey || key == LeftButton && s.onRematchButton(st)):
		return Action{Choice: ChooseRematch}
	case s.chatting && key != LeftButton && key != RightButton:
		return s.edit(key)
	}
	switch key {
	case "tab":
		s.help = !s.help
	case "escape":
		s.help = false
	case "enter", teamChatKey:
		s.openChat(key == teamChatKey, st)
	case "f":
		s.look, s.before = look{follow: true}, nil
	case LeftButton:
		if s.scrollByMinimap(st) {
			return Action{}
		}
	case RightButton:
		s.ranging = true
	default:
		s.startScroll(key, st)
	}
	for _, b := range bindings {
		if b.key == key {
			return s.give(b, st)
		}
	}
	return Action{}
}

func (s *Screen) give(b binding, st *State) Action {
	if !st.seated() {
		s.hint = "you have no seat, so you can only watch"
		return Action{}
	}
	order := sim.Order{Kind: b.order}
	if b.order.Placed() {
		var ok bool
		if order.At, ok = s.Cursor(st); !ok {
			s.hint = b.name + ": point at the map first"
			return Action{}
		}
	}
	if s.before != nil {
		s.look, s.before = *s.before, nil
	}
	return Action{Order: order, Ordered: true}
}

func (st *State) inMatch() bool {
	return st != nil && st.Lobby == nil && st.View != nil && st.Map != nil && st.Settings != nil
}

func (st *State) seated() bool { return st.View.Seat != sim.NoSeat }

func clamp[T ~int | ~int32 | ~int64](v, least, most T) T { return max(least, min(v, most)) }

// Ranging reports whether the gun's range rings show.
func (s *Screen) Ranging() bool { return s.ranging }

// TankSize is how long a tank is drawn, in device pixels. Zoomed far out it is
// larger than life, so that it can still be found.
func (s *Screen) TankSize() int { return max(s.tile()*29/20, s.px(14)) }

// NearestForest gives the eight forest tiles nearest to the own tank, or as
// many as a squad could sensibly walk to.
func (st *State) NearestForest() []sim.Tile {
	const count, furthest = 8, 32
	at := st.View.Own.Hull.At
	var found []sim.Tile
	for reach := int32(4); reach <= furthest && len(found) < count; reach *= 2 {
		found = found[:0]
		for y := at.Tile().Y - reach; y <= at.Tile().Y+reach; y++ {
			for x := at.Tile().X - reach; x <= at.Tile().X+reach; x++ {
				if t := (sim.Tile{X: x, Y: y}); st.Map.At(t) == sim.Forest && sim.Within(at, t.Centre(), sim.Dist(reach)*sim.OneTile) {
					found = append(found, t)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b sim.Tile) int {
		return cmp.Compare(sim.Distance(at, a.Centre()), sim.Distance(at, b.Centre()))
	})
	return found[:min(len(found), count)]
}
