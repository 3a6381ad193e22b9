package netsim

import (
	"errors"
	"fmt"
	"net/netip"
)

// Socket is an open UDP port of a [Host].
type Socket struct {
	port    *port
	receive func(from netip.AddrPort, payload []byte)
}

// portID tells UDP's ports from TCP's.
type portID struct {
	number uint16
	tcp    bool
}

// port outlives its sockets, as a router's memory of it does.
type port struct {
	portID
	host     *Host
	socket   *Socket          // nil while closed
	flows    map[uint64]*flow // by packed destination
	lastFlow *flow
	mappings map[uint64]*mapping // by the part of the destination that the NAT maps by
}

func (h *Host) port(id portID) *port {
	if h.lastPort != nil && h.lastPort.portID == id {
		return h.lastPort
	}
	p := h.ports[id]
	if p == nil {
		p = &port{host: h, portID: id, flows: map[uint64]*flow{}, mappings: map[uint64]*mapping{}}
		h.ports[id] = p
	}
	h.lastPort = p
	return p
}

// Listen opens a port, which may not be 0, and calls receive with each datagram
// that arrives there. The payload is valid only in that call.
func (h *Host) Listen(port uint16, receive func(from netip.AddrPort, payload []byte)) (*Socket, error) {
	switch {
	case port == 0:
		return nil, errors.New("listen: choose a port other than 0")
	case receive == nil:
		return nil, errors.New("listen: receive is nil")
	}
	p := h.port(portID{number: port})
	if p.socket != nil {
		return nil, fmt.Errorf("listen: port %d of host %q is in use", port, h.name)
	}
	p.socket = &Socket{port: p, receive: receive}
	return p.socket, nil
}

// Addr is the socket's address on its host's own interface.
func (s *Socket) Addr() netip.AddrPort { return netip.AddrPortFrom(s.port.host.addr, s.port.number) }

// Close frees the port. What the socket has sent travels on, and a new socket
// on the port finds its NAT mappings as they were.
func (s *Socket) Close() {
	if s.port.socket == s {
		s.port.socket = nil
	}
}

var broadcast = netip.AddrFrom4([4]byte{255, 255, 255, 255})

// Send sends a copy of payload. Nothing is received within the call. A datagram
// for 255.255.255.255 reaches each host of the sender's LAN that has the port
// open, the sender too. What cannot be sent is counted in [Host.Stats].
func (s *Socket) Send(to netip.AddrPort, payload []byte) {
	if s.port.socket == s {
		s.port.send(to, payload)
	} else {
		s.port.host.link.up.counters.Dropped.Socket++
	}
}

// SendSegment sends a copy of a TCP segment, header and all, from one of the
// host's TCP ports. It meets all that a datagram does. The ports and the checksum
// in its header are not read: a segment that a link corrupts never arrives.
func (h *Host) SendSegment(port uint16, to netip.AddrPort, segment []byte) {
	h.port(portID{port, true}).send(to, segment)
}

// ReceiveSegments has receive take each TCP segment that arrives, at any port.
// The segment is valid only in that call.
func (h *Host) ReceiveSegments(receive func(from netip.AddrPort, port uint16, segment []byte)) {
	h.receiveSegment = receive
}

// ReceiveTooBig has tell hear of each of the host's TCP segments that a link drops for its size, as by
// ICMP's "fragmentation needed". It may be called within [Host.SendSegment], and must not send.
func (h *Host) ReceiveTooBig(tell func(port uint16, to netip.AddrPort, mtu int)) { h.tooBig = tell }

// SendDatagram sends a copy of payload from a UDP port, whether or not it is open.
func (h *Host) SendDatagram(port uint16, to netip.AddrPort, payload []byte) {
	h.port(portID{number: port}).send(to, payload)
}

// ReceiveDatagrams has receive take each datagram for a port that is not open,
// as for a host whose sockets are kept elsewhere. The payload is valid only in that call.
func (h *Host) ReceiveDatagrams(receive func(from netip.AddrPort, port uint16, payload []byte)) {
	h.receiveDatagram = receive
}

func (p *port) send(to netip.AddrPort, payload []byte) { p.sendPacket(to, payload, false) }

func (p *port) sendPacket(to netip.AddrPort, payload []byte, refusal bool) {
	h := p.host
	n, dropped := h.network, &h.link.up.counters.Dropped
	to = netip.AddrPortFrom(to.Addr().Unmap(), to.Port())
	switch {
	case h.isOff:
		dropped.Socket++
	case len(payload) > maxPayload:
		dropped.MTU++
	case !to.Addr().Is4():
		dropped.NoListener++
	default:
		if f := p.flow(to); f.local {
			p.sendLocal(f, payload, refusal)
		} else {
			h.link.up.send(n.pool.get(payload, addressing{flow: f, refusal: refusal}))
		}
	}
}

func (p *port) sendLocal(f *flow, payload []byte, refusal bool) {
	h, addr := p.host, f.to.Addr()
	own, target := netip.AddrPortFrom(h.addr, p.number), portID{f.to.Port(), p.tcp}
	send := func(from netip.AddrPort, target *port) {
		n := h.network
		n.local.send(n.pool.get(payload, addressing{flow: f, from: from, target: target, refusal: refusal}), n.clock.now)
	}
	switch neighbor := h.lan.byAddr[addr]; {
	case neighbor != nil:
		send(own, neighbor.port(target))
	case addr.IsLoopback():
		send(netip.AddrPortFrom(addr, p.number), h.port(target))
	case addr == broadcast:
		for _, listener := range h.lan.hosts {
			if open := listener.ports[target]; open != nil && open.socket != nil || (listener.receiveDatagram != nil || listener.machine != nil) && listener != h {
				send(own, listener.port(target))
			}
		}
	default:
		h.link.up.counters.Dropped.NoListener++
	}
}
