package calls

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Session is one test's lab, as its script and the runner see it.
type Session struct {
	*rig.Lab
	runner.Options
	// These are as runner.Env has them.
	Script  string
	Params  result.Params
	Built   func(runner.Target) (string, error)
	Depends func(path string)

	// NeedsScript says that a journal would not repeat the test, as when it has given the lab a function.
	NeedsScript bool

	game  Game // or nil
	chaos history
	rerun runner.Rerun
	// recorded counts the calls of lab:record, by their line.
	recorded map[int]int
	// journal is nil, except in the last run of a shrink.
	journal *hunt.Journal
	// breach is the first metric out of bounds. It raised an error, which the script may have caught.
	breach    error
	hasPaused bool
	hurried   bool
	miss      *imageMiss // or nil
}

// NewSession makes a lab with no peers. Its waits end when ctx does.
func NewSession(ctx context.Context, env runner.Env) *Session {
	lab := rig.New(ctx, rig.Config{Test: env.Test, Seed: env.Seed, Hunt: env.Hunt, Recorder: env.Recorder, Trail: env.Trail, Capture: env.PCAP, KeepScreens: env.Steps})
	if env.Real {
		_ = lab.UseRealTime() // it has no peers yet
	}
	return &Session{Lab: lab, Options: env.Options, Script: env.Script, Params: env.Params, Built: env.Built, Depends: env.Depends,
		rerun: env.Rerun, hurried: env.Hurried, recorded: map[int]int{}, chaos: history{answers: map[any]any{}}}
}

func sessionOf(c *script.Call) *Session { return c.Global().(*Session) }

// A Game is what the calls need of one, beyond what the rig does.
type Game interface {
	rig.Game
	// Trace lists the checkpoints so far.
	Trace() []golden.Checkpoint
	// Chaos says which faults suit it, or why it can take none now.
	Chaos() (hunt.Profile, error)
	// Sounds lists what a peer has played, in the order of the starts.
	Sounds(*rig.Peer) ([]Sound, error)
	// Map is for heatmaps to be drawn over, with one pixel to a unit of the game's places, in dark colours. It may be nil.
	Map() image.Image
}

// A Closer is a [Game] with a check that would disturb the script, and so comes after it.
type Closer interface {
	// Epilogue is called if the test has passed so far. It is given its latest chaos.
	Epilogue(*Chaos) error
}

// GameOf gives the test's game, which begin makes on the first call. It reports
// false if the test has another game.
func GameOf[G Game](l *Session, begin func(*Session) G) (G, bool) {
	if l.game == nil {
		l.game = begin(l)
		l.Game = l.game
	}
	game, ok := l.game.(G)
	return game, ok
}

// NeedsVirtualTime refuses something in real time. It skips the test if only --real has put it there.
func (l *Session) NeedsVirtualTime(what string) error {
	switch reason := what + " needs virtual time"; {
	case l.Real:
		return script.Skip(reason)
	case l.RealTime():
		return errors.New(reason)
	}
	return nil
}

// Global implements runner.Session.
func (l *Session) Global() any { return l }

// Finish implements runner.Session.
func (l *Session) Finish(failed bool) (err error) {
	l.journal.CatchUp(l.Now())
	if !failed {
		err = l.breach
	}
	if closer, is := l.game.(Closer); is && !failed && !l.hurried && l.Failing() == "" && l.chaos.latest != nil && l.chaos.err == nil {
		err = errors.Join(err, closer.Epilogue(l.chaos.latest))
	}
	if l.game != nil && l.Recorder.WantsMap() {
		if img := l.game.Map(); img != nil {
			err = errors.Join(err, l.Recorder.SetMap(img))
		}
	}
	return l.Lab.Finish(failed, err)
}

// again runs the test once more, in a session that prepare is given first.
func (l *Session) again(ctx context.Context, rerun runner.Rerun, prepare func(*Session)) {
	runAgain(ctx, rerun, func(other *Session) {
		other.chaos.answers = l.chaos.answers
		prepare(other)
	})
}

func runAgain(ctx context.Context, rerun runner.Rerun, prepare func(*Session)) *script.Failure {
	return rerun(ctx, func(ctx context.Context, env runner.Env) (runner.Session, error) {
		env.PCAP, env.Debug = false, false
		other := NewSession(ctx, env)
		prepare(other)
		return other, nil
	})
}

// DrawSteps implements runner.Session.
func (l *Session) DrawSteps(ctx context.Context, rerun runner.Rerun) {
	l.Lab.DrawSteps(func(follow func(*rig.Lab)) { l.again(ctx, rerun, func(l *Session) { follow(l.Lab) }) })
}

// Idle implements runner.Session.
func (l *Session) Idle() {
	if l.OnIdle != nil {
		l.OnIdle()
	}
}

// Explain implements script.Explainer.
func (l *Session) Explain(f *script.Failure) {
	l.miss.explain(f.Message)
	f.Message, l.hasPaused = l.Lab.Explain(f.Message, f.Line), true
}

// pauseAtMishap stops under --debug at the first thing that will fail the test at its end.
func (l *Session) pauseAtMishap(c *script.Call) {
	if why := l.Failing(); why != "" && !l.hasPaused {
		l.hasPaused = true
		c.Pause(fmt.Sprintf("%v: %s", c.Where(), why))
	}
}
