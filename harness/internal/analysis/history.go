package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// TestKey names a test under one set of parameters, whatever its seed.
type TestKey struct{ file, name, params string }

// KeyOf mends broken UTF-8 as JSON does, so that a test meets itself in a baseline.
func KeyOf(t *result.Test) TestKey {
	return TestKey{string([]rune(t.File)), string([]rune(t.Name)), t.Params.String()}
}

// test leaves out the parameters.
func (k TestKey) test() TestKey { return TestKey{file: k.file, name: k.name} }

// history is what summaries need of one test's runs: a few numbers for each seed.
type history struct {
	key        TestKey
	name, file string
	params     result.Params
	paramsRead []string
	// index is that of its first run.
	index int
	// ran has the seeds in the order of their values.
	ran, passed     []uint64
	failed          []failedRun
	causes, allowed groups
	values          map[string][]float64
	units           map[string]string
	// noisy has the metrics that a seed does not repeat, and usage those that the lab measured itself.
	noisy, usage map[string]bool
	// sparse has the seeds of a metric's values, if they are not the first of ran.
	sparse map[string][]uint64
	// mixed has, for a metric whose seeds disagree on its unit, the second unit. It has no values.
	mixed    map[string]string
	tallies  []*tallyHistory
	bounds   []statedBound
	heatmaps []*heatmapHistory
	maps     meanMap
	// skipReason is that of the first seed that was skipped.
	skipReason string
	// realTime says that a seed does not repeat its run.
	realTime bool
}

type failedRun struct {
	seed  uint64
	index int
}

// Histories gathers the results that ran, test by test, in the order of the run.
type Histories struct {
	// Scripts are those of the run, by which a comparison pairs them.
	Scripts map[string]result.ScriptID

	list []*history
	// withSkipped also has the tests that no seed ran.
	withSkipped []*history
	byKey       map[TestKey]*history
}

// Add takes the next result.
func (all *Histories) Add(t *result.Test) {
	if all.byKey == nil {
		all.byKey = map[TestKey]*history{}
	}
	if len(t.CountsIn) == 0 {
		all.addTo(t.Params, t)
	}
	for _, params := range t.CountsIn {
		all.addTo(params, t)
	}
}

func (all *Histories) addTo(params result.Params, t *result.Test) {
	key := KeyOf(t)
	key.params = params.String()
	h := all.byKey[key]
	if h == nil {
		h = &history{
			key: key, name: t.Name, file: t.File, params: params, values: map[string][]float64{}, units: map[string]string{},
			noisy: map[string]bool{}, usage: map[string]bool{}, sparse: map[string][]uint64{}, mixed: map[string]string{},
		}
		all.byKey[key], all.withSkipped = h, append(all.withSkipped, h)
	}
	h.addBounds(t)
	if t.Status == result.Skipped {
		h.skipReason = cmp.Or(h.skipReason, t.SkipReason)
		return
	}
	if h.runs() == 0 {
		h.index, all.list = t.Index, append(all.list, h)
	}
	if h.ran = append(h.ran, t.Seed); t.Status == result.Failed {
		h.failed = append(h.failed, failedRun{t.Seed, t.Index})
		h.causes.add(t.Cause, t)
	} else {
		h.passed = append(h.passed, t.Seed)
	}
	h.realTime = h.realTime || t.RealTime
	var kinds []string
	for _, f := range t.Findings {
		if f.Allowed && !slices.Contains(kinds, string(f.Kind)) {
			kinds = append(kinds, string(f.Kind))
			h.allowed.add(string(f.Kind), t)
		}
	}
	for name, m := range t.Metrics {
		h.addMetric(name, m)
	}
	h.addTallies(t)
	h.addHeatmaps(t)
	for _, name := range t.ParamsRead {
		if !slices.Contains(h.paramsRead, name) {
			h.paramsRead = append(h.paramsRead, name)
		}
	}
}

func (h *history) addMetric(name string, m result.Metric) {
	h.noisy[name], h.usage[name] = h.noisy[name] || m.Noisy, h.usage[name] || m.Usage
	unit, known := h.units[name]
	switch _, mixed := h.mixed[name]; {
	case mixed:
	case known && unit != m.Unit:
		h.mixed[name] = m.Unit
		delete(h.values, name)
	default:
		if last := len(h.ran) - 1; len(h.values[name]) < last {
			h.sparse[name] = append(h.seedsOf(name), h.ran[last])
		}
		h.values[name], h.units[name] = append(h.values[name], m.Value), m.Unit
	}
}

// seedsOf gives the seed of each of a metric's values.
func (h *history) seedsOf(name string) []uint64 {
	if seeds, ok := h.sparse[name]; ok {
		return seeds
	}
	return slices.Clip(h.ran[:len(h.values[name])])
}

// mixedUnits says why a metric has no values, or is "".
func (h *history) mixedUnits(name string) string {
	if other, mixed := h.mixed[name]; mixed {
		return fmt.Sprintf("the unit of %q is %q under one seed and %q under another, so it has no statistics", name, h.units[name], other)
	}
	return ""
}

// bySeed gives the values of a metric that every seed has, from the lowest seed up.
func (h *history) bySeed(name string) []float64 {
	order, values := make([]int, len(h.ran)), make([]float64, len(h.ran))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(h.ran[a], h.ran[b]) })
	for i, at := range order {
		values[i] = h.values[name][at]
	}
	return values
}

// byTest groups the histories that differ only in their parameters. A run has those one after another.
func (all *Histories) byTest() (tests [][]*history) {
	for i, h := range all.list {
		if i == 0 || h.key.file != all.list[i-1].key.file || h.key.name != all.list[i-1].key.name {
			tests = append(tests, nil)
		}
		tests[len(tests)-1] = append(tests[len(tests)-1], h)
	}
	return tests
}

func (h *history) seeds() []uint64 { return slices.Sorted(slices.Values(h.ran)) }

func (h *history) runs() int { return len(h.passed) + len(h.failed) }

func (h *history) metrics() []MetricStats {
	var out []MetricStats
	for _, name := range slices.Sorted(maps.Keys(h.values)) {
		values, seeds := h.values[name], h.seedsOf(name)
		s := statsOf(values)
		s.Case, s.Name, s.Unit, s.Noisy, s.Usage = h.asCase(), name, h.units[name], h.noisy[name], h.usage[name]
		s.MinSeed, s.MaxSeed, s.Bars = seeds[slices.Index(values, s.Min)], seeds[slices.Index(values, s.Max)], s.Bins.bars(values, seeds)
		out = append(out, s)
	}
	return out
}

// groups counts one test's runs by cause, in the order that the causes appear.
type groups struct {
	list  []Group
	place map[string]int
}

func (gs *groups) add(cause string, t *result.Test) {
	if gs.place == nil {
		gs.place = map[string]int{}
	}
	if _, ok := gs.place[cause]; !ok {
		gs.place[cause] = len(gs.list)
		gs.list = append(gs.list, Group{Cause: cause, Index: t.Index, Repro: t.Repro})
	}
	g := &gs.list[gs.place[cause]]
	g.Count++
	if t.Status == result.Failed {
		g.Failed++
	}
	if len(g.Seeds) < exampleSeeds {
		g.Seeds = append(g.Seeds, t.Seed)
	}
}

// of completes the groups with their test and their rates.
func (gs *groups) of(h *history) []Group {
	for i := range gs.list {
		g := &gs.list[i]
		g.Case, g.Runs, g.Rate = h.asCase(), h.runs(), float64(g.Count)/float64(h.runs())
	}
	return gs.list
}
