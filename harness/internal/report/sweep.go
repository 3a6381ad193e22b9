package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	histogramBins = 12
	// exampleSeeds is how many seeds a group names.
	exampleSeeds = 10
)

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
	Test  string `json:"test"`
	File  string `json:"file"`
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
	Test   string  `json:"test"`
	File   string  `json:"file"`
	Name   string  `json:"name"`
	Unit   string  `json:"unit,omitempty"`
	Count  int     `json:"count"`
	Mean   float64 `json:"mean"`
	StdDev float64 `json:"stddev"`
	Min    float64 `json:"min"`
	P95    float64 `json:"p95"`
	Max    float64 `json:"max"`
	// Histogram counts the values in equal bins from Min to Max.
	Histogram []int `json:"histogram"`
}

// testKey names a test whatever its seed.
type testKey struct{ file, name string }

// key mends broken UTF-8 as JSON does, so that a test meets itself in a baseline.
func (t *Test) key() testKey { return testKey{string([]rune(t.File)), string([]rune(t.Name))} }

// byTest gathers the results that ran, test by test, in the order of the run.
func byTest(tests []Test) [][]*Test {
	var out [][]*Test
	place := map[testKey]int{}
	for i := range tests {
		t := &tests[i]
		if t.Status == Skipped {
			continue
		}
		at, ok := place[t.key()]
		if !ok {
			at, place[t.key()], out = len(out), len(out), append(out, nil)
		}
		out[at] = append(out[at], t)
	}
	return out
}

func sweepOf(tests []Test) *Sweep {
	seeds := map[uint64]bool{}
	for i := range tests {
		seeds[tests[i].Seed] = true
	}
	s := &Sweep{Seeds: len(seeds), Failures: []Group{}, Allowed: []Group{}, Metrics: []MetricStats{}}
	for _, runs := range byTest(tests) {
		s.Failures = append(s.Failures, groupsOf(runs, failureCauses)...)
		s.Allowed = append(s.Allowed, groupsOf(runs, allowedKinds)...)
		s.Metrics = append(s.Metrics, metricsOf(runs)...)
	}
	commonestFirst := func(a, b Group) int { return cmp.Compare(b.Count, a.Count) }
	slices.SortStableFunc(s.Failures, commonestFirst)
	slices.SortStableFunc(s.Allowed, commonestFirst)
	return s
}

func failureCauses(t *Test) []string {
	if t.Status != Failed {
		return nil
	}
	return []string{t.Cause}
}

func allowedKinds(t *Test) []string {
	var kinds []string
	for _, f := range t.Findings {
		if f.Allowed && !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

func groupsOf(runs []*Test, causes func(*Test) []string) []Group {
	var groups []Group
	place := map[string]int{}
	for _, t := range runs {
		for _, cause := range causes(t) {
			if _, ok := place[cause]; !ok {
				place[cause] = len(groups)
				groups = append(groups, Group{Test: t.Name, File: t.File, Cause: cause, Runs: len(runs), Index: t.Index, Repro: t.Repro})
			}
			g := &groups[place[cause]]
			g.Count++
			g.Rate = float64(g.Count) / float64(g.Runs)
			if t.Status == Failed {
				g.Failed++
			}
			if len(g.Seeds) < exampleSeeds {
				g.Seeds = append(g.Seeds, t.Seed)
			}
		}
	}
	return groups
}

func metricsOf(runs []*Test) []MetricStats {
	values, units := map[string][]float64{}, map[string]string{}
	for _, t := range runs {
		for name, m := range t.Metrics {
			values[name], units[name] = append(values[name], m.Value), m.Unit
		}
	}
	var out []MetricStats
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s := statsOf(values[name])
		s.Test, s.File, s.Name, s.Unit = runs[0].Name, runs[0].File, name, units[name]
		out = append(out, s)
	}
	return out
}

// statsOf sorts values. Its p95 is by nearest rank, so it is one of them.
func statsOf(values []float64) MetricStats {
	slices.Sort(values)
	n := len(values)
	s := MetricStats{Count: n, Min: values[0], Max: values[n-1], P95: values[(95*n+99)/100-1]}
	var sum, squares float64
	for _, v := range values {
		sum += v
	}
	s.Mean = min(max(sum/float64(n), s.Min), s.Max) // rounding must not carry it outside
	for _, v := range values {
		squares += (v - s.Mean) * (v - s.Mean)
	}
	s.StdDev = math.Sqrt(squares / float64(max(n-1, 1)))
	s.Histogram = histogram(values)
	return s
}

// histogram gives a short run of whole numbers one bin each, because spreading
// them over more bins would show gaps that are not in the data.
func histogram(sorted []float64) []int {
	least, span := sorted[0], sorted[len(sorted)-1]-sorted[0]
	if span == 0 {
		return []int{len(sorted)}
	}
	n := histogramBins
	if span < 2*histogramBins && !slices.ContainsFunc(sorted, func(v float64) bool { return v != math.Trunc(v) }) {
		n = int(span) + 1
	}
	bins := make([]int, n)
	for _, v := range sorted {
		bins[min(int((v-least)/span*float64(n)), n-1)]++
	}
	return bins
}
