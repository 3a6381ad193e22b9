package sim

import (
	"strings"
	"testing"
)

// hiddenScene has one of everything at seat 1's, out of seat 0's sight, and a
// drone and shell of seat 1's within it.
func hiddenScene(t *testing.T) *scene {
	s := newScene(t)
	s.place(2, s.depots[5].At.Centre())
	s.run(11 * second)
	s.place(1, mapCentre)
	s.make(1, SpawnMine, mapCentre.Along(0, 3000))
	s.make(1, SpawnPillbox, mapCentre.Along(0, 4000))
	s.make(1, SpawnRecon, mapCentre)
	s.do(Order{Seat: 1, Kind: OrderWall, At: mapCentre.Along(0, -4000)}, Order{Seat: 1, Kind: OrderFire, At: home})
	return s
}

func TestAuditFindsEachPlantedLeak(t *testing.T) {
	for want, plant := range map[string]func(s *scene, v, theirs *View){
		"the tank of seat 1 at 64, 64": func(_ *scene, v, theirs *View) { v.Tanks = theirs.Tanks },
		"the tank of seat 1":           func(_ *scene, v, theirs *View) { v.Wrecks = theirs.Tanks },
		"the squad of seat 1":          func(_ *scene, v, theirs *View) { v.Squads = theirs.Squads },
		"recon drone":                  func(_ *scene, v, theirs *View) { v.Drones = theirs.Drones },
		"has shell":                    func(_ *scene, v, theirs *View) { v.Shells = theirs.Shells },
		"a mine":                       func(_ *scene, v, theirs *View) { v.Mines = theirs.Mines },
		"news of the pillbox":          func(_ *scene, v, theirs *View) { v.Pillboxes = theirs.Pillboxes },
		"who is taking the depot":      func(_ *scene, v, theirs *View) { v.Depots = theirs.Depots },
		"the new owner of the depot":   func(_ *scene, v, _ *View) { v.Depots[5].Owner = 2 },
		"an eye":                       func(_ *scene, v, theirs *View) { v.Eyes = theirs.Eyes },
		"own tank is not the seat's":   func(_ *scene, v, theirs *View) { v.Own = theirs.Own },
		"cannot be audited":            func(_ *scene, v, _ *View) { v.Tick-- },
		"the task, link or battery": func(s *scene, v, _ *View) {
			s.make(1, SpawnRecon, home)
			s.View(0, v)
			v.Drones = s.view(1).Drones[1:]
		},
		"the origin or aim": func(s *scene, v, _ *View) {
			s.until(func() bool { return len(s.view(0).Shells) > 0 })
			s.View(0, v)
			v.Shells = s.view(1).Shells
		},
	} {
		s := hiddenScene(t)
		v := s.view(0)
		plant(s, v, s.view(1))
		if err := s.Audit(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAuditEventFindsEachPlantedLeak(t *testing.T) {
	s := hiddenScene(t)
	for want, e := range map[string]Event{
		"a fired event by seat 1":    {Kind: EventFired, By: 1},
		"a hit event by seat 1":      {Kind: EventHit, By: 1, Target: 2},
		"a captured event by seat 1": {Kind: EventCaptured, By: 1, Target: NoSeat},
		"destroyed event is placed":  {Kind: EventDestroyed, Target: 1, Placed: true, At: mapCentre},
		"terrain event is placed":    {Kind: EventTerrain, Placed: true, At: mapCentre},
		"no place still points":      {Kind: EventDestroyed, Target: 1, At: mapCentre},
	} {
		if err := s.AuditEvent(&e, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
