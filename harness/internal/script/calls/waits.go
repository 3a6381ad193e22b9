package calls

import (
	"fmt"
	"strconv"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var waitCalls = labCalls{
	{
		Name: "wait", Doc: "Lets time pass.", Params: params{req("duration", script.Duration, "")},
		Do: func(l *Session, c *script.Call) (any, error) { return nil, l.Wait(c.Arg("duration").Duration()) },
	},
	{
		Name: "wait_until", Doc: "Asks a function every 50 ms until it returns something true, and fails when the time has passed or a peer has crashed.",
		Params:  params{req("fn", script.Function, ""), req("duration", script.Duration, ""), opt("what", script.String, "What is waited for, for the failure's message.")},
		Returns: returns(script.Any, "What the function returned."),
		Do: func(l *Session, c *script.Call) (any, error) {
			var answer script.Value
			done, err := l.Until(c.Arg("duration").Duration(), func() (ok bool, err error) {
				answer, err = c.Invoke(c.Arg("fn"))
				l.Where = rig.Place(c.Where())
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
		Do: func(l *Session, _ *script.Call) (any, error) { return l.Now().Seconds(), nil },
	},
	{
		Name: "seed", Doc: "The run's seed.", Returns: returns(script.Number, ""),
		Do: func(l *Session, _ *script.Call) (any, error) { return l.Seed, nil },
	},
	{
		Name: "tick", Doc: "How far the game has got. With tanks it is the host's tick; while nobody hosts, the last that a host had; and before the match, 0.", Returns: returns(script.Integer, ""),
		Do: func(l *Session, _ *script.Call) (any, error) { return l.Game.Tick(), nil },
	},
}

var fixSeedCall = script.Method[*Session]{
	Name: "fix_seed", Doc: "Runs this test under the given seed, in place of the run's. Call it first. A hunt runs such a test once, as it is written. Scripts from `--shrink` begin with it.",
	Params: params{req("seed", script.OneOf(script.IntegerFrom(0), script.String), "Give a very large seed as a string of digits.")},
	Do: func(l *Session, c *script.Call) (any, error) {
		seed, err := strconv.ParseUint(c.Arg("seed").Text(), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("a seed is a whole number from 0 to 2^64 - 1, not %q", c.Arg("seed").String())
		}
		l.Hunt, l.chaos.hasFixedSeed = result.HuntRun{}, true
		return nil, l.FixSeed(seed)
	},
}

var pauseCall = script.Method[*Session]{
	Name: "pause", Doc: "Under `--debug`, stops at a Lua prompt that has the test's locals. Otherwise it does nothing.",
	Do: func(l *Session, c *script.Call) (any, error) {
		c.Pause(fmt.Sprintf("%v: paused at %v", c.Where(), l.Now().Round(time.Millisecond)))
		return nil, nil
	},
}
