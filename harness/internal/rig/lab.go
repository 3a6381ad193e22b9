// Package rig runs the peers of one test on a network, lets time pass, gives
// them input and faults, and collects findings. It knows no Lua, runner or game.
package rig

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/trail"
)

// Config describes a test's lab.
type Config struct {
	Test     string
	Seed     uint64
	Recorder *record.Recorder
	// Hunt says whether this is a run of a hunt, and of what kind. It is settled before the first peer.
	Hunt result.HuntRun
	// Trail is nil, except under --repeat.
	Trail *trail.Writer
	// Capture keeps every packet. KeepScreens keeps all the step view's screens in real time, and not only those of a failure.
	Capture, KeepScreens bool
}

// A Place is a line of the script.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A Lab is the world of one test.
type Lab struct {
	Config
	Game     Game
	Network  Network
	Findings Findings
	// KeepGoing has waits go on after a crash.
	KeepGoing bool
	// OnStep, if set, is called each time that the clock has moved, which is by a
	// Step at most, and once at the end. It may look at the peers, and must change nothing.
	OnStep func()
	// OnIdle, if set, is called now and then while the test waits at a prompt. It may only look too.
	OnIdle func()
	// Play, if set, lets time pass while a person plays, until they have finished. It
	// begins with the first peer, which may be nil, and hands each of their actions to do.
	Play func(first *Peer, do func(Action) error) error
	// FaultAt is when a peer was last given a fault, or had one mended.
	FaultAt time.Duration
	// Where is the place in the script that is running.
	Where Place
	// Subject is the peer whose method the script has called last, or nil.
	Subject *Peer

	ctx      context.Context
	realTime bool
	peers    []*Peer
	history  *xxhash.Digest // of all that was done to the peers
	checkAt  time.Duration
	horizon  time.Duration
	over     bool

	invariants []func() (broken bool)
	looking    bool // one of them is being asked
	// failures let the test go on, so that one run shows all that a change has moved.
	failures []error

	calls    callCount
	steps    *stepper // or nil
	warnings []warning
	// thrown is the script's error, and deferred the first that WillFail was told of. Either may be nil.
	thrown, deferred *mishap
}

// New makes a lab with no peers, in virtual time. Its waits end when ctx does.
func New(ctx context.Context, c Config) *Lab {
	l := &Lab{Config: c, Game: NoGame{}, ctx: ctx, history: xxhash.New()}
	l.Network = Network{lab: l, cuts: map[[2]*Peer]bool{}}
	l.Findings = Findings{lab: l, counts: map[class]int{}}
	c.Recorder.SetClock(l.Now)
	return l
}

// RealTime reports whether the peers run on the wall clock. Such a test does not repeat, and cannot be held still.
func (l *Lab) RealTime() bool { return l.realTime }

// UseRealTime has the test go on by the wall clock.
func (l *Lab) UseRealTime() error {
	if !l.realTime && len(l.peers) > 0 {
		return errors.New("this test's first peer has put it in virtual time. Call lab:real_time() before that peer")
	}
	l.realTime = true
	return nil
}

// Context ends when the test must stop.
func (l *Lab) Context() context.Context { return l.ctx }

// Peers lists the peers in the order in which they were added.
func (l *Lab) Peers() []*Peer { return l.peers }

// Over reports whether the test has ended.
func (l *Lab) Over() bool { return l.over }

// Remember adds something that is done to the run now to its digest.
func (l *Lab) Remember(what string) {
	_, _ = fmt.Fprintf(l.history, "%d %q\n", l.Now(), what)
	l.calls.deeds++
	l.leave("", trail.Action, "", []byte(what))
}

// FailLater keeps an error, if there is one, for the test's end.
func (l *Lab) FailLater(err error) {
	if err != nil {
		l.failures = append(l.failures, fmt.Errorf("%v: %w", l.Where, err))
		l.WillFail(err)
	}
}

// observe brings the game's view of the peers, and the timeline, up to date.
func (l *Lab) observe() {
	l.Game.Observe()
	for _, p := range l.peers {
		p.track.follow(l.Now(), p.Status().Phase)
	}
}

// Finish ends the peers, and hands the recorder what the lab saw. Any more errors fail the test too.
func (l *Lab) Finish(failed bool, more ...error) error {
	l.observe()
	l.steps.finish(failed)
	l.over = true
	if l.OnStep != nil {
		l.OnStep()
		l.OnStep = nil
	}
	l.Recorder.SetVirtualTime(l.Now())
	if l.calls.length = l.Now(); !l.realTime {
		l.calls.digest = l.digest()
		l.Recorder.SetDigest(l.calls.digest)
	} else {
		l.Recorder.SetRealTime()
	}
	ended := errors.Join(l.Game.Finish(failed), l.Network.close())

	var lanes []result.Lane
	var series []result.Series
	var logs []result.LogLine
	for _, p := range l.peers {
		lanes, series, logs = append(lanes, p.track.lane), append(append(series, p.track.series()...), p.Plots...), append(logs, p.log.lines...)
	}
	if l.IsCrowd() {
		l.Recorder.SetFeatured(namesOf(l.Featured()))
	}
	l.Recorder.SetFindings(l.Findings.List())
	l.Recorder.SetLanes(lanes)
	l.Recorder.SetSeries(series)
	l.Recorder.SetLogs(logs)
	err := errors.Join(l.Findings.Verdict(), ended, errors.Join(append(l.failures, more...)...))
	if m := l.culprit(); err != nil && m != nil && !failed {
		err = fmt.Errorf("%w%s", err, m.warnings)
	}
	return err
}

// digest covers all that was done to the peers, the run's length, every datagram
// delivered, and what the game adds.
func (l *Lab) digest() string {
	data := binary.LittleEndian.AppendUint64(l.history.Sum(nil), uint64(l.Now()))
	if l.Network.sim != nil {
		data = binary.LittleEndian.AppendUint64(data, l.Network.sim.Digest())
	}
	return fmt.Sprintf("%016x", xxhash.Sum64(l.Game.AppendDigest(data)))
}

// FixSeed changes the seed, before anything has drawn from it.
func (l *Lab) FixSeed(seed uint64) error {
	if l.Network.sim != nil {
		return errors.New("the seed must be fixed before the first peer or wait")
	}
	l.Seed = seed
	return nil
}
