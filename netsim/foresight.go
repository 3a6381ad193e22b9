package netsim

import (
	"cmp"
	"net/netip"
	"slices"
	"time"
)

// An Arrival is a packet that is certain to reach a host. Its payload is valid until the network next runs.
type Arrival struct {
	At      time.Duration
	From    netip.AddrPort
	Port    uint16
	TCP     bool
	Payload []byte
}

// Foresee gives take, in order, what will reach the host before until, for as long as take accepts it. It returns
// a time before which nothing else will. That holds whatever is sent meanwhile, so a host may run ahead by its
// link's least delay. It does not hold if a link, a cut, the filter, an address or the set of hosts changes.
func (h *Host) Foresee(until time.Duration, take func(Arrival) bool) time.Duration {
	n, down := h.network, &h.link.down
	n.foreseen = n.foreseen[:0]
	switch {
	case len(h.lan.hosts) > 1:
		return n.clock.now
	case down.settings == Settings{} && down.inside.packets == 0 && h.lan.router == nil && n.filter == nil:
		until = n.foreseeFromOthers(h, until)
	default:
		until = n.foreseeIn(down, until, func(*packet) bool { return true })
	}
	for _, p := range n.foreseen {
		from, target := p.from, p.target
		if target == nil {
			from, target = n.foreseeRoute(p)
		}
		switch at := p.due.at; {
		case at >= until:
			return until
		case target == nil, p.refusal, p.corrupt, !take(Arrival{at, from, target.number, target.tcp, p.payload}):
			return at
		}
	}
	return until
}

// foreseeFromOthers is for a host whose own link is perfect, so that what comes to it waits in its senders' links.
func (n *Network) foreseeFromOthers(h *Host, until time.Duration) time.Duration {
	isForHost := func(p *packet) bool { return p.flow.to.Addr() == h.addr }
	for _, other := range n.ordered {
		if other == h {
			continue
		} else if until = n.foreseeIn(&other.link.up, until, isForHost); until <= n.clock.now {
			break
		}
	}
	slices.SortFunc(n.foreseen, func(a, b *packet) int {
		return cmp.Or(cmp.Compare(a.due.at, b.due.at), cmp.Compare(a.due.sequence, b.due.sequence))
	})
	return until
}

// foreseeIn adds the wanted packets that will leave a pipe, and gives the time before which no other will.
func (n *Network) foreseeIn(p *pipe, until time.Duration, wanted func(*packet) bool) time.Duration {
	const most = 128 // so that a look costs little beside a download
	if p.settings.Reorder > 0 || len(p.held) > 0 {
		return n.clock.now
	}
	until = min(until, n.clock.now+max(p.settings.Delay-mostEarly(p.settings.Distribution, p.settings.Jitter), 0))
	for i, pkt := 0, p.delayLine.packets.head; pkt != nil && pkt.due.at < until; i, pkt = i+1, pkt.next {
		if i == most {
			return pkt.due.at
		} else if wanted(pkt) {
			n.foreseen = append(n.foreseen, pkt)
		}
	}
	return until
}

// foreseeRoute gives what route will for a packet to a host with no NAT. The target is nil unless that is certain.
func (n *Network) foreseeRoute(p *packet) (from netip.AddrPort, target *port) {
	f, m := p.flow, p.flow.out.mapping
	if m == nil || !m.isOpen(p.due.at) || f.target == nil || n.isStale(f) || n.IsCut(f.source.host, f.target.host) ||
		m.router != nil && len(m.router.mappings) > maxMappings/2 { // a router that runs out of ports starts again
		return from, nil
	}
	return m.public, f.target
}
