// This file is added to Ebitengine's internal/ui. It puts off all that is drawn, and drops
// what is painted over before anyone has seen it. In most games that is nearly every frame.
//
// Strokes run when the game reads pixels back, when they have lasted for a while, and in the copy of the
// process that a look makes. So nothing here depends on whether the lab looks.

package ui

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/hajimehoshi/ebiten/v2/internal/atlas"
	"github.com/hajimehoshi/ebiten/v2/internal/graphics"
	"github.com/hajimehoshi/ebiten/v2/internal/graphicsdriver"
	"github.com/hajimehoshi/ebiten/v2/internal/mipmap"
)

const (
	// A stroke that has lasted for a whole period runs, since each look would run it again. A period ends early at simMostBytes.
	simPeriodFrames = 64
	simMostBytes    = 32 << 20
	simLeastBytes   = 256 << 10 // worth pruning
	simStrokeBytes  = 320
	simMostCovers   = 64
)

type (
	simSources = [graphics.ShaderSrcImageCount]*Image
	simRegions = [graphics.ShaderSrcImageCount]image.Rectangle
)

// A simTarget stands for an image in strokes, which so do not keep it from being garbage.
type simTarget struct {
	image  weak.Pointer[Image]
	mipmap *mipmap.Mipmap
	born   int // the period
	// odd says that Ebitengine may panic at it, which must come at the game's own call.
	odd bool
	// waiting counts the strokes on it.
	waiting int
	// covered has the parts whose pixels do not matter, at the stroke that prune has come to in that pass.
	covered []image.Rectangle
	pass    int
	bounds  image.Rectangle
	ink     simInk
}

type simKind uint8

const (
	simTriangles simKind = iota
	simPixels
	simDots // each is x and y in words, and a pixel
	simDeallocation
)

// A simStroke is one change to an image, or a run of like ones.
type simStroke struct {
	kind simKind
	// covers says that nothing of what was in the region shows after it.
	covers, skipsMipmaps, dropped bool
	blend                         graphicsdriver.Blend
	dst                           *simTarget
	srcs                          [graphics.ShaderSrcImageCount]*simTarget
	shader                        *Shader
	region                        image.Rectangle
	srcRegions                    simRegions
	// These count what it has in the list's arrays. Its words are its uniforms, and then its indices.
	floats, words, uniforms, bytes, texts int
}

type simStrokes struct {
	sync.Mutex
	strokes []simStroke
	floats  []float32
	words   []uint32
	bytes   []byte
	texts   []simWord

	old                           int // how many are from before this period
	period, frames, pass, pruneAt int
	ran                           bool // Ebitengine has commands to send
	presenting                    bool // the window is half drawn
	onlyText                      bool // strokes are followed, but not drawn
}

var simList simStrokes

func (i *Image) simTarget() *simTarget {
	if i.sim == nil {
		i.sim = &simTarget{image: weak.Make(i), mipmap: i.mipmap, born: simList.period, bounds: image.Rect(0, 0, i.width, i.height), odd: max(i.width, i.height) >= simMaxImageSize}
	}
	return i.sim
}

func (l *simStrokes) add(s *simStroke) *simStroke {
	s.dst.waiting++
	l.strokes = append(l.strokes, *s)
	return &l.strokes[len(l.strokes)-1]
}

// last gives the newest stroke, if it is of that kind and on that image.
func (l *simStrokes) last(kind simKind, dst *simTarget) *simStroke {
	if n := len(l.strokes) - 1; n >= 0 && l.strokes[n].dst == dst && l.strokes[n].kind == kind {
		return &l.strokes[n]
	}
	return nil
}

