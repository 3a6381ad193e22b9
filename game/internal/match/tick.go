package match

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game/internal/bot"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Bounds on orders. Those past a tick's share wait for the next.
const (
	ordersPerTick   = 8 // of one member
	commandsPerTick = 512
	maxQueue        = 2 * maxInFlight
	maxStepOrders   = 1024

	heartbeatTicks = sim.Tick(heartbeatEvery / sim.TickTime)
)

// queued is an order, with the link that it came by if it is a player's.
type queued struct {
	order
	from *link
}

// A batch is one tick's orders.
type batch struct {
	queued []queued
	orders []sim.Order
}

func (b *batch) add(q queued) { b.queued = append(b.queued, q) }

func (h *Host) queue(l *link, o order) {
	m := l.member
	if len(m.queue) == maxQueue { // only a client that ignores maxInFlight gets here
		h.env.Stats.Refused[wire.Full]++
		return
	}
	o.Seat = m.Seat
	// One who came after the end is not in the standings, and must not speak as the pilot who is.
	if o.Kind == sim.OrderChat && m.Seat != sim.NoSeat && m.Name != "" && h.world.Outcome().Over && h.world.Standing(m.Seat).Name != m.Name {
		o.Text = sim.CleanText("("+m.Name+") "+o.Text, sim.MaxChat)
	}
	m.queue = append(m.queue, queued{o, l})
}

func (h *Host) tick() {
	h.callRoll()
	h.gather()
	result := h.stepWorld()
	h.hashes = h.world.Hash()
	now := h.world.Tick()
	isCheckpoint := now%h.env.CheckEvery == 0
	if h.env.Tape != nil {
		h.env.Tape.Step(h.batch.orders, &h.hashes, isCheckpoint)
	}
	if isCheckpoint {
		p := h.self.link.local
		p.Hash, p.HashTick = h.hashes.World(), now
		h.env.Observer.Checkpoint(now, h.hashes)
	}
	if h.env.Stepped != nil {
		h.env.Stepped(h.world)
	}
	h.answer(result.Refusals)
	h.tellEvents(result.Events)
	h.dropzone.advance()
	h.tellWitnesses(isCheckpoint)
	for _, m := range h.members {
		if m.link != nil {
			h.publish(m.link, isCheckpoint)
		}
	}
}

// gather lists the tick's orders by seat. For one seat the host's come first,
// and the rest as they were given.
func (h *Host) gather() {
	b := &h.batch
	b.queued, b.orders = b.queued[:0], b.orders[:0]
	if h.reseat && !h.world.Outcome().Over { // the standings are final then
		h.orderSeats()
	}
	n := min(len(h.commands), commandsPerTick)
	for _, o := range h.commands[:n] {
		b.add(queued{order: order{Order: o}})
	}
	h.commands = slices.Delete(h.commands, 0, n)
	for _, m := range h.members {
		n := min(len(m.queue), ordersPerTick)
		b.queued = append(b.queued, m.queue[:n]...)
		m.queue = slices.Delete(m.queue, 0, n)
	}
	h.flyBots()
	slices.SortStableFunc(b.queued, func(a, b queued) int { return cmp.Compare(a.Seat, b.Seat) })
	for i := range b.queued {
		b.orders = append(b.orders, b.queued[i].Order)
	}
}

func (h *Host) flyBots() {
	s := h.world.Settings()
	for seat := range sim.Seat(s.Seats) {
		if h.seats[seat] != nil {
			continue
		}
		if h.bots[seat] == nil {
			h.bots[seat] = bot.New(seat, s)
		}
		b := h.bots[seat]
		if !b.Due(h.world.Tick()) {
			continue
		}
		if alive, _, _ := h.world.Life(seat); !alive {
			b.Pass(h.world.Tick())
			continue
		}
		h.world.View(seat, &h.view)
		for _, o := range b.Think(&h.view, h.world.Known(seat)) {
			h.batch.add(queued{order: order{Order: o}})
		}
	}
}

