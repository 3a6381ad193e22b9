package fifo

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithASlice(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var q Queue[int]
	var want []int
	for i := range 20_000 {
		if items := slices.Repeat([]int{i}, dice.IntN(40)); dice.IntN(4) > 0 {
			q.Push(items...)
			want = append(want, items...)
		} else {
			n := min(dice.IntN(len(want)+20), len(want))
			q.Drop(n)
			want = want[n:]
		}
		if q.Len() != len(want) || !slices.Equal(q.Items(), want) {
			t.Fatalf("step %d: %v, want %v", i, q.Items(), want)
		}
	}
}

func TestKeepsItsRoomUntilABurstIsOver(t *testing.T) {
	var q Queue[byte]
	chunk := make([]byte, 1<<20)
	q.Push(chunk...)
	if n := testing.AllocsPerRun(100, func() { q.Push(chunk[:100_000]...); q.Drop(100_000) }); n > 0 {
		t.Errorf("steady traffic allocates %v times", n)
	}
	q.Drop(q.Len())
	q.Push(1)
	if q.Drop(1); cap(q.room) > 0 {
		t.Errorf("it still holds %d bytes", cap(q.room))
	}
}
