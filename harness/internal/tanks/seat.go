package tanks

import (
	"fmt"
	"image"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var (
	tankType = script.Record("Tank", "A peer's own tank.",
		req("x", script.Number, "In tiles."), req("y", script.Number, ""), req("tile_x", script.Integer, ""), req("tile_y", script.Integer, ""),
		req("heading", script.Number, "In radians, from the east toward the south."), req("speed", script.Number, "In tiles a second."),
		req("armor", script.Integer, ""), req("shells", script.Integer, ""), req("fuel", script.Integer, ""), req("material", script.Integer, ""),
		req("alive", script.Bool, ""), req("deaths", script.Integer, ""), req("kills", script.Integer, ""), req("score", script.Integer, ""),
	)
	thingsType = script.ListOf(script.MapOf(script.Any))
	viewType   = script.Record("View", "What a seat sees. Places are in tiles, times in ticks, and -1 is no seat.",
		req("tick", script.Integer, ""), req("seat", script.Integer, ""),
		req("tanks", thingsType, "Its own too, each with `seat`, `x`, `y`, `heading`, `turret`, `speed`, `armor`, `wreck` and `died_at`."),
		req("wrecks", thingsType, "Those whose pilots are back in new tanks."),
		req("drones", thingsType, "Each with `id`, `owner`, `kind`, `x`, `y` and `heading`; its own with `task`, `link` and `empty_at` too."),
		req("shells", thingsType, "Each with `id`, `weapon`, `x`, `y`, `heading` and `ours`; its side's with `from`, `aim`, `spotted` and `lands_at` too."),
		req("squads", thingsType, "Each with `owner`, `x`, `y`, `men` and `working`."),
		req("pillboxes", thingsType, "As last seen, each with `id`, `x`, `y`, `owner` and `health`."),
		req("depots", thingsType, "As last seen, each with `x`, `y`, `owner`, `taker` and `taken_at`."),
		req("mines", thingsType, "Each with `x`, `y` and `owner`."),
		req("pads", thingsType, "Each with `x` and `y`."),
		req("roster", thingsType, "By seat, each with `name`, `pilot`, `alive`, `score`, `kills` and `deaths`."),
		req("own", script.MapOf(script.Any), "All of its own tank, such as `recons`, `interceptors`, `strikes`, `bubble`, `men`, `job` and `warning`."),
		req("eyes", thingsType, "What its side sees with, each with `x`, `y`, `range` and `drone`."),
		req("forest_sight", script.Number, ""), req("outcome", script.MapOf(script.Any), "`over` and `winner`."),
		opt("skirmish", script.MapOf(script.Any), "In that mode only: the hill's `holder`, `contested`, `shields` (each with `seat` and `ends_at`) and `stocks` (each with `depot`, counted from 0, and `left`)."),
	)
	eventType = script.Record("Event", "A line of the newswire.",
		req("tick", script.Integer, "At which it happened."),
		req("kind", script.String, "One of fired, hit, destroyed, respawned, intercept, captured, refused, chat, lost, built, warning, swarm, seat and over."),
		req("text", script.String, "As the panel has it."),
		opt("by", seatType, ""), opt("target", seatType, ""),
		opt("weapon", script.String, "One of direct, indirect, strike, swarm, pillbox, mine, interceptor, battery and staged."),
		opt("what", script.String, "The thing or job, such as recon, depot or wall."),
		opt("amount", script.Integer, "The armor of a hit, a shell's flight in ticks, the number of a death, or how many were lost."),
		opt("spotted", script.Bool, "Of a shot."), opt("x", script.Number, ""), opt("y", script.Number, ""),
	)
	orderType = script.Record("Order", "An order, and what became of it.",
		req("kind", script.String, "Such as move, fire, recon or wall."), req("sent_tick", script.Integer, "That of its newest snapshot then."),
		opt("applied_tick", script.Integer, "Nil until the host has answered."), opt("refused", script.String, "Why, if it was."),
	)
)

// query is a call that needs the peer's game to be running.
func query(do func(p *player, c *script.Call) (any, error)) func(*player, *script.Call) (any, error) {
	return func(p *player, c *script.Call) (any, error) {
		if _, err := p.Process(); err != nil {
			return nil, err
		}
		answer, err := do(p, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p, err)
		}
		return answer, nil
	}
}

func viewCall(drawn bool) func(*player, *script.Call) (any, error) {
	return query(func(p *player, _ *script.Call) (any, error) {
		v, err := viewOf(p, drawn)
		return plainOf(&v), err
	})
}

