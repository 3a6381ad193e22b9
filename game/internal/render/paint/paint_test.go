package paint

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"testing"
)

var white = color.NRGBA{255, 255, 255, 255}

var shapes = map[string]struct {
	draw func(*Canvas)
	area float64
}{
	"disc":   {func(c *Canvas) { c.Disc(image.Pt(3210, 3190), 20*Px, white) }, math.Pi * 400},
	"dot":    {func(c *Canvas) { c.Disc(image.Pt(3210, 3190), 3*Px, white) }, math.Pi * 9},
	"ring":   {func(c *Canvas) { c.Ring(image.Pt(3210, 3190), 30*Px, 3*Px/2, white) }, math.Pi * 90},
	"arc":    {func(c *Canvas) { c.Arc(image.Pt(3210, 3190), 30*Px, 4*Px, 500, Turn/2, white) }, math.Pi * 120},
	"line":   {func(c *Canvas) { c.Line(2*Px, white, image.Pt(640, 640), image.Pt(640+60*Px, 640+80*Px)) }, 200},
	"rounds": {func(c *Canvas) { c.RoundRect(image.Rect(20, 30, 80, 70), 10, white) }, 2000 + math.Pi*100},
}

func TestARunBlendsAsItsPixelsDo(t *testing.T) {
	const colour = 0xFF10E07F
	for cover := range uint32(256) {
		run := make([]byte, 4*(cover%6))
		for i := range run {
			run[i] = byte(Hash(i, int(cover), 0))
		}
		want := bytes.Clone(run)
		for i := range want {
			part := cover + cover>>7
			want[i] = byte((uint32(want[i])*(256-part) + uint32(colour)>>(i%4*8)&255*part) >> 8)
		}
		if lay(run, colour, cover); !bytes.Equal(run, want) {
			t.Fatalf("a cover of %d gives %v, want %v", cover, run, want)
		}
	}
}

func TestShapesCoverTheirAreaAndKeepToTheClip(t *testing.T) {
	bounds, clip := image.Rect(0, 0, 100, 100), image.Rect(27, 41, 52, 83)
	for name, shape := range shapes {
		whole, part := image.NewRGBA(bounds), image.NewRGBA(bounds)
		shape.draw(On(whole, bounds))
		shape.draw(On(part, bounds).Within(clip))
		area := 0.0
		for i := range 100 * 100 {
			at := image.Pt(i%100, i/100)
			want, got := int(whole.RGBAAt(at.X, at.Y).A), int(part.RGBAAt(at.X, at.Y).A)
			area += float64(want) / 255
			// The rasterizer's edges shift by a 64th of a pixel where they cross the clip.
			if at.In(clip) && max(got-want, want-got) > 8 || !at.In(clip) && got != 0 {
				t.Fatalf("%s: clipped, %v is %d, and whole it is %d", name, at, got, want)
			}
		}
		if math.Abs(area/shape.area-1) > 0.03 {
			t.Errorf("%s covers %.1f pixels, want %.1f", name, area, shape.area)
		}
	}
}
