package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// study is a sweep with eleven metrics of several shapes and a tally of eight labels. shift moves the first metric.
func study(r *rand.Rand, first, seeds int, shift float64) *report.Report {
	s := &report.Report{Run: result.Run{Selection: result.Selection{Sweep: true}}}
	for seed := first; seed < first+seeds; seed++ {
		kills, winners := distuv.Poisson{Lambda: 12, Src: r}.Rand(), make([]int, 8)
		winners[r.IntN(8)]++
		t := result.Test{Name: "study", Index: seed - first, Seed: uint64(seed), Status: result.Passed, Metrics: map[string]result.Metric{}}
		for i, v := range []float64{
			r.NormFloat64() + shift, r.NormFloat64(), kills, kills + float64(r.IntN(3)), r.ExpFloat64(), math.Exp(r.NormFloat64()), r.Float64(),
			float64(r.IntN(2)), float64(r.IntN(20) / 19), distuv.Poisson{Lambda: 0.5, Src: r}.Rand(), float64(r.IntN(100)),
		} {
			t.Metrics[fmt.Sprint("metric ", string(rune('z'-i)))] = result.Metric{Value: v}
		}
		t.Tallies = []result.Tally{{Name: "winner", Labels: []string{"0", "1", "2", "3", "4", "5", "6", "7"}, Counts: winners, Declared: true}}
		s.Tests = append(s.Tests, t)
	}
	return s
}

func TestOtherSeedsAloneRarelyClaimAChange(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	for _, seeds := range [][2]int{{1, 1}, {2, 2}, {5, 5}, {10, 10}, {20, 20}, {200, 200}, {200, 20}, {200, 5}, {200, 1}} {
		claims := 0
		for range runs {
			now := study(random, 1000, seeds[1], 0)
			now.Compare(study(random, 0, seeds[0], 0), "old.json")
			claims += min(now.Baseline.Moved, 1)
		}
		if t.Logf("%d seeds against %d: %.1f%%", seeds[1], seeds[0], 100.*float64(claims)/runs); claims > runs/10 {
			t.Errorf("%v seeds: %d of %d runs claim a change", seeds, claims, runs)
		}
	}
}

// A change to a game may send each seed another way, and yet move no figure.
func TestOtherSeedsInDisguiseRarelyClaimAChange(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	for _, seeds := range []int{10, 100} {
		claims := 0
		for range runs {
			now := study(random, 0, seeds, 0)
			now.Compare(study(random, 0, seeds, 0), "old.json")
			claims += min(now.Baseline.Moved, 1)
		}
		if t.Logf("%d seeds, paired: %.1f%%", seeds, 100.*float64(claims)/runs); claims > runs/10 {
			t.Errorf("%d seeds: %d of %d runs claim a change", seeds, claims, runs)
		}
	}
}

func TestWhatMovedComesFirstOnOneScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	now := study(random, 1000, 200, 0.5)
	now.Compare(study(random, 0, 100, 0), "old.json")
	c := now.Baseline
	if first := c.Metrics[0]; c.Moved != 1 || c.Compared != 19 || first.After.Name != "metric z" || !first.BeyondChance {
		t.Errorf("%d of %d moved, and the first is %+v", c.Moved, c.Compared, first)
	}
	for _, m := range c.Metrics {
		if m.Before.Bins != m.After.Bins || len(m.Before.Histogram) != len(m.After.Histogram) {
			t.Errorf("%s: the bins were %+v and are %+v", m.After.Name, m.Before.Bins, m.After.Bins)
		}
	}
}

func TestAShareThatMovedIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	now := study(random, 1000, 200, 0)
	for _, test := range now.Tests[:50] {
		test.Tallies[0].Counts = []int{0, 0, 0, 1, 0, 0, 0, 0}
	}
	now.Compare(study(random, 0, 200, 0), "old.json")
	if first := now.Baseline.Shares[0]; now.Baseline.Moved != 1 || first.Label != "3" || !first.BeyondChance {
		t.Errorf("%d moved, and the first share is %+v", now.Baseline.Moved, first)
	}
}

func TestOneRunInRealTimeShowsNoChange(t *testing.T) {
	for realTime, moved := range map[bool]int{false: 1, true: 0} {
		now := report.Report{Tests: withMetric("t", result.Passed, 61)}
		now.Tests[0].RealTime = realTime
		if now.Compare(&report.Report{Tests: withMetric("t", result.Passed, 60)}, "old.json"); now.Baseline.Moved != moved {
			t.Errorf("real time %v: %d moved", realTime, now.Baseline.Moved)
		}
	}
}

// experimentRun has each kind of picture, under three values of a parameter.
func experimentRun(t *testing.T, shift float64) *sample {
	s, random := newSample(t), rand.New(rand.NewPCG(uint64(shift), 2))
	delays := []string{"10ms", "50ms", "<b>&"}
	s.report.Run.Selection = result.Selection{Sweep: true, Params: []result.Param{{Name: "delay", Values: delays}}}
	s.report.Tests = slices.Concat(study(random, 1, 40, shift).Tests, study(random, 1, 40, 0).Tests, study(random, 1, 40, 0).Tests)
	for i := range s.report.Tests {
		var points result.Grid
		points.Add(200+40*random.NormFloat64()+20*shift, 100+30*random.NormFloat64())
		test := &s.report.Tests[i]
		test.Index, test.Params, test.ParamsRead, test.Output = i, result.Params{"delay": delays[i/40]}, []string{"delay"}, "</pre>hello\n"
		test.Metrics = map[string]result.Metric{"lag": test.Metrics["metric z"], "kills": test.Metrics["metric x"]}
		test.Heatmaps = []result.Heatmap{{Name: "hits", Cells: points.Cells()}}
		test.Bounds = []result.Bound{{BoundKey: result.BoundKey{Kind: result.MeanBound, Name: "lag"}, Max: new(1.0), Line: 3}}
	}
	s.report.Summarize(1)
	return s
}

func experimentPage(t *testing.T, browser *browser, width int) {
	s := experimentRun(t, 2)
	s.report.Compare(&experimentRun(t, 0).report, "before/report.json")
	must(t, s.report.Write(s.dir))
	p := open(t, browser, s.dir, width, 3000)
	p.visit("#test=summary")
	p.expectText("h1", "120 passed, 0 failed, 0 skipped; 1 bound failed")
	p.expectText(".finding.bad", "study [delay=10ms]")
	p.expectText(".tile", "moved beyond chance1 of 30 figures")
	p.expectCount(".moved .card", 1)
	p.expectText(".printed", "study [delay=10ms, seed 1]: </pre>hello")
	p.expectCount(".chart img", 9)
	p.expect(`$$(".chart img").every(i => (i.loading = "eager", i.naturalWidth > 700))`, true)
	p.click(".trend summary")
	p.expectText(".trend table", "delay=<b>&40100%91.2% to 100%100%")
	p.get(`$("main").scrollTop = 0`)
	p.look(fmt.Sprint("experiment-", width))
}
