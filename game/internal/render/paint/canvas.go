// Package paint draws shapes, sprites and text with the same pixels on every
// CPU. Geometry is in integers, and gg gets only straight lines that are
// already in place, since its curves and transforms round differently where
// there is a fused multiply-add.
package paint

import (
	"image"
	"image/color"

	"github.com/fogleman/gg"

	"github.com/treadlab/treadlab/game/internal/hud/typeface"
)

// Px is how many units of a shape's geometry make a pixel.
const Px = 64

// A Canvas draws into one rectangle of an image, in that image's coordinates.
type Canvas struct {
	img  *image.RGBA
	clip image.Rectangle
	gg   *gg.Context
}

// On gives a canvas that draws only within clip.
func On(img *image.RGBA, clip image.Rectangle) *Canvas {
	return &Canvas{img: img, clip: clip.Intersect(img.Rect)}
}

// Within gives a canvas for a part of this one.
func (c *Canvas) Within(clip image.Rectangle) *Canvas { return On(c.img, clip.Intersect(c.clip)) }

// Row gives the bytes of the pixels from x0 up to x1 on a row.
func (c *Canvas) Row(x0, x1, y int) []byte {
	i := c.img.PixOffset(x0, y)
	return c.img.Pix[i : i+4*(x1-x0)]
}

// Bounds is what the canvas may draw on.
func (c *Canvas) Bounds() image.Rectangle { return c.clip }

// Rect fills whole pixels.
func (c *Canvas) Rect(r image.Rectangle, ink color.NRGBA) {
	if r = r.Intersect(c.clip); r.Empty() {
		return
	}
	first := c.Row(r.Min.X, r.Max.X, r.Min.Y)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.Row(r.Min.X, r.Max.X, y)
		if ink.A == 255 && y > r.Min.Y {
			copy(row, first)
			continue
		}
		for i := 0; i < len(row); i += 4 {
			over(row[i:], ink, uint32(ink.A))
		}
	}
}

// Frame draws the inner edge of r, width pixels wide.
func (c *Canvas) Frame(r image.Rectangle, width int, ink color.NRGBA) {
	in := r.Inset(width)
	c.Rect(image.Rect(r.Min.X, r.Min.Y, r.Max.X, in.Min.Y), ink)
	c.Rect(image.Rect(r.Min.X, in.Max.Y, r.Max.X, r.Max.Y), ink)
	c.Rect(image.Rect(r.Min.X, in.Min.Y, in.Min.X, in.Max.Y), ink)
	c.Rect(image.Rect(in.Max.X, in.Min.Y, r.Max.X, in.Max.Y), ink)
}

// over lays ink on one pixel, with a cover from 0 to 255.
func over(px []byte, ink color.NRGBA, cover uint32) {
	px, rest := px[:4], 255-cover
	px[0] = div255(uint32(px[0])*rest + uint32(ink.R)*cover)
	px[1] = div255(uint32(px[1])*rest + uint32(ink.G)*cover)
	px[2] = div255(uint32(px[2])*rest + uint32(ink.B)*cover)
	px[3] = div255(uint32(px[3])*rest + 255*cover)
}

func div255(v uint32) uint8 { return uint8((v + 127) * 32897 >> 23) }

// Text draws a line of text from a pen on its baseline.
func (c *Canvas) Text(face *typeface.Face, pen image.Point, text string, ink color.NRGBA) {
	face.Draw(text, func(mask *image.Alpha, x int) {
		at := pen.Add(image.Pt(x, 0))
		r := mask.Rect.Add(at).Intersect(c.clip)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := c.Row(r.Min.X, r.Max.X, y)
			for i, a := range mask.Pix[mask.PixOffset(r.Min.X-at.X, y-at.Y):][:r.Dx()] {
				if a != 0 {
					over(row[4*i:], ink, uint32(div255(uint32(a)*uint32(ink.A))))
				}
			}
		}
	})
}

// Sprite lays an image on the canvas, with the image's origin at a pixel.
func (c *Canvas) Sprite(sprite *image.RGBA, at image.Point) {
	r := sprite.Rect.Add(at).Intersect(c.clip)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		to, from := c.Row(r.Min.X, r.Max.X, y), sprite.Pix[sprite.PixOffset(r.Min.X-at.X, y-at.Y):]
		for i := 0; i < len(to); i += 4 {
			s, d := from[i:i+4], to[i:i+4]
			if rest := 255 - uint32(s[3]); rest == 0 {
				copy(d, s)
			} else if rest < 255 {
				for k := range 4 {
					d[k] = s[k] + div255(uint32(d[k])*rest)
				}
			}
		}
	}
}

// Glow draws a soft spot that has ink's strength in the middle and none at its rim.
func (c *Canvas) Glow(centre image.Point, radius int, ink color.NRGBA) {
	if radius <= 0 {
		return
	}
	r, r2 := around(centre, radius).Intersect(c.clip), radius*radius
	per := 1 << 48 / r2
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, dy := c.Row(r.Min.X, r.Max.X, y), y*Px+Px/2-centre.Y
		for x := r.Min.X; x < r.Max.X; x++ {
			dx := x*Px + Px/2 - centre.X
			if left := r2 - dx*dx - dy*dy; left > 0 {
				k := uint32(left * per >> 40)
				over(row[4*(x-r.Min.X):], ink, k*k*uint32(ink.A)>>16)
			}
		}
	}
}

// Touches reports whether anything within radius of centre could show.
func (c *Canvas) Touches(centre image.Point, radius int) bool {
	return around(centre, radius).Overlaps(c.clip)
}

// around gives the pixels within radius of centre.
func around(centre image.Point, radius int) image.Rectangle {
	return image.Rect((centre.X-radius)>>6, (centre.Y-radius)>>6, (centre.X+radius)>>6+1, (centre.Y+radius)>>6+1)
}

// Mix goes from a to b as part goes from 0 to 256.
func Mix(a, b color.NRGBA, part int) color.NRGBA {
	part = max(0, min(part, 256))
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(256-part) + int(b)*part) >> 8) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)}
}

// Fade scales ink's strength by part, from 0 to 256.
func Fade(ink color.NRGBA, part int) color.NRGBA {
	ink.A = uint8(int(ink.A) * max(0, min(part, 256)) >> 8)
	return ink
}
