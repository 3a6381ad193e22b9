// Package proxy puts a [netsim.Link] in front of any UDP server, on the wall
// clock. Clients send to the proxy in place of the server. Each gets a link and
// a socket of its own, so the server still tells them apart.
package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// What a [Config] has unless it says otherwise.
const (
	DefaultMaxClients = 256
	DefaultIdle       = time.Minute
)

const (
	maxDatagram = 1 << 16
	// socketBuffer rides out a stall of the proxy. The system may grant less.
	socketBuffer = 4 << 20
)

// Config describes a proxy to [Start].
type Config struct {
	// Listen is where clients send, and To is the server. Both are host:port;
	// with no host, they are on loopback.
	Listen, To string
	// Link is each client's link. Up is towards the server.
	Link netsim.Link
	// Seed and the order in which clients come decide each link's random faults.
	Seed uint64
	// MaxClients is how many clients are served at once.
	MaxClients int
	// Idle is how long a client is kept with no datagram either way, on top of
	// the link's delays.
	Idle time.Duration
	// Capture, if set, gets a pcap file of the datagrams as they leave the
	// links, between each client's address and the server's.
	Capture io.Writer
}

// Proxy is a running proxy. Several goroutines may use it at once.
type Proxy struct {
	config  Config
	front   front
	server  netip.AddrPort
	capture *capture
	stop    chan struct{}
	loops   sync.WaitGroup // accept and expireIdle
	relays  sync.WaitGroup // one for each client, and one for each that is leaving
	close   func() error

	mu      sync.Mutex
	link    netsim.Link
	clients map[netip.AddrPort]*client
	leaving map[*client]struct{}
	totals  Stats // of the clients that have left
}

// Start begins to serve. The server need not be up yet.
func Start(config Config) (*Proxy, error) {
	if config.MaxClients < 0 || config.Idle < 0 {
		return nil, errors.New("MaxClients and Idle may not be negative")
	}
	if err := config.Link.Validate(); err != nil {
		return nil, err
	}
	config.MaxClients = cmp.Or(config.MaxClients, DefaultMaxClients)
	config.Idle = cmp.Or(config.Idle, DefaultIdle)
	listen, server, err := endpoints(config)
	if err != nil {
		return nil, err
	}
	front, err := listenFront(listen)
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		config:  config,
		front:   front,
		server:  server,
		capture: newCapture(config.Capture),
		stop:    make(chan struct{}),
		link:    config.Link,
		clients: map[netip.AddrPort]*client{},
		leaving: map[*client]struct{}{},
	}
	p.close = sync.OnceValue(p.shutDown)
	p.loops.Go(p.accept)
	p.loops.Go(p.expireIdle)
	return p, nil
}

// Addr is where the proxy listens.
func (p *Proxy) Addr() netip.AddrPort { return unmap(p.front.LocalAddr().(*net.UDPAddr).AddrPort()) }

// Server is where the proxy sends.
func (p *Proxy) Server() netip.AddrPort { return p.server }

// Link is the link as last set.
func (p *Proxy) Link() netsim.Link {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.link
}

// SetLink changes the link of every client, present and future.
func (p *Proxy) SetLink(link netsim.Link) error {
	return p.editLink(func(netsim.Link) (netsim.Link, error) { return link, nil })
}

// editLink holds the lock throughout, so that two edits at once both count.
func (p *Proxy) editLink(edit func(netsim.Link) (netsim.Link, error)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	link, err := edit(p.link)
	if err == nil {
		err = link.Validate()
	}
	if err != nil {
		return err
	}
	p.link = link
	for _, c := range p.clients {
		err = errors.Join(err, c.conn.SetLink(link))
	}
	return err
}

// Close stops the proxy and finishes the capture. Stats can still be read.
func (p *Proxy) Close() error { return p.close() }

func (p *Proxy) shutDown() error {
	close(p.stop)
	err := p.front.Close()
	p.loops.Wait()
	p.closeClients(func(*client) bool { return true })
	p.relays.Wait()
	return errors.Join(err, p.capture.flush())
}

func (p *Proxy) accept() {
	buffer := make([]byte, maxDatagram)
	for {
		n, from, local, err := p.front.read(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			p.count(&p.totals.Up.Dropped.Socket)
		} else if c := p.clientAt(unmap(from)); c != nil {
			c.local.Store(local)
			if _, err := c.conn.WriteTo(buffer[:n], nil); err != nil {
				p.count(&p.totals.Up.Dropped.Socket)
			}
		}
	}
}

func (p *Proxy) count(counter *uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*counter++
}

// clientAt finds or admits a client. It counts the datagram if it cannot.
func (p *Proxy) clientAt(addr netip.AddrPort) *client {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.clients[addr]
	if c == nil && len(p.clients) < p.config.MaxClients {
		c = p.admit(addr)
	}
	if c == nil {
		p.totals.TurnedAway++
		return nil
	}
	c.touch()
	return c
}

func (p *Proxy) admit(addr netip.AddrPort) *client {
	// The count goes in the high bits, so that the second client under one
	// seed does not have the faults of the first under the next.
	c, err := p.newClient(addr, p.config.Seed^p.totals.ClientsSeen<<32)
	if err != nil {
		p.totals.LastError = fmt.Sprintf("no socket for %v: %v", addr, err)
		return nil
	}
	p.totals.ClientsSeen++
	p.clients[addr] = c
	p.relays.Go(c.relay)
	return c
}

func (p *Proxy) expireIdle() {
	ticker := time.NewTicker(min(max(p.config.Idle/4, time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.closeClients(func(c *client) bool {
				return c.idleFor()-p.link.Up.Delay-p.link.Down.Delay > p.config.Idle
			})
		}
	}
}

// closeClients works in the background, since a link takes time to drain.
func (p *Proxy) closeClients(which func(*client) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for addr, c := range p.clients {
		if which(c) {
			delete(p.clients, addr)
			p.leaving[c] = struct{}{}
			p.relays.Go(func() { p.closeClient(c) })
		}
	}
}

func (p *Proxy) closeClient(c *client) {
	err := c.conn.Close()
	<-c.done
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.totals.LastError = err.Error()
	}
	delete(p.leaving, c)
	p.totals.add(c.stats())
}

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
