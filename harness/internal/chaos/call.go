package chaos

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

const (
	defaultDuration = time.Minute
	maxDuration     = 24 * time.Hour
	// shrinkFor is the wall time after which a shrink keeps its best so far.
	shrinkFor = 50 * time.Second
)

// A Subject is a [rig.Game] that chaos can be given to.
type Subject interface {
	// Chaos says how, or why not now.
	Chaos() (Profile, error)
}

// Plugin has lab:chaos.
var Plugin = rig.Plugin{LabCalls: []script.Method[*rig.Lab]{{
	Name: "chaos",
	Doc: "Gives seeded faults of every kind for a time, the host included. Then it mends them, restarts the dead, and does `lab:converge`. " +
		"A `stale_view` on a peer that it has stalled is allowed. Any other finding ends it at once.",
	Params: script.Fields{script.Opt("options", script.Record("ChaosOptions", "The options of `lab:chaos`.", script.Opt("duration", script.Duration, "Default: 1m.")), "")},
	Do:     func(l *rig.Lab, c *script.Call) (any, error) { return nil, call(l, c) },
}}}

func call(l *rig.Lab, c *script.Call) error {
	subject, ok := l.Game().(Subject)
	if !ok {
		return errNoPeers
	}
	profile, err := subject.Chaos()
	if err != nil {
		return err
	}
	duration := script.Or(c.Arg("options").Get("duration"), defaultDuration)
	if duration > maxDuration {
		return fmt.Errorf("chaos may last %v at most", maxDuration)
	}
	if l.Shrinker == nil {
		l.Shrinker = &history{lab: l}
	}
	h := l.Shrinker.(*history)
	plan, replaced := h.instead[h.calls]
	if !replaced {
		plan = NewPlan(l.Seed, h.calls, duration, len(l.Peers()), profile)
	}
	h.calls, h.plan, h.began = h.calls+1, plan, l.Now()
	h.err = run(l, c, profile, plan)
	return h.err
}
