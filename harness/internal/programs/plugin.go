// Package programs puts other people's games under the rig: the programs of a
// treadlab.toml, their output, and the state lines that they print.
package programs

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// The kinds of finding that only programs have.
const (
	hang     result.FindingKind = "hang"
	limit    result.FindingKind = "limit"
	stuck    result.FindingKind = "stuck"
	badState result.FindingKind = "bad_state"
	race     result.FindingKind = "race"
	leak     result.FindingKind = "leak"
)

// Plugin adds lab:peer's option `program`, and the calls of such a peer.
func Plugin(drivers ...driver.Driver) calls.Plugin {
	p := plugin
	p.LabCalls, p.Classes = append(calls.Acts([]script.Method[*calls.Session]{clientCall}), p.LabCalls...), []*script.Class{clientClass, connectionClass}
	p.AddPeer = func(l *calls.Session, c rig.PeerConfig, options script.Value) (*rig.Peer, error) {
		return addPeer(l, drivers, c, options)
	}
	return p
}

var plugin = calls.Plugin{
	Marker:   "program",
	Findings: []result.FindingKind{hang, limit, stuck, badState, race, leak},
	PeerOptions: script.Fields{
		opt("program", script.String, "The name of a program in `treadlab.toml`, to run in place of a tank. See [Programs](programs.md)."),
		opt("args", script.ListOf(script.OneOf(script.String, script.Number)), "A program's arguments."),
		urlOption,
		opt("env", script.MapOf(script.OneOf(script.String, script.Number)), "Variables to add to a program's environment."),
		opt("files", script.ListOf(script.String), "More files and folders to copy into a program's folder, as paths from `treadlab.toml`."),
		opt("clock", script.Record("Clock", "How a program's clock is wrong. It needs virtual time.",
			opt("offset", script.String, "Such as `\"2h\"` or `\"-90s\"`."), opt("drift", script.String, "Such as `\"100ppm\"` or `\"-1%\"`."),
		), ""),
		opt("fps", script.IntegerIn(1, 1000), "How often a program's display refreshes in a second. It needs virtual time. Default: 60."),
		opt("draw_every_tick", script.Bool, "Has an Ebitengine game in virtual time run its Draw once after each Update, and not once for each refresh."),
	},
	LabCalls: []script.Method[*calls.Session]{{
		Name: "real_time", Doc: "Runs this test's programs on the wall clock, as ordinary builds. Call it before the first peer.",
		Do: func(l *calls.Session, _ *script.Call) (any, error) {
			if _, ok := calls.GameOf(l, newSession); !ok {
				return nil, errors.New("real_time is for programs; tanks have --real")
			}
			return nil, l.UseRealTime()
		},
	}, leakCall},
	PeerCalls: append(calls.Via(playerOf, "programs", outputCalls, peerCalls, peekCalls, usageCalls, screenCalls), calls.Acts(calls.Via(playerOf, "programs", inputCalls, browserCalls, deviceCalls, faultCalls))...),
}

func playerOf(l *calls.Session, p *rig.Peer) (*player, bool) {
	if s, ok := calls.GameOf(l, newSession); ok {
		return s.players[p.Index], true
	}
	return nil, false
}

type playerCalls = []script.Method[*player]

var req, opt, returns = script.Req, script.Opt, script.Returns

var peerCalls = playerCalls{
	{
		Name: "ip", Doc: "A program's public address, which its name resolves to.", Returns: returns(script.String, ""),
		Do: func(p *player, _ *script.Call) (any, error) { return p.Lab.Network.Lookup(p.Name).String(), nil },
	},
	{
		Name: "exit_code", Doc: "How a program's latest process ended. A signal gives 128 and its number.", Returns: script.Fields{opt("result", script.Integer, "Nil while it runs.")},
		Do: func(p *player, _ *script.Call) (any, error) { return p.exitCode, nil },
	},
}

var inputCalls = playerCalls{{
	Name: "write", Doc: "Writes to a program's standard input. A line needs its `\\n`.", Params: script.Fields{req("text", script.String, "")},
	Do: func(p *player, c *script.Call) (any, error) {
		text := c.Arg("text").String()
		if _, err := p.Process(); err != nil {
			return nil, err
		} else if p.program.Browser {
			return nil, errors.New("a browser has no standard input; use type or eval")
		}
		p.Remember("write " + text)
		p.Mark(result.InputMark, "write "+result.Clip(strings.TrimSpace(text), 200))
		return nil, p.process.Write(text)
	},
}}

func skewOf(v script.Value) (s driver.Skew, err error) {
	const year = 365 * 24 * time.Hour
	if s.Offset, err = time.ParseDuration(script.Or(v.Get("offset"), "0s")); err != nil || s.Offset.Abs() > 50*year {
		return s, fmt.Errorf(`a clock's offset is a duration such as "2h" or "-90s", of 50 years at most, and not %q`, v.Get("offset").String())
	}
	s.Drift, err = driftOf(script.Or(v.Get("drift"), "0ppm"))
	return s, err
}

// driftOf gives parts per billion.
func driftOf(text string) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits, isPPM := strings.CutSuffix(text, "ppm")
	digits, isPercent := strings.CutSuffix(digits, "%")
	drift, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if isPercent {
		drift *= 1e4
	}
	if err != nil || isPPM == isPercent || !(math.Abs(drift) <= 5e5) {
		return 0, errors.New(`a clock's drift is such as "100ppm" or "-1%", and 50% at most, not ` + strconv.Quote(text))
	}
	return int64(math.Round(drift * 1e3)), nil
}
