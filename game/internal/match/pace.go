package match

import (
	"slices"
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
	// A delay that thinning has not moved for rebaseAfter is taken for a longer route. One that came
	// as a new route does is taken for that after routeAfter, and the time for thinning to show.
	rebaseAfter, routeAfter = 4 * time.Second, time.Second
	// routeSnapshots must have arrived meanwhile, or the loss at a full queue may have yet to show.
	routeSnapshots = 5
	// A rise of longestRoute or more is surely a queue, until it has stood at the least rate.
	longestRoute = 1500 * time.Millisecond
	// maxUnanswered is more snapshots than are sent before a client counts as gone.
	maxUnanswered = 128
	// A path that has confirmed nothing for so long gets the least rate until it does.
	unconfirmedFor = 2 * time.Second
	// batchFor is how long a thinned connection may keep messages, to share a datagram.
	batchFor = 250 * time.Millisecond
	// maxBulk is how many bytes of Welcomes and worlds a host has on their way before another must wait.
	maxBulk = 16 << 10
)

// A pace thins one client's snapshots to what its path carries. It halves the rate
// while a queue grows, and adds a little while there is none. Clients behind the same
// narrow upload all see its queue, so they come to equal shares. A delay that
// does not yield to thinning is no queue of ours: the route has grown longer.
type pace struct {
	shed     int // how far the rate is below the full one
	credit   int
	adjustAt time.Duration
	queue    time.Duration // at the last adjustment
	// level is where the queue has stood since levelAt, when levelGot snapshots had arrived.
	level, levelAt time.Duration
	levelGot       int32
	// These date from before the queue passed longQueue: the rate and the arrivals then, and how often it has risen since.
	calmRate     int
	calmArrivals arrivals
	rises        int
	risenTo      time.Duration
	arrivals     arrivals
	unanswered   []sim.Tick // of the snapshots that no report has covered
	flushAt      time.Duration
}

// due reports whether to send this snapshot.
func (p *pace) due(now time.Duration, tick sim.Tick, m *wire.Meter) bool {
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
	p.unanswered = appendBounded(p.unanswered, tick, maxUnanswered)
	return true
}

func (p *pace) adjust(now time.Duration, m *wire.Meter) {
	rate, queue := fullRate-p.shed, m.Queue()
	moved := (queue - p.level).Abs() > max(p.level/4, shortQueue)
	if queue > longQueue && (p.rises == 0 || queue > p.risenTo+shortQueue) {
		p.rises, p.risenTo = p.rises+1, queue
	}
	// A new route shows in a step, or in one for each direction, and loses nothing. To try whether
	// that is one, a quarter of the rate is low enough, and still shows the player what happens.
	harmless := queue < longestRoute && !p.arrivals.lossySince(p.calmArrivals)
	mayBeRoute := p.rises > 0 && p.rises <= 2 && queue >= shortQueue && harmless
	floor := leastRate
	if mayBeRoute {
		floor = max(p.calmRate/4, leastRate)
	}
	switch {
	case queue > 5*longQueue:
		rate = floor
	case queue > longQueue && queue >= p.queue, mayBeRoute:
		rate = max(rate/2, floor)
	case queue < shortQueue/4:
		rate = min(rate+max(rate/4, 2*rateStep), fullRate)
	case queue < shortQueue:
		rate = min(rate+rateStep, fullRate)
	}
	if queue < shortQueue || p.rises == 0 { // jitter about longQueue does not end a trial
		p.calmRate, p.calmArrivals, p.rises = rate, p.arrivals, 0
	}
	switch stood := now - p.levelAt; {
	case rate == fullRate || queue < shortQueue || moved || (queue > longQueue || mayBeRoute) && rate > floor:
		p.level, p.levelAt, p.levelGot = queue, now, p.arrivals.got
	case stood >= rebaseAfter, mayBeRoute && stood >= routeAfter+2*queue && p.arrivals.got >= p.levelGot+routeSnapshots:
		m.Rebase()
		if p.rises = 0; harmless {
			rate = max(rate, p.calmRate)
		}
	}
	p.shed, p.queue = fullRate-rate, queue
}

// arrivals counts the snapshots that a client has answered for, and those of them that it got.
type arrivals struct{ sent, got int32 }

// lossySince reports whether over a fifth have been lost, as they are at a full queue.
func (a arrivals) lossySince(then arrivals) bool {
	sent := a.sent - then.sent
	lost := sent - (a.got - then.got)
	return lost > 2 && lost*5 > sent
}

// hear takes a client's word that it has got so many snapshots, up to that of a tick.
func (p *pace) hear(newest sim.Tick, got int32) {
	n, _ := slices.BinarySearch(p.unanswered, newest+1)
	p.unanswered = slices.Delete(p.unanswered, 0, n)
	p.arrivals = arrivals{p.arrivals.sent + int32(n), max(p.arrivals.got, got)}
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
