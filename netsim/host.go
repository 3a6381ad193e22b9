package netsim

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// HostConfig describes a host to [Network.AddHost].
type HostConfig struct {
	// Name must be unique. The link's random faults depend only on it and the seed.
	Name string
	Link Link
	// NAT is the kind of the host's router. Left unset, it is that of the
	// host's LAN, or [NoNAT] for a LAN's first host.
	NAT NAT
	// LAN names the host's local network. Hosts that give one name share a
	// router and hear each other's broadcasts, and what they send each other
	// crosses no link. Left empty, the host has a LAN to itself.
	LAN string
	// NATTimeout is how long the router keeps an idle mapping; 0 is 30 s, or
	// 124 minutes for TCP. Like NAT, it and NATOutboundOnly are set by a LAN's first host.
	NATTimeout time.Duration
	// NATOutboundOnly keeps a mapping open only by what goes out through it.
	// Otherwise what comes in does so too.
	NATOutboundOnly bool
}

// Host is a machine on a [Network].
type Host struct {
	network *Network
	name    string
	lan     *lan
	addr    netip.Addr
	nic     nic // on the internet, if the host has no NAT
	link    duplex
	ports   map[portID]*port
	// lastPort, like a port's lastFlow, spares a look in a map, which in a crowd is seldom in the CPU's cache.
	lastPort *port
	// These take all that comes for its TCP ports, and for UDP ports that are not open.
	receiveSegment, receiveDatagram func(from netip.AddrPort, port uint16, segment []byte)
	machine                         Machine
	isOff                           bool
	tooBig                          func(port uint16, to netip.AddrPort, mtu int)
	// refusals has, by sender, the time until which the host has used up its refusals.
	refusals map[netip.Addr]time.Duration
	// mappings lists those of all its ports that are open, for Rebind.
	mappings []*mapping
}

// lan is the hosts behind one router.
type lan struct {
	kind   NAT
	router *natRouter // nil with NoNAT
	hosts  []*Host
	byAddr map[netip.Addr]*Host

	timeout      time.Duration // 0 for the default
	outboundOnly bool
}

// maxHosts keeps every LAN within its range of private addresses.
const maxHosts = 50_000

// AddHost adds a host, at any time.
func (n *Network) AddHost(config HostConfig) (*Host, error) {
	if err := n.checkHost(config); err != nil {
		return nil, fmt.Errorf("host %q: %w", config.Name, err)
	}
	h := &Host{network: n, name: config.Name, ports: map[portID]*port{}, refusals: map[netip.Addr]time.Duration{}}
	h.link.up.init(&n.clock, &n.pool, n.seed, h.name, "up", n.crossInternet)
	h.link.down.init(&n.clock, &n.pool, n.seed, h.name, "down", n.deliver)
	if err := h.link.set(config.Link); err != nil {
		return nil, fmt.Errorf("host %q: %w", config.Name, err)
	}
	n.hosts[h.name], n.ordered = h, append(n.ordered, h)
	h.join(n.lanFor(config))
	return h, nil
}

func (n *Network) checkHost(config HostConfig) error {
	kind, shared := config.NAT, n.lans[config.LAN]
	_, isNAT := natBehaviors[kind]
	switch {
	case n.closed:
		return net.ErrClosed
	case config.Name == "":
		return errors.New("a host needs a name")
	case n.hosts[config.Name] != nil:
		return errors.New("another host has that name")
	case len(n.hosts) == maxHosts:
		return fmt.Errorf("a network holds at most %d hosts", maxHosts)
	case !isNAT && kind != NoNAT && kind != "":
		return fmt.Errorf("unknown NAT kind %s", quote(string(kind)))
	case shared != nil && kind != "" && kind != shared.kind:
		return fmt.Errorf("its NAT is %q, but it shares the router of LAN %q, which %q made with NAT %q: give the kind to the LAN's first host",
			kind, config.LAN, shared.hosts[0].name, shared.kind)
	}
	return checkNATExpiry(config, shared)
}

// checkNATExpiry refuses settings that would have no effect. The LAN is nil for
// its first host.
func checkNATExpiry(config HostConfig, shared *lan) error {
	switch {
	case config.NATTimeout < 0:
		return fmt.Errorf("its NAT timeout, %v, is negative", config.NATTimeout)
	case config.NATTimeout == 0 && !config.NATOutboundOnly:
		return nil
	case shared == nil && cmp.Or(config.NAT, NoNAT) == NoNAT:
		return errors.New("it has a NAT's timeout or refresh setting, but no NAT: give it a kind of NAT too")
	case shared == nil:
		return nil
	case config.NATTimeout != 0 && config.NATTimeout != shared.timeout, config.NATOutboundOnly && !shared.outboundOnly:
		return fmt.Errorf("it shares the router of LAN %q, which %q made with another timeout or refresh setting: give them to the LAN's first host",
			config.LAN, shared.hosts[0].name)
	}
	return nil
}

func (n *Network) lanFor(config HostConfig) *lan {
	if shared := n.lans[config.LAN]; shared != nil {
		return shared
	}
	l := &lan{kind: cmp.Or(config.NAT, NoNAT), byAddr: map[netip.Addr]*Host{}, timeout: config.NATTimeout, outboundOnly: config.NATOutboundOnly}
	if l.kind != NoNAT {
		l.router = n.newNATRouter(l)
	}
	if config.LAN != "" {
		n.lans[config.LAN] = l
	}
	return l
}

func (h *Host) join(l *lan) {
	h.lan = l
	switch {
	case l.router == nil:
		h.takePublicAddr()
	case len(l.hosts) == 0:
		h.addr = firstPrivate
	default:
		h.addr = nextAddr(l.hosts[len(l.hosts)-1].addr)
	}
	l.hosts = append(l.hosts, h)
	l.byAddr[h.addr] = h
}

func (h *Host) takePublicAddr() {
	h.addr = h.network.assignPublicAddr(&publicNode{host: h})
	h.nic = h.network.fabric.addNIC(h.addr)
}

// Name is the name that the host was added with.
func (h *Host) Name() string { return h.name }

// Addr is the address of the host's own interface. Behind a NAT it is a
// private one, which hosts of other LANs may have too.
func (h *Host) Addr() netip.Addr { return h.addr }

// PublicAddr is the address at which the internet sees the host: its router's, or its own.
func (h *Host) PublicAddr() netip.Addr {
	if h.lan.router != nil {
		return h.lan.router.addr
	}
	return h.addr
}

// Link is the host's link as last set.
func (h *Host) Link() Link { return Link{Up: h.link.up.settings, Down: h.link.down.settings} }

// SetLink changes the host's link, unless [Link.Validate] refuses the new one.
// Datagrams that wait at the bottleneck leave at the new speed. Those past it
// keep their times, and later ones do not overtake them.
func (h *Host) SetLink(link Link) error { return h.link.set(link) }

// Stats is what the host's link has carried and dropped so far.
func (h *Host) Stats() Stats { return h.link.stats() }

// Rebind changes the address at which the internet sees the host, and leaves
// the old one dead. Behind a NAT the router forgets the host's mappings, so
// its sockets get new public ports. With no NAT, [Host.Addr] changes. Sockets
// go on working.
func (h *Host) Rebind() {
	for len(h.mappings) > 0 {
		h.mappings[0].close()
	}
	if h.lan.router == nil {
		delete(h.network.publicNodes, h.addr)
		delete(h.lan.byAddr, h.addr)
		h.takePublicAddr()
		h.lan.byAddr[h.addr] = h
	}
}
