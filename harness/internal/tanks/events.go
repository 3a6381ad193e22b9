package tanks

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// maxEvents bounds the memory of a long match.
const maxEvents = 500_000

// A chronicle holds the events of a match, through every change of host.
type chronicle struct {
	terms map[*player]*term // each peer's latest
	// leading is the term of the latest peer that lab:host gave.
	leading *term
	count   int
}

// A term is the ticks that one peer hosted without a break.
type term struct {
	// before is the term that it took over from, at the tick first.
	before *term
	first  game.Tick
	ticks  []game.Happenings
}

func (c *chronicle) add(host *player, h game.Happenings) {
	if c.terms == nil {
		c.terms = map[*player]*term{}
	}
	if h.First {
		c.terms[host] = &term{before: c.leading, first: h.Tick}
	}
	if c.count += len(h.Events); c.count <= maxEvents {
		c.terms[host].ticks = append(c.terms[host].ticks, h)
	}
}

func (c *chronicle) follow(host *player) {
	if t := c.terms[host]; t != nil {
		c.leading = t
	}
}

// history leaves out what a host saw after the tick from which its successor went on.
func (c *chronicle) history() []game.Happenings {
	var parts [][]game.Happenings
	end := game.Tick(1 << 30)
	for t := c.leading; t != nil; t = t.before {
		parts = append(parts, t.ticks[:sort.Search(len(t.ticks), func(i int) bool { return t.ticks[i].Tick >= end })])
		end = min(end, t.first)
	}
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

var happeningType = script.Record("MatchEvent", "An event as it truly was. Places are in tiles.",
	req("tick", script.Integer, ""), req("time", script.Number, "The tick, in seconds."),
	req("kind", script.String, "As in an `Event`. A death is `destroyed`, and a drop is `respawned`."),
	opt("by", seatType, "Who did it. Nil for a neutral pillbox, a swarm or staging."), opt("target", seatType, "To whom: the seat that was hit, died or dropped."),
	opt("x", script.Number, "Where it happened; for a shot, its aim."), opt("y", script.Number, ""),
	opt("by_x", script.Number, "Where the tank of `by` was then."), opt("by_y", script.Number, ""),
	opt("weapon", script.String, "As in an `Event`."), opt("what", script.String, "The thing, job or order, such as recon, depot or wall."),
	opt("amount", script.Integer, "The armor of a hit, a shell's flight in ticks, the number of a death, or how many were lost."),
	opt("spotted", script.Bool, "Of a shot."), opt("text", script.String, "What was said, why an order was refused, or a seat's name."),
)

var eventCalls = matchCalls{
	{
		Name: "events",
		Doc: "Every event of the match so far, oldest first, with no fog. After a change of host it has those of the world that goes on. " +
			"It fails once a match has had over 500,000.",
		Params: params{opt("kind", script.Enum(game.EventNames()...), "Only these.")}, Returns: returns(script.ListOf(happeningType), ""),
		Do: func(m *match, c *script.Call) (any, error) {
			switch {
			case !m.started:
				return nil, errNotStarted
			case m.chronicle.count > maxEvents:
				return nil, fmt.Errorf("this match has had %d events, and the lab keeps %d at most", m.chronicle.count, maxEvents)
			}
			kind, events := c.Arg("kind").String(), []script.Table{}
			for _, tick := range m.chronicle.history() {
				for _, e := range tick.Events {
					if kind == "" || kind == e.Kind.String() {
						events = append(events, happeningTable(e))
					}
				}
			}
			return events, nil
		},
	},
}

func happeningTable(e game.Happening) script.Table {
	byTank := e.By != game.NoSeat
	return script.Table{"tick", e.Tick, "time", float64(e.Tick) / float64(time.Second/game.TickTime), "kind", e.Kind.String(), "by", seatOrNil(e.By), "target", seatOrNil(e.Target),
		"x", when(e.Placed, game.FromMilli(e.At.X)), "y", when(e.Placed, game.FromMilli(e.At.Y)), "by_x", when(byTank, game.FromMilli(e.ByAt.X)), "by_y", when(byTank, game.FromMilli(e.ByAt.Y)),
		"weapon", when(e.Weapon.String() != "", e.Weapon.String()), "what", when(e.What != "", e.What), "amount", when(e.Amount != 0, e.Amount),
		"spotted", when(e.Kind.String() == "fired", e.Spotted), "text", when(e.Text != "", e.Text)}
}
