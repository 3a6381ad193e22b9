package match

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

func TestAHistoryHoldsEachTickOnceAndOnlyTheLatest(t *testing.T) {
	t.Parallel()
	var y history
	settings := sim.DefaultSettings()
	settings.Seats = 1
	for _, ticks := range []sim.Tick{historyTicks, 2 * historyTicks} { // as when a new host tells it all again
		world := sim.NewWorld(settings)
		y.restart(1, world, 0)
		for range ticks {
			world.Step(nil)
			y.add(1, step{}, world)
		}
		if n := sim.Tick(len(y.entries)); n < historyTicks || n > historyTicks+startEvery || y.entries[0].saved == nil {
			t.Errorf("after %d ticks it has %d, from tick %d", ticks, n, y.entries[0].tick)
		}
		if y.restart(1, sim.NewWorld(settings), 0); len(y.entries) > 2 {
			t.Errorf("back at tick 0 it has %d", len(y.entries))
		}
	}
}
