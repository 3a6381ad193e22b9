//go:build linux

package virtual

import (
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// TimerSlack is how late Linux may wake a process, by default.
const TimerSlack = 50 * time.Microsecond

// WithSlack rounds a timer up, so that those of several peers which are nanoseconds apart become a tie.
func WithSlack(t time.Duration) time.Duration { return (t + TimerSlack - 1).Truncate(TimerSlack) }

// WakeUp is the least time between two turns. Without it, two programs that
// answer each other over a perfect link would stop the clock.
const WakeUp = 50 * time.Microsecond

// Turns give a program its turns, in each of which it runs until it is at rest.
type Turns struct {
	network       *netsim.Network
	timer         *netsim.Timer
	due, earliest time.Duration // of the next turn; due is -1 if none is
	thawAt        time.Duration
	started, over bool
	dice          *rand.Rand
	// givesWay counts the times that it has yet to let others go first, and one more. It is 0 between turns.
	givesWay int
}

// NewTurns draws from a seed how the program falls in among the others.
func NewTurns(network *netsim.Network, seed Seed, turn func()) *Turns {
	t := &Turns{network: network, due: -1, dice: rand.New(rand.NewPCG(binary.LittleEndian.Uint64(seed[16:]), 0))}
	t.timer = network.NewTimer(func() {
		if !t.yields() {
			StayHome()
			t.started, t.due, t.earliest = true, -1, network.Now()+WakeUp
			turn()
		}
	})
	return t
}

// yields puts off a turn until after what else is due at this instant, a random number of times. Otherwise
// the same peer would win every tie. First turns keep their order, so that a server starts before its clients.
func (t *Turns) yields() bool {
	const most = 16
	now := t.network.Now()
	if next, any := t.network.Next(); !t.started || !any || next > now {
		t.givesWay = 0
		return false
	}
	if t.givesWay == 0 {
		t.givesWay = 1 + t.dice.IntN(most)
	}
	if t.givesWay--; t.givesWay > 0 {
		t.timer.Reset(now)
	}
	return t.givesWay > 0
}

// Wake asks for a turn as soon as may be.
func (t *Turns) Wake() { t.WakeAt(t.network.Now()) }

// WakeAt asks for a turn at that time, if there is none before.
func (t *Turns) WakeAt(at time.Duration) {
	at = max(at, t.earliest, t.thawAt)
	if !t.over && (t.due < 0 || at < t.due) {
		t.due = at
		t.timer.Reset(at)
	}
}

// Earliest is the first time at which it can have another turn.
func (t *Turns) Earliest() time.Duration { return t.earliest }

// Due gives the time of its next turn, if it has asked for one.
func (t *Turns) Due() (at time.Duration, is bool) { return t.due, t.due >= 0 }

// Freeze gives it no turn for a time.
func (t *Turns) Freeze(d time.Duration) {
	t.thawAt, t.due = max(t.thawAt, t.network.Now()+d), -1
	t.Wake()
}

// Frozen reports whether it stands still.
func (t *Turns) Frozen() bool { return t.network.Now() < t.thawAt }

// End gives it no more.
func (t *Turns) End() {
	t.over = true
	t.timer.Stop()
}
