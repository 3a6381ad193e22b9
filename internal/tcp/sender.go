package tcp

import (
	"sort"
	"time"

	"github.com/treadlab/treadlab/internal/fifo"
)

// Linux's defaults.
const (
	firstRTO = time.Second
	minRTO   = 200 * time.Millisecond
	maxRTO   = 2 * time.Minute
	// A syn is sent again after each of the first five seconds, and only then at longer waits.
	linearSynRetries = 4
	maxSynRetries    = 6 + linearSynRetries
	maxSynAckRetries = 5
	maxRetries       = 15
	// giveUpAfter is what those retries take at the least RTO.
	giveUpAfter = 924600 * time.Millisecond
	// The send buffer has this for each packet that it has had on the way at once: twice the memory that one takes.
	bufferPerPacket = 2 * 4352
	maxSendBuffer   = 4 << 20
)

// A sender decides what goes out, and what was lost.
type sender struct {
	first  uint32
	mss    int
	buffer fifo.Queue[byte] // from acked on
	size   int              // that it may have
	wanted bool             // a writer has found it full
	// finishing says that a fin follows the buffer, and finished that it has arrived.
	finishing, finished bool
	acked, next         offset
	limit               offset // the end of the other side's window
	shift               uint8  // that window's scale
	lastSmall           offset // the end of the last packet that was not full

	flight       fifo.Queue[packet] // unacknowledged, in order
	inPipe, lost int                // of those
	busiest      int                // the most that have been in the pipe
	sent         int                // transmissions so far
	window       congestion
	// recovering lasts until this is acknowledged, so that one run of losses slows it once.
	recovering offset
	mayForce   bool // the first resend goes whatever the window is

	srtt, rttVar, minRTT time.Duration
	// newest is the last sent of all that has arrived, and newestRTT what that took.
	newest    int
	newestRTT time.Duration
	suspectAt time.Duration // when a packet that was overtaken counts as lost; or 0

	waitingSince time.Duration
	stuckSince   time.Duration // the first timeout of a run
	backoff      int
	linear       int // timeouts of that run that did not double the wait
	probed       bool
}

type packet struct {
	from, to offset
	sentAt   time.Duration
	nth      int
	state    packetState
	resent   bool
}

type packetState uint8

const (
	isNew packetState = iota
	isInPipe
	isLost
	hasArrived
)

func newSender(first uint32, mss int) sender {
	return sender{first: first, mss: mss, window: newCongestion(), size: firstWindow * bufferPerPacket}
}

// start and end bound the bytes in the buffer.
func (s *sender) start() offset { return max(s.acked, 1) }
func (s *sender) end() offset   { return s.start() + offset(s.buffer.Len()) }

func (s *sender) bytes(from, to offset) []byte {
	return s.buffer.Items()[from-s.start() : min(to, s.end())-s.start()]
}

// at and last give a packet of the flight, until that grows.
func (s *sender) at(i int) *packet { return &s.flight.Items()[i] }
func (s *sender) last() *packet    { return s.at(s.flight.Len() - 1) }

func (s *sender) set(p *packet, state packetState) {
	count := func(by int) {
		switch p.state {
		case isInPipe:
			s.inPipe += by
		case isLost:
			s.lost += by
		default:
		}
	}
	count(-1)
	p.state = state
	count(1)
}

func (s *sender) launch(now time.Duration, p *packet) *packet {
	s.sent++
	p.sentAt, p.nth, p.resent = now, s.sent, p.state != isNew
	s.set(p, isInPipe)
	s.busiest = max(s.busiest, s.inPipe)
	return p
}

// nextPacket gives what may be sent now: what was lost, and then what is new.
func (s *sender) nextPacket(now time.Duration, nagle bool) *packet {
	if s.inPipe >= s.window.packets && (!s.mayForce || s.lost == 0) {
		s.window.filledTo = s.next
		return nil
	}
	for i := 0; s.lost > 0; i++ {
		if p := s.at(i); p.state == isLost {
			s.mayForce = false
			return s.launch(now, p)
		}
	}
	to := min(s.end(), s.next+offset(s.mss))
	if s.flight.Len() == 0 && s.limit > s.next { // a window may be smaller than a packet
		to = min(to, s.limit)
	}
	switch {
	case s.next == 0:
		to = 1
	case s.acked == 0 || s.finished || to > s.next && to > s.limit:
		return nil
	case s.finishing && to == s.end() && s.next <= to:
		to++
	case to <= s.next || nagle && s.lastSmall > s.acked && to-s.next < offset(s.mss):
		return nil
	}
	if s.flight.Len() == 0 {
		if now-s.waitingSince > s.rto() {
			s.window.restart()
		}
		s.waitingSince, s.backoff = now, 0
	}
	if to-s.next < offset(s.mss) {
		s.lastSmall = to
	}
	s.flight.Push(packet{from: s.next, to: to})
	s.next = to
	return s.launch(now, s.last())
}

