package pictures

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"slices"
	"time"
)

// FilmGap is the time between two frames of a film.
const FilmGap = 100 * time.Millisecond

// filmSide is the longest side that a film may have.
const filmSide = 800

// A Film is an animated GIF in the making. Its size comes from its first frame.
type Film struct {
	Size    image.Point
	resizer Resizer
	last    *image.RGBA
	gif     gif.GIF
}

// Add takes the next frame. It keeps only the pixels that changed, so each frame's 255 colours go to those.
func (f *Film) Add(src *image.RGBA) {
	if f.last == nil {
		side := max(src.Rect.Dx(), src.Rect.Dy(), filmSide)
		f.Size = image.Pt(max(src.Rect.Dx()*filmSide/side, 1), max(src.Rect.Dy()*filmSide/side, 1))
		f.last = image.NewRGBA(image.Rectangle{Max: f.Size})
	}
	now := image.NewRGBA(f.last.Rect)
	f.resizer.Draw(now, now.Rect, src)
	shades := make([]shade, 1<<15)
	changed := func(visit func(at int, s *shade, rgb []byte)) {
		for i := 0; i < len(now.Pix); i += 4 {
			if p := now.Pix[i : i+4]; f.gif.Image == nil || [4]byte(p) != [4]byte(f.last.Pix[i:]) {
				visit(i/4, &shades[int(p[0]>>3)<<10|int(p[1]>>3)<<5|int(p[2]>>3)], p)
			}
		}
	}
	changed(func(_ int, s *shade, rgb []byte) {
		s.pixels, s.r, s.g, s.b = s.pixels+1, s.r+int(rgb[0]), s.g+int(rgb[1]), s.b+int(rgb[2])
	})
	frame := image.NewPaletted(now.Rect, paletteFor(shades))
	changed(func(at int, s *shade, _ []byte) { frame.Pix[at] = s.index })
	f.last, f.gif.Image, f.gif.Delay = now, append(f.gif.Image, frame), append(f.gif.Delay, int(FilmGap/(10*time.Millisecond)))
}

// GIF encodes the film, which loops.
func (f *Film) GIF() ([]byte, error) {
	var out bytes.Buffer
	err := gif.EncodeAll(&out, &f.gif)
	return out.Bytes(), err
}

// A shade sums up the pixels whose colours agree in the top five bits.
type shade struct {
	pixels, r, g, b int
	index           uint8
}

func (s *shade) distance(to *shade) int {
	r, g, b := s.r-to.r, s.g-to.g, s.b-to.b
	return r*r + g*g + b*b
}

// paletteFor gives every shade its index. The commonest come first, and one that is near
// an earlier one shares its colour, so a few bright pixels keep theirs. Index 0 is transparent.
func paletteFor(shades []shade) color.Palette {
	var used, chosen []*shade
	for i := range shades {
		if s := &shades[i]; s.pixels > 0 {
			s.r, s.g, s.b = s.r/s.pixels, s.g/s.pixels, s.b/s.pixels
			used = append(used, s)
		}
	}
	slices.SortStableFunc(used, func(a, b *shade) int { return cmp.Compare(b.pixels, a.pixels) })
	for near := 16; near == 16 || len(chosen) > 255; near *= 2 {
		chosen = chosen[:0]
		for _, s := range used {
			if len(chosen) <= 255 && !slices.ContainsFunc(chosen, func(c *shade) bool { return s.distance(c) < near }) {
				chosen = append(chosen, s)
			}
		}
	}
	palette := color.Palette{color.RGBA{}}
	for _, c := range chosen {
		c.index = uint8(len(palette))
		palette = append(palette, color.RGBA{uint8(c.r), uint8(c.g), uint8(c.b), 255})
	}
	for _, s := range used {
		s.index = slices.MinFunc(chosen, func(a, b *shade) int { return s.distance(a) - s.distance(b) }).index
	}
	return palette
}
