package lobby

import (
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/wire"
)

// Bounds on an introducer's tables.
const (
	maxLobbies      = 1024
	MaxLobbyMembers = 32
	// maxPerAddress keeps one machine from taking every lobby.
	maxPerAddress = 64
)

// An Introducer tells the members of each lobby where the others are. It
// carries no play, and a match goes on without it.
type Introducer struct {
	wire.Port
	secret wire.Secret
	log    *slog.Logger
	reader wire.Reader

	rooms  []*room // in order of arrival, so that no map's order is seen
	byKey  map[lobbyKey]*room
	byAddr map[netip.Addr]int
	tellAt time.Duration
}

type room struct {
	key     lobbyKey
	members []registered
}

type registered struct {
	listing
	at time.Duration
}

// NewIntroducer makes an introducer that knows nobody yet.
func NewIntroducer(secret wire.Secret, log *slog.Logger) *Introducer {
	return &Introducer{secret: secret, log: log, byKey: map[lobbyKey]*room{}, byAddr: map[netip.Addr]int{}}
}

// Receive takes a datagram.
func (in *Introducer) Receive(now time.Duration, from netip.AddrPort, data []byte) {
	in.Refuse(in.receive(now, from, data))
}

func (in *Introducer) receive(now time.Duration, from netip.AddrPort, data []byte) error {
	h, body, err := in.Open(from, data)
	if err != nil {
		return err
	}
	var r registration
	if msg, _ := body.Cut(); msg.Kind != wire.Register || in.reader.Read(msg, &r) != nil || r.Who.Session != h.From {
		return wire.Malformed
	}
	if ticket := ticketFor(&in.secret, from); h.Ticket != ticket {
		// The list is long, so it goes only where a ticket has come back from.
		in.Send(from, wire.Header{Ticket: wire.Token(h.From)}, wire.Body(nil).With(wire.Answer, &greeting{r.Lobby, ticket}))
		return nil
	}
	return in.enrol(r, registered{listing{r.Who, from, r.LAN, r.Match != 0}, now})
}

func (in *Introducer) enrol(r registration, m registered) error {
	rm := in.byKey[r.Lobby]
	if rm == nil {
		rm = &room{key: r.Lobby}
	}
	if i := slices.IndexFunc(rm.members, func(o registered) bool { return o.Session == m.Session && o.Public == m.Public }); i >= 0 {
		rm.members[i] = m
		return nil
	}
	// It has moved, or it is a new process in an old one's place.
	in.remove(rm, func(o registered) bool { return o.Session == m.Session || o.Public == m.Public })
	isNew := in.byKey[r.Lobby] == nil
	if isNew && len(in.rooms) == maxLobbies || len(rm.members) == MaxLobbyMembers || in.byAddr[m.Public.Addr()] == maxPerAddress {
		return wire.Full
	}
	if isNew {
		in.byKey[r.Lobby], in.rooms = rm, append(in.rooms, rm)
	}
	in.byAddr[m.Public.Addr()]++
	rm.members = append(rm.members, m)
	in.log.Info("registered", "name", m.Name, "id", m.ID, "addr", m.Public, "members", len(rm.members), "match", r.Match, "hosting", r.Hosting)
	in.tell(m.at, rm)
	return nil
}

func (in *Introducer) remove(rm *room, gone func(registered) bool) {
	rm.members = slices.DeleteFunc(rm.members, func(m registered) bool {
		if !gone(m) {
			return false
		}
		ip := m.Public.Addr()
		if in.byAddr[ip]--; in.byAddr[ip] == 0 {
			delete(in.byAddr, ip)
		}
		return true
	})
}

// tell sends the list to a lobby. A member that has gone quiet keeps its place
// and is still told, but is left off the list, so that no election waits for it.
func (in *Introducer) tell(now time.Duration, rm *room) {
	var all []listing
	for _, m := range rm.members {
		if now-m.at < newsFor {
			all = append(all, m.listing)
		}
	}
	for _, body := range listBodies(all) {
		for _, m := range rm.members {
			in.Send(m.Public, wire.Header{Ticket: wire.Token(m.Session)}, body)
		}
	}
}

// Advance does what is due, and returns when to call it next.
func (in *Introducer) Advance(now time.Duration) time.Duration {
	if now < in.tellAt {
		return in.tellAt
	}
	in.tellAt = now + announceEvery
	in.rooms = slices.DeleteFunc(in.rooms, func(rm *room) bool {
		in.remove(rm, func(m registered) bool { return now-m.at >= forgetAfter })
		if len(rm.members) == 0 {
			delete(in.byKey, rm.key)
		}
		in.tell(now, rm)
		return len(rm.members) == 0
	})
	return in.tellAt
}
