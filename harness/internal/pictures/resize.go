// Package pictures makes frames small enough to show many of them: resized, as JPEGs, or as a film.
package pictures

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"

	"golang.org/x/image/draw"
)

// A Resizer draws frames at another size. The library's quick filter reads four
// pixels for each that it writes, which turns text to noise below half size, and
// its good one is too slow for sixteen screens. So a frame is first halved
// until the quick one will do.
type Resizer struct{ scratch []byte }

// Draw fills r with src.
func (z *Resizer) Draw(dst *image.RGBA, r image.Rectangle, src *image.RGBA) {
	if r.Empty() {
		return
	}
	for src.Rect.Dx() >= 2*r.Dx() && src.Rect.Dy() >= 2*r.Dy() {
		src = z.halve(src)
	}
	draw.ApproxBiLinear.Scale(dst, r, src, src.Rect, draw.Src, nil)
}

// JPEG encodes src, halved until no side is over the limit.
func (z *Resizer) JPEG(src *image.RGBA, limit int) ([]byte, error) {
	for max(src.Rect.Dx(), src.Rect.Dy()) > limit && min(src.Rect.Dx(), src.Rect.Dy()) > 1 {
		src = z.halve(src)
	}
	var out bytes.Buffer
	err := jpeg.Encode(&out, src, &jpeg.Options{Quality: 80})
	return out.Bytes(), err
}

// halve may be given its own result, since it writes no pixel that it has yet to read.
func (z *Resizer) halve(src *image.RGBA) *image.RGBA {
	w, h := src.Rect.Dx()/2, src.Rect.Dy()/2
	if len(z.scratch) < 4*w*h {
		z.scratch = make([]byte, 4*w*h)
	}
	for y := range h {
		upper, lower, out := src.Pix[2*y*src.Stride:], src.Pix[(2*y+1)*src.Stride:], z.scratch[4*w*y:]
		for x := range w {
			pair := mean(binary.LittleEndian.Uint64(upper[8*x:]), binary.LittleEndian.Uint64(lower[8*x:]))
			binary.LittleEndian.PutUint32(out[4*x:], uint32(mean(pair, pair>>32)))
		}
	}
	return &image.RGBA{Pix: z.scratch, Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}
}

// mean averages each of eight bytes with its fellow.
func mean(a, b uint64) uint64 { return a&b + (a^b)&0xFEFEFEFEFEFEFEFE>>1 }
