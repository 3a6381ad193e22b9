package tcp

import (
	"cmp"
	"time"

	"github.com/treadlab/treadlab/internal/fifo"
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
	// Owner is for whoever has opened it.
	Owner any

	stack   *Stack
	at      Ends
	options Options
	heard   bool // the other end's syn has come
	passive bool // and it came first
	deaf    bool // its owner reads no more
	closed  bool // by its owner
	// endedFirst says that the other side's fin came before this side's, so that there is no TIME_WAIT.
	endedFirst bool
	gone       bool
	err        error
	in         receiver
	out        sender
	unanswered int // probes since anything came
	foreseen   foresight

	ackTimer, lossTimer, idleTimer *netsim.Timer
}

// Options are those of a socket that bear on its connection.
type Options struct {
	// Nagle holds a small write back while another is unacknowledged.
	Nagle     bool
	KeepAlive KeepAlive
	// SendBuffer and ReceiveBuffer are as getsockopt gives them. At 0 they grow with the need.
	SendBuffer, ReceiveBuffer int
	// Timeout is how long what was sent may go unacknowledged. At 0 it is about 15 minutes.
	Timeout time.Duration
}

// KeepAlive says when a silent connection is probed, and given up. With no Idle it never is.
type KeepAlive struct {
	Idle, Interval time.Duration
	Count          int
}

func (s *Stack) newConn(at Ends, o Options) *Conn {
	if old := s.conns[at]; old != nil {
		old.reset()
	}
	s.made++
	c := &Conn{stack: s, at: at, options: o, Changed: func() {}, in: newReceiver()}
	c.in.fixed = o.ReceiveBuffer
	c.out = newSender(s.made*0x9e3779b9+uint32(s.network.Now()/4000), s.mss(at))
	c.ackTimer, c.lossTimer, c.idleTimer = s.network.NewTimer(c.onAckTimer), s.network.NewTimer(c.onLossTimer), s.network.NewTimer(c.onIdle)
	s.conns[at] = c
	return c
}

func (c *Conn) now() time.Duration { return c.stack.network.Now() }

// Established reports whether the handshake has succeeded.
func (c *Conn) Established() bool { return c.out.acked > 0 }

// Ended reports whether the other side's stream has arrived to its end.
func (c *Conn) Ended() bool { return c.in.ended }

// Finished reports whether this side's stream has arrived to its end.
func (c *Conn) Finished() bool { return c.out.finished }

// Done reports whether it has failed, or both streams have ended.
func (c *Conn) Done() bool { return c.gone || c.in.ended && c.out.finished }

// isRemnant reports whether it only lingers, as in TIME_WAIT.
func (c *Conn) isRemnant() bool { return c.Done() || c.closed && c.out.finished }

// Gone reports whether it is done, and past any TIME_WAIT.
func (c *Conn) Gone() bool { return c.gone }

// Err says why the connection has failed, if it has.
func (c *Conn) Err() error { return c.err }

// Unread is what has arrived, until Consume takes it. The bytes are valid until more arrive.
func (c *Conn) Unread() []byte { return c.in.ready.Items() }

// Consume says that the reader has taken so many bytes.
func (c *Conn) Consume(n int) {
	if c.in.consume(c.now(), n, c.out.srtt) && !c.Done() {
		c.sendAck()
	}
}

// Unacknowledged is how many bytes the send buffer holds.
func (c *Conn) Unacknowledged() int { return c.out.buffer.Len() }

// Buffers gives their sizes, as getsockopt does.
func (c *Conn) Buffers() (send, receive int) {
	return cmp.Or(c.options.SendBuffer, c.out.size), cmp.Or(c.in.fixed, c.in.size)
}

// Room is how many bytes the send buffer has space for.
func (c *Conn) Room() int {
	if size, _ := c.Buffers(); c.Established() {
		return max(size-c.out.buffer.Len(), 0)
	}
	return 0
}

