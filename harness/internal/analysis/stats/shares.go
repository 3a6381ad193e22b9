package stats

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Counts holds, for each label, how often it occurred in each seed. Every seed has an outcome at least.
type Counts [][]float64

// Seeds is how many there are.
func (c Counts) Seeds() int {
	if len(c) == 0 {
		return 0
	}
	return len(c[0])
}

func (c Counts) totals() []float64 {
	totals := make([]float64, c.Seeds())
	for _, label := range c {
		floats.Add(totals, label)
	}
	return totals
}

// assumedCorrelation is that between the outcomes of a seed, where a tally has nothing to show it.
const assumedCorrelation = 0.1

// A spread is the variance of a count, as the seeds show it and as independent outcomes would have it.
type spread struct{ seen, independent float64 }

func (s spread) plus(other spread) spread {
	return spread{s.seen + other.seen, s.independent + other.independent}
}

// effect is the design effect: how many outcomes tell as much as an independent one. A
// label that seldom occurs cannot show its own, so the prior counts as one more occurrence.
func (s spread) effect(prior float64) float64 {
	effect := (s.seen + prior) / (s.independent + 1)
	if s.independent > 0 {
		return max(effect, s.seen/s.independent)
	}
	return effect
}

// A Share is one label's part of all the outcomes of some seeds.
type Share struct {
	Value float64
	Seeds int
	// size is the mean, over the outcomes, of how many their seed has.
	outcomes, size float64
	// prior is the design effect to expect of a label that cannot show its own.
	prior float64
	spread
}

// Shares gives each label's share, and that of a label which never occurred.
// Their precision comes from how much they vary between seeds.
func (c Counts) Shares() (labels []Share, never Share) {
	labels = make([]Share, len(c))
	if c.Seeds() == 0 {
		return labels, never
	}
	totals, seeds := c.totals(), float64(c.Seeds())
	all, residuals := floats.Sum(totals), make([]float64, len(totals))
	never = Share{Seeds: c.Seeds(), outcomes: all, size: floats.Dot(totals, totals) / all}
	var pooled spread
	for i, label := range c {
		p := floats.Sum(label) / all
		labels[i], labels[i].Value = never, p
		if floats.AddScaledTo(residuals, label, -p, totals); seeds > 1 {
			// A seed's residual is small by as much as it pulls p toward itself.
			for seed, r := range residuals {
				labels[i].seen += r * r / (1 - totals[seed]/all)
			}
			labels[i].independent = all * p * (1 - p)
		}
		pooled = pooled.plus(labels[i].spread)
	}
	never.prior = 1 + assumedCorrelation*(never.size-1)
	if pooled.independent > 0 {
		never.prior = max(never.prior, pooled.seen/pooled.independent)
	}
	for i := range labels {
		labels[i].prior = never.prior
	}
	return labels, never
}

// Estimate gives Wilson's interval for as many independent outcomes as would tell as much.
func (s Share) Estimate() Estimate {
	e := Estimate{Value: s.Value}
	if s.Seeds > 1 {
		z, effect := normal(Chance), s.effect(s.prior)
		if s.independent > 0 && s.size > 1 {
			// The effect is an estimate, and a low one if the label comes in bursts and the seeds had few of them.
			bursts := s.independent / effect
			z, effect = student(float64(s.Seeds-1), Chance), max(effect, min(effect+8*(effect-1)/(bursts+1), s.size))
		}
		e.Interval = wilson(s.Value, s.outcomes/effect, z)
	}
	return e
}

// EvenSeeds is the fewest seeds whose shares Evenness will judge.
const EvenSeeds = 10

// Evenness gives the probability that labels which are equally likely would
// come out this uneven. It cannot tell from one label, from under EvenSeeds
// seeds, or from fewer outcomes than labels.
//
// This is Pearson's test with its scale and degrees of freedom estimated from
// the seeds, in the manner of Rao and Scott.
func (c Counts) Evenness() (p float64, canTell bool) {
	totals, labels := c.totals(), float64(len(c))
	if labels < 2 || c.Seeds() < EvenSeeds || floats.Sum(totals) < labels {
		return 0, false
	}
	// A seed's excess is its counts less an even split of them.
	excess, lengths := make([][]float64, len(c)), make([]float64, c.Seeds())
	var observed, products float64
	for i, label := range c {
		excess[i] = floats.AddScaledTo(make([]float64, len(label)), label, -1/labels, totals)
		sum := floats.Sum(excess[i])
		observed += sum * sum
		for seed, d := range excess[i] {
			lengths[seed] += d * d
		}
	}
	for _, a := range excess {
		for _, b := range excess {
			dot := floats.Dot(a, b)
			products += dot * dot
		}
	}
	// By chance alone, observed has the mean expected and the variance 2 * between.
	expected, between := floats.Sum(lengths), products-floats.Dot(lengths, lengths)
	if expected < 1e-9 {
		return 1, true
	}
	degrees := labels - 1
	if between > 0 {
		degrees = min(degrees, expected*expected/between)
	}
	return distuv.ChiSquared{K: degrees}.Survival(degrees * observed / expected), true
}
