//go:build linux

package kernel

import (
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// PowerOff calls stop, which must close every socket, while nothing can leave the machine. Then it forgets every connection.
func (k *Kernel) PowerOff(stop func()) {
	k.host.SetPower(false)
	stop()
	k.tcp.Forget()
}

// PowerOn has the machine answer again: with a reset, for a connection that it has forgotten.
func (k *Kernel) PowerOn() { k.host.SetPower(true) }

// pacing is how TCP's data from other machines gets to its readers, when that is not as soon as it arrives.
type pacing struct {
	splitUntil, deafUntil time.Duration
	dice                  *rand.Rand
}

// SplitTCP has data come in pieces that end at any byte, for a time.
func (k *Kernel) SplitTCP(d time.Duration) {
	k.splitUntil, k.dice = max(k.splitUntil, k.network.Now()+d), rand.New(rand.NewPCG(k.seed, uint64(k.network.Now())))
}

// StopReading has no more data come, for a time. It fills the receive buffer meanwhile.
func (k *Kernel) StopReading(d time.Duration) { k.deafUntil = max(k.deafUntil, k.network.Now()+d) }

// IsDeaf reports whether StopReading still lasts.
func (k *Kernel) IsDeaf() bool { return k.network.Now() < k.deafUntil }

// longestPause is in milliseconds.
const longestPause = 250

// isSettled reports whether every gate is open for good.
func (p *pacing) isSettled(now time.Duration) bool {
	until := max(p.splitUntil, p.deafUntil)
	return until == 0 || now > until+longestPause*time.Millisecond
}

// A gate keeps some of a stream's data from its reader.
type gate struct {
	opensAt time.Duration
	timer   *netsim.Timer
}

// visible gives how many bytes the reader may see now. It never takes any back, so a [Forecast] holds.
func (s *stream) visible() int {
	all, now := len(s.conn.Unread()), s.network.Now()
	if now >= max(s.splitUntil, s.deafUntil) || all == s.unread || s.isLoop || s.conn.Done() {
		return all
	}
	g, shown := &s.gate, s.unread
	if now >= max(g.opensAt, s.deafUntil) {
		shown += s.piece(all - shown)
		g.opensAt = now + s.pause()
	}
	if g.timer == nil {
		g.timer = s.network.NewTimer(func() {
			if s.conn != nil {
				s.update()
			}
		})
	}
	if shown < all {
		g.timer.Reset(max(g.opensAt, s.deafUntil))
	}
	return shown
}

// piece is often all that waits, so that a stream keeps its speed. Other cuts favour the ends, where headers and delimiters are.
func (p *pacing) piece(waiting int) int {
	const near = 8
	switch p.dice.IntN(8) {
	case 0, 1:
		return 1 + p.dice.IntN(min(waiting, near))
	case 2:
		return waiting - p.dice.IntN(min(waiting, near))
	case 3, 4:
		return 1 + p.dice.IntN(waiting)
	}
	return waiting
}

// pause is mostly just long enough for a read. Now and then it outlasts a tick, as a segment that is sent again does, so that messages join.
func (p *pacing) pause() time.Duration {
	if p.dice.IntN(10) == 0 {
		return time.Duration(1+p.dice.IntN(longestPause)) * time.Millisecond
	}
	return time.Duration(100+p.dice.IntN(900)) * time.Microsecond
}
