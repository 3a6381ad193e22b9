package bindings

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/chaos"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/internal/luatext"
)

const (
	defaultChaos = time.Minute
	longestChaos = 24 * time.Hour
	// shrinkFor is the wall time after which a shrink keeps its best so far.
	shrinkFor = 50 * time.Second
)

// storms has a test's calls of lab:chaos.
type storms struct {
	count int
	// The latest call's plan, when it began, and how it ended.
	plan  chaos.Plan
	began time.Duration
	err   error
	// instead has the plans that take the place of a call's own, by its number.
	instead map[int]chaos.Plan
}

var chaosMethods = labMethods{{
	Name: "chaos",
	Doc: "Gives seeded faults of every kind for a time, the host included. Then it mends them, restarts the dead, and does `lab:converge`. " +
		"A `stale_view` on a peer that it has stalled is allowed. Any other finding ends it at once.",
	Params: params{opt("options", script.Record("ChaosOptions", "The options of `lab:chaos`.", opt("duration", script.Duration, "Default: 1m.")), "")},
	Do: func(s *session, c *script.Call) (any, error) {
		st, duration := &s.storms, script.Or(c.Arg("options").Get("duration"), defaultChaos)
		switch {
		case s.env.Real:
			return nil, script.Skip("lab:chaos needs the virtual network")
		case !s.lab.Started():
			return nil, errors.New("call lab:start() before lab:chaos")
		case duration > longestChaos:
			return nil, fmt.Errorf("chaos may last %v at most", longestChaos)
		}
		plan, replaced := st.instead[st.count]
		if !replaced {
			plan = chaos.NewPlan(s.lab.Seed(), st.count, duration, len(s.lab.Peers()), s.lab.IsSolo())
		}
		st.count, st.plan, st.began = st.count+1, plan, s.lab.Now()
		st.err = chaos.Run(s.lab, plan, s.journal)
		return nil, st.err
	},
}}

// A symptom is what must stay the same while a failure shrinks.
type symptom string

// symptom names the failure that the lab found by itself, and says how long
// after the start of the latest chaos. It is empty if there was none.
func (s *session) symptom() (symptom, time.Duration) {
	if found, ok := errors.AsType[*rig.Found](s.lab.Verdict()); ok {
		first := found.Findings[0]
		return symptom("the finding " + first.Kind), max(first.At-s.storms.began, 0)
	}
	if _, ok := errors.AsType[*rig.Stuck](s.storms.err); ok {
		return "peers that do not come together again", s.storms.plan.Duration
	}
	return "", 0
}

// Shrink implements runner.Shrinker.
func (s *session) Shrink(ctx context.Context, rerun runner.Rerun) (string, error) {
	want, after := s.symptom()
	switch {
	case s.storms.count == 0:
		return "", errors.New("the test has no lab:chaos")
	case want == "":
		return "", errors.New("it is neither a finding nor a failure of lab:chaos")
	}
	run := func(ctx context.Context, plan chaos.Plan, journal *chaos.Journal) (again *session) {
		rerun(ctx, func(ctx context.Context, env runner.Env) (runner.Session, error) {
			env.PCAP = false
			again = Fixture{}.start(ctx, env)
			again.storms.instead, again.journal = map[int]chaos.Plan{s.storms.count - 1: plan}, journal
			return again, nil
		})
		return again
	}
	trials, cancel := context.WithTimeout(ctx, shrinkFor)
	defer cancel()
	best := chaos.Shrink(trials, s.storms.plan, after, func(plan chaos.Plan) (time.Duration, bool) {
		again := run(trials, plan, nil)
		if again == nil {
			return 0, false
		}
		got, after := again.symptom()
		return after, got == want
	})
	journal := s.newJournal()
	if run(ctx, best, journal) == nil || ctx.Err() != nil {
		return "", errors.New("it was stopped")
	}
	size := fmt.Sprintf("%d of %d faults, and %v of %v", len(best.Faults), len(s.storms.plan.Faults), best.Duration, s.storms.plan.Duration)
	path := s.env.Recorder.Attach("shrunk.lua", "script", journal.Script(
		fmt.Sprintf("%s, seed %d", s.env.Test, s.lab.Seed()),
		fmt.Sprintf("Shrunk from %s to %s.", s.env.Script, size), fmt.Sprintf("It ended in %s.", want)))
	return fmt.Sprintf("shrunk to %s, in %s", size, path), nil
}

// newJournal begins with what the command line gave the run.
func (s *session) newJournal() *chaos.Journal {
	j, seed := new(chaos.Journal), fmt.Sprint(s.lab.Seed())
	if len(seed) > 15 { // a Lua number would round it
		seed = luatext.Quote(seed)
	}
	j.Add(0, "lab:fix_seed("+seed+")")
	var rules []string
	for _, r := range s.env.Rules {
		rules = append(rules, "["+luatext.Quote(r.Name)+"] = "+luatext.Quote(r.Value))
	}
	if rules != nil {
		j.Add(0, "lab:match { rules = { "+strings.Join(rules, ", ")+" } }")
	}
	return j
}
