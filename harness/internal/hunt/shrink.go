package hunt

import (
	"context"
	"slices"
	"time"
)

// A Trial runs a plan. If that fails in the same way as the first, it says how
// long after the plan's start.
type Trial func(Plan) (after time.Duration, fails bool)

// A Search looks for the plan with the fewest faults, and then the shortest time, that fails as
// its own does. What it tries follows from the verdicts alone, so it can say what is likely to come.
type Search struct {
	Plan Plan
	// After is how long after its start the plan fails.
	After time.Duration
	// Suspects are faults that may be enough by themselves, the likeliest first.
	Suspects []Fault
	// Timed says that a failure is seen at the moment when it comes, and not only when the time is up.
	Timed bool

	verdicts []verdict
}

type verdict struct {
	after time.Duration
	fails bool
}

// Shrink does the search. When ctx ends it gives its best so far.
func (s *Search) Shrink(ctx context.Context, trial Trial) Plan {
	return s.walk(ctx, func(plan Plan) (time.Duration, bool) {
		after, fails := trial(plan)
		s.verdicts = append(s.verdicts, verdict{after, fails})
		return after, fails
	})
}

// Ahead lists the plans that have yet to get a verdict, in the order in which they would come if none of them failed.
func (s *Search) Ahead(yield func(Plan) bool) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	known := s.verdicts
	s.walk(ctx, func(plan Plan) (time.Duration, bool) {
		var v verdict
		if len(known) > 0 {
			v, known = known[0], known[1:]
		} else if !yield(plan) {
			stop()
		}
		return v.after, v.fails
	})
}

func (s *Search) walk(ctx context.Context, trial Trial) Plan {
	return (&shrinker{Search: s, ctx: ctx, best: s.Plan, after: s.After, trial: trial}).shrink()
}

func (s *shrinker) shrink() Plan {
	if !s.guess() {
		s.try(s.Plan.Until(s.After))
		s.keepLast()
	}
	for s.progress = true; s.progress && s.ctx.Err() == nil; {
		s.progress = false
		s.dropFaults()
		s.easeFaults()
		s.closeGaps()
		s.dropLuck(s.Plan.Duration)
	}
	return s.best
}

type shrinker struct {
	*Search
	ctx   context.Context
	trial Trial
	// best fails after that long.
	best     Plan
	after    time.Duration
	progress bool
}

// try keeps a plan if it fails.
func (s *shrinker) try(plan Plan) bool {
	if s.ctx.Err() != nil {
		return false
	}
	after, fails := s.trial(plan)
	if fails {
		s.best, s.after, s.progress = plan.Until(after), after, true
	}
	return fails
}

// guess tries each of the first suspects alone, at once and at its mildest. If that fails, nothing is left to shrink.
func (s *shrinker) guess() bool {
	const most, toShow = 4, 5 * time.Second
	return slices.ContainsFunc(s.Suspects[:min(len(s.Suspects), most)], func(f Fault) bool {
		f.At, f.For, f.Count = 0, min(f.For, shortest/2), min(f.Count, 1)
		plan := Plan{shortest / 2, []Fault{f}}
		if s.Timed {
			plan.Duration = toShow
		}
		plan.Duration = min(plan.Duration, s.Plan.Duration)
		return s.try(plan)
	})
}

// Until leaves out what comes after a failure, and so cannot have caused it.
func (p Plan) Until(failure time.Duration) Plan {
	end := min(p.Duration, failure.Truncate(time.Millisecond)+time.Millisecond)
	return Plan{end, slices.DeleteFunc(slices.Clone(p.Faults), func(f Fault) bool { return f.At > end })}
}

// keepLast tries the last few faults by themselves, and sooner. Such runs are short, which a slow game needs, and the cause is often among them.
func (s *shrinker) keepLast() {
	const lead = time.Second
	for n := 2; n <= len(s.best.Faults)/2; n *= 2 {
		last := Plan{s.best.Duration, s.best.Faults[len(s.best.Faults)-n:]}
		if s.try(last.earlier(0, max(last.gapBefore(0)-lead, 0))) {
			return
		}
	}
}

// dropFaults takes away whole kinds, and then runs of faults that halve in length.
func (s *shrinker) dropFaults() {
	tried := map[KindName]bool{}
	for _, first := range s.best.Faults {
		if tried[first.Kind] {
			continue
		}
		tried[first.Kind] = true
		rest := slices.DeleteFunc(slices.Clone(s.best.Faults), func(f Fault) bool { return f.Kind == first.Kind })
		if len(rest) < len(s.best.Faults)-1 {
			s.try(Plan{s.best.Duration, rest})
		}
	}
	for run := (len(s.best.Faults) + 1) / 2; run > 0; run /= 2 {
		for from := 0; from < len(s.best.Faults); {
			rest := slices.Delete(slices.Clone(s.best.Faults), from, min(from+run, len(s.best.Faults)))
			if !s.try(Plan{s.best.Duration, rest}) {
				from += run
			}
		}
	}
}

// dropLuck takes away a fault that only moved the dice: without it, the failure
// still comes if it is given all the time that there was at first.
func (s *shrinker) dropLuck(duration time.Duration) {
	const few = 12
	for i := 0; i < len(s.best.Faults) && len(s.best.Faults) <= few; {
		if !s.try(Plan{duration, slices.Delete(slices.Clone(s.best.Faults), i, i+1)}) {
			i++
		}
	}
}

// shortest is the least time that is worth a trial to save.
const shortest = 200 * time.Millisecond

// easeFaults halves each fault's count and length for as long as that still fails.
func (s *shrinker) easeFaults() {
	for i := 0; i < len(s.best.Faults); i++ {
		s.ease(i, func(f *Fault) bool {
			f.Count /= 2
			return f.Count > 0
		})
		s.ease(i, func(f *Fault) bool {
			f.For = half(min(f.For, s.best.Duration-f.At))
			return f.For >= shortest
		})
	}
}

func (s *shrinker) ease(i int, change func(*Fault) bool) {
	for i < len(s.best.Faults) {
		faults := slices.Clone(s.best.Faults)
		if !change(&faults[i]) || !s.try(Plan{s.best.Duration, faults}) {
			return
		}
	}
}

// closeGaps brings each fault, and then the end, nearer to what is before it. An end that has the failure just before it stays.
func (s *shrinker) closeGaps() {
	for i := 0; i < len(s.best.Faults) || i == len(s.best.Faults) && (!s.Timed || s.after > s.best.Duration); i++ {
		for by := s.best.gapBefore(i); by >= shortest; by = min(half(by), s.best.gapBefore(i)) {
			s.try(s.best.earlier(i, by))
		}
	}
}

func (p Plan) gapBefore(i int) time.Duration {
	if i > len(p.Faults) {
		return 0
	}
	from, to := time.Duration(0), p.Duration
	if i > 0 {
		from = p.Faults[i-1].At
	}
	if i < len(p.Faults) {
		to = p.Faults[i].At
	}
	return to - from
}

// earlier moves the faults from i on, and the end.
func (p Plan) earlier(i int, by time.Duration) Plan {
	faults := slices.Clone(p.Faults)
	for ; i < len(faults); i++ {
		faults[i].At -= by
	}
	return Plan{p.Duration - by, faults}
}

func half(d time.Duration) time.Duration { return (d / 2).Truncate(time.Millisecond) }
