package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxCauses bounds those of one test, whose error may differ in every run. It is then hunted no more.
const maxCauses = 20

func (p *plan) hunting() bool { return p.Hunt != 0 }

func (p *plan) readHunt() (err error) {
	if p.HuntRun != "" {
		if p.huntRun, err = result.ParseHuntRun(p.HuntRun); err != nil {
			return fmt.Errorf("--hunt-run: %w", err)
		}
	}
	if p.options.Hunting = p.hunting() || p.huntRun.On(); !p.hunting() {
		return nil
	}
	for _, other := range []struct {
		flag  string
		given bool
	}{{"--seeds", p.sweep()}, {"--repeat", p.repeat > 1}, {"--hunt-run", p.huntRun.On()}, {"--update", p.Update}, {"--baseline", p.Baseline != ""}, {"--show", p.Show}, {"--debug", p.Debug}} {
		if other.given {
			return fmt.Errorf("--hunt picks its own runs, so it cannot go with %s", other.flag)
		}
	}
	if p.Hunt < 0 {
		return fmt.Errorf("--hunt %s: give a time such as 10m", p.Hunt)
	}
	p.options.Shrink = p.Shrink || !p.Real
	return nil
}

// A hunter deals out the runs of a hunt, and keeps what they find.
type hunter struct {
	*run
	mu        sync.Mutex
	quarries  []*quarry
	found     result.Hunt
	firstSeed uint64
	// dealt counts the runs so far, and spent is the time of those that have ended, over all workers.
	dealt int
	spent time.Duration
}

// A quarry is one test under one combination of parameters.
type quarry struct {
	chosen
	pace
	tally result.HuntedTest
	// causes has the place of each in the hunt's list.
	causes map[string]int
	// passed is its first run that did not fail.
	passed *outcome
	// scouted says that a run has ended, and over that it is to have no more.
	scouted, over bool
}

// hunt runs the tests that call lab:chaos until the time is up. Only a run shows
// whether a test does, and which parameters it reads, so each has one run first.
func (r *run) hunt(ctx context.Context) error {
	h := &hunter{run: r, found: result.Hunt{Seconds: result.SecondsOf(r.Hunt), Tests: []result.HuntedTest{}, Causes: []result.HuntCause{}}}
	if h.firstSeed = r.seeds.first; r.Seed == "" {
		h.firstSeed = 1000 * (1 + rand.Uint64N(1e6))
	}
	r.pool.console.Printf("hunting for %v on %s, from seed %d\n", r.Hunt, result.Count(r.Jobs, "core"), h.firstSeed)
	r.pool.onShrink = h.shrinking
	var err error
	whole := *r.selection
	whole.plan = new(*r.plan)
	whole.shard = result.Shard{} // shards share the seeds, and not the tests
	for round := 0; round <= len(r.params) && err == nil; round++ {
		for c := range whole.own(round) {
			if !r.spared[c.Index] {
				h.quarries = append(h.quarries, &quarry{chosen: c, causes: map[string]int{}})
			}
		}
		err = h.work(ctx, h.unscouted, h.scout)
	}
	if err == nil {
		err = h.work(ctx, h.neediest, h.pool.do)
	}
	h.conclude(ctx)
	if err == nil && ctx.Err() == nil && r.report.Len() == 0 {
		return errors.New("--hunt runs the tests that call lab:chaos and do not fix their seed, and there is none among these")
	}
	return err
}

// work has every worker run what next gives it, until that is nil.
func (h *hunter) work(ctx context.Context, next func() *quarry, do func(context.Context, int, chosen) (reply, error)) error {
	return h.pool.everySlot(func(slot int) error {
		for ctx.Err() == nil {
			q, c := h.deal(next)
			if q == nil {
				break
			}
			answer, err := do(ctx, slot, c)
			if err != nil {
				return err
			}
			h.take(q, outcome{c.job, answer}, ctx.Err() != nil)
		}
		return nil
	})
}

// scout gives a test its first run. One that fails before any chaos may hold only under
// the usual seed, and that is no business of the hunt's if it has no chaos there either.
func (h *hunter) scout(ctx context.Context, slot int, c chosen) (reply, error) {
	answer, err := h.pool.do(ctx, slot, c)
	if err != nil || answer.Result.Status != result.Failed || answer.Result.Chaos != nil || c.Seed == golden.Seed || c.settled != nil {
		return answer, err
	}
	usual := c
	usual.Seed = golden.Seed
	other, err := h.pool.do(ctx, slot, usual)
	if err == nil && other.Result.Status != result.Failed && other.Result.Chaos == nil {
		answer, other = other, answer
	} else if other.Result.Chaos != nil { // so that it is hunted
		answer.Result.Chaos = &result.Chaos{}
	}
	h.discard(&outcome{c.job, other}, false)
	return answer, err
}

// shrinking tells of a failure at once, since its result may be a minute away.
func (h *hunter) shrinking(j job, cause string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failed = true
	h.pool.console.Printf("      shrinking %s [seed %d]: %s\n", result.OneLine(j.Name), j.Seed, result.OneLine(cause))
}

func (h *hunter) unscouted() *quarry {
	if i := slices.IndexFunc(h.quarries, func(q *quarry) bool { return q.dealt == 0 }); i >= 0 {
		return h.quarries[i]
	}
	return nil
}

// neediest is the test that has had the least time, while there is some left.
func (h *hunter) neediest() (least *quarry) {
	for _, q := range h.quarries {
		if !q.over && (least == nil || q.used() < least.used()) {
			least = q
		}
	}
	if h.left() <= 0 {
		return nil
	}
	return least
}

