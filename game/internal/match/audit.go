package match

import (
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/promises"
	"github.com/treadlab/treadlab/game/internal/referee"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// botIdlesFor is longer than a RuleBot ever waits at its depot.
const botIdlesFor = 45 * sim.TicksPerSecond

func (h *Host) hireReferee() {
	if !h.env.Audit {
		return
	}
	h.referee = &referee.Referee{Broken: func(rule, values string) {
		h.env.Observer.Found(Finding{Kind: Rule, Peer: h.env.Self.ID, Tick: h.world.Tick(), Message: fmt.Sprintf("by the rules, %s. But %s", rule, values)})
	}}
	for seat := range h.idleSince {
		h.idleSince[seat] = h.world.Tick()
	}
}

func (h *Host) stepWorld() sim.Step {
	orders := h.batch.orders
	if h.referee == nil {
		return h.world.Step(orders)
	}
	h.referee.Before(h.world, orders)
	step := h.world.Step(orders)
	h.referee.After(orders, step)
	h.auditBots(step.Refusals)
	for _, e := range step.Events {
		if e.Kind != sim.EventTerrain {
			h.happened = appendBounded(h.happened, e, 256)
		}
	}
	return step
}

// auditBots finds a RuleBot that could drive, and has long neither driven nor been obeyed.
func (h *Host) auditBots(refusals []string) {
	now, settings := h.world.Tick(), h.world.Settings()
	for i, o := range h.batch.orders {
		if h.staged = h.staged || o.Kind > sim.OrderDestroy || o.Kind == sim.OrderStage; settings.HasSeat(o.Seat) && refusals[i] == "" {
			h.idleSince[o.Seat] = now
		}
	}
	if now%sim.TicksPerSecond != 0 || h.staged || h.world.Outcome().Over {
		return
	}
	for _, t := range h.world.Facts().Tanks {
		switch idle := now - h.idleSince[t.Seat]; {
		case h.seats[t.Seat] != nil || settings.IsDefender(t.Seat) || !t.Alive || t.Fuel == 0 || len(t.Route) > 0:
			h.idleSince[t.Seat] = now
		case idle >= botIdlesFor && idle < botIdlesFor+sim.TicksPerSecond && settings.Rules == sim.DefaultRules():
			h.env.Observer.Found(Finding{Kind: Stuck, Peer: h.env.Self.ID, Tick: now,
				Message: fmt.Sprintf("a bot gives orders, but that of seat %d has stood for %v and given none that was taken", t.Seat, idle.Duration())})
		}
	}
}

// Guests lists its clients' processes.
func (h *Host) Guests(into []promises.Guest) []promises.Guest {
	for _, m := range h.members {
		if m.link != nil && m.link.conn != nil {
			into = append(into, promises.Guest{Session: m.session, Away: m.away})
		}
	}
	return into
}

// Role is what a client says of itself.
func (c *Client) Role(now time.Duration) promises.Role {
	role := promises.Role{Epoch: c.Claim.Epoch, Host: c.Route.Target(), Welcomed: c.welcomed, InTouch: c.InTouch(now), RTT: c.RTT()}
	p := c.player
	if v, rules := p.View, &p.Settings.Rules; v.Seat != sim.NoSeat && !v.Own.Alive && p.Settings.Respawn && !v.Outcome.Over && role.InTouch && v.Tick >= v.Own.DiedAt+rules.RespawnWait {
		role.Asks = rules.RespawnAsk.Duration()
	}
	return role
}

// Epoch counts the takeovers and rematches that led to this host.
func (h *Host) Epoch() int32 { return h.epoch }

// Knows reports whether mail is sealed for one of its connections.
func (h *Host) Knows(mail lobby.Mail) bool {
	token := tokenOf(&h.reader, mail)
	return slices.ContainsFunc(h.members, func(m *member) bool { return m.link != nil && m.link.conn != nil && m.link.token == token })
}

// Knows reports whether mail is sealed for this connection.
func (c *Client) Knows(mail lobby.Mail) bool { return tokenOf(&c.reader, mail) == c.join.Token }

func tokenOf(r *wire.Reader, mail lobby.Mail) wire.Token {
	first, _ := mail.Body.Cut()
	seal, _ := r.Seal(first) // the receiver counts one that does not read
	return seal.Token
}

// Gap is how many ticks lie between its two newest snapshots.
func (p *Player) Gap() sim.Tick { return p.View.Tick - p.before.Tick }

// TerrainAfter reports whether its map has a change from after a tick.
func (p *Player) TerrainAfter(tick sim.Tick) bool { return p.stream.terrainAt > tick }

// Answered reports whether its newest snapshot shows all the orders that it has given this host.
func (p *Player) Answered() bool { return p.progress.Orders >= p.orders.sent }

// Happened gives the world's latest events, but for those of terrain. Only a host that audits keeps them.
func (h *Host) Happened() []sim.Event { return h.happened }

// WelcomedAt is the tick of its latest Welcome. It has all its events after that.
func (p *Player) WelcomedAt() sim.Tick { return p.stream.from }
