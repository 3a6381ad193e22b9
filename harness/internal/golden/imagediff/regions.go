package imagediff

import (
	"cmp"
	"image"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// Changes in touching cells of this size are one region, so that a changed
	// word is one box and not one for each letter.
	cellSize   = 12
	maxRegions = 50
)

type patch struct {
	box    image.Rectangle
	pixels int
}

func (p *patch) add(q patch) { p.box, p.pixels = p.box.Union(q.box), p.pixels+q.pixels }

// Regions boxes the changed pixels, the largest change first. Each pixel counts
// in one region; past the limit, the last region holds all the smallest.
func (r *Result) Regions() []result.Region {
	patches := r.patches()
	for _, extra := range r.outside() {
		patches = append(patches, patch{extra, area(extra)})
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Compare(b.pixels, a.pixels) })
	for ; len(patches) > maxRegions; patches = patches[:len(patches)-1] {
		patches[maxRegions-1].add(patches[len(patches)-1])
	}
	regions := make([]result.Region, len(patches))
	for i, p := range patches {
		regions[i] = result.Region{X: p.box.Min.X, Y: p.box.Min.Y, W: p.box.Dx(), H: p.box.Dy(), Pixels: p.pixels}
	}
	return regions
}

func (r *Result) patches() []patch {
	grid := image.Rect(0, 0, r.overlap.Dx()/cellSize+1, r.overlap.Dy()/cellSize+1)
	cells := make([]patch, area(grid))
	r.eachChanged(r.overlap, func(x, y int) {
		cells[y/cellSize*grid.Dx()+x/cellSize].add(patch{image.Rect(x, y, x+1, y+1), 1})
	})
	var patches []patch
	for i := range cells {
		if cells[i].pixels > 0 {
			patches = append(patches, floodFill(cells, grid, image.Pt(i%grid.Dx(), i/grid.Dx())))
		}
	}
	return patches
}

// floodFill empties the cell at start and all that are joined to it.
func floodFill(cells []patch, grid image.Rectangle, start image.Point) patch {
	var whole patch
	for todo := []image.Point{start}; len(todo) > 0; {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if i := at.Y*grid.Dx() + at.X; at.In(grid) && cells[i].pixels > 0 {
			whole.add(cells[i])
			cells[i] = patch{}
			for _, step := range around {
				todo = append(todo, at.Add(step))
			}
		}
	}
	return whole
}
