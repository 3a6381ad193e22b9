// Package sight finds text and pictures on a screen. It knows no game and no Lua.
package sight

import (
	"image"
	"slices"
	"strings"
)

// A Reader is a screen that knows its own text exactly.
type Reader interface {
	// Text gives what a person could read on it now.
	Text() (Page, error)
	// TextActs says that Text runs the program, as a search of a browser's page does.
	// Reading is then an action, which a run repeats, and not a look.
	TextActs() bool
}

// A Page is the text of a screen. All its boxes are in the frame's pixels.
type Page struct {
	// Lines are in the order of reading.
	Lines []Line
	// Unread are the parts whose text is only pixels, such as a canvas. They are left to Tesseract.
	Unread []image.Rectangle
	// WholeOnly has a search take nothing but a whole line, letter for letter.
	WholeOnly bool `json:"-"`
}

// A Line is words that stand side by side and belong together, such as a button's label or one row of a paragraph.
type Line []Word

// A Word is text and its box. It may hold spaces, and its letters are then taken to be equally wide.
type Word struct {
	Text string
	Box  image.Rectangle
	// Guessed says that Tesseract has read it, and so may have taken a letter for one that looks alike.
	Guessed bool `json:"-"`
}

func (l Line) String() string {
	var words []string
	for _, w := range l {
		words = append(words, strings.Fields(w.Text)...)
	}
	return strings.Join(words, " ")
}

// Box holds all its words.
func (l Line) Box() (box image.Rectangle) {
	for _, w := range l {
		box = box.Union(w.Box)
	}
	return box
}

// Middle is the middle of a box.
func Middle(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

// Within keeps the words whose middles are in the area.
func Within(lines []Line, area image.Rectangle) (kept []Line) {
	for _, l := range lines {
		if l = slices.DeleteFunc(slices.Clone(l), func(w Word) bool { return !Middle(w.Box).In(area) }); len(l) > 0 {
			kept = append(kept, l)
		}
	}
	return kept
}

// InReadingOrder sorts lines into rows from the top down, and each row from the left.
func InReadingOrder(lines []Line) []Line {
	slices.SortStableFunc(lines, func(a, b Line) int { return Middle(a.Box()).Y - Middle(b.Box()).Y })
	for rest := lines; len(rest) > 0; {
		first, n := rest[0].Box(), 1
		for n < len(rest) && 2*(Middle(rest[n].Box()).Y-Middle(first).Y) < min(first.Dy(), rest[n].Box().Dy()) {
			n++
		}
		slices.SortStableFunc(rest[:n], func(a, b Line) int { return a.Box().Min.X - b.Box().Min.X })
		rest = rest[n:]
	}
	return lines
}

// Strings gives the text of each line.
func Strings(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.String()
	}
	return texts
}

// Beside gives those of some lines that lie on none of the known ones.
func Beside(known, lines []Line) []Line {
	return slices.DeleteFunc(lines, func(l Line) bool {
		return slices.ContainsFunc(known, func(k Line) bool { return Middle(l.Box()).In(k.Box()) })
	})
}
