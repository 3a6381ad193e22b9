package node

import (
	"cmp"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
)

const (
	noticeFor = 10 * time.Second
	newsShown = 64
)

// Phase is where a node is on its way through a match.
type Phase string

// The phases.
const (
	InLobby Phase = "lobby"
	Joining Phase = "joining"
	Playing Phase = "playing"
	Over    Phase = "over"
)

// Phase says where the node is. One that has lost its host plays on until it
// finds another to join.
func (n *Node) Phase() Phase {
	switch {
	case n.host == nil && n.client == nil:
		return InLobby
	case n.client != nil && !n.client.Welcomed():
		return Joining
	case n.Player.View.Outcome.Over:
		return Over
	}
	return Playing
}

// InTouch reports whether it hosts, or its path to the host works.
func (n *Node) InTouch(now time.Duration) bool {
	return n.host != nil || n.client != nil && n.client.InTouch(now)
}

// World is the whole world of a host or witness, or nil.
func (n *Node) World() *sim.World {
	switch {
	case n.host != nil:
		return n.host.World()
	case n.client != nil:
		return n.client.World()
	}
	return nil
}

// Waiting says what the node waits for, and what stands in its way. Both are
// empty while it plays.
func (n *Node) Waiting(now time.Duration) (status, problem string) {
	switch c := n.client; {
	case n.InTouch(now):
		return "", ""
	case c == nil:
		sight := n.lobby.Sight()
		if n.lost {
			sight.Problem = cmp.Or(sight.Problem, "The match is lost: its host and every witness are gone. A new one starts from here.")
		}
		return sight.Status, sight.Problem
	case !c.Welcomed():
		return "joining the match of " + n.nameOf(c.Route, c.Claim), c.Refusal()
	case c.HostLeft():
		return "the host has left: waiting for a new one", ""
	}
	silence := now - n.touchedAt + match.TouchFor
	return fmt.Sprintf("lost the link to the host %d s ago", silence/time.Second), ""
}

// Show fills in all that the screen may show now.
func (n *Node) Show(now time.Duration, st *hud.State) {
	*st = hud.State{Name: n.env.Self.Name, Net: n.Net(now), Address: n.address}
	if n.lobby != nil && n.Phase() != Playing && n.Phase() != Over {
		st.Lobby = n.showLobby(now)
		return
	}
	p := n.Player
	ShowPlayer(now, p, st)
	st.Rematch = hud.Rematch{Offered: p.View.Outcome.Over, Asked: p.Vote() == match.Asking, At: p.Rematch.At, Awaited: int(p.Rematch.Awaited)}
}

// ShowPlayer fills in the part of the screen's state that is a player's.
func ShowPlayer(now time.Duration, p *match.Player, st *hud.State) {
	st.Settings, st.Map, st.HostSeat, st.Respawn = &p.Settings, &p.Map, p.HostSeat, p.WaitsFor()
	st.View, st.Clock = p.Picture(now)
	st.Launched = p.Launched
	st.News, st.Blasts = p.News[max(len(p.News)-newsShown, 0):], p.Blasts
}

func (n *Node) showLobby(now time.Duration) *hud.Lobby {
	l := &hud.Lobby{Name: n.cfg.Mesh.Lobby, Want: n.Want}
	l.Status, l.Problem = n.Waiting(now)
	for _, p := range n.lobby.Sight().Peers {
		l.Peers = append(l.Peers, hud.LobbyPeer{Name: p.Name, Self: p.Self,
			Linked: p.Linked, RTT: p.RTT, Relayed: p.Relayed, Elected: p.Elected})
	}
	return l
}

// Net gives the figures of the net panel.
func (n *Node) Net(now time.Duration) hud.Net {
	p, stats := n.Player, n.Stats()
	net := hud.Net{Role: "host", Sent: stats.Out.Count, Received: stats.In.Count, Dropped: stats.Dropped(),
		Checked: p.Checked, Mismatches: p.Mismatches, Compared: p.Compared, Hash: p.Hash, HashTick: p.HashTick}
	_, net.InFlight = p.OrderCounts()
	if c := n.client; c != nil {
		net.Role, net.HostName, net.Relayed, net.RTT = "client", n.nameOf(c.Route, c.Claim), c.Route.Len() > 1, c.RTT()
		net.Lead = int(p.Lead(now))
		if c.World() != nil {
			net.Role = "witness"
		}
	} else if n.cfg.Solo {
		net.Role = "solo"
	}
	if n.lobby != nil {
		return net // the lobby screen says it at length
	}
	status, problem := n.Waiting(now)
	if c := n.client; status == "" && c != nil && c.Late(now) > 0 {
		status = fmt.Sprintf("your view is %d s late: the link to the host is too slow", c.Late(now)/time.Second)
	}
	if net.Notice = cmp.Or(problem, status); net.Notice == "" && now-p.NoticeAt < noticeFor {
		net.Notice = p.Notice
	}
	return net
}
