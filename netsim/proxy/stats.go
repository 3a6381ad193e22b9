package proxy

import "github.com/treadlab/treadlab/netsim"

// Stats is what a proxy has done so far.
type Stats struct {
	// Stats sums the links of all clients, past ones too. Up.Dropped.NoListener
	// counts the datagrams that the server's machine said it had no port for.
	netsim.Stats
	// Clients is how many are served now, and ClientsSeen how many have been.
	Clients     int    `json:"clients"`
	ClientsSeen uint64 `json:"clients_seen"`
	// TurnedAway counts datagrams from senders that there was no room or no
	// socket for.
	TurnedAway uint64 `json:"turned_away"`
	// LastError is the latest failure to open or close a client's socket.
	LastError string `json:"last_error,omitempty"`
}

// Stats reads the counters.
func (p *Proxy) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.totals
	stats.Clients = len(p.clients)
	for _, c := range p.clients {
		stats.add(c.stats())
	}
	for c := range p.leaving {
		stats.add(c.stats())
	}
	return stats
}

func (s *Stats) add(link netsim.Stats) {
	addCounters(&s.Up, link.Up)
	addCounters(&s.Down, link.Down)
}

// addCounters leaves out the drops that only a virtual network has.
func addCounters(sum *netsim.Counters, c netsim.Counters) {
	sum.Packets += c.Packets
	sum.Bytes += c.Bytes
	sum.Duplicated += c.Duplicated
	sum.Reordered += c.Reordered
	sum.Corrupted += c.Corrupted
	sum.Dropped.Loss += c.Dropped.Loss
	sum.Dropped.Queue += c.Dropped.Queue
	sum.Dropped.MTU += c.Dropped.MTU
	sum.Dropped.NoListener += c.Dropped.NoListener
	sum.Dropped.Socket += c.Dropped.Socket
}
