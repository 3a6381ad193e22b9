package hud

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// zooms is the side of a tile at each zoom, in the window's pixels.
var zooms = [...]int{3, 4, 6, 9, 13, 19, 26, 36, 48, 64}

const (
	defaultZoom = 6
	mapSide     = sim.MapSize * sim.OneTile
	// shore is how much sea the camera may show beyond the map's edge.
	shore = 2 * sim.OneTile
)

// A Camera places the world in a frame. A tile is a whole number of device
// pixels and starts on one, which is why no scale can open a seam.
type Camera struct {
	Rect   image.Rectangle // what the map fills
	Origin image.Point     // where the map's north-west corner falls
	Tile   int             // the side of a tile
}

// CameraOn gives the camera that has centre in the middle of rect, or as near
// to it as the map's edges allow.
func CameraOn(centre sim.Point, rect image.Rectangle, tile int) Camera {
	origin := func(c sim.Dist, from, size int) int {
		whole, margin := sim.MapSize*tile, int(shore/sim.OneTile)*tile
		if whole+2*margin <= size {
			return from + (size-whole)/2
		}
		at := size/2 - floorDiv(int(c)*tile+500, 1000)
		return from + clamp(at, size-whole-margin, margin)
	}
	return Camera{rect, image.Pt(origin(centre.X, rect.Min.X, rect.Dx()), origin(centre.Y, rect.Min.Y, rect.Dy())), tile}
}

// Place gives where p falls, in parts of a device pixel.
func (c Camera) Place(p sim.Point, parts int) image.Point {
	return c.Origin.Mul(parts).Add(image.Pt(floorDiv(int(p.X)*c.Tile*parts, 1000), floorDiv(int(p.Y)*c.Tile*parts, 1000)))
}

// Under gives the point that lies under a place, in parts of a device pixel.
func (c Camera) Under(at image.Point, parts int) sim.Point {
	d := at.Sub(c.Origin.Mul(parts))
	return sim.Point{X: sim.Dist(floorDiv(d.X*1000, c.Tile*parts)), Y: sim.Dist(floorDiv(d.Y*1000, c.Tile*parts))}
}

// Square gives the pixels of a tile.
func (c Camera) Square(t sim.Tile) image.Rectangle {
	return image.Rect(0, 0, c.Tile, c.Tile).Add(c.Origin).Add(image.Pt(int(t.X), int(t.Y)).Mul(c.Tile))
}

func (c Camera) centre() sim.Point {
	return c.Under(c.Rect.Min.Add(c.Rect.Size().Div(2)), 1)
}

func floorDiv(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

// A look is where the player has put the camera.
type look struct {
	follow bool
	centre sim.Point // unless it follows
	// moved is scrolling that Advance has added since centre was last held to
	// the map's edges.
	moved sim.Point
}

func (s *Screen) camera(st *State) Camera {
	return CameraOn(s.centre(st), s.rectOf(st, "map"), s.tile())
}

func (s *Screen) tile() int { return cmp.Or(s.fixedTile, s.px(zooms[s.zoom])) }

// px turns the window's pixels into device pixels.
func (s *Screen) px(n int) int { return (n*s.scale + 500) / 1000 }

func (s *Screen) centre(st *State) sim.Point {
	switch {
	case !s.look.follow:
		return sim.Point{X: s.look.centre.X + s.look.moved.X, Y: s.look.centre.Y + s.look.moved.Y}
	case st.seated():
		return st.View.Own.Hull.At
	}
	return sim.Point{X: mapSide / 2, Y: mapSide / 2}
}

func (s *Screen) lookAt(p sim.Point) { s.look, s.before = look{centre: p}, nil }

// zoomBy keeps the tank in the middle, or else the ground under the cursor.
func (s *Screen) zoomBy(steps int, st *State) {
	if !st.inMatch() || s.InMenu() {
		return
	}
	old := s.camera(st)
	s.zoom = clamp(s.zoom+clamp(steps, -len(zooms), len(zooms)), 0, len(zooms)-1)
	at, ok := s.mouseIn(old.Rect)
	if !ok || s.look.follow {
		return
	}
	fixed, centre := old.Under(at, Subpixels), old.centre()
	nearer := func(c, to sim.Dist) sim.Dist { return to + sim.Dist(int(c-to)*old.Tile/s.tile()) }
	s.lookAt(sim.Point{X: nearer(centre.X, fixed.X), Y: nearer(centre.Y, fixed.Y)})
}

var scrollKeys = [...]struct {
	keys   []Key
	dx, dy int
}{
	{[]Key{"w", "arrowup"}, 0, -1}, {[]Key{"a", "arrowleft"}, -1, 0},
	{[]Key{"s", "arrowdown"}, 0, 1}, {[]Key{"d", "arrowright"}, 1, 0},
}

// Scrolling is in the window's pixels, so it feels the same at every zoom.
const (
	scrollStep  = 60
	scrollSpeed = 720 // each second
	// scrollDelay keeps a tap to exactly one step.
	scrollDelay = 120 * time.Millisecond
)

func (s *Screen) startScroll(key Key, st *State) {
	for i, k := range scrollKeys {
		if slices.Contains(k.keys, key) {
			s.held[i] = true
			s.lookAt(s.camera(st).centre())
			s.scroll(k.dx*scrollStep*1000, k.dy*scrollStep*1000)
		}
	}
}

func (s *Screen) stopScroll(key Key) {
	for i, k := range scrollKeys {
		if slices.Contains(k.keys, key) {
			s.held[i] = false
		}
	}
	if s.held == [len(scrollKeys)]bool{} {
		s.heldFor = 0
	}
}

// scroll moves the camera by thousandths of the window's pixels.
func (s *Screen) scroll(dx, dy int) {
	m := &s.look.moved
	m.X = sim.Dist(clamp(int(m.X)+dx/zooms[s.zoom], -int(mapSide), int(mapSide)))
	m.Y = sim.Dist(clamp(int(m.Y)+dy/zooms[s.zoom], -int(mapSide), int(mapSide)))
}

// Scrolling reports whether a held key is moving the camera.
func (s *Screen) Scrolling() bool { return s.held != [len(scrollKeys)]bool{} && !s.look.follow }

// Advance lets time pass, in which held keys scroll on. They do so in beats, so
// that how the time is divided, and with it who looks when, changes nothing.
func (s *Screen) Advance(dt time.Duration) {
	if !s.Scrolling() {
		return
	}
	const (
		beat  = 4 * time.Millisecond
		far   = int(beat/time.Microsecond) * scrollSpeed / 1000
		ample = time.Minute // to reach the map's edge
	)
	beats := func() time.Duration { return max(s.heldFor-scrollDelay, 0) / beat }
	before := beats()
	s.heldFor += dt
	for range min(beats()-before, ample/beat) {
		for i, k := range scrollKeys {
			if s.held[i] {
				s.scroll(k.dx*far, k.dy*far)
			}
		}
	}
}

// scrollByMinimap looks at the place under the cursor, if that is on the minimap.
func (s *Screen) scrollByMinimap(st *State) bool {
	chart := s.chart(s.rectOf(st, "minimap"))
	at, ok := s.mouseIn(chart)
	if !ok || s.pinned != nil {
		return false
	}
	d := at.Sub(chart.Min.Mul(Subpixels)).Mul(int(mapSide)).Div(chart.Dx() * Subpixels)
	s.lookAt(sim.Point{X: sim.Dist(d.X), Y: sim.Dist(d.Y)})
	return true
}
