package result

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAGridIsTheSameHoweverItsPointsAreGrouped(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var whole, merged Grid
		parts := make([]Grid, 1+random.IntN(20))
		points, spread := 1+random.IntN(100), math.Pow(10, 16*random.Float64()-8)
		for range points {
			x, y := spread*random.NormFloat64(), math.Round(300*random.NormFloat64())
			whole.Add(x, y)
			parts[random.IntN(len(parts))].Add(x, y)
		}
		for i := range parts {
			merged.Merge(parts[i].Cells())
		}
		if got, want := merged.Cells(), whole.Cells(); !reflect.DeepEqual(got, want) || got.Points() != int64(points) || got.Check() != nil {
			t.Fatalf("merged: %v\nwhole: %v", got, want)
		}
	}
}

func TestAGridKeepsEachTileOfAMapApart(t *testing.T) {
	var g Grid
	for _, p := range [][2]float64{{0.5, -64}, {127.9, 63}, {127.1, 63}} {
		g.Add(p[0], p[1])
	}
	want := Cells{Fractions: [2]bool{true, false}, Counts: [][3]int64{{0, -64, 1}, {127, 63, 2}}}
	if got := g.Cells(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