func (i *Image) simDraw(covers bool, srcs *simSources, vertices []float32, indices []uint32, blend graphicsdriver.Blend, region image.Rectangle, srcRegions *simRegions, shader *Shader, uniforms []uint32, skipsMipmaps bool) {
	var from [graphics.ShaderSrcImageCount]*simTarget
	l, dst := &simList, i.simTarget()
	odd := dst.odd || len(indices) == 0
	for n, src := range srcs {
		if src != nil {
			from[n] = src.simTarget()
			odd = odd || from[n].odd || src == i || src.imageType == atlas.ImageTypeScreen
		}
	}
	if odd {
		l.settle(nil)
		i.drawTriangles(*srcs, vertices, indices, blend, region, *srcRegions, shader, uniforms, skipsMipmaps)
		return
	}
	if i.modifyCallback != nil {
		i.modifyCallback()
	}
	l.Lock()
	l.presenting = l.presenting || i.imageType == atlas.ImageTypeScreen
	s := l.last(simTriangles, dst)
	if s == nil || s.srcs != from || covers || !skipsMipmaps || !s.skipsMipmaps || s.uniforms+len(uniforms) > 0 ||
		s.shader != shader || s.blend != blend || s.region != region || s.srcRegions != *srcRegions {
		s = l.add(&simStroke{
			covers: covers, skipsMipmaps: skipsMipmaps, blend: blend, dst: dst, srcs: from, shader: shader,
			region: region, srcRegions: *srcRegions, words: len(uniforms), uniforms: len(uniforms),
		})
		l.words = append(l.words, uniforms...)
	}
	first, words := uint32(s.floats/graphics.VertexFloatCount), l.words
	for _, index := range indices {
		words = append(words, first+index)
	}
	l.floats, l.words = append(l.floats, vertices...), words
	s.floats, s.words = s.floats+len(vertices), s.words+len(indices)
	if len(dst.ink.waiting) > 0 {
		l.hand(s, vertices)
	}
	l.Unlock()
}

func (i *Image) simWrite(pixels []byte, region image.Rectangle) {
	if i.modifyCallback != nil {
		i.modifyCallback()
	}
	l, dst := &simList, i.simTarget()
	if dst.odd || len(pixels) != 4*region.Dx()*region.Dy() {
		l.settle(nil)
		i.mipmap.WritePixels(pixels, region)
		return
	}
	l.Lock()
	defer l.Unlock()
	if l.bytes = append(l.bytes, pixels...); len(pixels) != 4 {
		l.add(&simStroke{kind: simPixels, covers: true, dst: dst, region: region, bytes: len(pixels)})
		return
	}
	s := l.last(simDots, dst)
	if s == nil {
		s = l.add(&simStroke{kind: simDots, dst: dst})
	}
	l.words = append(l.words, uint32(region.Min.X), uint32(region.Min.Y))
	s.region, s.words, s.bytes = s.region.Union(region), s.words+2, s.bytes+4
}

func (i *Image) simDeallocate() {
	simList.Lock()
	defer simList.Unlock()
	simList.add(&simStroke{kind: simDeallocation, covers: true, dst: i.simTarget(), region: image.Rect(0, 0, i.width, i.height)})
}

// settle brings an image up to date, or all of them if it is nil.
func (l *simStrokes) settle(i *Image) {
	l.Lock()
	defer l.Unlock()
	if l.ran = true; i == nil || i.simTarget().waiting > 0 {
		l.prune()
		l.run(len(l.strokes))
	}
}

// endFrame reports whether there are commands to send.
func (l *simStrokes) endFrame() (ran bool) {
	l.Lock()
	defer l.Unlock()
	l.frames++
	if l.size() > l.pruneAt || l.frames == simPeriodFrames {
		l.prune()
	}
	if l.frames == simPeriodFrames || l.size() > simMostBytes {
		// Some games make a new image for each frame, and leave it to the collector.
		if slices.ContainsFunc(l.strokes[:l.old], func(s simStroke) bool { return s.kind != simDeallocation && s.dst.born >= l.period-1 }) {
			runtime.GC()
			l.prune()
		}
		l.run(l.old)
		l.old, l.period, l.frames = len(l.strokes), l.period+1, 0
	}
	ran, l.ran = l.ran, false
	return ran
}

func (l *simStrokes) size() int {
	return simStrokeBytes*len(l.strokes) + 4*(len(l.floats)+len(l.words)) + len(l.bytes)
}

