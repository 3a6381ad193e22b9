package typeface

import (
	"image"
	"sync"

	"github.com/golang/freetype/raster"
	"github.com/golang/freetype/truetype"
	"github.com/hajimehoshi/ebiten/v2/examples/resources/fonts"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/fixed"
)

// The Go fonts have Latin, Greek and Cyrillic. M+ adds kana, some 5,000 Han
// characters and Vietnamese; its package holds only data, none of the engine.
var (
	byWeight = [...]func() *truetype.Font{parsed(goregular.TTF), parsed(gobold.TTF), parsed(gomono.TTF)}
	fallback = parsed(fonts.MPlus1pRegular_ttf)
)

func parsed(ttf []byte) func() *truetype.Font {
	return sync.OnceValue(func() *truetype.Font {
		f, err := truetype.Parse(ttf)
		if err != nil {
			panic("an embedded font does not parse: " + err.Error())
		}
		return f
	})
}

// phases is how many places within a pixel a glyph can start at.
const phases = 2

type glyph struct {
	advance  fixed.Int26_6
	contours [][]truetype.Point // y grows upward
	masks    [phases]*image.Alpha
}

func (f *Face) glyph(r rune) *glyph {
	if int(r) < len(f.ascii) {
		if f.ascii[r] == nil {
			f.ascii[r] = f.load(r)
		}
		return f.ascii[r]
	}
	g := f.others[r]
	if g == nil {
		if f.others == nil || len(f.others) >= maxGlyphs {
			f.others = map[rune]*glyph{}
		}
		g = f.load(r)
		f.others[r] = g
	}
	return g
}

func (f *Face) load(r rune) *glyph {
	ttf := byWeight[f.weight]()
	if ttf.Index(r) == 0 {
		ttf = fallback()
	}
	var buf truetype.GlyphBuf
	if i := ttf.Index(r); i == 0 || buf.Load(ttf, f.em, i, font.HintingNone) != nil {
		return standIn(f.em)
	}
	g, start := &glyph{advance: buf.AdvanceWidth}, 0
	for _, end := range buf.Ends {
		g.contours = append(g.contours, buf.Points[start:end])
		start = end
	}
	return g
}

// standIn is the hollow box for a character that no font has.
func standIn(em fixed.Int26_6) *glyph {
	l, r, top, pen := em/8, em*5/8, em*3/4, em/12
	on := func(x, y fixed.Int26_6) truetype.Point { return truetype.Point{X: x, Y: y, Flags: onCurve} }
	return &glyph{advance: em * 3 / 4, contours: [][]truetype.Point{
		{on(l, 0), on(l, top), on(r, top), on(r, 0)},
		{on(l+pen, pen), on(r-pen, pen), on(r-pen, top-pen), on(l+pen, top-pen)},
	}}
}

const onCurve = 1

func (g *glyph) mask(phase int) *image.Alpha {
	if g.masks[phase] == nil {
		g.masks[phase] = g.rasterize(fixed.Int26_6(phase * 64 / phases))
	}
	return g.masks[phase]
}

func (g *glyph) rasterize(shift fixed.Int26_6) *image.Alpha {
	var box image.Rectangle
	for _, contour := range g.contours {
		for _, p := range contour {
			x, y := (p.X + shift).Floor(), (-p.Y).Floor()
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	r := raster.NewRasterizer(box.Dx(), box.Dy())
	r.UseNonZeroWinding = true
	for _, contour := range g.contours {
		trace(r, contour, fixed.Point26_6{X: shift - fixed.I(box.Min.X), Y: -fixed.I(box.Min.Y)})
	}
	mask := image.NewAlpha(image.Rectangle{Max: box.Size()})
	r.Rasterize(raster.NewAlphaSrcPainter(mask))
	mask.Rect = box
	for i, a := range mask.Pix {
		// Light strokes on a dark ground look thin without some weight in
		// the half tones. Eight levels are plenty, and pack better in a PNG.
		mask.Pix[i] = uint8((int(a) + int(a)*int(255-a)/512 + 18) * 7 / 255 * 255 / 7)
	}
	return mask
}

// trace adds a closed contour. Between two control points there is an implied
// point on the curve, half way.
func trace(r *raster.Rasterizer, contour []truetype.Point, origin fixed.Point26_6) {
	n := len(contour)
	at := func(i int) (fixed.Point26_6, bool) {
		p := contour[i%n]
		return fixed.Point26_6{X: origin.X + p.X, Y: origin.Y - p.Y}, p.Flags&onCurve != 0
	}
	// after is where the outline stands once point i is dealt with.
	after := func(i int) fixed.Point26_6 {
		p, on := at(i)
		next, nextOn := at(i + 1)
		switch {
		case on:
			return p
		case nextOn:
			return next
		}
		return fixed.Point26_6{X: (p.X + next.X) >> 1, Y: (p.Y + next.Y) >> 1}
	}
	if n == 0 {
		return
	}
	r.Start(after(n - 1))
	for i := range n {
		if p, on := at(i); on {
			r.Add1(p)
		} else {
			r.Add2(p, after(i))
		}
	}
}
