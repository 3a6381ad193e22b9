package ground

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A hood is the terrain of a tile and its eight neighbours, row by row.
type hood [9]byte

func hoodOf(m *sim.Map, t sim.Tile) (h hood) {
	for i := range int32(len(h)) {
		h[i] = byte(m.At(sim.Tile{X: t.X + i%3 - 1, Y: t.Y + i/3 - 1}))
	}
	return h
}

func (h hood) at(dx, dy int) sim.Terrain { return sim.Terrain(h[4+3*dy+dx]) }

// whole is a field's value deep inside its terrain.
const whole = 4096

// A field is a smooth surface through a value at each tile of a hood. Shores
// and verges are its contours. Neighbours share the values along their common
// edge, so contours run on from tile to tile with no kink.
type field [9]int

func (h hood) field(kinds ...sim.Terrain) (f field) {
	for i, kind := range h {
		if slices.Contains(kinds, sim.Terrain(kind)) {
			f[i] = whole
		}
	}
	return f
}

// splineWeights gives, for each pixel across a tile, the share of the tile
// before, this one and the next: a quadratic B-spline.
func splineWeights(size int) [][3]int {
	weights := make([][3]int, size)
	for i := range weights {
		t := (2*i + 1) * whole / (2 * size)
		before, after := (whole-t)*(whole-t)/(2*whole), t*t/(2*whole)
		weights[i] = [3]int{before, whole - before - after, after}
	}
	return weights
}

// A slice is a field along one row of pixels.
type slice [3]int

func (f *field) slice(w *[3]int) (s slice) {
	for i := range s {
		s[i] = (f[i]*w[0] + f[3+i]*w[1] + f[6+i]*w[2]) >> 12
	}
	return s
}

func (s *slice) at(w *[3]int) int { return (s[0]*w[0] + s[1]*w[1] + s[2]*w[2]) >> 12 }

// meadows is the field of lusher and drier ground: broad patches, with ragged edges.
func meadows(t sim.Tile) (f field) {
	const span = 5
	for i := range f {
		x, y := int(t.X)+i%3+span, int(t.Y)+i/3+span
		at := func(dx, dy int) int { return paint.Hash(x/span+dx, y/span+dy, 1) % whole }
		fx, fy := x%span, y%span
		broad := ((at(0, 0)*(span-fx)+at(1, 0)*fx)*(span-fy) + (at(0, 1)*(span-fx)+at(1, 1)*fx)*fy) / (span * span)
		f[i] = (2*broad + paint.Hash(x, y, 2)%whole) / 3
	}
	return f
}

// grains is how many bumps of the fine noise cross a tile.
const grains = 4

// A grain is fine noise that roughens contours, from -128 to 127.
type grain [grains + 1][grains + 1]int

func grainOf(t sim.Tile) (g grain) {
	for y := range g {
		for x := range g[y] {
			g[y][x] = paint.Hash(int(t.X)*grains+x, int(t.Y)*grains+y, 3)%256 - 128
		}
	}
	return g
}

// row gives the noise along a row of pixels, whose place is in 256ths of a bump.
func (g *grain) row(y int) (r [grains + 1]int) {
	for x := range r {
		r[x] = between(g[y>>8][x], g[y>>8+1][x], y)
	}
	return r
}

func between(a, b, at int) int { return a + (b-a)*(at&255)>>8 }
