package viewer

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The game's own colours.
var (
	backdrop = color.RGBA{0x0B, 0x11, 0x18, 0xFF}
	card     = color.RGBA{0x15, 0x1E, 0x28, 0xFF}
	bright   = color.RGBA{0xE9, 0xEE, 0xF2, 0xFF}
	dim      = color.RGBA{0x92, 0xA2, 0xB2, 0xFF}
	amber    = color.RGBA{0xF5, 0xB5, 0x44, 0xFF}
)

// Lengths, in the window's pixels.
const (
	barHeight     = 26
	captionHeight = 20
	gap           = 8
)

// A scene is what the window shows at one moment.
type scene struct {
	title, clock string
	paused       bool
	screens      []screen
	// These are set while the person plays: the peer, and what the bottom bar says at each end.
	played, keys, notice string
}

// A screen is one peer's place in a scene.
type screen struct {
	name, state   string
	alarm         bool // its state is one of trouble
	width, height int
	source        rig.Screen // or nil, and a notice in its place
	notice        string
}

// A board lays scenes out and draws them.
type board struct {
	size   rig.Window
	cursor image.Point
	cells  []image.Rectangle          // as last drawn
	names  []string                   // whose they are
	shown  map[string]image.Rectangle // their pictures
	alone  string                     // the peer that has the window to itself, if any

	canvas  *image.RGBA
	pen     pen
	resizer pictures.Resizer
}

func (b *board) hasSize() bool { return b.size.Scale != 0 }

// px turns the window's pixels into device pixels.
func (b *board) px(n int) int { return (n*b.size.Scale + 500) / 1000 }

// input reports whether the picture must change.
func (b *board) input(in rig.Input) bool {
	switch {
	case in.Kind == rig.Resize:
		b.size = in.Window
		b.pen.setSize(b.px(13))
		return true
	case in.Kind == rig.Move:
		b.cursor = image.Pt(b.px(int(in.X)), b.px(int(in.Y)))
	case in.Kind == rig.Press && in.Key == "left":
		if i := slices.IndexFunc(b.cells, b.cursor.In); b.alone == "" && i >= 0 {
			b.alone = b.names[i]
		} else {
			b.alone = ""
		}
		return true
	}
	return false
}

// placeIn gives the pixel of a peer's window that is nearest to the cursor, and whether the cursor is on it.
func (b *board) placeIn(p *rig.Peer) (at image.Point, inside bool) {
	r := b.shown[p.Name]
	if r.Empty() {
		return at, false
	}
	scaled := func(n, from, to int) int { return max(min((2*n+1)*to/(2*from), to-1), 0) }
	at = b.cursor.Sub(r.Min)
	return image.Pt(scaled(at.X, r.Dx(), p.Window.Width), scaled(at.Y, r.Dy(), p.Window.Height)), b.cursor.In(r)
}

func (b *board) draw(sc scene) *image.RGBA {
	whole := image.Rect(0, 0, b.px(b.size.Width), b.px(b.size.Height))
	if b.canvas == nil || b.canvas.Rect != whole {
		b.canvas = image.NewRGBA(whole)
	}
	b.fill(whole, backdrop)
	keys := "Space  pause      .  step a tick      ↑ ↓  faster, slower      "
	if i := slices.IndexFunc(sc.screens, func(s screen) bool { return s.name == b.alone }); i >= 0 {
		sc.screens, keys = sc.screens[i:i+1], keys+"click  all peers"
	} else {
		b.alone, keys = "", keys+"click  one peer"
	}
	top, middle, bottom := whole, whole, whole
	top.Max.Y, bottom.Min.Y = b.px(barHeight), whole.Max.Y-b.px(barHeight)
	middle.Min.Y, middle.Max.Y = top.Max.Y, bottom.Min.Y
	ink := bright
	if sc.paused {
		sc.clock, ink = "paused   "+sc.clock, amber
	}
	b.bar(top, sc.title, bright, sc.clock, ink)
	if sc.played == "" {
		b.bar(bottom, keys, dim, "", dim)
	} else {
		b.bar(bottom, sc.keys, bright, sc.notice, amber)
	}

	b.cells = grid(middle.Inset(b.px(gap)/2), len(sc.screens), image.Pt(cmp.Or(sc.screens[0].width, 4), cmp.Or(sc.screens[0].height, 3)), b.px(captionHeight), b.px(gap))
	b.names, b.shown = b.names[:0], map[string]image.Rectangle{}
	for i, s := range sc.screens {
		b.names = append(b.names, s.name)
		if s.name == sc.played {
			b.fill(b.cells[i].Inset(-b.px(2)), amber)
			b.fill(b.cells[i], backdrop)
		}
		b.screen(b.cells[i], s)
	}
	return b.canvas
}

