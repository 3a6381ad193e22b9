package stats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
)

var fewSeeds = []int{5, 10, 20}

// expectRates measures how often something happens under each of fewSeeds, and holds that from least to most.
func expectRates(t *testing.T, name string, least, most float64, happens func(r *rand.Rand, seeds int) bool) {
	t.Helper()
	var line string
	for _, seeds := range fewSeeds {
		got := rateIn(2000, func(r *rand.Rand) bool { return happens(r, seeds) })
		if line += fmt.Sprintf("%5.1f%% ", 100*got); got < least || got > most {
			t.Errorf("%s, %d seeds: %.1f%%, want %g to %g%%", name, seeds, 100*got, 100*least, 100*most)
		}
	}
	t.Log(line, name)
}

func covers(e stats.Estimate, truth float64) bool {
	return e.Interval == nil || e.Interval[0] <= truth && truth <= e.Interval[1]
}

func beyondChance(c stats.Change) bool {
	_, beyond := c.Judge(1, false)
	return beyond
}

type metric struct {
	name string
	mean float64
	draw func(*rand.Rand) float64
}

var metrics = []metric{
	{"normal", 0, (*rand.Rand).NormFloat64},
	{"exponential", 1, (*rand.Rand).ExpFloat64},
	{"a delay and an exponential wait", 101, func(r *rand.Rand) float64 { return 100 + r.ExpFloat64() }},
	{"log-normal", math.Exp(0.5), func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) }},
	{"log-normal, downward", -math.Exp(0.5), func(r *rand.Rand) float64 { return -math.Exp(r.NormFloat64()) }},
	{"Pareto of index 3", 1.5, func(r *rand.Rand) float64 { return math.Exp(r.ExpFloat64() / 3) }},
	{"small counts", 0.5, func(r *rand.Rand) float64 { return distuv.Poisson{Lambda: 0.5, Src: r}.Rand() }},
}

func (m metric) values(r *rand.Rand, seeds int) []float64 {
	values := make([]float64, seeds)
	for i := range values {
		values[i] = m.draw(r)
	}
	return values
}

func TestIntervalsOfSkewedMeans(t *testing.T) {
	t.Parallel()
	for _, m := range metrics {
		expectRates(t, m.name, 0.92, 1, func(r *rand.Rand, seeds int) bool { return covers(mean(seeds, m.draw)(r), m.mean) })
	}
}

func TestIntervalsOfManySeedsCostLittle(t *testing.T) {
	e := stats.Sample{N: 200, StdDev: math.Sqrt(200)}.Estimate()
	if e.Interval[1] > 1.972*1.03 || e.Interval[0] != -e.Interval[1] {
		t.Errorf("got %v, and Student's is ±1.972", *e.Interval)
	}
	if e := stats.SampleOf([]float64{0, 0, 0, 0, 0}).Estimate(); e.Interval != nil {
		t.Errorf("seeds that agree have the interval %v", *e.Interval)
	}
}

func TestFalseAlarmsOfSkewedMeans(t *testing.T) {
	t.Parallel()
	for _, m := range metrics {
		expectRates(t, m.name, 0, 0.065, func(r *rand.Rand, seeds int) bool {
			return beyondChance(stats.MeanChange(stats.SampleOf(m.values(r, seeds)), stats.SampleOf(m.values(r, seeds))))
		})
	}
}

// A label has a share of about so many outcomes in each seed, and any two of a seed have the correlation given.
type label struct {
	share, correlation float64
	outcomes           int
}

func (l label) String() string {
	return fmt.Sprintf("%g%% of %d a seed, correlation %g", 100*l.share, l.outcomes, l.correlation)
}

func (l label) draw(r *rand.Rand, seeds int) stats.Share {
	counts := stats.Counts{make([]float64, seeds), make([]float64, seeds)}
	for seed := range seeds {
		p := l.share
		if l.correlation == 1 {
			p = distuv.Bernoulli{P: p, Src: r}.Rand()
		} else if weight := 1/l.correlation - 1; l.correlation > 0 {
			p = distuv.Beta{Alpha: p * weight, Beta: (1 - p) * weight, Src: r}.Rand()
		}
		for range l.outcomes - l.outcomes/3 + r.IntN(1+2*(l.outcomes/3)) {
			if r.Float64() < p {
				counts[0][seed]++
			} else {
				counts[1][seed]++
			}
		}
	}
	shares, _ := counts.Shares()
	return shares[0]
}

