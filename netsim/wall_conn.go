package netsim

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pion/transport/v3/deadline"
)

const (
	// maxInside bounds the memory of one direction, however fast it is fed.
	maxInside      = 64 << 20
	packetOverhead = 256
	maxUnread      = 4096
	maxLinger      = time.Second
)

// Conn is a [net.PacketConn] behind a link, on the wall clock. Several
// goroutines may use it at once.
//
// Each direction holds at most 64 MiB, and at most 4,096 datagrams wait to be
// read. What does not fit is counted as a drop by the queue.
type Conn struct {
	inner   net.PacketConn
	dialed  net.Conn // inner again, if it is connected to one address
	start   time.Time
	arrived chan *packet
	failed  chan error    // from reading inner
	closing chan struct{} // closed when Close begins
	drained chan struct{} // closed when, after that, nothing is left to send
	workers sync.WaitGroup

	readDeadline, writeDeadline *deadline.Deadline

	mu      sync.Mutex
	clock   clock // follows the wall clock
	pool    pool
	link    duplex
	alarm   alarm
	alarmAt time.Duration
	stopped bool
}

// Wrap puts conn behind a link: what is written crosses link.Up, and what is
// read has crossed link.Down. The seed decides which datagrams meet which
// fault. The Conn owns conn from here on.
//
// If conn is connected, as one from [net.DialUDP] is, [Conn.WriteTo] takes its
// remote address or nil, and refuses any other.
//
// Wrap panics if [Link.Validate] refuses the link.
func Wrap(conn net.PacketConn, link Link, seed uint64) *Conn {
	c := &Conn{
		inner:         conn,
		start:         time.Now(),
		arrived:       make(chan *packet, maxUnread),
		failed:        make(chan error),
		closing:       make(chan struct{}),
		drained:       make(chan struct{}),
		readDeadline:  deadline.New(),
		writeDeadline: deadline.New(),
	}
	if dialed, ok := conn.(net.Conn); ok && dialed.RemoteAddr() != nil {
		c.dialed = dialed
	}
	c.link.up.init(&c.clock, &c.pool, seed, "", "up", c.transmit)
	c.link.down.init(&c.clock, &c.pool, seed, "", "down", c.queueForRead)
	if err := c.link.set(link); err != nil {
		panic("netsim.Wrap: " + err.Error())
	}
	c.alarm = newAlarm()
	c.workers.Go(c.listen)
	c.workers.Go(func() {
		for c.alarm.wait() {
			c.step(func() { c.alarmAt = 0 })
		}
	})
	return c
}

// step brings the link up to the present, makes a change, and sets the alarm
// for whatever is due next.
func (c *Conn) step(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return
	}
	c.clock.runUntil(time.Since(c.start))
	change()
	c.clock.runUntil(c.clock.now)
	if next := c.clock.next(); next.timer != nil && next.at != c.alarmAt {
		c.alarmAt = next.at
		c.alarm.set(c.alarmAt - time.Since(c.start))
	}
	if isDone(c.closing) && c.link.up.inside.packets == 0 && !isDone(c.drained) {
		close(c.drained)
	}
}

