package ground

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Roads that leave the plan are still drawn, but as a staircase of tiles.
func TestThePlanIsThatOfTheRingMap(t *testing.T) {
	settings := sim.DefaultSettings()
	m, roads, strays := sim.NewMap(&settings), 0, 0
	for i, terrain := range m {
		depth := depthInPlan(i%sim.MapSize, i/sim.MapSize)
		switch sim.Terrain(terrain) {
		case sim.Road, sim.Bridge:
			if roads++; depth < -leeway {
				strays++
			}
		case sim.DepotFloor:
		default:
			if depth > leeway {
				strays++
			}
		}
	}
	if roads == 0 || strays > 0 {
		t.Errorf("%d tiles depart from the plan, among %d of road", strays, roads)
	}
}
