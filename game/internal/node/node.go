// Package node is one process of the game, less its I/O. It goes from the lobby
// to hosting or joining, follows the match from host to host, and back.
package node

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/promises"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Config is all that a node is made from. New fills in the parts that join
// Env to Mesh.
type Config struct {
	Env      match.Env
	Mesh     lobby.Config
	Log      slog.Handler
	LateLog  slog.Handler // for lines that tell what the fog hides; or nil, for Log
	Settings sim.Settings // of a match that it starts
	Solo     bool
	Hosts    bool // from the start, with no election
	Flown    bool // by a bot
	// Punctual says that its clock is virtual, so that it can be held to the protocol's times.
	Punctual bool
}

// A Node is one process. It is in the lobby, or it has a host or a client.
type Node struct {
	Player *match.Player
	// Want is how many peers an election waits for. While Held, the one who is
	// elected does not start.
	Want int
	Held bool

	address string // on its own network, or ""
	cfg     Config
	env     *match.Env
	mesh    *lobby.Mesh
	lobby   *lobby.Lobby
	host    *match.Host
	client  *match.Client

	election lobby.Result
	pollAt   time.Duration
	following

	now    time.Duration
	watch  *promises.Watch // or nil
	guests []promises.Guest
}

// New makes a node. One that plays solo, or hosts, is playing already.
func New(now time.Duration, cfg Config) *Node {
	n := &Node{cfg: cfg, now: now, pollAt: now}
	if cfg.Mesh.LAN.IsValid() {
		n.address = cfg.Mesh.LAN.String()
	}
	n.env = &n.cfg.Env
	n.env.Log, n.env.LateLog = slog.New(stamper{cfg.Log, n}), slog.New(stamper{cmp.Or(cfg.LateLog, cfg.Log), n})
	cfg.Mesh.Self, cfg.Mesh.Secret, cfg.Mesh.Log = n.env.Self, n.env.Secret, n.env.Log
	n.mesh = lobby.NewMesh(cfg.Mesh)
	n.env.Send, n.env.Stats = n.mesh.SendBy, &n.mesh.Stats
	if cfg.Punctual {
		n.watchTimes()
	}
	n.Player = match.NewPlayer(n.env, cfg.Flown)
	if cfg.Solo || cfg.Hosts {
		n.startHosting(now, match.NewHost(now, n.env, n.Player, cfg.Settings, []lobby.Candidate{{Who: n.env.Self, Wish: n.env.Wish}}, nil))
	} else {
		n.lobby = n.mesh.Enter(now, n.env.Wish)
	}
	return n
}

// SetBackups names the peers that get the live world whenever this node hosts.
func (n *Node) SetBackups(ids []wire.PeerID) { n.env.Backups = ids }

// Solo reports whether it plays with no network.
func (n *Node) Solo() bool { return n.cfg.Solo }

// Host is its host, or nil.
func (n *Node) Host() *match.Host { return n.host }

// Client is its client, or nil.
func (n *Node) Client() *match.Client { return n.client }

// Stats counts its datagrams.
func (n *Node) Stats() *wire.Stats { return &n.mesh.Stats }

// Election is the one that made this node the host, if one did.
func (n *Node) Election() lobby.Result { return n.election }

// Loss gives the share of each linked peer's datagrams that have not come.
func (n *Node) Loss() map[wire.PeerID]float64 { return n.mesh.Loss() }

// Receive takes a datagram.
func (n *Node) Receive(now time.Duration, from netip.AddrPort, data []byte) {
	n.now = now
	if n.cfg.Solo { // its process has had a network game, and others still call
		n.mesh.Refuse(wire.Stranger)
		return
	}
	mail, err := n.mesh.Receive(now, from, data)
	if err == nil && len(mail.Body) > 0 && n.watch != nil && n.isCurrent(mail) {
		n.watch.Heard(now, mail.Back.Target(), mail.Body)
	}
	switch {
	case err != nil || len(mail.Body) == 0:
	case n.host != nil:
		err = n.host.Receive(now, mail)
	case n.client != nil:
		err = n.client.Receive(now, mail)
	default:
		err = wire.BadToken
	}
	if err != nil {
		n.mesh.Refuse(err)
		n.env.Log.Debug("refused a datagram", "from", from, "cause", err)
	}
}

// Give sends the player's order.
func (n *Node) Give(now time.Duration, o sim.Order) {
	n.now = now
	n.Player.Give(now, o)
	if n.client != nil {
		n.client.Flush(now)
	}
}

// Drain empties the outbox into send. A payload is valid only in that call.
func (n *Node) Drain(send func(netip.AddrPort, []byte)) { n.mesh.Drain(send) }

// Advance does what is due, and returns when to call it next.
func (n *Node) Advance(now time.Duration) time.Duration {
	if now < n.pollAt {
		return n.pollAt
	}
	n.now = now
	n.excuse(now - n.pollAt)
	n.pollAt = now - now%sim.TickTime + sim.TickTime
	if !n.cfg.Solo {
		n.follow(now)
	}
	switch {
	case n.host != nil && n.host.RematchDue():
		n.startHosting(now, n.host.Rematch(now))
	case n.host != nil:
		n.host.Advance(now)
	case n.client != nil:
		n.client.Poll(now)
	}
	if !n.cfg.Solo {
		n.mesh.Poll(now, n.status(now))
	}
	if n.watch != nil {
		n.lookAtTimes()
	}
	return n.pollAt
}

// Leave says goodbye. The node is of no more use, once it has been drained.
func (n *Node) Leave(now time.Duration) {
	n.now = now
	n.env.Log.Info("leaving")
	status := n.status(now)
	if n.host != nil {
		n.host.Leave(now)
	} else if n.client != nil {
		n.client.Leave(now)
	}
	if !n.cfg.Solo { // so that nobody takes it for a way to the host any longer
		n.mesh.Poll(now, lobby.Status{Claim: status.Claim})
	}
}

func (n *Node) status(now time.Duration) lobby.Status {
	switch c := n.client; {
	case n.host != nil:
		return lobby.Status{Claim: n.host.Claim(now), InTouch: true, Holds: true}
	case c != nil:
		return lobby.Status{Claim: c.Claim, InTouch: c.InTouch(now), Route: c.Route,
			Millis: int32(c.RTT().Milliseconds()), Holds: n.handover() != nil}
	}
	return lobby.Status{}
}

// A stamper gives every log line the match, the tick and a player: this one,
// unless the line is about another.
type stamper struct {
	slog.Handler
	node *Node
}

func (s stamper) Handle(ctx context.Context, r slog.Record) error {
	n, attrs := s.node, make([]slog.Attr, 0, 8)
	r.Attrs(func(a slog.Attr) bool {
		attrs = append(attrs, a)
		return true
	})
	stamped, tick := slog.NewRecord(r.Time, r.Level, r.Message, r.PC), n.Player.View.Tick
	if n.host != nil {
		tick = n.host.World().Tick()
	}
	stamped.AddAttrs(slog.String("match", n.Player.Match.String()), slog.Int("tick", int(tick)))
	if !slices.ContainsFunc(attrs, func(a slog.Attr) bool { return a.Key == match.PlayerKey }) {
		stamped.AddAttrs(match.Who(n.env.Self.ID, n.Player.Seat()))
	}
	stamped.AddAttrs(attrs...)
	return s.Handler.Handle(ctx, stamped)
}
