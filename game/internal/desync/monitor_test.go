package desync

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var verdictNames = []string{"waiting", "agreed", "diverged", "apart", "repeated", "outside"}

func TestPairing(t *testing.T) {
	type call struct {
		side int
		tick int32
		hash string
	}
	// both has our hash of a tick be "a", and then takes theirs.
	both := func(tick int32, hash string) []call { return []call{{ours, tick, "a"}, {theirs, tick, hash}} }
	one := func(side int, tick int32, hash string) []call { return []call{{side, tick, hash}} }
	for name, c := range map[string]struct {
		calls [][]call
		want  string // every verdict but waiting
		apart bool
	}{
		"late":           {[][]call{one(ours, 1, "a"), one(ours, 11, "a"), one(theirs, 1, "a")}, "agreed", false},
		"too late":       {[][]call{one(ours, 1, "a"), one(ours, 12, "a"), one(theirs, 1, "b")}, "outside", false},
		"early":          {[][]call{one(theirs, 10, "b"), one(ours, 10, "a")}, "diverged", true},
		"too early":      {[][]call{one(theirs, 11, "b"), one(ours, 11, "a")}, "outside", false},
		"absurd":         {[][]call{one(theirs, -1, "b"), one(theirs, 1<<31-1, "b"), one(theirs, -1<<31, "b")}, "outside outside outside", false},
		"tick 0":         {[][]call{both(0, "b")}, "diverged", true},
		"twice":          {[][]call{both(1, "b"), one(theirs, 1, "b")}, "diverged repeated", true},
		"twice, early":   {[][]call{one(theirs, 1, "a"), one(theirs, 1, "b"), one(ours, 1, "a")}, "repeated agreed", false},
		"a slot again":   {[][]call{one(ours, 1, "b"), both(22, "a")}, "agreed", false},
		"reported once":  {[][]call{both(1, "b"), both(2, "b"), both(99, "b")}, "diverged apart apart", true},
		"and once again": {[][]call{both(1, "b"), both(2, "a"), both(3, "b")}, "diverged agreed diverged", true},
		"its start comes late": {
			[][]call{one(ours, 1, "a"), both(2, "b"), one(theirs, 1, "b")}, "diverged apart", true},
		"its end comes late": {
			[][]call{both(1, "b"), one(ours, 2, "a"), both(3, "a"), one(theirs, 2, "b")}, "diverged agreed apart", false},
		"its end comes late, and its start is let go": {
			[][]call{both(1, "b"), one(ours, 21, "a"), both(22, "a"), one(theirs, 21, "b")}, "diverged agreed apart", false},
		"an old agreement ends nothing": {
			[][]call{one(ours, 1, "a"), both(2, "b"), one(theirs, 1, "a"), both(3, "b")}, "diverged agreed apart", true},
		"one that has healed hides no later one": {
			[][]call{one(ours, 1, "a"), both(2, "a"), one(theirs, 1, "b"), both(3, "b")}, "agreed diverged diverged", true},
		"a later one hides no earlier one": {
			[][]call{one(ours, 1, "a"), both(2, "a"), both(3, "b"), one(theirs, 1, "b")}, "agreed diverged diverged", true},
	} {
		m, got := NewMonitor[int32, string](0, 10), []string{}
		for _, call := range slices.Concat(c.calls...) {
			put := [...]func(int32, string) Verdict{m.Ours, m.Theirs}[call.side]
			if v := put(call.tick, call.hash); v != Waiting {
				got = append(got, verdictNames[v])
			}
		}
		if strings.Join(got, " ") != c.want || m.latest.apart != c.apart {
			t.Errorf("%s: %v with apart %v, want %s with %v", name, got, m.latest.apart, c.want, c.apart)
		}
	}
}

// Reports come up to 3 ticks early or 100 late, twice or never, and the peer is
// wrong for 30 ticks in each 500.
func TestABadLinkGivesEachDivergenceOnce(t *testing.T) {
	const ticks, keep = 100_000, 200
	wrong := func(tick int32) bool { return tick%500 >= 250 && tick%500 < 280 }
	random, due := rand.New(rand.NewPCG(1, 2)), map[int32][]int32{}
	var lost, twice int
	for tick := range int32(ticks) {
		copies := []int{0, 2, 1, 1, 1}[random.IntN(5)]
		lost, twice = lost+1-min(copies, 1), twice+copies/2
		for range copies {
			at := max(tick-3+random.Int32N(104), 0)
			due[at] = append(due[at], tick)
		}
	}
	m, reports := NewMonitor[int32, bool](0, keep), map[int32]int{}
	note := func(tick int32, v Verdict) {
		if v != Diverged {
			return
		}
		reports[tick/500]++
		if our, their := m.Pair(tick); our || !their || !wrong(tick) {
			t.Fatalf("tick %d is reported with %v and %v", tick, our, their)
		}
	}
	const after = 2*keep + 1 // by which every slot has been used again
	for now := range int32(ticks + after) {
		note(now, m.Ours(now, false))
		for _, tick := range due[now] {
			note(tick, m.Theirs(tick, wrong(tick)))
		}
	}
	for i := range int32(ticks / 500) {
		if reports[i] != 1 {
			t.Errorf("divergence %d is reported %d times", i, reports[i])
		}
	}
	if m.Compared() != ticks-lost || m.Verdicts[Repeated] != twice || m.Verdicts[Outside] != 0 {
		t.Errorf("%d compared and verdicts %v, of %d ticks with %d lost and %d twice", m.Compared(), m.Verdicts, ticks, lost, twice)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	m, now := NewMonitor[int32, [2]uint64](0, 200), int32(0)
	// A total, since an average would round slow growth down to nothing.
	allocations := testing.AllocsPerRun(1, func() {
		for range 100_000 {
			now++
			m.Ours(now, [2]uint64{})
			m.Theirs(now+now%7*1000, [2]uint64{uint64(now % 3)})
			m.Theirs(now-50, [2]uint64{uint64(now % 5)})
		}
	})
	if allocations != 0 || m.Verdicts[Diverged] == 0 || m.Verdicts[Outside] == 0 {
		t.Errorf("%v allocations, with verdicts %v", allocations, m.Verdicts)
	}
}
