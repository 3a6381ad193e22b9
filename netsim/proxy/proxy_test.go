package proxy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/treadlab/treadlab/netsim"
)

const patience = 10 * time.Second

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

type socket struct {
	*net.UDPConn
	t testing.TB
}

func listenAt(t testing.TB, addr netip.AddrPort) socket {
	t.Helper()
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	ok(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return socket{conn, t}
}

func listen(t testing.TB) socket { return listenAt(t, netip.MustParseAddrPort("127.0.0.1:0")) }

func (s socket) addr() netip.AddrPort { return unmap(s.LocalAddr().(*net.UDPAddr).AddrPort()) }

func (s socket) send(to netip.AddrPort, text string) {
	s.t.Helper()
	_, err := s.WriteToUDPAddrPort([]byte(text), to)
	ok(s.t, err)
}

func (s socket) expect(text string) (from netip.AddrPort) {
	s.t.Helper()
	ok(s.t, s.SetReadDeadline(time.Now().Add(patience)))
	buffer := make([]byte, len(text)+100)
	n, from, err := s.ReadFromUDPAddrPort(buffer)
	ok(s.t, err)
	equal(s.t, "datagram", string(buffer[:n]), text)
	return from
}

func start(t testing.TB, server netip.AddrPort, config Config) *Proxy {
	t.Helper()
	config.Listen, config.To = ":0", server.String()
	p, err := Start(config)
	ok(t, err)
	t.Cleanup(func() { ok(t, p.Close()) })
	return p
}

func roundTrip(p *Proxy, client, server socket) (seenAs netip.AddrPort) {
	client.t.Helper()
	client.send(p.Addr(), "ping")
	seenAs = server.expect("ping")
	server.send(seenAs, "pong!")
	equal(client.t, "the answer's sender", client.expect("pong!"), p.Addr())
	return seenAs
}

func TestEachClientHasItsOwnSocket(t *testing.T) {
	server, a, b := listen(t), listen(t), listen(t)
	p := start(t, server.addr(), Config{})
	equal(t, "an address with no host", p.Addr().Addr().String(), "127.0.0.1")
	first := roundTrip(p, a, server)
	equal(t, "b is seen as a", roundTrip(p, b, server) == first, false)
	equal(t, "a, again", roundTrip(p, a, server), first)
	ok(t, p.Close())
	equal(t, "totals", p.Stats(), Stats{ClientsSeen: 2, Stats: netsim.Stats{
		Up: netsim.Counters{Packets: 3, Bytes: 12}, Down: netsim.Counters{Packets: 3, Bytes: 15},
	}})
}

func TestClientsAreBoundedAndForgotten(t *testing.T) {
	server, a, b := listen(t), listen(t), listen(t)
	full := start(t, server.addr(), Config{MaxClients: 1})
	roundTrip(full, a, server)
	b.send(full.Addr(), "no room")
	roundTrip(full, a, server)
	equal(t, "turned away", full.Stats().TurnedAway, 1)

	brief := start(t, server.addr(), Config{MaxClients: 1, Idle: 10 * time.Millisecond})
	for _, client := range []socket{a, b} {
		client.send(brief.Addr(), "hello")
		server.expect("hello")
		eventually(t, "the idle client to go", func() bool { return brief.Stats().Clients == 0 })
	}
	equal(t, "packets of clients that have gone", brief.Stats().Up.Packets, 2)
}

func TestItOutlivesTheServer(t *testing.T) {
	server, client := listen(t), listen(t)
	p := start(t, server.addr(), Config{})
	before := roundTrip(p, client, server)
	ok(t, server.Close())
	for sent := uint64(1); sent <= 3; sent++ {
		client.send(p.Addr(), "anyone?")
		eventually(t, "the datagram to leave", func() bool { return p.Stats().Up.Packets > sent })
	}
	if runtime.GOOS != "windows" { // where Go hides refusals
		eventually(t, "the refusals", func() bool { return p.Stats().Up.Dropped.NoListener == 3 })
	}
	equal(t, "the client's address", roundTrip(p, client, listenAt(t, p.Server())), before)
}

func TestCapture(t *testing.T) {
	for _, loopback := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(loopback, func(t *testing.T) {
			conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
			if err != nil {
				t.Skipf("needs a socket at %s: %v", loopback, err)
			}
			server, client, file := socket{conn, t}, listen(t), new(bytes.Buffer)
			p := start(t, server.addr(), Config{Capture: file})
			roundTrip(p, client, server)
			ok(t, errors.Join(p.Close(), server.Close()))

			reader, err := pcapgo.NewReader(file)
			ok(t, err)
			senders := map[string]uint16{}
			for {
				data, _, err := reader.ReadPacketData()
				if errors.Is(err, io.EOF) {
					break
				}
				ok(t, err)
				udp := gopacket.NewPacket(data, reader.LinkType(), gopacket.Default).TransportLayer().(*layers.UDP)
				senders[string(udp.Payload)] = uint16(udp.SrcPort)
			}
			equal(t, "ping's sender", senders["ping"], client.addr().Port())
			equal(t, "pong's sender", senders["pong!"], p.Server().Port())
		})
	}
}

func TestStartRefuses(t *testing.T) {
	for want, config := range map[string]Config{
		"would send to itself": {Listen: "9", To: "127.0.0.1:9"},
		"a port other than 0":  {Listen: ":0", To: ":0"},
		"is not an address":    {Listen: "127.0.0.1", To: ":9"},
		"invalid port":         {Listen: ":0", To: ":70000"},
		"may not be negative":  {MaxClients: -1},
		"up: delay":            {Link: netsim.Link{Up: netsim.Settings{Delay: -1}}},
	} {
		if _, err := Start(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
