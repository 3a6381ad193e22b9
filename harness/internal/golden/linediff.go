package golden

import (
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// lineChanges pairs up what is left between the lines that both versions have,
// so that a list that scrolled by one shows one line gone and one new.
func lineChanges(was, now []string) []result.TextChange {
	// common[i][j] is the longest run of lines shared by was[i:] and now[j:].
	common := make([][]int, len(was)+1)
	common[len(was)] = make([]int, len(now)+1)
	for i := len(was) - 1; i >= 0; i-- {
		common[i] = make([]int, len(now)+1)
		for j := len(now) - 1; j >= 0; j-- {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if was[i] == now[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	var changes []result.TextChange
	var gone, added []string
	for i, j := 0, 0; i < len(was) || j < len(now); {
		switch {
		case i < len(was) && j < len(now) && was[i] == now[j]:
			changes, gone, added = append(changes, pairUp(gone, added)...), nil, nil
			i, j = i+1, j+1
		case i < len(was) && common[i+1][j] == common[i][j]:
			gone, i = append(gone, was[i]), i+1
		default:
			added, j = append(added, now[j]), j+1
		}
	}
	return append(changes, pairUp(gone, added)...)
}

// pairUp matches the lines that went with those that came in their place, so that the
// most words agree. Up to three lines count as one, since text may have been wrapped.
func pairUp(was, now []string) (changes []result.TextChange) {
	most := 3
	if len(was)*len(now) > 1000 {
		most = 1
	}
	// best[i][j] says how many of was[i:] and now[j:] the first pair takes, and what all their pairs cost.
	type pair struct{ was, now, cost int }
	best := make([][]pair, len(was)+1)
	for i := len(was); i >= 0; i-- {
		best[i] = make([]pair, len(now)+1)
		for j := len(now); j >= 0; j-- {
			for a := range min(most, len(was)-i) + 1 {
				for b := range min(most, len(now)-j) + 1 {
					if a*b == 0 && a+b != 1 {
						continue
					}
					cost := best[i+a][j+b].cost + 10*unsharedWords(was[i:i+a], now[j:j+b]) + 6*max(a+b-2, 0) + 1
					if best[i][j].cost == 0 || cost <= best[i][j].cost {
						best[i][j] = pair{a, b, cost}
					}
				}
			}
		}
	}
	for i, j := 0, 0; i < len(was) || j < len(now); {
		p := best[i][j]
		a, b := strings.Join(was[i:i+p.was], " "), strings.Join(now[j:j+p.now], " ")
		if i, j = i+p.was, j+p.now; a == b {
			changes = append(changes, result.TextChange{Was: a, Now: b, Moved: "wraps differently"})
		} else {
			changes = append(changes, changedPhrases(a, b)...)
		}
	}
	return changes
}

func unsharedWords(a, b []string) (n int) {
	surplus := map[string]int{}
	for side, lines := range [][]string{a, b} {
		for word := range strings.FieldsSeq(strings.Join(lines, " ")) {
			surplus[word] += 2*side - 1
		}
	}
	for _, count := range surplus {
		n += max(count, -count)
	}
	return n
}

// joinMoves turns a line that is gone from one place, and new in another, into one that moved.
func joinMoves(panels []result.PanelChange) {
	for i := range panels {
		for j := range panels[i].Text {
			to := &panels[i].Text[j]
			for _, from := range panels {
				k := slices.Index(from.Text, result.TextChange{Was: to.Now})
				if to.Was != "" || to.Now == "" || k < 0 {
					continue
				}
				from.Text[k], to.Was, to.Moved = result.TextChange{}, to.Now, "moved from "+from.Name
				if from.Name == panels[i].Name {
					to.Moved = "moved to another line"
				}
			}
		}
	}
	for i, p := range panels {
		panels[i].Text = slices.DeleteFunc(p.Text, func(t result.TextChange) bool { return t == result.TextChange{} })
	}
}

// changedPhrases cuts a long row of figures down to those that changed, each
// with the word on either side. Any other line stays whole.
func changedPhrases(was, now string) (phrases []result.TextChange) {
	const long = 60
	a, b := strings.Split(was, " "), strings.Split(now, " ")
	if len(was) < long || len(a) != len(b) {
		return []result.TextChange{{Was: was, Now: now}}
	}
	nearChange := func(i int) bool {
		from, to := max(i-1, 0), min(i+2, len(a))
		return i < len(a) && !slices.Equal(a[from:to], b[from:to])
	}
	for from := 0; from < len(a); from++ {
		to := from
		for nearChange(to) {
			to++
		}
		if to > from {
			phrases = append(phrases, result.TextChange{Was: strings.Join(a[from:to], " "), Now: strings.Join(b[from:to], " ")})
		}
		from = to
	}
	return phrases
}

// textChanges lists the panels whose text differs, or that only one side has.
func textChanges(was, now frameText) []result.PanelChange {
	var changes []result.PanelChange
	for i, p := range slices.Concat(now, was) {
		if i >= len(now) && now.index(p.name) >= 0 {
			continue
		}
		if text := lineChanges(was.linesOf(p.name), now.linesOf(p.name)); len(text) > 0 {
			changes = append(changes, result.PanelChange{Name: p.name, Text: text})
		}
	}
	joinMoves(changes)
	return slices.DeleteFunc(changes, func(p result.PanelChange) bool { return len(p.Text) == 0 })
}
