// Package checks has the findings that no single peer can make, because they
// take a look at several: orders that go astray, ghosts, and a split brain. Each
// check is fed what the peers say of themselves, and changes nothing.
package checks

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// The kinds of finding that only tanks have.
const (
	StaleView  result.FindingKind = "stale_view"
	Mispredict result.FindingKind = "mispredict"
	FogLeak    result.FindingKind = "fog_leak"
	Ghost      result.FindingKind = "ghost"
	Order      result.FindingKind = "order"
	SplitBrain result.FindingKind = "split_brain"
	HUD        result.FindingKind = "hud"
	Rule       result.FindingKind = "rule"
	Screen     result.FindingKind = "screen"
	Motion     result.FindingKind = "motion"
	Timing     result.FindingKind = "timing"
	Stuck      result.FindingKind = "stuck"
	Leak       result.FindingKind = "leak"
)

// Kinds lists them.
var Kinds = []result.FindingKind{StaleView, Mispredict, Ghost, Order, FogLeak, SplitBrain, HUD, Rule, Screen, Motion, Timing, Stuck, Leak}

// Report takes a finding about a peer.
type Report func(kind result.FindingKind, peer game.ID, message string)

// A Sight is a peer at one moment. One that is not Awake is down, frozen or paused,
// and nothing is expected of it.
type Sight struct {
	Name  string
	ID    game.ID
	Awake bool
	game.Status
}

// Follows reports whether the peer is in touch with that host, or is that host.
func (s *Sight) Follows(host *Sight) bool {
	return s.Awake && s.InTouch && host.Awake && host.Host && s.HostID == host.ID && s.Match == host.Match && s.Epoch == host.Epoch
}

// find gives the peer with an id, or nil.
func find(peers []Sight, id game.ID) *Sight {
	if i := slices.IndexFunc(peers, func(s Sight) bool { return s.ID == id }); i >= 0 {
		return &peers[i]
	}
	return nil
}

// timers time conditions that must not last. One that is not confirmed in a
// round of looks is over.
type timers[K comparable] struct {
	open map[K]timer
}

type timer struct {
	since, seen time.Duration
	reported    bool
}

// lasted confirms a condition. It is true once, when the condition has lasted for limit.
func (ts *timers[K]) lasted(key K, now, limit time.Duration) bool {
	if ts.open == nil {
		ts.open = map[K]timer{}
	}
	t, known := ts.open[key]
	if !known {
		t.since = now
	}
	due := !t.reported && now-t.since >= limit
	ts.open[key] = timer{t.since, now, t.reported || due}
	return due
}

// endRound stops the timers that were not confirmed now.
func (ts *timers[K]) endRound(now time.Duration) {
	maps.DeleteFunc(ts.open, func(_ K, t timer) bool { return t.seen != now })
}

// applyWithin is ample: a host applies an order within a second of taking it,
// even behind a full queue.
const applyWithin = 5 * time.Second

// Orders holds each stream of orders to being applied once each, in order.
type Orders struct {
	applied map[game.Stream]int
	waiting timers[awaited]
}

type awaited struct {
	stream game.Stream
	nth    int
}

// Applied takes a host's word that it applied an order.
func (o *Orders) Applied(a game.Applied, report Report) {
	if o.applied == nil {
		o.applied = map[game.Stream]int{}
	}
	last := o.applied[a.Stream]
	o.applied[a.Stream] = max(last, a.Nth)
	switch {
	case a.Nth <= last:
		report(Order, a.Peer, fmt.Sprintf("its order %d was applied twice, or late: the host had applied order %d already", a.Nth, last))
	case a.Nth > last+1:
		report(Order, a.Peer, fmt.Sprintf("its order %d was applied out of order: order %d was due", a.Nth, last+1))
	}
}

// Look finds orders that a host acknowledged and does not apply.
func (o *Orders) Look(now time.Duration, peers []Sight, report Report) {
	for i := range peers {
		p := &peers[i]
		due := o.applied[p.Stream] + 1
		if p.Acked < due {
			continue
		}
		if host := find(peers, p.HostID); host != nil && p.Follows(host) && o.waiting.lasted(awaited{p.Stream, due}, now, applyWithin) {
			report(Order, p.ID, fmt.Sprintf("its order %d was acknowledged by %s and never applied", due, host.Name))
		}
	}
	o.waiting.endRound(now)
}

// Ghosts finds pilots who stay dead, and living tanks that a screen does not show alive.
type Ghosts struct {
	limit   time.Duration
	dead    timers[death]
	undrawn timers[seatOf]
}

type seatOf struct {
	peer game.ID
	seat game.Seat
}

// A tank can come back and die again between two looks.
type death struct {
	seatOf
	number int
}

// NewGhosts allows a pilot 25 s, or more if the rules make the longest honest
// wait longer than their default of 20 s.
func NewGhosts(rules []game.Rule) *Ghosts {
	limit := 5 * time.Second
	for _, r := range rules {
		if r.Name == "respawn_wait" || r.Name == "respawn_ground" {
			limit += time.Duration(r.Thousandths) * time.Millisecond
		}
	}
	return &Ghosts{limit: max(limit, 25*time.Second)}
}

// LookAtMatch takes the members of one host's match.
func (g *Ghosts) LookAtMatch(now time.Duration, host *Sight, members []game.Member, peers []Sight, report Report) {
	for _, m := range members {
		pilot, name := host, "the bot"
		if m.ID != 0 {
			pilot, name = find(peers, m.ID), "its pilot"
		}
		if !m.Dead || !m.MayDrop || !m.InTouch || pilot == nil || !pilot.Follows(host) {
			continue
		}
		if g.dead.lasted(death{seatOf{host.ID, m.Seat}, m.Deaths}, now, g.limit) {
			report(Ghost, pilot.ID, fmt.Sprintf("%s in seat %d is still dead after %v in touch with the host", name, m.Seat, g.limit))
		}
	}
}

// LookAtScreen takes the seats that a peer knows to be alive and does not draw so.
func (g *Ghosts) LookAtScreen(now time.Duration, peer *Sight, undrawn []game.Seat, report Report) {
	for _, seat := range undrawn {
		if g.undrawn.lasted(seatOf{peer.ID, seat}, now, 0) {
			report(Ghost, peer.ID, fmt.Sprintf("it draws the tank of seat %d as a wreck, or not at all, and its newest snapshot has that tank alive", seat))
		}
	}
}

// EndRound follows the looks of one moment.
func (g *Ghosts) EndRound(now time.Duration) {
	g.dead.endRound(now)
	g.undrawn.endRound(now)
}

const mergeWithin = 10 * time.Second

// Hosts finds two hosts of one match that could meet and both carry on.
type Hosts struct{ rivals timers[[2]game.ID] }

// Look takes the peers, and a way to ask whether two can reach each other, by index.
func (h *Hosts) Look(now time.Duration, peers []Sight, reach func(i, j int) bool, report Report) {
	for i := range peers {
		a := &peers[i]
		for j := i + 1; j < len(peers) && a.Awake && a.Host; j++ {
			b := &peers[j]
			if b.Awake && b.Host && a.Match == b.Match && reach(i, j) && h.rivals.lasted([2]game.ID{a.ID, b.ID}, now, mergeWithin) {
				report(SplitBrain, b.ID, fmt.Sprintf("%s (epoch %d) and %s (epoch %d) have been able to reach each other for %v, and both still host the match",
					a.Name, a.Epoch, b.Name, b.Epoch, mergeWithin))
			}
		}
	}
	h.rivals.endRound(now)
}
