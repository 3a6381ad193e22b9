package rig

import (
	"fmt"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/script"
)

// Step is the longest time between two looks at the peers.
const Step = 50 * time.Millisecond

// Wait lets time pass.
func (l *Lab) Wait(d time.Duration) error {
	if l.looking {
		return errOnlyLook
	}
	backend := l.Network.Backend()
	for _, p := range l.peers {
		p.hasRun = true
	}
	for end := l.Now() + d; ; {
		// The checks keep to their own times, so how a script divides its waits changes nothing.
		stop := min(end, l.checkAt)
		backend.RunUntil(stop)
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

func (l *Lab) check(now time.Duration) {
	l.checkAt = l.Now().Truncate(Step) + Step // on the wall clock, checks that were missed are not made up
	l.game.Check(now)
	l.checkInvariants()
	for _, p := range l.peers {
		p.sample(now)
	}
}

// Until asks done after each Step, for d at most, and reports whether it came true.
// A crash ends it with that error, except while a journal is written, which must reach its end.
func (l *Lab) Until(d time.Duration, done func() (bool, error)) (bool, error) {
	for end := l.Now() + d; ; {
		if err := l.Wait(max(min(Step, end-l.Now()), 0)); err != nil {
			return false, err
		}
		ok, err := done()
		if !ok && err == nil && l.Journal == nil {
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

var waitCalls = labCalls{
	{
		Name: "wait", Doc: "Lets time pass.", Params: params{req("duration", script.Duration, "")},
		Do: func(l *Lab, c *script.Call) (any, error) { return nil, l.Wait(c.Arg("duration").Duration()) },
	},
	{
		Name: "wait_until", Doc: "Asks a function every 50 ms until it returns something true, and fails when the time has passed or a peer has crashed.",
		Params:  params{req("fn", script.Function, ""), req("duration", script.Duration, ""), opt("what", script.String, "What is waited for, for the failure's message.")},
		Returns: returns(script.Any, "What the function returned."),
		Do: func(l *Lab, c *script.Call) (any, error) {
			var answer script.Value
			done, err := l.Until(c.Arg("duration").Duration(), func() (ok bool, err error) {
				answer, err = c.Invoke(c.Arg("fn"))
				l.Where = c.Where()
				return answer.Bool(), err
			})
			if err == nil && !done {
				err = fmt.Errorf("waited %v in vain for %s", c.Arg("duration").Duration(), script.Or(c.Arg("what"), "the function to return true"))
			}
			return answer, err
		},
	},
	{
		Name: "now", Doc: "The virtual time.", Returns: returns(script.Number, "In seconds."),
		Do: func(l *Lab, _ *script.Call) (any, error) { return l.Now().Seconds(), nil },
	},
	{
		Name: "seed", Doc: "The run's seed.", Returns: returns(script.Number, ""),
		Do: func(l *Lab, _ *script.Call) (any, error) { return l.Seed, nil },
	},
	{
		Name: "tick", Doc: "How far the game has got. With tanks it is the host's tick; while nobody hosts, the last that a host had; and before the match, 0.", Returns: returns(script.Integer, ""),
		Do: func(l *Lab, _ *script.Call) (any, error) { return l.game.Tick(), nil },
	},
}
