package lobby

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/game/internal/wire"
)

// noLink is the round trip between peers that cannot reach each other directly.
const noLink = -1

// maxMillis bounds a round trip, so that no sum of them can overflow.
const maxMillis = 60_000

// A Matrix has the round trips in milliseconds that each peer measured to each
// other: Millis[from][to].
type Matrix struct {
	IDs    []wire.PeerID
	Millis [][]int32
}

// link is the cost of the link between two peers: both must have it, and the
// worse measure counts.
func (m Matrix) link(a, b int) int32 {
	if m.Millis[a][b] == noLink || m.Millis[b][a] == noLink {
		return noLink
	}
	return max(m.Millis[a][b], m.Millis[b][a])
}

// paths gives the cost of the shortest path from one peer to each, over at most
// wire.MaxHops links, or noLink.
func (m Matrix) paths(from int) []int32 {
	best := slices.Repeat([]int32{noLink}, len(m.IDs))
	best[from] = 0
	for range wire.MaxHops {
		before := slices.Clone(best)
		for via, sofar := range before {
			for to := range best {
				if cost := m.link(via, to); sofar != noLink && cost != noLink && (best[to] == noLink || sofar+cost < best[to]) {
					best[to] = sofar + cost
				}
			}
		}
		if slices.Equal(before, best) {
			break
		}
	}
	return best
}

// Rank lists the peers that can reach everyone, by index, the best host first:
// the smallest worst path, then the smallest total, then the lowest id.
func (m Matrix) Rank() []int {
	var ranked []int
	worst, total := make([]int32, len(m.IDs)), make([]int32, len(m.IDs))
	for i := range m.IDs {
		paths := m.paths(i)
		if slices.Contains(paths, noLink) {
			continue
		}
		ranked, worst[i] = append(ranked, i), slices.Max(paths)
		for _, cost := range paths {
			total[i] += cost
		}
	}
	slices.SortFunc(ranked, func(a, b int) int {
		return cmp.Or(cmp.Compare(worst[a], worst[b]), cmp.Compare(total[a], total[b]), cmp.Compare(m.IDs[a], m.IDs[b]))
	})
	return ranked
}
