package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/suggest"
)

const (
	maxTallies = 50
	maxBounds  = 1000
)

// checkName refuses what JSON would change, since two names could then become one.
func checkName(what, name string) error {
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) {
		return fmt.Errorf("%s must be 1 to %d bytes of UTF-8, not %q", what, maxNameBytes, result.Clip(name, 40))
	}
	return nil
}

func (r *Recorder) tally(name string) (*result.Tally, error) {
	if i := slices.IndexFunc(r.result.Tallies, func(t result.Tally) bool { return t.Name == name }); i >= 0 {
		return &r.result.Tallies[i], nil
	}
	if len(r.result.Tallies) == maxTallies {
		return nil, fmt.Errorf("a test may have %d tallies at most", maxTallies)
	}
	if err := checkName("a tally's name", name); err != nil {
		return nil, err
	}
	r.result.Tallies = append(r.result.Tallies, result.Tally{Name: name, Labels: []string{}, Counts: []int{}})
	return &r.result.Tallies[len(r.result.Tallies)-1], nil
}

// placeOf finds a label, and adds it if the tally can take it.
func placeOf(t *result.Tally, label string) (int, error) {
	switch i := slices.Index(t.Labels, label); {
	case i >= 0:
		return i, nil
	case t.Declared:
		return 0, undeclared(t, label)
	case len(t.Labels) == result.MaxLabels:
		return 0, fmt.Errorf("the tally %q may have %d labels at most; lab:metric or lab:row suits a figure", t.Name, result.MaxLabels)
	}
	if err := checkName("a label", label); err != nil {
		return 0, err
	}
	t.Labels, t.Counts = append(t.Labels, label), append(t.Counts, 0)
	return len(t.Labels) - 1, nil
}

func undeclared(t *result.Tally, label string) error {
	var quoted []string
	for _, l := range t.Labels {
		quoted = append(quoted, strconv.Quote(l))
	}
	label = strconv.Quote(result.Clip(label, maxNameBytes))
	return fmt.Errorf("%s is not among the labels of the tally %q%s", label, t.Name, suggest.Hint(label, quoted))
}

// Tally counts an outcome.
func (r *Recorder) Tally(name, label string) error {
	t, err := r.tally(name)
	if err != nil {
		return err
	}
	i, err := placeOf(t, label)
	if err == nil {
		t.Counts[i]++
	}
	return err
}

// Labels gives a tally's labels, if they were declared, after declaring any that are given.
func (r *Recorder) Labels(name string, labels []string) ([]string, error) {
	t, err := r.tally(name)
	switch {
	case err != nil, labels == nil && !t.Declared:
		return nil, err
	case labels == nil, t.Declared && slices.Equal(labels, t.Labels):
		return t.Labels, nil
	case t.Declared:
		return nil, fmt.Errorf("the tally %q was given other labels before", name)
	case len(labels) < 2:
		return nil, fmt.Errorf("the tally %q needs two labels at least", name)
	}
	declared := result.Tally{Name: name}
	for n, label := range labels {
		if i, err := placeOf(&declared, label); err != nil {
			return nil, err
		} else if i != n {
			return nil, fmt.Errorf("the labels of the tally %q have %q twice", name, label)
		}
	}
	declared.Declared = true
	for n, label := range t.Labels {
		i, err := placeOf(&declared, label)
		if err != nil {
			return nil, err
		}
		declared.Counts[i] = t.Counts[n]
	}
	*t = declared
	return labels, nil
}

// Bound states a bound on the sweep. It may be stated again, with the same limits.
func (r *Recorder) Bound(b result.Bound) error {
	if i := slices.IndexFunc(r.result.Bounds, func(other result.Bound) bool { return other.BoundKey == b.BoundKey }); i >= 0 {
		if first := r.result.Bounds[i]; !first.SameLimits(b) {
			return fmt.Errorf("line %d gave %v other limits", first.Line, b.BoundKey)
		}
		return nil
	}
	if len(r.result.Bounds) == maxBounds {
		return fmt.Errorf("a test may have %d bounds on a sweep at most", maxBounds)
	}
	err := cmp.Or(checkName("a name", b.Name), b.Check())
	if err == nil && b.Kind == result.ShareBound {
		err = r.checkLabel(b.Name, b.Label)
	}
	if err == nil {
		r.result.Bounds = append(r.result.Bounds, b)
	}
	return err
}

func (r *Recorder) checkLabel(name, label string) error {
	t, err := r.tally(name)
	if err == nil && t.Declared && !slices.Contains(t.Labels, label) {
		return undeclared(t, label)
	}
	return cmp.Or(err, checkName("a label", label))
}
