package tanks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

var (
	matchType = script.Record("Match", "The settings of a match.",
		opt("mode", script.Enum(game.Modes()...), "`recruit` has gentler bots, and `skirmish` a hill to fight for. Default: `standard`."),
		opt("seed", script.IntegerFrom(0), "Fixes the map and the match's own draws. The run's seed still drives the links and chaos. Default: the run's."),
		opt("seats", script.IntegerIn(1, game.MaxSeats), "Bots fill what peers leave. Default: 8."),
		opt("defenders", script.IntegerIn(0, game.MaxSeats), "How many of the bots, counted from the last seat, are Defenders."),
		opt("teams", script.IntegerIn(0, game.MaxSeats), "Seat n is in team n mod this. Default: 0, each for themselves."),
		opt("grace", script.Duration, "How long bots, pillboxes and swarms leave a peer's tank alone. Default: 60s."),
		opt("respawn", script.Bool, "With false, a death is final."),
		opt("limit", script.Duration, "The match's length. Default: 15m."),
		opt("swarm", script.Bool, "With false there are no swarms."),
		opt("pillboxes", script.Bool, "With false there are no neutral pillboxes."),
		opt("map", script.Enum("ring", "flat"), "`flat` is all grass."),
		opt("rules", script.MapOf(ruleType), "Changes to the rules table, by name. `--rule` holds over them."),
		opt("checkpoint", script.Duration, "The time between checkpoints. Default: 1s."),
		opt("keep", script.Duration, "How long a host keeps hashes for late reports. Default: 10s."),
	)
	ruleType = script.OneOf(script.Number, script.String)

	playerFields = params{
		opt("id", script.IntegerFrom(1), "Seats go to peers in order of id, and the lowest wins a tied election. Default: 101, 102, and so on."),
		opt("pilot", script.Enum("script", "bot"), "Who gives the seat's orders. Default: the script."),
		opt("seat", script.OneOf(seatType, script.False), "A seat, or false for none. Default: any."),
		opt("team", script.Enum(game.TeamNames()...), "Asks for a seat in that team. Team 0 is blue, and team 1 orange. In a solo game, one that the match lacks is an error."),
	}
	soloType = script.Record("SoloOptions", "The options of `lab:solo`.", slices.Concat(playerFields, calls.LocalOptions,
		params{opt("tutorial", script.Bool, "Starts with the tutorial, which has its own settings.")})...)
)

func addPeer(l *calls.Session, c rig.PeerConfig, options script.Value) (*rig.Peer, error) {
	m, ok := matchOf(l)
	switch {
	case !ok:
		return nil, errors.New("tank peers and programs do not mix in one test")
	case m.solo:
		return nil, errors.New("a solo game has no network, so no peer can join it until its player hosts from the menu")
	}
	witness := game.WitnessAlways
	backup, isBool := script.As[bool](options.Get("witness"))
	if options.Get("witness").IsNil() {
		witness = game.WitnessIfNeeded
	} else if isBool && !backup {
		witness = game.WitnessNever
	}
	peer, err := m.add(c, options, witness)
	if err == nil && backup {
		m.backups = append(m.backups, m.peers[peer.Index].id)
		for _, p := range m.peers {
			if !p.Down() {
				setBackups(p, m.backups)
			}
		}
	}
	return peer, err
}

var setupCalls = matchCalls{
	{
		Name: "match", Doc: "Changes the match's settings. Optional; it comes before any time passes.",
		Params: params{opt("settings", matchType, "")},
		Do: func(m *match, c *script.Call) (any, error) {
			var settings, rules [][2]string
			for name, v := range c.Arg("settings").Entries() {
				if name != "rules" {
					settings = append(settings, [2]string{name, v.Text()})
				}
			}
			for name, v := range c.Arg("settings").Get("rules").Entries() {
				rules = append(rules, [2]string{name, v.Text()})
			}
			return nil, m.change(settings, rules)
		},
	},
	{
		Name: "solo", Doc: "Adds the one player of a game with no network. It is playing already, at tick 1.",
		Params: params{req("name", script.String, ""), opt("options", soloType, "")}, Returns: returns(calls.PeerType, ""),
		Do: func(m *match, c *script.Call) (any, error) {
			if len(m.peers) > 0 {
				return nil, fmt.Errorf("a solo game has one player, and this test has %s already", m.peers[0])
			}
			m.solo, m.started = true, true
			p, err := m.add(calls.LocalConfig(c.Arg("name").String(), c.Arg("options"), defaultWindow), c.Arg("options"), 0)
			if err != nil {
				m.solo, m.started = false, false
			}
			return p, err
		},
	},
	{
		Name: "start",
		Doc: "Runs the introducer, lobby and election until every peer so far is playing and the witnesses have the world. " +
			"It fails after 30 s, saying where each is stuck. Until the first call, the lobby holds the match back.",
		Do: func(m *match, _ *script.Call) (any, error) { return nil, m.start() },
	},
	{
		Name: "converge",
		Doc: "Requires, within 90 s, that all running peers are under one host, have been alive again, have their orders answered " +
			"and agree with the host's hashes. It mends nothing itself. `lab:chaos` ends with this.",
		Do: func(m *match, _ *script.Call) (any, error) { return nil, convergence{match: m}.Apply(m.lab.Lab) },
	},
}
