// This file is added to package ebiten, for its text packages and its debug print.

package ebiten

import "github.com/hajimehoshi/ebiten/v2/internal/ui"

// SimPen begins to note a text that is about to be drawn on the image.
func (i *Image) SimPen(text string, options *DrawImageOptions) ui.SimPen {
	if i == nil || i.isDisposed() {
		return ui.SimPen{}
	}
	var g GeoM
	if options != nil {
		g = options.GeoM
	}
	x, y := i.adjustPosition(0, 0)
	a, b, c, d, tx, ty := g.elements32()
	return i.image.SimPen(text, ui.SimMatrix{a, b, tx + float32(x), c, d, ty + float32(y)})
}

// SimGlyph says that the image has letters, which hide no word however bold they are.
func (i *Image) SimGlyph() {
	if i != nil && !i.isDisposed() {
		i.image.SimGlyph()
	}
}

// SimLetter says that the image is a glyph, which the game will draw by itself.
func (i *Image) SimLetter(text string, left, top, right, bottom float64) {
	if i != nil && !i.isDisposed() {
		i.image.SimLetter(text, left, top, right, bottom)
	}
}
