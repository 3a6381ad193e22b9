package lobby

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/wire"
	"github.com/treadlab/treadlab/netsim"
)

// addr is the nth of some addresses, each on a machine of its own.
func addr(n int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(n >> 8), byte(n)}), gamePort)
}

// loneMesh is on no network: a test hands it datagrams, and reads its outbox.
func loneMesh() *Mesh {
	return NewMesh(Config{Self: Who{1, 1, "self"}, Secret: &wire.Secret{}, Introducer: addr(0), Log: slog.New(slog.DiscardHandler)})
}

// proven is a datagram from a sender who hears the mesh at that address.
func proven(m *Mesh, from netip.AddrPort, s wire.Session, serial uint32, body wire.Body) []byte {
	return datagram(wire.Header{From: s, Ticket: ticketFor(m.cfg.Secret, from), Serial: serial}, body)
}

func linkTo(m *Mesh, from netip.AddrPort, s wire.Session) error {
	_, err := m.Receive(m.now, from, proven(m, from, s, 1, message(wire.Hello, &hello{ID: wire.PeerID(s)})))
	return err
}

func ofVersion(version byte, data []byte) []byte {
	data[6] = version
	binary.LittleEndian.PutUint32(data[2:], crc32.Checksum(data[6:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

func TestAMeshRefusesByCause(t *testing.T) {
	m, friend := loneMesh(), addr(1)
	mail := message(wire.Join, &greeting{})
	good := proven(m, friend, 2, 2, mail)
	if err := linkTo(m, friend, 2); err != nil {
		t.Fatal(err)
	}
	if got, err := m.Receive(0, friend, good); err != nil || !slices.Equal(got.Body, mail) || got.Back != wire.Direct(2) {
		t.Fatal(got, err)
	}
	relayed := func(serial uint32, r relaying) []byte {
		return proven(m, friend, 2, serial, append(message(wire.Relay, &r), mail...))
	}
	for _, c := range []struct {
		name string
		from netip.AddrPort
		data []byte
		want wire.Cause
	}{
		{"a stub", friend, good[:3], wire.Short},
		{"a cut datagram", friend, good[:len(good)-1], wire.Corrupt},
		{"another version", friend, ofVersion(9, slices.Clone(good)), wire.OtherVersion},
		{"a copy", friend, good, wire.Replayed},
		{"a copy from elsewhere", addr(2), good, wire.Replayed},
		{"a wrong ticket", friend, datagram(wire.Header{From: 2, Ticket: 5, Serial: 3}, mail), wire.Stranger},
		{"mail with no link", addr(2), proven(m, addr(2), 3, 1, mail), wire.Stranger},
		{"a live session claimed from elsewhere", addr(2), proven(m, addr(2), 2, 4, message(wire.Hello, &hello{})), wire.Stranger},
		{"a list without our session", addr(0), datagram(wire.Header{From: 9}, message(wire.Peers, &peerList{{}})), wire.Stranger},
		{"another lobby", addr(2), datagram(wire.Header{From: 3}, message(wire.Greet, &greeting{Lobby: keyOf("x")})), wire.OtherLobby},
		{"a hello that is none", friend, proven(m, friend, 2, 5, message(wire.Hello, &greeting{})), wire.Malformed},
		{"a relay to nobody", friend, relayed(6, relaying{2, wire.Direct(7).After(1), 0}), wire.NoRoute},
		{"a relay meant for another", friend, relayed(7, relaying{2, wire.Direct(7), 0}), wire.Malformed},
		{"a relay under another's name", friend, relayed(8, relaying{3, wire.Direct(1), 0}), wire.Malformed},
		{"a relay past its route", friend, relayed(9, relaying{2, wire.Direct(2), 1}), wire.Malformed},
	} {
		before := m.Stats.Refused[c.want]
		got, err := m.Receive(0, c.from, c.data)
		if m.Refuse(err); len(got.Body) > 0 || m.Stats.Refused[c.want] != before+1 {
			t.Errorf("%s gives %v, want %v", c.name, err, c.want)
		}
	}
	if len(m.contacts) != 1 || m.contacts[0].link.addr != friend {
		t.Error("what was refused changed the links")
	}
}

func TestAnotherVersionIsNamedOnce(t *testing.T) {
	for _, version := range []byte{0, 9} {
		var log strings.Builder
		m := loneMesh()
		m.cfg.Log = slog.New(slog.NewTextHandler(&log, nil))
		for range 3 {
			_, err := m.Receive(0, addr(1), ofVersion(version, datagram(wire.Header{}, message(wire.Greet, &greeting{}))))
			m.Refuse(err)
		}
		problem := m.Enter(0, AnySeat).Problem()
		if strings.Count(log.String(), "\n") != 1 || !strings.Contains(problem, "speaks version "+string('0'+version)) {
			t.Errorf("%q, and the log is:\n%s", problem, &log)
		}
	}
}

func TestAMeshsTablesAreBounded(t *testing.T) {
	m := loneMesh()
	for s := range wire.Session(200) {
		if err := linkTo(m, addr(1), 1000+s); err != nil || len(m.contacts) > maxLinksPerAddr {
			t.Fatalf("one address has %d links: %v", len(m.contacts), err)
		}
	}
	if err := linkTo(m, addr(2), 2); err != nil {
		t.Fatal(err)
	}
	for i := range 200 {
		hearsay := message(wire.Peers, &peerList{{Who: Who{Session: wire.Session(2000 + i)}, Public: addr(500 + i)}}).
			With(wire.Row, &row{Who: Who{Session: wire.Session(3000 + i)}})
		if _, err := m.Receive(0, addr(2), proven(m, addr(2), 2, uint32(2+i), hearsay)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 200 {
		if err := linkTo(m, addr(10+i), wire.Session(10+i)); errors.Is(err, wire.Full) != (i >= maxContacts-maxLinksPerAddr-1) {
			t.Fatalf("link %d: %v", i, err)
		}
	}
	if len(m.contacts) != maxContacts || m.find(2) == nil {
		t.Errorf("%d contacts, or a link lost its room", len(m.contacts))
	}
	if m.Poll(forgetAfter+time.Second, Status{}); len(m.contacts)+len(m.sessions) != 0 {
		t.Errorf("%d contacts outlive their silence", len(m.contacts))
	}
}

func TestALinkFollowsAnAddressThatChanges(t *testing.T) {
	for _, nat := range []netsim.NAT{netsim.NoNAT, netsim.FullCone, netsim.Restricted, netsim.PortRestricted} {
		w := newTown(t, 1, 2)
		config := netsim.HostConfig{Link: lagged(30 * ms).Link, NAT: nat}
		host, client := w.add(config), w.add(config)
		w.elect(3 * time.Second)
		for _, mover := range []*node{client, host, client} {
			w.wait(7 * time.Second)
			mover.host.Rebind()
			w.wait(2500 * ms)
			w.talk(client, host, client.status.Route)
		}
	}
}

func TestLinksComeBackAfterAPartition(t *testing.T) {
	for _, introduced := range []bool{true, false} {
		for _, oneWay := range []bool{true, false} {
			for _, length := range []time.Duration{8 * time.Second, 20 * time.Second, 2 * time.Minute} {
				w := newTown(t, 1, 2)
				host := w.add(lagged(30 * ms))
				client := w.add(netsim.HostConfig{Link: lagged(30 * ms).Link, NAT: netsim.Symmetric}, func(c *Config) {
					if !introduced {
						c.Introducer, c.Peers = netip.AddrPort{}, []netip.AddrPort{host.socket.Addr()}
					}
				})
				w.elect(3 * time.Second)
				if w.Cut(host.host, client.host); !oneWay {
					w.part(host, client)
				}
				w.wait(length)
				if host.Census(w.Now()) != (Census{}) || len(client.Offers(w.Now(), nil)) != 0 {
					t.Errorf("after %v apart (one way: %v), they still count each other", length, oneWay)
				}
				w.Heal()
				w.wait(2500 * ms)
				if got := client.Census(w.Now()); got != (Census{InTouch: 1, Holder: true}) || host.NameOf(client.session()) != "p2" {
					t.Errorf("after %v apart (one way: %v, introduced: %v), the census is %+v", length, oneWay, introduced, got)
				}
				w.talk(client, host, client.status.Route)
			}
		}
	}
}

func TestPeersGivenOneAddressLinkToEachOther(t *testing.T) {
	w := newTown(t, 1, 3)
	hub := w.add(lagged(0), noIntroducer)
	for range 2 {
		w.add(netsim.HostConfig{Link: lagged(30 * ms).Link, NAT: netsim.PortRestricted}, noIntroducer,
			func(c *Config) { c.Peers = []netip.AddrPort{hub.socket.Addr()} })
	}
	w.elect(2500 * ms)
	w.kill(hub)
	w.talk(w.nodes[1], w.nodes[2], wire.Direct(w.nodes[2].session()))
}

func TestAnOfferTakesTheQuickestRelayOnceTheDirectLinkFails(t *testing.T) {
	w := newTown(t, 1, 4)
	host, _, quick, client := w.add(lagged(0)), w.add(lagged(40*ms)), w.add(lagged(10*ms)), w.add(lagged(20*ms))
	w.elect(3 * time.Second)
	for _, want := range []wire.Route{wire.Direct(host.session()), wire.Direct(host.session()).After(quick.session())} {
		w.wait(4 * time.Second)
		if offers := client.Offers(w.Now(), nil); len(offers) != 1 || offers[0].Route != want {
			t.Errorf("the offers are %v, want %v", offers, want)
		}
		w.part(host, client)
	}
}

// everyMessage has a sample of each kind that a mesh or an introducer reads.
func everyMessage() []wire.Body {
	who, greet := Who{3, 3, "bad\x1b\xff"}, &greeting{Lobby: keyOf("")}
	return []wire.Body{
		message(wire.Greet, greet), message(wire.Answer, greet), message(wire.Beacon, greet),
		message(wire.Register, &registration{Who: Who{Session: 2}}),
		message(wire.Peers, &peerList{{Who: who, Public: addr(3)}}),
		message(wire.Hello, &hello{Name: who.Name, Status: Status{InTouch: true, Route: wire.Direct(3)}}),
		message(wire.Row, &row{Who: Who{2, 2, who.Name}, Cells: []cell{{1, 5}, {3, noLink}}, Elected: 1}),
		message(wire.Relay, &relaying{2, wire.Direct(2).After(1), 0}).With(wire.Join, greet),
	}
}

// framed puts any bytes under a header and a good checksum.
func framed(h wire.Header, body []byte) []byte {
	return ofVersion(wire.Version, append(datagram(h, nil), body...))
}

func FuzzMeshReceive(f *testing.F) {
	for _, body := range everyMessage() {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, friend := loneMesh(), addr(1)
		unproven := framed(wire.Header{From: 2}, body)
		if mail, _ := m.Receive(0, friend, unproven); len(mail.Body)+len(m.contacts) > 0 || m.Stats.Out.Bytes > len(unproven) {
			t.Fatalf("a stranger's %d bytes made mail or a contact, or got %d back", len(unproven), m.Stats.Out.Bytes)
		}
		visit := m.Enter(0, AnySeat)
		if err := linkTo(m, friend, 2); err != nil {
			t.Fatal(err)
		}
		for i := range uint32(4) {
			now := time.Duration(i) * 2 * time.Second
			_, err := m.Receive(now, friend, framed(wire.Header{From: 2, Ticket: ticketFor(m.cfg.Secret, friend), Serial: 2 + i}, body))
			m.Refuse(err)
			_, err = m.Receive(now, addr(0), framed(wire.Header{Ticket: 1}, body))
			m.Refuse(err)
			m.Poll(now, Status{})
			visit.Poll(now, 1)
			for _, offer := range m.Offers(now, nil) {
				m.SendBy(offer.Route, message(wire.Join, &greeting{}))
			}
			for _, seen := range visit.Sight().Peers {
				if seen.Name != cleanName(seen.Name) {
					t.Errorf("the name %q is shown", seen.Name)
				}
			}
		}
		m.Drain(func(_ netip.AddrPort, payload []byte) {
			if _, _, err := wire.Parse(payload); err != nil {
				t.Errorf("it sends %x: %v", payload, err)
			}
		})
	})
}
