package match

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	// Embargo is how old the whole world must be before a player may see it, while its match goes on.
	Embargo      = 2 * time.Minute
	embargoTicks = sim.Tick(Embargo / sim.TickTime)
	// historyTicks leaves a minute in which a late witness can come back and miss nothing.
	historyTicks = embargoTicks + 60*sim.TicksPerSecond
	// startEvery spaces the worlds from which a late witness can start.
	startEvery = 20 * sim.TicksPerSecond
)

// A history has a match's last minutes, for its late witnesses. The backups keep
// one as the host does, so that a takeover leaves no gap.
type history struct {
	match   wire.MatchID
	entries []entry // the first has a world
	dropped int     // how many came before them
}

// An entry is one tick. With a world and no step, it does not follow from the one before.
type entry struct {
	tick  sim.Tick
	hash  uint64
	step  *step
	saved []byte
}

// restart adds a world that no step led to. What came after its tick is to be told again, or is void.
func (y *history) restart(match wire.MatchID, w *sim.World, hash uint64) {
	if match != y.match {
		*y = history{dropped: y.end()}
	}
	y.entries = slices.DeleteFunc(y.entries, func(e entry) bool { return e.tick > w.Tick() })
	y.match, y.entries = match, append(y.entries, entry{tick: w.Tick(), hash: hash, saved: w.Save()})
}

// add takes a step, and the world after it.
func (y *history) add(match wire.MatchID, s step, w *sim.World) {
	if match != y.match || !y.isKept() {
		y.restart(match, w, s.Hash)
		return
	}
	s.Orders = slices.Clone(s.Orders)
	e := entry{tick: w.Tick(), hash: s.Hash, step: &s}
	if e.tick%startEvery == 0 {
		e.saved = w.Save()
		old := y.startFor(e.tick - historyTicks)
		y.entries, y.dropped = slices.Delete(y.entries, 0, old), y.dropped+old
	}
	y.entries = append(y.entries, e)
}

// isKept holds from when a peer first asks. It stays so, since one that has left may come back.
func (y *history) isKept() bool { return len(y.entries) > 0 }

func (y *history) end() int { return y.dropped + len(y.entries) }

// startFor gives the index of the last world that is no later than a tick, or else 0.
func (y *history) startFor(tick sim.Tick) int {
	for i, e := range slices.Backward(y.entries) {
		if e.saved != nil && e.tick <= tick {
			return i
		}
	}
	return 0
}

// isBackup reports whether a host that this process runs gives a peer the live world, whoever else is there.
func (e *Env) isBackup(id wire.PeerID) bool { return slices.Contains(e.Backups, id) }

// asksLate reports whether a peer wants the world, and may have to wait for it.
func (e *Env) asksLate(b binding) bool { return b.Witness == WitnessAlways && !e.isBackup(b.ID) }

// tellHistory sends a witness what it lacks of the history, up to a tick.
func (l *link) tellHistory(until sim.Tick) {
	y, w := &l.host.env.history, &l.witness
	if !w.hasWorld || w.next < y.dropped {
		w.hasWorld, w.next = false, y.dropped+y.startFor(w.tick)
	}
	for ; w.next < y.end() && y.entries[w.next-y.dropped].tick <= until; w.next++ {
		e := &y.entries[w.next-y.dropped]
		if e.saved != nil && (!w.hasWorld || w.stale || e.step == nil && e.hash != w.hash) {
			l.issueWorld(e.tick, e.hash, e.saved)
		} else if e.step != nil {
			l.tell(wire.Step, e.step)
		}
		w.tick, w.hash = e.tick, e.hash
	}
}

// owesHistory reports whether a late witness that is here has yet to get the match's end.
func (h *Host) owesHistory() bool {
	return slices.ContainsFunc(h.members, func(m *member) bool {
		if !m.canWitness() || m.link.witness.role != lateWitness {
			return false
		}
		// Each step since the end is one chunk.
		return m.link.conn.Unacked(wire.Step) > int(h.world.Tick()-h.endedAt)
	})
}
