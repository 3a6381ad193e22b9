package report

import (
	"bufio"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/report/chart"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// experimentDir holds the files that are made from all results together.
	experimentDir  = result.ArtifactsDir + "/0000-experiment"
	maxRunPictures = 300
)

// addPictures gives each figure of the Experiment its pictures.
func (r *Report) addPictures() {
	e := &r.Experiment
	r.extras, r.undrawn, r.heatmaps = nil, 0, map[string]func() chart.Heatmap{}
	for _, test := range e.ByTest {
		for _, t := range test.Trends {
			if !t.Usage { // every program has several, which would crowd out the script's own
				r.addPlots(t)
			}
		}
		r.addHeatmaps(test.Heatmaps)
	}
	for _, s := range e.Tallies {
		if s.Outcomes > 0 {
			s.Picture = r.addPicture(s.Params.Titled("tally "+s.Name), func() image.Image {
				subtitle := result.Count(s.Outcomes, "outcome") + " of " + result.Count(s.Seeds, "seed") + " · " + s.Title()
				return chart.Bars(chart.Heading{Title: s.Name + ": " + s.Verdict, Subtitle: subtitle}, s.Labels)
			})
		}
	}
	if r.undrawn > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("a run draws %d pictures at most, so it left out %d", maxRunPictures, r.undrawn))
	}
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// addPicture gives a picture its path, or "" if there are too many. It is drawn by Write, when any baseline is known.
func (r *Report) addPicture(name string, draw func() image.Image) string {
	if len(r.extras) == maxRunPictures {
		r.undrawn++
		return ""
	}
	slug := notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	stem := experimentDir + "/" + strings.Trim(slug[:min(len(slug), 80)], "-")
	path := stem + ".png"
	for n := 2; slices.ContainsFunc(r.extras, func(o output) bool { return o.name == path }); n++ {
		path = fmt.Sprintf("%s-%d.png", stem, n)
	}
	r.extras = append(r.extras, output{name: path, write: func(out *bufio.Writer, _ *document) error { return png.Encode(out, draw()) }})
	return path
}

func (r *Report) addPlots(t *analysis.Trend) {
	for _, against := range t.Swept {
		for lines := range slices.Chunk(t.Lines(against), chart.MaxLines) {
			name := cmp.Or(t.Metric, "pass rate") + " by " + against.Name
			if path := r.addPicture(name, func() image.Image { return plotOf(t, against, lines).Draw() }); path != "" {
				t.Pictures = append(t.Pictures, path)
			}
		}
	}
}

func plotOf(t *analysis.Trend, against result.Param, lines []analysis.TrendLine) chart.Plot {
	plot := chart.Plot{Parameter: against.Name, Ticks: ticksOf(against.Values), Rate: t.Metric == ""}
	for _, p := range t.Points {
		plot.Span = append(plot.Span, &p.Estimate, p.Before)
	}
	most := 0
	for _, l := range lines {
		line := chart.Line{Label: result.OneLine(l.Label), Now: make([]*stats.Estimate, len(plot.Ticks)), Before: make([]*stats.Estimate, len(plot.Ticks))}
		for i, tick := range plot.Ticks {
			if p := l.Points[tick.Label]; p != nil {
				line.Now[i], line.Before[i], most = &p.Estimate, p.Before, max(most, p.Count)
			}
		}
		plot.Lines = append(plot.Lines, line)
	}
	remark := result.Count(most, "seed")
	if most > 1 || plot.Rate {
		remark += ", 95% intervals"
	}
	plot.Heading = chart.Heading{Title: t.Label() + " against " + against.Name, Subtitle: remark + " · " + t.Test}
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

// addHeatmaps takes those of one test. Its heatmaps of one name share a scale under all parameters.
func (r *Report) addHeatmaps(all []*analysis.HeatmapStats) {
	scales := map[string]chart.Scale{}
	for _, s := range all {
		heatmap := func() chart.Heatmap {
			if _, known := scales[s.Name]; !known {
				var kin []chart.Panel
				for _, other := range all {
					if other.Name == s.Name {
						kin = append(kin, panelsOf(other)...)
					}
				}
				scales[s.Name] = chart.ScaleOf(kin)
			}
			return chart.Heatmap{Heading: chart.Heading{Title: s.Name, Subtitle: s.Title()}, Panels: panelsOf(s), Scale: scales[s.Name]}
		}
		if s.Picture = r.addPicture(s.Params.Titled("heatmap "+s.Name), func() image.Image { return heatmap().Draw() }); s.Picture != "" {
			r.heatmaps[s.Picture] = heatmap
		}
	}
}

func panelsOf(s *analysis.HeatmapStats) []chart.Panel {
	panel := func(h *analysis.Heat, caption string) chart.Panel {
		caption += result.Count(int(h.Points()), "point") + " of " + result.Count(h.Seeds, "seed")
		if h.Blended {
			caption += ", over their maps blended"
		}
		return chart.Panel{Cells: h.Cells, Seeds: h.Seeds, Map: h.Map, Caption: caption}
	}
	before, now := s.Heat()
	if before == nil {
		return []chart.Panel{panel(now, "")}
	}
	return []chart.Panel{panel(before, "baseline: "), panel(now, "now: ")}
}