// left is the time that remains to all workers together, once the runs in progress have taken theirs.
func (h *hunter) left() time.Duration {
	left := h.Hunt*time.Duration(h.Jobs) - h.spent
	for _, q := range h.quarries {
		left -= q.promised()
	}
	return left
}

func (h *hunter) deal(next func() *quarry) (*quarry, chosen) {
	h.mu.Lock()
	defer h.mu.Unlock()
	q := next()
	if q == nil || h.failed && h.FailFast {
		return nil, chosen{}
	}
	c, shards, own := q.chosen, max(h.shard.Count, 1), max(h.shard.Index-1, 0)
	c.Index, c.Seed = h.dealt*shards+own, (h.firstSeed+uint64(q.dealt*shards+own))%(maxSeed+1)
	hunted := len(slices.DeleteFunc(slices.Clone(h.quarries), func(q *quarry) bool { return q.over }))
	c.Hunt, c.Known = q.pick(c.Seed, h.left()/time.Duration(max(hunted, h.Jobs))), slices.Collect(maps.Keys(q.causes))
	c.Hurried = q.hurries()
	h.dealt++
	return q, c
}

func (h *hunter) take(q *quarry, o outcome, interrupted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	q.ended(o.job.Hunt, o.reply.Result.VirtualSeconds.Duration(), o.reply.Took)
	if !o.job.Hurried {
		q.closing += o.reply.Closing
	}
	if !q.scouted && q.settled == nil {
		unit := o.job
		unit.Index = q.Index
		unit, _ = h.spare(unit, o.reply)
		q.tally = result.HuntedTest{File: q.File, Name: q.Name, Params: unit.params()}
	}
	o.job.Params = slices.DeleteFunc(slices.Clone(o.job.Params), func(p record.Param) bool {
		return q.tally.Params[p.Name] == "" && !slices.Contains(o.reply.Result.ParamsRead, p.Name)
	})
	t := h.resultOf(o.job, o.reply, interrupted)
	t.DeriveCause()
	q.over = q.over || !q.scouted && (t.Chaos == nil || t.Chaos.FixedSeed) && !o.reply.Spent
	q.scouted = true
	switch {
	case o.reply.Interrupted && interrupted:
		h.discard(&o, false)
		return
	case q.over && q.tally.Runs == 0 && t.Status != result.Failed:
		h.found.Unfit++
		h.discard(&o, false)
		return
	}
	h.spent += o.reply.Took
	q.count(&t)
	switch at, known := q.causes[t.Cause]; {
	case t.Status == result.Failed && !known:
		h.addCause(q, &t, o.reply.Spools)
	case t.Status == result.Failed:
		h.found.Causes[at].Count++
		h.discard(&o, false)
	case q.passed == nil:
		q.passed = &o
		q.over = q.over || t.Status == result.Skipped // as under --real, if it needs virtual time
	default:
		h.discard(&o, false)
	}
	h.pool.console.Hunted(&t, h.elapsed(), len(h.found.Causes))
}

// elapsed is how much of the hunt's time has passed.
func (h *hunter) elapsed() time.Duration { return h.spent / time.Duration(h.Jobs) }

func (q *quarry) count(t *result.Test) {
	q.tally.Runs++
	q.tally.Kinds.Add(result.Counts{string(t.Hunt.Kind): 1})
	q.tally.Seconds, q.tally.RealTime = q.tally.Seconds+t.VirtualSeconds, q.tally.RealTime || t.RealTime
	q.tally.Add(*cmp.Or(t.Chaos, &result.Chaos{}))
	if t.Status == result.Failed {
		q.tally.Failed++
	}
	if t.Hunt.Kind == result.Calm {
		q.tally.LongestCalm = max(q.tally.LongestCalm, min(t.Hunt.Length, t.VirtualSeconds))
	}
}

func (h *hunter) addCause(q *quarry, t *result.Test, spools []string) {
	q.causes[t.Cause], h.failed = len(h.found.Causes), true
	h.found.Causes = append(h.found.Causes, result.HuntCause{
		File: t.File, Name: t.Name, Params: t.Params, Cause: t.Cause, Count: 1,
		Index: t.Index, Seed: t.Seed, Run: t.Hunt, After: result.SecondsOf(h.elapsed()), Repro: t.Repro, Shrunk: t.Shrunk,
	})
	h.report.TakeRows(t, h.Report, spools)
	h.report.Add(*t)
	h.pool.console.Found(t)
	if len(q.causes) == maxCauses {
		q.over = true
		h.pool.console.Printf("      that test has failed in %d ways, and is hunted no more\n", maxCauses)
	}
}

// conclude gives the report the tallies, and one run of each test that never failed.
func (h *hunter) conclude(ctx context.Context) {
	for _, q := range h.quarries {
		for _, at := range q.causes {
			h.found.Causes[at].Runs = q.tally.Runs
		}
		if q.tally.Runs > 0 {
			h.found.Tests = append(h.found.Tests, q.tally)
		}
		switch {
		case q.passed == nil:
		case q.tally.Failed > 0:
			h.discard(q.passed, false)
		default:
			t := h.resultOf(q.passed.job, q.passed.reply, ctx.Err() != nil)
			h.report.TakeRows(&t, h.Report, q.passed.reply.Spools)
			h.report.Add(t)
		}
	}
	h.report.Hunt = &h.found
}
