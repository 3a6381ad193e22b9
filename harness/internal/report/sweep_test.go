package report_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestASweepGroupsFailuresByCause(t *testing.T) {
	s := sweepRun(t, 200, 96).write()
	var got []string
	for _, g := range slices.Concat(s.report.Sweep.Failures, s.report.Sweep.Allowed) {
		got = append(got, fmt.Sprint(g.Cause, " ", g.Rate, g.Seeds[:2], g.Failed))
	}
	want := []string{"desync in tanks 0.02 [50 100] 4", "scripts/lua/three_peers.lua:7: still not playing after N s 0.01 [99 198] 2", "stale_view 1 [1 2] 6"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for _, text := range []string{s.console(), read(t, s.dir, "report.md")} {
		contains(t, text, "4 of 200 (2%)", "50 100 150 200", "200 of 200 (100%)", "match length (s)", "███████")
	}
}

func withMetric(name string, status result.Status, values ...float64) (tests []result.Test) {
	for i, v := range values {
		tests = append(tests, result.Test{Name: name, Seed: uint64(i), Status: status, Metrics: map[string]result.Metric{"m": {Value: v}}})
	}
	return tests
}

func TestABaselineTellsWhatChanged(t *testing.T) {
	const pass, fail = result.Passed, result.Failed
	before, now := newSample(t), newSample(t)
	before.report.Tests = slices.Concat(withMetric("broke \xff", pass, 1), withMetric("mended", fail, 1), withMetric("red", fail, 1),
		withMetric("gone", pass, 1), withMetric("slower", pass, 60), withMetric("noisy", pass, 1, 5, 9))
	now.report.Tests = slices.Concat(withMetric("broke \xff", fail, 1), withMetric("mended", pass, 1), withMetric("red", fail, 1),
		withMetric("new", fail, 1), withMetric("slower", pass, 90), withMetric("noisy", pass, 2, 6, 10))
	now.against(before)
	for _, text := range []string{now.write().console(), read(t, now.dir, "report.md")} {
		contains(t, text, "1 of 5 figures moved beyond chance; 2 newly failing, 1 fixed, 1 still failing; 1 test only here, 1 only there",
			"newly failing: broke", "newly failing: new (a new test)", "fixed: mended", "still failing: red", "60 → 90", "+30 (+50.0%)", "+1 ± 9.068 (+20.0%), within chance")
	}
}

func TestANoisyFigureMovesOnlyIfManySeedsDoubleOrHalve(t *testing.T) {
	for seeds, moved := range map[int]string{1: "1 of 4 figures moved", 20: "3 of 4 figures moved"} {
		before, now := newSample(t), newSample(t)
		for s, values := range map[*sample][4]float64{before: {10, 10, 10, 10}, now: {19, 21, 4, 11}} {
			for i := range seeds {
				used := func(v float64, noisy bool) result.Metric {
					return result.Metric{Value: v * (1 + float64(i%2)/1e4), Usage: true, Noisy: noisy}
				}
				s.report.Add(result.Test{Name: "t", Seed: uint64(i), Status: result.Passed, Metrics: map[string]result.Metric{
					"loaded": used(values[0], true), "doubled": used(values[1], true), "halved": used(values[2], true), "exact": used(values[3], false),
				}})
			}
		}
		contains(t, now.against(before).write().console(), moved, "loaded, noisy", "+9 (+90.0%), within noise")
	}
}

func TestABaselineOfOtherSeedsClaimsNoMoreThanItKnows(t *testing.T) {
	few := withMetric("t", result.Passed, 193)
	many := withMetric("t", result.Passed, 193, 190, 202, 196, 199, 188, 204, 196)
	many[5].Status = result.Failed
	for _, c := range []struct {
		before, now []result.Test
		want        []string
	}{
		{many, few, []string{" 0 fixed", "failed under seeds that were not run again: t (1 of 8 failed, now 0 of 1)", "-3 ± 14 (-1.5%), within chance"}},
		{few, many, []string{"newly failing: t (0 of 1 failed, now 1 of 8), under seeds that the baseline did not run"}},
	} {
		before, now := newSample(t), newSample(t)
		before.report.Tests, now.report.Tests = c.before, c.now
		now.against(before)
		contains(t, now.write().console(), c.want...)
	}
}
