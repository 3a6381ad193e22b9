package match

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// refreshEvery spaces the fresh states of a client that stays stale.
const refreshEvery = 3 * sim.TicksPerSecond

// A viewCheck compares what a client says that it has built up with what it was sent.
type viewCheck struct {
	monitors    [len(viewSections)]*desync.Monitor[sim.Tick, viewHashes]
	events      eventsHash
	refreshedAt sim.Tick
	// suspect lasts from a stale checkpoint until the client agrees on some event.
	// A stalled one agrees with a fresh state until the next, which is no sign of health.
	suspect bool
}

// startViewCheck sends a link's first Welcome, from which all its hashes count.
func (l *link) startViewCheck() {
	h := l.host
	for i := range l.check.monitors {
		l.check.monitors[i] = desync.NewMonitor[sim.Tick, viewHashes](h.world.Tick(), h.env.Keep)
	}
	w := h.welcomeFor(l)
	l.check.monitors[bySnapshot].Ours(w.View.Tick, l.feed.note(w.View))
	l.feed.named = w.View.Tick
	l.tell(wire.Welcome, w)
}

func (l *link) checkpoint() {
	world, monitor := l.host.world, l.check.monitors[byCheckpoint]
	monitor.Ours(world.Tick(), viewHashes{uint64(l.check.events), xxhash.Sum64(world.Known(l.member.Seat)[:])})
	l.tell(wire.Checkpoint, &checkpoint{world.Tick()})
}

func (l *link) takeReport(r *report) {
	now := l.host.world.Tick()
	if named := r.Views[bySnapshot].Tick; named <= now {
		l.feed.named = max(l.feed.named, named)
		l.pace.hear(named, r.Snapshots)
	}
	l.vote = r.Vote
	for view, theirs := range r.Views {
		if theirs.Tick == 0 {
			continue
		}
		c := &l.check
		verdict := c.monitors[view].Theirs(theirs.Tick, theirs.Hashes)
		differs, isNew := verdict == desync.Diverged || verdict == desync.Apart, verdict == desync.Diverged
		if view == byCheckpoint && (differs || verdict == desync.Agreed) {
			l.host.self.link.local.Compared++
			isNew = isNew && !c.suspect
			c.suspect = differs || c.suspect && theirs.Hashes[0] == 0
		}
		if isNew {
			l.reportStale(view, theirs)
		}
		if isNew || differs && theirs.Tick > c.refreshedAt+refreshEvery {
			l.refresh()
		}
	}
}

func (l *link) reportStale(view int, theirs viewReport) {
	h, m := l.host, l.member
	expected, _ := l.check.monitors[view].Pair(theirs.Tick)
	ours := viewBundle(h.match, m.ID, hostSide, view, viewReport{theirs.Tick, expected})
	f := Finding{Kind: StaleView, Peer: m.ID, Tick: theirs.Tick,
		Difference: desync.Compare(ours.Sections, viewBundle(h.match, m.ID, peerSide, view, theirs).Sections)}
	i := 0
	if expected[0] == theirs.Hashes[0] {
		i = 1
	}
	f.Message = fmt.Sprintf("stale view at tick %d: what %s has built up differs from what it acknowledged, in %s (hash %s, and the host expects %s)",
		f.Tick, m.Name, f.Summary("", ""), hashText(theirs.Hashes[i]), hashText(expected[i]))
	l.announce(f, ours, &desynced{f.Tick, f.Message, int32(view + 1), theirs.Hashes})
}

// announce tells everyone who should know of a desync.
func (l *link) announce(f Finding, ours *desync.Bundle, word *desynced) {
	h := l.host
	h.env.logDesync(word, Who(l.member.ID, l.member.Seat))
	h.self.link.local.Tell(h.now, l.member.Name+": "+desyncNotice(f.Tick))
	if ours != nil {
		h.env.Observer.Bundle(ours)
	}
	h.env.Observer.Found(f)
	l.tell(wire.Desync, word)
}

// logDesync tells of a desync at once, and late of a world's fields, which the fog may hide.
func (e *Env) logDesync(word *desynced, attrs ...any) {
	if word.View > 0 {
		e.Log.Warn(word.Text, attrs...)
		return
	}
	e.LateLog.Warn(word.Text, attrs...)
	e.Log.Warn(desyncNotice(word.Tick), attrs...)
}

// refresh sends a fresh state, and has the next snapshots carry every part.
func (l *link) refresh() {
	now := l.host.world.Tick()
	l.check.events, l.check.refreshedAt = 0, now
	for i := range l.feed.changedAt {
		l.feed.changedAt[i] = now + 1
	}
	l.tell(wire.Welcome, l.host.welcomeFor(l))
}

func desyncNotice(tick sim.Tick) string {
	return fmt.Sprintf("desync at tick %d, mended with a fresh state", tick)
}

// The sides of a bundle.
const hostSide, peerSide = "host", "peer"

func viewBundle(match wire.MatchID, peer wire.PeerID, side string, view int, r viewReport) *desync.Bundle {
	return &desync.Bundle{Match: match.String(), Tick: int32(r.Tick), Side: side, Peer: peer.String(),
		Sections: desync.Sections(viewSections[view], r.Hashes[:], nil)}
}

func worldBundle(match wire.MatchID, peer wire.PeerID, side string, w *sim.World) *desync.Bundle {
	hashes := w.Hash()
	return &desync.Bundle{Match: match.String(), Tick: int32(w.Tick()), Side: side, Peer: peer.String(),
		Sections: desync.Sections(sim.SectionNames, hashes[:], w.Describe())}
}
