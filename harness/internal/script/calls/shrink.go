package calls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/internal/usertext"
)

// A shrink keeps its best so far after shrinkFor of wall time, once it has made leastTrials. A slow game gets shrinkAtMost for those.
const shrinkFor, leastTrials, shrinkAtMost = 50 * time.Second, 30, 5 * time.Minute

// A symptom is what must stay the same while a failure shrinks.
type symptom string

// symptom names the failure that the lab found by itself, and says how long
// after the start of the latest chaos. It is empty if there was none.
func (l *Session) symptom() (symptom, time.Duration) {
	if found, ok := errors.AsType[*rig.Found](l.Findings.Verdict()); ok {
		first := found.Findings[0]
		return symptom("the finding " + first.Why()), max(first.At.Duration()-l.chaos.began, 0)
	}
	if stuck, ok := errors.AsType[*rig.Stuck](l.chaos.err); ok {
		return symptom("peers that do not come together again" + unrecovered(stuck)), l.chaos.plan.Duration
	}
	return "", 0
}

// unrecovered tells an error in the function recovered from its returning false.
func unrecovered(stuck *rig.Stuck) string {
	if why := stuck.Outstanding[0]; strings.HasPrefix(why, stillRaises) {
		return ", while " + result.MaskFigures(why)
	}
	return ""
}

// Shrink implements runner.Session.
func (l *Session) Shrink(ctx context.Context, rerun runner.Rerun, others *runner.Errands) (string, error) {
	switch _, fixed := l.chaos.fixed[l.chaos.calls-1]; {
	case l.RealTime():
		return "", errors.New("a test in real time does not repeat exactly")
	case fixed:
		return "", errors.New("its faults are fixed already")
	case l.chaos.calls == 0:
		return "", errors.New("the test has no lab:chaos, or it failed before that")
	}
	trials, cancel := context.WithTimeout(ctx, shrinkAtMost)
	defer cancel()
	r := newReduction(l, rerun, others)
	if r.inScript {
		again := r.run(trials, l.chaos.plan)
		if r.want, r.search.After = again.Symptom, again.After; r.want == "" {
			return "", errors.New("it does not fail again in a rerun, which compares no goldens")
		}
	}
	best := hunt.Plan{Duration: l.chaos.plan.Duration}
	switch short := best.Until(r.search.After); {
	case len(l.chaos.plan.Faults) == 0 || r.beforeChaos:
		best = short
	case !r.failsInCalm(trials, best.Duration):
		began := time.Now()
		best = r.search.Shrink(trials, func(plan hunt.Plan) (time.Duration, bool) {
			if len(r.outcomes) > leastTrials && time.Since(began) > shrinkFor {
				cancel()
				return 0, false
			}
			return r.fails(trials, plan)
		})
	case r.failsInCalm(trials, short.Duration):
		best = short
	}
	others.Close()
	size := fmt.Sprintf("%d of %d faults, and %v of %v", len(best.Faults), len(l.chaos.plan.Faults), best.Duration, l.chaos.plan.Duration)
	journal := &hunt.Journal{Dir: filepath.Dir(r.Script), Exact: r.NeedsScript}
	text, err := r.scriptOf(ctx, best, journal)
	if err != nil {
		return "", err
	}
	if l.Race {
		text = comment("Run it with --race.") + text
	}
	text = comment(fmt.Sprintf("Shrunk from %s to %s.", l.Script, size), fmt.Sprintf("It ended in %s.", r.want)) + text
	says := "shrunk to " + size
	if len(best.Faults) == 0 {
		says = fmt.Sprintf("no fault is needed: it fails in the same way after %v with none, as", best.Duration)
	} else {
		says += ","
	}
	return fmt.Sprintf("%s in %s\nCopy it into the folder of its script, since the next run replaces this report.", says, l.Recorder.SetShrunk(size, journal.Steps(), text)), nil
}

// scriptOf runs a plan once more, and writes down what it does.
func (r *reduction) scriptOf(ctx context.Context, plan hunt.Plan, journal *hunt.Journal) (string, error) {
	keepScript := r.NeedsScript || r.inScript
	start := []string{"lab:fix_seed(" + r.seed() + ")"}
	if r.Hunt.On() {
		start = append(start, fmt.Sprintf("lab:fix_hunt(%q)", r.Hunt))
	}
	if profile, _ := r.game.Chaos(); profile.SetUp != nil { // it has given one before
		start = append(start, journal.Lua(*profile.SetUp))
	}
	got := trial{Nth: r.chaos.calls - 1, Plan: plan}.run(ctx, r.rerun, func(l *Session) {
		if keepScript { // the script will have to ask for itself
			l.chaos.faults = journal
		} else {
			l.journal, l.KeepGoing = journal, true
		}
	})
	switch {
	case ctx.Err() != nil:
		return "", errors.New("it was stopped")
	case got.Symptom != r.want:
		return "", fmt.Errorf("the test does not repeat: it ended in %s, but not when it was run again", r.want)
	case keepScript:
		source, err := r.source()
		return r.prelude(start, journal) + source, err
	}
	return fmt.Sprintf("it(%s, function()\n  %s\nend)\n", luatext.Quote(fmt.Sprintf("%s, seed %d", r.Test, r.Seed)), strings.Join(append(start, journal.Lines...), "\n  ")), nil
}

func comment(lines ...string) (text string) {
	for _, line := range lines {
		text += "-- " + strings.Join(strings.Fields(line), " ") + "\n"
	}
	return text
}

func (l *Session) seed() string {
	seed := fmt.Sprint(l.Seed)
	if len(seed) > 15 { // a Lua number would round it
		return luatext.Quote(seed)
	}
	return seed
}

// prelude goes before a copy of the script. It picks the test, and gives its chaos the faults that are left.
func (l *Session) prelude(lines []string, faults *hunt.Journal) string {
	for _, name := range slices.Sorted(maps.Keys(l.Params)) {
		lines = append(lines, fmt.Sprintf("lab:fix_param(%s, %s)", luatext.Quote(name), luatext.Quote(l.Params[name])))
	}
	lines = append(lines, fmt.Sprintf("lab:fix_chaos(%d, function(peers)", l.chaos.calls))
	for _, p := range faults.Peers {
		lines = append(lines, fmt.Sprintf("  local %s = peers[%s]", faults.Variable(p), luatext.Quote(p.Name)))
	}
	for _, line := range faults.Lines {
		lines = append(lines, "  "+line)
	}
	return comment("Keep it beside that script, so that it finds the same programs and modules.") +
		fmt.Sprintf("only(%s)\nmath.randomseed(%s)\nsetup(function()\n  %s\n  end)\nend)\n\n", luatext.Quote(l.Test), l.seed(), strings.Join(lines, "\n  ")) +
		comment("The rest is the script as it was.")
}

func (l *Session) source() (string, error) {
	data, err := os.ReadFile(l.Script)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if strings.HasPrefix(string(data), "#") { // which is a comment only on the first line
		return "-- " + string(data), err
	}
	return string(data), err
}
