package lobby

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/wire"
)

// rankByForce tries every path from every peer.
func rankByForce(m Matrix) (ranked []int) {
	var scores [][]int
	for host, id := range m.IDs {
		best := map[int]int{}
		var walk func(path []int, cost int)
		walk = func(path []int, cost int) {
			at := path[len(path)-1]
			if old, seen := best[at]; !seen || cost < old {
				best[at] = cost
			}
			for to := range m.IDs {
				there, back := m.Millis[at][to], m.Millis[to][at]
				if len(path) <= wire.MaxHops && !slices.Contains(path, to) && there >= 0 && back >= 0 {
					walk(append(path, to), cost+int(max(there, back)))
				}
			}
		}
		walk([]int{host}, 0)
		worst, total := 0, 0
		for _, cost := range best {
			worst, total = max(worst, cost), total+cost
		}
		if len(best) == len(m.IDs) {
			scores = append(scores, []int{worst, total, int(id), host})
		}
	}
	slices.SortFunc(scores, slices.Compare)
	for _, score := range scores {
		ranked = append(ranked, score[3])
	}
	return ranked
}

func TestTheElectionAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var nobody, some, all int
	for round := range 3000 {
		// A few are long thin chains, where the limit on hops decides.
		n, missing, chain := 1+random.IntN(6), random.IntN(50), round%10 == 0
		if chain {
			n, missing = 9+random.IntN(8), 85
		}
		var m Matrix
		for from, id := range random.Perm(n) {
			line := make([]int32, n)
			for to := range line {
				line[to] = 10 * random.Int32N(4) // few values, so many ties
				if next := to == from+1 || to == from-1; to == from {
					line[to] = 0
				} else if random.IntN(100) < missing && (!chain || !next) {
					line[to] = noLink
				}
			}
			m.IDs, m.Millis = append(m.IDs, wire.PeerID(id)), append(m.Millis, line)
		}
		got, want := m.Rank(), rankByForce(m)
		switch {
		case !slices.Equal(got, want):
			t.Fatalf("%v ranks %v, want %v", m, got, want)
		case len(got) == 0:
			nobody++
		case len(got) < n:
			some++
		default:
			all++
		}
	}
	if min(nobody, some, all) < 50 {
		t.Errorf("too few of a kind: nobody can host in %d, some in %d, all in %d", nobody, some, all)
	}
}

func TestOfTwoHostsOneStays(t *testing.T) {
	best := []Claim{{Peers: 3, Host: 9}, {Peers: 2, Epoch: 1, Host: 8}, {Peers: 2, Host: 1}, {Peers: 2, Host: 2}}
	for i, a := range best {
		for j, b := range best {
			if a.Beats(b) != (i < j) {
				t.Errorf("%+v against %+v", a, b)
			}
		}
	}
}
