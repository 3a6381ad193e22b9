package chart

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func panel(seeds int, points ...[2]float64) Panel {
	var g result.Grid
	for _, p := range points {
		g.Add(p[0], p[1])
	}
	return Panel{Cells: g.Cells(), Seeds: seeds}
}

// hottest gives the middle of the brightest pixels of a square panel, as shares of its side, and their green.
func hottest(img image.Image, panel int) (x, y float64, green uint8) {
	const side, gutter, top = 640, 84, int(headingHeight) + 24
	n := 0.0
	for i := range side * side {
		switch c := img.At(gutter+panel*(gutter+side)+i%side, top+i/side).(color.RGBA); {
		case c.G > green:
			x, y, n, green = float64(i%side), float64(i/side), 1, c.G
		case c.G == green:
			x, y, n = x+float64(i%side), y+float64(i/side), n+1
		}
	}
	return x / n / side, y / n / side, green
}

func TestPointsLieOnTheirTilesAndPanelsShareTheirColours(t *testing.T) {
	before, now := panel(4, [2]float64{96.5, 16.5}), panel(1, [2]float64{32.5, 112.5})
	now.Map = image.NewGray(image.Rect(0, 0, 128, 128))
	img := Heatmap{Panels: []Panel{before, now}, Scale: ScaleOf([]Panel{before, now})}.Draw()
	x0, y0, dim := hottest(img, 0)
	x1, y1, bright := hottest(img, 1)
	if math.Hypot(128*x0-96.5, 128*y0-16.5) > 0.3 || math.Hypot(128*x1-32.5, 128*y1-112.5) > 0.3 || dim > bright/2 {
		t.Errorf("the spots are at %.1f, %.1f with %d, and at %.1f, %.1f with %d", 128*x0, 128*y0, dim, 128*x1, 128*y1, bright)
	}
}

func TestAnyPointsGiveAViewOfBoundedSizeThatHoldsThem(t *testing.T) {
	for _, points := range [][][2]float64{
		{{0, 0}}, {{0.5, -0.25}}, {{-1e9, 1e9}, {1e9, -1e9}}, {{1e-7, 0}, {2e-7, 1e9}}, {{1, 5}, {2, 5}, {3, 5}}, {{0.001, 0.002}, {0.003, 0.001}},
	} {
		for _, ground := range []image.Image{nil, image.NewGray(image.Rect(0, 0, 128, 128))} {
			p := panel(1, points...)
			p.Map = ground
			h := Heatmap{Panels: []Panel{p}, Scale: ScaleOf([]Panel{p})}
			v := h.Scale.view
			for _, point := range points {
				for axis, at := range point {
					if v.size[axis] > 140 || at < v.units(axis, v.first[axis]) || at >= v.units(axis, v.first[axis]+v.size[axis]) {
						t.Errorf("%v is not in %+v", point, v)
					}
				}
			}
			if size := h.Draw().Bounds().Size(); size.X > 1000 || size.Y > 1000 {
				t.Errorf("%v: the picture is %v", points, size)
			}
		}
	}
}
