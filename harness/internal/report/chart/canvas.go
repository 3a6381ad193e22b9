// Package chart draws the pictures of an experiment: heatmaps, shares, and figures against a parameter.
package chart

import (
	"image/color"
	"math"
	"sort"
	"strconv"
	"sync"

	"github.com/fogleman/gg"
	"github.com/golang/freetype/truetype"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	margin = 24.0
	// headingHeight is the room that a Heading takes.
	headingHeight       = 92.0
	titleSize, textSize = 25.0, 18.0
)

var (
	ink   = color.RGBA{28, 33, 40, 255}
	muted = color.RGBA{92, 102, 115, 255}
	faint = color.RGBA{221, 225, 231, 255}
	// series are told apart by people who are colour-blind too.
	series = [MaxLines]color.RGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {40, 40, 40, 255}, {140, 140, 140, 255},
	}
)

var typeface = sync.OnceValue(func() *truetype.Font {
	f, err := truetype.Parse(goregular.TTF)
	if err != nil {
		panic(err) // the font is built in
	}
	return f
})

func face(size float64) font.Face {
	return truetype.NewFace(typeface(), &truetype.Options{Size: size, GlyphCacheEntries: 128})
}

// A Heading stands over a picture. Each part is one line.
type Heading struct{ Title, Subtitle string }

type canvas struct{ *gg.Context }

func newCanvas(width, height float64, h Heading) canvas {
	c := canvas{gg.NewContext(int(width), int(height))}
	c.SetColor(color.White)
	c.Clear()
	c.SetFontFace(face(titleSize))
	c.text(c.fit(result.OneLine(h.Title), width-2*margin), margin, 32, left, ink)
	c.SetFontFace(face(textSize))
	c.text(c.fit(result.OneLine(h.Subtitle), width-2*margin), margin, 62, left, muted)
	return c
}

// An anchor is the part of a text that stands at its place.
type anchor float64

const left, centre, right anchor = 0, 0.5, 1

// text has y halfway down its letters.
func (c canvas) text(s string, x, y float64, a anchor, colour color.Color) {
	c.SetColor(colour)
	c.DrawString(s, math.Round(x-float64(a)*c.width(s)), math.Round(y+0.35*textSize))
}

func (c canvas) width(s string) float64 {
	w, _ := c.MeasureString(s)
	return w
}

// fit shortens a text that is wider than the room.
func (c canvas) fit(s string, room float64) string {
	if c.width(s) <= room {
		return s
	}
	letters := []rune(s)
	tooMany := sort.Search(len(letters), func(n int) bool { return c.width(string(letters[:n])+"…") > room })
	return string(letters[:max(tooMany-1, 0)]) + "…"
}

func (c canvas) line(x1, y1, x2, y2, width float64, colour color.Color) {
	c.SetColor(colour)
	c.SetLineWidth(width)
	c.DrawLine(x1, y1, x2, y2)
	c.Stroke()
}

// An axis puts the values from low to high on the pixels from first to last.
type axis struct{ low, high, first, last float64 }

func (a axis) at(v float64) float64 { return a.first + (v-a.low)/(a.high-a.low)*(a.last-a.first) }

// ticks gives about so many round values on the axis.
func (a axis) ticks(about int) (values []float64) {
	step := stats.RoundStep((a.high - a.low) / float64(about))
	for i := range about + 2 {
		if v := (math.Ceil(a.low/step-1e-9) + float64(i)) * step; v <= a.high+step*1e-9 {
			values = append(values, v)
		}
	}
	return values
}

func number(v float64) string {
	if v == 0 {
		return "0" // and not -0
	}
	return strconv.FormatFloat(v, 'g', 8, 64)
}
