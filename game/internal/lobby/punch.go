package lobby

import (
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	greetEvery = 250 * time.Millisecond
	// punchFor is how long a new address is greeted at that pace. After it, an
	// address is greeted once a second, and only while there is no link.
	punchFor = 5 * time.Second
	// holdAddrFor is how long a link keeps its address against a rival that
	// cannot show the link's own ticket.
	holdAddrFor = 1500 * time.Millisecond
)

// ticketFor is what is told to an address, and so proves hearing there.
func ticketFor(secret *wire.Secret, addr netip.AddrPort) wire.Token {
	ip := addr.Addr().As16()
	return secret.Token("ticket", append(ip[:], byte(addr.Port()>>8), byte(addr.Port())))
}

func (m *Mesh) greet(kind wire.Kind, to netip.AddrPort, ticket wire.Token) {
	h := wire.Header{From: m.cfg.Self.Session, Ticket: ticket}
	m.Send(to, h, m.body(kind, &greeting{m.lobby, ticketFor(m.cfg.Secret, to)}))
}

// punch greets a contact wherever it may be. Both sides do, which opens both
// their routers.
func (m *Mesh) punch(c *contact) {
	if m.now < c.greetAt {
		return
	}
	fresh := m.now-c.addrsAt < punchFor
	// A peer that has moved may still list its old address as its LAN's.
	if c.up(m.now) && (!fresh || slices.Contains(c.addrs[:], c.link.addr) && m.now-c.link.heardAt <= holdAddrFor) {
		return
	}
	c.greetAt = m.now + time.Second
	if fresh {
		c.greetAt = m.now + greetEvery
	}
	for i, addr := range c.addrs {
		if addr.IsValid() && addr != m.cfg.LAN && (i == 0 || addr != c.addrs[0]) {
			m.greet(wire.Greet, addr, 0)
		}
	}
}

// hearGreeting keeps nothing about a sender until it has answered us.
func (m *Mesh) hearGreeting(from netip.AddrPort, h wire.Header, msg wire.Message) error {
	var g greeting
	if err := m.reader.Read(msg, &g); err != nil {
		return err
	}
	if g.Lobby != m.lobby {
		return wire.OtherLobby
	}
	c := m.find(h.From)
	switch msg.Kind {
	case wire.Greet:
		m.greet(wire.Answer, from, g.Ticket)
	case wire.Beacon:
		if c == nil || !c.up(m.now) {
			m.greet(wire.Greet, from, 0)
		}
	default:
		if h.Ticket != ticketFor(m.cfg.Secret, from) {
			// A peer with several addresses may answer from another than was greeted.
			m.greet(wire.Greet, from, 0)
			return wire.Stranger
		}
		if c != nil && c.link != nil && !m.mayMove(c.link, from) {
			return nil // it answered at a second address, or twice
		}
		c, err := m.connect(h.From, from)
		if err != nil {
			return err
		}
		c.link.ticketOut = g.Ticket
		m.sayHello(c.link)
	}
	return nil
}

// admit finds the contact that a datagram is from, if it may be believed.
func (m *Mesh) admit(from netip.AddrPort, h wire.Header, first wire.Kind) (*contact, error) {
	c := m.find(h.From)
	if c == nil || c.link == nil || !slices.Contains(c.link.ticketsIn[:], h.Ticket) {
		taken := c != nil && c.link != nil && !m.mayMove(c.link, from)
		if first != wire.Hello || taken || h.Ticket != ticketFor(m.cfg.Secret, from) {
			return nil, wire.Stranger
		}
		var err error
		if c, err = m.connect(h.From, from); err != nil {
			return nil, err
		}
	}
	l := c.link
	if !l.window.Admit(h.Serial) {
		return nil, wire.Replayed
	}
	c.newsAt = m.now
	if from == l.addr {
		l.heardAt = m.now
	} else if from != l.movingTo || m.now >= c.greetAt {
		// Its address has changed. We send there once it has answered there.
		l.movingTo, c.greetAt = from, m.now+greetEvery
		m.greet(wire.Greet, from, 0)
	}
	return c, nil
}

func (m *Mesh) mayMove(l *link, to netip.AddrPort) bool {
	return to == l.movingTo || m.now-l.heardAt > holdAddrFor
}

// connect makes or moves the link to a session that hears us at addr.
func (m *Mesh) connect(s wire.Session, addr netip.AddrPort) (*contact, error) {
	c, err := m.meet(s)
	if err != nil {
		return nil, err
	}
	ticket := ticketFor(m.cfg.Secret, addr)
	if c.link == nil {
		m.makeRoomAt(addr)
		// The serial follows the clock, so a link that is made again is ahead of
		// what the other side remembers. It wraps in a process's first seconds.
		serial := uint32((m.now - 100*time.Millisecond) / (100 * time.Microsecond))
		c.link = &link{addr: addr, madeAt: m.now, serial: serial, meter: wire.NewMeter(m.now), millis: noLink}
		c.link.ticketsIn = [2]wire.Token{ticket, ticket}
	}
	l := c.link
	if l.addr != addr {
		m.cfg.Log.Info("a peer's address changed", "name", c.Name, "id", c.ID, "from", l.addr, "to", addr)
		l.addr, l.ticketsIn = addr, [2]wire.Token{ticket, l.ticketsIn[0]}
	}
	l.heardAt, l.movingTo = m.now, netip.AddrPort{}
	return c, nil
}

// makeRoomAt keeps one address from filling the table with sessions.
func (m *Mesh) makeRoomAt(addr netip.AddrPort) {
	count, quietest := 0, -1
	for i, c := range m.contacts {
		if c.link != nil && c.link.addr == addr {
			count++
			if quietest < 0 || c.link.heardAt < m.contacts[quietest].link.heardAt {
				quietest = i
			}
		}
	}
	if count >= maxLinksPerAddr {
		m.forget(quietest)
	}
}
