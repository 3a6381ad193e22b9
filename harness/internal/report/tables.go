package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis"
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
	e := &r.Experiment
	all := []*table{e.Printed.table(dir)}
	if s := r.Sweep; s != nil {
		all = append(all, failureTable(s), allowedTable(s), metricTable(s, e.Trends))
	}
	all = append(all, trendTable(e.Trends), tallyTable(e.Tallies), heatmapTable(e.Heatmaps, dir), rowTablesTable(e.Tables, dir), boundTable(e.Bounds))
	if c := r.Baseline; c != nil {
		all = append(all, changeTable(c, "Moved beyond chance", true), statusTable(c), changeTable(c, "Differences that chance can explain", false))
	}
	all = append(all, r.huntTables()...)
	all = append(all, coverageTable(r.Coverage, dir), r.goldenTable(), r.reviewTable(dir))
	return slices.DeleteFunc(all, func(t *table) bool { return len(t.rows) == 0 })
}

func shareOf(g analysis.Group) string {
	return fmt.Sprintf("%d of %d (%s)", g.Count, g.Runs, analysis.ShareText(g.Rate))
}

func failureTable(s *analysis.Sweep) *table {
	t := &table{title: "Failures by cause", head: []string{"test", "rate", "cause", "seeds"}}
	for _, g := range s.Failures {
		t.add(g.Title(), shareOf(g), result.Clip(g.Cause, 100), seedsText(g.Seeds, g.Count))
	}
	return t
}

// seedsText lists the first of count seeds.
func seedsText(first []uint64, count int) string {
	text := strings.Trim(fmt.Sprint(first), "[]")
	if count > len(first) {
		text += " …"
	}
	return text
}

func allowedTable(s *analysis.Sweep) *table {
	t := &table{title: "Allowed findings", head: []string{"test", "rate", "kind", "of those, failed"}}
	for _, g := range s.Allowed {
		t.add(g.Title(), shareOf(g), g.Cause, fmt.Sprint(g.Failed))
	}
	return t
}

