package netsim

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"testing"
	"time"
)

const testPort = 7000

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

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// settings reads pairs such as "delay=30ms loss=2%".
func settings(t testing.TB, pairs string) (s Settings) {
	t.Helper()
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		ok(t, s.Set(name, value))
	}
	return s
}

func newNetwork(t testing.TB, seed uint64) *Network {
	n := New(seed)
	t.Cleanup(func() { ok(t, n.Close()) })
	return n
}

type delivery struct {
	at   time.Duration
	from netip.AddrPort
	text string
}

// node is a socket that keeps what it receives.
type node struct {
	*Host
	socket *Socket
	got    []delivery
}

func addNode(t testing.TB, n *Network, config HostConfig) *node {
	t.Helper()
	host, err := n.AddHost(config)
	ok(t, err)
	return listenOn(t, host, testPort)
}

func listenOn(t testing.TB, host *Host, port uint16) *node {
	t.Helper()
	self := &node{Host: host}
	var err error
	self.socket, err = host.Listen(port, func(from netip.AddrPort, payload []byte) {
		self.got = append(self.got, delivery{host.network.Now(), from, string(payload)})
	})
	ok(t, err)
	return self
}

func (n *Network) wait(d time.Duration) { n.RunUntil(n.Now() + d) }

// reaches sends a datagram over perfect links, and reports whether b got it.
func (a *node) reaches(b *node, at netip.AddrPort) bool {
	before := len(b.got)
	a.socket.Send(at, []byte(a.name))
	a.network.wait(0)
	return len(b.got) > before
}

// seenBy is a's address as a node with no NAT sees it.
func (a *node) seenBy(t testing.TB, b *node) netip.AddrPort {
	t.Helper()
	if !a.reaches(b, b.socket.Addr()) {
		t.Fatalf("%s cannot reach %s", a.name, b.name)
	}
	return b.got[len(b.got)-1].from
}

// arrival is one datagram of a stream.
type arrival struct {
	number   int
	at, took time.Duration
}

// stream is numbered datagrams, evenly spaced, through one direction of a link.
type stream struct {
	count, size int
	gap         time.Duration
	during      func(number int, sender *Host) // optional, before each send
}

func (s stream) through(t testing.TB, up Settings) ([]arrival, Counters) {
	t.Helper()
	n := newNetwork(t, 1)
	sender := addNode(t, n, HostConfig{Name: "sender", Link: Link{Up: up}})
	receiver, err := n.AddHost(HostConfig{Name: "receiver"})
	ok(t, err)
	var arrivals []arrival
	in, err := receiver.Listen(testPort, func(_ netip.AddrPort, payload []byte) {
		number := binary.BigEndian.Uint32(payload)
		arrivals = append(arrivals, arrival{int(number), n.Now(), n.Now() - time.Duration(number)*s.gap})
	})
	ok(t, err)
	payload := make([]byte, max(s.size, 4))
	for i := range s.count {
		if s.during != nil {
			s.during(i, sender.Host)
		}
		binary.BigEndian.PutUint32(payload, uint32(i))
		sender.socket.Send(in.Addr(), payload)
		n.wait(s.gap)
	}
	n.wait(time.Hour)
	c := sender.Stats().Up
	equal(t, "datagrams carried", c.Packets, uint64(len(arrivals)))
	equal(t, "datagrams accounted for", c.Packets+c.Dropped.Total(), uint64(s.count)+c.Duplicated)
	return arrivals, c
}

// late counts the arrivals that come after a later datagram.
func late(arrivals []arrival) (count int) {
	newest := -1
	for _, a := range arrivals {
		if a.number < newest {
			count++
		}
		newest = max(newest, a.number)
	}
	return count
}
