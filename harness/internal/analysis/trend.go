package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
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
	// Noisy and Usage are as in a result.Metric.
	Noisy bool `json:"noisy,omitempty"`
	Usage bool `json:"usage,omitempty"`
	// Swept has the parameters that the test read, of those with several values.
	Swept []result.Param `json:"-"`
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

// Label names the figure, with its unit.
func (t *Trend) Label() string {
	return cmp.Or(MetricStats{Name: t.Metric, Unit: t.Unit, Noisy: t.Noisy}.Label(), "pass rate")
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

// trendsOf takes the histories of one test. It plots against the parameters that the test read.
func trendsOf(cases []*history, params []result.Param) (trends []*Trend) {
	var swept []result.Param
	// A metric has a trend for each unit that it comes in.
	figures := [][2]string{{}}
	for _, p := range params {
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
		return nil
	}
	slices.SortFunc(figures, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	for _, figure := range slices.Compact(figures) {
		metric, unit := figure[0], figure[1]
		t := &Trend{Test: cases[0].name, File: cases[0].file, Metric: metric, Unit: unit, Pictures: []string{}, Swept: swept}
		for _, h := range cases {
			if p, ok := t.point(h); ok {
				t.Points, t.Noisy, t.Usage = append(t.Points, p), t.Noisy || h.noisy[metric], t.Usage || h.usage[metric]
			}
		}
		trends = append(trends, t)
	}
	return trends
}

// A TrendLine is the points that agree in all the swept parameters but one, by their value of that one.
type TrendLine struct {
	Label  string
	Points map[string]*TrendPoint
}

// Lines divides the points for a plot against one parameter.
func (t *Trend) Lines(against result.Param) (lines []TrendLine) {
	for i := range t.Points {
		p := &t.Points[i]
		for _, params := range completions(p.Params, t.Swept) {
			others := maps.Clone(params)
			maps.DeleteFunc(others, func(name, _ string) bool {
				return name == against.Name || !slices.ContainsFunc(t.Swept, func(p result.Param) bool { return p.Name == name })
			})
			label := others.String()
			at := slices.IndexFunc(lines, func(l TrendLine) bool { return l.Label == label })
			if at < 0 {
				at, lines = len(lines), append(lines, TrendLine{label, map[string]*TrendPoint{}})
			}
			value := params[against.Name]
			lines[at].Points[value] = cmp.Or(lines[at].Points[value], p)
		}
	}
	return lines
}
