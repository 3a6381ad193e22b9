package match

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	// heirPatience is how long a better-placed peer that has yet to join keeps
	// the next one from being made the witness.
	heirPatience = 2 * time.Second
	// reissueEvery spaces the worlds of a witness that keeps diverging.
	reissueEvery = sim.TicksPerSecond
)

// A witnessRole says which world a host gives a peer.
type witnessRole uint8

const (
	noWitness   witnessRole = iota
	lateWitness             // as it was an Embargo ago, and the rest at the match's end
	backup                  // as it is, so that the peer can take over
)

// witnessing is a host's record of one witness.
type witnessing struct {
	role     witnessRole
	hasWorld bool
	issue    int32
	issuedAt sim.Tick
	stale    bool // it needs a fresh world
	// tick and hash are of the latest world that it was told of, and next is its place in the history.
	tick sim.Tick
	hash uint64
	next int
}

// An archive has the host's latest worlds, so that a witness's can be held
// against the one of its own tick. Stepping an older one again would not do: the
// fault may be that steps do not repeat.
type archive []archived

type archived struct {
	tick  sim.Tick
	world sim.Kept
}

func (a *archive) add(w *sim.World, keep sim.Tick) {
	if *a == nil {
		*a = make(archive, keep+1)
	}
	slot := &(*a)[int(w.Tick())%len(*a)]
	slot.tick = w.Tick()
	w.Keep(&slot.world)
}

func (a archive) at(tick sim.Tick) (*sim.World, error) {
	if tick < 0 || len(a) == 0 || a[int(tick)%len(a)].tick != tick {
		return nil, errors.New("the host no longer has that tick")
	}
	return sim.Load(a[int(tick)%len(a)].world.Save())
}

func (m *member) canWitness() bool {
	return m.link != nil && m.link.conn != nil && !m.away && m.Witness != WitnessNever
}

// chooseHeir keeps the witness that it has, or picks the best-placed peer.
func (h *Host) chooseHeir() {
	if h.heir != nil && h.heir.canWitness() {
		return
	}
	h.heir = nil
	for _, m := range h.members {
		if m.canWitness() {
			h.heir = m
			return
		}
		if m.link == nil && !m.left && !m.away && m.Witness != WitnessNever && h.now-m.since < heirPatience {
			return
		}
	}
}

// Backed reports whether every peer that is to be a backup has been sent the
// world, and lists them.
func (h *Host) Backed() (witnesses []wire.PeerID, all bool) {
	all = h.heir != nil || !slices.ContainsFunc(h.members, (*member).canWitness)
	for _, m := range h.members {
		on := m.link != nil && m.link.witness.role == backup
		all = all && on == (h.roleOf(m) == backup)
		if on {
			witnesses = append(witnesses, m.ID)
		}
	}
	return witnesses, all
}

// roleOf is the host's choice alone. To ask for the world makes no peer a backup.
func (h *Host) roleOf(m *member) witnessRole {
	switch {
	case !m.canWitness():
		return noWitness
	case m == h.heir || h.env.isBackup(m.ID):
		return backup
	case m.Witness == WitnessAlways:
		return lateWitness
	}
	return noWitness
}

// appoint gives a peer another role.
func (l *link) appoint(role witnessRole) {
	h, m, w := l.host, l.member, &l.witness
	switch role {
	case backup:
		h.env.Log.Info("a witness gets the live world, as a backup", Who(m.ID, m.Seat), "name", m.Name)
		if h.env.asksLate(m.binding) { // so that its replay has no gap
			l.tellHistory(h.world.Tick())
		}
	case lateWitness:
		h.env.Log.Info("a witness gets the world late", Who(m.ID, m.Seat), "name", m.Name, "by", Embargo)
	}
	if w.role == backup {
		w.hasWorld = false
		l.tell(wire.Dismiss, &dismiss{})
	}
	h.retell = h.retell || role == backup || w.role == backup
	w.role = role
}

func (h *Host) tellWitnesses(isCheckpoint bool) {
	h.chooseHeir()
	var room [maxMembers]*link
	backups, wanted := room[:0], h.env.history.isKept()
	for _, m := range h.members {
		wanted = wanted || h.env.asksLate(m.binding)
		role := h.roleOf(m)
		if m.link != nil && m.link.witness.role != role {
			m.link.appoint(role)
		}
		if role == backup {
			backups = append(backups, m.link)
		}
	}
	h.step = step{h.batch.orders, h.hashes.World(), isCheckpoint}
	if len(backups) > 0 {
		h.tellBackups(backups)
	}
	if !wanted {
		return
	}
	h.env.history.add(h.match, h.step, h.world)
	until := h.world.Tick()
	if !h.world.Outcome().Over {
		until, h.endedAt = until-embargoTicks, until+1
	}
	for _, m := range h.members {
		if m.link != nil && m.link.witness.role == lateWitness {
			m.link.tellHistory(until)
		}
	}
}

func (h *Host) tellBackups(backups []*link) {
	now := h.world.Tick()
	h.archive.add(h.world, h.env.Keep)
	if h.retell {
		h.tellMembers(backups)
	}
	for _, l := range backups {
		w := &l.witness
		if !w.hasWorld || w.tick != now-1 || w.stale && now >= w.issuedAt+reissueEvery {
			l.issueWorld(now, h.step.Hash, h.world.Save())
		} else {
			l.tell(wire.Step, &h.step)
		}
		w.tick, w.hash = now, h.step.Hash
	}
}

func (l *link) issueWorld(tick sim.Tick, hash uint64, saved []byte) {
	w := &l.witness
	w.hasWorld, w.stale, w.issue, w.issuedAt = true, false, w.issue+1, tick
	l.tell(wire.World, &savedWorld{tick, hash, w.issue, saved})
}

// tellMembers ranks the backups that were named before the one that was picked.
func (h *Host) tellMembers(backups []*link) {
	picked := func(l *link) int {
		if h.env.isBackup(l.member.ID) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(backups, func(a, b *link) int { return picked(a) - picked(b) })
	for rank, l := range backups {
		l.tell(wire.Members, &members{int32(rank), h.bindings()})
	}
	h.retell = false
}

func (l *link) takeDiverged(d *savedWorld) {
	h, m := l.host, l.member
	if d.Issue == 0 || d.Issue != l.witness.issue || l.witness.stale {
		h.env.Log.Debug("a witness differed in a world that has been replaced", Who(m.ID, m.Seat), "at", d.Tick)
		return
	}
	l.witness.stale = true
	f := Finding{Kind: Desync, Peer: m.ID, Tick: d.Tick}
	var bundle *desync.Bundle
	ours, err := h.archive.at(d.Tick)
	if err == nil {
		bundle = worldBundle(h.match, m.ID, hostSide, ours)
	}
	theirs, loadErr := sim.Load(d.Saved)
	if err = errors.Join(err, loadErr); err != nil {
		f.Message = fmt.Sprintf("desync at tick %d: %s has the hash %s, and its fields cannot be compared: %v", d.Tick, m.Name, hashText(d.Hash), err)
	} else {
		f.Difference = desync.Compare(bundle.Sections, worldBundle(h.match, m.ID, peerSide, theirs).Sections)
		f.Message = fmt.Sprintf("desync at tick %d in %s (hash %s on the host, %s on %s)",
			d.Tick, f.Summary("the host", m.Name), hashText(ours.Hash().World()), hashText(d.Hash), m.Name)
	}
	l.announce(f, bundle, &desynced{Tick: d.Tick, Text: f.Message})
}
