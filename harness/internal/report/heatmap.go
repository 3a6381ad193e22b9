package report

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"

	"github.com/treadlab/treadlab/harness/internal/report/chart"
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
	if img, err := decodeMap(t.Map); err == nil {
		h.terrain.add(img)
	}
}

func decodeMap(data []byte) (image.Image, error) {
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

// addHeatmaps takes the histories of one test. Its heatmaps of one name share a scale under all parameters.
func (r *Report) addHeatmaps(cases []*history) {
	kin, scales := map[string][]*HeatmapStats{}, map[string]chart.Scale{}
	scale := func(name string) chart.Scale {
		if _, known := scales[name]; !known {
			var all []chart.Panel
			for _, s := range kin[name] {
				all = append(all, s.panels()...)
			}
			scales[name] = chart.ScaleOf(all)
		}
		return scales[name]
	}
	for _, h := range cases {
		for _, m := range h.heatmaps {
			s := &HeatmapStats{Case: h.asCase(), Name: m.name, Points: m.grid.Cells().Points(), Seeds: h.runs(), now: h}
			s.Picture = r.addPicture(h.params.Titled("heatmap "+m.name), func() image.Image {
				return chart.Heatmap{Heading: chart.Heading{Title: result.OneLine(s.Name), Subtitle: result.OneLine(s.title())}, Panels: s.panels(), Scale: scale(s.Name)}.Draw()
			})
			r.Experiment.Heatmaps, kin[m.name] = append(r.Experiment.Heatmaps, s), append(kin[m.name], s)
		}
	}
}

func (s *HeatmapStats) panels() []chart.Panel {
	if s.before != nil && s.before.heatmap(s.Name) != nil {
		return []chart.Panel{s.before.panel(s.Name, "baseline: "), s.now.panel(s.Name, "now: ")}
	}
	return []chart.Panel{s.now.panel(s.Name, "")}
}

func (h *history) panel(name, caption string) chart.Panel {
	m := h.heatmap(name)
	p := chart.Panel{Cells: m.grid.Cells(), Seeds: h.runs()}
	p.Caption = caption + result.Count(int(p.Cells.Points()), "point") + " of " + result.Count(p.Seeds, "seed")
	if !m.offMap {
		if p.Map = h.terrain.image(); h.terrain.count > 1 {
			p.Caption += ", over their maps blended"
		}
	}
	return p
}

func heatmapTable(heatmaps []*HeatmapStats, dir string) *table {
	t := &table{title: "Heatmaps", head: []string{"test", "heatmap", "points", "picture"}}
	for _, s := range heatmaps {
		picture := "not drawn"
		if s.Picture != "" {
			picture = filepath.Join(dir, s.Picture)
		}
		t.add(s.title(), s.Name, fmt.Sprint(s.Points), picture)
	}
	return t
}
