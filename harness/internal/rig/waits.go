package rig

import (
	"fmt"
	"strings"
	"time"
)

// Step is the longest time between two looks at the peers.
const Step = 50 * time.Millisecond

// Wait lets time pass.
func (l *Lab) Wait(d time.Duration) error {
	if l.looking {
		return ErrOnlyLook
	}
	for _, p := range l.peers {
		p.hasRun = true
	}
	for end := l.Now() + d; ; {
		// The checks keep to their own times, so how a script divides its waits changes nothing.
		stop := min(end, l.checkAt)
		if l.horizon = end; len(l.invariants) > 0 || l.OnStep != nil {
			l.horizon = stop
		}
		l.Network.runUntil(stop)
		l.observe()
		if stop == l.checkAt {
			l.check(stop)
		}
		l.steps.timePassed()
		if l.OnStep != nil {
			l.OnStep()
		}
		if err := l.ctx.Err(); err != nil || stop == end {
			return err
		}
	}
}

// Horizon is a time before which nothing changes the network, or acts on or looks into a process that runs with no screen.
func (l *Lab) Horizon() time.Duration { return l.horizon }

func (l *Lab) check(now time.Duration) {
	l.checkAt = l.Now().Truncate(Step) + Step // on the wall clock, checks that were missed are not made up
	l.trailDeliveries()
	l.Game.Check(now)
	l.checkInvariants()
	for _, p := range l.peers {
		p.sample(now)
	}
}

// Until asks done after each Step, for d at most, and reports whether it came true.
// A crash ends it with that error, unless KeepGoing is set.
func (l *Lab) Until(d time.Duration, done func() (bool, error)) (bool, error) {
	for end := l.Now() + d; ; {
		if err := l.Wait(max(min(Step, end-l.Now()), 0)); err != nil {
			return false, err
		}
		ok, err := done()
		if !ok && err == nil && !l.KeepGoing {
			err = l.Crash()
		}
		if ok || err != nil || l.Now() >= end {
			return ok, err
		}
	}
}

// Await waits until nothing is outstanding. If d passes first, its error says
// what failed, and lists what was.
func (l *Lab) Await(d time.Duration, what string, outstanding func() []string) error {
	left := outstanding()
	if len(left) == 0 {
		return nil
	}
	done, err := l.Until(d, func() (bool, error) {
		left = outstanding()
		return len(left) == 0, nil
	})
	if done || err != nil {
		return err
	}
	return &Stuck{what, d, left}
}

// Stuck is the error of a wait that ran out.
type Stuck struct {
	What        string
	After       time.Duration
	Outstanding []string
}

func (s *Stuck) Error() string {
	return fmt.Sprintf("%s after %v:\n  %s", s.What, s.After, strings.Join(s.Outstanding, "\n  "))
}
