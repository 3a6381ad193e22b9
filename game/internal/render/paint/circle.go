package paint

import (
	"image"
	"image/color"
)

// Whole circles are most of a frame's shapes. Shading them by their distance
// from the centre is several times faster than filling a polygon.

// Disc fills a circle.
func (c *Canvas) Disc(centre image.Point, radius int, ink color.NRGBA) {
	if radius > 0 {
		c.annulus(centre, -Px, radius, ink)
	}
}

// Ring draws a circle's rim.
func (c *Canvas) Ring(centre image.Point, radius, width int, ink color.NRGBA) {
	if radius > 0 {
		c.annulus(centre, radius-width/2, radius+width/2, ink)
	}
}

func (c *Canvas) annulus(centre image.Point, inner, outer int, ink color.NRGBA) {
	r, colour := around(centre, outer+Px/2).Intersect(c.clip), word(ink)
	if r.Empty() || ink.A == 0 {
		return
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, dy := c.Row(r.Min.X, r.Max.X, y), y*Px+Px/2-centre.Y
		// chord gives the pixels of the row whose middles are within a radius.
		chord := func(radius int) (from, to int) {
			half := 0
			if radius > 0 {
				half = Root(radius*radius - dy*dy)
			}
			pixel := func(x int) int { return max(0, min((x+Px/2)>>6-r.Min.X, r.Dx())) }
			return pixel(centre.X - half), pixel(centre.X + half)
		}
		shade := func(from, to int) {
			for x := from; x < to; x++ {
				dx := (r.Min.X+x)*Px + Px/2 - centre.X
				past := Root(dx*dx+dy*dy) - Px/2
				// Eight levels of cover are plenty, and pack better in a PNG.
				if cover := (max(0, min(outer-past, Px)) - max(0, min(inner-past, Px)) + 4) >> 3; cover > 0 {
					over(row[4*x:], colour, uint32(cover)*uint32(ink.A)>>3)
				}
			}
		}
		from, to := chord(outer + Px/2)
		if inner > -Px/2 {
			holeFrom, holeTo := chord(inner - Px/2)
			shade(from, holeFrom)
			shade(holeTo, to)
			continue
		}
		solidFrom, solidTo := chord(outer - Px/2)
		shade(from, solidFrom)
		span(row[4*solidFrom:4*solidTo], ink)
		shade(solidTo, to)
	}
}

// Glow draws a soft spot that has ink's strength in the middle and none at its rim.
func (c *Canvas) Glow(centre image.Point, radius int, ink color.NRGBA) {
	if radius <= 0 {
		return
	}
	r, r2, colour := around(centre, radius).Intersect(c.clip), radius*radius, word(ink)
	per := 1 << 48 / r2
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, dy := c.Row(r.Min.X, r.Max.X, y), y*Px+Px/2-centre.Y
		for x := r.Min.X; x < r.Max.X; x++ {
			dx := x*Px + Px/2 - centre.X
			k := uint32(max(r2-dx*dx-dy*dy, 0) * per >> 40)
			if cover := k * k * uint32(ink.A) >> 16 &^ 7; cover > 0 {
				over(row[4*(x-r.Min.X):], colour, cover)
			}
		}
	}
}
