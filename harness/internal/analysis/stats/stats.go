// Package stats says how far the figures of a sweep can be trusted. Seeds are
// independent of one another, but the outcomes within one seed are not.
package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Chance is how often an interval may miss, or chance may pass for a difference.
const Chance = 0.05

// An Estimate is a figure with its 95% confidence interval. One seed gives no interval.
type Estimate struct {
	Value    float64     `json:"value"`
	Interval *[2]float64 `json:"interval,omitempty"`
}

// student is the t that chance passes, in either direction, with the probability given.
func student(degrees, chance float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: degrees}.Quantile(1 - chance/2)
}

func normal(chance float64) float64 { return distuv.UnitNormal.Quantile(1 - chance/2) }

// A Sample is one number from each of N seeds.
type Sample struct {
	N                  int
	Mean, StdDev, Skew float64
}

// SampleOf needs a value at least.
func SampleOf(values []float64) Sample {
	least, most := floats.Min(values), floats.Max(values)
	if least == most {
		return Sample{N: len(values), Mean: least}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	s := Sample{N: len(values), Mean: min(max(mean, least), most), StdDev: deviation} // rounding must not carry it outside
	if s.N > 2 && deviation > 0 {
		s.Skew = stat.Skew(values, nil)
	}
	return s
}

// Estimate gives the mean, with Student's interval widened for a long tail by Cornish and
// Fisher's first term. The seeds that miss a tail also understate the skew, so each side
// allows for more than they show. Seeds that all agree give no scale, and so no interval.
func (s Sample) Estimate() Estimate {
	e := Estimate{Value: s.Mean}
	if n := float64(s.N); s.StdDev > 0 {
		t, unseen := student(n-1, Chance), 2*math.Sqrt(6/n) // two standard errors of a skew
		margin := func(skew float64) float64 {
			// The term is a series in t, which the t of under 5 seeds would carry too far.
			capped := min(t, student(4, Chance))
			return (t + max(2*skew+unseen, 0)*(2*capped*capped+1)/(6*math.Sqrt(n))) * stat.StdErr(s.StdDev, n)
		}
		e.Interval = &[2]float64{s.Mean - margin(-s.Skew), s.Mean + margin(s.Skew)}
	}
	return e
}

// Rate gives the share of some independent runs, with Wilson's interval.
func Rate(hits, runs int) Estimate {
	p := float64(hits) / float64(runs)
	return Estimate{p, wilson(p, float64(runs), normal(Chance))}
}

// wilson's interval stops short of 0 or 1 if only a few outcomes went one way. That end is then the exact one.
func wilson(p, n, z float64) *[2]float64 {
	pull := z * z / n
	middle, margin := (p+pull/2)/(1+pull), z*math.Sqrt((p*(1-p)+pull/4)/n)/(1+pull)
	lower := func(end, p float64) float64 {
		if hits := p * n; hits > 0 && hits < min(3.5, n/2) {
			end = min(end, distuv.Beta{Alpha: hits, Beta: n - hits + 1}.Quantile(Chance))
		}
		return max(min(end, p), 0)
	}
	return &[2]float64{lower(middle-margin, p), max(1-lower(1-middle-margin, 1-p), p)}
}

// RoundStep is the least of 1, 2, 5, 10 and so on, or of their tenths and so on, that is not below least.
func RoundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= least {
			return times * power
		}
	}
	return 10 * power
}
