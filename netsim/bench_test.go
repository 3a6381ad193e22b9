package netsim

import (
	"fmt"
	"net"
	"net/netip"
	"testing"

	"github.com/pion/logging"
	"github.com/pion/transport/v3/vnet"
)

const (
	benchPeers   = 64
	benchPayload = 100
)

// mesh adds peers, every other one behind a NAT. In a round each sends one
// datagram, to another peer than last time, and each resets a timer when it
// receives, as a game's peer does.
func mesh(t testing.TB, n *Network, peers int, s Settings) (round func()) {
	witness := addNode(t, n, HostConfig{Name: "witness"})
	sockets, addrs := make([]*Socket, peers), make([]netip.AddrPort, peers)
	for i := range peers {
		host, err := n.AddHost(HostConfig{Name: fmt.Sprint(i), NAT: []NAT{NoNAT, FullCone}[i%2]})
		ok(t, err)
		timer := n.NewTimer(func() {})
		sockets[i], err = host.Listen(testPort, func(netip.AddrPort, []byte) { timer.Reset(n.Now() + 50*ms) })
		ok(t, err)
		addrs[i] = (&node{Host: host, socket: sockets[i]}).seenBy(t, witness)
		ok(t, host.SetLink(Link{s, s}))
	}
	payload, step := make([]byte, benchPayload), 0
	return func() {
		step = step%(peers-1) + 1
		for i, socket := range sockets {
			socket.Send(addrs[(i+step)%peers], payload)
		}
		n.wait(5 * ms)
	}
}

func reportPackets(b *testing.B) {
	b.ReportMetric(float64(b.N*benchPeers)/b.Elapsed().Seconds(), "packets/s")
}

// BenchmarkPackets has 64 peers all send to each other. Run it with -cpu 1.
func BenchmarkPackets(b *testing.B) {
	for _, c := range [][2]string{{"perfect", ""}, {"lossy", "delay=30ms jitter=5ms loss=2%"}, {"bottleneck", "delay=30ms jitter=5ms loss=2% rate=10Mbit"}} {
		b.Run("netsim-"+c[0], func(b *testing.B) {
			round := mesh(b, newNetwork(b, 1), benchPeers, settings(b, c[1]))
			for range 2 * benchPeers {
				round()
			}
			b.ReportAllocs()
			for b.Loop() {
				round()
			}
			reportPackets(b)
		})
	}
	b.Run("plain-vnet", benchmarkPlainVnet)
}

// benchmarkPlainVnet sends the same rounds through one vnet router, with no
// NAT, delay or loss.
func benchmarkPlainVnet(b *testing.B) {
	router, err := vnet.NewRouter(&vnet.RouterConfig{CIDR: publicRange.String(), LoggerFactory: logging.NewDefaultLoggerFactory()})
	ok(b, err)
	ok(b, router.Start())
	defer func() { ok(b, router.Stop()) }()
	conns, addr := make([]net.PacketConn, benchPeers), publicRange.Addr().Next()
	for i := range conns {
		addr = nextAddr(addr)
		conns[i] = newNIC(router, addr).listen(testPort)
	}
	payload, step := make([]byte, benchPayload), 0
	b.ReportAllocs()
	for b.Loop() {
		step = step%(benchPeers-1) + 1
		for i, conn := range conns {
			_, err := conn.WriteTo(payload, conns[(i+step)%benchPeers].LocalAddr())
			must(err)
		}
		for _, conn := range conns {
			_, _, err := conn.ReadFrom(payload)
			must(err)
		}
	}
	reportPackets(b)
}

// BenchmarkSetUp makes a network of 16 peers, opens every flow and closes it.
func BenchmarkSetUp(b *testing.B) {
	for b.Loop() {
		n := New(1)
		round := mesh(b, n, 16, Settings{Delay: ms})
		for range 15 {
			round()
		}
		ok(b, n.Close())
	}
}
