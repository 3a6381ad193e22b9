package result

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
)

const (
	// MaxCoordinate bounds a point of a Grid, either side of 0.
	MaxCoordinate = 1e9
	// gridSpan is the most cells that a Grid has along an axis.
	gridSpan                   = 128
	finestScale, coarsestScale = -20, 30
)

// Cells is a Grid as it is stored. Each pair is for x and then y.
type Cells struct {
	// A cell is 2 to the power of Scale wide, and cell 0 starts at 0.
	Scale [2]int `json:"scale"`
	// Fractions says that some coordinate was not a whole number.
	Fractions [2]bool `json:"fractions"`
	// Counts holds the column, row and count of each cell that has points.
	Counts [][3]int64 `json:"cells"`
}

// Check refuses cells that no Grid gave.
func (c Cells) Check() error {
	for axis, scale := range c.Scale {
		if len(c.Counts) == 0 || scale < finestScale || scale > coarsestScale || slices.ContainsFunc(c.Counts, func(cell [3]int64) bool {
			return math.Abs(math.Ldexp(float64(cell[axis]), scale)) > 4*MaxCoordinate || cell[2] < 1 || cell[2] > 1e12
		}) {
			return errors.New("its cells are missing or out of range")
		}
	}
	return nil
}

// A Grid counts points in bounded memory. Its cells double in size as the points
// spread, so the outcome is the same in whatever order and groups they are added.
type Grid struct {
	scale     [2]int
	fractions [2]bool
	low, high [2]int64
	counts    map[[2]int64]int64
}

// Add counts a point.
func (g *Grid) Add(x, y float64) {
	var at [2]int64
	for axis, v := range [2]float64{x, y} {
		at[axis] = int64(math.Floor(math.Ldexp(v, -finestScale)))
		g.fractions[axis] = g.fractions[axis] || v != math.Trunc(v)
	}
	g.add([2]int{finestScale, finestScale}, at, 1)
}

// Merge adds the points of another grid.
func (g *Grid) Merge(c Cells) {
	g.fractions = [2]bool{g.fractions[0] || c.Fractions[0], g.fractions[1] || c.Fractions[1]}
	for _, cell := range c.Counts {
		g.add(c.Scale, [2]int64{cell[0], cell[1]}, cell[2])
	}
}

func (g *Grid) add(scale [2]int, at [2]int64, n int64) {
	if g.counts == nil {
		g.scale, g.low, g.high, g.counts = scale, at, at, map[[2]int64]int64{}
	}
	for axis := range at {
		g.coarsen(axis, scale[axis]-g.scale[axis])
		at[axis] >>= g.scale[axis] - scale[axis]
		low, high, by := min(g.low[axis], at[axis]), max(g.high[axis], at[axis]), 0
		for high>>by-low>>by >= gridSpan {
			by++
		}
		g.low[axis], g.high[axis] = low, high
		g.coarsen(axis, by)
		at[axis] >>= by
	}
	g.counts[at] += n
}

// coarsen doubles the cells along an axis so many times.
func (g *Grid) coarsen(axis, by int) {
	if by <= 0 {
		return
	}
	counts := make(map[[2]int64]int64, len(g.counts))
	for at, n := range g.counts {
		at[axis] >>= by
		counts[at] += n
	}
	g.counts, g.scale[axis], g.low[axis], g.high[axis] = counts, g.scale[axis]+by, g.low[axis]>>by, g.high[axis]>>by
}

// Cells gives the counts, row by row.
func (g *Grid) Cells() Cells {
	c := Cells{Scale: g.scale, Fractions: g.fractions}
	for _, at := range slices.SortedFunc(maps.Keys(g.counts), func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) }) {
		c.Counts = append(c.Counts, [3]int64{at[0], at[1], g.counts[at]})
	}
	return c
}

// Points is how many were counted.
func (c Cells) Points() (n int64) {
	for _, cell := range c.Counts {
		n += cell[2]
	}
	return n
}
