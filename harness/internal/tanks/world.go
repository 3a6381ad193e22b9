package tanks

import (
	"fmt"
	"strconv"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

var (
	sectionType = script.Alias("Section", "A section of the world.", script.Enum(game.SectionNames()...))
	resultType  = script.Record("Result", "The standings.",
		req("over", script.Bool, ""),
		opt("winner", seatType, "Nil until the match is over, and for a draw. With teams, it is the best seat of the team that won."),
		req("seats", script.ListOf(script.Record("Standing", "A seat's line in the roster.",
			req("seat", seatType, ""), req("name", script.String, ""), req("pilot", script.Enum("person", "bot", "away"), ""),
			req("team", seatType, "The lowest seat of its team."), req("alive", script.Bool, ""),
			req("score", script.Integer, ""), req("kills", script.Integer, ""), req("deaths", script.Integer, ""),
		)), "Seat 0 is the first."),
		req("teams", script.ListOf(script.Record("Team", "A team, and the totals of its seats.",
			req("team", seatType, "Its lowest seat."), req("name", script.String, "Its colour, as the screen names it."),
			req("score", script.Integer, ""), req("kills", script.Integer, ""), req("deaths", script.Integer, ""),
		)), "The highest score is first. It is empty with no teams."),
	)
)

// onHost is a call that needs a peer to be hosting.
func onHost(do func(host *player, c *script.Call) (any, error)) func(*match, *script.Call) (any, error) {
	return func(m *match, c *script.Call) (any, error) {
		host, err := m.needHost()
		if err != nil {
			return nil, err
		}
		return do(host, c)
	}
}

var worldCalls = matchCalls{
	{
		Name: "host", Doc: "The peer that hosts. If two do, it is the one that more peers follow.", Returns: params{opt("result", calls.PeerType, "Nil while nobody does.")},
		Do: func(m *match, _ *script.Call) (any, error) {
			if m.host == nil {
				return nil, nil
			}
			return m.host.Peer, nil
		},
	},
	{
		Name: "world",
		Doc: "The host's world as plain tables, by section. Lists count from 1, so `tanks[1]` is seat 0. " +
			"Places are in tiles, angles in radians, times in ticks, and -1 is no seat. `terrain` lists the tiles row by row.",
		Params: params{script.Rest("sections", sectionType, "Only these, which is quicker. Default: all.")}, Returns: returns(script.MapOf(script.Any), ""),
		Do: onHost(func(host *player, c *script.Call) (any, error) {
			world, err := worldOf(host, script.Each(c.Arg("sections").List(), script.Value.String))
			return plainOf(&world), err
		}),
	},
	{
		Name: "hash", Doc: "The host's hashes now, each as 16 hex digits.",
		Returns: params{req("world", script.String, ""), req("sections", script.MapOf(script.String), "By name.")},
		Do: onHost(func(host *player, _ *script.Call) (any, error) {
			return hashesOf(hashOf(host))
		}),
	},

	{
		Name: "rules", Doc: "The rules in force, by name. A duration is a string such as `\"4s\"`, ready for `lab:wait`.", Returns: returns(script.MapOf(ruleType), ""),
		Do: func(m *match, _ *script.Call) (any, error) {
			settings, err := m.inForce()
			var rules script.Table
			for _, r := range settings.Rules() {
				if _, hasUnit := strconv.ParseFloat(r.Text, 64); hasUnit != nil {
					rules = append(rules, r.Name, r.Text)
				} else {
					rules = append(rules, r.Name, game.FromMilli(r.Thousandths))
				}
			}
			return rules, err
		},
	},
	{
		Name: "result", Doc: "The standings, as the host has them.", Returns: returns(resultType, ""),
		Do: onHost(func(host *player, _ *script.Call) (any, error) {
			r := resultOf(host)
			seats := make([]script.Table, len(r.Seats))
			for seat, st := range r.Seats {
				seats[seat] = script.Table{"seat", seat, "name", st.Name, "pilot", st.Pilot, "team", st.Side, "alive", st.Alive,
					"score", st.Score, "kills", st.Kills, "deaths", st.Deaths}
			}
			teams := script.Each(r.Teams, func(t game.Team) script.Table {
				return script.Table{"team", t.Side, "name", t.Name(), "score", t.Score, "kills", t.Kills, "deaths", t.Deaths}
			})
			return script.Table{"over", r.Over, "winner", when(r.Over, seatOrNil(r.Winner)), "seats", seats, "teams", teams}, nil
		}),
	},
}

func hashesOf(c game.Checkpoint, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	var sections script.Table
	for i, name := range game.SectionNames() {
		sections = append(sections, name, fmt.Sprintf("%016x", c.Sections[i]))
	}
	return script.Many{fmt.Sprintf("%016x", c.Hash), sections}, nil
}

// plainOf gives a part of a world or view as a script gets it.
func plainOf(f *game.Field) any {
	switch f.Kind {
	case game.GroupField:
		table := make(script.Table, 0, 2*len(f.Children))
		for _, child := range f.Children {
			table = append(table, child.Name, plainOf(child))
		}
		return table
	case game.ListField:
		return script.Each(f.Children, plainOf)
	}
	return game.ValueOf(f)
}
