//go:build linux

package gosim

import (
	"math"
	"slices"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

const (
	// Fewer programs than leastCrowd cannot keep a second CPU awake, and to wake one costs more than it gains.
	leastCrowd = 16
	// A program in a crowd gets its forecast up to lead before its next turn.
	lead, sweepEvery = 8 * time.Millisecond, 2 * time.Millisecond
	never            = time.Duration(math.MaxInt64)
)

// A crowd is the programs on one network. If they are many, each takes its turns on any CPU while the lab is busy with the others.
type crowd struct {
	network *netsim.Network
	members []member
}

type member struct {
	*Process
	lookAt time.Duration
}

// crowds has several only while a test waits for a run of its own, such as a control.
var crowds = map[*netsim.Network]*crowd{}

func (p *Process) joinCrowd() {
	if p.crowd = crowds[p.Network]; p.crowd == nil {
		p.crowd = &crowd{network: p.Network}
		crowds[p.Network] = p.crowd
		p.PauseFor(p.crowd.sweep)
	}
	p.place, p.crowd.members = len(p.crowd.members), append(p.crowd.members, member{p, never})
}

func (p *Process) leaveCrowd() {
	c := p.crowd
	if c.members = slices.Delete(c.members, p.place, p.place+1); len(c.members) == 0 {
		delete(crowds, p.Network)
	}
	for i, m := range c.members {
		m.place = i
	}
}

// sweep sets off those whose turns are near.
func (c *crowd) sweep() (again time.Duration) {
	if len(c.members) < leastCrowd {
		return never
	}
	now := c.network.Now()
	for i := range c.members {
		if m := &c.members[i]; m.lookAt <= now {
			m.lookAt = m.setOff(now)
		}
	}
	next, _ := c.network.Next()
	return max(now+sweepEvery, next-lead)
}

// setOff lets a program at rest run ahead if its next turn is near, and otherwise says when to ask again. Each rest asks anew.
func (p *Process) setOff(now time.Duration) (again time.Duration) {
	hasNews := func(d *descriptor) bool { return !d.isDrained || d.isStale }
	if p.ahead.isOut || p.Frozen() || len(p.woken)+len(p.batch)+len(p.unsent) > 0 || slices.ContainsFunc(p.news, hasNews) || p.machineState() != p.told {
		return never
	}
	until := p.aheadUntil()
	next, isKnown := p.NextArrival(until)
	if due, is := p.Due(); is && due < next {
		next, isKnown = due, true
	}
	switch {
	case next > now+lead:
		return next - lead
	case !isKnown && next == until:
		return until
	case isKnown && next > now:
		if p.sendForecast(); p.ahead.isOut {
			p.cpu.Roam(p.pid)
			p.handOver()
		}
	}
	return never
}
