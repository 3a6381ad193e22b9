package inspect

import (
	"reflect"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/node"
	"github.com/treadlab/treadlab/game/internal/sim"
)

func TestADifferenceNamesItsField(t *testing.T) {
	host := sim.View{Tanks: []sim.TankView{{}, {Seat: 1}}}
	for want, here := range map[string][]sim.TankView{
		"": {{}, {Seat: 1}},
		".Tanks[1].Seat: 2 here, and 1 on the host": {{}, {Seat: 2}},
		".Tanks: 0 items here, and 2 on the host":   nil,
	} {
		if got := difference(reflect.ValueOf(sim.View{Tanks: here}), reflect.ValueOf(host)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAListThatKeepsGrowingIsALeakAndIsToldOnce(t *testing.T) {
	for want, sizes := range [][]int{{1000, 2000, 4000, 4000, 4000}, {1000, 2000, 4000, 8000, 16000}} {
		var found []string
		in := Inspector{Node: &node.Node{Player: new(match.Player)}, Found: func(kind, message string) { found = append(found, kind+": "+message) }}
		for _, size := range sizes {
			in.Node.Player.Blasts = make([]sim.Event, size)
			in.Count()
		}
		if len(found) != want || want > 0 && !strings.HasPrefix(found[0], "leak: what a peer holds levels off. But Player.Blasts has 8000 items") {
			t.Errorf("the sizes %v give %q", sizes, found)
		}
	}
}
