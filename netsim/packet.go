package netsim

import (
	"net"
	"net/netip"
	"time"
)

// packet is a datagram on its way.
type packet struct {
	next    *packet
	due     eventTime
	payload []byte
	corrupt bool
	addressing
}

// addressing is where a packet is from and where it is going.
type addressing struct {
	flow    *flow          // in a Network
	from    netip.AddrPort // in a Network: the sender, as the receiver sees it
	target  *port          // in a Network, once it is routed
	remote  net.Addr       // in a Conn
	refusal bool           // it is ICMP's answer to a datagram that went the other way
}

// pool keeps spent packets, so that steady traffic allocates nothing.
type pool struct{ free *packet }

// maxKeptBuffer keeps a run of huge datagrams from pinning memory for good.
const maxKeptBuffer = 16 << 10

func (s *pool) get(payload []byte, l addressing) *packet {
	p := s.free
	if p == nil {
		p = new(packet)
	}
	s.free, p.next = p.next, nil
	p.payload, p.addressing, p.corrupt = append(p.payload[:0], payload...), l, false
	return p
}

func (s *pool) put(p *packet) {
	if cap(p.payload) > maxKeptBuffer {
		p.payload = nil
	}
	p.next, s.free = s.free, p
}

// queue is a list of packets, first in and first out.
type queue struct{ head, tail *packet }

func (q *queue) push(p *packet) {
	if q.head == nil {
		q.head = p
	} else {
		q.tail.next = p
	}
	q.tail = p
}

func (q *queue) pop() *packet {
	p := q.head
	q.head, p.next = p.next, nil
	return p
}

// delayLine hands packets on at their times, and in the order that they came.
// Only its first packet needs a timer, which keeps the clock's heap small.
type delayLine struct {
	packets queue
	timer   *Timer
}

func (w *delayLine) init(c *clock, out func(*packet)) {
	w.timer = c.newTimer(func() {
		p := w.packets.pop()
		if next := w.packets.head; next != nil {
			w.timer.schedule(next.due)
		}
		out(p)
	})
}

func (w *delayLine) send(p *packet, at time.Duration) {
	if w.packets.head == nil {
		p.due = w.timer.clock.reserve(at)
		w.timer.schedule(p.due)
	} else {
		p.due = w.timer.clock.reserve(max(at, w.packets.tail.due.at))
	}
	w.packets.push(p)
}
