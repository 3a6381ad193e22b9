package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Comparison is how a run differs from an earlier one.
type Comparison struct {
	File         string         `json:"file"`
	NewlyFailing []StatusChange `json:"newly_failing"`
	Fixed        []StatusChange `json:"fixed"`
	StillFailing []StatusChange `json:"still_failing"`
	// NotRetried holds the tests that pass now, but not under every seed that failed.
	NotRetried []StatusChange `json:"not_retried"`
	// Metrics holds those that moved, and Steady counts the rest.
	Metrics []MetricChange `json:"metrics"`
	Steady  int            `json:"steady_metrics"`
	// Added and Removed count the tests that only one of the two ran.
	Added   int `json:"added_tests"`
	Removed int `json:"removed_tests"`
}

// StatusChange is a test's failures in both runs. RunsBefore is 0 for a new test.
type StatusChange struct {
	Test         string `json:"test"`
	File         string `json:"file"`
	Index        int    `json:"index"`
	FailedBefore int    `json:"failed_before"`
	RunsBefore   int    `json:"runs_before"`
	Failed       int    `json:"failed"`
	Runs         int    `json:"runs"`
	// OtherSeeds says that it fails only under seeds that the baseline did not run.
	OtherSeeds bool `json:"other_seeds,omitempty"`
}

// MetricChange is a metric in both runs.
type MetricChange struct {
	Before MetricStats `json:"before"`
	After  MetricStats `json:"after"`
	// Delta is the change of the mean. Other seeds alone move it by less than
	// Margin 19 times in 20.
	Delta  float64 `json:"delta"`
	Margin float64 `json:"margin"`
}

// Compare sets r.Baseline to how r differs from base, which was read from file.
// Tests pair up by file and name, so the two runs may have other seeds.
func (r *Report) Compare(base *Report, file string) {
	c := &Comparison{
		File: file, Metrics: []MetricChange{},
		NewlyFailing: []StatusChange{}, Fixed: []StatusChange{}, StillFailing: []StatusChange{}, NotRetried: []StatusChange{},
	}
	earlier, now := base.histories(), r.histories()
	for _, after := range now.list {
		before := earlier.byKey[after.key]
		if before == nil {
			before = &history{}
			c.Added++
		}
		c.compareStatus(before, after)
		c.compareMetrics(before, after)
	}
	c.Removed = len(earlier.list) - (len(now.list) - c.Added)
	r.Baseline = c
}

func (c *Comparison) compareStatus(before, after *history) {
	s := StatusChange{
		Test: after.name, File: after.file, Index: after.index,
		FailedBefore: len(before.failed), RunsBefore: before.runs(), Failed: len(after.failed), Runs: after.runs(),
	}
	broken := slices.IndexFunc(after.failed, passedIn(before))
	if s.Failed > 0 {
		s.Index = after.failed[max(broken, 0)].index
	}
	switch {
	case s.Failed > 0 && (s.FailedBefore == 0 || broken >= 0):
		s.OtherSeeds = s.RunsBefore > 0 && broken < 0
		c.NewlyFailing = append(c.NewlyFailing, s)
	case s.Failed > 0:
		c.StillFailing = append(c.StillFailing, s)
	case s.FailedBefore == 0:
	case len(slices.DeleteFunc(slices.Clone(before.failed), passedIn(after))) > 0:
		c.NotRetried = append(c.NotRetried, s)
	default:
		c.Fixed = append(c.Fixed, s)
	}
}

// passedIn gives a test of whether a failure's seed passed in h.
func passedIn(h *history) func(failedRun) bool {
	seeds := slices.Sorted(slices.Values(h.passed))
	return func(f failedRun) bool {
		_, found := slices.BinarySearch(seeds, f.seed)
		return found
	}
}

func (c *Comparison) compareMetrics(before, after *history) {
	earlier := map[string]MetricStats{}
	for _, m := range before.metrics() {
		earlier[m.Name] = m
	}
	for _, now := range after.metrics() {
		was, ok := earlier[now.Name]
		switch {
		case !ok:
		case was.Mean == now.Mean && was.Min == now.Min && was.P95 == now.P95 && was.Max == now.Max:
			c.Steady++
		default:
			c.Metrics = append(c.Metrics, MetricChange{Before: was, After: now, Delta: now.Mean - was.Mean, Margin: margin(was, now)})
		}
	}
}

// margin is the 95% bound of a t-test. The spread is pooled, since a side with
// few seeds cannot tell its own.
func margin(a, b MetricStats) float64 {
	na, nb := float64(a.Count), float64(b.Count)
	free := na + nb - 2
	if free == 0 {
		return 0
	}
	variance := ((na-1)*a.StdDev*a.StdDev + (nb-1)*b.StdDev*b.StdDev) / free
	t := distuv.StudentsT{Sigma: 1, Nu: free}.Quantile(0.975)
	return t * math.Sqrt(variance*(1/na+1/nb))
}
