package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/treadlab/treadlab/harness/internal/stats"
	"github.com/treadlab/treadlab/internal/suggest"
)

// BoundKind says what a bound is on.
type BoundKind string

// The kinds of bound. The first two are on a metric, and the others on a tally.
const (
	MeanBound  BoundKind = "mean"
	P95Bound   BoundKind = "p95"
	ShareBound BoundKind = "share"
	// EvenBound has the least p that passes as its Min.
	EvenBound BoundKind = "even"
)

// BoundKey is what a bound is on.
type BoundKey struct {
	Kind  BoundKind `json:"kind"`
	Name  string    `json:"name"`
	Label string    `json:"label,omitempty"`
}

// A Bound is something that must hold over all the seeds of a sweep.
type Bound struct {
	BoundKey
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Line is where the script states it.
	Line int `json:"line"`
}

func (k BoundKey) String() string {
	switch k.Kind {
	case ShareBound:
		return fmt.Sprintf("the share of %q in %q", k.Label, k.Name)
	case EvenBound:
		return fmt.Sprintf("the evenness of %q", k.Name)
	}
	return fmt.Sprintf("the %s of %q", k.Kind, k.Name)
}

// Check says what is wrong with a bound that could not be judged.
func (b Bound) Check() error {
	low, high := b.limits()
	switch {
	case !slices.Contains([]BoundKind{MeanBound, P95Bound, ShareBound, EvenBound}, b.Kind):
		return fmt.Errorf("there is no bound of the kind %q", b.Kind)
	case b.Min == nil && b.Max == nil:
		return fmt.Errorf("the bound on %v needs a min or a max", b.BoundKey)
	case low > high:
		return fmt.Errorf("the bound on %v has its min above its max", b.BoundKey)
	}
	return nil
}

func (b Bound) limits() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if b.Min != nil {
		low = *b.Min
	}
	if b.Max != nil {
		high = *b.Max
	}
	return low, high
}

// SameLimits reports whether two bounds allow the same values.
func (b Bound) SameLimits(other Bound) bool {
	low, high := b.limits()
	otherLow, otherHigh := other.limits()
	return low == otherLow && high == otherHigh
}

// A Verdict is a bound that has been judged.
type Verdict struct {
	Case
	Bound
	Status Status `json:"status"`
	// Claim is the bound in words, and Found is what the sweep showed.
	Claim string `json:"claim"`
	Found string `json:"found"`
	Repro string `json:"repro"`
}

// statedBound is a bound as the first seed that had it stated it.
type statedBound struct {
	Bound
	repro string
	// varies says that another seed gave it other limits.
	varies bool
}

func (h *history) addBounds(t *Test) {
	for _, b := range t.Bounds {
		i := slices.IndexFunc(h.bounds, func(s statedBound) bool { return s.BoundKey == b.BoundKey })
		if i < 0 {
			repro := t.ReproSweep
			for _, name := range slices.Sorted(maps.Keys(h.params)) {
				if _, read := t.Params[name]; !read {
					repro += " " + Command("--param", name+"="+h.params[name])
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
	case r.Run.cutShort() != "":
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
			if v.Status == Failed {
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
	v := Verdict{Case: h.asCase(), Bound: b.Bound, Status: Failed, Claim: b.claim(), Repro: b.repro}
	measure := h.measureTally
	if b.Kind == MeanBound || b.Kind == P95Bound {
		measure = h.measureMetric
	}
	value, found := measure(b.Bound)
	v.Found = found
	if low, high := b.limits(); b.varies {
		v.Found = "the seeds give this bound different limits, and they must all give the same"
	} else if h.runs() == 0 {
		v.Found = "every seed was skipped, so there is nothing to judge"
	} else if value >= low-slack(low) && value <= high+slack(high) {
		v.Status = Passed
	}
	return v
}

// slack keeps the rounding of a sum from failing a figure that is just at its limit.
func slack(limit float64) float64 { return 1e-12 * math.Abs(limit) }

// measureMetric and measureTally give NaN if there is nothing to judge, which is within no limits.
func (h *history) measureMetric(b Bound) (value float64, found string) {
	if len(h.values[b.Name]) == 0 {
		return math.NaN(), cmp.Or(h.mixedUnits(b.Name), "no seed gave this metric a value, so there is nothing to judge")
	}
	s := statsOf(h.values[b.Name])
	value = s.Mean
	if b.Kind == P95Bound {
		value = s.P95
	}
	found = fmt.Sprintf("it is %s over %s", withUnit(Metric{Value: value, Min: b.Min, Max: b.Max}.figure(value), h.units[b.Name]), Count(s.Count, "seed"))
	if b.Kind == MeanBound {
		found += intervalRemark(s.sample.Estimate(), figure)
	}
	return value, found
}

func (h *history) measureTally(b Bound) (value float64, found string) {
	var s TallyStats
	if t := h.tally(b.Name); t != nil {
		s = t.stats(h)
	}
	label := s.label(b.Label)
	switch {
	case s.Outcomes == 0:
		return math.NaN(), "no seed gave this tally an outcome, so there is nothing to judge"
	case b.Kind == EvenBound && s.P == nil:
		return math.NaN(), fmt.Sprintf("%s of %s are too few to judge: it takes %d seeds, and as many outcomes as labels",
			Count(s.Outcomes, "outcome"), Count(s.Seeds, "seed"), stats.EvenSeeds)
	case b.Kind == EvenBound:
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
	return label.Share.Value, fmt.Sprintf("it is %s, %d of %s", shareText(label.Share.Value), label.Count, Count(s.Outcomes, "outcome")) + intervalRemark(label.Share, shareText)
}

func intervalRemark(e stats.Estimate, format func(float64) string) string {
	if e.Interval == nil {
		return ""
	}
	return " (95% interval " + intervalText(e, format) + ")"
}

func (b Bound) claim() string {
	low, high := b.limits()
	show := func(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }
	if b.Kind == EvenBound {
		return fmt.Sprintf("the shares of %q are even enough to give a p of %s or more", b.Name, show(low))
	}
	if b.Kind == ShareBound {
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
func (v Verdict) asTest() *Test {
	t := &Test{Name: v.title() + ": " + v.Claim, File: v.File, Line: v.Line, Status: v.Status, Repro: v.Repro}
	if v.Status == Failed {
		t.Error = fmt.Sprintf("%s:%d: the bound on %v failed: %s", v.File, v.Line, v.BoundKey, v.Found)
	}
	return t
}

func (e *Experiment) failedBounds() (failed []*Test) {
	for _, v := range e.Bounds {
		if v.Status == Failed {
			failed = append(failed, v.asTest())
		}
	}
	return failed
}

func boundTable(verdicts []Verdict) *table {
	t := &table{title: "Bounds on the sweep", head: []string{"test", "result", "bound", "found"}}
	for _, v := range verdicts {
		t.add(v.title(), map[Status]string{Passed: "ok", Failed: "FAIL"}[v.Status], v.Claim, v.Found)
	}
	return t
}