func (b *board) fill(r image.Rectangle, c color.RGBA) {
	draw.Draw(b.canvas, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// bar writes a text at each end of a strip. The left one gives way.
func (b *board) bar(r image.Rectangle, left string, leftInk color.RGBA, right string, rightInk color.RGBA) {
	b.fill(r, card)
	r.Min.X, r.Max.X = r.Min.X+b.px(gap), r.Max.X-b.px(gap)
	leftPart, rightPart := r, r
	rightPart.Min.X = max(r.Max.X-b.pen.width(right), r.Min.X)
	leftPart.Max.X = rightPart.Min.X - b.px(gap)
	b.pen.write(b.canvas, leftPart, left, leftInk)
	b.pen.write(b.canvas, rightPart, right, rightInk)
}

func (b *board) screen(cell image.Rectangle, s screen) {
	caption, room, ink := cell, cell, dim
	caption.Max.Y = cell.Min.Y + b.px(captionHeight)
	room.Min.Y = caption.Max.Y
	if s.alarm {
		ink = amber
	}
	b.bar(caption, s.name, bright, s.state, ink)
	if picture := s.picture(); picture != nil {
		b.shown[s.name] = centred(fit(picture.Rect.Size(), room.Size()), room)
		b.resizer.Draw(b.canvas, b.shown[s.name], picture)
		return
	}
	b.fill(room, card)
	b.pen.write(b.canvas, centred(image.Pt(min(b.pen.width(s.notice), room.Dx()), room.Dy()), room), s.notice, amber)
}

// picture survives a panic, which would fail a test only because it was watched.
func (s *screen) picture() *image.RGBA {
	defer func() {
		if thrown := recover(); thrown != nil {
			s.notice = fmt.Sprint("drawing its screen panics: ", thrown)
		}
	}()
	if s.source == nil {
		return nil
	}
	frame, err := s.source.Frame(true)
	if err != nil {
		s.notice, _, _ = strings.Cut(err.Error(), ". ")
	}
	return frame.Image
}

// grid gives n cells, each a caption over a picture of that shape, in as many
// columns as make the pictures largest.
func grid(area image.Rectangle, n int, shape image.Point, caption, gap int) (cells []image.Rectangle) {
	var picture, count image.Point
	for columns := 1; columns <= n; columns++ {
		rows := (n + columns - 1) / columns
		if size := fit(shape, image.Pt(area.Dx()/columns-gap, area.Dy()/rows-gap-caption)); size.X > picture.X || columns == 1 {
			picture, count = size, image.Pt(columns, rows)
		}
	}
	pitch := picture.Add(image.Pt(gap, gap+caption))
	corner := centred(image.Pt(pitch.X*count.X-gap, pitch.Y*count.Y-gap), area).Min
	for i := range n {
		at := corner.Add(image.Pt(i%count.X*pitch.X, i/count.X*pitch.Y))
		cells = append(cells, image.Rectangle{at, at.Add(picture).Add(image.Pt(0, caption))})
	}
	return cells
}

// fit is the largest size of a shape within room.
func fit(shape, room image.Point) image.Point {
	width := max(min(room.X, room.Y*shape.X/shape.Y), 0)
	return image.Pt(width, width*shape.Y/shape.X)
}

func centred(size image.Point, in image.Rectangle) image.Rectangle {
	return image.Rectangle{Max: size}.Add(in.Min).Add(in.Size().Sub(size).Div(2))
}