// answer gives each player's order its receipt.
func (h *Host) answer(refusals []string) {
	for i, q := range h.batch.queued {
		l, why := q.from, refusals[i]
		switch {
		case l != nil:
			h.env.Observer.Applied(l.member.ID, l.stream, q.Number)
			l.progress.Orders = q.Number
			if l.member.link == l {
				l.tell(wire.Receipt, &receipt{q.Number, h.world.Tick(), why})
			}
		case why != "" && !q.Kind.ByPilot():
			h.env.LateLog.Warn("the world refused the host's own order", "seat", q.Seat, "why", why)
			if q.Kind >= sim.OrderStage && q.Kind != sim.OrderDestroy { // a tank that is dead already is as was asked
				h.env.Observer.StagingRefused(why)
			}
		}
		// Whoever gave it: it may be a bot's last, or a killed process's.
		if q.Kind == sim.OrderMove || q.Kind == sim.OrderHalt {
			if m := h.pilotOf(q.Seat); m != nil && m.link != nil {
				m.link.progress.Steers++
			}
		}
	}
}

// pilotOf is the member in a seat, or nil for a bot.
func (h *Host) pilotOf(seat sim.Seat) *member {
	if seat == sim.NoSeat {
		return nil
	}
	return h.seats[seat]
}

func (h *Host) tellEvents(events []sim.Event) {
	for i := range events {
		e, hash := &events[i], uint64(0)
		for _, m := range h.members {
			l := m.link
			if l == nil || !e.Audience.Has(m.Seat) {
				continue
			}
			if h.env.Audit {
				h.audit(m, h.world.AuditEvent(e, m.Seat), "an event")
			}
			if l.conn != nil {
				if hash == 0 {
					hash = h.env.hasher.sum(e)
				}
				l.check.events.fold(hash)
			}
			l.progress.Events++
			l.tell(wire.Event, e)
		}
	}
}

func (h *Host) audit(m *member, leak error, what string) {
	if leak != nil {
		h.env.Observer.Found(Finding{Kind: FogLeak, Peer: m.ID, Tick: h.world.Tick(),
			Message: fmt.Sprintf("in %s for seat %d, %v", what, m.Seat, leak)})
	}
}

// look fills a view with what a member may see.
func (h *Host) look(m *member, into *sim.View) {
	h.world.View(m.Seat, into)
	if h.env.Audit && (m != h.self || h.world.Tick()%snapshotEvery == 0) {
		h.audit(m, h.world.Audit(into), "a snapshot")
	}
}

// publish sends a player what is due at this tick. The host's own gets every tick.
func (h *Host) publish(l *link, isCheckpoint bool) {
	now := h.world.Tick()
	if l.local != nil {
		h.look(l.member, l.local.spare)
		l.local.adopt(h.now, l.progress)
		return
	}
	if now%heartbeatTicks == 0 {
		l.tell(wire.Heartbeat, h.heartbeatFor(l))
		l.beat = true
	}
	if l.member.away {
		return
	}
	if isCheckpoint {
		l.checkpoint()
	}
	// Until it has answered it has no Welcome, and so no use for a snapshot.
	if now%snapshotEvery == 0 && l.conn.Meter.Measured() && l.pace.due(h.now, now, &l.conn.Meter) {
		h.look(l.member, &h.view)
		l.check.monitors[bySnapshot].Ours(now, l.feed.note(&h.view))
		l.feed.send(l.conn, now, l.progress)
	}
}

func (h *Host) heartbeatFor(l *link) *heartbeat {
	own := h.self.link.local
	return &heartbeat{h.Claim(h.now), h.self.Seat, own.HashTick, own.Hash, int32(l.check.monitors[byCheckpoint].Compared()), own.Rematch,
		int32(l.conn.Meter.Base().Milliseconds())}
}

func (h *Host) welcomeFor(l *link) *welcome {
	h.look(l.member, &h.view)
	return &welcome{h.match, *h.world.Settings(), h.world.Known(l.member.Seat), l.progress.Events, &h.view}
}
