package hunt

import (
	"context"
	"slices"
	"time"
)

// A Trial runs a plan. If that fails in the same way as the first, it says how
// long after the plan's start.
type Trial func(Plan) (after time.Duration, fails bool)

// Shrink gives the plan with the fewest faults, and then the shortest time, that
// it can find to fail as this one does after that long. When ctx ends it gives
// its best so far.
func Shrink(ctx context.Context, plan Plan, after time.Duration, trial Trial) Plan {
	s := shrinker{ctx: ctx, best: plan, trial: trial}
	s.try(plan.Until(after))
	s.keepLast()
	for s.progress = true; s.progress && ctx.Err() == nil; {
		s.progress = false
		s.dropFaults()
		s.easeFaults()
		s.closeGaps()
		s.dropLuck(plan.Duration)
	}
	return s.best
}

type shrinker struct {
	ctx      context.Context
	trial    Trial
	best     Plan
	progress bool
}

// try keeps a plan if it fails.
func (s *shrinker) try(plan Plan) bool {
	if s.ctx.Err() != nil {
		return false
	}
	after, fails := s.trial(plan)
	if fails {
		s.best, s.progress = plan.Until(after), true
	}
	return fails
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

// closeGaps brings each fault, and then the end, nearer to what is before it.
func (s *shrinker) closeGaps() {
	for i := 0; i <= len(s.best.Faults); i++ {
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
