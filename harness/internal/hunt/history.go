package hunt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/internal/usertext"
)

// shrinkFor is the wall time after which a shrink keeps its best so far.
const shrinkFor = 50 * time.Second

// A history has a test's calls of lab:chaos, and can shrink the latest.
type history struct {
	lab   *rig.Lab
	calls int
	// The latest call's plan, when it began, and how it ended.
	plan  Plan
	began time.Duration
	err   error
	// These take the place of a call's own faults, by its number: in a shrink, and from lab:fix_chaos.
	instead map[int]Plan
	fixed   map[int]script.Value
	// faults, if set, is given what the plans of instead do.
	faults *rig.Journal
}

func historyOf(l *rig.Lab) *history {
	if l.Shrinker == nil {
		l.Shrinker = &history{lab: l, fixed: map[int]script.Value{}}
	}
	return l.Shrinker.(*history)
}

// A symptom is what must stay the same while a failure shrinks.
type symptom string

// symptom names the failure that the lab found by itself, and says how long
// after the start of the latest chaos. It is empty if there was none.
func (h *history) symptom() (symptom, time.Duration) {
	if found, ok := errors.AsType[*rig.Found](h.lab.Findings.Verdict()); ok {
		first := found.Findings[0]
		return symptom("the finding " + first.Why()), max(first.At.Duration()-h.began, 0)
	}
	if stuck, ok := errors.AsType[*rig.Stuck](h.err); ok {
		return symptom("peers that do not come together again" + unrecovered(stuck)), h.plan.Duration
	}
	return "", 0
}

// unrecovered tells an error in the function recovered from its returning false.
func unrecovered(stuck *rig.Stuck) string {
	if why := stuck.Outstanding[0]; strings.HasPrefix(why, stillRaises) {
		return ", while " + report.MaskFigures(why)
	}
	return ""
}

// A reduction is one call of Shrink.
type reduction struct {
	*history
	rerun runner.Rerun
	want  symptom
	// inScript says that the script itself fails, and may count on all the time that chaos had.
	inScript bool
	// calmFails says, by a plan's length, whether it fails with no faults at all.
	calmFails map[time.Duration]bool
}

// run gives the test a plan in place of its latest.
func (r *reduction) run(ctx context.Context, plan Plan, prepare func(*history)) (symptom, time.Duration) {
	var again *history
	failure := r.rerun(ctx, func(ctx context.Context, env runner.Env) (runner.Session, error) {
		env.PCAP = false
		again = historyOf(rig.New(ctx, env))
		if again.instead = map[int]Plan{r.calls - 1: plan}; prepare != nil {
			prepare(again)
		}
		return again.lab, nil
	})
	if failure == nil || failure.Skipped || again == nil || ctx.Err() != nil {
		return "", 0
	}
	if got, after := again.symptom(); got != "" {
		return got, after
	}
	return symptom("the failure " + report.CauseOfError(failure.Message)), plan.Duration
}

// fails reports whether a plan's faults bring the failure about. They do not if it comes without them too.
func (r *reduction) fails(ctx context.Context, plan Plan) (time.Duration, bool) {
	if r.inScript && plan.Duration < r.plan.Duration {
		return 0, false
	}
	got, after := r.run(ctx, plan, nil)
	return after, got == r.want && !r.failsInCalm(ctx, plan.until(after).Duration) && ctx.Err() == nil
}

func (r *reduction) failsInCalm(ctx context.Context, length time.Duration) bool {
	if _, known := r.calmFails[length]; !known {
		got, _ := r.run(ctx, Plan{Duration: length}, nil)
		r.calmFails[length] = got == r.want
	}
	return r.calmFails[length]
}

