package match

import (
	"crypto/ed25519"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	joinEvery     = 500 * time.Millisecond
	retryMTUAfter = 20 * time.Second
)

// A Client is one connection to one host, from Join on.
type Client struct {
	// Claim is the host's, as last heard, and Route the way there.
	Claim lobby.Claim
	Route wire.Route

	env    *Env
	player *Player
	now    time.Duration

	join      join
	joinAt    time.Duration
	refusal   reason
	refusedAt time.Duration
	why       string // the refusal, in words

	offered            time.Duration
	conn               *wire.Conn
	accepted, welcomed bool
	hostLeft           bool
	assembly           assembly
	report             report
	reportAt           time.Duration
	compared           int32
	witness            witness

	reader   wire.Reader
	event    sim.Event
	fragment fragment
	snapshot snapshot
	roster   snapshotParts
	deliver  func(wire.Message) error
	emit     func(wire.Body)
}

// NewClient starts to join the host of an offer.
func NewClient(now time.Duration, env *Env, player *Player, o lobby.Offer) *Client {
	c := &Client{Claim: o.Claim, Route: o.Route, env: env, player: player, now: now, joinAt: now, conn: wire.NewConn(now, 0)}
	c.join = join{binding: env.binding(), Build: env.Build.ID(), Again: player.Match != 0, Token: env.newToken()}
	if env.witnessed.match == o.Claim.Match {
		c.join.Witnessed = env.witnessed.tick
	}
	c.offered = time.Duration(o.Millis) * time.Millisecond
	c.deliver, c.emit = c.take, func(b wire.Body) { env.Send(c.Route, b) }
	return c
}

// Welcomed reports whether the host has let this peer in.
func (c *Client) Welcomed() bool { return c.welcomed }

// InTouch reports whether the path to the host works.
func (c *Client) InTouch(now time.Duration) bool {
	return c.welcomed && !c.hostLeft && !c.conn.Meter.Silent(now, TouchFor)
}

// Lost reports whether the host counts as gone.
func (c *Client) Lost(now time.Duration) bool {
	return c.hostLeft || c.conn.Meter.Silent(now, GoneAfter)
}

// HostLeft reports whether the host has said that it is leaving.
func (c *Client) HostLeft() bool { return c.hostLeft }

// Forgotten reports whether the host no longer has this connection.
func (c *Client) Forgotten(now time.Duration) bool {
	return c.refusal == unknownToken || c.refusal == smallMTU && now-c.refusedAt > retryMTUAfter
}

// Refusal is why the host does not let this peer in, or "".
func (c *Client) Refusal() string { return c.why }

// RTT is the round trip to the host. Until the connection has measured one, it
// is the sum over the route's links.
func (c *Client) RTT() time.Duration {
	if !c.conn.Meter.Measured() {
		return c.offered
	}
	return c.conn.Meter.RTT()
}

// Acked names this connection's orders, and counts those that the host has acknowledged.
func (c *Client) Acked() (stream wire.Token, count int32) {
	return c.join.Token, c.player.orders.sent - int32(c.conn.Unacked(wire.Order))
}

func (c *Client) send(kind wire.Kind, m field.Walkable) { c.conn.Send(kind, m) }

func (c *Client) lag() (time.Duration, bool) { return c.RTT(), true }

// Poll does what is due.
func (c *Client) Poll(now time.Duration) {
	if !c.accepted && now >= c.joinAt {
		c.joinAt = now + joinEvery
		c.join.Epoch, c.join.Tick = c.Claim.Epoch, c.Claim.Tick
		copy(c.join.Signature[:], ed25519.Sign(c.env.Key, c.join.signed(c.env.Self.Session, c.Route.Target())))
		c.emit(c.joinBody())
	}
	if c.accepted && now >= c.reportAt {
		c.sendReport(now)
	}
	if p := c.player; c.InTouch(now) && now-p.viewAt > snapshotEvery*sim.TickTime {
		p.respawn(p.tickAt(now))
	}
	c.Flush(now)
}

// Flush sends what the player has given.
func (c *Client) Flush(now time.Duration) {
	if c.accepted {
		c.conn.Flush(now, c.emit)
	}
}

// Leave tells the host that this peer is going for good.
func (c *Client) Leave(now time.Duration) { farewell(func() { c.Flush(now) }, c.conn) }

// Close ends the connection, and gives the world if this peer was a witness.
func (c *Client) Close() *Handover {
	if c.welcomed {
		c.player.depart()
	}
	return c.Handover()
}

// Receive takes mail. The error is why it was refused.
func (c *Client) Receive(now time.Duration, mail lobby.Mail) error {
	c.now = now
	if mail.Back.Target() != c.Route.Target() {
		return wire.BadToken
	}
	first, rest := mail.Body.Cut()
	if first.Kind == wire.Refuse {
		return c.refused(first, rest)
	}
	seal, ok := c.reader.Seal(first)
	if !ok || seal.Token != c.join.Token {
		return wire.BadToken
	}
	_, err := c.conn.Receive(now, seal, rest, c.deliver)
	c.Flush(now)
	return err
}

