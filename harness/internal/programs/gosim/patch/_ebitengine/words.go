// This file is added to Ebitengine's internal/ui. It knows which words each image shows.
//
// A word rides on the stroke of one of its glyphs, and is dropped with it. Only a stroke that runs is followed:
// it carries its source's words along, and hides those that it paints over. Nothing here takes a lock,
// reads the clock or makes a map, any of which would move the game's turns.

package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2/internal/graphics"
	"github.com/hajimehoshi/ebiten/v2/internal/graphicsdriver"
)

const (
	// simMostWords bounds an image's words. The oldest go first.
	simMostWords = 4096
	// simFaint is the alpha below which nothing shows.
	simFaint = 0.02
)

// simProbes are points within a word's box. It is hidden once each has been painted over.
var simProbes = [...]simPoint{{0.5, 0.5}, {0.1, 0.15}, {0.9, 0.15}, {0.1, 0.85}, {0.9, 0.85}}

type simPoint struct{ x, y float32 }

func (p simPoint) in(r image.Rectangle) bool {
	return p.x >= float32(r.Min.X) && p.x < float32(r.Max.X) && p.y >= float32(r.Min.Y) && p.y < float32(r.Max.Y)
}

// A SimMatrix is the two rows of an affine map.
type SimMatrix [6]float32

func (m *SimMatrix) point(p simPoint) simPoint {
	return simPoint{m[0]*p.x + m[1]*p.y + m[2], m[3]*p.x + m[4]*p.y + m[5]}
}

type simBox struct{ min, max simPoint }

func (b simBox) at(share simPoint) simPoint {
	return simPoint{b.min.x + share.x*(b.max.x-b.min.x), b.min.y + share.y*(b.max.y-b.min.y)}
}

func (b simBox) middle() simPoint { return b.at(simProbes[0]) }

func (b simBox) with(p simPoint) simBox {
	return simBox{simPoint{min(b.min.x, p.x), min(b.min.y, p.y)}, simPoint{max(b.max.x, p.x), max(b.max.y, p.y)}}
}

func (b simBox) mapped(m *SimMatrix) simBox {
	first := m.point(b.min)
	return simBox{first, first}.with(m.point(b.max)).with(m.point(simPoint{b.min.x, b.max.y})).with(m.point(simPoint{b.max.x, b.min.y}))
}

type simWord struct {
	text string
	box  simBox
	// line is shared by the words of one line of one call, and order counts along it. A lone glyph has neither.
	line, order int
	// hidden has a bit for each of the simProbes.
	hidden uint8
}

// simWritten counts the bytes of all texts, and so numbers their lines and words.
var simWritten = 1

// A SimPen gathers the letters of one text into words.
type SimPen struct {
	// Latin1 says that its font draws nothing for other letters.
	Latin1 bool

	on       *simTarget
	text     string
	matrix   SimMatrix
	base     int
	from, to int // the word so far
	box      simBox
}

// SimPen begins a text.
func (i *Image) SimPen(text string, m SimMatrix) SimPen {
	simWritten += len(text)
	return SimPen{on: i.simTarget(), text: text, matrix: m, base: simWritten - len(text)}
}

// Letter takes the glyph for some bytes of the text. Glyphs may come from right to left.
func (p *SimPen) Letter(from, to int, left, top, right, bottom float64) {
	if p.on == nil || from < 0 || from >= to || to > len(p.text) {
		return
	}
	first, _ := utf8.DecodeRuneInString(p.text[from:])
	if from > p.to || to < p.from || unicode.IsSpace(first) {
		p.Lift()
	}
	if unicode.IsSpace(first) {
		return
	}
	corner := simPoint{float32(left), float32(top)}
	if p.from == p.to {
		p.from, p.to, p.box = from, to, simBox{corner, corner}
	}
	p.from, p.to, p.box = min(p.from, from), max(p.to, to), p.box.with(corner).with(simPoint{float32(right), float32(bottom)})
}

// Rune is Letter for a text that is drawn as it is laid out. It ends a word before its last glyph is drawn.
func (p *SimPen) Rune(at int, left, top, width, height float64) {
	if p.on == nil {
		return
	}
	_, size := utf8.DecodeRuneInString(p.text[at:])
	p.Letter(at, at+size, left, top, left+width, top+height)
	if next, size := utf8.DecodeRuneInString(p.text[at+size:]); size == 0 || unicode.IsSpace(next) || p.Latin1 && next > unicode.MaxLatin1 {
		p.Lift()
	}
}

