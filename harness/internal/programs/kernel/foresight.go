//go:build linux

package kernel

import (
	"math"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// An Arrival is a datagram, or some bytes of a stream, that will wake a socket's readers and nobody else.
// For a stream it may have no bytes, and then it wakes nobody.
type Arrival struct {
	At     time.Duration
	Socket File
	Message
}

// ForeseeArrivals is [netsim.Host.Foresee] for the machine's sockets, for under a second. Before the time that it returns, no
// watcher is woken but for what take has accepted. That holds while the sockets get only the calls that a [Forecast] allows.
func (k *Kernel) ForeseeArrivals(until time.Duration, take func(Arrival) bool) time.Duration {
	now := k.network.Now()
	if !k.isSettled(now) || !k.tcp.BeginForesight(until-now) {
		return now
	}
	k.foresights++
	return k.host.Foresee(until, func(a netsim.Arrival) bool {
		foresee := k.foreseeDatagram
		if a.TCP {
			foresee = k.foreseeSegment
		}
		s, m := foresee(a)
		return s != nil && len(s.watched().interests) == 0 && take(Arrival{a.At, s, m})
	})
}

// NextArrival gives a time before which no packet arrives, and reports whether one then does.
func (k *Kernel) NextArrival(until time.Duration) (at time.Duration, does bool) {
	at = k.host.Foresee(until, func(netsim.Arrival) bool {
		does = true
		return false
	})
	return at, does
}

func (k *Kernel) foreseeDatagram(a netsim.Arrival) (File, Message) {
	d := datagram{from: a.From, to: netip.AddrPortFrom(k.own(), a.Port), device: eth0, data: a.Payload}
	found := k.lookUp(d.from, d.to, false)
	if found == nil || found.err != 0 || found.readShut {
		return nil, Message{}
	}
	s := found.datagrams
	if s.foreseen.nth != k.foresights {
		s.foreseen.nth, s.foreseen.memory = k.foresights, s.memory
	}
	if s.foreseen.memory += d.memory(); s.foreseen.memory > s.number(receiveBuffer) { // so it matters what is read meanwhile
		return nil, Message{}
	}
	d.isNoted = s.notesArrivals()
	return s, s.message(&d, math.MaxInt, math.MaxInt)
}

func (k *Kernel) foreseeSegment(a netsim.Arrival) (File, Message) {
	conn, data := k.tcp.Foresee(a)
	if conn == nil {
		return nil, Message{}
	}
	s, _ := conn.Owner.(*stream)
	if s == nil || s.conn != conn || s.parent != nil || s.isStuck || s.err != 0 || s.readShut {
		return nil, Message{}
	}
	return s, Message{Data: data}
}
