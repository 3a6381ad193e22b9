package tutorial

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
)

func TestAStepWaitsUntilItIsDoneAndSendsAPlayerHomeForMore(t *testing.T) {
	player := &match.Player{Settings: Settings(), View: &sim.View{Depots: make([]sim.DepotView, 1), Pillboxes: make([]sim.PillboxView, 1)}}
	view, tutorial := player.View, New(player)
	expect := func(done int, title, mark string) {
		t.Helper()
		tutorial.Advance()
		if l := tutorial.Lesson(); l.Done != done || l.Title != title || l.Mark != mark {
			t.Fatalf("the lesson is %+v, want %q after %d steps, with the mark %q", l, title, done, mark)
		}
	}
	expect(0, "Drive", "drive here")
	view.Own.Hull.At = tutorial.Lesson().At
	expect(1, "Launch interceptors", "your depot")
	view.Own.Bay[sim.Interceptor], view.Own.Bay[sim.Recon] = 3, 0
	expect(1, "Launch interceptors", "")
	view.Drones = slices.Repeat([]sim.DroneView{{Kind: sim.Interceptor, Task: sim.TaskStation}}, 3)
	expect(2, "Scout with a recon", "your depot")
}
