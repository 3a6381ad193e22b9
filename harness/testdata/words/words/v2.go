//go:build v2

package main

import (
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
)

func init() {
	font := text.NewGoXFace(face)
	more = func(screen *ebiten.Image) {
		o := &text.DrawOptions{LayoutOptions: text.LayoutOptions{LineSpacing: 14, PrimaryAlign: text.AlignCenter}}
		o.GeoM.Scale(2, 1)
		o.GeoM.Translate(150, 150)
		text.Draw(screen, "New game\nQuit", font, o)
		o.GeoM.Translate(100, 30)
		text.Draw(screen, "OR", text.NewGoXFace(&blocks), o)
		for _, glyph := range text.AppendGlyphs(nil, "one by one", font, nil) {
			if glyph.Image != nil {
				screen.DrawImage(glyph.Image, at(10+glyph.X, 184+glyph.Y))
			}
		}
	}
}