var seatCalls = playerCalls{

	{
		Name: "phase", Doc: "Where it is. One that has lost its host is playing until it joins another.",
		Returns: returns(script.Enum("lobby", "joining", "playing", "over", "down"), ""),
		Do:      func(p *player, _ *script.Call) (any, error) { return p.sight().Phase, nil },
	},
	{
		Name: "seat", Doc: "Its seat, from 0.", Returns: params{opt("result", seatType, "Nil while it has none.")},
		Do: func(p *player, _ *script.Call) (any, error) { return seatOrNil(p.sight().Seat), nil },
	},
	{
		Name: "is_host", Doc: "Whether it hosts a match.", Returns: returns(script.Bool, ""),
		Do: func(p *player, _ *script.Call) (any, error) { return p.sight().Host, nil },
	},
	{
		Name: "is_witness", Doc: "Whether it runs the world beside the host.", Returns: returns(script.Bool, ""),
		Do: func(p *player, _ *script.Call) (any, error) { return p.sight().Witness, nil },
	},
	{
		Name: "in_touch", Doc: "Whether it hosts, or has heard its host within 2.5 s. A frozen peer is not.", Returns: returns(script.Bool, ""),
		Do: func(p *player, _ *script.Call) (any, error) { return p.sight().InTouch && !p.Frozen(), nil },
	},
	{
		Name: "tank", Doc: "Its tank as its screen shows it, prediction included.", Returns: returns(tankType, ""),
		Do: query(func(p *player, _ *script.Call) (any, error) {
			t, err := tankOf(p)
			return script.Table{"x", t.X, "y", t.Y, "tile_x", int(t.X), "tile_y", int(t.Y), "heading", t.Heading, "speed", t.Speed,
				"armor", t.Armor, "shells", t.Shells, "fuel", t.Fuel, "material", t.Material,
				"alive", t.Alive, "deaths", t.Deaths, "kills", t.Kills, "score", t.Score}, err
		}),
	},
	{Name: "view", Doc: "What its seat sees by its newest snapshot, a host's or witness's too.", Returns: returns(viewType, ""), Do: viewCall(false)},
	{Name: "drawn", Doc: "As `view`, with everything where its screen draws it now.", Returns: returns(viewType, ""), Do: viewCall(true)},
	{
		Name: "tile", Doc: "What its seat knows of a tile.", Params: params{req("x", placeType, ""), req("y", placeType, "")},
		Returns: returns(script.Record("Tile", "A square of the map.", req("terrain", terrainType, "As last seen."), req("visible", script.Bool, "")), ""),
		Do: query(func(p *player, c *script.Call) (any, error) {
			t, err := tileOf(p, image.Pt(int(c.Arg("x").Float()), int(c.Arg("y").Float())))
			return script.Table{"terrain", t.Terrain, "visible", t.Visible}, err
		}),
	},
	{
		Name: "events", Doc: "Its newswire, oldest first: the latest 5,000 lines at least.",
		Params: params{opt("kind", script.Enum(game.EventNames()...), "Only these.")}, Returns: returns(script.ListOf(eventType), ""),
		Do: query(func(p *player, c *script.Call) (any, error) {
			events, err := eventsOf(p, c.Arg("kind").String())
			return script.Each(events, func(e game.Event) script.Table {
				return script.Table{"tick", e.Tick, "kind", e.Kind.String(), "text", e.Text, "by", seatOrNil(e.By), "target", seatOrNil(e.Target),
					"weapon", when(e.Weapon.String() != "", e.Weapon.String()), "what", when(e.What != "", e.What), "amount", when(e.Amount != 0, e.Amount),
					"spotted", when(e.Kind.String() == "fired", e.Spotted), "x", when(e.Placed, game.FromMilli(e.At.X)), "y", when(e.Placed, game.FromMilli(e.At.Y))}
			}), err
		}),
	},
	{
		Name: "orders", Doc: "The orders that this process has given, oldest first: the latest 5,000 at least.", Returns: returns(script.ListOf(orderType), ""),
		Do: query(func(p *player, _ *script.Call) (any, error) {
			return script.Each(ordersOf(p), func(o *game.Order) script.Table {
				return script.Table{"kind", o.Kind.String(), "sent_tick", o.Sent, "applied_tick", when(o.Applied != 0, o.Applied), "refused", when(o.Refused != "", o.Refused)}
			}), nil
		}),
	},
}

var netType = script.Record("Net", "A process's figures, as its HUD has them.",
	req("rtt_ms", script.Integer, "The round trip to the host; 0 on the host."),
	req("sent", script.Integer, "Datagrams."), req("received", script.Integer, ""),
	req("dropped", script.Integer, "Datagrams that it refused."), req("dropped_by_cause", script.MapOf(script.Integer), ""),
	req("bytes_in", script.Integer, "Of UDP payload."), req("bytes_out", script.Integer, ""),
	req("by_message", script.MapOf(script.Record("Flow", "The counts of one message.", script.Counts("sent", "received", "bytes_in", "bytes_out")...)), "By its name in the protocol."),
	req("superseded", script.Integer, "Snapshots that came late, or never whole."), req("unsent", script.Integer, "Datagrams that had no link to leave by."),
	req("lead", script.Integer, "How many ticks its tank is drawn ahead of the newest snapshot."),
	req("in_flight", script.Integer, "Orders that the host has yet to answer."),
	req("checked", script.Integer, "Prediction checks."), req("mismatches", script.Integer, "Those that failed."),
	req("hashes_compared", script.Integer, "Checkpoints held against the host's."),
	req("relayed", script.Bool, "Whether it plays through another peer."),
)

var netCalls = playerCalls{
	{
		Name: "net", Doc: "Its figures since this process began.", Returns: returns(netType, ""),
		Do: query(func(p *player, _ *script.Call) (any, error) {
			n, t := netOf(p), trafficOf(p)
			byMessage, dropped := map[string]script.Table{}, 0
			for name, f := range t.ByMessage { // Any order: it fills a map.
				byMessage[name] = script.Table{"sent", f.Sent, "received", f.Received, "bytes_in", f.BytesIn, "bytes_out", f.BytesOut}
			}
			for _, count := range t.Refused { // Any order: it is a sum.
				dropped += count
			}
			return script.Table{"rtt_ms", n.RTT.Round(time.Millisecond).Milliseconds(), "sent", t.Sent, "received", t.Received,
				"dropped", dropped, "dropped_by_cause", t.Refused, "bytes_in", t.BytesIn, "bytes_out", t.BytesOut, "by_message", byMessage,
				"superseded", t.Superseded, "unsent", t.Unsent, "lead", n.Lead, "in_flight", n.InFlight,
				"checked", n.Checked, "mismatches", n.Mismatches, "hashes_compared", n.Compared, "relayed", n.Relayed}, nil
		}),
	},
}
