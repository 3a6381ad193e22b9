// Package runner finds tests, runs them in a pool of worker processes and
// writes the report. What the tests are about is the business of a [Fixture].
//
// The parent process runs no Lua at all, so whatever a script does costs one
// test and, at worst, one worker.
package runner

import (
	"context"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/scratch"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/trail"
)

// A Fixture is the thing under test.
type Fixture struct {
	// API is what scripts can call.
	API *script.API
	// Check refuses a run's options before any test starts.
	Check func(Options) error
	// Build makes what a test asks of [Env.Built]: once in a run, outside the tests' timeouts.
	Build func(context.Context, Target, Building) (product string, err error)
	// Covered gives, under --cover, a Go cover profile of all that has run of what Build made. It may name a block more than once.
	Covered func(scratch.Dir) (profile string, err error)
	// Start begins one test, after its script has loaded. ctx ends on a
	// timeout or an interrupt, and otherwise after Finish. An error from
	// [script.Skip] skips the test, and any other fails it.
	Start StartFunc
	// Errand does one that a shrink in another worker has given to its [Errands]. Both texts are valid UTF-8.
	Errand func(ctx context.Context, rerun Rerun, errand string) (answer string)
	// Main has a worker's main goroutine under --show, as a window needs. It calls
	// serve on another, and returns after serve has. The tests run meanwhile.
	Main func(serve func()) error
}

// A Session is the fixture's side of one test.
type Session interface {
	// Global is the object behind the scripts' global, of the API's first class.
	Global() any
	// Idle is called several times a second while the test waits at a prompt.
	Idle()
	// Finish is called after the after_each hooks, however the test ended,
	// unless the worker dies or a binding never returns. It hands the Recorder
	// what the session saw. Its error fails the test, at the file:line that it
	// starts with or else at the test's first line.
	Finish(failed bool) error
	// DrawSteps is called after Finish, if the test failed or under --steps. It hands its own Recorder the steps.
	DrawSteps(ctx context.Context, rerun Rerun)
	// Shrink is called under --shrink, after Finish, if the test failed. It
	// attaches what it finds to its own Recorder. When ctx ends it should promptly
	// keep its best so far. What it says, or its error, ends the test's error.
	Shrink(ctx context.Context, rerun Rerun, others *Errands) (says string, err error)
}

// Env is what a session knows of its test.
type Env struct {
	Script   string // the path, with forward slashes
	Test     string // the full name
	Seed     uint64
	Params   result.Params
	Recorder *record.Recorder
	// Hunt is zero, except under --hunt and --hunt-run.
	Hunt result.HuntRun
	// Hurried says that the hunt has no time for a slow check after a script that has passed.
	Hurried bool
	// Trail is nil, except under --repeat.
	Trail *trail.Writer
	Options
	// Built gives what [Fixture.Build] has made for a target. The first time that
	// a run asks, it fails; the target is then built, and the test starts again.
	Built func(Target) (product string, err error)
	// Depends names a file for --watch, before it is read.
	Depends func(path string)
	// Rerun may be called while the test runs, which stands still meanwhile.
	Rerun Rerun
}

// ErrOver is the error with which a binding ends the script early. Unless the session's Finish fails it, the test has passed.
var ErrOver = script.Skip(over)

const over = "the rest of the script is not needed"

// Options are the flags of a run that only the fixture acts on.
type Options struct {
	Overrides                []Override // in the order given
	PCAP, Show, Real, Shrink bool
	Steps, Debug             bool
	Race, Cover              bool
	// Hunting is set by --hunt and --hunt-run. A test goes by its [Env.Hunt], which a shrunk script can set too.
	Hunting bool
	// Scratch is the run's temporary folder.
	Scratch scratch.Dir
}

// An Override is one --rule NAME=VALUE. The fixture says what its name and value mean.
type Override struct{ Name, Value string }

// A Target names a thing to build, in valid UTF-8.
type Target string

// Building is what [Fixture.Build] knows of its run. Its functions may be called from any goroutine.
type Building struct {
	// Say shows a line of progress.
	Say func(line string)
	// Depends names a file or folder for --watch, before it is read.
	Depends func(path string)
	// Scratch is where the build goes, so that nothing outside the run can change it.
	Scratch scratch.Dir
}

// Rerun runs the same test under the same seed in a fresh Lua state, with the
// session that start gives, until ctx ends. Its Env has a Recorder that keeps
// nothing and skips goldens. It returns nil if the test passes.
type Rerun func(ctx context.Context, start StartFunc) *script.Failure

// StartFunc is as [Fixture.Start].
type StartFunc func(context.Context, Env) (Session, error)
