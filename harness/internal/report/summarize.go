package report

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const generator = "treadlab"

// Summarize puts the tests in order and derives Summary and Sweep from them.
// wall is how long the run took. It may be called again after a change.
func (r *Report) Summarize(wall result.Seconds) {
	r.Generator, r.Version = generator, Version
	r.Summary = result.Summary{WallSeconds: wall}
	r.Tests = orEmpty(r.Tests)
	slices.SortStableFunc(r.Tests, func(a, b result.Test) int { return cmp.Compare(a.Index, b.Index) })
	slices.SortStableFunc(r.shelf.slots, func(a, b slot) int { return cmp.Compare(a.index, b.index) })
	r.assignCases()
	all, seeds := newHistories(), make([]uint64, 0, r.Len())
	var tables rowTables
	for t := range r.results() {
		t.DeriveCause()
		r.Summary.Add(t)
		all.add(t)
		if t.Status != result.Skipped {
			tables.add(t, r.rows.extents[t.Index])
		}
		seeds = append(seeds, t.Seed)
	}
	r.Sweep = nil
	if r.Run.Selection.Sweep {
		r.Sweep = sweepOf(all, seeds)
	}
	r.summarizeExperiment(all, tables)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// needsAccept reports whether --update would change one of the test's goldens.
func needsAccept(t *result.Test) bool {
	return t.Accept != "" && slices.ContainsFunc(t.Goldens, result.GoldenUse.Failed)
}
