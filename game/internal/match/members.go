package match

import (
	"crypto/ed25519"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// Bounds on a host's members.
const (
	maxMembers = 2 * sim.MaxSeats // those with no seat included
	// A connection is let go when it has been silent for dropAfter, or is
	// maxBacklog chunks behind. The seat is kept, and the peer joins again.
	dropAfter  = time.Minute
	maxBacklog = 8192
)

// A member is a peer that belongs to the match, whether or not it is here.
type member struct {
	binding
	link *link // nil while it has no connection

	session  wire.Session
	joinTick sim.Tick      // of the Join that counts
	stream   wire.Token    // that Join's
	since    time.Duration // when it was enrolled
	away     bool
	left     bool
	former   sim.Seat // the seat that it left
	queue    []queued
}

func (h *Host) member(id wire.PeerID) *member {
	if i := slices.IndexFunc(h.members, func(m *member) bool { return m.ID == id }); i >= 0 {
		return h.members[i]
	}
	return nil
}

func (h *Host) bindings() (all []binding) {
	for _, m := range h.members {
		if !m.left {
			all = append(all, m.binding)
		}
	}
	return all
}

// enrol adds a member whose Seat is free, or is none.
func (h *Host) enrol(b binding) *member {
	m := &member{binding: b, joinTick: -1, since: h.now, former: sim.NoSeat}
	h.members = append(h.members, m)
	m.Seat = sim.NoSeat
	if h.isFree(b.Seat) {
		h.sit(m, b.Seat)
		m.away = h.world.Standing(b.Seat).Pilot == sim.PilotAway
	}
	return m
}

func (h *Host) sit(m *member, seat sim.Seat) {
	m.Seat = seat
	if seat != sim.NoSeat {
		h.seats[seat], h.bots[seat] = m, nil
	}
	h.reseat, h.retell = true, true
}

func (h *Host) isFree(seat sim.Seat) bool {
	return h.world.Settings().HasSeat(seat) && h.seats[seat] == nil
}

// freeSeat gives the first of the wishes that is free, or else the lowest. A
// wish for a team puts that team's seats first.
func (h *Host) freeSeat(wishes ...sim.Seat) (sim.Seat, bool) {
	if wishes[0] == sim.NoSeat {
		return sim.NoSeat, true
	}
	for seat := range sim.Seat(sim.MaxSeats) {
		wishes = append(wishes, seat)
	}
	if side, ok := lobby.WishedTeam(wishes[0]); ok {
		if i := slices.IndexFunc(wishes, func(s sim.Seat) bool { return h.isFree(s) && h.world.Settings().Side(s) == side }); i >= 0 {
			return wishes[i], true
		}
	}
	if i := slices.IndexFunc(wishes, h.isFree); i >= 0 {
		return wishes[i], true
	}
	return sim.NoSeat, false
}

// seatLobby keeps a seat for each peer of the lobby: the one that it asked for,
// or else by id. Those for whom there is none are told so when they join.
func (h *Host) seatLobby(peers []lobby.Candidate, ranked []int) {
	peers = peers[:min(len(peers), maxMembers-1)]
	for _, p := range peers {
		h.enrol(binding{ID: p.ID, Name: sim.CleanText(p.Name, sim.MaxName), Seat: p.Wish})
	}
	all := h.members
	for _, choosy := range []bool{true, false} { // those who ask for a team go first
		for i, m := range all {
			if _, team := lobby.WishedTeam(peers[i].Wish); m.Seat == sim.NoSeat && team == choosy {
				m.left = !h.seat(m, peers[i].Wish) && m.ID != h.env.Self.ID
			}
		}
	}
	rank := func(m *member) int {
		if i := slices.Index(ranked, slices.Index(all, m)); i >= 0 {
			return i
		}
		return len(ranked)
	}
	h.members = slices.SortedStableFunc(slices.Values(all), func(a, b *member) int { return rank(a) - rank(b) })
}

// seat gives a member a seat as near to its wish as there is, if there is one.
func (h *Host) seat(m *member, wish sim.Seat) bool {
	seat, ok := h.freeSeat(wish, m.former)
	if ok {
		h.sit(m, seat)
	}
	if ok && wish >= 0 && seat != wish {
		h.env.Log.Warn("the seat that a peer asked for is not free", Who(m.ID, seat), "asked", wish)
	}
	return ok
}

func (h *Host) takeJoin(back wire.Route, msg wire.Message, rest wire.Body) error {
	var j join
	if h.reader.Read(msg, &j) != nil || j.ID == 0 {
		return wire.Malformed
	}
	m, session := h.member(j.ID), back.Target()
	if !ed25519.Verify(j.Key[:], j.signed(session, h.env.Self.Session), j.Signature[:]) {
		return wire.BadKey
	}
	known := m != nil && m.link != nil
	switch {
	case m != nil && m.Key != publicKey{} && m.Key != j.Key:
		h.refuse(back, j.Token, wrongKey)
		return wire.BadKey
	case known && m.link.stream == j.Token && m.session == session:
		m.link.route = back // the Welcome is on its way, perhaps by a path that failed
		return nil
	case j.Epoch != h.epoch || j.Tick > h.world.Tick() || m != nil && j.Tick <= m.joinTick:
		return wire.Replayed
	case m != nil && m.left && j.Token == m.stream:
		return wire.Replayed // sent before it left, and held up on the way
	case j.Build != h.env.Build.ID():
		h.refuseBuild(back, m, &j, rest)
	case m == h.self || known && j.Again && m.session != session && !m.link.silent(h.now, TouchFor):
		h.refuse(back, j.Token, seatInUse)
	default:
		if m = h.admit(m, &j); m == nil {
			h.refuse(back, j.Token, matchFull)
			return wire.Full
		}
		h.connect(m, back, &j)
	}
	return nil
}

// admit makes or finds the member for a Join, with its seat. It gives nil if
// there is no room.
func (h *Host) admit(m *member, j *join) *member {
	if m != nil && !m.left {
		return m
	}
	if _, ok := h.freeSeat(j.Seat); !ok {
		return nil
	}
	if m == nil {
		if len(h.members) == maxMembers {
			i := slices.IndexFunc(h.members, func(m *member) bool { return m.Seat == sim.NoSeat && m.link == nil })
			if i < 0 {
				return nil
			}
			h.members = slices.Delete(h.members, i, i+1)
		}
		m = h.enrol(binding{ID: j.ID, Seat: sim.NoSeat})
	}
	m.Name, m.left = sim.CleanText(j.Name, sim.MaxName), false
	h.seat(m, j.Seat)
	return m
}

// connect gives a member a new connection, so its sequence numbers start again
// and no datagram of the old one has a token that counts.
func (h *Host) connect(m *member, route wire.Route, j *join) {
	text := "joined"
	if m.Key != (publicKey{}) {
		text = "joined again"
	}
	l := &link{host: h, member: m, route: route, again: j.Again, stream: j.Token, token: h.env.newToken()}
	l.witness.tick = j.Witnessed
	l.conn = wire.NewConn(h.now, l.stream)
	l.conn.Preface = wire.Body(nil).With(wire.Accept, &accept{l.token})
	l.deliver, l.emit = l.take, func(b wire.Body) { h.env.Send(l.route, b) }
	m.link, m.session, m.joinTick, m.away = l, route.Target(), j.Tick, false
	m.Key, m.Witness, m.stream = j.Key, j.Witness, j.Token
	h.reseat, h.retell = true, true
	h.env.Log.Info(text, Who(m.ID, m.Seat), "name", m.Name, "hops", route.Len())

	l.startViewCheck()
	l.tell(wire.Heartbeat, h.heartbeatFor(l))
	l.beat = true
	h.flushLinks()
}

// release gives the seat of a member that has left back to a bot.
func (h *Host) release(m *member) {
	h.env.Log.Info("left", Who(m.ID, m.Seat), "name", m.Name, "orders_unapplied", len(m.queue))
	if m.Seat != sim.NoSeat {
		h.seats[m.Seat] = nil
	}
	m.former, m.left, m.link, m.queue = m.Seat, true, nil, nil
	h.sit(m, sim.NoSeat)
}

// callRoll notes who has gone silent, and who is back.
func (h *Host) callRoll() {
	for _, m := range h.members {
		if m.link != nil {
			h.tooNarrow(m.link)
		}
		away := m.away || h.now-m.since > GoneAfter
		if l := m.link; l != nil {
			away = l.silent(h.now, GoneAfter)
			if l.conn != nil && (l.silent(h.now, dropAfter) || l.conn.Unacked(wire.Event)+l.conn.Unacked(wire.Step) > maxBacklog) {
				h.env.Log.Warn("dropped a connection that is too far behind", Who(m.ID, m.Seat), "name", m.Name)
				m.link, away = nil, true
			}
		}
		if away == m.away || m.left {
			continue
		}
		m.away, h.reseat = away, true
		if away {
			h.env.Log.Warn("a peer has gone silent, and its seat is kept", Who(m.ID, m.Seat), "name", m.Name)
		} else {
			h.env.Log.Info("a peer is back", Who(m.ID, m.Seat), "name", m.Name)
		}
	}
}

// orderSeats makes the world's roster say who flies each seat.
func (h *Host) orderSeats() {
	for seat := range sim.Seat(h.world.Settings().Seats) {
		is, m := h.world.Standing(seat), h.seats[seat]
		want := sim.Order{Seat: seat, Kind: sim.OrderSeat, Arg: int32(sim.PilotBot)}
		if m != nil {
			want.Arg, want.Text = int32(sim.PilotPerson), m.Name
			if m.away {
				want.Arg = int32(sim.PilotAway)
			}
		}
		if sim.Pilot(want.Arg) != is.Pilot || want.Text != "" && want.Text != is.Name {
			h.batch.add(queued{order: order{Order: want}})
		}
	}
	h.reseat = false
}

// A Presence is a member as its host sees it.
type Presence struct {
	ID      wire.PeerID
	Seat    sim.Seat
	InTouch bool
}

// Members lists the peers of the match.
func (h *Host) Members(now time.Duration) (all []Presence) {
	for _, m := range h.members {
		if !m.left {
			all = append(all, Presence{m.ID, m.Seat, m.link != nil && !m.link.silent(now, TouchFor)})
		}
	}
	return all
}
