package tcp

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/treadlab/treadlab/netsim"
)

// A pair is a client behind a NAT and a link, and a server that listens on port 80.
type pair struct {
	*netsim.Network
	client, server *Stack
	accepted       *[]*Conn
}

func newPair(t *testing.T, seed uint64, settings ...string) pair {
	t.Helper()
	var link netsim.Link
	for i := 0; i < len(settings); i += 2 {
		if err := link.Set(settings[i], settings[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	n := netsim.New(seed)
	t.Cleanup(func() { _ = n.Close() })
	a, errA := n.AddHost(netsim.HostConfig{Name: "client", Link: link, NAT: netsim.Symmetric})
	b, errB := n.AddHost(netsim.HostConfig{Name: "server"})
	if err := errors.Join(errA, errB); err != nil {
		t.Fatal(err)
	}
	accepted := new([]*Conn)
	listen := func(at Ends, open func(Options) *Conn) bool {
		if at.Local.Port() == 80 {
			*accepted = append(*accepted, open(Options{}))
		}
		return at.Local.Port() == 80
	}
	return pair{n, New(n, a, listen), New(n, b, listen), accepted}
}

func (p pair) pass(d time.Duration) { p.RunUntil(p.Now() + d) }

func (p pair) dial(port uint16) *Conn {
	return p.client.Dial(Ends{netip.AddrPortFrom(netip.Addr{}, 3920+port), netip.AddrPortFrom(p.server.host.Addr(), port)}, Options{})
}

func (p pair) connect(t *testing.T) (client, server *Conn) {
	t.Helper()
	for client = p.dial(80); len(*p.accepted) == 0 || !(*p.accepted)[0].Established(); {
		if p.pass(time.Millisecond); client.Err() != nil {
			t.Fatal(client.Err())
		}
	}
	return client, (*p.accepted)[0]
}

// stream keeps from's buffer full until data is sent, and gives what to has read so far.
func stream(from, to *Conn, data []byte) (poll func() (got []byte, ended bool)) {
	var got []byte
	return func() ([]byte, bool) {
		n := min(max(from.Room(), 0), len(data))
		from.Write(data[:n])
		if data = data[n:]; len(data) == 0 {
			from.CloseWrite()
		} else {
			from.WantRoom()
		}
		got = append(got, to.Unread()...)
		to.Consume(len(to.Unread()))
		return got, to.Ended()
	}
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestBothStreamsArriveWholeOverAnyLink(t *testing.T) {
	data := noise(150_000)
	for seed := range uint64(60) {
		p := newPair(t, seed, "delay", "30ms", "jitter", "20ms", "loss", "8%", "duplicate", "10%", "reorder", "10%", "corrupt", "3%", "rate", "2Mbit", "mtu", "900")
		client, server := p.connect(t)
		up, down := stream(client, server, data), stream(server, client, data[7:])
		for ; ; p.pass(5 * time.Millisecond) {
			gotUp, endedUp := up()
			gotDown, endedDown := down()
			if endedUp && endedDown && bytes.Equal(gotUp, data) && bytes.Equal(gotDown, data[7:]) {
				break
			}
			if p.Now() > time.Hour {
				t.Fatalf("seed %d: %d and %d bytes; %v, %v", seed, len(gotUp), len(gotDown), client.Err(), server.Err())
			}
		}
		client.Close()
		server.Close()
		if p.pass(time.Hour); len(p.client.conns)+len(p.server.conns) > 0 {
			t.Fatalf("seed %d: a connection is left", seed)
		}
	}
}

// The bounds are from the Mathis formula, and from the link's rate.
func TestLossAndANarrowLinkSlowATransfer(t *testing.T) {
	for _, c := range []struct {
		name, value string
		least, most time.Duration
	}{
		{"loss", "0%", 500 * time.Millisecond, time.Second}, {"loss", "1%", 2 * time.Second, 8 * time.Second},
		{"loss", "5%", 8 * time.Second, 22 * time.Second}, {"rate", "1Mbit", 8 * time.Second, 9500 * time.Millisecond},
	} {
		var total time.Duration
		for seed := range uint64(10) {
			p := newPair(t, seed, "delay", "40ms", c.name, c.value)
			client, server := p.connect(t)
			poll := stream(client, server, noise(1e6))
			for _, ended := poll(); !ended && p.Now() < time.Hour; _, ended = poll() {
				p.pass(time.Millisecond)
			}
			total += p.Now()
		}
		if mean := total / 10; mean < c.least || mean > c.most {
			t.Errorf("with %s %s a megabyte takes %v", c.name, c.value, mean)
		}
	}
}

func TestAReaderThatStopsHoldsTheWriterBack(t *testing.T) {
	p := newPair(t, 1, "delay", "5ms")
	client, server := p.connect(t)
	written := 0
	for range 600 {
		n := max(client.Room(), 0)
		client.Write(make([]byte, n))
		written += n
		p.pass(5 * time.Second)
	}
	if written < 150_000 || written > 400_000 || client.Err() != nil {
		t.Fatalf("it took %d bytes; %v", written, client.Err())
	}
	poll := stream(client, server, nil)
	for range 100 {
		poll()
		p.pass(100 * time.Millisecond)
	}
	if got, ended := poll(); len(got) != written || !ended {
		t.Errorf("%d bytes of %d came after the reader went on", len(got), written)
	}
}

func TestHowAConnectionFails(t *testing.T) {
	cut := func(p pair) { p.Cut(p.client.host, p.server.host) }
	for name, c := range map[string]struct {
		do    func(p pair, client, server *Conn) *Conn
		want  error
		after time.Duration
	}{
		"a closed port":      {func(p pair, _, _ *Conn) *Conn { return p.dial(81) }, ErrRefused, 0},
		"a syn into a cut":   {func(p pair, _, _ *Conn) *Conn { cut(p); return p.dial(81) }, ErrTimedOut, 130 * time.Second},
		"a write into a cut": {func(p pair, c, _ *Conn) *Conn { cut(p); c.Write([]byte("x")); return c }, ErrTimedOut, 15 * time.Minute},
		"a write after the other's close": {func(_ pair, c, s *Conn) *Conn {
			s.Close()
			c.Write([]byte("x"))
			return c
		}, ErrBroken, 0},
		"a write into a cut, with a timeout": {func(p pair, c, _ *Conn) *Conn {
			c.SetOptions(Options{Timeout: 20 * time.Second})
			cut(p)
			c.Write([]byte("x"))
			return c
		}, ErrTimedOut, 20 * time.Second},
		"a rebind": {func(p pair, c, _ *Conn) *Conn { p.client.host.Rebind(); c.Write([]byte("x")); return c }, ErrReset, 0},
		"keep-alives into a cut": {func(p pair, c, _ *Conn) *Conn {
			c.SetOptions(Options{KeepAlive: KeepAlive{15 * time.Second, 15 * time.Second, 9}})
			p.pass(time.Hour)
			cut(p)
			return c
		}, ErrTimedOut, 134 * time.Second},
	} {
		p := newPair(t, 1, "delay", "10ms")
		client, server := p.connect(t)
		conn := c.do(p, client, server)
		p.pass(c.after)
		early := conn.Err()
		if p.pass(c.after/5 + time.Second); early != nil || !errors.Is(conn.Err(), c.want) {
			t.Errorf("%s: %v, and then %v", name, early, conn.Err())
		}
	}
}

func TestACaptureHasTheStreamBesideUDPOnTheSamePort(t *testing.T) {
	p := newPair(t, 1)
	var file bytes.Buffer
	p.Capture(&file)
	udp, err := p.server.host.Listen(80, func(netip.AddrPort, []byte) { t.Error("a segment came as a datagram") })
	if err != nil {
		t.Fatal(err)
	}
	udp.Send(netip.AddrPortFrom(p.client.host.PublicAddr(), 9), []byte("hi"))
	_, server := p.connect(t)
	server.Write([]byte("hello"))
	p.pass(time.Second)
	err = p.Close()
	reader, readErr := pcapgo.NewReader(&file)
	if err = errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	var said []byte
	for packet := range gopacket.NewPacketSource(reader, layers.LayerTypeIPv4).Packets() {
		if tcp := packet.TransportLayer().(*layers.TCP); tcp.SrcPort == 80 {
			said = append(said, tcp.Payload...)
		}
	}
	if string(said) != "hello" {
		t.Errorf("the capture has %q", said)
	}
}

func TestASynIsSentAgainEachSecondAtFirst(t *testing.T) {
	p := newPair(t, 1)
	var sent []int
	p.SetFilter(func(_, _ *netsim.Host, _ []byte) bool { sent = append(sent, int(p.Now().Seconds())); return false })
	p.dial(80)
	if p.pass(time.Hour); !slices.Equal(sent, []int{0, 1, 2, 3, 4, 5, 7, 11, 19, 35, 67}) {
		t.Errorf("it was sent at %v", sent)
	}
}

// The second write waits for the first one's acknowledgement, which waits for a reply once replies are usual.
func TestTwoSmallWritesStallFromTheSecondRequestOn(t *testing.T) {
	p := newPair(t, 1, "delay", "5ms")
	client, server := p.connect(t)
	client.SetOptions(Options{Nagle: true})
	server.Changed = func() {
		if len(server.Unread()) == 2 {
			server.Consume(2)
			server.Write([]byte("r"))
		}
	}
	var took []time.Duration
	for request := range 3 {
		began := p.Now()
		client.Write([]byte("a"))
		client.Write([]byte("b"))
		for len(client.Unread()) == request {
			p.pass(time.Millisecond)
		}
		took = append(took, (p.Now()-began)/time.Millisecond)
	}
	if !slices.Equal(took, []time.Duration{20, 60, 60}) {
		t.Errorf("they took %d ms", took)
	}
}
