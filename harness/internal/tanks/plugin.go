// Package tanks is all that the harness knows of the tank game: its Lua calls,
// its checks and faults, how its peers run, and the kinds of file that it writes.
package tanks

import (
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
	"github.com/treadlab/treadlab/harness/internal/tanks/remote"
)

// Plugin puts the tank game under the rig.
var Plugin = calls.Plugin{
	LabCalls: slices.Concat(
		calls.Acts(calls.Via(labMatch, "tanks", setupCalls, stageCalls, dropCalls)),
		calls.Via(labMatch, "tanks", waitCalls, worldCalls, eventCalls, pictureCalls)),
	PeerCalls: slices.Concat(
		calls.Acts(calls.Via(playerOf, "tanks", tileCalls, faultCalls)),
		calls.Via(playerOf, "tanks", seatCalls, netCalls, hudCalls)),
	Findings: checks.Kinds,
	Check:    checkRules,
	AddPeer:  addPeer,
	PeerOptions: append(params{opt("witness", script.OneOf(script.Bool, script.Enum("late")),
		"With true every host picks it as a backup, and with false none does. With `late` it only asks, as `--record` does. Default: a backup if it is the election's runner-up.")}, playerFields...),
	Window: defaultWindow,
}

func checkRules(o runner.Options) error {
	settings := game.DefaultSettings()
	for _, r := range o.Overrides {
		if err := settings.SetRule(r.Name, r.Value); err != nil {
			return fmt.Errorf("--rule: %w", err)
		}
	}
	return nil
}

func matchOf(l *calls.Session) (*match, bool) { return calls.GameOf(l, newMatch) }

func labMatch(l, _ *calls.Session) (*match, bool) { return matchOf(l) }

func playerOf(l *calls.Session, p *rig.Peer) (*player, bool) {
	if m, ok := matchOf(l); ok {
		return m.peers[p.Index], true
	}
	return nil, false
}

// init is late enough for every request to be defined.
func init() { remote.ServeIfAsked() }

// Short names for the declarations of calls.
type (
	matchCalls  = []script.Method[*match]
	playerCalls = []script.Method[*player]
	params      = script.Fields
)

var (
	req, opt, returns = script.Req, script.Opt, script.Returns

	seatType = script.IntegerIn(0, game.MaxSeats-1)
)

// seatOrNil is a seat as a script gets it.
func seatOrNil(seat game.Seat) any { return when(seat != game.NoSeat, seat) }

// when is v, or nil if it does not apply.
func when(applies bool, v any) any {
	if applies {
		return v
	}
	return nil
}
