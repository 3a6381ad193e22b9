// Package lobby gets peers to each other and keeps them there: the introducer,
// the punch, the probe, the election, and relays. A Mesh holds a link to every
// peer that it can reach, for as long as the process runs, so a lost host or a
// changed address needs no new search.
package lobby

import (
	"errors"
	"log/slog"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Config says who a peer is and where it looks for others.
type Config struct {
	Self       Who
	Secret     *wire.Secret
	Lobby      string
	LAN        netip.AddrPort   // its own address, as its LAN sees it
	Introducer netip.AddrPort   // or zero
	Peers      []netip.AddrPort // to greet unasked
	Beacon     netip.AddrPort   // where to broadcast, or zero
	Log        *slog.Logger
}

// A Mesh is one peer's links to the others.
type Mesh struct {
	wire.Port
	cfg    Config
	lobby  lobbyKey
	now    time.Duration
	status Status

	contacts []*contact
	sessions []wire.Session // of contacts, for a quick search

	finder
	otherVersion int // the first that was heard, or ours

	reader  wire.Reader
	walker  field.Walker
	hello   hello
	relay   relaying
	scratch wire.Body
}

// NewMesh makes a mesh that knows nobody yet.
func NewMesh(cfg Config) *Mesh {
	return &Mesh{cfg: cfg, lobby: keyOf(cfg.Lobby), otherVersion: wire.Version}
}

// Mail is a body for the match, with the way back to its sender.
type Mail struct {
	Back wire.Route
	Body wire.Body
}

// Receive takes a datagram. What is not the mesh's own business is returned as
// mail; otherwise the body is empty. The error is why it was refused.
func (m *Mesh) Receive(now time.Duration, from netip.AddrPort, data []byte) (Mail, error) {
	m.now = now
	h, body, err := m.Open(from, data)
	if errors.Is(err, wire.OtherVersion) && m.otherVersion == wire.Version {
		m.otherVersion = wire.VersionOf(data)
		m.cfg.Log.Warn("a peer speaks another version of the protocol", "addr", from, "theirs", m.otherVersion, "ours", wire.Version)
	}
	if err != nil || h.From == m.cfg.Self.Session { // a beacon comes back to its sender
		return Mail{}, err
	}
	first, rest := body.Cut()
	switch {
	case from == m.cfg.Introducer:
		return Mail{}, m.hearIntroducer(h, body)
	case first.Kind == wire.Beacon && !m.cfg.Beacon.IsValid(): // to answer one would invite its sender
		return Mail{}, wire.Stranger
	case first.Kind <= wire.Beacon:
		return Mail{}, m.hearGreeting(from, h, first)
	}
	c, err := m.admit(from, h, first.Kind)
	switch {
	case err != nil:
		return Mail{}, err
	case first.Kind == wire.Relay:
		return m.pass(c, first, rest)
	case first.Kind > wire.Relay:
		return Mail{wire.Direct(c.Session), body}, nil
	}
	return Mail{}, m.hearNeighbour(c, body)
}

func (m *Mesh) hearNeighbour(c *contact, body wire.Body) error {
	for msg := range body.Messages() {
		var err error = wire.Malformed
		switch msg.Kind {
		case wire.Hello:
			err = m.hearHello(c, msg)
		case wire.Row:
			err = m.hearRow(msg)
		case wire.Peers:
			err = m.hearPeers(msg)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pass takes a relayed datagram one hop on, or delivers it.
func (m *Mesh) pass(from *contact, head wire.Message, body wire.Body) (Mail, error) {
	r := &m.relay
	if err := m.reader.Read(head, r); err != nil {
		return Mail{}, err
	}
	hop, before := int(r.Hop), r.Origin
	if hop > 0 {
		before = r.Route.Hop(hop - 1)
	}
	if len(body) == 0 || hop >= r.Route.Len() || r.Route.Hop(hop) != m.cfg.Self.Session || before != from.Session {
		return Mail{}, wire.Malformed
	}
	if hop == r.Route.Len()-1 {
		return Mail{r.Route.Back(r.Origin), body}, nil
	}
	next := m.find(r.Route.Hop(hop + 1))
	if next == nil || next.link == nil {
		return Mail{}, wire.NoRoute
	}
	r.Hop++
	m.post(next.link, m.body(wire.Relay, r), body)
	return Mail{}, nil
}

// SendBy sends a body along a route.
func (m *Mesh) SendBy(route wire.Route, body wire.Body) {
	next := m.find(route.Hop(0))
	switch {
	case next == nil || next.link == nil:
		m.Stats.Unsent++
	case route.Len() == 1:
		m.post(next.link, body)
	default:
		m.relay = relaying{Origin: m.cfg.Self.Session, Route: route}
		m.post(next.link, m.body(wire.Relay, &m.relay), body)
	}
}

func (m *Mesh) post(l *link, bodies ...wire.Body) {
	l.serial++
	m.Send(l.addr, wire.Header{From: m.cfg.Self.Session, Ticket: l.ticketOut, Serial: l.serial}, bodies...)
}

// body frames one message. It is valid until the next call.
func (m *Mesh) body(kind wire.Kind, msg field.Walkable) wire.Body {
	m.scratch = m.scratch[:0].WithBy(&m.walker, kind, msg)
	return m.scratch
}

// Poll tells the neighbours this peer's status, and does what else is due.
func (m *Mesh) Poll(now time.Duration, s Status) {
	old := m.status
	m.now, m.status = now, s
	changed := old.Claim.Match != s.Claim.Match || old.Claim.Host != s.Claim.Host ||
		old.InTouch != s.InTouch || old.Route != s.Route
	m.expire()
	m.search()
	for _, c := range m.contacts {
		if c.link != nil && (changed || now-c.link.helloAt >= m.helloEvery(c)) {
			m.sayHello(c.link)
		}
	}
}

func (m *Mesh) helloEvery(c *contact) time.Duration {
	switch {
	case m.now-c.link.heardAt > newsFor:
		return time.Second
	case m.status.Claim.Match == 0:
		return probeEvery
	case !m.status.InTouch || !c.link.status.InTouch:
		return 250 * time.Millisecond
	}
	return time.Second
}

func (m *Mesh) sayHello(l *link) {
	l.helloAt = m.now
	m.hello = hello{m.cfg.Self.ID, m.cfg.Self.Name, l.ticketsIn[0], l.meter.Stamp(m.now), m.status}
	m.post(l, m.body(wire.Hello, &m.hello))
}

func (m *Mesh) hearHello(c *contact, msg wire.Message) error {
	h, l := &m.hello, c.link
	h.Name = c.Name // reading the same name again allocates nothing
	if err := m.reader.Read(msg, h); err != nil {
		return err
	}
	measured := l.meter.Measured()
	if l.meter.Hear(m.now, h.Stamp) {
		l.ticketOut, l.status, l.statusAt = h.Ticket, h.Status, m.now
		c.ID = h.ID
		if c.Name != h.Name {
			c.Name = cleanName(h.Name)
		}
	}
	if !measured {
		m.sayHello(l)
		if l.meter.Measured() {
			m.cfg.Log.Info("linked", "name", c.Name, "id", c.ID, "addr", l.addr, "rtt", l.meter.RTT())
			m.gossipAt = m.now
		}
	}
	return nil
}

// An Offer is a way to a host.
type Offer struct {
	Claim  Claim
	Route  wire.Route
	Millis int32 // the route's round trip
}

// Offers lists each host that a neighbour is or can reach, by the best route:
// the direct one if it works, else the quickest. It appends to into.
func (m *Mesh) Offers(now time.Duration, into []Offer) []Offer {
	self := m.cfg.Self.Session
neighbours:
	for _, c := range m.contacts {
		if c.link == nil || !c.link.status.InTouch {
			continue
		}
		s := &c.link.status
		// Most neighbours follow a host that is itself a neighbour.
		if len(into) > 0 && into[0].Route.Len() == 1 && s.Route.Len() > 0 && into[0].Route.Target() == s.Route.Target() {
			continue
		}
		if !c.speaking(now) || s.Route.Len() == wire.MaxHops || s.Route.Visits(self) {
			continue
		}
		o := Offer{s.Claim, s.Route.After(c.Session), s.Millis + int32(c.link.meter.RTT().Milliseconds())}
		for i, known := range into {
			if known.Route.Target() == o.Route.Target() {
				if s.hosting() || known.Route.Len() > 1 && o.Millis < known.Millis {
					into[i] = o
				}
				continue neighbours
			}
		}
		into = append(into, o)
	}
	return into
}

// A Census counts the neighbours that are heard now.
type Census struct {
	InTouch, Adrift int  // with a host, and without
	Holder          bool // one of them has the world of this peer's match
}

// Census asks who is there.
func (m *Mesh) Census(now time.Duration) (c Census) {
	for _, n := range m.contacts {
		if !n.speaking(now) {
			continue
		}
		s := &n.link.status
		if s.InTouch {
			c.InTouch++
		} else {
			c.Adrift++
		}
		c.Holder = c.Holder || s.Holds && s.Claim.Match == m.status.Claim.Match
	}
	return c
}

// NameOf gives the name of a process, or "" if it is not known.
func (m *Mesh) NameOf(s wire.Session) string {
	if c := m.find(s); c != nil {
		return c.Name
	}
	return ""
}

// Loss gives, for each peer that has a link to this one, the share of its
// datagrams that have not come.
func (m *Mesh) Loss() map[wire.PeerID]float64 {
	loss := map[wire.PeerID]float64{}
	for _, c := range m.contacts {
		if c.up(m.now) {
			loss[c.ID] = c.link.window.Loss()
		}
	}
	return loss
}