func (s *sender) takeAck(now time.Duration, acked offset, seg *segment) {
	if acked < s.acked {
		return
	}
	if s.limit = acked + offset(seg.window); !seg.has(syn) {
		s.limit = acked + offset(seg.window)<<s.shift
	}
	arrived, sample := 0, time.Duration(-1)
	arrive := func(p *packet) {
		if p.state == hasArrived {
			return
		}
		rtt := now - p.sentAt
		if !p.resent {
			sample = rtt
		}
		if p.nth > s.newest && (!p.resent || rtt >= s.minRTT) {
			s.newest, s.newestRTT = p.nth, rtt
		}
		arrived++
		s.set(p, hasArrived)
	}
	for s.flight.Len() > 0 && s.at(0).to <= acked {
		arrive(s.at(0))
		s.flight.Drop(1)
	}
	for _, block := range seg.blocks {
		from, to := unwrap(block[0], s.first, acked), unwrap(block[1], s.first, acked)
		for i := sort.Search(s.flight.Len(), func(i int) bool { return s.at(i).from >= from }); i < s.flight.Len() && s.at(i).to <= to; i++ {
			arrive(s.at(i))
		}
	}
	if sample >= 0 {
		s.measure(sample)
	}
	if acked > s.acked {
		if s.acked <= s.window.filledTo && (acked >= s.recovering || s.window.slowStart()) {
			s.window.grow(now, arrived, s.srtt)
		}
		s.finished = acked > s.end()
		s.buffer.Drop(min(int(acked-s.start()), s.buffer.Len()))
		s.acked, s.waitingSince, s.backoff, s.linear, s.probed = acked, now, 0, 0, false
	}
	if s.wanted {
		s.size, s.wanted = min(max(s.size, s.busiest*bufferPerPacket), maxSendBuffer), false
	}
	s.findLosses(now)
}

func (s *sender) measure(rtt time.Duration) {
	if s.srtt == 0 {
		s.srtt, s.rttVar, s.minRTT = max(rtt, 1), rtt/2, rtt
		return
	}
	s.rttVar += ((s.srtt - rtt).Abs() - s.rttVar) / 4
	s.srtt, s.minRTT = max(s.srtt+(rtt-s.srtt)/8, 1), min(s.minRTT, rtt)
}

// findLosses is RACK (RFC 8985): a packet is lost once a later one has arrived, and a little more time has passed.
func (s *sender) findLosses(now time.Duration) {
	s.suspectAt = 0
	for i := range s.flight.Len() {
		p := s.at(i)
		due := p.sentAt + s.newestRTT + s.minRTT/4
		switch {
		case p.nth > s.newest && !p.resent:
			return // and so are all after it
		case p.state != isInPipe || p.nth > s.newest:
		case now < due:
			s.suspectAt = max(s.suspectAt, due)
		default:
			s.set(p, isLost)
			if s.acked >= s.recovering {
				s.recovering, s.mayForce = s.next, true
				s.window.lose()
			}
		}
	}
}

func (s *sender) rto() time.Duration {
	rto := firstRTO
	if s.srtt > 0 {
		rto = s.srtt + max(4*s.rttVar, minRTO)
	}
	return min(rto<<min(s.backoff-s.linear, maxRetries), maxRTO)
}

// mayProbe says that the last packet is sent again before a timeout, in case the losses were at the tail.
func (s *sender) mayProbe() bool {
	return s.flight.Len() > 0 && s.srtt > 0 && !s.probed && s.acked >= s.recovering && s.last().state == isInPipe
}

// deadline says when to call expire, if there is anything to wait for.
func (s *sender) deadline() (at time.Duration, armed bool) {
	switch {
	case s.suspectAt > 0:
		return s.suspectAt, true
	case s.mayProbe():
		wait := 2*s.srtt + 2*time.Millisecond
		if s.flight.Len() == 1 { // whose acknowledgement may be delayed
			wait += minRTO
		}
		return min(max(s.waitingSince, s.last().sentAt)+wait, s.waitingSince+s.rto()), true
	}
	return s.waitingSince + s.rto(), s.flight.Len() > 0 || s.next < s.end()
}

// expire may give a packet to send, whatever the window is.
func (s *sender) expire(now time.Duration, dialled bool) (probe *packet) {
	if s.suspectAt > 0 {
		s.findLosses(now)
		return nil
	}
	s.waitingSince = now
	if s.mayProbe() {
		s.probed = true
		return s.launch(now, s.last())
	}
	if s.backoff++; s.backoff == 1 {
		s.stuckSince = now
	}
	if s.acked == 0 && dialled {
		s.linear = min(s.backoff, linearSynRetries)
	}
	if s.flight.Len() == 0 {
		return nil
	}
	for i := range s.flight.Len() {
		if p := s.at(i); p.state == isInPipe {
			s.set(p, isLost)
		}
	}
	if s.acked > 0 {
		s.window.timeOut(s.acked >= s.recovering)
		s.recovering = s.next
	}
	return nil
}
