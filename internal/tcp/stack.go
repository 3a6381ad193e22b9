// Package tcp is TCP for netsim's hosts. It follows Linux's defaults where they
// decide how a bad link feels: SACK, RACK, tail loss probes, CUBIC, delayed
// acknowledgements, keep-alives and the timeouts.
package tcp

import (
	"errors"
	"net/netip"

	"github.com/treadlab/treadlab/netsim"
)

// The ways in which a connection fails.
var (
	ErrRefused  = errors.New("connection refused")
	ErrReset    = errors.New("connection reset by peer")
	ErrTimedOut = errors.New("connection timed out")
)

// A Stack is one host's TCP. It outlives the host's processes, as a kernel does.
type Stack struct {
	network   *netsim.Network
	host      *netsim.Host
	listeners map[uint16]*Listener
	conns     map[endpoints]*Conn
	made      uint32
	scratch   []byte
}

type endpoints struct {
	port   uint16
	remote netip.AddrPort
}

// New takes over the host's TCP ports.
func New(network *netsim.Network, host *netsim.Host) *Stack {
	s := &Stack{network: network, host: host, listeners: map[uint16]*Listener{}, conns: map[endpoints]*Conn{}}
	host.ReceiveSegments(s.receive)
	return s
}

// maxBacklog is Linux's somaxconn. Past it a syn gets no answer, and is sent again.
const maxBacklog = 4096

// A Listener completes handshakes, whether or not anyone calls Accept.
type Listener struct {
	stack        *Stack
	port         uint16
	loopbackOnly bool
	changed      func()
	pending      []*Conn
}

// Listen opens a port, in place of any listener that it has. It calls changed when there is something to accept.
func (s *Stack) Listen(port uint16, loopbackOnly bool, changed func()) *Listener {
	s.listeners[port] = &Listener{stack: s, port: port, loopbackOnly: loopbackOnly, changed: changed}
	return s.listeners[port]
}

// Accept gives a connection whose handshake is done, or nil.
func (l *Listener) Accept() *Conn {
	for i, c := range l.pending {
		if c.Established() {
			l.forget(i)
			c.Changed = func() {}
			return c
		}
	}
	return nil
}

func (l *Listener) forget(i int) { l.pending = append(l.pending[:i:i], l.pending[i+1:]...) }

// Close resets the connections that were never accepted.
func (l *Listener) Close() {
	delete(l.stack.listeners, l.port)
	for _, c := range l.pending {
		c.Changed = func() {}
		c.Abort()
	}
	l.pending = nil
}

func (l *Listener) open(at endpoints, first *segment) {
	c := l.stack.newConn(at)
	c.takeSyn(first)
	l.pending = append(l.pending, c)
	c.Changed = func() {
		for i, other := range l.pending {
			if other == c && c.Established() {
				l.changed()
			} else if other == c && c.err != nil {
				l.forget(i)
			}
		}
	}
	c.pump()
}

// Dial begins a handshake from a port.
func (s *Stack) Dial(port uint16, to netip.AddrPort) *Conn {
	c := s.newConn(endpoints{port, to})
	c.pump()
	return c
}

func (s *Stack) receive(from netip.AddrPort, port uint16, data []byte) {
	seg, at := decode(data), endpoints{port, from}
	c, l := s.conns[at], s.listeners[port]
	opening := seg.flags == syn
	switch {
	case c != nil && (!opening || c.heard && c.in.first == seg.seq):
		c.receive(&seg)
	case opening && l != nil && (!l.loopbackOnly || from.Addr().IsLoopback()):
		if len(l.pending) < maxBacklog {
			l.open(at, &seg)
		}
	default:
		s.refuse(at, &seg)
	}
}

// refuse answers a segment that belongs to no connection.
func (s *Stack) refuse(at endpoints, seg *segment) {
	switch {
	case seg.has(rst):
	case seg.has(ack):
		s.send(at, &segment{seq: seg.ack, flags: rst})
	default:
		s.send(at, &segment{ack: seg.seq + uint32(seg.length()), flags: rst | ack})
	}
}

func (s *Stack) send(at endpoints, seg *segment) {
	s.scratch = seg.encode(s.scratch)
	s.host.SendSegment(at.port, at.remote, s.scratch)
}

// mss is Ethernet's, or what the host's link lets through now.
func (s *Stack) mss() int {
	mss, link := 1448, s.host.Link()
	for _, mtu := range []int{link.Up.MTU, link.Down.MTU} {
		if mtu > 0 {
			mss = min(mss, max(mtu-headerBytes, 1))
		}
	}
	return mss
}
