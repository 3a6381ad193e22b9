package bindings

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

var (
	matchType = script.Record("Match", "The settings of a match.",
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
	ruleType  = script.OneOf(script.Number, script.String)
	sizeType  = script.Tuple("Size", "A window's size in pixels, from 640 x 480.", req("w", script.Integer, ""), req("h", script.Integer, ""))
	scaleType = script.NumberIn(0.5, 4)

	playerFields = params{
		opt("id", script.IntegerFrom(1), "Seats go to peers in order of id, and the lowest wins a tied election. Default: 101, 102, and so on."),
		opt("pilot", script.Enum("script", "bot"), "Who gives the seat's orders. Default: the script."),
		opt("seat", script.OneOf(seatType, script.False), "A seat, or false for none. Default: any."),
		opt("size", sizeType, "Default: 1200 x 740."),
		opt("scale", scaleType, "Device pixels to a pixel. Default: 1."),
		opt("log_level", script.Enum("debug", "info", "warn", "error"), "Default: info."),
	}
	soloType = script.Record("SoloOptions", "The options of `lab:solo`.", playerFields...)
	peerType = script.Record("PeerOptions", "The options of `lab:peer`.", append(params{
		opt("link", linkType, "Its way to the internet. Default: a perfect one."),
		opt("nat", script.Enum("none", "full-cone", "restricted", "port-restricted", "symmetric"), "Its router. Default: that of its LAN, or none."),
		opt("nat_timeout", script.Duration, "How long its router keeps an idle mapping. Default: 30s."),
		opt("nat_refresh", script.Enum("both", "outbound"), "Which traffic keeps a mapping open. Default: both directions."),
		opt("lan", script.String, "Peers with the same name here share a router, and hear each other's beacons."),
		opt("witness", script.Bool, "True for always, false for never. Default: if it is the election's runner-up."),
	}, playerFields...)...)
)

var setupMethods = labMethods{
	{
		Name: "match", Doc: "Changes the match's settings. Optional; it comes before any time passes.",
		Params: params{opt("settings", matchType, "")},
		Do: func(s *session, c *script.Call) (any, error) {
			var settings, rules [][2]string
			for name, v := range c.Arg("settings").Entries() {
				if name != "rules" {
					settings = append(settings, [2]string{name, textOf(v)})
				}
			}
			for name, v := range c.Arg("settings").Get("rules").Entries() {
				rules = append(rules, [2]string{name, textOf(v)})
			}
			return nil, s.lab.Match(settings, rules)
		},
	},
	{
		Name: "peer", Doc: "Adds a peer, whose process starts at once. After `lab:start` it is a latecomer. A test may have 32.",
		Params: params{req("name", script.String, ""), opt("options", peerType, "")}, Returns: returns(peerClass, ""),
		Do: func(s *session, c *script.Call) (any, error) {
			o := c.Arg("options")
			config, err := playerConfig(c)
			if err != nil {
				return nil, err
			}
			if config.Link, err = linkOf(s, o.Get("link")); err != nil {
				return nil, err
			}
			config.NAT, config.LAN = netsim.NAT(o.Get("nat").String()), o.Get("lan").String()
			config.NATTimeout, config.NATOutboundOnly = script.Or(o.Get("nat_timeout"), time.Duration(0)), o.Get("nat_refresh").String() == "outbound"
			if config.NATTimeout == 0 && !o.Get("nat_timeout").IsNil() {
				return nil, errors.New("nat_timeout must be more than 0")
			}
			if wish := o.Get("witness"); wish.Bool() {
				config.Witness = game.WitnessAlways
			} else if !wish.IsNil() {
				config.Witness = game.WitnessNever
			}
			return s.added(s.lab.AddPeer(config))
		},
	},
	{
		Name: "solo", Doc: "Adds the one player of a game with no network. It is playing already, at tick 1.",
		Params: params{req("name", script.String, ""), opt("options", soloType, "")}, Returns: returns(peerClass, ""),
		Do: func(s *session, c *script.Call) (any, error) {
			config, err := playerConfig(c)
			if err != nil {
				return nil, err
			}
			return s.added(s.lab.Solo(config))
		},
	},
	{
		Name: "start",
		Doc: "Runs the introducer, lobby and election until every peer so far is playing and the witnesses have the world. " +
			"It fails after 30 s, saying where each is stuck. Until the first call, the lobby holds the match back.",
		Do: func(s *session, _ *script.Call) (any, error) { return nil, s.lab.Start() },
	},
	{
		Name: "converge",
		Doc: "Requires, within 90 s, that all running peers are under one host, have been alive again, have their orders answered " +
			"and agree with the host's hashes. It mends nothing itself. `lab:chaos` ends with this.",
		Do: func(s *session, _ *script.Call) (any, error) { return nil, s.lab.Converge() },
	},
	{
		Name: "fix_seed", Doc: "Runs this test under one seed, whatever the run's is. It comes first. Scripts from `--shrink` begin with it.",
		Params: params{req("seed", script.OneOf(script.IntegerFrom(0), script.String), "A string of digits holds one that is too large for a number.")},
		Do: func(s *session, c *script.Call) (any, error) {
			seed, err := strconv.ParseUint(textOf(c.Arg("seed")), 10, 64)
			if err != nil {
				return nil, fmt.Errorf("a seed is a whole number from 0 to 2^64 - 1, not %q", c.Arg("seed").String())
			}
			return nil, s.lab.FixSeed(seed)
		},
	},
}

// textOf gives a setting as the command line would have it.
func textOf(v script.Value) string {
	if n, ok := script.As[int](v); ok {
		return strconv.Itoa(n)
	}
	return v.String()
}

func playerConfig(c *script.Call) (rig.PeerConfig, error) {
	o := c.Arg("options")
	config := rig.PeerConfig{Name: c.Arg("name").String(), ID: game.ID(o.Get("id").Int()), Bot: o.Get("pilot").String() == "bot", Seat: game.AnySeat,
		Window: rig.Window{Width: game.DefaultWidth, Height: game.DefaultHeight, Scale: thousandths(script.Or(o.Get("scale"), 1.0))}}
	if size := o.Get("size"); !size.IsNil() {
		config.Window.Width, config.Window.Height = size.Get("w").Int(), size.Get("h").Int()
	}
	if seat, ok := script.As[int](o.Get("seat")); ok {
		config.Seat = game.Seat(seat)
	} else if !o.Get("seat").IsNil() {
		config.Seat = game.NoSeat
	}
	return config, config.LogLevel.UnmarshalText([]byte(script.Or(o.Get("log_level"), slog.LevelInfo.String())))
}

func thousandths(v float64) int { return int(math.Round(v * 1000)) }

func (s *session) added(p *rig.Peer, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	s.peers[p] = &peer{p, s}
	return s.peers[p], nil
}
