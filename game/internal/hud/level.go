package hud

import (
	"image"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// A Level is how much of the HUD shows.
type Level uint8

// The levels.
const (
	Full  Level = iota
	Clean       // no debug figures
	None        // the world alone
)

// LevelNames has each level's name, by its number.
var LevelNames = []string{"full", "clean", "none"}

// Level is the one that the screen has now. What the player opens brings the panels back.
func (s *Screen) Level() Level {
	if s.level == None && (s.InMenu() || s.chatting || s.help) {
		return Clean
	}
	return s.level
}

// At gives a copy of the screen at another level, to take one picture with.
func (s *Screen) At(level Level, st *State) *Screen {
	other := *s
	other.level, other.hasMouse = level, false
	if at, ok := s.Cursor(st); ok { // the map is in another place
		other.pinned = &pin{point: at}
	}
	if level == None {
		other.menu, other.chatting, other.help = menu{}, false, false
	}
	return &other
}

// MaxTile is the most device pixels that the side of a tile can have.
const MaxTile = 256

// Bare gives a screen with no HUD, of any size, that looks at a point with so many pixels to a tile.
func Bare(size image.Point, centre sim.Point, tile int) *Screen {
	return &Screen{width: size.X, height: size.Y, scale: 1000, level: None, look: look{centre: centre}, fixedTile: tile}
}

// ShowAll zooms out until the whole map is in view.
func (s *Screen) ShowAll(st *State) {
	r := s.rectOf(st, "map")
	for s.zoom > 0 && s.tile()*sim.MapSize > min(r.Dx(), r.Dy()) {
		s.zoom--
	}
}