// WantRoom says that a writer waits, which is when the send buffer may grow.
func (c *Conn) WantRoom() { c.out.wanted = true }

// Write queues data. It is for the caller to keep within Room.
func (c *Conn) Write(data []byte) {
	if !c.gone && !c.out.finishing && len(data) > 0 {
		c.out.buffer.Push(data...)
		c.pump()
	}
}

// CloseWrite ends the stream after what has been written.
func (c *Conn) CloseWrite() {
	c.out.finishing = true
	c.pump()
}

// CloseRead has more data reset the connection, once this side's stream is closed too.
func (c *Conn) CloseRead() { c.deaf = true }

// Close is as close(2): what was written is still sent, unless something was left unread.
func (c *Conn) Close() {
	c.closed, c.deaf = true, true
	switch {
	case c.Done():
	case c.in.ready.Len() > 0 || !c.Established():
		c.Abort()
	default:
		c.CloseWrite()
		c.restartIdle()
	}
}

// Abort resets the connection.
func (c *Conn) Abort() {
	if c.Done() {
		return
	}
	if c.heard {
		c.send(segment{flags: rst}, c.out.next)
	}
	c.end(ErrReset)
}

// SetOptions takes effect at once.
func (c *Conn) SetOptions(o Options) {
	old := c.options
	if c.options, c.in.fixed = o, o.ReceiveBuffer; o.KeepAlive != old.KeepAlive {
		c.restartIdle()
	}
	c.pump()
}

// QuickAck is TCP_QUICKACK, which lasts only until the traffic suggests otherwise.
func (c *Conn) QuickAck(on bool) {
	if c.in.interactive = !on; on && c.in.owed && !c.Done() {
		c.sendAck()
	}
}

func (c *Conn) reset() {
	switch {
	case c.Done():
		c.end(nil)
	case c.in.ended && !c.out.finishing:
		c.end(ErrBroken)
	default:
		c.end(ErrReset)
	}
}

func (c *Conn) end(err error) {
	if c.gone {
		return
	}
	c.gone, c.err, c.out.buffer = true, err, fifo.Queue[byte]{}
	delete(c.stack.conns, c.at)
	c.ackTimer.Stop()
	c.lossTimer.Stop()
	c.idleTimer.Stop()
	c.Changed()
}

func (c *Conn) takeSyn(seg *segment) {
	c.heard, c.in.first, c.in.next = true, seg.seq, 1
	c.out.mss, c.out.limit, c.out.shift = min(c.out.mss, seg.mss), offset(seg.window), seg.shift
}

func (c *Conn) receive(seg *segment) {
	acked := unwrap(seg.ack, c.out.first, c.out.acked)
	at := unwrap(seg.seq, c.in.first, c.in.next)
	switch {
	case !c.heard && seg.flags == syn: // both have dialled, as in hole punching
		c.takeSyn(seg)
		c.transmit(0, 1)
		return
	case !c.heard && (!seg.has(ack) || acked != 1):
		c.stack.refuse(c.at, seg)
		return
	case !c.heard && seg.has(rst):
		c.end(ErrRefused)
		return
	case !c.heard && seg.has(syn):
		c.takeSyn(seg)
		at = 0
	case !c.heard || at < c.in.next-maxSendBuffer || at > c.in.next+maxSendBuffer || seg.has(ack) && acked > c.out.next:
		return // it is of an earlier connection
	case seg.has(rst):
		c.reset()
		return
	case !seg.has(ack): // the syn again, so its answer was lost
		c.transmit(0, 1)
		return
	case c.deaf && c.out.finishing && len(seg.data) > 0 && at+offset(len(seg.data)) > c.in.next:
		c.Abort()
		return
	}
	c.unanswered = 0
	wasRemnant, hadEnded := c.isRemnant(), c.in.ended
	c.out.takeAck(c.now(), acked, seg)
	waiting := c.in.owed
	urgent := c.in.take(c.now(), at, seg, c.out.rto())
	c.endedFirst = c.endedFirst || c.in.ended && !c.out.finishing
	c.pump()
	if urgent && c.in.owed {
		c.sendAck()
	} else if c.in.owed && !waiting {
		c.ackTimer.Reset(c.now() + ackDelay)
	}
	if c.endedFirst && c.out.finished {
		c.end(nil)
		return
	}
	if !wasRemnant || c.in.ended != hadEnded { // keep-alives do not keep a remnant
		c.restartIdle()
	}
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
		c.in.acknowledged()
		c.ackTimer.Stop()
	}
	c.in.advertised = seg.window
	c.stack.send(c.at, &seg)
}

