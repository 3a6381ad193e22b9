package tcp

import (
	"net/netip"

	"github.com/treadlab/treadlab/internal/fifo"
)

// tooBig takes a link's word that it has dropped a segment for its size. That takes as long as the host's own link does.
func (s *Stack) tooBig(port uint16, to netip.AddrPort, mtu int) {
	c, mss := s.conns[Ends{netip.AddrPortFrom(netip.Addr{}, port), to}], max(mtu-headerBytes, 1)
	if c == nil || mss >= c.out.mss {
		return
	}
	s.network.NewTimer(func() {
		c.out.narrow(mss)
		c.pump()
	}).Reset(c.now() + s.host.Link().Down.Delay)
}

// narrow cuts up the packets that no longer fit, to be sent again. As on Linux, that is not taken for congestion.
func (s *sender) narrow(mss int) {
	if mss >= s.mss {
		return
	}
	old := s.flight.Items()
	s.mss, s.flight = mss, fifo.Queue[packet]{}
	for _, p := range old {
		for p.state != hasArrived && p.to-p.from > offset(mss) {
			s.set(&p, isLost)
			head := p
			head.to, p.from = p.from+offset(mss), p.from+offset(mss)
			s.flight.Push(head)
			s.lost++
		}
		s.flight.Push(p)
	}
}
