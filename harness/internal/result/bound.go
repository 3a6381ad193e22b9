package result

import (
	"fmt"
	"math"
	"slices"
)

// BoundKind says what a bound is on.
type BoundKind string

// The kinds of bound. The first two are on a metric, and the others on a tally.
const (
	MeanBound  BoundKind = "mean"
	P95Bound   BoundKind = "p95"
	ShareBound BoundKind = "share"
	// EvenBound has the least p that passes as its Min.
	EvenBound BoundKind = "even"
)

// BoundKey is what a bound is on.
type BoundKey struct {
	Kind  BoundKind `json:"kind"`
	Name  string    `json:"name"`
	Label string    `json:"label,omitempty"`
}

// A Bound is something that must hold over all the seeds of a sweep.
type Bound struct {
	BoundKey
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Line is where the script states it.
	Line int `json:"line"`
}

func (k BoundKey) String() string {
	switch k.Kind {
	case ShareBound:
		return fmt.Sprintf("the share of %q in %q", k.Label, k.Name)
	case EvenBound:
		return fmt.Sprintf("the evenness of %q", k.Name)
	}
	return fmt.Sprintf("the %s of %q", k.Kind, k.Name)
}

// Check says what is wrong with a bound that could not be judged.
func (b Bound) Check() error {
	low, high := b.Limits()
	switch {
	case !slices.Contains([]BoundKind{MeanBound, P95Bound, ShareBound, EvenBound}, b.Kind):
		return fmt.Errorf("there is no bound of the kind %q", b.Kind)
	case b.Min == nil && b.Max == nil:
		return fmt.Errorf("the bound on %v needs a min or a max", b.BoundKey)
	case low > high:
		return fmt.Errorf("the bound on %v has its min above its max", b.BoundKey)
	}
	return nil
}

// Limits gives an infinity for a limit that is not set.
func (b Bound) Limits() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if b.Min != nil {
		low = *b.Min
	}
	if b.Max != nil {
		high = *b.Max
	}
	return low, high
}

// SameLimits reports whether two bounds allow the same values.
func (b Bound) SameLimits(other Bound) bool {
	low, high := b.Limits()
	otherLow, otherHigh := other.Limits()
	return low == otherLow && high == otherHigh
}
