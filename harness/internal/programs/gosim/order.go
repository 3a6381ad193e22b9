//go:build linux

package gosim

import (
	"math/rand/v2"
	"time"
)

// timerSlack is how late Linux may wake a process, by default.
const timerSlack = 50 * time.Microsecond

// An order draws, from a process's seed, how it falls in among the others.
type order struct {
	dice *rand.Rand
	// givesWay counts the times that it has yet to let others go first, and one more. It is 0 between turns.
	givesWay int
}

func newOrder(seed [32]byte) order {
	return order{dice: rand.New(rand.NewPCG(le.Uint64(seed[16:]), 0))}
}

// withSlack rounds a timer up, so that those of several peers which are nanoseconds apart become a tie.
func withSlack(t time.Duration) time.Duration { return (t + timerSlack - 1).Truncate(timerSlack) }

// yields puts off a turn until after what else is due at this instant, a random number of times. Otherwise
// the same peer would win every tie. First turns keep their order, so that a server starts before its clients.
func (p *Process) yields() bool {
	const most = 16
	now, o := p.Network.Now(), &p.order
	if next, any := p.Network.Next(); !p.started || !any || next > now {
		o.givesWay = 0
		return false
	}
	if o.givesWay == 0 {
		o.givesWay = 1 + o.dice.IntN(most)
	}
	if o.givesWay--; o.givesWay > 0 {
		p.timer.Reset(now)
	}
	return o.givesWay > 0
}
