package match

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

func TestAnAssemblyJoinsOnlyTheFragmentsOfOneSnapshot(t *testing.T) {
	var a assembly
	for i, step := range []struct {
		tick         sim.Tick
		index, count int32
		data, whole  string
		superseded   bool
	}{
		{2, 1, 2, "b", "", false},
		{2, 1, 2, "b", "", true}, // again
		{2, 0, 2, "a", "ab", false},
		{4, 0, 2, "c", "", false},
		{6, 1, 2, "f", "", true}, // 4 is given up
		{4, 1, 2, "d", "", true}, // and its other half is late
		{6, 5, 9, "x", "", true}, // not of this snapshot's count
		{6, 0, 2, "e", "ef", false},
		{8, 0, 1, "g", "g", false},
		{8, 0, 1, "g", "", true},
	} {
		whole, superseded := a.add(&fragment{step.tick, step.index, step.count, []byte(step.data)})
		if string(whole) != step.whole || superseded != step.superseded {
			t.Errorf("step %d gave %q, %v; want %q, %v", i, whole, superseded, step.whole, step.superseded)
		}
	}
}
