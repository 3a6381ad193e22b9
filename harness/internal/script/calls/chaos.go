package calls

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

const defaultDuration = time.Minute

var chaosCalls = labCalls{
	{
		Name: "chaos",
		Doc: "Gives every peer seeded faults for a time. Then it mends them, restarts the dead, and requires that the game recovers; for tanks that is `lab:converge`. " +
			"A `stale_view` on a tank that it has stalled is allowed. Any other finding ends it at once.",
		Params: script.Fields{opt("options", script.Record("ChaosOptions", "The options of `lab:chaos`.",
			opt("duration", script.Duration, "Default: 1m. A hunt picks its own."),
			opt("faults", script.ListOf(script.Enum("links", "cuts", "rebinds", "kills", "freezes", "input", "power", "saves", "clocks", "stutters", "streams", "frames")), "Only these. Default: all that apply, which for tanks adds stalls, deaths and clock drift."),
			opt("keys", script.ListOf(script.String), "What `\"input\"` may press. Default: the tank game's keys; for a program, the arrows, WASD and space."),
			opt("recovered", script.Function, "Must return true after the mending. Until then it may raise errors. Without it, programs must come back to the life that they had, or there is a finding `stuck`."),
			opt("rejoin", script.Function, "Is given a program's peer that has been started again in the recovery, to take it through its menu."),
			opt("spare", script.ListOf(PeerType), "Peers to leave alone, such as a database."),
			opt("within", script.Duration, "The time that the game has to recover. Default: 90s."),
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
	calls        int
	hasFixedSeed bool
	// The latest call's plan, when it began, and how it ended.
	plan  hunt.Plan
	storm *hunt.Storm
	began time.Duration
	err   error
	// These take the place of a call's own faults, by its number: in a shrink, and from lab:fix_chaos.
	instead map[int]hunt.Plan
	fixed   map[int]script.Value
	// faults, if set, is given what the plans of instead do.
	faults *hunt.Journal
	latest *Chaos // or nil
	// control is set in a run that is one. answers has what controls have shown, by their questions.
	control *control
	answers map[any]any
	// needsControl, if set, ends the test in place of a control.
	needsControl func()
}

func (l *Session) runChaos(c *script.Call) error {
	s, duration, err := l.newStorm(c.Arg("options"))
	if err != nil {
		return err
	}
	if s.Profile.LeadIn > 0 {
		if err := l.Wait(s.Profile.LeadIn); err != nil {
			return err
		}
	}
	h := &l.chaos
	plan, replaced := h.instead[h.calls]
	fixed, isFixed := h.fixed[h.calls]
	switch {
	case replaced:
	case l.Hunt.Kind == result.Calm || isFixed:
		plan = hunt.Plan{Duration: duration}
	case l.Hunt.Kind == result.Aged && slices.Contains(s.Profile.Lasting, hunt.LateRestart):
		plan = hunt.Plan{Duration: duration, Faults: []hunt.Fault{{Kind: hunt.LateRestart.Name}}}
	default:
		plan = hunt.NewPlan(l.Seed, h.calls, duration, len(l.Peers())-len(s.Spare), s.Profile)
	}
	h.calls, h.plan, h.storm, h.began = h.calls+1, plan, s, l.Now()
	chaos, links := l.newChaos(c, s), script.Each(l.Peers(), func(p *rig.Peer) netsim.Link { return p.Link })
	l.Findings.OnlyCrashes, h.latest = chaos.Flips, chaos
	defer func() { l.Recorder.AddChaos(result.Chaos{Faults: s.Given, FixedSeed: l.chaos.hasFixedSeed}) }()
	if minder, ok := l.game.(Minder); ok {
		s.Enough = minder.Suspects
		defer minder.Mind(chaos)()
	}
	switch {
	case isFixed && !replaced:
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
		h.err = l.recover(s, c, chaos)
	}
	for i, link := range links { // a hunt's conditions last until now
		if p := l.Peers()[i]; h.err == nil && s.Profile.Lasting != nil && p.Link != link {
			h.err = s.Do(rig.SetLink{Peer: p, Link: link})
		}
	}
	return h.err
}

// newStorm reads the options that choose the faults.
func (l *Session) newStorm(options script.Value) (_ *hunt.Storm, duration time.Duration, err error) {
	if l.game == nil {
		return nil, 0, hunt.ErrNoPeers
	}
	s := &hunt.Storm{Lab: l.Lab, Journal: l.journal}
	if s.Profile, err = l.game.Chaos(); err == nil {
		err = l.narrow(&s.Profile, options)
	}
	if l.Hunt.Kind == result.Corrupt {
		s.Profile.FlipBits()
	}
	for _, v := range options.Get("spare").List() {
		if p := PeerOf(v); !slices.Contains(s.Spare, p) {
			s.Spare = append(s.Spare, p)
		}
	}
	switch duration = script.Or(options.Get("duration"), defaultDuration); {
	case err != nil:
	case duration > result.MaxChaos:
		err = fmt.Errorf("chaos may last %v at most", result.MaxChaos)
	case len(s.Spare) > 0 && len(s.Spare) == len(l.Peers()):
		err = errors.New("spare names every peer, which leaves chaos nothing to do")
	case l.Hunt.On():
		duration = l.Hunt.Length.Duration()
	}
	return s, duration, err
}

func (l *Session) newChaos(c *script.Call, s *hunt.Storm) *Chaos {
	options := c.Arg("options")
	chaos := &Chaos{
		Peers:  slices.DeleteFunc(slices.Clone(l.Peers()), func(p *rig.Peer) bool { return slices.Contains(s.Spare, p) }),
		Within: script.Or(options.Get("within"), defaultWithin), HasRecovered: !options.Get("recovered").IsNil(),
		Flips: slices.Contains(s.Profile.Kinds, hunt.Flips), Restarts: slices.Contains(s.Profile.Kinds, hunt.Restart), session: l,
	}
	if fn := options.Get("rejoin"); !fn.IsNil() {
		chaos.Rejoin = func(p *rig.Peer) error {
			_, err := c.Invoke(fn, p)
			l.Where = rig.Place(c.Where())
			return err
		}
	}
	return chaos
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
