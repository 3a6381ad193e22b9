package paint

import (
	"image"
	"image/color"
	"math/bits"

	"github.com/fogleman/gg"
)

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
