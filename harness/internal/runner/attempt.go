package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/harness/internal/trail"
)

// shrinkAllowance is on top of a test's own timeout.
const shrinkAllowance = 7 * time.Minute

// attempt is one run of one job.
type attempt struct {
	*worker
	job      job
	recorder *record.Recorder
	start    StartFunc
	trail    *trail.Writer // or nil
	prompts  bool
	scripts  *script.Cache
	took     time.Duration
	closing  time.Duration

	tests   []script.Test
	session Session
	failure *script.Failure
	wants   Target
	// frames is the hash of those in the trail.
	frames uint64
	// onlyGoldens says that the failure is nothing but goldens that are missing or differ.
	onlyGoldens bool

	// The guard reads these while the attempt runs.
	script    atomic.Pointer[script.Script]
	finishing atomic.Bool
}

func (w *worker) do(ctx context.Context, j job) reply {
	if j.Errand != "" {
		return w.runErrand(ctx, j)
	}
	began := time.Now()
	// Hashing each field is slow, so a plain run does it only in a second try, after a trace has failed.
	fields := w.Update || w.Debug || w.Show
	a, stopped, hung := w.try(ctx, j, fields)
	if !fields && stopped == nil && a.wants == "" && a.recorder.TraceFailed() {
		if again, why, stuck := w.try(ctx, j, true); why != nil || again.recorder.TraceFailed() {
			a, stopped, hung = again, why, stuck
		}
	}
	var r reply
	if hung {
		r = a.abandon(stopped)
	} else {
		r = a.conclude(ctx, stopped)
		r.Closing = a.closing
	}
	r.Took = a.took
	r.Result.WallSeconds = result.SecondsOf(time.Since(began))
	return r
}

func (w *worker) try(ctx context.Context, j job, fields bool) (a *attempt, stopped error, hung bool) {
	options, began := w.recording(j), time.Now()
	options.Fields = fields
	a = &attempt{worker: w, job: j, recorder: record.New(options), start: w.fixture.Start, prompts: w.Debug, scripts: &w.scripts}
	if j.Runs > 0 {
		a.trail = trail.Create(j.trailIn(w.Scratch))
	}
	stopped, hung = guard(ctx, j.timeout(w.Timeout), a.finishing.Load, a.run)
	if a.trail != nil && !hung {
		var err error
		a.frames, err = a.trail.Close()
		a.fail(err)
	}
	a.took = time.Since(began)
	return a, stopped, hung
}

func (w *worker) recording(j job) record.Options {
	o := record.Options{
		Name: j.Name, Seed: j.Seed, Index: j.Index, Run: j.Run, ReportDir: w.Report, Sweep: w.Sweep, Params: j.Params, Staged: j.Staged,
		Goldens: golden.Store{Dir: w.Golden, Script: j.File, Rival: j.Rival, Update: w.Update, Stage: golden.StageOf(w.Report, j.Index)},
	}
	if j.Run > 0 { // only the first run's goldens are committed
		o.Goldens.Stage = filepath.Join(o.Goldens.Stage, fmt.Sprint(j.Run))
	}
	if j.Hunt.On() {
		o.SkipGoldens = "a hunt picks the run's length"
	}
	if w.Real {
		o.SkipGoldens = "a run with --real is not repeatable"
	}
	return o
}

func (a *attempt) run(ctx context.Context) {
	s := a.scripts.Open(ctx, a.fixture.API, sandbox.Config{Sources: &a.sources, Path: a.job.File, Seed: a.job.Seed, Print: a.recorder.Print, OnRequire: a.onRequire})
	defer s.Close()
	a.script.Store(s)
	if a.tests, a.failure = s.Load(); a.failure != nil || a.job.Name == "" {
		return
	}
	i := slices.IndexFunc(a.tests, func(t script.Test) bool { return t.Name == a.job.Name && !t.Pending })
	if i < 0 {
		a.fail(errors.New("this test was listed but is gone now: the script has changed, or its names depend on math.random"))
		return
	}
	a.fail(safely(func() (err error) {
		a.session, err = a.start(ctx, Env{Script: a.job.File, Test: a.job.Name, Seed: a.job.Seed, Params: a.job.params(), Hunt: a.job.Hunt, Hurried: a.job.Hurried, Recorder: a.recorder, Trail: a.trail, Options: a.Options, Built: a.built, Depends: a.depends, Rerun: a.rerun})
		return err
	}))
	if a.failure != nil {
		a.session = nil
		return
	}
	if s.Prompt = nil; a.prompts {
		s.Prompt = func(q script.Question) script.Answer {
			if a.wants != "" { // the test will start again once that is built
				return script.Answer{}
			}
			return a.ask(ctx, q)
		}
	}
	a.failure = s.Run(a.tests[i], a.session.Global())
	if a.failure != nil && a.failure.Skipped && a.failure.Message == over {
		a.failure = nil
	}
	a.finishing.Store(true)
	ended := time.Now()
	a.fail(safely(func() error { return a.session.Finish(a.failed()) }))
	a.closing = time.Since(ended)
}

func (a *attempt) failed() bool {
	return a.failure != nil && !a.failure.Skipped && !wasInterrupted(a.failure)
}