// prune goes from the newest stroke to the oldest, and drops those that no image would show.
func (l *simStrokes) prune() {
	l.pass++
	for n := len(l.strokes) - 1; n >= 0; n-- {
		s := &l.strokes[n]
		t := s.dst
		if t.pass != l.pass {
			if t.pass, t.covered = l.pass, t.covered[:0]; t.image.Value() == nil {
				t.covered = append(t.covered, image.Rect(0, 0, simMaxImageSize, simMaxImageSize))
			}
		}
		if s.dropped = slices.ContainsFunc(t.covered, s.region.In); s.dropped {
			continue
		}
		if s.covers {
			if t.covered = slices.DeleteFunc(t.covered, func(r image.Rectangle) bool { return r.In(s.region) }); len(t.covered) < simMostCovers {
				t.covered = append(t.covered, s.region)
			}
		}
		for _, src := range s.srcs {
			if src != nil {
				src.pass, src.covered = l.pass, src.covered[:0]
			}
		}
	}
	l.compact()
}

// run gives the oldest strokes to Ebitengine.
func (l *simStrokes) run(count int) {
	floats, words, bytes, texts := l.floats, l.words, l.bytes, l.texts
	for n := range count {
		s := &l.strokes[n]
		s.follow(floats[:s.floats], words[s.uniforms:s.words], bytes[:s.bytes], texts[:s.texts])
		if !l.onlyText {
			s.run(floats[:s.floats], words[:s.words], bytes[:s.bytes])
		}
		floats, words, bytes, texts = floats[s.floats:], words[s.words:], bytes[s.bytes:], texts[s.texts:]
		s.dropped, l.ran = true, true
	}
	if l.compact(); cap(l.bytes) > simMostBytes && len(l.bytes) < cap(l.bytes)/8 {
		l.bytes = slices.Clone(l.bytes) // the game has loaded its pictures
	}
}

func (s *simStroke) run(floats []float32, words []uint32, bytes []byte) {
	switch dst := s.dst.mipmap; s.kind {
	case simTriangles:
		var srcs [graphics.ShaderSrcImageCount]*mipmap.Mipmap
		for n, src := range s.srcs {
			if src != nil {
				srcs[n] = src.mipmap
			}
		}
		dst.DrawTriangles(srcs, floats, words[s.uniforms:], s.blend, s.region, s.srcRegions, s.shader.shader, words[:s.uniforms], s.skipsMipmaps)
	case simPixels:
		dst.WritePixels(bytes, s.region)
	case simDots:
		for ; len(words) > 0; words, bytes = words[2:], bytes[4:] {
			x, y := int(words[0]), int(words[1])
			dst.WritePixels(bytes[:4], image.Rect(x, y, x+1, y+1))
		}
	case simDeallocation:
		dst.Deallocate()
	}
}

// A simMover closes the gaps in one of the list's arrays.
type simMover[T any] struct {
	all      []T
	from, to int
}

func (m *simMover[T]) pass(n int, dropped bool) {
	if !dropped {
		if m.from != m.to {
			copy(m.all[m.to:], m.all[m.from:m.from+n])
		}
		m.to += n
	}
	m.from += n
}

func (l *simStrokes) compact() {
	floats, words, bytes := simMover[float32]{all: l.floats}, simMover[uint32]{all: l.words}, simMover[byte]{all: l.bytes}
	texts := simMover[simWord]{all: l.texts}
	kept, old := 0, l.old
	for n := range l.strokes {
		s := &l.strokes[n]
		floats.pass(s.floats, s.dropped)
		words.pass(s.words, s.dropped)
		bytes.pass(s.bytes, s.dropped)
		texts.pass(s.texts, s.dropped)
		if !s.dropped {
			l.strokes[kept] = *s
			kept++
		} else if s.dst.waiting--; n < old {
			l.old--
		}
	}
	clear(l.strokes[kept:])
	l.strokes, l.floats, l.words, l.bytes = l.strokes[:kept], l.floats[:floats.to], l.words[:words.to], l.bytes[:bytes.to]
	l.texts = l.texts[:texts.to]
	l.pruneAt = min(3*l.size(), l.size()+simMostBytes) + simLeastBytes
}
