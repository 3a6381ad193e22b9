package sight

import (
	"context"
	"fmt"
	"image"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

const (
	// Tesseract must be so sure of a line, and surer of one that has under three letters.
	leastConfidence, leastConfidenceIfShort = 35, 75
	mostRemembered                          = 10_000
)

// memory has what has been read, by the hashes of the pixels: whole pictures for a screen that
// stands still, and strips for a menu over a scene that moves. It changes no result.
var memory = struct {
	sync.Mutex
	pictures map[uint64][]Line
	strips   map[uint64][]guess
}{pictures: map[uint64][]Line{}, strips: map[uint64][]guess{}}

// Read has Tesseract read a picture. It takes as long as that needs, unless ctx ends.
func Read(ctx context.Context, picture *image.RGBA) ([]Line, error) {
	path, err := exec.LookPath("tesseract")
	if err != nil {
		return nil, ErrNoTesseract
	}
	key := hashOf(picture.Rect, picture.Pix, picture.Stride, 4)
	memory.Lock()
	defer memory.Unlock()
	if lines, known := memory.pictures[key]; known {
		return slices.Clone(lines), nil
	}
	if len(memory.pictures)+len(memory.strips) > mostRemembered {
		clear(memory.pictures)
		clear(memory.strips)
	}
	readings, err := readStrips(ctx, path, picture)
	if err != nil {
		return nil, err
	}
	memory.pictures[key] = InReadingOrder(bestOf(readings))
	return slices.Clone(memory.pictures[key]), nil
}

func hashOf(bounds image.Rectangle, pixels []byte, stride, depth int) uint64 {
	h := xxhash.New()
	fmt.Fprint(h, bounds)
	for y := range bounds.Dy() {
		_, _ = h.Write(pixels[y*stride:][:depth*bounds.Dx()]) // it never fails
	}
	return h.Sum64()
}

// A reading is what one strip says, if Tesseract is sure enough of it.
type reading struct {
	line Line
	// weight is the sum of its letters' confidences, beyond the least.
	weight int
}

func readStrips(ctx context.Context, path string, picture *image.RGBA) (readings []reading, err error) {
	type cut struct {
		key          uint64
		inside, from image.Rectangle
		copies       int
	}
	var cuts []cut
	var keys []uint64
	var unknown []*image.Gray
	for _, s := range stripsOf(picture) {
		redrawn, from := s.redrawn()
		key := hashOf(redrawn.Rect, redrawn.Pix, redrawn.Stride, 1)
		cuts = append(cuts, cut{key, redrawn.Rect.Inset(stripMargin), from.Add(picture.Rect.Min), s.copies()})
		if _, known := memory.strips[key]; !known && !slices.Contains(keys, key) {
			keys, unknown = append(keys, key), append(unknown, redrawn)
		}
	}
	if len(unknown) > 0 {
		words, err := recognize(ctx, path, unknown)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			memory.strips[key] = words[i]
		}
	}
	for _, c := range cuts {
		var r reading
		letters := 0
		for _, g := range oneOf(c.copies, memory.strips[c.key]) {
			x := func(x int) int { return c.from.Min.X + (x-c.inside.Min.X)*c.from.Dx()/c.inside.Dx() }
			g.Box = image.Rect(x(g.Box.Min.X), c.from.Min.Y, x(g.Box.Max.X)+1, c.from.Max.Y).Intersect(c.from)
			r.line = append(r.line, g.Word)
			for _, letter := range g.Text {
				if inWord(letter) {
					letters, r.weight = letters+1, r.weight+g.confidence-leastConfidence
				}
			}
		}
		if r.weight > 0 && (letters >= 3 || r.weight >= letters*(leastConfidenceIfShort-leastConfidence)) {
			readings = append(readings, r)
		}
	}
	return readings, nil
}

// oneOf gives what each of some copies says, if they all agree.
func oneOf(copies int, words []guess) []guess {
	if copies == 1 || words == nil {
		return words
	}
	all := guess{Word: Word{Guessed: true}, confidence: 100}
	for _, w := range words {
		all.Text, all.Box, all.confidence = all.Text+w.Text, all.Box.Union(w.Box), min(all.confidence, w.confidence)
	}
	first := all.Text[:len(all.Text)/copies]
	if strings.Repeat(first, copies) != all.Text {
		return nil
	}
	all.Text = first
	return []guess{all}
}

// bestOf keeps one reading of each place, such as that of the letters and not of their outline.
func bestOf(readings []reading) (lines []Line) {
	slices.SortStableFunc(readings, func(a, b reading) int { return b.weight - a.weight })
	for _, r := range readings {
		box := r.line.Box()
		if !slices.ContainsFunc(lines, func(l Line) bool { return 2*size(l.Box().Intersect(box)) > min(size(box), size(l.Box())) }) {
			lines = append(lines, r.line)
		}
	}
	return lines
}
