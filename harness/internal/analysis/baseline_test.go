package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/treadlab/treadlab/harness/internal/result"
)

var metricNames, labels = strings.Split("zyxwvutsrqp", ""), strings.Split("01234567", "")

// study is a sweep with eleven metrics of several shapes and a tally of eight labels. shift moves the first metric.
// The first rigged seeds all have one winner.
func study(r *rand.Rand, first, seeds int, shift float64, rigged int) *Histories {
	all, t := new(Histories), result.Test{Name: "study", Status: result.Passed, Metrics: map[string]result.Metric{}}
	for n := range seeds {
		kills, winner, winners := distuv.Poisson{Lambda: 12, Src: r}.Rand(), r.IntN(8), make([]int, 8)
		if n < rigged {
			winner = 3
		}
		winners[winner]++
		for i, v := range []float64{
			r.NormFloat64() + shift, r.NormFloat64(), kills, kills + float64(r.IntN(3)), r.ExpFloat64(), math.Exp(r.NormFloat64()), r.Float64(),
			float64(r.IntN(2)), float64(r.IntN(20) / 19), distuv.Poisson{Lambda: 0.5, Src: r}.Rand(), float64(r.IntN(100)),
		} {
			t.Metrics[metricNames[i]] = result.Metric{Value: v}
		}
		t.Index, t.Seed, t.Tallies = n, uint64(first+n), []result.Tally{{Name: "winner", Labels: labels, Counts: winners, Declared: true}}
		all.Add(&t)
	}
	return all
}

// withMetric is a passing test with a seed for each value.
func withMetric(realTime bool, values ...float64) *Histories {
	all := new(Histories)
	for i, v := range values {
		all.Add(&result.Test{Name: "t", Seed: uint64(i), Status: result.Passed, RealTime: realTime, Metrics: map[string]result.Metric{"m": {Value: v}}})
	}
	return all
}

func compare(now, before *Histories) *Comparison {
	return Compare(before, now, "old.json", new(Experiment))
}

func TestOtherSeedsAloneRarelyClaimAChange(t *testing.T) {
	t.Parallel()
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	sizes := [][2]int{{1, 1}, {2, 2}, {5, 5}, {10, 10}, {20, 20}}
	if !testing.Short() {
		sizes = append(sizes, [][2]int{{200, 200}, {200, 20}, {200, 5}, {200, 1}}...)
	}
	for _, seeds := range sizes {
		claims := 0
		for range runs {
			claims += min(compare(study(random, 1000, seeds[1], 0, 0), study(random, 0, seeds[0], 0, 0)).Moved, 1)
		}
		if t.Logf("%d seeds against %d: %.1f%%", seeds[1], seeds[0], 100.*float64(claims)/runs); claims > runs/10 {
			t.Errorf("%v seeds: %d of %d runs claim a change", seeds, claims, runs)
		}
	}
}

// A change to a game may send each seed another way, and yet move no figure.
func TestOtherSeedsInDisguiseRarelyClaimAChange(t *testing.T) {
	t.Parallel()
	const runs = 400
	random := rand.New(rand.NewPCG(1, 2))
	for _, seeds := range []int{10, 100} {
		claims := 0
		for range runs {
			claims += min(compare(study(random, 0, seeds, 0, 0), study(random, 0, seeds, 0, 0)).Moved, 1)
		}
		if t.Logf("%d seeds, paired: %.1f%%", seeds, 100.*float64(claims)/runs); claims > runs/10 {
			t.Errorf("%d seeds: %d of %d runs claim a change", seeds, claims, runs)
		}
	}
}

func TestWhatMovedComesFirstOnOneScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := compare(study(random, 1000, 200, 0.5, 0), study(random, 0, 100, 0, 0))
	if first := c.Metrics[0]; c.Moved != 1 || c.Compared != 19 || first.After.Name != "z" || !first.BeyondChance {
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
	c := compare(study(random, 1000, 200, 0, 50), study(random, 0, 200, 0, 0))
	if first := c.Shares[0]; c.Moved != 1 || first.Label != "3" || !first.BeyondChance {
		t.Errorf("%d moved, and the first share is %+v", c.Moved, first)
	}
}

func TestOneRunInRealTimeShowsNoChange(t *testing.T) {
	for realTime, moved := range map[bool]int{false: 1, true: 0} {
		if c := compare(withMetric(realTime, 61), withMetric(false, 60)); c.Moved != moved {
			t.Errorf("real time %v: %d moved", realTime, c.Moved)
		}
	}
}

// Three values leave one degree of freedom, where Student's t is tan(0.475π), or 12.706.
func TestTheMarginAtOneDegreeOfFreedom(t *testing.T) {
	c := compare(withMetric(false, 5), withMetric(false, 1, 3))
	if got, want := c.Metrics[0].Margin, math.Tan(0.475*math.Pi)*math.Sqrt(3); math.Abs(got-want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMetricStatistics(t *testing.T) {
	var hundred []float64
	for v := 100.0; v > 0; v-- {
		hundred = append(hundred, v)
	}
	for want, values := range map[string][]float64{
		"100 50.5 29.01 1 95 100 [4 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 1]": hundred,
		"4 2 1.41 1 4 4 [2 1 0 1]": {1, 4, 1, 2},
		"3 0.1 0 0.1 0.1 0.1 [3]":  {0.1, 0.1, 0.1},
	} {
		m := withMetric(false, values...).Sweep(nil).Metrics[0]
		if got := fmt.Sprint(m.Count, m.Mean, math.Round(100*m.StdDev)/100, m.Min, m.P95, m.Max, m.Histogram); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
