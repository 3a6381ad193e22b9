package netsim

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/pion/transport/v3/vnet"
)

// NAT is a kind of router. All of them forget a mapping, and whom it lets in,
// once it has been idle for [HostConfig.NATTimeout].
type NAT string

// The kinds of NAT. A cone gives a socket one public port for all its
// destinations.
const (
	NoNAT          NAT = "none"            // the host has a public address
	FullCone       NAT = "full-cone"       // lets anyone in
	Restricted     NAT = "restricted"      // lets in the hosts that the socket has sent to
	PortRestricted NAT = "port-restricted" // lets in only the very ports that it has sent to
	Symmetric      NAT = "symmetric"       // the same, with a new public port for each destination
)

// ParseNAT reads a kind of NAT by its name, such as "full-cone".
func ParseNAT(text string) (NAT, error) {
	names := []string{string(NoNAT), string(FullCone), string(Restricted), string(PortRestricted), string(Symmetric)}
	i, err := choose("NAT kind", text, names)
	if err != nil {
		return "", err
	}
	return NAT(names[i]), nil
}

type natBehavior struct{ mapping, filtering vnet.EndpointDependencyType }

var natBehaviors = map[NAT]natBehavior{
	FullCone:       {vnet.EndpointIndependent, vnet.EndpointIndependent},
	Restricted:     {vnet.EndpointIndependent, vnet.EndpointAddrDependent},
	PortRestricted: {vnet.EndpointIndependent, vnet.EndpointAddrPortDependent},
	Symmetric:      {vnet.EndpointAddrPortDependent, vnet.EndpointAddrPortDependent},
}

// remoteKey is as much of a remote address as a NAT tells apart.
func remoteKey(by vnet.EndpointDependencyType, remote netip.AddrPort) uint64 {
	switch by {
	case vnet.EndpointIndependent:
		return 0
	case vnet.EndpointAddrDependent:
		return pack(remote) >> 16
	}
	return pack(remote)
}

const (
	defaultNATTimeout = 30 * time.Second
	defaultTCPTimeout = 124 * time.Minute // the least that RFC 5382 allows
	// maxMappings is how many public ports a vnet router has. It reuses none.
	maxMappings    = 16_384
	firstInnerPort = 1024
)

// natRouter adds virtual time to a vnet router, whose own mappings never end.
// Each mapping is a socket on an inner port behind that router, so that a fresh
// inner port gets a fresh public one.
type natRouter struct {
	lan      *lan
	behavior natBehavior
	addr     netip.Addr
	subnet   *subnet
	mappings []*mapping       // by inner port, from firstInnerPort
	owners   map[uint16]*Host // by public port
	opened   uint64           // counts new pinholes, each of which may let a flow in
}

func (n *Network) newNATRouter(l *lan) *natRouter {
	r := &natRouter{lan: l, behavior: natBehaviors[l.kind]}
	r.addr = n.assignPublicAddr(&publicNode{router: r})
	r.restart(n.fabric)
	return r
}

// restart starts the router with no mappings, at first and when its ports run out.
func (r *natRouter) restart(f *fabric) {
	for _, m := range r.mappings {
		m.close()
	}
	r.mappings, r.owners = nil, map[uint16]*Host{}
	r.subnet = f.addNAT(r.addr, r.behavior)
}

// owner is the host whose counters take a drop at a public port.
func (r *natRouter) owner(public uint16) *Host {
	if h := r.owners[public]; h != nil {
		return h
	}
	return r.lan.hosts[0]
}

// inboundPinhole finds the pinhole that vnet used to let remote in to an inner port.
func (r *natRouter) inboundPinhole(inner uint16, tcp bool, remote netip.AddrPort) pinhole {
	m := r.mappings[inner-firstInnerPort]
	if m.closed || m.port.tcp != tcp {
		return pinhole{}
	}
	return pinhole{m, m.permits[remoteKey(r.behavior.filtering, remote)]}
}

// mapping is a port's public address. With no NAT it lasts until a rebind.
type mapping struct {
	port     *port
	router   *natRouter     // nil with no NAT
	conn     net.PacketConn // likewise
	public   netip.AddrPort
	permits  map[uint64]*permit // by the part of the remote address that the NAT filters by
	lastUsed time.Duration
	closed   bool
}

// permit lets a remote address in through a mapping.
type permit struct{ lastUsed time.Duration }

// pinhole is one flow's way through a router.
type pinhole struct {
	mapping *mapping
	permit  *permit
}

func (p pinhole) isOpen(now time.Duration) bool {
	return p.mapping != nil && !p.mapping.closed && !p.mapping.expired(p.permit.lastUsed, now)
}

func (p pinhole) use(now time.Duration) { p.mapping.lastUsed, p.permit.lastUsed = now, now }

func (m *mapping) isOpen(now time.Duration) bool { return !m.closed && !m.expired(m.lastUsed, now) }

func (m *mapping) expired(lastUsed, now time.Duration) bool {
	timeout := defaultNATTimeout
	if m.port.tcp {
		timeout = defaultTCPTimeout
	}
	return m.router != nil && now-lastUsed >= cmp.Or(m.router.lan.timeout, timeout)
}

func (m *mapping) setPublic(addr netip.AddrPort) {
	m.public = addr
	if m.router != nil {
		m.router.owners[addr.Port()] = m.port.host
	}
}

func (m *mapping) close() {
	if m.closed {
		return
	}
	m.closed, m.permits = true, nil
	if m.conn != nil {
		must(m.conn.Close())
		m.conn = nil
	}
	h := m.port.host
	i := slices.Index(h.mappings, m)
	h.mappings = slices.Delete(h.mappings, i, i+1)
}

// openPinhole opens the way out to an address, with a new mapping if need be.
func (p *port) openPinhole(to netip.AddrPort) pinhole {
	behavior := natBehaviors[p.host.lan.kind]
	key := remoteKey(behavior.mapping, to)
	m := p.mappings[key]
	if m != nil && !m.isOpen(p.host.network.clock.now) {
		m.close()
	}
	if m == nil || m.closed {
		m = p.newMapping()
		p.mappings[key] = m
	}
	key = remoteKey(behavior.filtering, to)
	if m.permits[key] == nil {
		m.permits[key] = new(permit)
		if m.router != nil {
			m.router.opened++
		}
	}
	return pinhole{m, m.permits[key]}
}

func (p *port) newMapping() *mapping {
	h, r := p.host, p.host.lan.router
	m := &mapping{port: p, router: r, permits: map[uint64]*permit{}}
	if r != nil {
		if len(r.mappings) == maxMappings {
			r.restart(h.network.fabric)
		}
		m.conn = r.subnet.nic.listen(uint16(firstInnerPort + len(r.mappings)))
		r.mappings = append(r.mappings, m)
	}
	h.mappings = append(h.mappings, m)
	return m
}
