package vmguest

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/sight"
)

// A drawnWord is as in gosim/patch/_ebitengine/words.go. Its box is as wide as its advance, and as high as its font.
type drawnWord struct {
	sight.Word
	line, order int
}

// linesOf puts together the words that a game has listed.
func linesOf(list string) []sight.Line {
	var words []drawnWord
	for row := range strings.Lines(list) {
		var w drawnWord
		var left, top, right, bottom float64
		if _, err := fmt.Sscanf(row, "%d %d %g %g %g %g %q", &w.line, &w.order, &left, &top, &right, &bottom, &w.Text); err == nil && strings.TrimSpace(w.Text) != "" { // the first row is empty
			round := func(v float64) int { return int(math.Round(v)) }
			w.Box = image.Rect(round(left), round(top), max(round(right), round(left)+1), max(round(bottom), round(top)+1))
			words = append(words, w)
		}
	}
	return sight.InReadingOrder(joinPieces(withoutShadows(piecesOf(withoutSpelling(words)))))
}

// withoutSpelling drops the lone glyphs that only spell a word. A game that draws some glyphs by itself has all of them listed.
func withoutSpelling(words []drawnWord) []drawnWord {
	return slices.DeleteFunc(slices.Clone(words), func(glyph drawnWord) bool {
		return glyph.line == 0 && slices.ContainsFunc(words, func(w drawnWord) bool {
			return w.line != 0 && sight.Middle(glyph.Box).In(w.Box) && strings.Contains(w.Text, glyph.Text)
		})
	})
}

// piecesOf gives the lines of each call. One may be on the screen many times, if its image is.
func piecesOf(words []drawnWord) (pieces []sight.Line) {
	slices.SortStableFunc(words, func(a, b drawnWord) int { return cmp.Or(a.line-b.line, a.order-b.order) })
	var ends []drawnWord // the last word of each piece
	for _, w := range words {
		nearest, least := len(ends), math.MaxInt
		for i := len(ends) - 1; i >= 0 && w.line != 0 && ends[i].line == w.line; i-- {
			if d := w.Box.Min.Sub(image.Pt(ends[i].Box.Max.X, ends[i].Box.Min.Y)); ends[i].order < w.order && d.X*d.X+d.Y*d.Y < least {
				nearest, least = i, d.X*d.X+d.Y*d.Y
			}
		}
		if nearest == len(ends) {
			pieces, ends = append(pieces, nil), append(ends, w)
		}
		pieces[nearest], ends[nearest] = append(pieces[nearest], w.Word), w
	}
	return pieces
}

// withoutShadows keeps the last of the copies that make a shadow or an outline.
func withoutShadows(pieces []sight.Line) (kept []sight.Line) {
	places := map[string][]image.Rectangle{}
	for _, piece := range slices.Backward(pieces) {
		text, box := piece.String(), piece.Box()
		if !slices.ContainsFunc(places[text], func(other image.Rectangle) bool {
			d := other.Min.Sub(box.Min)
			isNext := d.Y == 0 && 4*max(d.X, -d.X) > 3*box.Dx() // as in "ll"
			return 4*max(d.X, -d.X, d.Y, -d.Y) <= box.Dy() && !isNext
		}) {
			kept, places[text] = append(kept, piece), append(places[text], box)
		}
	}
	return kept
}

// joinPieces makes one line of what was drawn a word or a letter at a time.
func joinPieces(pieces []sight.Line) (lines []sight.Line) {
	slices.SortStableFunc(pieces, func(a, b sight.Line) int { return a[0].Box.Min.X - b[0].Box.Min.X })
	for _, piece := range pieces {
		first := piece[0]
		height := first.Box.Dy()
		gapAfter := func(l sight.Line) int { return first.Box.Min.X - l[len(l)-1].Box.Max.X }
		i := slices.IndexFunc(lines, func(l sight.Line) bool {
			last, gap := l[len(l)-1].Box, gapAfter(l)
			shared := min(last.Max.Y, first.Box.Max.Y) - max(last.Min.Y, first.Box.Min.Y)
			return 3*shared >= 2*max(height, last.Dy()) && -height <= 5*gap && 3*gap <= 2*height
		})
		switch {
		case i < 0:
			lines = append(lines, piece)
		case 7*gapAfter(lines[i]) < height:
			last := &lines[i][len(lines[i])-1]
			last.Text, last.Box = last.Text+first.Text, last.Box.Union(first.Box)
			lines[i] = append(lines[i], piece[1:]...)
		default:
			lines[i] = append(lines[i], piece...)
		}
	}
	return lines
}
