// Package live runs a [game.Peer] or a [game.Introducer] on the wall clock and
// a real socket.
package live

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// maxWaiting bounds the datagrams that wait for the machine. Past it they
	// wait in the socket, which drops what it cannot hold.
	maxWaiting = 1024
	// maxKept is more than any datagram of the game, so what is cut to it is
	// still refused as too long.
	maxKept = 2048
	// warnEvery spaces out the warnings of a socket that will not send.
	warnEvery = time.Minute
)

// A Machine is what a Driver drives: a [game.Peer] or a [game.Introducer].
type Machine interface {
	Receive(now time.Duration, from netip.AddrPort, data []byte)
	Advance(now time.Duration) (next time.Duration)
	Drain(send func(to netip.AddrPort, payload []byte))
}

// A Driver gives a Machine its time and its datagrams, and sends what it has to
// send. Several goroutines may use it at once.
type Driver struct {
	conn    net.PacketConn
	log     *slog.Logger
	start   time.Time
	inbox   chan datagram
	wake    chan struct{}
	stopped chan struct{}
	workers sync.WaitGroup

	mu      sync.Mutex
	machine Machine
	timer   *time.Timer
	err     error // why it stopped
	unsent  int
	warnAt  time.Duration
}

type datagram struct {
	from netip.AddrPort
	data []byte
}

// Start drives m, whose time 0 is now. From here on m may be touched only within
// [Driver.Do], and the Driver owns conn, which is a UDP socket or a wrapper of
// one. A peer that plays solo needs no conn, and the log may be nil.
func Start(m Machine, conn net.PacketConn, log slog.Handler) *Driver {
	d := &Driver{
		machine: m, conn: conn, log: slog.New(cmp.Or[slog.Handler](log, slog.DiscardHandler)),
		start: time.Now(), timer: time.NewTimer(0),
		inbox: make(chan datagram, maxWaiting), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	d.workers.Go(d.run)
	if conn != nil {
		d.workers.Go(d.listen)
	}
	return d
}

// Do brings the machine up to the present, calls fn with the machine's time, and
// sends what fn gave it to send. Nothing else touches the machine meanwhile, so
// fn should be quick, and it must not call the Driver.
//
// A panic, in the machine or in fn, stops the Driver. Once it has stopped, Do
// calls nothing and returns the reason: [net.ErrClosed] after Close.
func (d *Driver) Do(fn func(now time.Duration)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.step(fn)
	}
	return d.err
}

// Stopped is closed once the Driver has failed or been closed.
func (d *Driver) Stopped() <-chan struct{} { return d.stopped }

// Close calls last as Do would, unless it is nil, and gives the machine nothing
// after it: that is the place for [game.Peer.Leave]. Then it closes the socket.
// Its error is why the Driver had stopped, if it had.
func (d *Driver) Close(last func()) error {
	d.mu.Lock()
	if d.err == nil && last != nil {
		d.step(func(time.Duration) { last() })
	}
	err := d.err
	d.stop(net.ErrClosed)
	d.mu.Unlock()
	if d.conn != nil {
		if closeErr := d.conn.Close(); err == nil {
			err = closeErr
		}
	}
	d.workers.Wait()
	return err
}

func (d *Driver) stop(why error) {
	if d.err == nil {
		d.err = why
		d.timer.Stop()
		close(d.stopped)
	}
}

// step takes every datagram that waits, so that a caller who holds the machine
// for long and often, as a large window does, cannot starve the network.
func (d *Driver) step(fn func(time.Duration)) {
	defer func() {
		if cause := recover(); cause != nil {
			d.stop(fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
		}
	}()
	now := time.Since(d.start)
	for range len(d.inbox) {
		in := <-d.inbox
		d.machine.Receive(now, in.from, in.data)
	}
	d.timer.Reset(d.machine.Advance(now) - time.Since(d.start))
	d.machine.Drain(d.send)
	if fn != nil {
		fn(now)
		d.machine.Drain(d.send)
	}
}

func (d *Driver) run() {
	for d.Do(nil) == nil {
		select {
		case <-d.timer.C:
		case <-d.wake:
		case <-d.stopped:
		}
	}
}

// send goes on after an error: a network that is down may come back, and some of
// the addresses that a peer is introduced to are never in reach.
func (d *Driver) send(to netip.AddrPort, payload []byte) {
	err := errors.ErrUnsupported
	if d.conn != nil {
		_, err = d.conn.WriteTo(payload, net.UDPAddrFromAddrPort(to))
	}
	if err == nil {
		return
	}
	d.unsent++
	if now := time.Since(d.start); now >= d.warnAt {
		d.warnAt = now + warnEvery
		d.log.Warn("the socket would not send", "to", to, "cause", err, "unsent_so_far", d.unsent)
	}
}

func (d *Driver) listen() {
	buffer := make([]byte, 1<<16) // Windows fails a read that does not fit
	for {
		n, addr, err := d.conn.ReadFrom(buffer)
		udp, ok := addr.(*net.UDPAddr)
		if err == nil && !ok {
			err = fmt.Errorf("%v is not a UDP address", addr)
		}
		if err != nil {
			d.mu.Lock()
			d.stop(fmt.Errorf("reading the socket: %w", err))
			d.mu.Unlock()
			return
		}
		// The game compares addresses, and a socket may give IPv4 in its long form.
		from := netip.AddrPortFrom(udp.AddrPort().Addr().Unmap(), udp.AddrPort().Port())
		select {
		case d.inbox <- datagram{from, bytes.Clone(buffer[:min(n, maxKept)])}:
		case <-d.stopped:
			return
		}
		select {
		case d.wake <- struct{}{}:
		default:
		}
	}
}
