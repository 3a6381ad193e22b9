package analysis

import (
	"bytes"
	"fmt"
	"image"
	"image/png"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxMapSide bounds a game's map, in pixels.
const maxMapSide = 512

// HeatmapStats is one heatmap of one test over all its seeds.
type HeatmapStats struct {
	Case
	Name   string `json:"name"`
	Points int64  `json:"points"`
	// Seeds counts all that ran, with points or without.
	Seeds   int    `json:"seeds"`
	Picture string `json:"picture,omitempty"`

	// before is the baseline's history of the test, or nil.
	now, before *history
}

type heatmapHistory struct {
	name   string
	offMap bool
	grid   result.Grid
}

func (h *history) heatmap(name string) *heatmapHistory {
	return find(h.heatmaps, func(m *heatmapHistory) bool { return m.name == name })
}

func (h *history) addHeatmaps(t *result.Test) {
	for _, seed := range t.Heatmaps {
		all := h.heatmap(seed.Name)
		if all == nil {
			all = &heatmapHistory{name: seed.Name}
			h.heatmaps = append(h.heatmaps, all)
		}
		all.offMap = all.offMap || seed.OffMap
		all.grid.Merge(seed.Cells)
	}
	if img, err := DecodeMap(t.Map); err == nil {
		h.maps.add(img)
	}
}

// DecodeMap reads the Map of a result.
func DecodeMap(data []byte) (image.Image, error) {
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	} else if max(size.Width, size.Height) > maxMapSide {
		return nil, fmt.Errorf("it is over %d pixels wide or high", maxMapSide)
	}
	return png.Decode(bytes.NewReader(data))
}

// A meanMap blends the maps of all seeds, so that what they share is sharp and the rest is a haze.
type meanMap struct {
	bounds image.Rectangle
	sums   []uint64 // as the Pix of an image.RGBA
	count  uint64
}

func (m *meanMap) add(img image.Image) {
	if m.count == 0 {
		m.bounds, m.sums = img.Bounds(), make([]uint64, 4*img.Bounds().Dx()*img.Bounds().Dy())
	}
	m.count++
	for i := range len(m.sums) / 4 {
		r, g, b, a := img.At(i%m.bounds.Dx(), i/m.bounds.Dx()).RGBA()
		for channel, v := range [4]uint32{r, g, b, a} {
			m.sums[4*i+channel] += uint64(v >> 8)
		}
	}
}

func (m *meanMap) image() image.Image {
	if m.count == 0 {
		return nil
	}
	img := image.NewRGBA(m.bounds)
	for i, sum := range m.sums {
		img.Pix[i] = uint8(sum / m.count)
	}
	return img
}

// Heat is the points of a heatmap over so many Seeds.
type Heat struct {
	result.Cells
	Seeds int
	// Map is what lies under the points, or nil. It is Blended if several seeds gave one.
	Map     image.Image
	Blended bool
}

// Heat gives the points, and those of the baseline if it has any.
func (s *HeatmapStats) Heat() (before, now *Heat) { return s.before.heat(s.Name), s.now.heat(s.Name) }

func (h *history) heat(name string) *Heat {
	if h == nil || h.heatmap(name) == nil {
		return nil
	}
	m := h.heatmap(name)
	heat := &Heat{Cells: m.grid.Cells(), Seeds: h.runs()}
	if !m.offMap {
		heat.Map, heat.Blended = h.maps.image(), h.maps.count > 1
	}
	return heat
}
