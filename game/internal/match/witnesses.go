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

// witnessing is a host's record of one witness.
type witnessing struct {
	on       bool
	issue    int32
	issuedAt sim.Tick
	stale    bool // it needs a fresh world
}

// An archive has the host's latest worlds, so that a witness's can be held
// against the one of its own tick. Stepping an older one again would not do: the
// fault may be that steps do not repeat.
type archive []archived

type archived struct {
	tick  sim.Tick
	saved []byte
}

func (a *archive) add(w *sim.World, keep sim.Tick) {
	if *a == nil {
		*a = make(archive, keep+1)
	}
	slot := &(*a)[int(w.Tick())%len(*a)]
	slot.tick, slot.saved = w.Tick(), w.AppendSave(slot.saved[:0])
}

func (a archive) at(tick sim.Tick) (*sim.World, error) {
	if tick < 0 || a[int(tick)%len(a)].tick != tick {
		return nil, errors.New("the host no longer has that tick")
	}
	return sim.Load(a[int(tick)%len(a)].saved)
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

// Backed reports whether every peer that is to be a witness has been sent the
// world, and lists them.
func (h *Host) Backed() (witnesses []wire.PeerID, all bool) {
	all = h.heir != nil || !slices.ContainsFunc(h.members, (*member).canWitness)
	for _, m := range h.members {
		on := m.link != nil && m.link.witness.on
		all = all && on == h.shouldWitness(m)
		if on {
			witnesses = append(witnesses, m.ID)
		}
	}
	return witnesses, all
}

func (h *Host) shouldWitness(m *member) bool {
	return m.canWitness() && (m == h.heir || m.Witness == WitnessAlways)
}

func (h *Host) tellWitnesses(isCheckpoint bool) {
	h.chooseHeir()
	var room [maxMembers]*link
	witnesses := room[:0]
	for _, m := range h.members {
		switch l := m.link; {
		case h.shouldWitness(m):
			witnesses, h.retell = append(witnesses, l), h.retell || !l.witness.on
		case l != nil && l.witness.on:
			l.witness.on, h.retell = false, true
			l.tell(wire.Dismiss, &dismiss{})
		}
	}
	if len(witnesses) == 0 {
		return
	}
	h.archive.add(h.world, h.env.Keep)
	if h.retell {
		h.tellMembers(witnesses)
	}
	h.step = step{h.batch.orders, h.hashes.World(), isCheckpoint}
	for _, l := range witnesses {
		if w := &l.witness; !w.on || w.stale && h.world.Tick() >= w.issuedAt+reissueEvery {
			*w = witnessing{on: true, issue: w.issue + 1, issuedAt: h.world.Tick()}
			l.tell(wire.World, &savedWorld{w.issuedAt, h.step.Hash, w.issue, h.world.Save()})
		} else {
			l.tell(wire.Step, &h.step)
		}
	}
}

// tellMembers ranks those who asked to witness before the one who was picked.
func (h *Host) tellMembers(witnesses []*link) {
	slices.SortStableFunc(witnesses, func(a, b *link) int { return int(b.member.Witness - a.member.Witness) })
	for rank, l := range witnesses {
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
