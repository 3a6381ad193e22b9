package proxy

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/treadlab/treadlab/netsim"
	"github.com/treadlab/treadlab/netsim/internal/pcap"
)

// client is one sender's link, and its socket towards the server.
type client struct {
	proxy *Proxy
	addr  netip.AddrPort
	conn  *netsim.Conn
	done  chan struct{} // closed when relay has returned

	local    atomic.Value // the netip.Addr that the client last sent to
	since    time.Time
	lastUsed atomic.Int64  // in nanoseconds after since
	refused  atomic.Uint64 // by the server's machine
	unsent   atomic.Uint64 // to the client
}

func (p *Proxy) newClient(addr netip.AddrPort, seed uint64) (*client, error) {
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(p.server))
	if err != nil {
		return nil, err
	}
	_ = socket.SetReadBuffer(socketBuffer) // the default size works too
	c := &client{proxy: p, addr: addr, done: make(chan struct{}), since: time.Now()}
	c.conn = netsim.Wrap(upstream{socket, c}, p.link, seed)
	return c, nil
}

func (c *client) touch() { c.lastUsed.Store(int64(time.Since(c.since))) }

func (c *client) idleFor() time.Duration {
	return time.Since(c.since) - time.Duration(c.lastUsed.Load())
}

// relay hands the client what comes out of its link, until that is closed.
func (c *client) relay() {
	defer close(c.done)
	buffer := make([]byte, maxDatagram)
	for {
		n, _, err := c.conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		c.touch()
		local, _ := c.local.Load().(netip.Addr)
		if err := c.proxy.front.write(buffer[:n], local, c.addr); err != nil {
			c.unsent.Add(1)
		} else {
			c.proxy.capture.write(c.proxy.server, c.addr, buffer[:n])
		}
	}
}

func (c *client) stats() netsim.Stats {
	stats := c.conn.Stats()
	stats.Up.Dropped.NoListener += c.refused.Load()
	stats.Down.Dropped.Socket += c.unsent.Load()
	return stats
}

// upstream is a connected socket that outlives a server which is down. The
// system reports a refused datagram as an error of the next read or write.
type upstream struct {
	*net.UDPConn
	client *client
}

func (u upstream) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, err := u.Read(b)
		if err == nil || errors.Is(err, net.ErrClosed) {
			u.client.touch()
			return n, nil, err
		}
		u.client.refused.Add(1)
	}
}

func (u upstream) WriteTo(b []byte, _ net.Addr) (int, error) {
	n, err := u.Write(b)
	if err != nil {
		if n, err = u.Write(b); err != nil {
			return n, err
		}
		u.client.refused.Add(1) // the error was an earlier datagram's
	}
	u.client.touch()
	u.client.proxy.capture.write(u.client.addr, u.client.proxy.server, b)
	return n, nil
}

// capture is a pcap file that all clients share. A nil one writes nothing.
type capture struct {
	mu   sync.Mutex
	file *pcap.Writer
}

func newCapture(w io.Writer) *capture {
	if w == nil {
		return nil
	}
	return &capture{file: pcap.NewWriter(w)}
}

func (c *capture) write(from, to netip.AddrPort, payload []byte) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.file.Write(time.Now(), from, to, payload)
	}
}

// flush runs once every client has ended.
func (c *capture) flush() error {
	if c == nil {
		return nil
	}
	return c.file.Flush()
}
