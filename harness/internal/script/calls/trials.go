package calls

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
)

// leastOvertime is long enough for a player who has given up to be started again.
const leastOvertime = 12 * time.Second

// A trial is the test with another plan for one call of lab:chaos. It is plain data, so that any worker can run it.
type trial struct {
	Nth  int
	Plan hunt.Plan
	// Overtime, unless it is 0, is how long after the plan's end it is given up.
	Overtime time.Duration
}

// An outcome is how a trial has ended, and how long after the start of its plan.
type outcome struct {
	Symptom symptom
	After   time.Duration
}

func (t trial) run(ctx context.Context, rerun runner.Rerun, prepare func(*Session)) outcome {
	limited, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var l *Session
	failure := runAgain(limited, rerun, func(fresh *Session) {
		l, fresh.chaos.instead = fresh, map[int]hunt.Plan{t.Nth: t.Plan}
		l.OnStep = func() {
			if t.Overtime > 0 && l.chaos.calls > t.Nth && l.Now() > l.chaos.began+t.Plan.Duration+t.Overtime {
				giveUp()
			}
		}
		prepare(l)
	})
	if failure == nil || failure.Skipped || l == nil || ctx.Err() != nil {
		return outcome{}
	}
	if got, after := l.symptom(); got != "" || limited.Err() != nil {
		return outcome{got, after}
	}
	return outcome{symptom("the failure " + result.CauseOfError(failure.Message)), t.Plan.Duration}
}

// runErrand runs a trial for another worker. It leaves one that needs a control to that worker, which has the earlier controls' answers.
func runErrand(ctx context.Context, rerun runner.Rerun, errand string) (answer string) {
	var t trial
	settled := json.Unmarshal([]byte(errand), &t) == nil
	got := t.run(ctx, rerun, func(l *Session) { l.chaos.needsControl = func() { settled = false } })
	if !settled {
		return ""
	}
	return asJSON(got)
}

func asJSON(plain any) string {
	data, _ := json.Marshal(plain) // it has only strings and whole numbers
	return string(data)
}

// A reduction is one call of Shrink.
type reduction struct {
	*Session
	rerun  runner.Rerun
	others *runner.Errands
	search hunt.Search
	want   symptom
	// inScript says that the script itself fails, and may count on all the time that chaos had.
	inScript bool
	// beforeChaos says that the failure had come by then.
	beforeChaos bool
	overtime    time.Duration
	// outcomes are those so far, by their trials' JSON.
	outcomes map[string]outcome
}

func newReduction(l *Session, rerun runner.Rerun, others *runner.Errands) *reduction {
	r := &reduction{Session: l, rerun: rerun, others: others, search: hunt.Search{Plan: l.chaos.plan}, outcomes: map[string]outcome{}}
	r.want, r.search.After = l.symptom()
	r.inScript = r.want == ""
	var failed string
	if found, ok := errors.AsType[*rig.Found](l.Findings.Verdict()); ok {
		late := max(r.search.After-l.chaos.plan.Duration, 0)
		failed, r.search.Timed, r.overtime = found.Findings[0].Peer, late < leastOvertime, 2*late+leastOvertime
		r.beforeChaos = found.Findings[0].At.Duration() < l.chaos.began-time.Millisecond // a finding's time is rounded
	}
	if r.search.Suspects = l.chaos.storm.Suspects(failed); !r.inScript {
		r.outcomes[asJSON(r.trialOf(l.chaos.plan))] = outcome{r.want, r.search.After}
	}
	return r
}

func (r *reduction) trialOf(plan hunt.Plan) trial {
	return trial{r.chaos.calls - 1, plan, r.overtime}
}

// run gives the test a plan in place of its latest. Meanwhile idle cores run the plans that may come next, which changes only the speed.
func (r *reduction) run(ctx context.Context, plan hunt.Plan) outcome {
	t := r.trialOf(plan)
	key := asJSON(t)
	got, known := r.outcomes[key]
	if known {
		return got
	}
	answer := r.others.Await(ctx, key, func(offer func(string) bool) {
		for next := range r.search.Ahead {
			errand := asJSON(r.trialOf(next))
			if _, known := r.outcomes[errand]; !known && r.allows(next) && !offer(errand) {
				return
			}
		}
	})
	if json.Unmarshal([]byte(answer), &got) != nil {
		got = t.run(ctx, r.rerun, func(l *Session) { l.chaos.answers = r.chaos.answers })
	}
	r.outcomes[key] = got
	return got
}

// allows is false for a plan that cannot be the answer.
func (r *reduction) allows(plan hunt.Plan) bool {
	return len(plan.Faults) > 0 && (!r.inScript || plan.Duration >= r.chaos.plan.Duration)
}

// fails reports whether a plan's faults bring the failure about. They do not if it comes without them too.
// Up to a plan's end, a calm goes just as that of the full length, which has passed.
func (r *reduction) fails(ctx context.Context, plan hunt.Plan) (time.Duration, bool) {
	if !r.allows(plan) {
		return 0, false
	}
	got := r.run(ctx, plan)
	early := r.search.Timed && got.After < plan.Duration
	return got.After, got.Symptom == r.want && (early || !r.failsInCalm(ctx, plan.Until(got.After).Duration)) && ctx.Err() == nil
}

func (r *reduction) failsInCalm(ctx context.Context, length time.Duration) bool {
	return r.run(ctx, hunt.Plan{Duration: length}).Symptom == r.want
}