func (c *Conn) sendAck() { c.send(segment{}, c.out.next) }

func (c *Conn) onAckTimer() {
	c.in.interactive = false // no reply came for the acknowledgement to ride on
	c.sendAck()
}

// transmit sends a part of the stream, for the first time or again.
func (c *Conn) transmit(from, to offset) {
	seg := segment{flags: syn}
	if from > 0 {
		seg = segment{flags: psh, data: c.out.bytes(from, to)}
		c.in.interactive = c.in.interactive || len(seg.data) > 0 && c.in.next > 1 && c.now()-c.in.lastAt < ackDelay
		if to > c.out.end() {
			seg.flags |= fin
		}
	}
	c.send(seg, from)
}

// pump sends all that the windows allow.
func (c *Conn) pump() {
	if c.gone {
		return
	}
	for p := c.out.nextPacket(c.now(), c.options.Nagle); p != nil; p = c.out.nextPacket(c.now(), c.options.Nagle) {
		c.transmit(p.from, p.to)
	}
	if at, armed := c.out.deadline(); armed {
		if c.options.Timeout > 0 && c.out.backoff > 0 {
			at = min(at, c.out.stuckSince+c.options.Timeout)
		}
		c.lossTimer.Reset(at)
	} else {
		c.lossTimer.Stop()
	}
}

func (c *Conn) onLossTimer() {
	switch p := c.out.expire(c.now(), !c.passive); {
	case c.hasGivenUp():
		c.end(ErrTimedOut)
	case p != nil:
		c.transmit(p.from, p.to)
	case c.out.flight.Len() == 0: // the window is shut
		c.probe(maxRetries)
	}
	c.pump()
}

func (c *Conn) hasGivenUp() bool {
	switch stuck := c.now() - c.out.stuckSince; {
	case c.out.backoff == 0:
		return false
	case c.options.Timeout > 0 && stuck >= c.options.Timeout:
		return true
	case !c.Established() && c.passive:
		return c.out.backoff > maxSynAckRetries
	case !c.Established():
		return c.out.backoff > maxSynRetries
	default:
		return c.options.Timeout == 0 && c.out.flight.Len() > 0 && stuck >= giveUpAfter
	}
}

// probe sends what can only be answered with an acknowledgement, unless too many were not.
func (c *Conn) probe(most int) {
	if c.unanswered++; c.unanswered > most {
		c.end(ErrTimedOut)
	} else {
		c.send(segment{}, c.out.acked-1)
	}
}

func (c *Conn) restartIdle() {
	switch {
	case c.gone:
	case c.closed || c.Done():
		c.idleTimer.Reset(c.now() + lingerFor)
	case c.options.KeepAlive.Idle > 0:
		c.idleTimer.Reset(c.now() + c.options.KeepAlive.Idle)
	default:
		c.idleTimer.Stop()
	}
}

func (c *Conn) onIdle() {
	_, busy := c.out.deadline()
	switch {
	case busy:
		c.restartIdle()
	case c.closed || c.Done():
		c.end(nil)
	default:
		k := c.options.KeepAlive
		if c.options.Timeout > 0 { // which takes the count's place
			k.Count = max(int((c.options.Timeout-k.Idle+k.Interval-1)/k.Interval), 1)
		}
		c.idleTimer.Reset(c.now() + k.Interval)
		c.probe(k.Count)
	}
}