// Lift ends a word. The next stroke on the image takes it.
func (p *SimPen) Lift() {
	if p.from < p.to && len(p.on.ink.waiting) < simMostWords {
		line := strings.LastIndexByte(p.text[:p.from], '\n') + 1
		p.on.ink.waiting = append(p.on.ink.waiting, simWord{text: p.text[p.from:p.to], box: p.box.mapped(&p.matrix), line: p.base + line, order: p.from})
	}
	p.to = p.from
}

// SimGlyph keeps the image from hiding words.
func (i *Image) SimGlyph() { i.simTarget().ink.isGlyph = true }

// SimLetter has the image show one letter for good.
func (i *Image) SimLetter(text string, left, top, right, bottom float64) {
	i.SimGlyph()
	i.simTarget().ink.letter[0] = simWord{text: text, box: simBox{simPoint{float32(left), float32(top)}, simPoint{float32(right), float32(bottom)}}}
}

// simInk is what is known of an image, as of the last stroke that was followed.
type simInk struct {
	waiting, words []simWord
	letter         [1]simWord
	isGlyph        bool
	// Its pixels are opaque within solid, but for those that have a bit in holes.
	solid image.Rectangle
	holes []byte
}

// hand gives the waiting words to the stroke that is being added.
func (l *simStrokes) hand(s *simStroke, vertices []float32) {
	ink := &s.dst.ink
	if !s.covers && simAlpha(vertices) >= simFaint {
		l.texts, s.texts = append(l.texts, ink.waiting...), s.texts+len(ink.waiting)
	}
	ink.waiting = ink.waiting[:0]
}

func simAlpha(vertex []float32) float32 { return vertex[7] }

// follow does to the words what the stroke does to the pixels.
func (s *simStroke) follow(floats []float32, indices []uint32, pixels []byte, texts []simWord) {
	ink := &s.dst.ink
	if s.covers {
		ink.words = slices.DeleteFunc(ink.words, func(w simWord) bool { return w.box.middle().in(s.region) })
	}
	switch {
	case s.kind == simPixels || s.kind == simDots && len(pixels) == 4:
		ink.load(s.region, pixels)
	case s.kind != simTriangles:
		ink.solid = image.Rectangle{}
	case s.covers && simAlpha(floats) >= 1:
		if ink.holes != nil || !s.region.In(ink.solid) {
			ink.solid, ink.holes = s.region, nil
		}
	case s.covers:
		ink.solid = image.Rectangle{}
	default:
		if s.blend != graphicsdriver.BlendSourceOver {
			ink.solid = image.Rectangle{}
		}
		s.hide(floats, indices)
		s.carry(floats, indices)
	}
	for _, w := range texts {
		ink.add(w, s.region)
	}
}

func (ink *simInk) load(region image.Rectangle, pixels []byte) {
	if ink.isGlyph {
		return
	}
	ink.solid, ink.holes = region, nil
	for n := range len(pixels) / 4 {
		if pixels[4*n+3] != 0xff {
			if ink.holes == nil {
				ink.holes = make([]byte, len(pixels)/32+1)
			}
			ink.holes[n/8] |= 1 << (n % 8)
		}
	}
}

func (ink *simInk) opaque(p simPoint) bool {
	n := (int(p.y)-ink.solid.Min.Y)*ink.solid.Dx() + int(p.x) - ink.solid.Min.X
	return p.in(ink.solid) && (ink.holes == nil || ink.holes[n/8]>>(n%8)&1 == 0)
}

func (ink *simInk) add(w simWord, region image.Rectangle) {
	if !w.box.middle().in(region) || w.box.min.y == w.box.max.y {
		return
	}
	if n := slices.IndexFunc(ink.words, func(old simWord) bool { return old.box == w.box && old.text == w.text }); n >= 0 {
		ink.words = slices.Delete(ink.words, n, n+1)
	} else if len(ink.words) == simMostWords {
		ink.words = slices.Delete(ink.words, 0, simMostWords/2)
	}
	ink.words = append(ink.words, w)
}

// A simTriangle has the vertices of one. Each starts with its place in the destination, and then that in the source.
type simTriangle [3][]float32

const simInDst, simInSrc = 0, 2

func simTriangleOf(floats []float32, indices []uint32) (t simTriangle) {
	for n := range t {
		t[n] = floats[int(indices[n])*graphics.VertexFloatCount:]
	}
	return t
}

