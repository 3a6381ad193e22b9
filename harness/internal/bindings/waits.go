package bindings

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
)

// maxTick is far past the longest match.
const maxTick = 1 << 30

var waitMethods = labMethods{
	{
		Name: "wait", Doc: "Lets time pass.", Params: params{req("duration", script.Duration, "")},
		Do: func(s *session, c *script.Call) (any, error) { return nil, s.lab.Wait(c.Arg("duration").Duration()) },
	},
	{
		Name: "wait_ticks", Doc: "Lets the time of that many ticks pass. There are 20 to a second.", Params: params{req("n", script.IntegerIn(0, maxTick), "")},
		Do: func(s *session, c *script.Call) (any, error) {
			if s.env.Real {
				return nil, s.waitRealTicks(game.Tick(c.Arg("n").Int()))
			}
			return nil, s.lab.Wait(time.Duration(c.Arg("n").Int()) * game.TickTime)
		},
	},
	{
		Name: "at_tick", Doc: "Waits until the host has made that tick. An order that the host's own player gives then applies at the next.",
		Params: params{req("tick", script.IntegerIn(0, maxTick), "")},
		Do: func(s *session, c *script.Call) (any, error) {
			if s.env.Real {
				return nil, s.atRealTick(game.Tick(c.Arg("tick").Int()))
			}
			return nil, s.lab.AtTick(game.Tick(c.Arg("tick").Int()))
		},
	},
	{
		Name: "wait_until", Doc: "Asks a function after each tick until it returns something true, and fails when the time has passed.",
		Params:  params{req("fn", script.Function, ""), req("duration", script.Duration, ""), opt("what", script.String, "What is waited for, for the failure's message.")},
		Returns: returns(script.Any, "What the function returned."),
		Do: func(s *session, c *script.Call) (any, error) {
			var answer script.Value
			done, err := s.lab.Until(c.Arg("duration").Duration(), func() (ok bool, err error) {
				answer, err = c.Invoke(c.Arg("fn"))
				s.lab.Where = c.Where()
				return answer.Bool(), err
			})
			if err == nil && !done {
				err = fmt.Errorf("waited %v in vain for %s", c.Arg("duration").Duration(), script.Or(c.Arg("what"), "the function to return true"))
			}
			return answer, err
		},
	},
	{
		Name: "settle", Doc: "Waits until all orders and staging so far are applied, and every peer in touch has seen the result. It does not wait for a peer that is frozen, or between hosts. It fails after 30 s.",
		Do: func(s *session, _ *script.Call) (any, error) { return nil, s.lab.Settle() },
	},
	{
		Name: "now", Doc: "The virtual time.", Returns: returns(script.Number, "In seconds."),
		Do: func(s *session, _ *script.Call) (any, error) { return s.lab.Now().Seconds(), nil },
	},
	{
		Name: "tick", Doc: "The host's tick. While nobody hosts it is the last that a host had, and before the match 0.", Returns: returns(script.Integer, ""),
		Do: func(s *session, _ *script.Call) (any, error) { return s.lab.Tick(), nil },
	},
	{
		Name: "seed", Doc: "The run's seed.", Returns: returns(script.Number, ""),
		Do: func(s *session, _ *script.Call) (any, error) { return s.lab.Seed(), nil },
	},
}
