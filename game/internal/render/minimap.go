package render

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/ground"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// minimap draws all that the seat knows into a square, with the camera's frame.
func (sc *scene) minimap(square image.Rectangle) {
	c, v, side := sc.Within(square), sc.View, square.Dx()
	const span = int(sim.MapSize * sim.OneTile)
	at := func(p sim.Point) image.Point {
		return square.Min.Mul(paint.Px).Add(image.Pt(int(p.X), int(p.Y)).Mul(side * paint.Px).Div(span))
	}
	pixel := func(p sim.Point) image.Point { return at(p).Div(paint.Px) }
	block := func(p sim.Point, size int, fill color.NRGBA) {
		n := sc.pixels(size)
		r := image.Rect(0, 0, n, n).Add(pixel(p)).Sub(image.Pt(n/2, n/2))
		c.Rect(r.Inset(-sc.pixels(1)), paint.Fade(ink, 200))
		c.Rect(r, fill)
	}
	ground.Chart(c, sc.Map, v)
	for _, p := range v.Pads {
		c.Ring(at(p), sc.pen(20), sc.pen(9), hud.Dim)
	}
	for _, b := range v.Pillboxes {
		fill := sc.Livery(b.Owner).Colour
		if b.Health <= 0 {
			fill = steel
		} else if b.Owner == sim.NoSeat {
			fill = darker(hud.Red, 50)
		}
		block(b.At.Centre(), 2, fill)
	}
	for _, d := range v.Depots {
		block(d.At.Centre(), 5, sc.Livery(d.Owner).Colour)
	}
	for _, m := range v.Mines {
		c.Disc(at(m.At.Centre()), sc.pen(8), ink)
	}
	for _, d := range v.Drones {
		c.Disc(at(d.At), sc.pen(13), lighter(sc.Livery(d.Owner).Colour, 90))
	}
	for _, t := range v.Tanks {
		if t.Wreck {
			c.Disc(at(t.At), sc.pen(22), ember)
			continue
		}
		rim := ink
		if t.Seat == v.Seat {
			rim = white
		}
		c.Disc(at(t.At), sc.pen(40), rim)
		c.Disc(at(t.At), sc.pen(27), sc.Livery(t.Seat).Colour)
	}
	seen := image.Rectangle{Min: pixel(sc.cam.Under(sc.cam.Rect.Min, 1)), Max: pixel(sc.cam.Under(sc.cam.Rect.Max, 1))}
	c.Frame(seen.Intersect(square), sc.pixels(1), paint.Fade(white, 200))
	c.Corners(sc.pixels(3), hud.Card)
}