// fail adds an error that comes from no line of the script, if it is one.
func (a *attempt) fail(err error) {
	if err == nil {
		return
	}
	reason, isSkip := script.SkipReason(err)
	a.onlyGoldens = (a.failure == nil || a.failure.Skipped) && golden.OnlyMismatches(err)
	switch {
	case isSkip && a.failure == nil:
		a.failure = &script.Failure{Skipped: true, Message: reason}
	case isSkip:
	case a.failure == nil || a.failure.Skipped:
		a.failure = a.job.failureAt(0, err)
	case !strings.Contains(a.failure.Message, err.Error()):
		a.failure.Message += "\nand at the end: " + err.Error()
	}
}

func safely(call func() error) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("panic: %v\n%s", thrown, debug.Stack())
		}
	}()
	return call()
}

// abandon reports an attempt that is still running, and so reads nothing that it writes.
func (a *attempt) abandon(cause error) reply {
	var line int
	if s := a.script.Load(); s != nil {
		line = s.LineInCall()
	}
	r := replyOf(a.job.failureAt(line, fmt.Errorf("%w, and would not stop, so its worker was ended", cause)))
	r.Spent = true
	return r
}

// conclude reports an attempt that has returned. stopped is why it was told to, if it was.
func (a *attempt) conclude(ctx context.Context, stopped error) reply {
	if stopped != nil && a.failed() && errors.Is(a.failure.Cause, context.Canceled) {
		a.failure = a.job.failureAt(a.failure.Line, stopped) // the fixture passed on ctx.Err, which does not say why
	}
	r := replyOf(a.failure)
	r.Spent = errors.Is(stopped, errMemory)
	if a.job.Name == "" {
		r.Tests = a.tests
		return r
	}
	if a.wants != "" && stopped == nil {
		return reply{Wants: a.wants}
	}
	if use := a.recorder.Unsettled(); use != nil && stopped == nil {
		return reply{Unsettled: use}
	}
	// A later run in virtual time either has the first one's steps, or would go differently once more.
	cause := a.causeOf(r.Result)
	explains := a.session != nil && (a.job.Run == 0 || a.recorder.RealTime()) && !slices.Contains(a.job.Known, cause)
	if explains && a.Announces && a.Shrink && cause != "" && a.recorder.HadChaos() && !a.recorder.RealTime() {
		_ = json.NewEncoder(a.replies).Encode(reply{Shrinking: cause}) // if the parent has gone, the end of the input stops this worker
	}
	if explains && (stopped == nil || a.recorder.RealTime()) && !a.NoSteps && (a.failed() || a.Steps && !a.Sweep && a.failure == nil) {
		stopped, hung := a.drawSteps(ctx)
		r.Spent = r.Spent || hung || errors.Is(stopped, errMemory)
		if hung {
			r.Result.Status = result.Failed
			r.Result.Error += "\nthe run that draws the steps hung and was abandoned, with this test's artifacts: " + stopped.Error()
			return r
		}
	}
	if explains && a.Shrink && a.failed() && stopped == nil {
		says, stopped, hung := a.shrink(ctx)
		r.Spent = r.Spent || hung || errors.Is(stopped, errMemory)
		r.Result.Error += "\n--shrink: " + says
		if hung {
			return r
		}
	}
	if err := safely(func() error { return a.recorder.Finish(&r.Result) }); err != nil {
		a.fail(err)
		failed := replyOf(a.failure)
		r.Result.Status, r.Result.Error, r.Line = result.Failed, failed.Result.Error, failed.Line
	}
	if r.Result.Status == result.Failed && !a.onlyGoldens {
		golden.Taint(&r.Result)
	}
	r.Spools = a.recorder.Spools()
	r.Comparable, r.Frames = a.trail != nil && stopped == nil && r.Result.Digest != "", a.frames
	return r
}

// causeOf is that of the attempt's failure, or "".
func (a *attempt) causeOf(t result.Test) string {
	t.Findings = a.recorder.Findings()
	t.DeriveCause()
	return t.Cause
}

func (a *attempt) shrink(ctx context.Context) (says string, stopped error, hung bool) {
	var said string
	stopped, hung = guard(ctx, a.job.timeout(shrinkAllowance), a.finishing.Load, func(ctx context.Context) {
		if err := safely(func() (err error) {
			others := &Errands{of: a}
			defer others.Close()
			said, err = a.session.Shrink(ctx, a.rerun, others)
			return err
		}); err != nil {
			said = "could not shrink this failure: " + err.Error()
		}
	})
	if hung { // and may yet write said
		return "it hung and was abandoned, with this test's artifacts: " + stopped.Error(), stopped, true
	}
	return said, stopped, false
}

func (a *attempt) rerun(ctx context.Context, start StartFunc) *script.Failure {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A passing result of a sweep keeps nothing. The folder is not the real
	// result's, so that clearing it cannot take that one's files.
	options := a.recording(a.job)
	options.Name, options.Sweep, options.Rerun, options.SkipGoldens = "rerun "+options.Name, true, true, "a rerun"
	options.Staged = a.recorder.Written()
	again := &attempt{worker: a.worker, job: a.job, recorder: record.New(options), start: start, scripts: a.scripts}
	if !a.finishing.Load() { // the cache has the script that is still running
		again.scripts = new(script.Cache)
	}
	again.run(ctx)
	again.fail(again.recorder.Finish(&result.Test{Status: result.Passed}))
	return again.failure
}
