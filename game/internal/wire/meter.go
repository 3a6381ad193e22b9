package wire

import (
	"math"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
)

// stampUnit is the step of the clocks in a Stamp. They wrap after five days,
// which does no harm: only differences are used.
const stampUnit = 100 * time.Microsecond

const nothingHeld = -1

// A Stamp lets each side time the round trip: it has the sender's clock, and
// the receiver's own clock handed back with how long it was held.
type Stamp struct{ sent, echo, held int32 }

// Walk walks the stamp's fields.
func (s *Stamp) Walk(w *field.Walker) {
	field.Int(w, "sent", &s.sent)
	field.Int(w, "echo", &s.echo)
	field.Range(w, "held", &s.held, nothingHeld, math.MaxInt32)
}

// echoed gives how long ago we sent the datagram that the stamp answers, and how much of that the other side held it.
func (s Stamp) echoed(now time.Duration) (age, held time.Duration, ok bool) {
	age = time.Duration(int32(now/stampUnit)-s.echo) * stampUnit
	return age, time.Duration(s.held) * stampUnit, s.held != nothingHeld && age >= 0
}

// A Meter measures one path from its stamps: the round trip, and how long it
// is since the path last worked both ways.
type Meter struct {
	heard   bool
	theirs  int32
	heardAt time.Duration
	// reached is when we sent the latest datagram that is known to have arrived.
	reached time.Duration

	samples      [15]time.Duration
	count        int
	sorted       bool
	median, most time.Duration
	// base is the round trip with no queue on the way.
	base time.Duration
}

// NewMeter starts to measure a path, whose silence counts from now.
func NewMeter(now time.Duration) Meter { return Meter{reached: now} }

// Stamp makes the stamp for a datagram that leaves now.
func (m *Meter) Stamp(now time.Duration) Stamp {
	s := Stamp{sent: int32(now / stampUnit), held: nothingHeld}
	if m.heard {
		s.echo, s.held = m.theirs, int32(min((now-m.heardAt)/stampUnit, math.MaxInt32))
	}
	return s
}

// Hear takes the stamp of a datagram that came now, and reports whether that
// datagram is the newest so far.
func (m *Meter) Hear(now time.Duration, s Stamp) (newest bool) {
	if newest = !m.heard || s.sent-m.theirs >= 0; newest {
		m.heard, m.theirs, m.heardAt = true, s.sent, now
	}
	age, held, ok := s.echoed(now)
	if !ok {
		return newest
	}
	trip := max(age-held, 0)
	if m.count == 0 || trip < m.base {
		m.base = trip
	}
	m.reached = max(m.reached, now-age)
	m.samples[m.count%len(m.samples)] = trip
	m.count++
	m.sorted = false
	return newest
}

// Measured reports whether a round trip has been seen.
func (m *Meter) Measured() bool { return m.count > 0 }

// RTT is the median of the latest round trips, so one stall does not move it.
func (m *Meter) RTT() time.Duration {
	if !m.sorted && m.count > 0 {
		copied := m.samples
		latest := copied[:min(m.count, len(copied))]
		slices.Sort(latest)
		m.median, m.most, m.sorted = latest[len(latest)/2], latest[len(latest)*4/5], true
	}
	return m.median
}

// Queue is how long datagrams now wait on the way. It goes by the least of three round trips, so that jitter does not count.
func (m *Meter) Queue() time.Duration {
	if m.count == 0 {
		return 0
	}
	least := time.Duration(math.MaxInt64)
	for i := max(m.count-3, 0); i < m.count; i++ {
		least = min(least, m.samples[i%len(m.samples)])
	}
	return max(least-m.base, 0)
}

// Rebase takes the present round trip for one with no queue, as when the path has grown longer.
func (m *Meter) Rebase() { m.base += m.Queue() }

// Base is the round trip with no queue on the way.
func (m *Meter) Base() time.Duration { return m.base }

// RaiseBase takes the other end's word that the path has grown longer.
func (m *Meter) RaiseBase(base time.Duration) { m.base = max(m.base, base) }

// Silent reports whether the path has not worked both ways for longer than
// limit. A slow path is allowed its round trip on top, up to that of a relay
// between the slowest links.
func (m *Meter) Silent(now, limit time.Duration) bool {
	silence := now - m.reached
	return silence > limit && silence > limit+min(m.RTT(), 5*time.Second)
}

// patience is how long to wait for an acknowledgement before sending again.
func (m *Meter) patience() time.Duration {
	const first = 120 * time.Millisecond
	m.RTT()
	return min(max(first, m.most+m.most/8+30*time.Millisecond), 4*time.Second)
}