func (t *simTriangle) alpha() (least, most float32) {
	a, b, c := simAlpha(t[0]), simAlpha(t[1]), simAlpha(t[2])
	return min(a, b, c), max(a, b, c)
}

// weights maps a point on one side to how far it is toward the second corner and the third.
func (t *simTriangle) weights(side int) (m SimMatrix, ok bool) {
	x, y := t[0][side], t[0][side+1]
	a, b, c, d := t[1][side]-x, t[2][side]-x, t[1][side+1]-y, t[2][side+1]-y
	det := a*d - b*c
	return SimMatrix{d / det, -b / det, (b*y - d*x) / det, -c / det, a / det, (c*x - a*y) / det}, det != 0
}

func simInside(weights *SimMatrix, p simPoint) bool {
	const slack = 1e-4
	w := weights.point(p)
	return w.x >= -slack && w.y >= -slack && w.x+w.y <= 1+slack
}

// onto continues the weights to the other side.
func (t *simTriangle) onto(side int, w *SimMatrix) (m SimMatrix) {
	for row := range 2 {
		origin := t[0][side+row]
		u, v := t[1][side+row]-origin, t[2][side+row]-origin
		m[3*row], m[3*row+1], m[3*row+2] = u*w[0]+v*w[3], u*w[1]+v*w[4], u*w[2]+v*w[5]+origin
	}
	return m
}

// plain says that the stroke has no shader of the game's, which could do anything with its colours.
func (s *simStroke) plain() bool {
	return s.shader == NearestFilterShader || s.shader == LinearFilterShader
}

func (s *simStroke) hide(floats []float32, indices []uint32) {
	ink, erases := &s.dst.ink, s.blend == graphicsdriver.BlendCopy || s.blend == graphicsdriver.BlendClear
	paints := s.plain() && s.blend == graphicsdriver.BlendSourceOver && s.srcs[0] != nil && !s.srcs[0].ink.isGlyph && !s.srcs[0].ink.solid.Empty()
	for ; len(indices) >= 3 && len(ink.words) > 0 && (erases || paints); indices = indices[3:] {
		t := simTriangleOf(floats, indices)
		weights, ok := t.weights(simInDst)
		if least, _ := t.alpha(); !ok || !erases && least < 1-simFaint {
			continue
		}
		toSource, corner := t.onto(simInSrc, &weights), simPoint{t[0][0], t[0][1]}
		bounds := simBox{corner, corner}.with(simPoint{t[1][0], t[1][1]}).with(simPoint{t[2][0], t[2][1]})
		for n := range ink.words {
			w := &ink.words[n]
			if w.box.min.x > bounds.max.x || w.box.max.x < bounds.min.x || w.box.min.y > bounds.max.y || w.box.max.y < bounds.min.y {
				continue
			}
			for bit, probe := range simProbes {
				if p := w.box.at(probe); !p.in(s.dst.bounds) || p.in(s.region) && simInside(&weights, p) && (erases || s.srcs[0].ink.opaque(toSource.point(p))) {
					w.hidden |= 1 << bit
				}
			}
		}
	}
	ink.words = slices.DeleteFunc(ink.words, func(w simWord) bool { return w.hidden == 1<<len(simProbes)-1 })
}

func (s *simStroke) carry(floats []float32, indices []uint32) {
	if s.srcs[0] == nil || s.blend == graphicsdriver.BlendClear {
		return
	}
	words := s.srcs[0].ink.words
	isLetter := s.srcs[0].ink.letter[0].text != ""
	if isLetter {
		words = s.srcs[0].ink.letter[:]
	}
	for ; len(indices) >= 3 && len(words) > 0; indices = indices[3:] {
		t := simTriangleOf(floats, indices)
		weights, ok := t.weights(simInSrc)
		if _, most := t.alpha(); !ok || s.plain() && most < simFaint {
			continue
		}
		toDst := t.onto(simInDst, &weights)
		for _, w := range words {
			if isLetter || simInside(&weights, w.box.middle()) {
				w.box = w.box.mapped(&toDst)
				s.dst.ink.add(w, s.region)
			}
		}
	}
}

// simTextOf lists the words of an image, one to a line, after an empty one.
func simTextOf(i *Image) string {
	out := []byte("\n")
	if i != nil {
		for _, w := range i.simTarget().ink.words {
			out = fmt.Appendf(out, "%d %d %g %g %g %g %q\n", w.line, w.order, w.box.min.x, w.box.min.y, w.box.max.x, w.box.max.y, w.text)
		}
	}
	return string(out)
}
