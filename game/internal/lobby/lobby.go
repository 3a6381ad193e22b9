package lobby

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	probeEvery = 100 * time.Millisecond
	probeFor   = 1500 * time.Millisecond
	rowsEvery  = 250 * time.Millisecond
	// rowPatience is how long a peer's row may take to come round by relay,
	// after its own link has been given up.
	rowPatience = punchFor + time.Second
)

// A Lobby is one visit to the lobby: it measures the links, passes the rows
// round, and finds who should host.
type Lobby struct {
	mesh   *Mesh
	since  time.Duration
	own    row
	rowsAt time.Duration

	known   []*contact // by id; nil stands for this peer
	result  Result
	status  string
	problem string
}

// A Candidate is a peer in an election.
type Candidate struct {
	Who
	Wish sim.Seat
}

// A Result is an election's outcome.
type Result struct {
	Peers  []Candidate // by id
	Matrix Matrix
	Ranked []int // indexes of Peers, the host first; empty if there is none
}

// Enter starts a visit, for a peer with that wish for a seat.
func (m *Mesh) Enter(now time.Duration, wish sim.Seat) *Lobby {
	for _, c := range m.contacts {
		if c.link != nil {
			c.link.probing, c.link.millis = false, noLink
		}
	}
	return &Lobby{mesh: m, since: now, own: row{Who: m.cfg.Self, Wish: wish}}
}

// Poll does what is due, and reports whether this peer is now to host: it is
// when the peer of the lowest id has announced so.
func (l *Lobby) Poll(now time.Duration, want int) (elected bool) {
	l.mesh.now = now
	before := l.own
	l.gather()
	l.measure()
	l.elect(want)
	if now >= l.rowsAt || before.Elected != l.own.Elected || len(before.Cells) != len(l.own.Cells) {
		l.rowsAt = now + rowsEvery
		l.passRows()
	}
	return l.own.Elected != 0 && l.rowOf(l.known[0]).Elected == l.own.Who.Session
}

// Result is the latest election's outcome.
func (l *Lobby) Result() Result { return l.result }

func (l *Lobby) who(c *contact) Who {
	if c == nil {
		return l.own.Who
	}
	return c.Who
}

// rowOf gives a peer's row, or an empty one if none has come.
func (l *Lobby) rowOf(c *contact) *row {
	switch {
	case c == nil:
		return &l.own
	case c.hasRow(l.mesh.now):
		return c.row
	}
	return &row{}
}

// gather lists who is here. Of two processes with one id, the newer counts.
func (l *Lobby) gather() {
	now := l.mesh.now
	l.known, l.own.Waiting = append(l.known[:0], nil), false
	for _, c := range slices.Backward(l.mesh.contacts) {
		speaking := c.speaking(now)
		if speaking && c.link.status.Claim.Match != 0 || !speaking && c.isListed(now) && c.inMatch {
			l.own.Waiting = true
		}
		twin := slices.ContainsFunc(l.known, func(o *contact) bool { return l.who(o).ID == c.ID })
		if !twin && (speaking || c.isListed(now) || c.hasRow(now)) {
			l.known = append(l.known, c)
		}
	}
	slices.SortFunc(l.known, func(a, b *contact) int { return cmp.Compare(l.who(a).ID, l.who(b).ID) })
}

// measure fills this peer's row with the links that are settled.
func (l *Lobby) measure() {
	l.own.Cells = nil
	for _, c := range l.known {
		if c == nil {
			continue
		}
		if millis, settled := c.probe(l.mesh.now); settled {
			l.own.Cells = append(l.own.Cells, cell{c.Session, millis})
		}
	}
}

// probe gives a link's round trip, once it has been watched for long enough. It
// then stays as it is, so that all peers come to hold the same matrix.
func (c *contact) probe(now time.Duration) (millis int32, settled bool) {
	k := c.link
	if !c.up(now) {
		quietSince := c.since
		if k != nil && !k.meter.Measured() {
			quietSince = k.madeAt // a slow link's first replies are on their way
		}
		return noLink, now-quietSince >= punchFor
	}
	if !k.probing {
		k.probing, k.probedFrom = true, now
	}
	if k.millis == noLink && now-k.probedFrom >= probeFor {
		k.millis = int32(min(k.meter.RTT().Round(time.Millisecond).Milliseconds(), maxMillis))
	}
	return k.millis, k.millis != noLink
}

