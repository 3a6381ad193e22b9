// Package imagediff reads PNGs and compares pictures, exactly or as an eye would.
package imagediff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"strings"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// The limits on a PNG.
const (
	maxImagePixels = 50_000_000
	maxFileBytes   = 256 << 20
)

// Picture is an image in straight (not premultiplied) RGBA, with its origin at 0, 0.
type Picture struct {
	*image.NRGBA
	// low holds the less significant bytes of a 16-bit image, laid out as Pix.
	low []byte
}

// From converts img. The result may share img's pixels.
func From(img image.Image) *Picture {
	bounds := image.Rectangle{Max: img.Bounds().Size()}
	switch img := img.(type) {
	case *image.NRGBA:
		return &Picture{NRGBA: &image.NRGBA{Pix: img.Pix, Stride: img.Stride, Rect: bounds}}
	case *image.RGBA:
		if img.Opaque() {
			return &Picture{NRGBA: &image.NRGBA{Pix: img.Pix, Stride: img.Stride, Rect: bounds}}
		}
	}
	p := &Picture{NRGBA: image.NewNRGBA(bounds)}
	switch img.(type) {
	case *image.NRGBA64, *image.RGBA64, *image.Gray16:
		p.low = make([]byte, len(p.Pix))
	}
	origin := img.Bounds().Min
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			for i, v := range unpremultiplied(img.At(origin.X+x, origin.Y+y)) {
				p.Pix[y*p.Stride+4*x+i] = byte(v >> 8)
				if p.low != nil {
					p.low[y*p.Stride+4*x+i] = byte(v)
				}
			}
		}
	}
	return p
}

// unpremultiplied avoids the round trip through premultiplied colour where it can,
// since that loses the colour of faint pixels.
func unpremultiplied(c color.Color) [4]uint16 {
	if c, ok := c.(color.NRGBA); ok {
		return [4]uint16{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
	}
	n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return [4]uint16{n.R, n.G, n.B, n.A}
}

// Clone returns an 8-bit copy that shares nothing with p.
func (p *Picture) Clone() *Picture {
	c := &Picture{NRGBA: image.NewNRGBA(p.Rect)}
	for y := range p.Rect.Dy() {
		copy(c.Pix[y*c.Stride:], p.row(y, p.Rect.Dx()))
	}
	return c
}

func (p *Picture) row(y, width int) []byte { return p.Pix[y*p.Stride:][:4*width] }

// PNG encodes the picture.
func (p *Picture) PNG() ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, p.NRGBA)
	return out.Bytes(), err
}

// Open reads the PNG at path, and returns the file's bytes too.
func Open(path string) (*Picture, []byte, error) {
	data, err := wholefile.Read(path, maxFileBytes)
	if err != nil {
		return nil, nil, err
	}
	p, err := decode(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, data, nil
}

// signature is how every PNG starts.
const signature = "\x89PNG\r\n\x1a\n"

var errTruncated = errors.New("the PNG is cut off (truncated): the file ends before the picture does")

// decode reads a PNG, and says why when data is not one.
func decode(data []byte) (*Picture, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	img, err := png.Decode(bytes.NewReader(data))
	switch {
	case err == nil:
		return From(img), nil
	case errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Contains(data, []byte("IEND")):
		return nil, errTruncated
	}
	return nil, fmt.Errorf("the PNG is damaged: %s", strings.TrimPrefix(err.Error(), "png: "))
}

func checkHeader(data []byte) error {
	const sizeAt = 16
	switch head := string(data[:min(len(data), 64)]); {
	case head == "":
		return errors.New("the file is empty, not a PNG")
	case strings.HasPrefix(head, "version https://git-lfs"):
		return errors.New("a Git LFS pointer, not a PNG; run `git lfs pull`")
	case strings.HasPrefix(head, "\x89PNG\n"), strings.HasPrefix(head, "\x89PNG\r\n\x1a\r"), strings.HasPrefix(head, "\x89PNG\r\r"):
		return errors.New("the PNG's line endings were converted; mark *.png as binary in .gitattributes and check it out again")
	case !strings.HasPrefix(head, signature[:min(len(head), len(signature))]):
		return errors.New("not a PNG")
	case len(head) < sizeAt+8:
		return errTruncated
	case head[sizeAt-4:sizeAt] != "IHDR":
		return errors.New("the PNG is damaged: it has no header")
	}
	w, h := uint64(binary.BigEndian.Uint32(data[sizeAt:])), uint64(binary.BigEndian.Uint32(data[sizeAt+4:]))
	if max(w*h, w, h) > maxImagePixels {
		return fmt.Errorf("too large: its header claims %d x %d pixels, and the limit is %d million pixels", w, h, maxImagePixels/1_000_000)
	}
	return nil
}
