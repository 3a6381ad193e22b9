package paint

import (
	"image"
	"image/color"
)

// Polygon fills the outline through points.
func (c *Canvas) Polygon(ink color.NRGBA, points ...image.Point) {
	c.outline(points...)
	c.fill(ink)
}

// sides is how many straight pieces make a turn look round at a radius.
func sides(radius int) int { return min(8+Root(max(radius, 0))*3/4, 240) }

// curve appends the points of an arc, with both its ends.
func curve(to []image.Point, centre image.Point, radius, from, sweep int) []image.Point {
	n := 1 + sides(radius)*max(sweep, -sweep)/Turn
	for i := 0; i <= n; i++ {
		to = append(to, Polar(centre, radius, from+sweep*i/n))
	}
	return to
}

func (c *Canvas) band(centre image.Point, radius, width, from, sweep int) {
	var room [48]image.Point
	outer := curve(room[:0], centre, radius+width/2, from, sweep)
	c.outline(curve(outer, centre, max(radius-width/2, 0), from+sweep, -sweep)...)
}

// Arc draws a part of a ring, clockwise from an angle.
func (c *Canvas) Arc(centre image.Point, radius, width, from, sweep int, ink color.NRGBA) {
	if sweep > 0 && radius > 0 && c.Touches(centre, radius+width) {
		c.band(centre, radius, width, from, min(sweep, Turn))
		c.fill(ink)
	}
}

// DashedRing draws a circle's rim in dashes that start about pitch apart.
func (c *Canvas) DashedRing(centre image.Point, radius, width, pitch int, ink color.NRGBA) {
	if radius <= 0 || !c.Touches(centre, radius+width) {
		return
	}
	n := max(8, min(radius*Turn/1000/max(pitch, 1)/4*4, 720))
	for i := range n {
		if from := Turn * i / n; c.Touches(Polar(centre, radius, from), radius*7/n+width) {
			c.band(centre, radius, width, from-Turn*3/10/n, Turn*6/10/n)
		}
	}
	c.fill(ink)
}

func (c *Canvas) stroke(a, b image.Point, width int) {
	d := b.Sub(a)
	if length := Length(d); length > 0 {
		side := image.Pt(-d.Y, d.X).Mul(width).Div(2 * length)
		c.outline(a.Add(side), b.Add(side), b.Sub(side), a.Sub(side))
	}
}

// Line draws a line through points.
func (c *Canvas) Line(width int, ink color.NRGBA, points ...image.Point) {
	for i := 1; i < len(points); i++ {
		c.stroke(points[i-1], points[i], width)
	}
	c.fill(ink)
}

// DashedLine draws a line through points, with a dash every pitch from the first.
func (c *Canvas) DashedLine(width, pitch int, ink color.NRGBA, points ...image.Point) {
	start := 0 // of the next dash, along this leg
	for i := 1; i < len(points); i++ {
		a, d := points[i-1], points[i].Sub(points[i-1])
		length := Length(d)
		if length == 0 {
			continue
		}
		for ; start < length; start += pitch {
			from, to := max(start, 0), min(start+pitch/2, length)
			c.stroke(a.Add(d.Mul(from).Div(length)), a.Add(d.Mul(to).Div(length)), width)
		}
		if start -= length; start > pitch/2 {
			start -= pitch // a dash goes on round the corner
		}
	}
	c.fill(ink)
}

// RoundRect fills r with its corners rounded to a radius, both in pixels.
func (c *Canvas) RoundRect(r image.Rectangle, radius int, ink color.NRGBA) {
	radius = min(radius, r.Dx()/2, r.Dy()/2)
	if radius <= 0 {
		c.Rect(r, ink)
		return
	}
	c.Rect(image.Rect(r.Min.X, r.Min.Y+radius, r.Max.X, r.Max.Y-radius), ink)
	left, right := (r.Min.X+radius)*Px, (r.Max.X-radius)*Px
	top, bottom := (r.Min.Y+radius)*Px, (r.Max.Y-radius)*Px
	var room [48]image.Point
	edge := func(a, b image.Point, from int) {
		c.outline(curve(curve(room[:0], a, radius*Px, from, Turn/4), b, radius*Px, from+Turn/4, Turn/4)...)
	}
	edge(image.Pt(left, top), image.Pt(right, top), Turn/2)
	c.fill(ink)
	edge(image.Pt(right, bottom), image.Pt(left, bottom), 0)
	c.fill(ink)
}

// Corners rounds the canvas's own corners off, to a radius in pixels.
func (c *Canvas) Corners(radius int, ink color.NRGBA) {
	in, out := c.clip.Inset(radius), c.clip
	for i, at := range [...][2]image.Point{
		{in.Max, out.Max}, {{in.Min.X, in.Max.Y}, {out.Min.X, out.Max.Y}},
		{in.Min, out.Min}, {{in.Max.X, in.Min.Y}, {out.Max.X, out.Min.Y}},
	} {
		var room [48]image.Point
		c.outline(curve(append(room[:0], at[1].Mul(Px)), at[0].Mul(Px), radius*Px, i*Turn/4, Turn/4)...)
		c.fill(ink)
	}
}
