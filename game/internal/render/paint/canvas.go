// Package paint draws shapes, sprites and text with the same pixels on every
// CPU. Geometry is in integers, and gg gets only straight lines that are
// already in place, since its curves and transforms round differently where
// there is a fused multiply-add.
package paint

import (
	"encoding/binary"
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud/typeface"
)

// Px is how many units of a shape's geometry make a pixel.
const Px = 64

// A Canvas draws into one rectangle of an image, in that image's coordinates.
type Canvas struct {
	img    *image.RGBA
	clip   image.Rectangle
	filler *filler
}

// On gives a canvas that draws only within clip.
func On(img *image.RGBA, clip image.Rectangle) *Canvas {
	return &Canvas{img: img, clip: clip.Intersect(img.Rect), filler: new(filler)}
}

// Within gives a canvas for a part of this one.
func (c *Canvas) Within(clip image.Rectangle) *Canvas {
	return &Canvas{img: c.img, clip: clip.Intersect(c.clip), filler: c.filler}
}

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
		} else {
			span(row, ink)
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

// word gives the pixel that is ink at full strength.
func word(ink color.NRGBA) uint32 {
	return uint32(ink.R) | uint32(ink.G)<<8 | uint32(ink.B)<<16 | 0xFF<<24
}

// Blend goes from the pixel a to b as part goes from 0 to 256, two channels at a time.
func Blend(a, b, part uint32) uint32 {
	const even = 0x00FF00FF
	low := (a&even*(256-part) + b&even*part) >> 8 & even
	return low | (a>>8&even*(256-part)+b>>8&even*part)&^even
}

// over lays a colour on one pixel, with a cover from 0 to 255.
func over(px []byte, colour, cover uint32) {
	binary.LittleEndian.PutUint32(px, Blend(binary.LittleEndian.Uint32(px), colour, cover+cover>>7))
}

// span lays ink on a run of pixels.
func span(row []byte, ink color.NRGBA) {
	colour := word(ink)
	if ink.A == 255 {
		for ; len(row) >= 4; row = row[4:] {
			binary.LittleEndian.PutUint32(row, colour)
		}
	}
	for ; len(row) >= 4; row = row[4:] {
		over(row, colour, uint32(ink.A))
	}
}

func div255(v uint32) uint8 { return uint8((v + 127) * 32897 >> 23) }

// Text draws a line of text from a pen on its baseline.
func (c *Canvas) Text(face *typeface.Face, pen image.Point, text string, ink color.NRGBA) {
	colour := word(ink)
	face.Draw(text, func(mask *image.Alpha, x int) {
		at := pen.Add(image.Pt(x, 0))
		r := mask.Rect.Add(at).Intersect(c.clip)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			row := c.Row(r.Min.X, r.Max.X, y)
			for i, a := range mask.Pix[mask.PixOffset(r.Min.X-at.X, y-at.Y):][:r.Dx()] {
				if a != 0 {
					over(row[4*i:], colour, uint32(div255(uint32(a)*uint32(ink.A))))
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
