package rig

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Lab is the world of one test, and the `lab` of its script.
type Lab struct {
	runner.Env
	Network  Network
	Findings Findings
	// Journal is nil, except in the last run of a shrink.
	Journal *Journal
	// Shrinker is set by a plugin that has done something which can be cut down.
	Shrinker runner.Shrinker
	// NeedsScript says that a journal would not repeat the test, as when it has given the lab a function.
	NeedsScript bool
	// RealTime says that the peers run on the wall clock, and cannot be held still to be looked at.
	RealTime bool
	// OnStep, if set, is called each time that the clock has moved, which is by a
	// Step at most, and once at the end. It may look at the peers, and must change nothing.
	OnStep func()
	// OnIdle, if set, is called now and then while the test waits at a prompt. It may only look too.
	OnIdle func()
	// FaultAt is when a peer was last given a fault, or had one mended.
	FaultAt time.Duration
	// Where is the place in the script that is running.
	Where script.Pos

	ctx     context.Context
	game    Game
	peers   []*Peer
	history *xxhash.Digest // of all that was done to the peers
	checkAt time.Duration
	over    bool

	invariants []invariant
	looking    bool // one of them is being asked
	// failures let the test go on, so that one run shows all that a change has moved.
	failures []error
	// breach is the first metric out of bounds. It raised an error, which the script may have caught.
	breach error

	calls    callCount
	steps    *stepper // or nil
	warnings []warning
	// thrown is the script's error, and deferred the first that WillFail was told of. Either may be nil.
	thrown, deferred *mishap
	hasPaused        bool
}

// New makes a lab with no peers. Its waits end when ctx does.
func New(ctx context.Context, env runner.Env) *Lab {
	l := &Lab{Env: env, ctx: ctx, game: noGame{}, history: xxhash.New()}
	l.Network = Network{lab: l, cuts: map[[2]*Peer]bool{}}
	l.Findings = Findings{lab: l, counts: map[class]int{}}
	env.Recorder.SetClock(l.Now)
	return l
}

// Global implements runner.Session.
func (l *Lab) Global() any { return l }

// Context ends when the test must stop.
func (l *Lab) Context() context.Context { return l.ctx }

// Game is what the peers play.
func (l *Lab) Game() Game { return l.game }

// Peers lists the peers in the order in which they were added.
func (l *Lab) Peers() []*Peer { return l.peers }

// Over reports whether the test has ended.
func (l *Lab) Over() bool { return l.over }

// Now is the time since the test began.
func (l *Lab) Now() time.Duration {
	if l.Network.backend == nil {
		return 0
	}
	return l.Network.backend.Now()
}

// Remember adds something that is done to the run now to its digest.
func (l *Lab) Remember(what string) {
	_, _ = fmt.Fprintf(l.history, "%d %q\n", l.Now(), what)
	l.calls.deeds++
}

// failLater keeps an error, if there is one, for the test's end.
func (l *Lab) failLater(err error) {
	if err != nil {
		l.failures = append(l.failures, fmt.Errorf("%v: %w", l.Where, err))
		l.WillFail(err)
	}
}

// observe brings the game's view of the peers, and the timeline, up to date.
func (l *Lab) observe() {
	l.game.Observe()
	for _, p := range l.peers {
		p.track.follow(l.Now(), p.Status().Phase)
	}
}

// WantsReplays reports whether the test has asked for them, or is going to fail at its end.
func (l *Lab) WantsReplays() bool { return l.Steps || l.failures != nil || l.Findings.Verdict() != nil }

// Shrink implements runner.Shrinker.
func (l *Lab) Shrink(ctx context.Context, rerun runner.Rerun) (string, error) {
	if !l.repeats() {
		return "", errors.New("a test in real time does not repeat exactly")
	} else if l.Shrinker == nil {
		return "", errors.New("the test has no lab:chaos")
	}
	return l.Shrinker.Shrink(ctx, rerun)
}

// Finish implements runner.Session. It ends the peers, and hands the recorder what the lab saw.
func (l *Lab) Finish(failed bool) error {
	l.Journal.catchUp(l.Now())
	if !failed && l.breach != nil {
		l.failures = append(l.failures, l.breach)
	}
	l.observe()
	l.steps.finish()
	l.over = true
	if l.OnStep != nil {
		l.OnStep()
		l.OnStep = nil
	}
	l.Recorder.SetVirtualTime(l.Now())
	if l.calls.length = l.Now(); l.repeats() {
		l.calls.digest = l.digest()
		l.Recorder.SetDigest(l.calls.digest)
	} else {
		l.Recorder.SetRealTime()
	}
	ended := errors.Join(l.recordMap(), l.game.Finish(failed), l.Network.close())

	var lanes []report.Lane
	var series []report.Series
	var logs []report.LogLine
	for _, p := range l.peers {
		lanes, series, logs = append(lanes, p.track.lane), append(series, p.track.series()...), append(logs, p.log.lines...)
	}
	l.Recorder.SetFindings(l.Findings.List())
	l.Recorder.SetLanes(lanes)
	l.Recorder.SetSeries(series)
	l.Recorder.SetLogs(logs)
	err := errors.Join(l.Findings.Verdict(), ended, errors.Join(l.failures...))
	if m := l.culprit(); err != nil && m != nil && !failed {
		err = fmt.Errorf("%w%s", err, m.warnings)
	}
	return err
}

// digest covers all that was done to the peers, the run's length, every datagram
// delivered, and what the game adds.
func (l *Lab) digest() string {
	data := binary.LittleEndian.AppendUint64(l.history.Sum(nil), uint64(l.Now()))
	if l.Network.backend != nil {
		data = binary.LittleEndian.AppendUint64(data, l.Network.backend.Digest())
	}
	return fmt.Sprintf("%016x", xxhash.Sum64(l.game.AppendDigest(data)))
}

var fixSeedCall = script.Method[*Lab]{
	Name: "fix_seed", Doc: "Runs this test under one seed, whatever the run's is. It comes first. Scripts from `--shrink` begin with it.",
	Params: params{req("seed", script.OneOf(script.IntegerFrom(0), script.String), "A string of digits holds one that is too large for a number.")},
	Do: func(l *Lab, c *script.Call) (any, error) {
		seed, err := strconv.ParseUint(c.Arg("seed").Text(), 10, 64)
		switch {
		case err != nil:
			return nil, fmt.Errorf("a seed is a whole number from 0 to 2^64 - 1, not %q", c.Arg("seed").String())
		case l.Network.backend != nil:
			return nil, errors.New("the seed must be fixed before the first peer or wait")
		}
		l.Seed = seed
		return nil, nil
	},
}
