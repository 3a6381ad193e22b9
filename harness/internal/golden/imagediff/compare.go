package imagediff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// Options loosen a comparison. The zero value is exact.
type Options struct {
	// Threshold, above 0 and up to 1, is how far apart two colours may look.
	// It also leaves out anti-aliasing.
	Threshold float64
	// MaxPixels is how many pixels may differ.
	MaxPixels int
	// Ignore holds the areas that are not compared.
	Ignore []image.Rectangle
}

// Validate checks the ranges.
func (o Options) Validate() error {
	if !(o.Threshold >= 0 && o.Threshold <= 1) {
		return fmt.Errorf("the threshold must be from 0 to 1, not %v", o.Threshold)
	}
	if o.MaxPixels < 0 {
		return errors.New("the number of pixels that may differ cannot be negative")
	}
	return nil
}

// A verdict is a byte, so that package bytes can search a row of them.
type verdict = byte

const (
	same verdict = iota
	tolerated
	changed
)

// Result is the outcome of a comparison.
type Result struct {
	// Pixels counts those that differ, and those that only one picture has.
	Pixels int
	// Tolerated counts those that the threshold let pass.
	Tolerated int
	// Differs is set by different sizes, or by more Pixels than are allowed.
	Differs bool

	a, b     *Picture
	overlap  image.Rectangle
	verdicts []verdict // one for each pixel of the overlap; nil if all are the same
}

// Compare compares b with a. Two fully transparent pixels are equal.
func Compare(a, b *Picture, o Options) *Result {
	r := &Result{a: a, b: b, overlap: a.Rect.Intersect(b.Rect)}
	w, deep := r.overlap.Dx(), a.low != nil || b.low != nil
	limit := distanceLimit(o.Threshold)
	for y := range r.overlap.Dy() {
		rowA, rowB := a.row(y, w), b.row(y, w)
		if !deep && bytes.Equal(rowA, rowB) {
			continue
		}
		for x := range w {
			pa, pb := pixelAt(rowA, 4*x), pixelAt(rowB, 4*x)
			if pa == pb && (!deep || a.lowAt(x, y) == b.lowAt(x, y)) {
				continue
			}
			at := image.Pt(x, y)
			switch {
			case (pa|pb).alpha() == 0 && (a.lowAt(x, y)|b.lowAt(x, y)).alpha() == 0:
			case slices.ContainsFunc(o.Ignore, at.In):
			case o.Threshold > 0 && looksAlike(a, b, at, limit):
				r.Tolerated++
				r.mark(at, tolerated)
			default:
				r.Pixels++
				r.mark(at, changed)
			}
		}
	}
	for _, extra := range r.outside() {
		r.Pixels += area(extra)
	}
	r.Differs = a.Rect != b.Rect || r.Pixels > o.MaxPixels
	return r
}

func (r *Result) mark(at image.Point, v verdict) {
	if r.verdicts == nil {
		r.verdicts = make([]verdict, area(r.overlap))
	}
	r.verdicts[at.Y*r.overlap.Dx()+at.X] = v
}

// outside lists the areas that only one of the pictures covers.
func (r *Result) outside() []image.Rectangle {
	var out []image.Rectangle
	w, h := r.overlap.Dx(), r.overlap.Dy()
	for _, size := range []image.Point{r.a.Rect.Max, r.b.Rect.Max} {
		out = append(out, image.Rect(w, 0, size.X, size.Y), image.Rect(0, h, w, size.Y))
	}
	return slices.DeleteFunc(out, image.Rectangle.Empty)
}

// eachChanged visits the changed pixels of the overlap that lie within box.
func (r *Result) eachChanged(box image.Rectangle, visit func(x, y int)) {
	if r.verdicts == nil {
		return
	}
	box = box.Intersect(r.overlap)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := r.verdicts[y*r.overlap.Dx():][box.Min.X:box.Max.X]
		if bytes.IndexByte(row, changed) < 0 {
			continue
		}
		for i, v := range row {
			if v == changed {
				visit(box.Min.X+i, y)
			}
		}
	}
}

// Within counts the changed pixels in box that both pictures have.
func (r *Result) Within(box image.Rectangle) (n int) {
	r.eachChanged(box, func(int, int) { n++ })
	return n
}

// String says how much differs: "412 pixels differ (0.046%)".
func (r *Result) String() string {
	verb := "differ"
	if r.Pixels == 1 {
		verb = "differs"
	}
	count := result.Count(r.Pixels, "pixel") + " " + verb
	if a, b := r.a.Rect.Max, r.b.Rect.Max; a != b {
		return fmt.Sprintf("the size %d x %d became %d x %d, and %s", a.X, a.Y, b.X, b.Y, count)
	}
	if share := 100 * float64(r.Pixels) / float64(area(r.overlap)); share >= 0.01 {
		return fmt.Sprintf("%s (%.2f%%)", count, share)
	}
	return count
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// pixel holds red in its lowest byte and alpha in its highest.
type pixel uint32

func pixelAt(pix []byte, offset int) pixel { return pixel(binary.LittleEndian.Uint32(pix[offset:])) }

func (p pixel) alpha() int64 { return int64(p >> 24) }

func (p *Picture) at(at image.Point) pixel { return pixelAt(p.Pix, at.Y*p.Stride+4*at.X) }

// lowAt widens an 8-bit sample as PNG does, by repeating it.
func (p *Picture) lowAt(x, y int) pixel {
	if p.low == nil {
		return p.at(image.Pt(x, y))
	}
	return pixelAt(p.low, y*p.Stride+4*x)
}

// The drawing has a palette, which encodes several times quicker than RGB. Its
// first entries are for a pixel in neither picture, and for the two verdicts.
const (
	firstGrey = changed + 1
	greys     = 16
)

func drawingPalette() color.Palette {
	palette := color.Palette{color.NRGBA{}, tolerated: color.NRGBA{R: 255, G: 200, A: 255}, changed: color.NRGBA{R: 255, A: 255}}
	for i := range greys {
		palette = append(palette, color.Gray{Y: uint8(255 - 6*(greys-1-i))})
	}
	return palette
}

// PNG draws the comparison: changed pixels in red and tolerated ones in yellow,
// over a pale copy of the first picture.
func (r *Result) PNG() ([]byte, error) {
	canvas := r.a.Rect.Union(r.b.Rect)
	if area(canvas) > maxImagePixels { // a wide strip against a tall one
		canvas = r.b.Rect
	}
	img := image.NewPaletted(canvas, drawingPalette())
	for _, extra := range r.outside() {
		draw.Draw(img, extra, image.NewUniform(img.Palette[changed]), image.Point{}, draw.Src)
	}
	w := r.overlap.Dx()
	for y := range r.overlap.Dy() {
		from, to := r.a.row(y, w), img.Pix[y*img.Stride:][:w]
		for x := range to {
			to[x] = firstGrey + pixelAt(from, 4*x).grey()
			if r.verdicts != nil && r.verdicts[y*w+x] != same {
				to[x] = r.verdicts[y*w+x]
			}
		}
	}
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, img)
	return out.Bytes(), err
}

// grey is the pixel's brightness over white, from 0 to greys-1.
func (p pixel) grey() byte {
	dark := ^p
	darkness := (77*(dark&0xff) + 150*(dark>>8&0xff) + 29*(dark>>16&0xff)) * (p >> 24)
	return greys - 1 - byte(darkness/(1<<24/greys))
}
