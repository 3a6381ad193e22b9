package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/internal/luatext"
)

// A history has a test's calls of lab:chaos, and can shrink the latest.
type history struct {
	lab   *rig.Lab
	calls int
	// The latest call's plan, when it began, and how it ended.
	plan  Plan
	began time.Duration
	err   error
	// instead has the plans that take the place of a call's own, by its number.
	instead map[int]Plan
}

// A symptom is what must stay the same while a failure shrinks.
type symptom string

// symptom names the failure that the lab found by itself, and says how long
// after the start of the latest chaos. It is empty if there was none.
func (h *history) symptom() (symptom, time.Duration) {
	if found, ok := errors.AsType[*rig.Found](h.lab.Findings.Verdict()); ok {
		first := found.Findings[0]
		return symptom("the finding " + first.Kind), max(first.At.Duration()-h.began, 0)
	}
	if _, ok := errors.AsType[*rig.Stuck](h.err); ok {
		return "peers that do not come together again", h.plan.Duration
	}
	return "", 0
}

// Shrink implements runner.Shrinker.
func (h *history) Shrink(ctx context.Context, rerun runner.Rerun) (string, error) {
	want, after := h.symptom()
	if want == "" {
		return "", errors.New("it is neither a finding nor a failure of lab:chaos")
	}
	run := func(ctx context.Context, plan Plan, journal *rig.Journal) (again *history) {
		rerun(ctx, func(ctx context.Context, env runner.Env) (runner.Session, error) {
			env.PCAP = false
			again = &history{lab: rig.New(ctx, env), instead: map[int]Plan{h.calls - 1: plan}}
			again.lab.Shrinker, again.lab.Journal = again, journal
			return again.lab, nil
		})
		return again
	}
	trials, cancel := context.WithTimeout(ctx, shrinkFor)
	defer cancel()
	best := Shrink(trials, h.plan, after, func(plan Plan) (time.Duration, bool) {
		again := run(trials, plan, nil)
		if again == nil {
			return 0, false
		}
		got, after := again.symptom()
		return after, got == want
	})
	journal := h.newJournal()
	if run(ctx, best, journal) == nil || ctx.Err() != nil {
		return "", errors.New("it was stopped")
	}
	size := fmt.Sprintf("%d of %d faults, and %v of %v", len(best.Faults), len(h.plan.Faults), best.Duration, h.plan.Duration)
	path := h.lab.Recorder.Attach("shrunk.lua", "script", journal.Script(
		fmt.Sprintf("%s, seed %d", h.lab.Test, h.lab.Seed),
		fmt.Sprintf("Shrunk from %s to %s.", h.lab.Script, size), fmt.Sprintf("It ended in %s.", want)))
	return fmt.Sprintf("shrunk to %s, in %s", size, path), nil
}

// newJournal begins with what the command line gave the run.
func (h *history) newJournal() *rig.Journal {
	j, seed := new(rig.Journal), fmt.Sprint(h.lab.Seed)
	if len(seed) > 15 { // a Lua number would round it
		seed = luatext.Quote(seed)
	}
	j.Add("lab:fix_seed("+seed+")", 0, 0)
	rules := script.Each(h.lab.Rules, func(r runner.Rule) string { return "[" + luatext.Quote(r.Name) + "] = " + luatext.Quote(r.Value) })
	if len(rules) > 0 {
		j.Add("lab:match { rules = { "+strings.Join(rules, ", ")+" } }", 0, 0)
	}
	return j
}
