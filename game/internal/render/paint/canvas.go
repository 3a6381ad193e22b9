// Package paint draws shapes, sprites and text with the same pixels on every
// CPU. Geometry is in integers, and gg gets only straight lines that are
// already in place, since its curves and transforms round differently where
// there is a fused multiply-add.
package paint

import (
	"encoding/binary"
	"image"
	"image/color"
	"math/bits"

	"github.com/fogleman/gg"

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
	for _, side := range Border(r, r.Inset(width)) {
		c.Rect(side, ink)
	}
}

// Border cuts what lies round a hole in r into four rectangles.
func Border(r, hole image.Rectangle) [4]image.Rectangle {
	return [...]image.Rectangle{
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, hole.Min.Y), image.Rect(r.Min.X, hole.Max.Y, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y), image.Rect(hole.Max.X, hole.Min.Y, r.Max.X, hole.Max.Y),
	}
}

// word gives the pixel that is ink at full strength.
func word(ink color.NRGBA) uint32 {
	return uint32(ink.R) | uint32(ink.G)<<8 | uint32(ink.B)<<16 | 0xFF<<24
}

// lanes has a 16-bit lane for each channel, so one product scales all four.
const lanes = 0x00FF00FF00FF00FF

func spread(pixel uint32) uint64 { return (uint64(pixel) | uint64(pixel)<<24) & lanes }

// gather makes a pixel of the lanes' high bytes.
func gather(sum uint64) uint32 {
	sum = sum >> 8 & lanes
	return uint32(sum | sum>>24)
}

// Blend goes from the pixel a to b as part goes from 0 to 256.
func Blend(a, b, part uint32) uint32 {
	return gather(spread(a)*uint64(256-part) + spread(b)*uint64(part))
}

// over lays a colour on one pixel, with a cover from 0 to 255.
func over(px []byte, colour, cover uint32) {
	binary.LittleEndian.PutUint32(px, Blend(binary.LittleEndian.Uint32(px), colour, cover+cover>>7))
}

// span lays ink on a run of pixels.
func span(row []byte, ink color.NRGBA) { lay(row, word(ink), uint32(ink.A)) }

// lay is over for a run of pixels, which it takes in pairs.
func lay(row []byte, colour, cover uint32) {
	pair, part := uint64(colour)<<32|uint64(colour), uint64(cover+cover>>7)
	if cover == 255 {
		for ; len(row) >= 8; row = row[8:] {
			binary.LittleEndian.PutUint64(row, pair)
		}
	}
	even, odd := pair&lanes*part, pair>>8&lanes*part
	for ; len(row) >= 8; row = row[8:] {
		under := binary.LittleEndian.Uint64(row)
		binary.LittleEndian.PutUint64(row, (under&lanes*(256-part)+even)>>8&lanes|(under>>8&lanes*(256-part)+odd)&^lanes)
	}
	if len(row) >= 4 {
		over(row, colour, cover)
	}
}

func div255(v uint32) uint8 { return uint8((v + 127) * 32897 >> 23) }

// Text draws a line of text from a pen on its baseline.
func (c *Canvas) Text(face *typeface.Face, pen image.Point, text string, ink color.NRGBA) {
	colour, strength := spread(word(ink)), uint32(ink.A)
	face.Draw(text, func(mask *image.Alpha, x int) {
		at := pen.Add(image.Pt(x, 0))
		r := mask.Rect.Add(at).Intersect(c.clip)
		to, from := c.img.PixOffset(r.Min.X, r.Min.Y), mask.PixOffset(r.Min.X-at.X, r.Min.Y-at.Y)
		for range r.Dy() {
			stencil(c.img.Pix[to:], mask.Pix[from:from+r.Dx()], colour, strength)
			to, from = to+c.img.Stride, from+mask.Stride
		}
	})
}

// stencil lays a spread colour through a row of a glyph.
func stencil(row, mask []byte, colour uint64, strength uint32) {
	for i, a := range mask {
		if a == 0 {
			continue
		}
		px, cover := row[4*i:4*i+4:4*i+4], uint64(div255(uint32(a)*strength))
		cover += cover >> 7
		binary.LittleEndian.PutUint32(px, gather(spread(binary.LittleEndian.Uint32(px))*(256-cover)+colour*cover))
	}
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

// widest is more pixels than any canvas is wide.
const widest = 1 << 16

// A filler gathers the outlines of one shape, and has gg fill them.
//
// A fill costs gg time for every row of its context, so there is a context for
// each power of two in height. All draw on view, which is moved over the
// shape's own pixels. That also clips at no cost, where gg's clip is a mask.
type filler struct {
	points   []image.Point
	ends     []int           // of each outline, in points
	box      image.Rectangle // the pixels that they may touch
	view     image.RGBA
	contexts [32]*gg.Context
}

// outline adds a closed outline to the shape that fill draws next.
func (c *Canvas) outline(points ...image.Point) {
	least, most := points[0], points[0]
	for _, p := range points[1:] {
		least = image.Pt(min(least.X, p.X), min(least.Y, p.Y))
		most = image.Pt(max(most.X, p.X), max(most.Y, p.Y))
	}
	box := image.Rect(least.X>>6, least.Y>>6, most.X>>6+1, most.Y>>6+1).Intersect(c.clip)
	if f := c.filler; !box.Empty() {
		f.points, f.box = append(f.points, points...), f.box.Union(box)
		f.ends = append(f.ends, len(f.points))
	}
}

func (c *Canvas) fill(ink color.NRGBA) {
	f := c.filler
	if f.box.Empty() {
		return
	}
	// gg folds the pixels at -1 into those at 0, so the view starts further in.
	corner := f.box.Min.Sub(image.Pt(1, 1))
	dc := f.context(f.box.Dy() + 1)
	f.view = image.RGBA{Pix: c.img.Pix[c.img.PixOffset(f.box.Min.X, f.box.Min.Y):], Stride: c.img.Stride, Rect: f.box.Sub(corner)}
	origin, start := corner.Mul(Px), 0
	for _, end := range f.ends {
		for _, p := range f.points[start:end] {
			dc.LineTo(float64(p.X-origin.X)/Px, float64(p.Y-origin.Y)/Px)
		}
		dc.NewSubPath()
		start = end
	}
	dc.SetColor(ink)
	dc.Fill()
	f.points, f.ends, f.box = f.points[:0], f.ends[:0], image.Rectangle{}
}

func (f *filler) context(height int) *gg.Context {
	n := bits.Len(uint(height))
	if f.contexts[n] == nil {
		f.view = image.RGBA{Rect: image.Rect(0, 0, widest, 1<<n)}
		f.contexts[n] = gg.NewContextForRGBA(&f.view)
	}
	return f.contexts[n]
}