func (l *Lobby) elect(want int) {
	l.own.Elected, l.problem = 0, ""
	switch {
	case slices.ContainsFunc(l.known, func(c *contact) bool { return l.rowOf(c).Waiting }):
		l.status = "a match is under way: waiting for a way to its host"
		if l.mesh.now-l.since > 2*punchFor {
			l.problem = "This peer cannot reach the match's host, directly or through another player."
		}
		return
	case len(l.known) < want:
		l.status = fmt.Sprintf("waiting for players: %d of %d", len(l.known), want)
		return
	}
	matrix, whole := l.matrix()
	if !whole || l.mesh.now-l.since < probeFor {
		l.status = "measuring links"
		return
	}
	if !slices.EqualFunc(matrix.Millis, l.result.Matrix.Millis, slices.Equal) || !slices.Equal(matrix.IDs, l.result.Matrix.IDs) {
		l.result = Result{Matrix: matrix, Ranked: matrix.Rank()}
	}
	l.result.Peers = nil
	for _, c := range l.known {
		l.result.Peers = append(l.result.Peers, Candidate{l.who(c), l.rowOf(c).Wish})
	}
	if len(l.result.Ranked) == 0 {
		l.status, l.problem = "nobody can reach everyone", l.result.unreachable(slices.Index(l.known, nil))
		return
	}
	host := l.result.Peers[l.result.Ranked[0]]
	l.own.Elected, l.status = host.Session, host.Name+" is elected host"
	// A peer that wants more players has no result, and the match waits for it.
	for _, c := range []*contact{l.known[0], l.known[l.result.Ranked[0]]} {
		if l.rowOf(c).Elected == 0 {
			l.status += "; waiting for " + l.who(c).Name + " to be ready"
			break
		}
	}
}

// matrix joins the rows, and reports whether each is whole or past hoping for.
func (l *Lobby) matrix() (m Matrix, whole bool) {
	for _, from := range l.known {
		r, lost := l.rowOf(from), from != nil && !from.hasRow(l.mesh.now)
		if lost && (from.up(l.mesh.now) || l.mesh.now-from.since < rowPatience) {
			return m, false
		}
		line := make([]int32, len(l.known))
		for i, to := range l.known {
			var ok bool
			line[i], ok = r.cell(l.who(to).Session)
			if to == from {
				line[i] = 0
			} else if !ok && !lost {
				return m, false
			}
		}
		m.IDs, m.Millis = append(m.IDs, l.who(from).ID), append(m.Millis, line)
	}
	return m, true
}

// unreachable says whom the peer of that index has no path to.
func (r Result) unreachable(from int) string {
	var names []string
	for to, cost := range r.Matrix.paths(from) {
		if cost == noLink {
			names = append(names, r.Peers[to].Name)
		}
	}
	return fmt.Sprintf("%s cannot reach %s, directly or through another player. "+
		"One of you can forward the game's UDP port, or a player with an open port can join and relay.",
		r.Peers[from].Name, strings.Join(names, ", "))
}

// passRows sends each neighbour this peer's row, and those that the neighbour
// has no link of its own to get.
func (l *Lobby) passRows() {
	m := l.mesh
	l.own.Version = int32(m.now / time.Millisecond)
	own := wire.Body(nil).With(wire.Row, &l.own)
	for _, to := range m.contacts {
		if !to.speaking(m.now) || to.link.status.InTouch {
			continue
		}
		bodies := pack(nil, own)
		for _, of := range m.contacts {
			if of == to || !of.hasRow(m.now) {
				continue
			}
			millis, settled := l.rowOf(to).cell(of.Session)
			if settled && millis == noLink || !settled && m.now-of.since > 2*probeFor {
				bodies = pack(bodies, m.body(wire.Row, of.row))
			}
		}
		for _, body := range bodies {
			m.post(to.link, body)
		}
	}
}

func (m *Mesh) hearRow(msg wire.Message) error {
	r := new(row)
	if err := m.reader.Read(msg, r); err != nil || r.Who.Session == m.cfg.Self.Session {
		return err
	}
	c, err := m.meet(r.Who.Session)
	if err == nil && (c.row == nil || r.Version-c.row.Version > 0) {
		c.row, c.rowAt = r, m.now
		if c.link == nil {
			c.Who = r.Who
		}
	}
	return err
}
