// Package tcp is TCP for netsim's hosts. It follows Linux's defaults where they
// decide how a bad link feels: SACK, RACK, tail loss probes, CUBIC, delayed
// acknowledgements, keep-alives, path MTU discovery and the timeouts.
package tcp

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"slices"

	"github.com/treadlab/treadlab/netsim"
)

// The ways in which a connection fails.
var (
	ErrRefused = errors.New("connection refused")
	ErrReset   = errors.New("connection reset by peer")
	// ErrBroken is a reset that follows the other side's orderly end.
	ErrBroken   = errors.New("broken pipe")
	ErrTimedOut = errors.New("connection timed out")
)

// A Stack is one host's TCP. It outlives the host's processes, as a kernel does.
type Stack struct {
	network  *netsim.Network
	host     *netsim.Host
	incoming Incoming
	conns    map[Ends]*Conn
	made     uint32
	scratch  []byte

	foresights int

	looped    []loopedSegment
	loopTimer *netsim.Timer
}

// Ends name a connection. Local has an IP address only if both ends are on this
// host. Such a connection never reaches the network.
type Ends struct{ Local, Remote netip.AddrPort }

func (e Ends) isLoop() bool { return e.Local.Addr().IsValid() }

type loopedSegment struct {
	to   Ends
	data []byte
}

// Incoming reports whether anything listens for a new connection. Unless it also
// calls open, the syn gets no answer, and is sent again.
type Incoming func(at Ends, open func(Options) *Conn) (listening bool)

// New takes over the host's TCP ports.
func New(network *netsim.Network, host *netsim.Host, incoming Incoming) *Stack {
	s := &Stack{network: network, host: host, incoming: incoming, conns: map[Ends]*Conn{}}
	s.loopTimer = network.NewTimer(s.Settle)
	host.ReceiveSegments(func(from netip.AddrPort, port uint16, data []byte) {
		s.receive(Ends{netip.AddrPortFrom(netip.Addr{}, port), from}, data)
	})
	host.ReceiveTooBig(s.tooBig)
	return s
}

// Dial begins a handshake. It gives nil if those ends are in use.
func (s *Stack) Dial(at Ends, o Options) *Conn {
	if old := s.conns[at]; old != nil && !old.isRemnant() {
		return nil
	}
	c := s.newConn(at, o)
	c.pump()
	return c
}

// Forget ends every connection with no word to the other side, as a power cut does.
func (s *Stack) Forget() {
	s.looped = nil
	byEnds := func(a, b Ends) int { return cmp.Or(a.Local.Compare(b.Local), a.Remote.Compare(b.Remote)) }
	for _, at := range slices.SortedFunc(maps.Keys(s.conns), byEnds) {
		s.conns[at].end(ErrReset)
	}
}

// Settle delivers what the host has sent to itself. Otherwise that waits for the network to run.
func (s *Stack) Settle() {
	for len(s.looped) > 0 {
		next := s.looped[0]
		s.looped = s.looped[1:]
		s.receive(next.to, next.data)
	}
	s.loopTimer.Stop()
}

func (s *Stack) receive(at Ends, data []byte) {
	seg, c := decode(data), s.conns[at]
	opening := seg.flags == syn
	if c != nil && (!opening || !c.heard || c.in.first == seg.seq) {
		c.receive(&seg)
		return
	}
	if c != nil && !c.Done() { // the other side has forgotten it
		c.reset()
	}
	open := func(o Options) *Conn {
		c := s.newConn(at, o)
		c.passive = true
		c.takeSyn(&seg)
		c.pump()
		return c
	}
	if !opening || !s.incoming(at, open) {
		s.refuse(at, &seg)
	}
}

// refuse answers a segment that belongs to no connection.
func (s *Stack) refuse(at Ends, seg *segment) {
	switch {
	case seg.has(rst):
	case seg.has(ack):
		s.send(at, &segment{seq: seg.ack, flags: rst})
	default:
		s.send(at, &segment{ack: seg.seq + uint32(seg.length()), flags: rst | ack})
	}
}

func (s *Stack) send(at Ends, seg *segment) {
	if at.isLoop() {
		s.looped = append(s.looped, loopedSegment{Ends{at.Remote, at.Local}, seg.encode(nil)})
		s.loopTimer.Reset(s.network.Now())
		return
	}
	s.scratch = seg.encode(s.scratch)
	s.host.SendSegment(at.Local.Port(), at.Remote, s.scratch)
}

// mss is loopback's, or Ethernet's, or what the host's link lets through now.
func (s *Stack) mss(at Ends) int {
	if at.isLoop() {
		return 32 << 10
	}
	mss, link := 1448, s.host.Link()
	for _, mtu := range []int{link.Up.MTU, link.Down.MTU} {
		if mtu > 0 {
			mss = min(mss, max(mtu-headerBytes, 1))
		}
	}
	return mss
}
