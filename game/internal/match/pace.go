package match

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Rates are in tenths of a snapshot a second.
const (
	fullRate, leastRate, rateStep = 100, 5, 5
	// The rate falls while datagrams queue for longer than longQueue, and rises while for less than shortQueue.
	longQueue, shortQueue = 200 * time.Millisecond, 100 * time.Millisecond
	adjustEvery           = 500 * time.Millisecond
	// After so long at the least rate, a queue that has not moved is taken for a longer path.
	rebaseAfter = 4 * time.Second
	// A path that has confirmed nothing for so long gets the least rate until it does.
	unconfirmedFor = 2 * time.Second
	// batchFor is how long a thinned connection may keep messages, to share a datagram.
	batchFor = 250 * time.Millisecond
	// maxBulk is how many bytes of Welcomes and worlds a host has on their way before another must wait.
	maxBulk = 16 << 10
)

// A pace thins one client's snapshots to what its path carries. It halves the rate
// while a queue grows, and adds a little while there is none. Clients behind the same
// narrow upload all see its queue, so they come to equal shares.
type pace struct {
	shed       int // how far the rate is below the full one
	credit     int
	adjustAt   time.Duration
	queue      time.Duration // at the last adjustment
	leastSince time.Duration
	leastQueue time.Duration // then
	flushAt    time.Duration
}

// due reports whether to send this snapshot.
func (p *pace) due(now time.Duration, m *wire.Meter) bool {
	if now >= p.adjustAt {
		p.adjustAt = now + adjustEvery
		p.adjust(now, m)
	}
	rate := fullRate - p.shed
	if m.Silent(now, unconfirmedFor) {
		rate = leastRate
	}
	if p.credit += rate; p.credit < fullRate {
		return false
	}
	p.credit, p.flushAt = p.credit-fullRate, now
	return true
}

func (p *pace) adjust(now time.Duration, m *wire.Meter) {
	rate, queue := fullRate-p.shed, m.Queue()
	switch {
	case queue > 5*longQueue:
		rate = leastRate
	case queue > longQueue && queue >= p.queue:
		rate = max(rate/2, leastRate)
	case queue < shortQueue/4:
		rate = min(rate+max(rate/4, 2*rateStep), fullRate)
	case queue < shortQueue:
		rate = min(rate+rateStep, fullRate)
	}
	moved := (queue - p.leastQueue).Abs() > max(p.leastQueue/4, shortQueue)
	if rate == fullRate || queue < shortQueue || moved || queue > longQueue && rate > leastRate {
		p.leastSince, p.leastQueue = now, queue
	} else if now-p.leastSince >= rebaseAfter {
		m.Rebase()
	}
	p.shed, p.queue = fullRate-rate, queue
}

// mayFlush reports whether what waits should go now, and not with the next snapshot.
func (p *pace) mayFlush(now time.Duration) bool {
	if p.shed > fullRate/4 && now < p.flushAt {
		return false
	}
	p.flushAt = now + batchFor
	return true
}

// flushLinks sends what is due. Large messages take turns, so that many Welcomes at once do not fill a deep queue.
func (h *Host) flushLinks() {
	bulk := 0
	for _, m := range h.members {
		if l := m.link; l != nil && l.conn != nil && !l.conn.Meter.Silent(h.now, unconfirmedFor) {
			bulk += l.conn.Bulk()
		}
	}
	for _, m := range h.members {
		// One that is away gets only heartbeats, and what rides with them.
		if l := m.link; l != nil && l.conn != nil && (l.beat || !m.away && l.pace.mayFlush(h.now)) {
			before := l.conn.Bulk()
			l.conn.Hold = before == 0 && bulk >= maxBulk
			l.flush()
			bulk += l.conn.Bulk() - before
		}
	}
}

// tooNarrow gives up on a newcomer whose path carries only small datagrams, and tells it why.
func (h *Host) tooNarrow(l *link) {
	if l.conn == nil || l.again || !l.conn.DropsLarge() {
		return
	}
	h.env.Log.Warn("large datagrams do not reach a peer, so its path's MTU is too small", Who(l.member.ID, l.member.Seat), "name", l.member.Name)
	for range 3 {
		h.refuse(l.route, l.token, smallMTU)
	}
	h.release(l.member)
}

// Late is how old a client's newest snapshot is, if that is more than a player would overlook.
func (c *Client) Late(now time.Duration) time.Duration {
	const noticeable = 2 * time.Second
	if age := now - c.player.viewAt + c.conn.Meter.Queue(); c.welcomed && age > noticeable {
		return age
	}
	return 0
}

// tickAt is the match's tick by this player's clock, which runs on while no snapshot comes.
func (p *Player) tickAt(now time.Duration) sim.Tick {
	return p.View.Tick + sim.Tick((now-p.viewAt)/sim.TickTime)
}
