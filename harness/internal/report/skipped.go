package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// judgeSkips fails a run that tested nothing, and names the tests of a sweep that never ran,
// since a bound that no seed reached is unknown. A shard cannot tell, so its merge does.
func (r *Report) judgeSkips(all *histories) {
	if r.Run.Shard.Count > 1 || r.Run.CutShort() != "" {
		return
	}
	if s := &r.Summary; s.Skipped > 0 && s.Passed+s.Failed == 0 {
		s.Error = "every test was skipped, so nothing was tested"
	} else if !r.Run.Selection.Sweep {
		return
	}
	var reasons []string
	titles := map[string][]string{}
	for _, h := range all.withSkipped {
		if reason := cmp.Or(h.skipReason, "no reason given"); h.runs() == 0 {
			if titles[reason] == nil {
				reasons = append(reasons, reason)
			}
			titles[reason] = append(titles[reason], h.asCase().title())
		}
	}
	how := "skipped"
	if r.Run.Selection.Sweep {
		how = "skipped under every seed, and so held to no bound"
	}
	var warnings []string
	for _, reason := range reasons {
		warnings = append(warnings, fmt.Sprintf("%s %s (%s): %s", result.Count(len(titles[reason]), "test"), how,
			result.Clip(reason, result.MaxBrief), result.Clip(strings.Join(titles[reason], ", "), result.MaxBrief)))
	}
	r.Experiment.Warnings = append(r.Experiment.Warnings, firstWarnings(warnings)...)
}

// runFailure lets the Error of the summary be shown wherever a result can be. It is nil if there is none.
func (r *Report) runFailure() *result.Test {
	if r.Summary.Error == "" {
		return nil
	}
	return &result.Test{Name: "some test runs", Status: result.Failed, Error: strings.Join(append([]string{r.Summary.Error}, r.Experiment.Warnings...), "\n")}
}
