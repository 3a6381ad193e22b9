// Package analysis works out what many results say together: failures by cause, the statistics
// of a sweep, its bounds, and how it differs from a baseline. It writes no file and draws nothing.
package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/suggest"
)

// Experiment is what the results say together.
type Experiment struct {
	Bounds []Verdict `json:"bounds,omitempty"`
	// Unjudged says why the bounds that the tests stated have no verdicts.
	Unjudged string          `json:"unjudged,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	Trends   []*Trend        `json:"trends,omitempty"`
	Heatmaps []*HeatmapStats `json:"heatmaps,omitempty"`
	Tallies  []*TallyStats   `json:"tallies,omitempty"`
	// ByTest has the same Trends and Heatmaps, test by test.
	ByTest []Figures `json:"-"`
}

// Figures are those of one test under all its parameters.
type Figures struct {
	Trends   []*Trend
	Heatmaps []*HeatmapStats
}

// Experiment works out the figures of a run. It has no verdicts until Judge.
func (all *Histories) Experiment(run result.Run) Experiment {
	e := Experiment{Warnings: all.unreadParams(run)}
	var mixed []string
	for _, cases := range all.byTest() {
		f := Figures{Trends: trendsOf(cases, run.Selection.Params)}
		for _, h := range cases {
			for _, m := range h.heatmaps {
				f.Heatmaps = append(f.Heatmaps, &HeatmapStats{Case: h.asCase(), Name: m.name, Points: m.grid.Cells().Points(), Seeds: h.runs(), now: h})
			}
			for _, t := range h.tallies {
				e.Tallies = append(e.Tallies, new(t.stats(h)))
			}
			for _, name := range slices.Sorted(maps.Keys(h.mixed)) {
				mixed = append(mixed, h.asCase().Title()+": "+h.mixedUnits(name))
			}
		}
		e.ByTest, e.Trends, e.Heatmaps = append(e.ByTest, f), append(e.Trends, f.Trends...), append(e.Heatmaps, f.Heatmaps...)
	}
	e.Warnings = append(e.Warnings, firstWarnings(mixed)...)
	return e
}

// Judge adds the verdicts on the bounds to e, and to s whatever fails the run as a whole.
func (all *Histories) Judge(run result.Run, e *Experiment, s *result.Summary) {
	s.FailedBounds = all.judgeBounds(run, e)
	e.Warnings = append(e.Warnings, all.judgeSkips(run, s)...)
}

// A Case is a test under one set of parameters, over all its seeds.
type Case struct {
	Test   string        `json:"test"`
	File   string        `json:"file"`
	Params result.Params `json:"params,omitempty"`
}

// Title is the name of the test, with its parameters.
func (c Case) Title() string { return c.Params.Titled(c.Test) }

func (h *history) asCase() Case { return Case{Test: h.name, File: h.file, Params: h.params} }

// addBaseline puts the baseline's figures beside the run's, for the pictures.
func (e *Experiment) addBaseline(earlier pairing) {
	for _, s := range e.Heatmaps {
		s.before = earlier.match(s.now)
	}
	for _, s := range e.Tallies {
		if before := earlier.match(s.of); before != nil {
			s.addBaseline(before)
		}
	}
	for _, t := range e.Trends {
		for i, p := range t.Points {
			if before := earlier.match(p.of); before != nil {
				if was, ok := t.point(before); ok {
					t.Points[i].Before = &was.Estimate
				}
			}
		}
	}
}

// unreadParams warns of each that changed nothing, which is most often a slip in its name.
func (all *Histories) unreadParams(run result.Run) (warnings []string) {
	if len(all.list) == 0 || run.Shard.Count > 1 || run.CutShort() != "" {
		return nil
	}
	var read []string
	for _, h := range all.list {
		read = append(read, h.paramsRead...)
	}
	read = slices.Compact(slices.Sorted(slices.Values(read)))
	for _, name := range run.Selection.ParamNames() {
		if !slices.Contains(read, name) {
			warning := fmt.Sprintf("no test read --param %s with lab:param, so it changed nothing", name)
			if len(read) > 0 {
				warning += suggest.Hint(name, read)
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// judgeSkips fails a run that tested nothing, and names the tests of a sweep that never ran,
// since a bound that no seed reached is unknown. A shard cannot tell, so its merge does.
func (all *Histories) judgeSkips(run result.Run, s *result.Summary) (warnings []string) {
	if run.Shard.Count > 1 || run.CutShort() != "" {
		return nil
	}
	if s.Skipped > 0 && s.Passed+s.Failed == 0 {
		s.Error = "every test was skipped, so nothing was tested"
	} else if !run.Selection.Sweep {
		return nil
	}
	var reasons []string
	titles := map[string][]string{}
	for _, h := range all.withSkipped {
		if reason := cmp.Or(h.skipReason, "no reason given"); h.runs() == 0 {
			if titles[reason] == nil {
				reasons = append(reasons, reason)
			}
			titles[reason] = append(titles[reason], h.asCase().Title())
		}
	}
	how := "skipped"
	if run.Selection.Sweep {
		how = "skipped under every seed, and so held to no bound"
	}
	for _, reason := range reasons {
		warnings = append(warnings, fmt.Sprintf("%s %s (%s): %s", result.Count(len(titles[reason]), "test"), how,
			result.Clip(reason, result.MaxBrief), result.Clip(strings.Join(titles[reason], ", "), result.MaxBrief)))
	}
	return firstWarnings(warnings)
}
