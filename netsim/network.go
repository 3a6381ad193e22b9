package netsim

import (
	"errors"
	"io"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim/internal/pcap"
)

// Network is a simulated IPv4 internet on a virtual clock. Nothing happens in
// it except within [Network.RunUntil], which calls receivers, timers and the
// filter one at a time; they may use the network freely.
//
// A Network and its hosts, sockets and timers are for one goroutine at a time.
// Separate networks share nothing.
type Network struct {
	seed   uint64
	clock  clock
	pool   pool
	fabric *fabric
	local  delayLine // carries what stays inside a LAN
	closed bool

	hosts       map[string]*Host
	ordered     []*Host
	lans        map[string]*lan
	publicNodes map[netip.Addr]*publicNode
	lastPublic  netip.Addr

	cuts     map[[2]*Host]struct{}
	filter   func(from, to *Host, payload []byte) bool
	tap      func(Delivery)
	digest   hash
	captures []*pcap.Writer
	foreseen []*packet

	// noRouteCache turns off the cache of routes, so that a test can hold the
	// cache against vnet's own answers.
	noRouteCache bool
}

// New makes an empty network at time 0. The seed decides every random choice in it.
// Call [Network.Close] when done.
func New(seed uint64) *Network {
	n := &Network{
		seed:        seed,
		fabric:      newFabric(),
		hosts:       map[string]*Host{},
		lans:        map[string]*lan{},
		publicNodes: map[netip.Addr]*publicNode{},
		lastPublic:  publicRange.Addr().Next(),
		cuts:        map[[2]*Host]struct{}{},
		digest:      goldenRatio,
	}
	n.local.init(&n.clock, n.crossLAN)
	return n
}

// Now is the virtual time since the network was made.
func (n *Network) Now() time.Duration { return n.clock.now }

// NewTimer makes a stopped timer that calls fn.
func (n *Network) NewTimer(fn func()) *Timer { return n.clock.newTimer(fn) }

// RunUntil does everything that is due up to and including the time t, and
// leaves the clock there. The clock never goes back.
func (n *Network) RunUntil(t time.Duration) {
	if !n.closed {
		n.clock.runUntil(t)
	}
}

// Next is the time of the next event, if there is one.
func (n *Network) Next() (time.Duration, bool) {
	next := n.clock.next()
	return next.at, next.timer != nil
}

// Cut drops what one host sends to another, in that direction only, until
// [Network.Heal]. What is already in the receiver's link still arrives.
func (n *Network) Cut(from, to *Host) { n.cuts[[2]*Host{from, to}] = struct{}{} }

// IsCut reports whether [Network.Cut] holds from one host to another.
func (n *Network) IsCut(from, to *Host) bool {
	if len(n.cuts) == 0 {
		return false
	}
	_, cut := n.cuts[[2]*Host{from, to}]
	return cut
}

// Heal mends every cut.
func (n *Network) Heal() { clear(n.cuts) }

// SetFilter has keep decide on each datagram that has passed the sender's
// link, the NATs and the cuts, and has yet to cross the receiver's link. The
// payload is valid only in the call. A nil keep removes the filter.
func (n *Network) SetFilter(keep func(from, to *Host, payload []byte) bool) { n.filter = keep }

// Digest is a hash of every datagram delivered so far: its time, addresses and
// payload. It is the same on every machine, and is not cryptographic.
func (n *Network) Digest() uint64 { return uint64(n.digest) }

// Capture writes each datagram delivered from now on to w, as a pcap file in
// which time 0 is the start of 1970. [Network.Close] flushes it and reports any
// error.
func (n *Network) Capture(w io.Writer) { n.captures = append(n.captures, pcap.NewWriter(w)) }

// Close stops the network for good, and ends the goroutines of its routers.
// Its error is that of a capture. Counters and the digest can still be read.
func (n *Network) Close() error {
	if n.closed {
		return nil
	}
	n.closed = true
	n.fabric.stop()
	var err error
	for _, capture := range n.captures {
		err = errors.Join(err, capture.Flush())
	}
	return err
}

// passes applies the cuts and the filter to a packet whose target is known.
func (n *Network) passes(p *packet) bool {
	from, to := p.flow.source.host, p.target.host
	switch {
	case n.IsCut(from, to):
		from.link.up.counters.Dropped.Partition++
	case n.filter != nil && !p.refusal && !n.filter(from, to, p.payload):
		from.link.up.counters.Dropped.Filter++
	default:
		return true
	}
	return false
}

// crossInternet takes a packet from the sender's link to the receiver's.
func (n *Network) crossInternet(p *packet) {
	if !n.closed && n.route(p) && n.passes(p) {
		p.target.host.link.down.send(p)
	} else {
		n.pool.put(p)
	}
}

func (n *Network) crossLAN(p *packet) {
	if n.passes(p) {
		n.deliver(p)
	} else {
		n.pool.put(p)
	}
}

func (n *Network) deliver(p *packet) {
	switch to := p.target; {
	case to.host.isOff:
		to.host.link.down.counters.Dropped.Socket++
	case p.refusal && (p.corrupt || to.host.machine == nil): // it fails its checksum, or nobody asks
	case p.refusal, !to.tcp && to.socket == nil && to.host.machine != nil:
		n.deliverToMachine(p)
	case to.socket != nil:
		n.record(p)
		to.socket.receive(p.from, p.payload)
	case !to.tcp && to.host.receiveDatagram != nil:
		n.record(p)
		to.host.receiveDatagram(p.from, to.number, p.payload)
	case !to.tcp || to.host.receiveSegment == nil:
		to.host.link.down.counters.Dropped.NoListener++
	case !p.corrupt: // or else it fails its checksum, and has been counted
		n.record(p)
		to.host.receiveSegment(p.from, to.number, p.payload)
	}
	n.pool.put(p)
}

func (n *Network) record(p *packet) {
	n.digest = n.digest.word(uint64(n.clock.now)).word(pack(p.from)).word(pack(p.flow.to)).bytes(p.payload)
	if n.tap != nil {
		n.tap(Delivery{From: p.flow.source.host, To: p.target.host, Payload: p.payload, TCP: p.target.tcp, Refusal: p.refusal, ToAll: p.flow.toAll})
	}
	for _, capture := range n.captures {
		write := capture.Write
		if p.target.tcp {
			write = capture.WriteSegment
		} else if p.refusal {
			write = capture.WriteRefusal
		}
		write(time.Unix(0, int64(n.clock.now)), p.from, p.flow.to, p.payload)
	}
}
