package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"

	"github.com/hajimehoshi/ebiten/v2"
)

const side = 16

// A sheet is an image, and what package draw says that it should hold.
type sheet struct {
	image *ebiten.Image
	want  *image.RGBA
}

func newSheet() sheet {
	return sheet{ebiten.NewImage(side, side), image.NewRGBA(image.Rect(0, 0, side, side))}
}

// A painter does random things to a few images, which stand side by side in its window.
type painter struct {
	sheets [4]sheet
	frames int
}

func (*painter) Layout(_, _ int) (int, int) { return 4 * side, side }

func (p *painter) Update() error {
	if p.frames%100 == 99 {
		s, pixels := p.sheets[rand.IntN(4)], make([]byte, 4*side*side)
		s.image.ReadPixels(pixels)
		fmt.Println("read back", bytes.Equal(pixels, s.want.Pix))
	}
	return nil
}

func (p *painter) Draw(screen *ebiten.Image) {
	for range 6 {
		p.paint()
	}
	var row []byte
	for i, s := range p.sheets {
		var at ebiten.DrawImageOptions
		at.GeoM.Translate(float64(i*side), 0)
		screen.DrawImage(s.image, &at)
		for x := range side {
			row = append(row, s.want.RGBAAt(x, x).R)
		}
	}
	p.frames++
	fmt.Printf("diagonals %x\n", row)
}

func (p *painter) paint() {
	n := rand.IntN(4)
	s, other, colour := p.sheets[n], p.sheets[(n+1+rand.IntN(3))%4], color.RGBA{uint8(rand.Int()), 0, 0, 255}
	x, y := rand.IntN(side), rand.IntN(side)
	part := image.Rect(x, y, x+1+rand.IntN(side), y+1+rand.IntN(side)).Intersect(s.want.Rect)
	if rand.IntN(8) == 0 {
		part = s.want.Rect
	}
	sub, paint := s.image.SubImage(part).(*ebiten.Image), image.Image(image.NewUniform(colour))
	switch rand.IntN(12) {
	case 0:
		sub.Fill(colour)
	case 1:
		sub.WritePixels(bytes.Repeat([]byte{colour.R, 0, 0, 255}, part.Dx()*part.Dy()))
	case 2:
		part.Max.Y = part.Min.Y + 1
		for x := part.Min.X; x < part.Max.X; x++ {
			s.image.Set(x, part.Min.Y, colour)
		}
	case 3:
		sub.Clear()
		paint = image.Transparent
	case 4:
		if part, paint = s.want.Rect, image.Transparent; x%2 == 0 {
			s.image.Deallocate()
		} else {
			p.sheets[n] = newSheet()
		}
	default:
		for range 2 {
			var at ebiten.DrawImageOptions
			by := image.Pt(rand.IntN(9)-4, rand.IntN(9)-4)
			at.GeoM.Translate(float64(by.X), float64(by.Y))
			sub.DrawImage(other.image, &at)
			draw.Draw(s.want, part, other.want, part.Min.Sub(by), draw.Over)
		}
		return
	}
	draw.Draw(s.want, part, paint, image.Point{}, draw.Src)
}

// busy draws all that a game can that leaves no trace in later frames.
func (g *game) busy(screen *ebiten.Image) {
	fresh, scrap := ebiten.NewImage(512, 512), g.trail.SubImage(image.Rect(0, 32, 64, 64)).(*ebiten.Image)
	fresh.WritePixels(make([]byte, 4*512*512))
	scrap.Clear()
	for range 1000 {
		scrap.DrawImage(fresh, nil)
	}
	screen.DrawImage(scrap, nil)
}
