package viewer

import (
	"image"
	"image/color"
	"sort"
	"strings"
	"sync"

	"github.com/golang/freetype/truetype"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/fixed"
)

var typeface = sync.OnceValue(func() *truetype.Font {
	f, err := truetype.Parse(goregular.TTF)
	if err != nil {
		panic(err) // the font is built in
	}
	return f
})

// A pen writes single lines.
type pen struct {
	face font.Face
	size int
}

func (p *pen) setSize(pixels int) {
	if pixels != p.size {
		p.face, p.size = truetype.NewFace(typeface(), &truetype.Options{Size: float64(pixels)}), pixels
	}
}

func (p *pen) width(text string) int { return font.MeasureString(p.face, text).Ceil() }

// write starts at the left of r, halfway down, and shortens what does not fit.
func (p *pen) write(dst *image.RGBA, r image.Rectangle, text string, ink color.RGBA) {
	text = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text)
	if p.width(text) > r.Dx() {
		letters := []rune(text)
		tooMany := sort.Search(len(letters), func(n int) bool { return p.width(string(letters[:n])+"…") > r.Dx() })
		text = string(letters[:max(tooMany-1, 0)]) + "…"
	}
	d := font.Drawer{Dst: dst.SubImage(r).(*image.RGBA), Src: image.NewUniform(ink), Face: p.face,
		Dot: fixed.P(r.Min.X, (r.Min.Y+r.Max.Y+p.size*3/4)/2)}
	d.DrawString(text)
}