var labels = []label{
	{0, 0, 45}, {1, 0, 45}, {0.001, 0, 45}, {0.01, 0, 45}, {0.15, 0, 45}, {0.5, 0, 45}, {0.995, 0, 45},
	{0.01, 0, 1}, {0.15, 0, 1}, {0.5, 0, 1}, {0.15, 0, 3},
	{0.01, 0.1, 45}, {0.15, 0.1, 45}, {0.01, 0.3, 45}, {0.05, 0.3, 45}, {0.15, 0.3, 45}, {0.5, 0.3, 45}, {0.5, 1, 45},
}

func TestIntervalsOfRareAndClusteredShares(t *testing.T) {
	t.Parallel()
	for _, l := range labels {
		expectRates(t, l.String(), 0.92, 1, func(r *rand.Rand, seeds int) bool { return covers(l.draw(r, seeds).Estimate(), l.share) })
	}
}

func TestIntervalsOfPassRatesNearTheEnds(t *testing.T) {
	t.Parallel()
	for _, p := range []float64{0, 0.01, 0.03, 0.9, 0.99, 1} {
		expectRates(t, fmt.Sprint(p), 0.93, 1, func(r *rand.Rand, seeds int) bool { return covers(passRate(float64(seeds), p)(r), p) })
	}
}

// A label that fills a few seeds and is absent from the rest often misses a short sweep
// altogether. Only the limit on the share of seeds, which the report then adds, can cover it.
func TestIntervalsOfSharesThatFillWholeSeeds(t *testing.T) {
	t.Parallel()
	l := label{0.15, 1, 45}
	expectRates(t, l.String(), 0.92, 1, func(r *rand.Rand, seeds int) bool {
		s := l.draw(r, seeds)
		return covers(s.Estimate(), l.share) || s.Value == 0 && covers(stats.Rate(0, seeds), l.share)
	})
}

func TestFalseAlarmsOfShares(t *testing.T) {
	t.Parallel()
	for _, l := range append([]label{{0.15, 1, 45}}, labels...) {
		expectRates(t, l.String(), 0, 0.065, func(r *rand.Rand, seeds int) bool {
			return beyondChance(stats.ShareChange(l.draw(r, seeds), l.draw(r, seeds)))
		})
	}
	expectRates(t, "against 50 shorter seeds", 0, 0.065, func(r *rand.Rand, seeds int) bool {
		return beyondChance(stats.ShareChange(label{0.15, 0.3, 5}.draw(r, 50), label{0.15, 0.3, 45}.draw(r, seeds)))
	})
}

func TestAShareThatVanishesOrTakesAllIsFound(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]float64{{0.15, 0}, {0, 0.15}, {0.85, 1}} {
		expectRates(t, fmt.Sprint(c, " among 10 figures"), 0.9, 1, func(r *rand.Rand, seeds int) bool {
			_, beyond := stats.ShareChange(label{c[0], 0, 45}.draw(r, seeds), label{c[1], 0, 45}.draw(r, seeds)).Judge(10, false)
			return beyond
		})
	}
}

func TestAShareOfNoneIsAsSharpAsTheSeedsAllow(t *testing.T) {
	ten := func(a, b float64) []float64 { return slices.Repeat([]float64{a, b}, 5) }
	for _, c := range []struct {
		name        string
		counts      stats.Counts
		least, most float64
	}{
		{"one label", stats.Counts{ten(45, 45)}, 0.008, 0.05},
		{"labels that mix", stats.Counts{ten(20, 25), ten(25, 20)}, 0.008, 0.05},
		{"labels that fill whole seeds", stats.Counts{ten(45, 0), ten(0, 45)}, 0.25, 0.35},
		{"one outcome a seed", stats.Counts{ten(1, 1)}, 0.25, 0.35},
	} {
		_, never := c.counts.Shares()
		if got := *never.Estimate().Interval; got[0] != 0 || got[1] < c.least || got[1] > c.most {
			t.Errorf("%s: 0 has the interval %v", c.name, got)
		}
	}
}
