package promises

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A Role is what a process says of itself.
type Role struct {
	Hosts bool
	Epoch int32
	// Host is the process that a client follows, and the rest is as the client has it.
	Host              wire.Session
	Welcomed, InTouch bool
	RTT               time.Duration
	// Tick is a host's.
	Tick sim.Tick
	// Asks is how often a dead pilot must ask for a pad now, or 0.
	Asks time.Duration
}

// A Guest is one of a host's clients, as the host has it.
type Guest struct {
	Session wire.Session
	Away    bool
}

// Look comes once in each tick, after the process has done what was due.
func (w *Watch) Look(now time.Duration, role Role, guests []Guest) {
	w.setTime(now)
	was := w.role
	w.due = now - now%sim.TickTime + sim.TickTime
	if role.Hosts != was.Hosts || role.Host != was.Host || role.Hosts && role.Epoch != was.Epoch {
		if p := w.pathTo(was.Host); p != nil && p.left { // it may have said so on a newer connection than lastHost
			w.lastHost = nil
		}
		if p := w.lastHost; role.Hosts && role.Epoch > 0 && p != nil && p.count > 0 && !p.left && now-p.reached < goneAfter {
			w.breach("a witness takes over 6 s after it last heard the host", "it has after %v", now-p.reached)
		}
		w.since, w.baseTick, w.lastHost = now, -1, nil
	}
	if role.Asks == 0 || was.Asks == 0 {
		w.deadAt = now
	}
	if w.role = role; role.Hosts {
		w.hosting(role.Tick, guests)
	} else if p := w.pathTo(role.Host); p != nil && role.Welcomed {
		w.lastHost = p
		w.following(p)
	}
}

func (w *Watch) hosting(tick sim.Tick, guests []Guest) {
	if w.baseTick < 0 {
		w.baseTick, w.baseAt = tick, w.now
	}
	if off := (tick - w.baseTick).Duration() - (w.now - w.baseAt); off.Abs() > 2*slack {
		w.breach("a host steps 20 times a second", "it has made %d ticks in %v", tick-w.baseTick, w.now-w.baseAt)
	}
	for _, g := range guests {
		p := w.pathTo(g.Session)
		if p == nil || p.left {
			continue
		}
		w.silence(p, "after 6 s of silence a peer counts as gone, and no sooner", g.Away, goneAfter)
		w.every(p, wire.Heartbeat, pulse, "a host sends a heartbeat every 500 ms")
		if !w.calm(p) {
			p.orders = p.orders[:0]
			continue
		}
		w.every(p, wire.Snapshot, 2*sim.TickTime, "a host sends a snapshot every other tick, on a path with no queue")
		w.reliable(p)
		if len(p.orders) > 0 && w.now-p.orders[0] > time.Duration(2+len(p.orders)/8)*slack+time.Second*time.Duration(len(p.orders)/8) {
			w.breach("a host answers an order in the next tick, up to 8 of them", "one has waited %v", w.now-p.orders[0])
		}
	}
}

func (w *Watch) following(p *path) {
	if p.left {
		return
	}
	w.silence(p, "a client is out of touch after 2.5 s of silence, and no sooner", !w.role.InTouch, touchFor)
	w.every(p, wire.Report, pulse, "a client reports every 500 ms")
	if rtt := w.role.RTT; p.count > len(p.trips) && (rtt < p.least-ms || rtt > p.worst+ms) {
		w.breach("the rtt is the median of the latest round trips", "it is %v, and they were from %v to %v", rtt, p.least, p.worst)
	}
	if w.role.Asks > 0 && w.role.InTouch {
		period := w.role.Asks + pulse/2
		if !w.calm(p) { // it goes by the ticks of its snapshots, which come late, or stand still with the host
			period += w.role.Asks + p.worst
		}
		if w.now-w.deadAt > period+pulse/2 {
			w.every(p, wire.PadRequest, period, "a dead pilot asks for a pad every respawn_ask")
		}
	}
	if w.calm(p) {
		w.reliable(p)
	}
}

// silence holds the process's word that a path is silent against the path.
func (w *Watch) silence(p *path, promise string, says bool, limit time.Duration) {
	silence := w.now - p.reached
	if silence > 1500*ms {
		p.silent = w.now
	}
	if w.now-max(w.since, p.born) < slack {
		return
	}
	// A client begins to count when it first asks to join, which is before its path is born here.
	if says && silence < limit-slack && p.count > 0 || !says && silence > limit+min(p.worst, 5*time.Second)+2*slack {
		w.breach(promise, "the path last worked both ways %v ago, with round trips of up to %v, and the process takes it for silent: %v", silence, p.worst, says)
	}
}

func (w *Watch) every(p *path, kind wire.Kind, period time.Duration, promise string) {
	if gap := w.now - max(p.sentAt[kind], p.born, w.since); gap > period+slack {
		w.breach(promise, "it has sent none for %v", gap)
	}
}

func (w *Watch) reliable(p *path) {
	if p.ackOwed != 0 && w.now-p.ackOwed > slack {
		w.breach("a chunk is acknowledged at once", "one has waited %v", w.now-p.ackOwed)
	}
	for i := range p.lanes {
		l := &p.lanes[i]
		if len(l.chunks) == 0 {
			continue
		}
		c := l.chunks[0]
		budget := max(firstRetry, p.worst*5/4+30*ms) << min(l.resends, 3)
		if waited := w.now - max(c.sentAt, l.movedAt, l.resentAt, w.since); waited > budget+slack {
			w.breach("a missing chunk is sent again after 120 ms, or a little more than a round trip", "one has waited %v after %d tries, with round trips of up to %v", waited, c.tries, p.worst)
		}
	}
}
