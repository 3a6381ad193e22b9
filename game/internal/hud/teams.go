package hud

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

var colourNames = [len(seatColours)]string{"blue", "orange", "pink", "yellow", "green", "red", "indigo", "white"}

// TeamName names a side by its livery.
func TeamName(side sim.Seat) string {
	if int(side) >= len(colourNames) {
		return "striped " + colourNames[int(side)%len(colourNames)]
	}
	return colourNames[side]
}

// A Team is a side, and the totals of its seats.
type Team struct {
	Side                 sim.Seat
	Score, Kills, Deaths int32
}

// Name is the one that the screen gives it.
func (t Team) Name() string { return TeamName(t.Side) }

// Teams lists a match's teams, the highest score first. It is empty if each plays for themselves.
func Teams(roster []sim.Standing, settings *sim.Settings) []Team {
	if settings.Teams == 0 {
		return nil
	}
	teams := make([]Team, settings.Teams)
	for seat, s := range roster {
		side := settings.Side(sim.Seat(seat))
		t := &teams[side]
		t.Side, t.Score, t.Kills, t.Deaths = side, t.Score+s.Score, t.Kills+s.Kills, t.Deaths+s.Deaths
	}
	slices.SortStableFunc(teams, func(a, b Team) int { return cmp.Compare(b.Score, a.Score) })
	return teams
}
