package netsim

import (
	"encoding/binary"
	"net/netip"
)

var (
	// publicRange is set aside for tests by RFC 2544, so no real host is in it.
	publicRange  = netip.MustParsePrefix("198.18.0.0/15")
	privateRange = netip.MustParsePrefix("192.168.0.0/16")
	firstPrivate = netip.MustParseAddr("192.168.1.2")
)

// nextAddr skips addresses that look like a network's or a broadcast's.
func nextAddr(addr netip.Addr) netip.Addr {
	for addr = addr.Next(); addr.As4()[3] == 0 || addr.As4()[3] == 255; {
		addr = addr.Next()
	}
	return addr
}

// pack turns an IPv4 address and port into a quick map key.
func pack(addr netip.AddrPort) uint64 {
	ip := addr.Addr().As4()
	return uint64(binary.BigEndian.Uint32(ip[:]))<<16 | uint64(addr.Port())
}

// publicNode is what has a public address: a host with no NAT, or a router.
type publicNode struct {
	host   *Host
	router *natRouter
}

// assignPublicAddr gives s a public address that nothing else has.
func (n *Network) assignPublicAddr(s *publicNode) netip.Addr {
	for {
		n.lastPublic = nextAddr(n.lastPublic)
		if !publicRange.Contains(n.lastPublic) {
			n.lastPublic = publicRange.Addr().Next()
		} else if n.publicNodes[n.lastPublic] == nil {
			n.publicNodes[n.lastPublic] = s
			return n.lastPublic
		}
	}
}

// flow is the traffic from one port to one address. It keeps vnet's last
// answer, since asking costs as much as a hundred datagrams do.
type flow struct {
	source *port
	to     netip.AddrPort
	local  bool // it stays inside the LAN
	toAll  bool // it is a broadcast or a multicast

	out    pinhole     // through the sender's router
	in     pinhole     // through the receiver's; zero with no NAT, or if it is closed
	remote *publicNode // what had the address at the last probe
	opened uint64      // how many pinholes that router had opened by then
	target *port       // nil if the flow goes nowhere
}

func (p *port) flow(to netip.AddrPort) *flow {
	if p.lastFlow != nil && p.lastFlow.to == to {
		return p.lastFlow
	}
	key := pack(to)
	f := p.flows[key]
	if f == nil {
		l, addr := p.host.lan, to.Addr()
		f = &flow{source: p, to: to, toAll: addr == broadcast}
		f.local = addr == broadcast || addr.IsLoopback() || l.byAddr[addr] != nil || l.router != nil && privateRange.Contains(addr)
		p.flows[key] = f
	}
	p.lastFlow = f
	return f
}

// route gives p its target and the sender's public address, or counts its drop.
func (n *Network) route(p *packet) bool {
	f, now := p.flow, n.clock.now
	if f.out.mapping == nil || !f.out.mapping.isOpen(now) {
		f.out = f.source.openPinhole(f.to)
		n.probeRoute(f)
	} else if n.noRouteCache || n.isStale(f) {
		n.probeRoute(f)
	}
	if !p.refusal { // which keeps no mapping open
		f.out.use(now)
	}

	switch {
	case f.remote == nil:
		f.source.host.link.up.counters.Dropped.NoListener++
		return false
	case f.remote.router == nil:
	case !f.in.isOpen(now):
		f.remote.router.owner(f.to.Port()).link.down.counters.Dropped.NAT++
		return false
	case !f.remote.router.lan.outboundOnly && !p.refusal:
		f.in.use(now)
	}
	p.from, p.target = f.out.mapping.public, f.target
	return true
}

// isStale reports whether vnet might now answer otherwise.
func (n *Network) isStale(f *flow) bool {
	switch {
	case f.remote == nil:
		return n.publicNodes[f.to.Addr()] != nil
	case f.remote.router == nil:
		return f.remote.host.addr != f.to.Addr()
	case f.in.mapping != nil && !f.in.mapping.closed:
		return false
	}
	return f.opened != f.remote.router.opened
}

// probeRoute sends a probe through vnet, and keeps where it came out.
func (n *Network) probeRoute(f *flow) {
	f.remote, f.in, f.target = n.publicNodes[f.to.Addr()], pinhole{}, nil
	var near, far *subnet
	if router := f.source.host.lan.router; router != nil {
		near = router.subnet
	}
	if f.remote != nil && f.remote.router != nil {
		far, f.opened = f.remote.router.subnet, f.remote.router.opened
	}
	conn := f.out.mapping.conn
	if conn == nil { // vnet has one space of ports, which UDP and TCP must share
		conn = f.source.host.nic.listen(f.source.number)
		defer func() { must(conn.Close()) }()
	}
	seen := n.fabric.probe(conn, f.to, near, far)
	f.out.mapping.setPublic(seen.from)

	switch {
	case f.remote == nil:
	case far == nil:
		f.target = f.remote.host.port(portID{seen.to.Port(), f.source.tcp})
	case seen.last == far:
		f.in = f.remote.router.inboundPinhole(seen.to.Port(), f.source.tcp, seen.from)
		if f.in.mapping != nil {
			f.target = f.in.mapping.port
		}
	}
}