func (c *Client) refused(m wire.Message, rest wire.Body) error {
	var r refuse
	if err := c.reader.Read(m, &r); err != nil {
		return err
	}
	if c.accepted && r.Token != c.conn.Token || !c.accepted && r.Token != c.join.Token {
		return wire.BadToken
	}
	if r.Reason == c.refusal || c.refusal == smallMTU {
		return nil
	}
	c.refusal, c.refusedAt, c.why = r.Reason, c.now, r.Reason.String()
	if r.Reason == otherRules {
		c.why = "The host's build has other rules: " + c.env.buildDifferences(rest, firstRulesVersion) + ". " + c.why
	}
	c.env.Log.Warn("refused by the host: " + c.why)
	return nil
}

// handle reads a message and gives it to its handler.
func handle[M any, P interface {
	*M
	field.Walkable
}](r *wire.Reader, m wire.Message, handler func(P)) error {
	into := P(new(M))
	err := r.Read(m, into)
	if err == nil {
		handler(into)
	}
	return err
}

func (c *Client) take(m wire.Message) error {
	r := &c.reader
	switch m.Kind {
	case wire.Accept:
		return handle(r, m, func(a *accept) { c.conn.Token, c.accepted, c.refusal, c.why = a.Token, true, notRefused, "" })
	case wire.Welcome:
		return handle(r, m, c.welcome)
	case wire.Heartbeat:
		return handle(r, m, c.heartbeat)
	case wire.Snapshot:
		return c.takeSnapshot(m)
	case wire.Leave:
		c.hostLeft = true
		return nil
	case wire.World, wire.Members, wire.Step, wire.Dismiss:
		return c.witnessTake(m)
	}
	if !c.welcomed {
		return wire.Malformed
	}
	switch m.Kind {
	case wire.Event:
		err := r.Read(m, &c.event)
		if err == nil {
			c.player.take(&c.event)
		}
		return err
	case wire.Receipt:
		return handle(r, m, func(m *receipt) { c.player.take(m) })
	case wire.PadGrant:
		return handle(r, m, func(m *padGrant) { c.player.take(m) })
	case wire.PadWait:
		return handle(r, m, func(m *padWait) { c.player.take(m) })
	case wire.Checkpoint:
		return handle(r, m, c.checkpoint)
	case wire.Desync:
		return handle(r, m, c.desynced)
	}
	return wire.Malformed
}

func (c *Client) welcome(w *welcome) {
	if c.welcomed {
		c.player.refresh(w)
		c.env.Log.Info("took a fresh state from the host")
		return
	}
	c.welcomed, c.assembly.tick = true, w.View.Tick
	c.player.arrive(c.now, c, w)
}

func (c *Client) heartbeat(h *heartbeat) {
	if h.Claim.Tick < c.Claim.Tick {
		return // overtaken
	}
	p := c.player
	c.Claim, p.HostSeat, p.Hash, p.HashTick = h.Claim, h.Seat, h.Hash, h.HashTick
	p.Rematch = h.Rematch
	c.conn.Meter.RaiseBase(time.Duration(h.BaseMillis) * time.Millisecond)
	if c.World() == nil { // a backup counts its own, of the whole world
		p.Compared += int(max(h.Compared-c.compared, 0))
	}
	c.compared = max(c.compared, h.Compared)
}

func (c *Client) takeSnapshot(m wire.Message) error {
	if err := c.reader.Read(m, &c.fragment); err != nil {
		return err
	}
	if !c.welcomed {
		c.env.Stats.Superseded++
		return nil
	}
	whole, superseded := c.assembly.add(&c.fragment)
	if superseded {
		c.env.Stats.Superseded++
	}
	if whole == nil {
		return nil
	}
	p := c.player
	p.View.Copy(p.spare)
	c.snapshot.View = p.spare
	if c.reader.Read(wire.Message{Data: whole}, &c.snapshot) != nil || p.spare.Tick <= p.View.Tick || p.spare.Seat != p.Seat() {
		return wire.Malformed
	}
	p.adopt(c.now, c.snapshot.progress)
	c.report.Snapshots++
	if c.snapshot.Parts > 1 { // the host repeats those parts until it hears
		c.reportAt = min(c.reportAt, c.now+2*sim.TickTime)
	}
	return nil
}

func (c *Client) checkpoint(m *checkpoint) {
	p := c.player
	c.report.Views[byCheckpoint] = viewReport{m.Tick, viewHashes{uint64(p.stream.hash), xxhash.Sum64(p.Map[:])}}
	c.sendReport(c.now)
}

// sendReport is the client's heartbeat too. Tick 0 stands for nothing yet.
func (c *Client) sendReport(now time.Duration) {
	c.reportAt = now + heartbeatEvery
	if p := c.player; c.welcomed {
		_, wrecks := p.Drawn(now)
		c.roster.Parts, c.roster.View = 1<<rosterPart, p.View
		c.report.Views[bySnapshot] = viewReport{p.View.Tick, viewHashes{c.env.hasher.sum(&c.roster), uint64(wrecks)}}
		c.report.Vote = p.Vote()
	}
	c.conn.Send(wire.Report, &c.report)
}

func (c *Client) desynced(m *desynced) {
	m.Text = sim.CleanText(m.Text, wire.ChunkSize)
	c.env.logDesync(m)
	c.player.Tell(c.now, desyncNotice(m.Tick))
	if m.View > 0 {
		c.env.Observer.Bundle(viewBundle(c.Claim.Match, c.env.Self.ID, peerSide, int(m.View-1), viewReport{m.Tick, m.Hashes}))
	}
}
