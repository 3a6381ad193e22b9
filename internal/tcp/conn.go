package tcp

import (
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

const (
	ackDelay = 40 * time.Millisecond
	// lingerFor is how long a closed connection still answers, as in TIME_WAIT.
	lingerFor = time.Minute
)

// A Conn is one end of a connection. No call blocks.
type Conn struct {
	// Changed is called when there may be more to read, more room, or an end.
	Changed func()
	// Nagle holds small writes back while any are unacknowledged.
	Nagle bool

	stack  *Stack
	at     endpoints
	heard  bool // the other end's syn has come
	closed bool // by its owner
	err    error
	in     receiver
	out    sender

	keepAlive  KeepAlive
	unanswered int // probes since anything came

	ackTimer, lossTimer, idleTimer *netsim.Timer
}

// KeepAlive says when a silent connection is probed, and given up. With no Idle it never is.
type KeepAlive struct {
	Idle, Interval time.Duration
	Count          int
}

func (s *Stack) newConn(at endpoints) *Conn {
	if old := s.conns[at]; old != nil {
		old.fail(ErrReset)
	}
	s.made++
	c := &Conn{stack: s, at: at, Changed: func() {}}
	c.out = newSender(s.made*0x9e3779b9+uint32(s.network.Now()/4000), s.mss())
	c.ackTimer, c.lossTimer, c.idleTimer = s.network.NewTimer(c.sendAck), s.network.NewTimer(c.onLossTimer), s.network.NewTimer(c.onIdle)
	s.conns[at] = c
	return c
}

func (c *Conn) now() time.Duration { return c.stack.network.Now() }

// Remote is the other end's address, as this one sees it.
func (c *Conn) Remote() netip.AddrPort { return c.at.remote }

// Established reports whether the handshake has succeeded.
func (c *Conn) Established() bool { return c.out.acked > 0 }

// Err says why the connection has failed, if it has.
func (c *Conn) Err() error { return c.err }

// Take gives what has arrived since the last call, and whether the stream has
// ended. The bytes fill the receive window until Release.
func (c *Conn) Take() (data []byte, ended bool) {
	data, c.in.ready = c.in.ready, nil
	return data, c.in.ended
}

// Release says that the reader has consumed so many bytes.
func (c *Conn) Release(n int) {
	c.in.unread -= n
	if c.err == nil && c.in.advertised < receiveWindow/4 && c.in.window() >= receiveWindow/4 {
		c.sendAck()
	}
}

// Room is how many bytes the send buffer has space for.
func (c *Conn) Room() int {
	if !c.Established() {
		return 0
	}
	return c.out.room()
}

// Write queues data. It is for the caller to keep within Room.
func (c *Conn) Write(data []byte) {
	if c.err == nil && !c.out.finishing {
		c.out.buffer = append(c.out.buffer, data...)
		c.pump()
	}
}

// CloseWrite ends the stream after what has been written.
func (c *Conn) CloseWrite() {
	c.out.finishing = true
	c.pump()
}

// Close is as close(2): what was written is still sent, unless something was left unread.
func (c *Conn) Close() {
	c.closed, c.Changed = true, func() {}
	if c.in.unread > 0 || !c.Established() {
		c.Abort()
		return
	}
	c.CloseWrite()
	c.restartIdle()
}

// Abort resets the connection.
func (c *Conn) Abort() {
	if c.err == nil && c.heard {
		c.send(segment{flags: rst}, c.out.next)
	}
	c.fail(ErrReset)
}

// SetKeepAlive takes effect at once.
func (c *Conn) SetKeepAlive(k KeepAlive) {
	c.keepAlive = k
	c.restartIdle()
}

func (c *Conn) fail(err error) {
	if c.err != nil {
		return
	}
	c.err = err
	delete(c.stack.conns, c.at)
	c.ackTimer.Stop()
	c.lossTimer.Stop()
	c.idleTimer.Stop()
	c.Changed()
}

func (c *Conn) takeSyn(seg *segment) {
	c.heard, c.in.first, c.in.next = true, seg.seq, 1
	c.out.mss, c.out.limit = min(c.out.mss, seg.mss), offset(seg.window)
}

func (c *Conn) receive(seg *segment) {
	acked := unwrap(seg.ack, c.out.first, c.out.acked)
	at := unwrap(seg.seq, c.in.first, c.in.next)
	switch {
	case !c.heard && (!seg.has(ack) || acked != 1):
		c.stack.refuse(c.at, seg)
		return
	case !c.heard && seg.has(rst):
		c.fail(ErrRefused)
		return
	case !c.heard && seg.has(syn):
		c.takeSyn(seg)
		at = 0
	case !c.heard || at < c.in.next-maxBuffer || at > c.in.next+maxBuffer || seg.has(ack) && acked > c.out.next:
		return // it is of an earlier connection
	case seg.has(rst):
		c.fail(ErrReset)
		return
	case !seg.has(ack): // the syn again, so its answer was lost
		c.transmit(0, 1)
		return
	case c.closed && len(seg.data) > 0 && at+offset(len(seg.data)) > c.in.next:
		c.Abort()
		return
	}
	c.unanswered = 0
	c.out.takeAck(c.now(), acked, seg)
	urgent := c.in.take(at, seg)
	c.pump()
	if urgent && c.in.owed > 0 {
		c.sendAck()
	} else if c.in.owed == 1 && len(seg.data) > 0 {
		c.ackTimer.Reset(c.now() + ackDelay)
	}
	c.restartIdle()
	c.Changed()
}

// send fills in where the segment is, and what it acknowledges.
func (c *Conn) send(seg segment, at offset) {
	seg.seq, seg.window, seg.mss = c.out.first+uint32(at), c.in.window(), c.out.mss
	if c.heard {
		seg.flags, seg.ack = seg.flags|ack, c.in.first+uint32(c.in.next)
		if len(seg.data)+4+8*maxBlocks <= c.out.mss {
			seg.blocks = c.in.blocks()
		}
	}
	if len(seg.blocks) > 0 || len(c.in.early) == 0 {
		c.in.owed = 0
		c.ackTimer.Stop()
	}
	c.in.advertised = seg.window
	c.stack.send(c.at, &seg)
}

func (c *Conn) sendAck() { c.send(segment{}, c.out.next) }

// transmit sends a part of the stream, for the first time or again.
func (c *Conn) transmit(from, to offset) {
	seg := segment{flags: syn}
	if from > 0 {
		seg = segment{flags: psh, data: c.out.bytes(from, to)}
		if to > c.out.end() {
			seg.flags |= fin
		}
	}
	c.send(seg, from)
}

// pump sends all that the windows allow.
func (c *Conn) pump() {
	if c.err != nil {
		return
	}
	for p := c.out.nextPacket(c.now(), c.Nagle); p != nil; p = c.out.nextPacket(c.now(), c.Nagle) {
		c.transmit(p.from, p.to)
	}
	if at, armed := c.out.deadline(); armed {
		c.lossTimer.Reset(at)
	} else {
		c.lossTimer.Stop()
	}
}

func (c *Conn) onLossTimer() {
	switch p, givenUp := c.out.expire(c.now()); {
	case givenUp:
		c.fail(ErrTimedOut)
	case p != nil:
		c.transmit(p.from, p.to)
	case len(c.out.flight) == 0: // the window is shut
		c.probe(maxRetries)
	}
	c.pump()
}

// probe sends what can only be answered with an acknowledgement, unless too many were not.
func (c *Conn) probe(most int) {
	if c.unanswered++; c.unanswered > most {
		c.fail(ErrTimedOut)
	} else {
		c.send(segment{}, c.out.acked-1)
	}
}

func (c *Conn) restartIdle() {
	switch {
	case c.err != nil:
	case c.closed:
		c.idleTimer.Reset(c.now() + lingerFor)
	case c.keepAlive.Idle > 0:
		c.idleTimer.Reset(c.now() + c.keepAlive.Idle)
	default:
		c.idleTimer.Stop()
	}
}

func (c *Conn) onIdle() {
	_, busy := c.out.deadline()
	switch {
	case busy:
		c.restartIdle()
	case c.closed:
		c.fail(ErrTimedOut)
	default:
		c.idleTimer.Reset(c.now() + c.keepAlive.Interval)
		c.probe(c.keepAlive.Count)
	}
}
