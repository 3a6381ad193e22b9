package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
)

// rate is how often something happens in seeded trials.
func rate(happens func(*rand.Rand) bool) float64 { return rateIn(4000, happens) }

func rateIn(trials int, happens func(*rand.Rand) bool) float64 {
	random, n := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		if happens(random) {
			n++
		}
	}
	return float64(n) / float64(trials)
}

func mean(seeds int, draw func(*rand.Rand) float64) func(*rand.Rand) stats.Estimate {
	return func(r *rand.Rand) stats.Estimate {
		values := make([]float64, seeds)
		for i := range values {
			values[i] = draw(r)
		}
		return stats.SampleOf(values).Estimate()
	}
}

func passRate(seeds, p float64) func(*rand.Rand) stats.Estimate {
	return func(r *rand.Rand) stats.Estimate {
		return stats.Rate(int(distuv.Binomial{N: seeds, P: p, Src: r}.Rand()), int(seeds))
	}
}

// tally has labels that are equally likely, but for a tilt toward the first. With a
// streak, that share of a seed's outcomes goes to one label, as to a player who is ahead.
type tally struct {
	seeds, labels, mostOutcomes int
	streak, tilt                float64
}

func (t tally) draw(r *rand.Rand) stats.Counts {
	counts := make(stats.Counts, t.labels)
	for i := range counts {
		counts[i] = make([]float64, t.seeds)
	}
	for seed := range t.seeds {
		ahead := r.IntN(t.labels)
		for range 1 + r.IntN(t.mostOutcomes) {
			switch u := r.Float64(); {
			case u < t.tilt:
				counts[0][seed]++
			case u < t.tilt+t.streak:
				counts[ahead][seed]++
			default:
				counts[r.IntN(t.labels)][seed]++
			}
		}
	}
	return counts
}

func (t tally) firstShare(r *rand.Rand) stats.Estimate {
	shares, _ := t.draw(r).Shares()
	return shares[0].Estimate()
}

func (t tally) uneven(r *rand.Rand) bool {
	p, canTell := t.draw(r).Evenness()
	return canTell && p < stats.Chance
}

func TestIntervalsCoverTheTrueValue(t *testing.T) {
	poisson := func(r *rand.Rand) float64 { return distuv.Poisson{Lambda: 3, Src: r}.Rand() }
	for _, c := range []struct {
		name     string
		truth    float64
		estimate func(*rand.Rand) stats.Estimate
	}{
		{"normal mean, 5 seeds", 0, mean(5, (*rand.Rand).NormFloat64)},
		{"normal mean, 200 seeds", 0, mean(200, (*rand.Rand).NormFloat64)},
		{"mean of counts, 20 seeds", 3, mean(20, poisson)},
		{"mean of waits, 100 seeds", 1, mean(100, (*rand.Rand).ExpFloat64)},
		{"pass rate of 50%, 20 seeds", 0.5, passRate(20, 0.5)},
		{"pass rate of 90%, 100 seeds", 0.9, passRate(100, 0.9)},
		{"pass rate of 97%, 200 seeds", 0.97, passRate(200, 0.97)},
		{"one winner of 8, 200 seeds", 1. / 8, tally{200, 8, 1, 0, 0}.firstShare},
		{"one winner of 2, 50 seeds", 1. / 2, tally{50, 2, 1, 0, 0}.firstShare},
		{"many outcomes, 30 seeds", 1. / 4, tally{30, 4, 40, 0, 0}.firstShare},
		{"many outcomes in streaks, 50 seeds", 1. / 4, tally{50, 4, 40, 0.6, 0}.firstShare},
	} {
		covered := rate(func(r *rand.Rand) bool {
			e := c.estimate(r)
			return e.Interval[0] <= c.truth && c.truth <= e.Interval[1]
		})
		if t.Logf("%.1f%% %s", 100*covered, c.name); covered < 0.93 || covered > 0.99 {
			t.Errorf("%s: the interval covers the true value %.1f%% of the time", c.name, 100*covered)
		}
	}
}

func TestEvennessBlamesFewFairGamesAndMostUnfairOnes(t *testing.T) {
	for _, fair := range []tally{{200, 8, 1, 0, 0}, {40, 2, 1, 0, 0}, {30, 4, 40, 0, 0}, {50, 4, 40, 0.6, 0}} {
		if blamed := rate(fair.uneven); blamed < 0.025 || blamed > 0.065 {
			t.Errorf("%+v: uneven %.1f%% of the time", fair, 100*blamed)
		} else {
			t.Logf("%.1f%% %+v", 100*blamed, fair)
		}
	}
	// One seat of eight wins a quarter of the matches.
	if caught := rate(tally{200, 8, 1, 0, 1. / 7}.uneven); caught < 0.9 {
		t.Errorf("an unfair seat is caught %.1f%% of the time", 100*caught)
	} else {
		t.Logf("%.1f%% with an unfair seat", 100*caught)
	}
}

// With one outcome to a seed this is Pearson's test: 60 heads in 100 give a chi-square of 4.
func TestEvennessOfACoin(t *testing.T) {
	heads, tails := slices.Repeat([]float64{1, 1, 1, 0, 0}, 20), slices.Repeat([]float64{0, 0, 0, 1, 1}, 20)
	if p, _ := (stats.Counts{heads, tails}).Evenness(); math.Abs(p-math.Erfc(math.Sqrt2)) > 1e-9 {
		t.Errorf("p is %v", p)
	}
}

func TestSeedsWithNoSpread(t *testing.T) {
	for _, c := range []struct {
		seeds           int
		sameSeeds, want bool
	}{{1, true, true}, {1, false, false}, {3, false, false}, {10, false, true}} {
		change := stats.MeanChange(stats.Sample{N: c.seeds, Mean: 1}, stats.Sample{N: c.seeds, Mean: 2})
		if _, beyond := change.Judge(1, c.sameSeeds); beyond != c.want {
			t.Errorf("%+v: got %v", c, beyond)
		}
	}
}