// metricTable leaves out those that are shown against the parameters.
func metricTable(s *analysis.Sweep, trends []*analysis.Trend) *table {
	t := &table{title: "Metrics", head: []string{"test", "metric", "count", "mean", "least", "p95", "most", "histogram"}}
	for _, m := range s.Metrics {
		if slices.ContainsFunc(trends, func(t *analysis.Trend) bool { return t.Metric == m.Name && t.Test == m.Test && t.File == m.File }) {
			continue
		}
		show := analysis.Apart(m.Min, m.Max)
		ofSeed := func(v float64, seed uint64) string { return fmt.Sprintf("%s (seed %d)", show(v), seed) }
		t.add(m.Title(), m.Label(), fmt.Sprint(m.Count), show(m.Mean), ofSeed(m.Min, m.MinSeed), show(m.P95), ofSeed(m.Max, m.MaxSeed), sparkline(m.Histogram))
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

func headline(c *analysis.Comparison) string {
	text := fmt.Sprintf("against the baseline %s: %d of %s moved beyond chance; %d newly failing, %d fixed, %d still failing",
		result.OneLine(c.File), c.Moved, result.Count(c.Compared, "figure"), len(c.NewlyFailing), len(c.Fixed), len(c.StillFailing))
	if c.Added+c.Removed > 0 {
		text += fmt.Sprintf("; %s only here, %d only there", result.Count(c.Added, "test"), c.Removed)
	}
	return text
}

func statusTable(c *analysis.Comparison) *table {
	t := &table{title: "Tests against the baseline"}
	add := func(what string, changes []analysis.StatusChange) {
		for _, s := range changes {
			text := what + ": " + s.Title()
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

func boundTable(verdicts []analysis.Verdict) *table {
	t := &table{title: "Bounds on the sweep", head: []string{"test", "result", "bound", "found"}}
	for _, v := range verdicts {
		t.add(v.Title(), map[result.Status]string{result.Passed: "ok", result.Failed: "FAIL"}[v.Status], v.Claim, v.Found)
	}
	return t
}

// shiftText shows the change in the figure's own form, and then the remark.
func shiftText(s analysis.Shift, show func(float64) string, remark string) string {
	text := show(s.Delta)
	if s.Delta > 0 {
		text = "+" + text
	}
	if s.Margin > 0 {
		text += " ± " + show(s.Margin)
	}
	switch {
	case s.BeyondChance:
		return text + remark
	case s.WithinNoise:
		return text + remark + ", within noise"
	case s.Margin > 0:
		return text + remark + ", within chance"
	}
	return text + remark + ", too few seeds to tell"
}

// changeTable lists the figures that moved beyond chance, or else those that differ within it.
func changeTable(c *analysis.Comparison, title string, beyond bool) *table {
	t := &table{title: title, head: []string{"test", "figure", "mean", "change", "least", "p95", "most"}}
	if !slices.ContainsFunc(c.Metrics, func(m analysis.MetricChange) bool {
		return m.BeyondChance == beyond && m.Before.Count+m.After.Count > 2
	}) {
		t.head = []string{"test", "figure", "value", "change"}
	}
	add := func(s analysis.Shift, row ...string) {
		if s.BeyondChance == beyond {
			t.add(row[:len(t.head)]...)
		}
	}
	arrow := func(was, now float64) string {
		show := analysis.Apart(was, now)
		return show(was) + " → " + show(now)
	}
	for _, m := range c.Metrics {
		was, now, relative := m.Before, m.After, ""
		if percent := 100 * m.Delta / math.Abs(was.Mean) * (1 + 1e-12); was.Mean != 0 && math.Abs(percent) < 0.1 {
			relative = fmt.Sprintf(" (%+.1g%%)", percent)
		} else if was.Mean != 0 {
			relative = fmt.Sprintf(" (%+.1f%%)", percent)
		}
		add(m.Shift, now.Title(), now.Label(), arrow(was.Mean, now.Mean), shiftText(m.Shift, analysis.Figure, relative), arrow(was.Min, now.Min), arrow(was.P95, now.P95), arrow(was.Max, now.Max))
	}
	for _, s := range c.Shares {
		show := analysis.SharesApart(s.Before, s.After)
		add(s.Shift, s.Title(), s.Name+": "+s.Label, show(s.Before)+" → "+show(s.After), shiftText(s.Shift, func(v float64) string { return strings.TrimSuffix(analysis.ShareText(v), "%") }, " points"), "", "", "")
	}
	return t
}

func heatmapTable(heatmaps []*analysis.HeatmapStats, dir string) *table {
	t := &table{title: "Heatmaps", head: []string{"test", "heatmap", "points", "picture"}}
	for _, s := range heatmaps {
		picture := "not drawn"
		if s.Picture != "" {
			picture = filepath.Join(dir, s.Picture)
		}
		t.add(s.Title(), s.Name, fmt.Sprint(s.Points), picture)
	}
	return t
}

func tallyTable(tallies []*analysis.TallyStats) *table {
	t := &table{title: "Tallies", head: []string{"test", "tally", "label", "count", "share", "95% interval"}}
	for _, s := range tallies {
		for _, l := range s.Labels {
			share := analysis.ShareText(l.Share.Value)
			if l.Before != nil {
				show := analysis.SharesApart(l.Before.Value, l.Share.Value)
				share = show(l.Share.Value) + " (was " + show(l.Before.Value) + ")"
			}
			t.add(s.Title(), s.Name, l.Label, fmt.Sprint(l.Count), share, analysis.IntervalText(l.Share, analysis.ShareText))
		}
		t.add(s.Title(), s.Name, "(all)", fmt.Sprint(s.Outcomes), "", s.Verdict)
		if s.Unseen != "" {
			t.add(s.Title(), s.Name, "", "", "", s.Unseen)
		}
	}
	return t
}

func trendTable(trends []*analysis.Trend) *table {
	t := &table{title: "Against the parameters", head: []string{"test", "figure", "parameters", "count", "mean", "95% interval", "p95"}}
	for _, trend := range trends {
		byValue := func(a, b analysis.TrendPoint) int { return cmp.Compare(a.Value, b.Value) }
		for _, p := range trend.Points {
			show, p95 := analysis.ShareText, ""
			if p.P95 != nil {
				show = analysis.Apart(slices.MinFunc(trend.Points, byValue).Value, slices.MaxFunc(trend.Points, byValue).Value)
				p95 = show(*p.P95)
			}
			t.add(trend.Test, trend.Label(), p.Params.String(), fmt.Sprint(p.Count), show(p.Value), analysis.IntervalText(p.Estimate, show), p95)
		}
	}
	return t
}

// remarks are the lines that a reader must not miss.
func (r *Report) remarks() (lines []string) {
	e, warnings := &r.Experiment, r.Experiment.Warnings
	if r.Baseline != nil {
		warnings = slices.Concat(warnings, r.Baseline.Warnings)
	}
	for _, w := range warnings {
		lines = append(lines, "warning: "+result.OneLine(w))
	}
	if e.Unjudged != "" {
		lines = append(lines, e.Unjudged)
	}
	return lines
}
