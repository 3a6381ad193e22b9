package analysis

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
)

// exampleSeeds is how many seeds a group or a bar names.
const exampleSeeds = 10

// Sweep sums up a run over many seeds.
type Sweep struct {
	Seeds int `json:"seeds"`
	// Failures holds the failed results by cause, the commonest first.
	Failures []Group `json:"failures"`
	// Allowed holds the allowed findings by kind. A kind that passing runs
	// have too is no lead, and its rate shows that.
	Allowed []Group       `json:"allowed"`
	Metrics []MetricStats `json:"metrics"`
}

// Group is the runs of one test that have a cause in common.
type Group struct {
	Case
	Cause string `json:"cause"`
	// Count of the test's Runs have the cause, and Failed of those failed.
	Count  int     `json:"count"`
	Failed int     `json:"failed"`
	Runs   int     `json:"runs"`
	Rate   float64 `json:"rate"`
	// Seeds holds the first few. Index and Repro belong to the first.
	Seeds []uint64 `json:"seeds"`
	Index int      `json:"index"`
	Repro string   `json:"repro"`
}

// MetricStats is one metric of one test over all its seeds.
type MetricStats struct {
	Case
	Name   string  `json:"name"`
	Unit   string  `json:"unit,omitempty"`
	Count  int     `json:"count"`
	Mean   float64 `json:"mean"`
	StdDev float64 `json:"stddev"`
	Min    float64 `json:"min"`
	P95    float64 `json:"p95"`
	Max    float64 `json:"max"`
	// Noisy and Usage are as in a result.Metric.
	Noisy bool `json:"noisy,omitempty"`
	Usage bool `json:"usage,omitempty"`
	// MinSeed and MaxSeed are the first seeds that gave Min and Max.
	MinSeed uint64 `json:"min_seed"`
	MaxSeed uint64 `json:"max_seed"`
	// Histogram counts the values in each of the Bins.
	Histogram []int `json:"histogram"`
	Bins      Bins  `json:"bins"`
	// Bars are the Bins that hold any value.
	Bars []Bar `json:"-"`

	sample stats.Sample
}

// Sweep sums up the results, which were run under these seeds.
func (all *Histories) Sweep(seeds []uint64) *Sweep {
	slices.Sort(seeds)
	s := &Sweep{Seeds: len(slices.Compact(seeds)), Failures: []Group{}, Allowed: []Group{}, Metrics: []MetricStats{}}
	for _, h := range all.list {
		s.Failures = append(s.Failures, h.causes.of(h)...)
		s.Allowed = append(s.Allowed, h.allowed.of(h)...)
		s.Metrics = append(s.Metrics, h.metrics()...)
	}
	commonestFirst := func(a, b Group) int { return cmp.Compare(b.Count, a.Count) }
	slices.SortStableFunc(s.Failures, commonestFirst)
	slices.SortStableFunc(s.Allowed, commonestFirst)
	return s
}

// statsOf leaves values in the order of their seeds. Its p95 is by nearest rank, so it is one of them.
func statsOf(values []float64) MetricStats {
	values = slices.Sorted(slices.Values(values))
	sample := stats.SampleOf(values)
	s := MetricStats{
		Count: sample.N, Mean: sample.Mean, StdDev: sample.StdDev, sample: sample,
		Min: values[0], Max: values[len(values)-1], P95: stat.Quantile(0.95, stat.Empirical, values, nil),
	}
	s.Bins = binsFor(values)
	s.Histogram = s.Bins.fill(values)
	return s
}

// Label names the metric, with its unit, and says if it is noisy.
func (m MetricStats) Label() string {
	label := m.Name
	if m.Unit != "" {
		label += " (" + m.Unit + ")"
	}
	if m.Noisy {
		label += ", noisy"
	}
	return label
}
