package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// table is a part of the summary that the console and report.md both show. The
// first cell of each row names its test; a table with no head is a plain list.
type table struct {
	title string
	head  []string
	rows  [][]string
}

func (t *table) add(cells ...string) {
	for i := range cells {
		cells[i] = result.OneLine(cells[i])
	}
	t.rows = append(t.rows, cells)
}

// tables gives those of a report that lies in dir, and leaves out any that would be empty.
func (r *Report) tables(dir string) []*table {
	all := []*table{r.Experiment.Printed.table(dir)}
	if s := r.Sweep; s != nil {
		all = append(all, failureTable(s), allowedTable(s), metricTable(s, &r.Experiment))
	}
	all = append(all, r.Experiment.tables(dir)...)
	if c := r.Baseline; c != nil {
		all = append(all, changeTable(c, "Moved beyond chance", true), statusTable(c), changeTable(c, "Differences that chance can explain", false))
	}
	all = append(all, r.goldenTable(), r.reviewTable(dir))
	return slices.DeleteFunc(all, func(t *table) bool { return len(t.rows) == 0 })
}

func (g Group) share() string {
	return fmt.Sprintf("%d of %d (%s)", g.Count, g.Runs, shareText(g.Rate))
}

func failureTable(s *Sweep) *table {
	t := &table{title: "Failures by cause", head: []string{"test", "rate", "cause", "seeds"}}
	for _, g := range s.Failures {
		seeds := strings.Trim(fmt.Sprint(g.Seeds), "[]")
		if g.Count > len(g.Seeds) {
			seeds += " …"
		}
		t.add(g.title(), g.share(), result.Clip(g.Cause, 100), seeds)
	}
	return t
}

func allowedTable(s *Sweep) *table {
	t := &table{title: "Allowed findings", head: []string{"test", "rate", "kind", "of those, failed"}}
	for _, g := range s.Allowed {
		t.add(g.title(), g.share(), g.Cause, fmt.Sprint(g.Failed))
	}
	return t
}

func (m MetricStats) label() string {
	if m.Unit == "" {
		return m.Name
	}
	return m.Name + " (" + m.Unit + ")"
}

// metricTable leaves out those that are shown against the parameters.
func metricTable(s *Sweep, e *Experiment) *table {
	t := &table{title: "Metrics", head: []string{"test", "metric", "count", "mean", "least", "p95", "most", "histogram"}}
	for _, m := range s.Metrics {
		if e.plotted(m) {
			continue
		}
		t.add(m.title(), m.label(), fmt.Sprint(m.Count), figure(m.Mean), figure(m.Min), figure(m.P95), figure(m.Max), sparkline(m.Histogram))
	}
	return t
}

func sparkline(bins []int) string {
	bars, most := []rune("·▁▂▃▄▅▆▇█"), slices.Max(bins)
	var out []rune
	for _, n := range bins {
		out = append(out, bars[(n*(len(bars)-1)+most-1)/most])
	}
	return string(out)
}

func (c *Comparison) headline() string {
	text := fmt.Sprintf("against the baseline %s: %d of %s moved beyond chance; %d newly failing, %d fixed, %d still failing",
		result.OneLine(c.File), c.Moved, result.Count(c.Compared, "figure"), len(c.NewlyFailing), len(c.Fixed), len(c.StillFailing))
	if c.Added+c.Removed > 0 {
		text += fmt.Sprintf("; %s only here, %d only there", result.Count(c.Added, "test"), c.Removed)
	}
	return text
}

func statusTable(c *Comparison) *table {
	t := &table{title: "Tests against the baseline"}
	add := func(what string, changes []StatusChange) {
		for _, s := range changes {
			text := what + ": " + s.title()
			if s.RunsBefore == 0 {
				text += " (a new test)"
			} else if s.Runs > 1 || s.RunsBefore > 1 {
				text += fmt.Sprintf(" (%d of %d failed, now %d of %d)", s.FailedBefore, s.RunsBefore, s.Failed, s.Runs)
			}
			if s.OtherSeeds {
				text += ", under seeds that the baseline did not run"
			}
			t.add(text)
		}
	}
	add("newly failing", c.NewlyFailing)
	add("fixed", c.Fixed)
	add("still failing", c.StillFailing)
	add("failed under seeds that were not run again", c.NotRetried)
	return t
}

func skipReason(g result.GoldenUse) string { return cmp.Or(g.Note, "no reason given") }

func describeWrite(g result.GoldenUse, by *result.Test) string {
	text := string(g.State) + " " + g.Path
	if by.Status == result.Failed {
		text += " from a test that failed"
	}
	if g.Note != "" {
		text += ": " + strings.ReplaceAll(g.Note, "\n  ", "; ")
	}
	return text
}

func (r *Report) goldenTable() *table {
	t := &table{title: "Goldens"}
	skipped := map[string]int{}
	maps.Copy(skipped, r.shelf.goldensSkipped)
	for i := range r.Tests {
		for _, g := range r.Tests[i].Goldens {
			switch {
			case g.State == result.GoldenSkipped:
				skipped[skipReason(g)]++
			case g.Written():
				t.add(describeWrite(g, &r.Tests[i]))
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		t.add(fmt.Sprintf("%s skipped: %s", result.Count(skipped[reason], "golden"), reason))
	}
	for _, path := range r.Run.PrunedGoldens {
		t.add("removed " + path + ", which no test used")
	}
	for _, path := range r.Run.UnusedGoldens {
		t.add("unused " + path)
	}
	if len(r.Run.UnusedGoldens) > 0 {
		t.add("--update --prune removes unused goldens, but not those of a script with a skipped test")
	}
	return t
}
