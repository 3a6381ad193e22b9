package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// The bounds on one result. What they cut is counted in its Omitted.
const (
	maxOutputBytes = 64 << 10
	maxTextBytes   = 16 << 10
	maxLineBytes   = 1 << 10
	maxNameBytes   = 200
	maxStory       = 1000
	maxMetrics     = 200
	maxFrameDiffs  = 20
	maxFindings    = 100
	maxFields      = 100
	maxSpans       = 500
	maxMarks       = 200 // of each kind, on each lane
	maxPoints      = 240
	// The log file has every line; the result has this many.
	maxFailedLogs = 2000
	maxPassedLogs = 400
)

func (r *Recorder) omit(list string, n int) {
	if n <= 0 {
		return
	}
	if r.result.Omitted == nil {
		r.result.Omitted = map[string]int{}
	}
	r.result.Omitted[list] += n
}

// ends copies list, cutting what is over limit from near its start: how a run
// began and how it ended tell the most.
func ends[T any](r *Recorder, name string, list []T, limit int) []T {
	if len(list) <= limit {
		return slices.Clone(list)
	}
	r.omit(name, len(list)-limit)
	return slices.Concat(list[:limit/4], list[len(list)-(limit-limit/4):])
}

// SetFindings records the findings, in the order found. The first ones of each
// kind are kept, so that a flood of allowed ones hides none that failed.
func (r *Recorder) SetFindings(findings []result.Finding) {
	type class struct {
		kind    result.FindingKind
		allowed bool
	}
	seen := map[class]int{}
	r.result.Findings = nil
	for _, f := range findings {
		if seen[class{f.Kind, f.Allowed}]++; seen[class{f.Kind, f.Allowed}] > maxFindings {
			r.omit("findings", 1)
			continue
		}
		r.omit("fields", len(f.Fields)-maxFields)
		f.Fields = slices.Clone(f.Fields[:min(len(f.Fields), maxFields)])
		f.Message = result.Clip(f.Message, maxTextBytes)
		r.result.Findings = append(r.result.Findings, f)
	}
}

// SetLanes records the timeline.
func (r *Recorder) SetLanes(lanes []result.Lane) {
	r.result.Lanes = nil
	for _, lane := range lanes {
		byKind := map[result.MarkKind][]result.Mark{}
		share := crowdShare
		if r.isFeatured(lane.Peer) {
			share = 1
		}
		for _, m := range lane.Marks {
			m.Text = result.Clip(m.Text, max(maxLineBytes/share, maxNameBytes))
			byKind[m.Kind] = append(byKind[m.Kind], m)
		}
		kept := result.Lane{Peer: lane.Peer, Spans: ends(r, "timeline", lane.Spans, maxSpans/share)}
		for _, marks := range byKind {
			kept.Marks = append(kept.Marks, ends(r, "timeline", marks, maxMarks/share)...)
		}
		slices.SortStableFunc(kept.Marks, func(a, b result.Mark) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Kind, b.Kind)) })
		r.result.Lanes = append(r.result.Lanes, kept)
	}
}

// SetSeries records the lines of the plots, each in order of time.
func (r *Recorder) SetSeries(series []result.Series) {
	r.result.Series = nil
	series = slices.Clone(series)
	for i, s := range series {
		series[i].Points = slices.DeleteFunc(slices.Clone(s.Points), func(p result.Point) bool { return !usable(p[0]) || !usable(p[1]) })
		r.omit("points", len(s.Points)-len(series[i].Points))
	}
	for _, s := range r.foldSeries(series) {
		if s.Points = thin(s.Points); len(s.Points) > 0 {
			r.result.Series = append(r.result.Series, s)
		}
	}
}

// thin keeps the lowest and highest point of each stretch, so a spike survives.
func thin(points []result.Point) []result.Point {
	byValue := func(a, b result.Point) int { return cmp.Compare(a[1], b[1]) }
	if len(points) > maxPoints {
		var kept []result.Point
		for stretch := range slices.Chunk(points, 2*len(points)/maxPoints+1) {
			kept = append(kept, slices.MinFunc(stretch, byValue), slices.MaxFunc(stretch, byValue))
		}
		slices.SortStableFunc(kept, func(a, b result.Point) int { return cmp.Compare(a[0], b[0]) })
		points = slices.Compact(kept)
	}
	for i, p := range points {
		points[i] = result.Point{thousandths(p[0]), thousandths(p[1])}
	}
	return points
}

func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

// SetGameData fills the field of that name.
func (r *Recorder) SetGameData(data json.RawMessage) { r.result.GameData = data }

// AddTable adds a table to the result.
func (r *Recorder) AddTable(t result.Table) { r.result.Tables = append(r.result.Tables, t) }

// SetSteps records the step view.
func (r *Recorder) SetSteps(steps *result.Steps) { r.result.Steps = steps }

// SetLogs records the logs of all peers, in any order, and takes the slice.
func (r *Recorder) SetLogs(lines []result.LogLine) { r.logs = lines }

func (r *Recorder) finishLogs(status result.Status) {
	if len(r.logs) == 0 {
		return
	}
	slices.SortStableFunc(r.logs, func(a, b result.LogLine) int { return cmp.Compare(a.At, b.At) })
	var file bytes.Buffer
	for i, l := range r.logs {
		fmt.Fprintf(&file, "%10.3f %-5s %s: %s\n", float64(l.At), l.Level, result.OneLine(l.Peer), result.OneLine(l.Text))
		r.logs[i].Text = result.Clip(l.Text, maxLineBytes)
	}
	r.Attach("peers.log", "log", file.Bytes())
	limit := maxPassedLogs
	if status == result.Failed {
		limit = maxFailedLogs
	}
	var around []result.Seconds
	for _, allowed := range []bool{false, true} {
		for _, f := range r.result.Findings {
			if f.Allowed == allowed {
				around = append(around, f.At)
			}
		}
	}
	r.result.Logs = r.thinLogs(limit, around)
	for _, line := range r.result.Logs {
		r.omit("logs", line.Gap)
	}
}
