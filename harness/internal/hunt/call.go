package hunt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

const (
	defaultDuration = time.Minute
	maxDuration     = 24 * time.Hour
	defaultWithin   = 90 * time.Second
	// afterwards is how long a game goes on after the mending, if nothing says when it has recovered.
	afterwards = 5 * time.Second

	stillRaises = "recovered still raises "
)

// A Subject is a [rig.Game] that chaos can be given to.
type Subject interface {
	// Chaos says how, or why not now.
	Chaos() (Profile, error)
}

var opt = script.Opt

// Plugin has lab:chaos.
var Plugin = rig.Plugin{LabCalls: []script.Method[*rig.Lab]{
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
		Do: func(l *rig.Lab, c *script.Call) (any, error) { return nil, call(l, c) },
	},
	{
		Name: "fix_chaos", Doc: "Has a later `lab:chaos` run a function in place of its own faults and their mending. Scripts from `--shrink` use it.",
		Params: script.Fields{script.Req("nth", script.IntegerFrom(1), "Which of the test's calls."), script.Req("fn", script.Function, "It is given the peers, by name.")},
		Do: func(l *rig.Lab, c *script.Call) (any, error) {
			historyOf(l).fixed[c.Arg("nth").Int()-1] = c.Arg("fn")
			return nil, nil
		},
	},
}}

func call(l *rig.Lab, c *script.Call) error {
	subject, ok := l.Game().(Subject)
	if !ok {
		return errNoPeers
	}
	options := c.Arg("options")
	profile, err := subject.Chaos()
	if err == nil {
		err = profile.narrow(l, options)
	}
	if err != nil {
		return err
	}
	duration := script.Or(options.Get("duration"), defaultDuration)
	if duration > maxDuration {
		return fmt.Errorf("chaos may last %v at most", maxDuration)
	}
	h, s := historyOf(l), &Storm{Lab: l, call: c, profile: profile}
	plan, replaced := h.instead[h.calls]
	fixed, isFixed := h.fixed[h.calls]
	if !replaced {
		plan = NewPlan(l.Seed, h.calls, duration, len(l.Peers()), profile)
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
		h.err = l.Journaling(h.faults, func() error { return s.run(plan) })
	default:
		h.err = s.run(plan)
	}
	if h.err == nil {
		h.err = s.recover(options)
	}
	return h.err
}

// narrow applies the options faults and keys.
func (p *Profile) narrow(l *rig.Lab, options script.Value) error {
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
	p.Everyone = nil
	wanted := script.Each(options.Get("faults").List(), script.Value.String)
	p.Kinds = slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool { return k == nil || !slices.Contains(wanted, k.Group) })
	for _, group := range wanted {
		if !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.Group == group }) {
			return fmt.Errorf("these peers cannot be given the faults %q", group)
		}
	}
	if len(wanted) == 0 {
		return errors.New("faults names none; leave it out for all that apply")
	}
	return nil
}

// recover requires that the game is well again. A finding is told of first, since it is the likelier cause.
func (s *Storm) recover(options script.Value) (err error) {
	fn, within := options.Get("recovered"), script.Or(options.Get("within"), defaultWithin)
	if s.profile.Recover != nil {
		err = s.profile.Recover(s)
	} else if fn.IsNil() {
		err = s.Lab.Wait(afterwards)
	}
	if err == nil && !fn.IsNil() {
		s.Lab.NeedsScript = true
		var why string
		var done bool
		done, err = s.Lab.Until(within, func() (bool, error) {
			answer, raised := s.call.Invoke(fn)
			s.Lab.Where, why = s.call.Where(), "recovered has not returned true"
			if raised != nil {
				why = stillRaises + strings.TrimSpace(raised.Error())
			}
			return answer.Bool(), s.Lab.Findings.Verdict()
		})
		if err == nil && !done {
			err = &rig.Stuck{What: "the game has not recovered from chaos", After: within, Outstanding: []string{why}}
		}
	}
	return cmp.Or(s.Lab.Findings.Verdict(), err)
}
