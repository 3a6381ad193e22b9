package result

import (
	"cmp"
	"fmt"
	"slices"
)

// ThinLog cuts a log to limit lines. It keeps the start, the end, and the lines
// around each of some times. A line with a Gap stands in each cut.
func ThinLog(lines []LogLine, limit int, around []Seconds) []LogLine {
	if len(lines) <= limit {
		return slices.Clone(lines)
	}
	const mostTimes = 25
	keep, room := make([]bool, len(lines)), limit-1
	take := func(from, to int) {
		for i := max(from, 0); i < min(to, len(lines)); i++ {
			if !keep[i] {
				keep[i], room = true, room-1
			}
		}
	}
	take(0, limit/4)
	for _, at := range around[:min(len(around), mostTimes)] {
		// Lines at the very time come before it.
		i, _ := slices.BinarySearchFunc(lines, at, func(l LogLine, at Seconds) int { return cmp.Or(cmp.Compare(l.At, at), -1) })
		each := limit / 2 / min(len(around), mostTimes)
		take(i-each*2/3, i+each/3)
		room--
	}
	take(len(lines)-room, len(lines))
	var kept []LogLine
	for i, l := range lines {
		if keep[i] {
			kept = append(kept, l)
			continue
		}
		if i == 0 || keep[i-1] {
			kept = append(kept, LogLine{At: l.At, Peer: l.Peer, Level: "info"})
		}
		gap := &kept[len(kept)-1]
		if gap.Gap += max(l.Gap, 1); gap.Peer != l.Peer {
			gap.Peer = ""
		}
		if i+1 == len(lines) || keep[i+1] {
			gap.Text = fmt.Sprintf("[lab] %d lines are left out here", gap.Gap)
		}
	}
	return kept
}
