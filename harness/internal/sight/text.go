// Package sight finds text and pictures on a screen. It knows no game and no Lua.
package sight

import (
	"image"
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
}

// A Line is words that stand side by side and belong together, such as a button's label or one row of a paragraph.
type Line []Word

// A Word is text and its box. It may hold spaces, and its letters are then taken to be equally wide.
type Word struct {
	Text string
	Box  image.Rectangle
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
