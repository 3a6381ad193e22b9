package game

import (
	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/node"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Phase is where a peer is on its way through a match.
type Phase = node.Phase

// The phases. A peer that has lost its host is Playing until it joins another.
const (
	Joining = node.Joining
	Playing = node.Playing
	Over    = node.Over
)

// MatchID names a match, whoever hosts it. It prints as 16 hex digits.
type MatchID = wire.MatchID

// Status is a peer's place in its match. It is cheap to ask for.
type Status struct {
	Phase         Phase
	Seat          Seat
	Host, Witness bool // a late witness does not count: it has no live world
	InTouch       bool // it hosts, or its path to the host works
	Relayed       bool // that path goes through another peer
	Match         MatchID
	HostID        ID
	Epoch         int // how many takeovers and rematches came before

	// Tick is that of its newest snapshot, and Seen the latest of which it has
	// all the events too. WorldTick is that of a host's or witness's world.
	Tick, Seen, WorldTick Tick
	Deaths                int
	// LastDiverged is the tick at which a witness's world last began to differ, or 0.
	LastDiverged Tick

	// Orders counts those that it has sent, and InFlight those with no receipt
	// yet. A client's host has acknowledged the first Acked of Stream.
	Orders, InFlight, Acked int
	Stream                  Stream
	// Staged counts the staging orders that a host has yet to apply.
	Staged int

	// Solo says that it has no network, and Menu that its menu is open. Both together pause it.
	Solo, Menu bool
	// Rematch says that one has been asked for, and is yet to start for this peer.
	Rematch bool
	// Quit says that the player has asked to. Its caller should now have it Leave.
	Quit bool
}

// Status says where the peer is.
func (p *Peer) Status() Status {
	n, player := p.node, p.node.Player
	s := Status{Phase: n.Phase(), Seat: player.Seat(), InTouch: n.InTouch(p.now),
		Tick: player.View.Tick, Seen: player.Seen, Deaths: int(player.View.Own.Deaths), LastDiverged: player.LastDiverged,
		Solo: n.Solo(), Menu: p.screen.InMenu(), Rematch: player.Rematch.At > 0, Quit: p.quit}
	s.Orders, s.InFlight = player.OrderCounts()
	var claim lobby.Claim
	if h, c := n.Host(), n.Client(); h != nil {
		s.Host, claim, s.Staged = true, h.Claim(p.now), h.Staged()
	} else if c != nil {
		stream, acked := c.Acked()
		s.Witness, claim, s.Stream, s.Acked = c.World() != nil, c.Claim, stream, int(acked)
		s.Relayed = c.Route.Len() > 1
	}
	s.Match, s.HostID, s.Epoch = claim.Match, claim.Host, int(claim.Epoch)
	if w := n.World(); w != nil {
		s.WorldTick = w.Tick()
	}
	return s
}

// Waiting says what the peer waits for, and what stands in its way. Both are
// empty while it plays.
func (p *Peer) Waiting() (status, problem string) { return p.node.Waiting(p.now) }

// Hosting is a match as its host sees it.
type Hosting struct {
	Members []Member
	// Witnesses have been sent the world. Backed says that no other is to be.
	Witnesses []ID
	Backed    bool
}

// A Member is a peer of the match, or one of the host's bots, which has no ID.
type Member struct {
	ID      ID
	Seat    Seat
	InTouch bool
	// MayDrop says that the match lets a Dead tank come back.
	Dead, MayDrop bool
	Deaths        int
}

// Hosting describes the match that this peer hosts. It is zero on any other.
func (p *Peer) Hosting() (hosting Hosting) {
	h := p.node.Host()
	if h == nil {
		return hosting
	}
	world, taken := h.World(), sim.SeatSet(0)
	hosting.Witnesses, hosting.Backed = h.Backed()
	hosting.Members = make([]Member, 0, sim.MaxSeats)
	for _, m := range h.Members(p.now) {
		hosting.Members, taken = append(hosting.Members, memberOf(world, m.ID, m.Seat, m.InTouch)), taken|sim.Only(m.Seat)
	}
	for seat := range Seat(world.Settings().Seats) {
		if !taken.Has(seat) {
			hosting.Members = append(hosting.Members, memberOf(world, 0, seat, true))
		}
	}
	return hosting
}

func memberOf(world *sim.World, id ID, seat Seat, inTouch bool) Member {
	alive, _, deaths := world.Life(seat)
	return Member{id, seat, inTouch, seat != NoSeat && !alive, world.Settings().Respawn && !world.Outcome().Over, int(deaths)}
}

// An Election is what the lobby measured, and how it ranked the peers.
type Election = lobby.Result

// Election is the one that made this peer the host. It is zero if none did.
func (p *Peer) Election() Election { return p.node.Election() }

// Net has the figures of the net panel, since the peer was made.
type Net = hud.Net

// Net gives the net panel's figures.
func (p *Peer) Net() Net { return p.node.Net(p.now) }

// A Flow counts datagrams or messages each way, and their bytes.
type Flow struct{ Sent, Received, BytesOut, BytesIn int }

// Traffic counts all that a process has sent, received and refused.
type Traffic struct {
	Flow
	ByMessage map[string]Flow
	// Refused counts the datagrams that it dropped, by cause.
	Refused map[string]int
	// Unsent counts datagrams that had no link to leave by, and Superseded the
	// snapshots that were late or never whole.
	Unsent, Superseded int
	// Loss has, for each peer with a link to this one, the share of its datagrams that have not come.
	Loss map[ID]float64
}

// Traffic gives the peer's counts.
func (p *Peer) Traffic() Traffic {
	t := TrafficOf(p.node.Stats())
	t.Loss = p.node.Loss()
	return t
}

// Snapshots counts the snapshot messages that the peer has received, for far less than Traffic costs.
func (p *Peer) Snapshots() int { return p.node.Stats().KindsIn[wire.Snapshot].Count }

// TrafficOf names the counts of a peer or an Introducer.
func TrafficOf(s *wire.Stats) Traffic {
	flow := func(out, in wire.Traffic) Flow { return Flow{out.Count, in.Count, out.Bytes, in.Bytes} }
	t := Traffic{flow(s.Out, s.In), map[string]Flow{}, map[string]int{}, s.Unsent, s.Superseded, nil}
	for kind, name := range wire.KindNames {
		t.ByMessage[name] = flow(s.KindsOut[kind], s.KindsIn[kind])
	}
	for cause, name := range wire.CauseNames {
		t.Refused[name] = s.Refused[cause]
	}
	return t
}
