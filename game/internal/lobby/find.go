package lobby

import (
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	announceEvery = time.Second
	gossipEvery   = 2 * time.Second
	// introducerPatience is how long its silence lasts before the player is told.
	introducerPatience = 5 * time.Second
)

// finder is a mesh's search for peers: by introducer, beacon and address.
type finder struct {
	announceAt, greetPeersAt, gossipAt time.Duration

	introducerTicket wire.Token
	introducerAt     time.Duration // when it was last heard, or else first asked
	introducerHeard  bool
	introducerLost   bool
	list             peerList
}

func (m *Mesh) search() {
	if m.announceAt == 0 {
		m.introducerAt = m.now
	}
	if m.now >= m.announceAt {
		m.announceAt = m.now + announceEvery
		if m.cfg.Beacon.IsValid() {
			m.greet(wire.Beacon, m.cfg.Beacon, 0)
		}
		if m.cfg.Introducer.IsValid() {
			m.register()
		}
	}
	if m.now >= m.greetPeersAt {
		m.greetPeersAt = m.now + greetEvery
		for _, addr := range m.cfg.Peers {
			if !slices.ContainsFunc(m.contacts, func(c *contact) bool { return c.speaking(m.now) && c.link.addr == addr }) {
				m.greet(wire.Greet, addr, 0)
			}
		}
	}
	if m.now >= m.gossipAt {
		m.gossipAt = m.now + gossipEvery
		m.gossip()
	}
	for _, c := range m.contacts {
		m.punch(c)
	}
}

func (m *Mesh) register() {
	if !m.introducerHeard && m.now-m.introducerAt < introducerPatience {
		m.announceAt = m.now + greetEvery // a lost first try must not cost a second
	}
	if m.now-m.introducerAt >= introducerPatience && !m.introducerLost {
		m.introducerLost = true
		m.cfg.Log.Warn(m.introducerProblem())
	}
	h := wire.Header{From: m.cfg.Self.Session, Ticket: m.introducerTicket}
	m.Send(m.cfg.Introducer, h, m.body(wire.Register,
		&registration{m.lobby, m.cfg.Self, m.cfg.LAN, m.status.Claim.Match, m.status.hosting()}))
}

func (m *Mesh) introducerProblem() string {
	return "The introducer at " + m.cfg.Introducer.String() + " does not answer. Check that `treadlab introduce` " +
		"runs there and that its UDP port is open, or name a player with --peer."
}

func (m *Mesh) hearIntroducer(h wire.Header, body wire.Body) error {
	// It shows our own session, which a sender who only knows its address lacks.
	if h.Ticket != wire.Token(m.cfg.Self.Session) {
		return wire.Stranger
	}
	for msg := range body.Messages() {
		switch msg.Kind {
		case wire.Answer:
			var g greeting
			if err := m.reader.Read(msg, &g); err != nil {
				return err
			}
			if g.Ticket != m.introducerTicket {
				m.introducerTicket = g.Ticket
				m.register()
			}
		case wire.Peers:
			m.introducerAt, m.introducerHeard, m.introducerLost = m.now, true, false
			if err := m.hearPeers(msg); err != nil {
				return err
			}
		default:
			return wire.Malformed
		}
	}
	return nil
}

func (m *Mesh) hearPeers(msg wire.Message) error {
	if err := m.reader.Read(msg, &m.list); err != nil {
		return err
	}
	for _, l := range m.list {
		if l.Session == m.cfg.Self.Session {
			continue
		}
		c, err := m.meet(l.Session)
		if err != nil {
			return err
		}
		if c.link == nil {
			c.Who = l.Who
		}
		c.listed, c.listedAt, c.inMatch = true, m.now, l.InMatch
		if addrs := [2]netip.AddrPort{l.Public, l.LAN}; !slices.Contains(c.addrs[:], l.Public) {
			c.addrs, c.addrsAt, c.greetAt = addrs, m.now, m.now
			m.punch(c)
		}
	}
	return nil
}

// gossip stands in for an introducer where there is none: peers that were only
// given one address still need links to each other when that peer dies.
func (m *Mesh) gossip() {
	if m.cfg.Introducer.IsValid() && !m.introducerLost || m.status.Claim.Match != 0 && !m.status.hosting() {
		return
	}
	var all []listing
	for _, c := range m.contacts {
		if c.speaking(m.now) {
			all = append(all, listing{Who: c.Who, Public: c.link.addr, InMatch: c.link.status.Claim.Match != 0})
		}
	}
	for _, body := range listBodies(all) {
		for _, c := range m.contacts {
			if len(all) > 1 && c.speaking(m.now) {
				m.post(c.link, body)
			}
		}
	}
}

// listBodies packs listings into as few datagrams as hold them.
func listBodies(all []listing) (bodies []wire.Body) {
	for some := range slices.Chunk(all, peersPerList) {
		bodies = pack(bodies, wire.Body(nil).With(wire.Peers, (*peerList)(&some)))
	}
	return bodies
}

// pack adds a message to the last of bodies, or to a new one if that is full.
func pack(bodies []wire.Body, message wire.Body) []wire.Body {
	if n := len(bodies); n == 0 || len(bodies[n-1])+len(message) > wire.MaxBody {
		bodies = append(bodies, nil)
	}
	last := &bodies[len(bodies)-1]
	*last = append(*last, message...)
	return bodies
}
