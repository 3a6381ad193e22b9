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

// port outlives its sockets, as a router's memory of it does.
type port struct {
	host     *Host
	number   uint16
	socket   *Socket             // nil while closed
	flows    map[uint64]*flow    // by packed destination
	mappings map[uint64]*mapping // by the part of the destination that the NAT maps by
}

func (h *Host) port(number uint16) *port {
	p := h.ports[number]
	if p == nil {
		p = &port{host: h, number: number, flows: map[uint64]*flow{}, mappings: map[uint64]*mapping{}}
		h.ports[number] = p
	}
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
	p := h.port(port)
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
	h := s.port.host
	n, dropped := h.network, &h.link.up.counters.Dropped
	to = netip.AddrPortFrom(to.Addr().Unmap(), to.Port())
	switch {
	case s.port.socket != s:
		dropped.Socket++
	case len(payload) > maxPayload:
		dropped.MTU++
	case !to.Addr().Is4():
		dropped.NoListener++
	default:
		if f := s.port.flow(to); f.local {
			s.sendLocal(f, payload)
		} else {
			h.link.up.send(n.pool.get(payload, addressing{flow: f}))
		}
	}
}

func (s *Socket) sendLocal(f *flow, payload []byte) {
	h, addr := s.port.host, f.to.Addr()
	send := func(from netip.AddrPort, target *port) {
		n := h.network
		n.local.send(n.pool.get(payload, addressing{flow: f, from: from, target: target}), n.clock.now)
	}
	switch neighbor := h.lan.byAddr[addr]; {
	case neighbor != nil:
		send(s.Addr(), neighbor.port(f.to.Port()))
	case addr.IsLoopback():
		send(netip.AddrPortFrom(addr, s.port.number), h.port(f.to.Port()))
	case addr == broadcast:
		for _, listener := range h.lan.hosts {
			if p := listener.ports[f.to.Port()]; p != nil && p.socket != nil {
				send(s.Addr(), p)
			}
		}
	default:
		h.link.up.counters.Dropped.NoListener++
	}
}
