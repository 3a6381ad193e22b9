package programs

import (
	"errors"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var faultCalls = playerCalls{
	fault("power_cut", "Switches a program's machine off until `restart`. No connection is closed, and files may lose what was not synced.", nil,
		func(p *player, _ *script.Call) (rig.Action, error) { return rig.PowerCut{Peer: p.Peer}, nil }),
	fault("kill_at_write", "Kills a program just before one of its next file operations, and returns at once.",
		script.Fields{opt("options", script.Record("KillAtWriteOptions", "The options of `kill_at_write`.",
			opt("nth", script.IntegerFrom(1), "Which operation. Default: 1."),
			opt("in_save", script.Bool, "Begins to count when it makes, empties, renames or removes a file."),
			opt("power", script.Bool, "Cuts the power, in place of the kill."),
			opt("within", script.Duration, "Calls it off after this time."),
		), "")},
		func(p *player, c *script.Call) (rig.Action, error) {
			o := c.Arg("options")
			trap := rig.Trap{Nth: script.Or(o.Get("nth"), 1), InSave: o.Get("in_save").Bool(), Within: script.Or(o.Get("within"), time.Duration(0))}
			if trap.Within == 0 && !o.Get("within").IsNil() {
				return nil, errors.New("within must be more than 0s; leave it out to wait for ever")
			}
			return rig.KillAtWrite{Peer: p.Peer, Trap: trap, Power: o.Get("power").Bool()}, nil
		}),
	fault("step_clock", "Moves a program's wall clock, though not to before the test's date. Its monotonic clock goes on as it was.",
		script.Fields{req("by", script.String, "Such as `\"2h\"` or `\"-5s\"`.")},
		func(p *player, c *script.Call) (rig.Action, error) {
			by, err := time.ParseDuration(c.Arg("by").String())
			if err != nil {
				return nil, fmt.Errorf(`a clock's step is a duration such as "2h" or "-5s", and not %q`, c.Arg("by").String())
			}
			return rig.StepClock{Peer: p.Peer, By: by}, nil
		}),
	fault("set_drift", "Changes how fast a program's clocks run.", script.Fields{req("drift", script.String, "Such as `\"100ppm\"` or `\"-1%\"`.")},
		func(p *player, c *script.Call) (rig.Action, error) {
			drift, err := driftOf(c.Arg("drift").String())
			return rig.SetDrift{Peer: p.Peer, Drift: rig.Drift(drift)}, err
		}),
	fault("set_uptime", "Restarts a program on a machine that has been up for that long, which is what its monotonic clock shows.",
		script.Fields{req("uptime", script.String, "32 bits of milliseconds wrap at `\"1193h2m47.296s\"`.")},
		func(p *player, c *script.Call) (rig.Action, error) {
			uptime, err := time.ParseDuration(c.Arg("uptime").String())
			if err != nil || uptime < time.Second || uptime > 10*365*24*time.Hour {
				return nil, fmt.Errorf(`an uptime is a duration such as "1193h", from a second to 10 years, and not %q`, c.Arg("uptime").String())
			}
			return rig.SetUptime{Peer: p.Peer, Uptime: uptime}, nil
		}),
	fault("set_fps", "Changes how often a program's display refreshes in a second.", script.Fields{req("fps", script.IntegerIn(1, 1000), "")},
		func(p *player, c *script.Call) (rig.Action, error) {
			if !p.machine.HasScreen {
				return nil, fmt.Errorf("%s has no screen, and so no frame rate", p)
			}
			return rig.SetFPS{Peer: p.Peer, FPS: c.Arg("fps").Int()}, nil
		}),
	trouble(rig.Stutter, "For a time, holds up a program's goroutines or threads now and then, at a lock, a channel or a system call."),
	trouble(rig.SplitTCP, "For a time, has a program's reads get TCP data that is split and joined at any byte."),
	trouble(rig.StopReading, "For a time, has a program's reads get no TCP data, so that its buffers fill. It goes on running and sending."),
}

// fault declares a call that needs a rig.Computer.
func fault(name, doc string, params script.Fields, action func(*player, *script.Call) (rig.Action, error)) script.Method[*player] {
	return script.Method[*player]{Name: name, Doc: doc + " It needs virtual time.", Params: params, Do: func(p *player, c *script.Call) (any, error) {
		if p.Computer == nil {
			return nil, p.session.lacks(name)
		}
		a, err := action(p, c)
		if err != nil {
			return nil, err
		}
		return nil, a.Apply(p.Lab)
	}}
}

func trouble(t *rig.Trouble, doc string) script.Method[*player] {
	return fault(t.Method, doc, script.Fields{req("duration", script.Duration, "")}, func(p *player, c *script.Call) (rig.Action, error) {
		return rig.Suffer{Peer: p.Peer, Trouble: t, For: c.Arg("duration").Duration()}, nil
	})
}
