package paint

import (
	"image"
	"image/color"
	"math/bits"

	"github.com/golang/freetype/raster"
	"golang.org/x/image/math/fixed"
)

// widest is more pixels than any canvas is wide.
const widest = 1 << 16

// A filler gathers the outlines of one shape, and paints the spans that the
// rasterizer makes of them.
type filler struct {
	points []image.Point
	ends   []int           // of each outline, in points
	box    image.Rectangle // the pixels that they may touch

	// A rasterizer takes time for every row that it has, and new bounds cost
	// it its memory, so there is one for each power of two in height.
	rasterizers [32]*raster.Rasterizer
	img         *image.RGBA
	ink         color.NRGBA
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
	// The rasterizer folds the pixels at -1 into those at 0, so it starts further out.
	r, corner := f.rasterizer(f.box.Dy()+1), f.box.Min.Sub(image.Pt(1, 1))
	r.Dx, r.Dy, r.UseNonZeroWinding = corner.X, corner.Y, true
	place := func(p image.Point) fixed.Point26_6 {
		return fixed.Point26_6{X: fixed.Int26_6(p.X - corner.X*Px), Y: fixed.Int26_6(p.Y - corner.Y*Px)}
	}
	start := 0
	for _, end := range f.ends {
		r.Start(place(f.points[end-1]))
		for _, p := range f.points[start:end] {
			r.Add1(place(p))
		}
		start = end
	}
	f.img, f.ink = c.img, ink
	r.Rasterize(f)
	f.points, f.ends, f.box = f.points[:0], f.ends[:0], image.Rectangle{}
}

func (f *filler) rasterizer(height int) *raster.Rasterizer {
	n := bits.Len(uint(height - 1))
	if f.rasterizers[n] == nil {
		f.rasterizers[n] = raster.NewRasterizer(widest, 1<<n)
	}
	f.rasterizers[n].Clear()
	return f.rasterizers[n]
}

// Paint lays the ink on spans, as far as they are in the box.
func (f *filler) Paint(spans []raster.Span, _ bool) {
	colour, strength := word(f.ink), uint32(f.ink.A)
	for _, s := range spans {
		from, to := max(s.X0, f.box.Min.X), min(s.X1, f.box.Max.X)
		if s.Y < f.box.Min.Y || s.Y >= f.box.Max.Y || from >= to {
			continue
		}
		i := f.img.PixOffset(from, s.Y)
		lay(f.img.Pix[i:i+4*(to-from)], colour, (s.Alpha+1)*strength>>16)
	}
}
