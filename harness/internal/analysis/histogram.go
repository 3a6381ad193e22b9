package analysis

import (
	"math"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
)

const histogramBins = 12

// Bins are those of a histogram: bin i starts at Start + i * Width.
type Bins struct {
	Start float64 `json:"start"`
	Width float64 `json:"width"`
	// Whole says that the values are whole numbers, and that each bin holds Width of them.
	Whole bool `json:"whole,omitempty"`

	count int
}

// binsFor gives whole numbers whole bins. Otherwise some bins would hold more
// numbers than others, and show peaks and gaps that are not in the data.
func binsFor(values []float64) Bins {
	least, most := slices.Min(values), slices.Max(values)
	if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) || math.Abs(v) > 1e15 }) {
		width := max(stats.RoundStep((most-least+1)/(2*histogramBins)), 1)
		start := math.Floor(least/width) * width
		return Bins{start, width, true, int((most-start)/width) + 1}
	}
	if width := (most - least) / histogramBins; width > 0 {
		return Bins{least, width, false, histogramBins}
	}
	return Bins{Start: least, count: 1}
}

// place is the bin of a value. The page works it out in the same way.
func (b Bins) place(v float64) int {
	if b.count == 1 {
		return 0
	}
	return min(int((v-b.Start)/b.Width), b.count-1)
}

func (b Bins) fill(values []float64) []int {
	counts := make([]int, b.count)
	for _, v := range values {
		counts[b.place(v)]++
	}
	return counts
}

// A Bar is the values in one bin.
type Bar struct {
	Min, Max float64
	Count    int
	// Seeds holds the first few.
	Seeds []uint64
}

func (b Bins) bars(values []float64, seeds []uint64) []Bar {
	bars := make([]Bar, b.count)
	for i, v := range values {
		bar := &bars[b.place(v)]
		if bar.Count++; bar.Count == 1 {
			bar.Min, bar.Max = v, v
		}
		if bar.Min, bar.Max = min(bar.Min, v), max(bar.Max, v); bar.Count <= exampleSeeds {
			bar.Seeds = append(bar.Seeds, seeds[i])
		}
	}
	return slices.DeleteFunc(bars, func(bar Bar) bool { return bar.Count == 0 })
}
