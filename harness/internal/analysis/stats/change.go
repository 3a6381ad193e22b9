package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

// A Change is how a figure differs between two sets of seeds.
type Change struct {
	Delta float64
	// stdErr is 0 if the seeds show no spread.
	stdErr float64
	// skew is that of Delta. It is 0 when both sides have as many seeds.
	skew  float64
	seeds [2]int
}

// MeanChange pools the spread, since a side with few seeds cannot tell its own.
func MeanChange(before, after Sample) Change {
	c := Change{Delta: after.Mean - before.Mean, seeds: [2]int{before.N, after.N}}
	if a, b := float64(before.N), float64(after.N); a+b > 2 {
		variance := ((a-1)*before.StdDev*before.StdDev + (b-1)*after.StdDev*after.StdDev) / (a + b - 2)
		c.spread(variance, (a*before.Skew+b*after.Skew)/(a+b), a, b)
	}
	return c
}

// PairedChange takes a figure under the same seeds before and after. What a seed brings to
// both sides, such as its map, then cancels out.
func PairedChange(before, after []float64) Change {
	differences := SampleOf(floats.SubTo(make([]float64, len(after)), after, before))
	// Like one seed against many, this has one degree of freedom fewer than it has seeds.
	return Change{Delta: differences.Mean, stdErr: stat.StdErr(differences.StdDev, float64(differences.N)), seeds: [2]int{differences.N, 1}}
}

// ShareChange pools the shares and their design effects, since a side at 0 or 100% cannot tell its own.
func ShareChange(before, after Share) Change {
	c := Change{Delta: after.Value - before.Value, seeds: [2]int{before.Seeds, after.Seeds}}
	if before.Seeds+after.Seeds <= 2 {
		return c
	}
	pooled := before.plus(after.spread)
	effective := func(s Share) float64 {
		if pooled.independent == 0 {
			return s.outcomes / s.size // for all that the seeds show, each goes wholly one way
		}
		effect, size := pooled.effect(max(before.prior, after.prior)), (before.size*before.independent+after.size*after.independent)/pooled.independent
		if effect > 1 && s.size > size { // the same correlation costs larger seeds more
			effect = max(effect, min(1+(effect-1)*(s.size-1)/(size-1), s.size))
		}
		return s.outcomes / effect
	}
	a, b := effective(before), effective(after)
	if p := (a*before.Value + b*after.Value) / (a + b); p > 0 && p < 1 {
		c.spread(p*(1-p), (1-2*p)/math.Sqrt(p*(1-p)), a, b)
	}
	return c
}

// spread takes the variance and skew of one outcome, and how many outcomes each side has.
func (c *Change) spread(variance, skew, a, b float64) {
	c.stdErr, c.skew = math.Sqrt(variance*(1/a+1/b)), skew*(1/(b*b)-1/(a*a))/math.Pow(1/a+1/b, 1.5)
}

// Risky reports whether chance might pass for this change, so that it counts as a comparison.
func (c Change) Risky() bool { return c.seeds[0]+c.seeds[1] > 2 && (c.stdErr > 0 || c.Delta != 0) }

// Judge holds the change against chance, as one of so many comparisons. By
// Bonferroni's rule, chance passes the margin of any of them with the probability
// Chance at most. Seeds with no spread give a margin of 0.
func (c Change) Judge(comparisons int, sameSeeds bool) (margin float64, beyond bool) {
	chance, all := Chance/float64(max(comparisons, 1)), float64(c.seeds[0]+c.seeds[1])
	if c.stdErr > 0 {
		// A few seeds of a figure with a long tail stray further than t allows. This is Cornish and Fisher's first term.
		z := normal(chance)
		margin = (student(all-2, chance) + math.Abs(c.skew)*(z*z-1)/6) * c.stdErr
		return margin, math.Abs(c.Delta) > margin
	}
	// Each side has one value. A few seeds often fall apart that neatly by themselves.
	neat := 2 * math.Exp(-combin.LogGeneralizedBinomial(all, float64(c.seeds[0])))
	return 0, c.Delta != 0 && (sameSeeds || neat <= chance)
}
