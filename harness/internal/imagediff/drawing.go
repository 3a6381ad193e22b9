package imagediff

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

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
