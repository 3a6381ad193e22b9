package lobby

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// enrol registers a sender who hears the introducer, with the longest listing.
func enrol(in *Introducer, now time.Duration, from netip.AddrPort, s wire.Session, lobby lobbyKey) {
	r := registration{Lobby: lobby, Who: Who{s, 1, strings.Repeat("n", sim.MaxName)}, LAN: netip.MustParseAddrPort("[fd00::1]:1")}
	in.Receive(now, from, datagram(wire.Header{From: s, Ticket: ticketFor(&in.secret, from)}, message(wire.Register, &r)))
}

// told empties the outbox, and gives the listings that each address is sent.
func told(t *testing.T, in *Introducer) map[netip.AddrPort][]listing {
	t.Helper()
	lists := map[netip.AddrPort][]listing{}
	in.Drain(func(to netip.AddrPort, payload []byte) {
		_, body, err := wire.Parse(payload)
		if err != nil {
			t.Fatalf("it sends %x: %v", payload, err)
		}
		for m := range body.Messages() {
			var list peerList
			if m.Kind == wire.Peers {
				if err := field.Read(m.Data, &list); err != nil {
					t.Fatalf("it sends %x: %v", payload, err)
				}
				lists[to] = append(lists[to], list...)
			}
		}
	})
	return lists
}

func TestAnIntroducersTablesAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		limit int
		nth   func(i int) (netip.AddrPort, lobbyKey)
	}{
		"lobbies": {maxLobbies, func(i int) (netip.AddrPort, lobbyKey) { return addr(i), lobbyKey(i) }},
		"members": {MaxLobbyMembers, func(i int) (netip.AddrPort, lobbyKey) {
			return netip.AddrPortFrom(netip.AddrFrom16([16]byte{0: 0xfd, 1: byte(i)}), 1), 0
		}},
		"one machine": {maxPerAddress, func(i int) (netip.AddrPort, lobbyKey) {
			return netip.AddrPortFrom(addr(1).Addr(), uint16(1+i)), lobbyKey(i)
		}},
	} {
		in := newIntroducer()
		for i := range c.limit + 10 {
			from, lobby := c.nth(i)
			enrol(in, 0, from, wire.Session(i), lobby)
		}
		if n := len(told(t, in)); n != c.limit || in.Stats.Refused[wire.Full] != 10 {
			t.Errorf("%s: %d got in and %d were refused", name, n, in.Stats.Refused[wire.Full])
		}
		if in.Advance(forgetAfter); len(in.rooms)+len(in.byKey)+len(in.byAddr) != 0 {
			t.Errorf("%s: %d lobbies and %d addresses outlive their silence", name, len(in.byKey), len(in.byAddr))
		}
	}
}

func TestTheListFollowsItsMembers(t *testing.T) {
	in := newIntroducer()
	enrol(in, 0, addr(1), 1, 0)
	enrol(in, 0, addr(2), 2, 0)
	enrol(in, 0, addr(3), 3, 7) // another lobby
	enrol(in, 0, addr(4), 2, 0) // a move
	enrol(in, 0, addr(1), 5, 0) // a restart
	told(t, in)
	in.Advance(time.Second)
	lists := told(t, in)
	if l := lists[addr(1)]; len(l) != 2 || l[0].Public != addr(4) || l[1].Session != 5 || len(lists[addr(2)]) != 0 || len(lists[addr(3)]) != 1 {
		t.Errorf("the lists are %v", lists)
	}
	enrol(in, 5*time.Second, addr(1), 5, 0)
	in.Advance(5 * time.Second)
	if l := told(t, in)[addr(4)]; len(l) != 1 || l[0].Session != 5 {
		t.Errorf("a quiet member is told %v", l)
	}
}

func TestATicketIsGoodAtOneAddress(t *testing.T) {
	in := newIntroducer()
	in.Receive(0, addr(2), datagram(wire.Header{Ticket: ticketFor(&in.secret, addr(1))}, message(wire.Register, &registration{})))
	if in.Advance(time.Second); len(told(t, in))+len(in.rooms) != 0 {
		t.Error("another address's ticket got in")
	}
}

func FuzzIntroducerReceive(f *testing.F) {
	for _, body := range everyMessage() {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		in := newIntroducer()
		unproven := framed(wire.Header{From: 2}, body)
		in.Receive(0, addr(1), unproven)
		if in.Advance(time.Second); len(in.rooms) > 0 || in.Stats.Out.Bytes > len(unproven) {
			t.Fatalf("a stranger's %d bytes made a lobby, or got %d back", len(unproven), in.Stats.Out.Bytes)
		}
		enrol(in, time.Second, addr(2), 9, 0)
		in.Receive(time.Second, addr(1), framed(wire.Header{From: 2, Ticket: ticketFor(&in.secret, addr(1))}, body))
		if len(told(t, in)[addr(2)]) == 0 {
			t.Error("an honest member is told nothing")
		}
	})
}
