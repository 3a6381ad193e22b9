package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/suggest"
)

// A Verdict is a bound that has been judged.
type Verdict struct {
	Case
	result.Bound
	Status result.Status `json:"status"`
	// Claim is the bound in words, and Found is what the sweep showed.
	Claim string `json:"claim"`
	Found string `json:"found"`
	Repro string `json:"repro"`
}

// statedBound is a bound as the first seed that had it stated it.
type statedBound struct {
	result.Bound
	repro string
	// varies says that another seed gave it other limits.
	varies bool
}

func (h *history) addBounds(t *result.Test) {
	for _, b := range t.Bounds {
		i := slices.IndexFunc(h.bounds, func(s statedBound) bool { return s.BoundKey == b.BoundKey })
		if i < 0 {
			repro := t.ReproSweep
			for _, name := range slices.Sorted(maps.Keys(h.params)) {
				if _, read := t.Params[name]; !read {
					repro += " " + result.Command("--param", name+"="+h.params[name])
				}
			}
			h.bounds = append(h.bounds, statedBound{Bound: b, repro: repro})
		} else if !b.SameLimits(h.bounds[i].Bound) {
			h.bounds[i].varies = true
		}
	}
}

// judge gives the bounds their verdicts, if the report has a whole sweep.
func (r *Report) judge(all *histories) {
	var why string
	switch {
	case !r.Run.Selection.Sweep:
		why = "they need --seeds"
	case r.Run.CutShort() != "":
		why = "the run is not whole"
	case r.Run.Shard.Count > 1:
		why = "`treadlab report merge` judges them over all the shards"
	}
	stated := 0
	for _, h := range all.withSkipped {
		if stated += len(h.bounds); why != "" {
			continue
		}
		for _, b := range h.bounds {
			v := h.judge(b)
			if v.Status == result.Failed {
				r.Summary.FailedBounds++
			}
			r.Experiment.Bounds = append(r.Experiment.Bounds, v)
		}
	}
	if stated > 0 && why != "" {
		r.Experiment.Unjudged = fmt.Sprintf("bounds on a sweep were not judged (%d): %s", stated, why)
	}
}

func (h *history) judge(b statedBound) Verdict {
	v := Verdict{Case: h.asCase(), Bound: b.Bound, Status: result.Failed, Claim: claimOf(b.Bound), Repro: b.repro}
	measure := h.measureTally
	if b.Kind == result.MeanBound || b.Kind == result.P95Bound {
		measure = h.measureMetric
	}
	value, found := measure(b.Bound)
	v.Found = found
	if low, high := b.Limits(); b.varies {
		v.Found = "the seeds give this bound different limits, and they must all give the same"
	} else if h.runs() == 0 {
		v.Found = "every seed was skipped, so there is nothing to judge"
	} else if value >= low-slack(low) && value <= high+slack(high) {
		v.Status = result.Passed
	}
	return v
}

// slack keeps the rounding of a sum from failing a figure that is just at its limit.
func slack(limit float64) float64 { return 1e-12 * math.Abs(limit) }

// measureMetric and measureTally give NaN if there is nothing to judge, which is within no limits.
func (h *history) measureMetric(b result.Bound) (value float64, found string) {
	if len(h.values[b.Name]) == 0 {
		return math.NaN(), cmp.Or(h.mixedUnits(b.Name), "no seed gave this metric a value, so there is nothing to judge")
	}
	s := statsOf(h.values[b.Name])
	value = s.Mean
	if b.Kind == result.P95Bound {
		value = s.P95
	}
	found = fmt.Sprintf("it is %s over %s", withUnit(metricFigure(result.Metric{Value: value, Min: b.Min, Max: b.Max}, value), h.units[b.Name]), result.Count(s.Count, "seed"))
	if b.Kind == result.MeanBound {
		found += intervalRemark(s.sample.Estimate(), figure)
	}
	return value, found
}

func (h *history) measureTally(b result.Bound) (value float64, found string) {
	var s TallyStats
	if t := h.tally(b.Name); t != nil {
		s = t.stats(h)
	}
	label := s.label(b.Label)
	switch {
	case s.Outcomes == 0:
		return math.NaN(), "no seed gave this tally an outcome, so there is nothing to judge"
	case b.Kind == result.EvenBound && s.P == nil:
		return math.NaN(), fmt.Sprintf("%s of %s are too few to judge: it takes %d seeds, and as many outcomes as labels",
			result.Count(s.Outcomes, "outcome"), result.Count(s.Seeds, "seed"), stats.EvenSeeds)
	case b.Kind == result.EvenBound:
		byCount := func(a, b LabelShare) int { return a.Count - b.Count }
		least, most := slices.MinFunc(s.Labels, byCount), slices.MaxFunc(s.Labels, byCount)
		return *s.P, fmt.Sprintf("%s, with shares from %s for %q to %s for %q", pValue(*s.P), shareText(least.Share.Value), least.Label, shareText(most.Share.Value), most.Label)
	case label == nil:
		var seen []string
		for _, l := range s.Labels {
			seen = append(seen, strconv.Quote(l.Label))
		}
		return math.NaN(), "that label never occurred, and counts as 0% only if the option `labels` lists it" + suggest.Hint(strconv.Quote(b.Label), seen)
	}
	return label.Share.Value, fmt.Sprintf("it is %s, %d of %s", shareText(label.Share.Value), label.Count, result.Count(s.Outcomes, "outcome")) + intervalRemark(label.Share, shareText)
}

func intervalRemark(e stats.Estimate, format func(float64) string) string {
	if e.Interval == nil {
		return ""
	}
	return " (95% interval " + intervalText(e, format) + ")"
}

func claimOf(b result.Bound) string {
	low, high := b.Limits()
	show := func(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }
	if b.Kind == result.EvenBound {
		return fmt.Sprintf("the shares of %q are even enough to give a p of %s or more", b.Name, show(low))
	}
	if b.Kind == result.ShareBound {
		show = func(v float64) string { return strconv.FormatFloat(100*v, 'g', 12, 64) + "%" }
	}
	switch {
	case b.Max == nil:
		return fmt.Sprintf("%v is at least %s", b.BoundKey, show(low))
	case b.Min == nil:
		return fmt.Sprintf("%v is at most %s", b.BoundKey, show(high))
	}
	return fmt.Sprintf("%v is from %s to %s", b.BoundKey, show(low), show(high))
}

// asTest lets a verdict be shown wherever a result can be.
func (v Verdict) asTest() *result.Test {
	t := &result.Test{Name: v.title() + ": " + v.Claim, File: v.File, Line: v.Line, Status: v.Status, Repro: v.Repro}
	if v.Status == result.Failed {
		t.Error = fmt.Sprintf("%s:%d: the bound on %v failed: %s", v.File, v.Line, v.BoundKey, v.Found)
	}
	return t
}

func (e *Experiment) failedBounds() (failed []*result.Test) {
	for _, v := range e.Bounds {
		if v.Status == result.Failed {
			failed = append(failed, v.asTest())
		}
	}
	return failed
}

func boundTable(verdicts []Verdict) *table {
	t := &table{title: "Bounds on the sweep", head: []string{"test", "result", "bound", "found"}}
	for _, v := range verdicts {
		t.add(v.title(), map[result.Status]string{result.Passed: "ok", result.Failed: "FAIL"}[v.Status], v.Claim, v.Found)
	}
	return t
}
