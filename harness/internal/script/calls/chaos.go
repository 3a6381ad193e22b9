package calls

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

const (
	defaultDuration = time.Minute
	defaultWithin   = 90 * time.Second
	// afterwards is how long a game goes on after the mending, if nothing says when it has recovered.
	afterwards = 5 * time.Second

	stillRaises = "recovered still raises "
)

var chaosCalls = labCalls{
	{
		Name: "chaos",
		Doc: "Gives every peer seeded faults for a time. Then it mends them, restarts the dead, and requires that the game recovers; for tanks that is `lab:converge`. " +
			"A `stale_view` on a tank that it has stalled is allowed. Any other finding ends it at once.",
		Params: script.Fields{opt("options", script.Record("ChaosOptions", "The options of `lab:chaos`.",
			opt("duration", script.Duration, "Default: 1m."),
			opt("faults", script.ListOf(script.Enum("links", "cuts", "rebinds", "kills", "freezes", "input")), "Only these. Default: all that apply, which for tanks adds stalls, deaths and clock drift."),
			opt("keys", script.ListOf(script.String), "What `\"input\"` may press. Default: the tank game's keys; for a program, the arrows, WASD and space."),
			opt("recovered", script.Function, "Must return true after the mending. Until then it may raise errors. Without it, programs go on for 5 s."),
			opt("within", script.Duration, "The time that `recovered` has. Default: 90s."),
		), "")},
		Do: func(l *Session, c *script.Call) (any, error) { return nil, l.runChaos(c) },
	},
	{
		Name: "fix_hunt", Doc: "Makes this test a run of a hunt, as `--hunt-run` does. Call it before the first peer. Shrunk scripts use it.",
		Params: script.Fields{script.Req("run", script.String, "Such as `\"wild:20s\"`.")},
		Do: func(l *Session, c *script.Call) (_ any, err error) {
			if len(l.Peers()) > 0 {
				return nil, errors.New("the run must be fixed before the first peer")
			}
			l.Hunt, err = result.ParseHuntRun(c.Arg("run").String())
			return nil, err
		},
	},
	{
		Name: "fix_chaos", Doc: "Has a later `lab:chaos` run a function in place of its own faults and their mending. Scripts from `--shrink` use it.",
		Params: script.Fields{script.Req("nth", script.IntegerFrom(1), "Which of the test's calls."), script.Req("fn", script.Function, "It is given the peers, by name.")},
		Do: func(l *Session, c *script.Call) (any, error) {
			if l.chaos.fixed == nil {
				l.chaos.fixed = map[int]script.Value{}
			}
			l.chaos.fixed[c.Arg("nth").Int()-1] = c.Arg("fn")
			return nil, nil
		},
	},
}

// A history has a test's calls of lab:chaos.
type history struct {
	calls int
	// The latest call's plan, when it began, and how it ended.
	plan  hunt.Plan
	began time.Duration
	err   error
	// These take the place of a call's own faults, by its number: in a shrink, and from lab:fix_chaos.
	instead map[int]hunt.Plan
	fixed   map[int]script.Value
	// faults, if set, is given what the plans of instead do.
	faults *hunt.Journal
}

func (l *Session) runChaos(c *script.Call) error {
	if l.game == nil {
		return hunt.ErrNoPeers
	}
	options := c.Arg("options")
	profile, err := l.game.Chaos()
	if err == nil {
		err = l.narrow(&profile, options)
	}
	if err != nil {
		return err
	}
	duration := script.Or(options.Get("duration"), defaultDuration)
	if duration > result.MaxChaos {
		return fmt.Errorf("chaos may last %v at most", result.MaxChaos)
	}
	if l.Hunt.On() {
		duration = l.Hunt.Length.Duration()
	}
	h, s := &l.chaos, &hunt.Storm{Lab: l.Lab, Profile: profile, Journal: l.journal}
	plan, replaced := h.instead[h.calls]
	fixed, isFixed := h.fixed[h.calls]
	defer func() { l.Recorder.AddChaos(result.Chaos{Faults: s.Given}) }()
	switch {
	case replaced:
	case l.Hunt.Kind == result.Calm:
		plan = hunt.Plan{Duration: duration}
	default:
		plan = hunt.NewPlan(l.Seed, h.calls, duration, len(l.Peers()), profile)
	}
	h.calls, h.plan, h.began = h.calls+1, plan, l.Now()
	switch {
	case isFixed:
		peers := map[string]*rig.Peer{}
		for _, p := range l.Peers() {
			peers[p.Name] = p
		}
		_, h.err = c.Invoke(fixed, peers)
	case replaced && h.faults != nil:
		s.Journal, h.faults.At, l.KeepGoing = h.faults, l.Now(), true
		h.err = s.Run(plan)
		s.Journal, l.KeepGoing = nil, false
		h.faults.CatchUp(l.Now())
	default:
		h.err = s.Run(plan)
	}
	if h.err == nil {
		h.err = l.recover(s, c)
	}
	return h.err
}

// narrow applies the options faults and keys.
func (l *Session) narrow(p *hunt.Profile, options script.Value) error {
	if keys := options.Get("keys"); !keys.IsNil() {
		p.Keys = script.Each(keys.List(), script.Value.String)
	}
	for _, peer := range l.Peers() {
		controls, down := peer.Controls()
		for i := 0; down == nil && i < len(p.Keys); i++ {
			if _, err := controls.ParseKey(p.Keys[i]); err != nil {
				return err
			}
		}
	}
	if options.Get("faults").IsNil() {
		return nil
	}
	return p.Only(script.Each(options.Get("faults").List(), script.Value.String))
}

// recover requires that the game is well again. A finding is told of first, since it is the likelier cause.
func (l *Session) recover(s *hunt.Storm, c *script.Call) (err error) {
	fn, within := c.Arg("options").Get("recovered"), script.Or(c.Arg("options").Get("within"), defaultWithin)
	if s.Profile.Recover != nil {
		err = s.Profile.Recover(s)
	} else if fn.IsNil() {
		err = l.Wait(afterwards)
	}
	if err == nil && !fn.IsNil() {
		l.NeedsScript = true
		var why string
		var done bool
		done, err = l.Until(within, func() (bool, error) {
			answer, raised := c.Invoke(fn)
			l.Where, why = rig.Place(c.Where()), "recovered has not returned true"
			if raised != nil {
				why = stillRaises + strings.TrimSpace(raised.Error())
			}
			return answer.Bool(), l.Findings.Verdict()
		})
		if err == nil && !done {
			err = &rig.Stuck{What: "the game has not recovered from chaos", After: within, Outstanding: []string{why}}
		}
	}
	return cmp.Or(l.Findings.Verdict(), err)
}
