package lobby

import (
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/treadlab/treadlab/game/internal/wire"
)

// Bounds on what the network can make a peer remember.
const (
	maxContacts     = 64
	maxLinksPerAddr = 4 // a restarted peer has two for a while
)

const (
	linkDownAfter   = 5 * time.Second  // with no round trip
	linkForgetAfter = 10 * time.Second // with nothing heard; greeting starts again
	newsFor         = 3 * time.Second  // a status, listing or row counts for this long
	forgetAfter     = 30 * time.Second
)

// A contact is another process that this peer has heard from or heard of.
type contact struct {
	Who
	link    *link
	greetAt time.Duration
	since   time.Duration // when it became known
	newsAt  time.Duration // when anyone last spoke of it

	addrs    [2]netip.AddrPort // where to greet it
	addrsAt  time.Duration     // when those last changed
	listedAt time.Duration
	listed   bool
	inMatch  bool // by its listing

	row   *row
	rowAt time.Duration
}

// A link is a direct path to a contact that has shown that it hears us.
// What each tick looks at comes first, to be near in memory.
type link struct {
	heardAt    time.Duration // at addr
	helloAt    time.Duration
	statusAt   time.Duration
	status     Status
	addr       netip.AddrPort
	madeAt     time.Duration
	movingTo   netip.AddrPort // where its ticket has come from since
	ticketsIn  [2]wire.Token  // for addr, and for the address before it
	ticketOut  wire.Token
	serial     uint32
	window     wire.Window
	meter      wire.Meter
	probedFrom time.Duration // when this visit to the lobby first saw it up
	probing    bool
	millis     int32 // the probe's result, or noLink until there is one
}

func (c *contact) up(now time.Duration) bool {
	return c.link != nil && c.link.meter.Measured() && !c.link.meter.Silent(now, linkDownAfter)
}

// speaking reports whether the contact's status can be believed.
func (c *contact) speaking(now time.Duration) bool {
	return c.up(now) && now-c.link.statusAt < newsFor
}

func (c *contact) isListed(now time.Duration) bool { return c.listed && now-c.listedAt < newsFor }

func (c *contact) hasRow(now time.Duration) bool { return c.row != nil && now-c.rowAt < newsFor }

func (m *Mesh) find(s wire.Session) *contact {
	if i := slices.Index(m.sessions, s); i >= 0 {
		return m.contacts[i]
	}
	return nil
}

// meet finds a contact or makes one. Hearsay never takes the room of a link.
func (m *Mesh) meet(s wire.Session) (*contact, error) {
	c := m.find(s)
	if c == nil {
		if len(m.contacts) == maxContacts {
			i := slices.IndexFunc(m.contacts, func(c *contact) bool { return c.link == nil })
			if i < 0 {
				return nil, wire.Full
			}
			m.forget(i)
		}
		c = &contact{Who: Who{Session: s}, since: m.now}
		m.contacts, m.sessions = append(m.contacts, c), append(m.sessions, s)
	}
	c.newsAt = m.now
	return c, nil
}

func (m *Mesh) forget(i int) {
	m.contacts, m.sessions = slices.Delete(m.contacts, i, i+1), slices.Delete(m.sessions, i, i+1)
}

// expire lets go of links and contacts that have gone quiet.
func (m *Mesh) expire() {
	for i, c := range slices.Backward(m.contacts) {
		if c.link != nil && m.now-c.link.heardAt > linkForgetAfter {
			if !slices.Contains(c.addrs[:], c.link.addr) {
				c.addrs[0] = c.link.addr
			}
			c.link = nil
		}
		if c.link == nil && m.now-c.newsAt > forgetAfter {
			m.forget(i)
		}
	}
}

// cleanName makes a name safe to show and to log.
func cleanName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || unicode.IsControl(r) {
			return '?'
		}
		return r
	}, name)
}
