package netsim

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/logging"
	"github.com/pion/transport/v3/vnet"
)

// fabric is a network's vnet routers: the internet, and one for each NAT.
//
// They run on goroutines and the wall clock, so no real datagram goes through
// them. They are asked about one flow at a time, with a probe, and a fence sent
// after it through each router tells when that router is done with the probe.
type fabric struct {
	internet *subnet
	fenced   chan struct{}
	seen     probeResult // written by the routers' goroutines, read after a fence
}

// probeResult is where a probe was last seen, and its addresses there.
type probeResult struct {
	last     *subnet
	from, to netip.AddrPort
}

// subnet is a vnet router, and an interface of ours on its inner side.
type subnet struct {
	router *vnet.Router
	nic    nic
	fence  net.PacketConn
}

type nic struct {
	net  *vnet.Net
	addr netip.Addr
}

// vnetMu guards a counter of hardware addresses that vnet shares, unlocked,
// between all its routers and interfaces.
var vnetMu sync.Mutex

// forever is a mapping lifetime that the wall clock does not reach.
const forever = 100 * 365 * 24 * time.Hour

// A fence is an empty datagram, and a probe is not.
var probePayload = []byte{1}

// must panics on an error from vnet, which only a fault in this package can cause.
func must(err error) {
	if err != nil {
		panic("netsim: vnet: " + err.Error())
	}
}

func newFabric() *fabric {
	f := &fabric{fenced: make(chan struct{}, 1)}
	f.internet = f.newSubnet(publicRange, vnet.RouterConfig{})
	must(f.internet.router.Start())
	return f
}

func (f *fabric) stop() { must(f.internet.router.Stop()) }

func (f *fabric) addNAT(public netip.Addr, behavior natBehavior) *subnet {
	s := f.newSubnet(privateRange, vnet.RouterConfig{
		StaticIPs: []string{public.String()},
		NATType:   &vnet.NATType{MappingBehavior: behavior.mapping, FilteringBehavior: behavior.filtering, MappingLifeTime: forever},
	})
	must(f.internet.router.AddRouter(s.router))
	must(s.router.Start())
	return s
}

func (f *fabric) addNIC(public netip.Addr) nic { return newNIC(f.internet.router, public) }

func (f *fabric) newSubnet(addrs netip.Prefix, config vnet.RouterConfig) *subnet {
	config.CIDR = addrs.String()
	config.LoggerFactory = &logging.DefaultLoggerFactory{Writer: io.Discard}
	vnetMu.Lock()
	router, err := vnet.NewRouter(&config)
	vnetMu.Unlock()
	must(err)

	s := &subnet{router: router, nic: newNIC(router, addrs.Addr().Next())}
	s.fence = s.nic.listen(1)
	router.AddChunkFilter(func(c vnet.Chunk) bool {
		if len(c.UserData()) == 0 {
			f.fenced <- struct{}{}
			return false
		}
		f.seen = probeResult{s, addrPort(c.SourceAddr()), addrPort(c.DestinationAddr())}
		// A probe that has reached an interface would only fill its socket.
		return s == f.internet || !addrs.Contains(f.seen.to.Addr())
	})
	return s
}

func newNIC(router *vnet.Router, addr netip.Addr) nic {
	vnetMu.Lock()
	inner, err := vnet.NewNet(&vnet.NetConfig{StaticIPs: []string{addr.String()}})
	vnetMu.Unlock()
	must(err)
	must(router.AddNet(inner))
	return nic{inner, addr}
}

func (n nic) listen(port uint16) net.PacketConn {
	conn, err := n.net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(n.addr, port)))
	must(err)
	return conn
}

func addrPort(addr net.Addr) netip.AddrPort {
	ap := addr.(*net.UDPAddr).AddrPort()
	return netip.AddrPortFrom(ap.Addr().Unmap(), ap.Port())
}

// probe follows a datagram from conn through the sender's NAT, the internet
// and the receiver's NAT. Either NAT may be nil.
func (f *fabric) probe(conn net.PacketConn, to netip.AddrPort, near, far *subnet) probeResult {
	_, err := conn.WriteTo(probePayload, net.UDPAddrFromAddrPort(to))
	must(err)
	for _, s := range [...]*subnet{near, f.internet, far} {
		if s != nil {
			_, err = s.fence.WriteTo(nil, s.fence.LocalAddr())
			must(err)
			<-f.fenced
		}
	}
	return f.seen
}
