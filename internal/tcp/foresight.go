package tcp

import (
	"cmp"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// A foresight is how far a connection's stream will have come, once the segments foreseen so far have arrived.
type foresight struct {
	nth    int // of the stack's foresights
	next   offset
	hasGap bool
}

// BeginForesight comes before a series of calls of Foresee. It reports
// whether it is certain that no connection times out within d, which is under a second.
func (s *Stack) BeginForesight(d time.Duration) bool {
	s.foresights++
	for _, c := range s.conns { // Any order: each that is in doubt gives the same answer.
		limit := cmp.Or(c.options.Timeout, giveUpAfter)
		if c.unanswered > 0 || limit <= d || c.out.backoff > 0 && (!c.Established() || c.now()+d-c.out.stuckSince >= limit) {
			return false
		}
	}
	return true
}

// Foresee gives the bytes that a segment will add to Unread, which may be none. The connection is
// nil if the segment may do more than that and make room. Its owner must only read and write meanwhile.
func (s *Stack) Foresee(a netsim.Arrival) (c *Conn, data []byte) {
	seg, c := decode(a.Payload), s.conns[Ends{netip.AddrPortFrom(netip.Addr{}, a.Port), a.From}]
	if c == nil || seg.flags&^psh != ack || !c.Established() || c.deaf || c.in.ended || c.out.finishing {
		return nil, nil
	}
	f := &c.foreseen
	if f.nth != s.foresights {
		*f = foresight{s.foresights, c.in.next, len(c.in.early) > 0}
	}
	switch at := unwrap(seg.seq, c.in.first, f.next); {
	case len(seg.data) == 0, at+offset(len(seg.data)) <= f.next:
		return c, nil
	case at > f.next:
		f.hasGap = true
		return c, nil
	case at < f.next, f.hasGap, unwrap(seg.ack, c.out.first, c.out.acked) > c.out.next:
		return nil, nil
	}
	f.next += offset(len(seg.data))
	return c, seg.data
}
