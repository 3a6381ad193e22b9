package report

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/report/chart"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// A Trend is a test's pass rate, or one of its metrics, under each set of parameters.
type Trend struct {
	Test string `json:"test"`
	File string `json:"file"`
	// Metric is empty for the pass rate.
	Metric   string       `json:"metric,omitempty"`
	Unit     string       `json:"unit,omitempty"`
	Points   []TrendPoint `json:"points"`
	Pictures []string     `json:"pictures"`
}

// A TrendPoint is the figure under one set of parameters.
type TrendPoint struct {
	Params result.Params `json:"params"`
	Count  int           `json:"count"`
	stats.Estimate
	P95    *float64        `json:"p95,omitempty"`
	Before *stats.Estimate `json:"before,omitempty"`

	of *history
}

func (t *Trend) label() string {
	return cmp.Or(MetricStats{Name: t.Metric, Unit: t.Unit}.label(), "pass rate")
}

// point reports false if no seed gave the figure.
func (t *Trend) point(h *history) (TrendPoint, bool) {
	p := TrendPoint{Params: h.params, of: h}
	if t.Metric == "" {
		p.Count, p.Estimate = h.runs(), stats.Rate(len(h.passed), h.runs())
	} else if values := h.values[t.Metric]; len(values) > 0 && h.units[t.Metric] == t.Unit {
		s := statsOf(values)
		p.Count, p.Estimate, p.P95 = s.Count, s.sample.Estimate(), &s.P95
	}
	return p, p.Count > 0
}

// addTrends takes the histories of one test. It plots against the parameters that the test read.
func (r *Report) addTrends(cases []*history) {
	var swept []result.Param
	// A metric has a trend for each unit that it comes in.
	figures := [][2]string{{}}
	for _, p := range r.Run.Selection.Params {
		if len(p.Values) > 1 && slices.ContainsFunc(cases, func(h *history) bool { return slices.Contains(h.paramsRead, p.Name) }) {
			swept = append(swept, p)
		}
	}
	for _, h := range cases {
		for name := range h.values {
			figures = append(figures, [2]string{name, h.units[name]})
		}
	}
	if len(swept) == 0 {
		return
	}
	slices.SortFunc(figures, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	for _, figure := range slices.Compact(figures) {
		metric, unit := figure[0], figure[1]
		t := &Trend{Test: cases[0].name, File: cases[0].file, Metric: metric, Unit: unit, Pictures: []string{}}
		for _, h := range cases {
			if p, ok := t.point(h); ok {
				t.Points = append(t.Points, p)
			}
		}
		for _, against := range swept {
			for lines := range slices.Chunk(t.lines(against, swept), chart.MaxLines) {
				name := cmp.Or(metric, "pass rate") + " by " + against.Name
				if path := r.addPicture(name, func() image.Image { return t.plot(against, lines).Draw() }); path != "" {
					t.Pictures = append(t.Pictures, path)
				}
			}
		}
		r.Experiment.Trends = append(r.Experiment.Trends, t)
	}
}

// A trendLine is the points that agree in all the swept parameters but one, by their value of that one.
type trendLine struct {
	label  string
	points map[string]*TrendPoint
}

func (t *Trend) lines(against result.Param, swept []result.Param) (lines []trendLine) {
	for i := range t.Points {
		p := &t.Points[i]
		for _, params := range completions(p.Params, swept) {
			others := maps.Clone(params)
			maps.DeleteFunc(others, func(name, _ string) bool {
				return name == against.Name || !slices.ContainsFunc(swept, func(p result.Param) bool { return p.Name == name })
			})
			label := others.String()
			at := slices.IndexFunc(lines, func(l trendLine) bool { return l.label == label })
			if at < 0 {
				at, lines = len(lines), append(lines, trendLine{label, map[string]*TrendPoint{}})
			}
			value := params[against.Name]
			lines[at].points[value] = cmp.Or(lines[at].points[value], p)
		}
	}
	return lines
}

func (t *Trend) plot(against result.Param, lines []trendLine) chart.Plot {
	plot := chart.Plot{Parameter: against.Name, Ticks: ticksOf(against.Values), Rate: t.Metric == ""}
	most := 0
	for _, l := range lines {
		line := chart.Line{Label: result.OneLine(l.label), Now: make([]*stats.Estimate, len(plot.Ticks)), Before: make([]*stats.Estimate, len(plot.Ticks))}
		for i, tick := range plot.Ticks {
			if p := l.points[tick.Label]; p != nil {
				line.Now[i], line.Before[i], most = &p.Estimate, p.Before, max(most, p.Count)
			}
		}
		plot.Lines = append(plot.Lines, line)
	}
	remark := result.Count(most, "seed")
	if most > 1 || plot.Rate {
		remark += ", 95% intervals"
	}
	plot.Heading = chart.Heading{Title: result.OneLine(t.label() + " against " + against.Name), Subtitle: remark + " · " + result.OneLine(t.Test)}
	return plot
}

// ticksOf spaces values by their size if they are all numbers, all shares or all times, and otherwise evenly.
func ticksOf(values []string) []chart.Tick {
	for _, size := range []func(string) (float64, bool){
		result.ParamNumber,
		func(v string) (float64, bool) { return result.ParamNumber(strings.TrimSuffix(v, "%")) },
		func(v string) (float64, bool) { d, err := time.ParseDuration(v); return d.Seconds(), err == nil },
	} {
		var ticks []chart.Tick
		for _, v := range values {
			if at, ok := size(v); ok && at >= -result.MaxMetric && at <= result.MaxMetric {
				ticks = append(ticks, chart.Tick{Label: v, At: at})
			}
		}
		slices.SortStableFunc(ticks, func(a, b chart.Tick) int { return cmp.Compare(a.At, b.At) })
		if len(ticks) == len(values) && ticks[0].At < ticks[len(ticks)-1].At {
			return ticks
		}
	}
	ticks := make([]chart.Tick, len(values))
	for i, v := range values {
		ticks[i] = chart.Tick{Label: v, At: float64(i)}
	}
	return ticks
}

func trendTable(trends []*Trend) *table {
	t := &table{title: "Against the parameters", head: []string{"test", "figure", "parameters", "count", "mean", "95% interval", "p95"}}
	for _, trend := range trends {
		for _, p := range trend.Points {
			show, p95 := shareText, ""
			if p.P95 != nil {
				show, p95 = figure, figure(*p.P95)
			}
			t.add(trend.Test, trend.label(), p.Params.String(), fmt.Sprint(p.Count), show(p.Value), intervalText(p.Estimate, show), p95)
		}
	}
	return t
}
