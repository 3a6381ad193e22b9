// Words is an Ebitengine game that draws text in many ways, for the tests of finding it. It prints where it is clicked.
package main

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math/rand/v2"
	"os"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/font/basicfont"
)

var (
	face = basicfont.Face7x13
	// blocks is a font whose letters are all ink.
	blocks = basicfont.Face{Advance: 7, Width: 7, Height: 13, Ascent: 11, Descent: 2, Mask: image.Opaque, Ranges: face.Ranges}
	blue   = color.RGBA{20, 40, 90, 255}
	// more is set by a build with text/v2.
	more = func(*ebiten.Image) {}
)

type game struct {
	ticks, score int
	sign, frame  *ebiten.Image
}

func main() {
	g := &game{sign: ebiten.NewImage(60, 40)}
	ebitenutil.DebugPrint(g.sign, "kept sign\ncut off")
	pixels := image.NewRGBA(image.Rect(0, 0, 120, 20))
	for i := range pixels.Pix {
		if i/4%120 < 60 { // the right half is a hole
			pixels.Pix[i] = 0xff
		}
	}
	g.frame = ebiten.NewImageFromImage(pixels)
	g.score = len(os.Args)
	ebiten.SetWindowSize(600, 400)
	log.Fatal(ebiten.RunGame(g))
}

func (g *game) Update() error {
	if g.ticks++; g.ticks%30 == 0 {
		fmt.Println(rand.Int(), fmt.Sprintf("%p", new([100]int)))
	}
	if inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) {
		x, y := ebiten.CursorPosition()
		fmt.Println("click", x, y)
	}
	return nil
}

func at(x, y float64) *ebiten.DrawImageOptions {
	o := new(ebiten.DrawImageOptions)
	o.GeoM.Translate(x, y)
	return o
}

func (g *game) Draw(screen *ebiten.Image) {
	screen.Fill(blue)
	ebitenutil.DebugPrintAt(screen, fmt.Sprintf("Score: %d\nPlay online", g.score), 9, 0)
	text.Draw(screen, "Play", face, 201, 31, color.Black) // a shadow
	text.Draw(screen, "Play", face, 200, 30, color.White)
	for i, letter := range "all wavy" {
		text.Draw(screen, string(letter), face, 10+7*i, 50+i/2%2, color.White)
	}
	for _, glyph := range text.AppendGlyphs(nil, face, "by glyph") {
		screen.DrawImage(glyph.Image, at(200+glyph.X, 50+glyph.Y))
	}
	for _, x := range []float64{10, 200} {
		screen.DrawImage(g.sign.SubImage(image.Rect(0, 0, 60, 16)).(*ebiten.Image), at(x, 60))
	}

	text.Draw(screen, "clear", face, 10, 95, color.Transparent)
	text.Draw(screen, "outside", face, 400, 95, color.White)
	ebitenutil.DebugPrintAt(screen, "covered", 10, 100)
	vector.FillRect(screen, 0, 98, 100, 20, color.Black, false)
	ebitenutil.DebugPrintAt(screen, "dimmed", 200, 100)
	vector.FillRect(screen, 190, 98, 100, 20, color.RGBA{A: 128}, false)
	ebitenutil.DebugPrintAt(screen, "behind     through", 10, 122)
	screen.DrawImage(g.frame, at(0, 120))
	if g.ticks < 30 {
		ebitenutil.DebugPrintAt(screen, "loading", 200, 122)
	} else {
		ebitenutil.DebugPrintAt(screen, "ready", 200, 122)
	}
	text.Draw(screen, "bold", &blocks, 200, 91, color.White)
	for _, glyph := range text.AppendGlyphs(nil, &blocks, "bold") { // letters hide nothing
		screen.DrawImage(glyph.Image, at(200+glyph.X, 91+glyph.Y))
	}
	more(screen)
}

func (*game) Layout(_, _ int) (int, int) { return 300, 200 }