func isDone(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (c *Conn) submit(p *pipe, payload []byte, remote net.Addr) {
	c.step(func() {
		if p.inside.bytes+p.inside.packets*packetOverhead > maxInside {
			p.counters.Dropped.Queue++
		} else {
			p.send(c.pool.get(payload, addressing{remote: remote}))
		}
	})
}

func (c *Conn) listen() {
	buffer := make([]byte, 1<<16)
	for {
		n, from, err := c.inner.ReadFrom(buffer)
		if err == nil {
			c.submit(&c.link.down, buffer[:n], from)
			continue
		}
		select {
		case c.failed <- err:
		case <-c.closing:
			return
		}
	}
}

func (c *Conn) transmit(p *packet) {
	// WriteTo comes first, since a type that embeds a socket may have its own.
	_, err := c.inner.WriteTo(p.payload, p.remote)
	if c.dialed != nil && errors.Is(err, net.ErrWriteToConnected) {
		_, err = c.dialed.Write(p.payload)
	}
	if err != nil {
		c.link.up.counters.Dropped.Socket++
	}
	c.pool.put(p)
}

func (c *Conn) queueForRead(p *packet) {
	select {
	case c.arrived <- p:
	default:
		c.link.down.counters.Dropped.Queue++
		c.pool.put(p)
	}
}

func (c *Conn) opError(op string, err error) error {
	local := c.LocalAddr()
	return &net.OpError{Op: op, Net: local.Network(), Source: local, Err: err}
}

// checkUsable fails once the Conn is closed or the deadline has passed.
func (c *Conn) checkUsable(op string, limit *deadline.Deadline) error {
	switch {
	case isDone(c.closing):
		return c.opError(op, net.ErrClosed)
	case isDone(limit.Done()):
		return c.opError(op, os.ErrDeadlineExceeded)
	}
	return nil
}

// ReadFrom waits for a datagram to come out of the link.
func (c *Conn) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if err := c.checkUsable("read", c.readDeadline); err != nil {
			return 0, nil, err
		}
		select {
		case p := <-c.arrived:
			n, from := copy(b, p.payload), p.remote
			c.mu.Lock()
			c.pool.put(p)
			c.mu.Unlock()
			return n, from, nil
		case err := <-c.failed:
			return 0, nil, err
		case <-c.closing:
		case <-c.readDeadline.Done():
		}
	}
}

// WriteTo puts a copy of b into the link, and does not wait for it to come out.
// An error of the real socket is therefore counted in [Drops.Socket].
func (c *Conn) WriteTo(b []byte, to net.Addr) (int, error) {
	if err := c.checkUsable("write", c.writeDeadline); err != nil {
		return 0, err
	}
	switch {
	case c.dialed == nil:
	case to == nil:
		to = c.dialed.RemoteAddr()
	case to.String() != c.dialed.RemoteAddr().String():
		return 0, c.opError("write", net.ErrWriteToConnected)
	}
	// The caller may reuse its address, as it may with a real socket.
	if udp, ok := to.(*net.UDPAddr); ok && udp != nil {
		to = &net.UDPAddr{IP: slices.Clone(udp.IP), Port: udp.Port, Zone: udp.Zone}
	}
	c.submit(&c.link.up, b, to)
	return len(b), nil
}

// Close gives what was written up to a second to leave the link, and then
// closes the real socket.
func (c *Conn) Close() error {
	first := false
	c.step(func() {
		first = !isDone(c.closing)
		if first {
			close(c.closing)
		}
	})
	if !first {
		return c.opError("close", net.ErrClosed)
	}
	select {
	case <-c.drained:
	case <-time.After(maxLinger):
	}
	c.mu.Lock()
	c.stopped = true
	c.link.up.counters.Dropped.Socket += uint64(c.link.up.inside.packets)
	c.link.down.counters.Dropped.Socket += uint64(c.link.down.inside.packets)
	c.alarm.close()
	c.mu.Unlock()
	err := c.inner.Close()
	c.workers.Wait()
	return errors.Join(err, c.SetDeadline(time.Time{}))
}

// SetLink changes the link as [Host.SetLink] does.
func (c *Conn) SetLink(link Link) error {
	err := net.ErrClosed
	c.step(func() { err = c.link.set(link) })
	return err
}

// Stats is what the link has carried and dropped so far.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link.stats()
}

// LocalAddr is the real socket's address.
func (c *Conn) LocalAddr() net.Addr { return c.inner.LocalAddr() }

// SetDeadline sets both the read and the write deadline.
func (c *Conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

// SetReadDeadline makes reads fail from t on; the zero time is never.
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.readDeadline.Set(t)
	return nil
}

// SetWriteDeadline makes writes fail from t on; the zero time is never.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	c.writeDeadline.Set(t)
	return nil
}