// Shrink implements runner.Shrinker.
func (h *history) Shrink(ctx context.Context, rerun runner.Rerun) (string, error) {
	if _, fixed := h.fixed[h.calls-1]; fixed || h.calls == 0 {
		return "", errors.New("its faults are fixed already, or it failed before lab:chaos")
	}
	trials, cancel := context.WithTimeout(ctx, shrinkFor)
	defer cancel()
	want, after := h.symptom()
	r := &reduction{history: h, rerun: rerun, want: want, inScript: want == "", calmFails: map[time.Duration]bool{}}
	if r.inScript {
		if r.want, after = r.run(trials, h.plan, nil); r.want == "" {
			return "", errors.New("it does not fail again in a rerun, which compares no goldens")
		}
	}
	best := Plan{Duration: h.plan.Duration}
	if !r.failsInCalm(trials, best.Duration) {
		best = Shrink(trials, h.plan, after, func(plan Plan) (time.Duration, bool) { return r.fails(trials, plan) })
	}
	size := fmt.Sprintf("%d of %d faults, and %v of %v", len(best.Faults), len(h.plan.Faults), best.Duration, h.plan.Duration)
	text, err := r.scriptOf(ctx, best)
	if err != nil {
		return "", err
	}
	text = comment(fmt.Sprintf("Shrunk from %s to %s.", h.lab.Script, size), fmt.Sprintf("It ended in %s.", r.want)) + text
	says := "shrunk to " + size
	if len(best.Faults) == 0 {
		says = fmt.Sprintf("no fault is needed: it fails in the same way after %v with none, as", best.Duration)
	} else {
		says += ","
	}
	return fmt.Sprintf("%s in %s\nCopy it into the folder of its script, since the next run replaces this report.", says, h.lab.Recorder.Attach("shrunk.lua", "script", []byte(text))), nil
}

// scriptOf runs a plan once more, and writes down what it does.
func (r *reduction) scriptOf(ctx context.Context, plan Plan) (string, error) {
	start, journal, keepScript := r.firstLines(), new(rig.Journal), r.lab.NeedsScript || r.inScript
	got, _ := r.run(ctx, plan, func(again *history) {
		if keepScript {
			again.faults = journal
		} else {
			again.lab.Journal = journal
		}
	})
	switch {
	case ctx.Err() != nil:
		return "", errors.New("it was stopped")
	case got != r.want:
		return "", fmt.Errorf("the test does not repeat: it ended in %s, but not when it was run again", r.want)
	case keepScript:
		source, err := r.source()
		return r.prelude(start, journal) + source, err
	}
	return fmt.Sprintf("it(%s, function()\n  %s\nend)\n", luatext.Quote(fmt.Sprintf("%s, seed %d", r.lab.Test, r.lab.Seed)), strings.Join(append(start, journal.Lines...), "\n  ")), nil
}

func comment(lines ...string) (text string) {
	for _, line := range lines {
		text += "-- " + strings.Join(strings.Fields(line), " ") + "\n"
	}
	return text
}

func (h *history) seed() string {
	seed := fmt.Sprint(h.lab.Seed)
	if len(seed) > 15 { // a Lua number would round it
		return luatext.Quote(seed)
	}
	return seed
}

// firstLines have what the command line gave the run.
func (h *history) firstLines() []string {
	lines := []string{"lab:fix_seed(" + h.seed() + ")"}
	rules := script.Each(h.lab.Rules, func(r runner.Rule) string { return "[" + luatext.Quote(r.Name) + "] = " + luatext.Quote(r.Value) })
	if len(rules) > 0 {
		lines = append(lines, "lab:match { rules = { "+strings.Join(rules, ", ")+" } }")
	}
	return lines
}

// prelude goes before a copy of the script. It picks the test, and gives its chaos the faults that are left.
func (h *history) prelude(lines []string, faults *rig.Journal) string {
	for _, name := range slices.Sorted(maps.Keys(h.lab.Params)) {
		lines = append(lines, fmt.Sprintf("lab:fix_param(%s, %s)", luatext.Quote(name), luatext.Quote(h.lab.Params[name])))
	}
	lines = append(lines, fmt.Sprintf("lab:fix_chaos(%d, function(peers)", h.calls))
	for _, p := range faults.Peers {
		lines = append(lines, fmt.Sprintf("  local %s = peers[%s]", faults.Variable(p), luatext.Quote(p.Name)))
	}
	for _, line := range faults.Lines {
		lines = append(lines, "  "+line)
	}
	return comment("Keep it beside that script, so that it finds the same programs and modules.") +
		fmt.Sprintf("only(%s)\nmath.randomseed(%s)\nsetup(function()\n  %s\n  end)\nend)\n\n", luatext.Quote(h.lab.Test), h.seed(), strings.Join(lines, "\n  ")) +
		comment("The rest is the script as it was.")
}

func (h *history) source() (string, error) {
	data, err := os.ReadFile(h.lab.Script)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if strings.HasPrefix(string(data), "#") { // which is a comment only on the first line
		return "-- " + string(data), err
	}
	return string(data), err
}
