package report

import (
	"cmp"
	"slices"
	"strings"
)

const generator = "treadlab"

// Summarize puts the tests in order and derives Summary and Sweep from them.
// wall is how long the run took. It may be called again after a change.
func (r *Report) Summarize(wall Seconds) {
	r.Generator, r.Version = generator, Version
	r.Summary = Summary{WallSeconds: wall}
	r.Tests = orEmpty(r.Tests)
	slices.SortStableFunc(r.Tests, func(a, b Test) int { return cmp.Compare(a.Index, b.Index) })
	slices.SortStableFunc(r.shelf.slots, func(a, b slot) int { return cmp.Compare(a.index, b.index) })
	r.assignCases()
	all, seeds := newHistories(), make([]uint64, 0, r.Len())
	var tables rowTables
	for t := range r.results() {
		t.deriveCause()
		r.Summary.count(t)
		all.add(t)
		if t.Status != Skipped {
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

func (t *Test) deriveCause() {
	if t.Status == Failed && t.Cause == "" {
		t.Cause = causeOf(t)
	}
}

func (s *Summary) count(t *Test) {
	switch t.Status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Skipped:
		s.Skipped++
	}
	total := &s.VirtualSeconds
	if t.RealTime {
		total = &s.RealSeconds
	}
	*total = Seconds(int64((*total+t.VirtualSeconds)*1e6+0.5)) / 1e6
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Slim drops all that the summary of a sweep does not need, so that many
// passing seeds take little memory. One finding of each kind stays, and the start of the output.
func (t *Test) Slim() {
	var kept []Finding
	for _, f := range t.Findings {
		if !slices.ContainsFunc(kept, func(k Finding) bool { return k.Kind == f.Kind }) {
			f.Fields = nil
			kept = append(kept, f)
		}
	}
	t.Findings, t.Detail, t.Accept = kept, t.slimOutput(), ""
}

// needsAccept reports whether --update would change one of the test's goldens.
func (t *Test) needsAccept() bool {
	return t.Accept != "" && slices.ContainsFunc(t.Goldens, GoldenUse.Failed)
}

// ExcerptOf returns the lines of source around line, or nil if it has no such line.
func ExcerptOf(file, source string, line int) *Excerpt {
	const before, after, width = 4, 2, 240
	lines := strings.Split(strings.TrimRight(source, "\r\n"), "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	e := &Excerpt{File: file, Line: line, First: max(line-before, 1)}
	for _, text := range lines[e.First-1 : min(line+after, len(lines))] {
		e.Lines = append(e.Lines, Clip(strings.TrimRight(text, " \t\r"), width))
	}
	return e
}
