package record

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const maxHeatmaps = 20

type heatmap struct {
	name   string
	offMap bool
	grid   result.Grid
}

// Point adds a point to a heatmap. One that is offMap takes the game's map from under it.
func (r *Recorder) Point(name string, x, y float64, offMap bool) error {
	i := slices.IndexFunc(r.heatmaps, func(h heatmap) bool { return h.name == name })
	if i < 0 {
		if len(r.heatmaps) == maxHeatmaps {
			return fmt.Errorf("a test may have %d heatmaps at most", maxHeatmaps)
		}
		if err := checkName("a heatmap's name", name); err != nil {
			return err
		}
		i, r.heatmaps = len(r.heatmaps), append(r.heatmaps, heatmap{name: name})
	}
	h := &r.heatmaps[i]
	h.grid.Add(x, y)
	h.offMap = h.offMap || offMap
	return nil
}

// WantsMap reports whether a heatmap would be drawn over the game's map.
func (r *Recorder) WantsMap() bool {
	return slices.ContainsFunc(r.heatmaps, func(h heatmap) bool { return !h.offMap })
}

// SetMap records the game's map, with one pixel to a unit.
func (r *Recorder) SetMap(img image.Image) error {
	var data bytes.Buffer
	err := png.Encode(&data, img)
	r.result.Map = data.Bytes()
	return err
}

func (r *Recorder) finishHeatmaps() {
	for _, h := range r.heatmaps {
		r.result.Heatmaps = append(r.result.Heatmaps, result.Heatmap{Name: h.name, OffMap: h.offMap, Cells: h.grid.Cells()})
	}
}
