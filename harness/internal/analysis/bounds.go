package analysis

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

// judgeBounds gives the bounds their verdicts, if the run is a whole sweep.
func (all *Histories) judgeBounds(run result.Run, e *Experiment) (failed int) {
	var why string
	switch {
	case !run.Selection.Sweep:
		why = "they need --seeds"
	case run.CutShort() != "":
		why = "the run is not whole"
	case run.Shard.Count > 1:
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
				failed++
			}
			e.Bounds = append(e.Bounds, v)
		}
	}
	if stated > 0 && why != "" {
		e.Unjudged = fmt.Sprintf("bounds on a sweep were not judged (%d): %s", stated, why)
	}
	return failed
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
	found = fmt.Sprintf("it is %s over %s", WithUnit(MetricFigure(result.Metric{Value: value, Min: b.Min, Max: b.Max}, value), h.units[b.Name]), result.Count(s.Count, "seed"))
	if b.Kind == result.MeanBound {
		found += intervalRemark(s.sample.Estimate(), Figure)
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
		return *s.P, fmt.Sprintf("%s, with shares from %s for %q to %s for %q", pValue(*s.P), ShareText(least.Share.Value), least.Label, ShareText(most.Share.Value), most.Label)
	case label == nil:
		var seen []string
		for _, l := range s.Labels {
			seen = append(seen, strconv.Quote(l.Label))
		}
		return math.NaN(), "that label never occurred, and counts as 0% only if the option `labels` lists it" + suggest.Hint(strconv.Quote(b.Label), seen)
	}
	return label.Share.Value, fmt.Sprintf("it is %s, %d of %s", ShareText(label.Share.Value), label.Count, result.Count(s.Outcomes, "outcome")) + intervalRemark(label.Share, ShareText)
}

func intervalRemark(e stats.Estimate, format func(float64) string) string {
	if e.Interval == nil {
		return ""
	}
	return " (95% interval " + IntervalText(e, format) + ")"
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
