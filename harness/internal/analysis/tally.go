package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const otherLabels = "(other labels)"

// TallyStats is one tally of one test over all its seeds.
type TallyStats struct {
	Case
	Name string `json:"name"`
	// Outcomes is the sum of all counts, and Seeds counts the seeds that had any.
	Outcomes int          `json:"outcomes"`
	Seeds    int          `json:"seeds"`
	Declared bool         `json:"declared,omitempty"`
	Labels   []LabelShare `json:"labels"`
	// P is how often labels that are equally likely come out this uneven. Too few outcomes give none.
	P       *float64 `json:"p,omitempty"`
	Uneven  bool     `json:"uneven"`
	Verdict string   `json:"verdict"`
	// Unseen says how many seeds may yet have a label that none of these had.
	Unseen  string `json:"unseen,omitempty"`
	Picture string `json:"picture,omitempty"`

	of *history
}

// LabelShare is one label's part of the outcomes, from 0 to 1.
type LabelShare struct {
	Label string         `json:"label"`
	Count int            `json:"count"`
	Share stats.Estimate `json:"share"`
	// Before is its share in the baseline.
	Before *stats.Estimate `json:"before,omitempty"`
}

// tallyHistory keeps each seed's counts apart, since how they vary decides the intervals.
type tallyHistory struct {
	name     string
	declared bool
	labels   []string
	counts   stats.Counts
}

func (h *history) tally(name string) *tallyHistory {
	return find(h.tallies, func(t *tallyHistory) bool { return t.name == name })
}

// find gives the first item that matches, or the zero one.
func find[T any](list []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return found
}

func (h *history) addTallies(t *result.Test) {
	for _, tally := range t.Tallies {
		all := h.tally(tally.Name)
		if all == nil {
			all = &tallyHistory{name: tally.Name}
			h.tallies = append(h.tallies, all)
		}
		all.add(tally)
	}
}

func (t *tallyHistory) add(seed result.Tally) {
	t.declared = t.declared || seed.Declared
	counts := make([]float64, result.MaxLabels+1)
	for i, label := range seed.Labels {
		counts[t.place(label)] += float64(seed.Counts[i])
	}
	if floats.Sum(counts) > 0 {
		for i := range t.counts {
			t.counts[i] = append(t.counts[i], counts[i])
		}
	}
}

func (t *tallyHistory) place(label string) int {
	if i := slices.Index(t.labels, label); i >= 0 {
		return i
	}
	if len(t.labels) == result.MaxLabels {
		label = otherLabels
	}
	if len(t.labels) <= result.MaxLabels {
		t.labels, t.counts = append(t.labels, label), append(t.counts, make([]float64, t.counts.Seeds()))
	}
	return len(t.labels) - 1
}

func (t *tallyHistory) stats(h *history) TallyStats {
	s := TallyStats{Case: h.asCase(), Name: t.name, Seeds: t.counts.Seeds(), Declared: t.declared, Labels: []LabelShare{}, of: h}
	shares, _ := t.counts.Shares()
	for i, label := range t.counts {
		count, share := int(floats.Sum(label)), shares[i]
		s.Labels, s.Outcomes = append(s.Labels, LabelShare{Label: t.labels[i], Count: count, Share: share.Estimate()}), s.Outcomes+count
	}
	if !t.declared {
		slices.SortStableFunc(s.Labels, func(a, b LabelShare) int { return cmp.Compare(b.Count, a.Count) })
	}
	p, canTell := t.counts.Evenness()
	switch {
	case s.Outcomes == 0:
		s.Verdict = "it had no outcomes"
	case len(s.Labels) == 1:
		s.Verdict = "only one label occurred"
	case !canTell:
		s.Verdict = fmt.Sprintf("%s of %s cannot tell whether the shares differ", result.Count(s.Outcomes, "outcome"), result.Count(s.Seeds, "seed"))
	case p < stats.Chance:
		s.P, s.Uneven, s.Verdict = &p, true, "the shares differ beyond chance ("+pValue(p)+")"
	default:
		s.P, s.Verdict = &p, "the shares do not differ beyond chance ("+pValue(p)+")"
	}
	s.Unseen = s.unseenText()
	return s
}

// shares gives that of any label, even one which never occurred.
func (t *tallyHistory) shares() func(label string) stats.Share {
	all, never := t.counts.Shares()
	return func(label string) stats.Share {
		if i := slices.Index(t.labels, label); i >= 0 {
			return all[i]
		}
		return never
	}
}

// knows reports whether the label's count is known. Past MaxLabels, it may be among the other labels.
func (t *tallyHistory) knows(label string) bool {
	return len(t.labels) <= result.MaxLabels || slices.Contains(t.labels[:result.MaxLabels], label)
}

func (s *TallyStats) addBaseline(before *history) {
	was, now := before.tally(s.Name), s.of.tally(s.Name)
	if was == nil || was.counts.Seeds() == 0 {
		return
	}
	shareBefore, shareNow := was.shares(), now.shares()
	for _, label := range was.labels {
		if s.label(label) == nil && s.Outcomes > 0 && was.knows(label) && now.knows(label) {
			s.Labels = append(s.Labels, LabelShare{Label: label, Share: shareNow(label).Estimate()})
		}
	}
	for i, l := range s.Labels {
		if was.knows(l.Label) && now.knows(l.Label) {
			s.Labels[i].Before = new(shareBefore(l.Label).Estimate())
		}
	}
	s.Unseen = s.unseenText()
}

// unseenText is for a tally with a share of 0 or 100%. Its interval counts outcomes, and cannot allow for a label that fills a few whole seeds.
func (s *TallyStats) unseenText() string {
	if s.Seeds < 2 || s.Outcomes == s.Seeds || len(s.Labels) > 1 && !slices.ContainsFunc(s.Labels, func(l LabelShare) bool { return l.Count == 0 }) {
		return ""
	}
	return fmt.Sprintf("a label that none of these seeds had may still come in up to %s of seeds", ShareText(stats.Rate(0, s.Seeds).Interval[1]))
}

func (s *TallyStats) label(name string) *LabelShare {
	if i := slices.IndexFunc(s.Labels, func(l LabelShare) bool { return l.Label == name }); i >= 0 {
		return &s.Labels[i]
	}
	return nil
}
