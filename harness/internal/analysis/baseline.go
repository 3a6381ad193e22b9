package analysis

import (
	"cmp"
	"fmt"
	"slices"
)

const maxWarnings = 20

// Comparison is how a run differs from an earlier one.
type Comparison struct {
	File         string         `json:"file"`
	NewlyFailing []StatusChange `json:"newly_failing"`
	Fixed        []StatusChange `json:"fixed"`
	StillFailing []StatusChange `json:"still_failing"`
	// NotRetried holds the tests that pass now, but not under every seed that failed.
	NotRetried []StatusChange `json:"not_retried"`
	// Metrics holds those that differ at all, with any beyond chance first, and Steady counts the rest.
	Metrics []MetricChange `json:"metrics"`
	Steady  int            `json:"steady_metrics"`
	// Shares is as Metrics, for the labels of tallies.
	Shares []ShareChange `json:"shares,omitempty"`
	// Compared counts the metrics and shares that both runs have, and Moved those that differ beyond chance.
	Compared int `json:"compared"`
	Moved    int `json:"moved"`
	// Added and Removed count the tests that only one of the two ran.
	Added   int `json:"added_tests"`
	Removed int `json:"removed_tests"`
	// Warnings says what could not be compared.
	Warnings []string `json:"warnings,omitempty"`

	// risks counts the comparisons in which chance might pass for a change.
	risks int
}

// StatusChange is a test's failures in both runs. RunsBefore is 0 for a new test.
type StatusChange struct {
	Case
	Index        int `json:"index"`
	FailedBefore int `json:"failed_before"`
	RunsBefore   int `json:"runs_before"`
	Failed       int `json:"failed"`
	Runs         int `json:"runs"`
	// OtherSeeds says that it fails only under seeds that the baseline did not run.
	OtherSeeds bool `json:"other_seeds,omitempty"`
}

// Compare tells how a run differs from an earlier one, which was read from file, and puts the earlier figures into e.
// Tests pair up by script, name and parameters, so the two runs may have other seeds.
func Compare(earlier, current *Histories, file string, e *Experiment) *Comparison {
	c := &Comparison{
		File: file, Metrics: []MetricChange{},
		NewlyFailing: []StatusChange{}, Fixed: []StatusChange{}, StillFailing: []StatusChange{}, NotRetried: []StatusChange{},
	}
	paired := map[*history]bool{}
	pairs, doubts := pairScripts(earlier.scripts(), current.scripts())
	for _, after := range current.list {
		matches := pairs.matches(after)
		for _, h := range matches {
			paired[h] = true
		}
		before := cmp.Or(matches...)
		if before == nil {
			before = &history{}
			c.Added++
		}
		c.compareStatus(before, after)
		sameSeeds := slices.Equal(before.seeds(), after.seeds())
		c.compareMetrics(before, after, sameSeeds)
		c.compareShares(before, after, sameSeeds)
		c.warnOfGone(before, after)
	}
	if c.Removed = len(earlier.list) - len(paired); len(paired) == 0 {
		c.Warnings = []string{"nothing was compared: no test has the same script, name and parameters in the baseline"}
	}
	c.Warnings = firstWarnings(append(doubts, c.Warnings...))
	c.judge()
	e.addBaseline(pairs)
	return c
}

func firstWarnings(all []string) []string {
	if more := len(all) - maxWarnings; more > 0 {
		return append(all[:maxWarnings], fmt.Sprint("and ", more, " more of this kind"))
	}
	return all
}

func (c *Comparison) compareStatus(before, after *history) {
	s := StatusChange{
		Case: after.asCase(), Index: after.index,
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
