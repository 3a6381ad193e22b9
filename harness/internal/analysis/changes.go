package analysis

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// pairedSeeds is the fewest that are compared seed by seed. Fewer often differ alike by chance.
const pairedSeeds = 10

// A Shift is the change of a mean or a share.
type Shift struct {
	Delta float64 `json:"delta"`
	// 19 times in 20, other seeds alone move none of a comparison's figures by its Margin. Seeds with no spread give 0.
	Margin       float64 `json:"margin"`
	BeyondChance bool    `json:"beyond_chance"`
	// WithinNoise says that the figure is noisy, and has changed too little to be judged.
	WithinNoise bool `json:"within_noise,omitempty"`

	change    stats.Change
	sameSeeds bool
}

// MetricChange is a metric in both runs. Their histograms have the same bins.
type MetricChange struct {
	Before MetricStats `json:"before"`
	After  MetricStats `json:"after"`
	Shift
}

// ShareChange is a label of a tally in both runs.
type ShareChange struct {
	Case
	Name   string  `json:"name"`
	Label  string  `json:"label"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Shift
}

// count notes a comparison, which judge decides once it is known how many there are.
func (c *Comparison) count(change stats.Change, sameSeeds bool) Shift {
	if c.Compared++; change.Risky() {
		c.risks++
	}
	return Shift{Delta: change.Delta, change: change, sameSeeds: sameSeeds}
}

// repeatable reports whether one seed would give both the same figures, if nothing had changed.
func repeatable(before, after *history) bool { return !before.realTime && !after.realTime }

func (c *Comparison) compareMetrics(before, after *history, sameSeeds bool) {
	earlier := map[string]MetricStats{}
	for _, m := range before.metrics() {
		earlier[m.Name] = m
	}
	for _, now := range after.metrics() {
		was, ok := earlier[now.Name]
		if !ok {
			continue
		} else if was.Unit != now.Unit {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s: the unit of %q was %q and is %q, so it was not compared", now.Title(), now.Name, was.Unit, now.Unit))
			continue
		}
		change := stats.MeanChange(was.sample, now.sample)
		if n := after.runs(); sameSeeds && n >= pairedSeeds && was.Count == n && now.Count == n {
			change = stats.PairedChange(before.bySeed(now.Name), after.bySeed(now.Name))
		}
		// The load on a machine moves a noisy figure under all seeds alike, so their spread does not show it.
		noisy := was.Noisy || now.Noisy
		noise := noisy && math.Abs(now.Mean-was.Mean) < min(math.Abs(was.Mean), math.Abs(now.Mean))
		if noise {
			change = stats.Change{Delta: change.Delta} // of no seeds, so it widens no other figure's margin
		}
		shift := c.count(change, sameSeeds && repeatable(before, after) && !noisy)
		shift.WithinNoise = noise
		if was.Mean == now.Mean && was.Min == now.Min && was.P95 == now.P95 && was.Max == now.Max {
			c.Steady++
			continue
		}
		bins := binsFor(slices.Concat(before.values[now.Name], after.values[now.Name]))
		was.Bins, was.Histogram, now.Bins, now.Histogram = bins, bins.fill(before.values[now.Name]), bins, bins.fill(after.values[now.Name])
		was.Bars, now.Bars = nil, nil // they were of other bins
		c.Metrics = append(c.Metrics, MetricChange{was, now, shift})
	}
}

func (c *Comparison) compareShares(before, after *history, sameSeeds bool) {
	for _, now := range after.tallies {
		was := before.tally(now.name)
		if was == nil || was.counts.Seeds() == 0 || now.counts.Seeds() == 0 {
			continue
		}
		gone := slices.DeleteFunc(slices.Clone(was.labels), func(label string) bool { return slices.Contains(now.labels, label) })
		shareBefore, shareNow, unknown := was.shares(), now.shares(), 0
		for _, label := range slices.Concat(now.labels, gone) {
			if !was.knows(label) || !now.knows(label) {
				unknown++
				continue
			}
			a, b := shareBefore(label), shareNow(label)
			if shift := c.count(stats.ShareChange(a, b), sameSeeds && repeatable(before, after)); shift.Delta != 0 {
				c.Shares = append(c.Shares, ShareChange{after.asCase(), now.name, label, a.Value, b.Value, shift})
			}
		}
		if unknown > 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s: the tally %q has over %d labels, so it left %s uncompared", after.asCase().Title(), now.name, result.MaxLabels, result.Count(unknown, "label")))
		}
	}
}

// figures names all that the seeds gave a value for.
func (h *history) figures() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(h.values)) {
		names = append(names, fmt.Sprintf("the metric %q", name))
	}
	for _, t := range h.tallies {
		if t.counts.Seeds() > 0 {
			names = append(names, fmt.Sprintf("the tally %q", t.name))
		}
	}
	for _, m := range h.heatmaps {
		names = append(names, fmt.Sprintf("the heatmap %q", m.name))
	}
	return names
}

// warnOfGone keeps a figure that no longer comes from passing for one that did not move.
func (c *Comparison) warnOfGone(before, after *history) {
	now := after.figures()
	if gone := slices.DeleteFunc(before.figures(), func(name string) bool { return slices.Contains(now, name) }); len(gone) > 0 {
		c.Warnings = append(c.Warnings, after.asCase().Title()+": only the baseline has "+result.Clip(strings.Join(gone, ", "), result.MaxBrief))
	}
}

func (c *Comparison) judge() {
	decide := func(s *Shift) {
		if s.WithinNoise {
			return
		}
		if s.Margin, s.BeyondChance = s.change.Judge(c.risks, s.sameSeeds); s.BeyondChance {
			c.Moved++
		}
	}
	for i := range c.Metrics {
		decide(&c.Metrics[i].Shift)
	}
	for i := range c.Shares {
		decide(&c.Shares[i].Shift)
	}
	slices.SortStableFunc(c.Metrics, func(a, b MetricChange) int { return a.rank() - b.rank() })
	slices.SortStableFunc(c.Shares, func(a, b ShareChange) int { return a.rank() - b.rank() })
}

func (s Shift) rank() int {
	if s.BeyondChance {
		return 0
	}
	return 1
}
