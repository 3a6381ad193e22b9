// Package typeface measures and rasterizes the embedded fonts. Layout and
// drawing share it, so what is measured is what is drawn. It is all integers,
// and gives the same pixels on every CPU.
package typeface

import (
	"image"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// Weight is one of the embedded fonts.
type Weight uint8

// The weights.
const (
	Regular Weight = iota
	Bold
	Mono
)

// Ellipsis ends a text that was shortened on purpose.
const Ellipsis = "…"

// A Face is a font at one size. It is safe for concurrent use.
type Face struct {
	weight Weight
	em     fixed.Int26_6

	mu     sync.Mutex
	ascii  [128]*glyph
	others map[rune]*glyph
}

// The caches start again when they are full, which changes no result.
const (
	maxFaces  = 64
	maxGlyphs = 2048
)

type faceKey struct {
	weight Weight
	em     fixed.Int26_6
}

var faces struct {
	sync.Mutex
	all map[faceKey]*Face
}

// At gives the face whose em is size pixels at a scale in thousandths.
func At(w Weight, size, scale int) *Face {
	key := faceKey{w, fixed.Int26_6(size * scale * 64 / 1000)}
	faces.Lock()
	defer faces.Unlock()
	f := faces.all[key]
	if f == nil {
		if faces.all == nil || len(faces.all) >= maxFaces {
			faces.all = map[faceKey]*Face{}
		}
		f = &Face{weight: w, em: key.em}
		faces.all[key] = f
	}
	return f
}

// CapHeight is the height of a capital letter, in pixels.
func (f *Face) CapHeight() int { return (f.em * 185 / 256).Round() }

// Width is how far the pen moves over text, in pixels.
func (f *Face) Width(text string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	var pen fixed.Int26_6
	for _, r := range text {
		pen += f.glyph(r).advance
	}
	return pen.Ceil()
}

// Ink bounds the pixels that text marks, from a pen at 0, 0 on the baseline.
func (f *Face) Ink(text string) image.Rectangle {
	var ink image.Rectangle
	f.Draw(text, func(mask *image.Alpha, x int) { ink = ink.Union(mask.Rect.Add(image.Pt(x, 0))) })
	return ink
}

// Draw hands put each glyph's mask, whose bounds are relative to a pen that
// is x pixels along the baseline.
func (f *Face) Draw(text string, put func(mask *image.Alpha, x int)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var pen fixed.Int26_6
	for _, r := range text {
		g := f.glyph(r)
		put(g.mask(int(pen&63)*phases/64), pen.Floor())
		pen += g.advance
	}
}

// Shorten gives text, or as much of it as fits in width with an ellipsis.
func (f *Face) Shorten(text string, width int) string {
	if f.Width(text) <= width {
		return text
	}
	return strings.TrimRight(text[:f.fit(text, width-f.Width(Ellipsis))], " ") + Ellipsis
}

// Wrap breaks text into lines no wider than width, at spaces where it can.
func (f *Face) Wrap(text string, width int) []string {
	var lines []string
	for text != "" {
		n := f.fit(text, width)
		if n == len(text) {
			return append(lines, text)
		}
		if space := strings.LastIndexByte(text[:n+1], ' '); space > 0 {
			n = space
		} else if n == 0 {
			return append(lines, text) // not one letter fits; Faults reports it
		}
		lines = append(lines, text[:n])
		text = strings.TrimLeft(text[n:], " ")
	}
	return lines
}

// fit is the length in bytes of the longest start of text that fits in width.
func (f *Face) fit(text string, width int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	var pen fixed.Int26_6
	for i, r := range text {
		if pen += f.glyph(r).advance; pen.Ceil() > width {
			return i
		}
	}
	return len(text)
}

// Clean makes someone's text fit to draw on one line: accents are joined to
// their letters, line breaks become spaces, and unseen marks go, as do accents
// that join no letter, which the fonts cannot place.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			return ' '
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Cf, unicode.M):
			return -1
		}
		return r
	}, norm.NFC.String(text))
}
