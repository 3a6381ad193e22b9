package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/scratch"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// Run runs the tests that c selects, tells of them on out, and writes the
// report. If ctx ends it writes the report as far as it got, and returns ctx's error.
func Run(ctx context.Context, out io.Writer, fixture Fixture, c Config) (passed bool, err error) {
	p, err := newPlan(c)
	if err == nil {
		p.fixture, err = fixture, fixture.Check(p.options)
	}
	if err != nil {
		return false, err
	}
	if p.Watch {
		return false, p.watch(ctx, out)
	}
	return p.runOnce(ctx, out)
}

// run is one pass over a selection.
type run struct {
	*selection
	pool   *pool
	report report.Report
	// spared has the indexes of the runs that another stands for.
	spared map[int]bool
	failed bool
}

func (p *plan) runOnce(ctx context.Context, out io.Writer) (passed bool, err error) {
	began := time.Now()
	found, err := discover(p.Paths)
	if err != nil {
		return false, err
	}
	baseline, err := report.LoadBaseline(p.Baseline)
	if err != nil {
		return false, err
	}
	var removeScratch func()
	p.options.Scratch, removeScratch = scratch.Open()
	defer removeScratch()
	r := &run{spared: map[int]bool{}, pool: &pool{plan: p, slots: make([]*process, p.Jobs), console: report.NewConsole(out, 0, false)}}
	defer r.pool.close()
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	for _, link := range found.brokenLinks {
		r.pool.console.Printf("warning: %s is a broken link, so no scripts behind it can run\n", result.OneLine(link))
	}
	if r.selection, err = r.pool.selectFrom(ctx, found.scripts); err != nil {
		return false, err
	}
	if p.List {
		return r.list(out), ctx.Err()
	}
	if err := r.report.Prepare(p.Report); err != nil {
		return false, err
	}
	defer r.report.Close()
	if p.seeds.count() > 1 {
		if err := r.report.Shelve(p.Report); err != nil {
			return false, err
		}
	}
	r.pool.console = report.NewConsole(out, r.ownResults(), p.sweep())
	if p.hunting() {
		r.pool.console = report.NewHuntConsole(out, p.Hunt)
	}
	r.pool.prompt = prompt{console: r.pool.console, out: out, quit: quit}
	if p.Update && len(p.Rules) > 0 {
		r.pool.console.Printf("warning: --update under --rule writes goldens that a plain run may fail on\n")
	}
	runErr := r.execute(ctx)
	r.report.Run = result.Run{
		Command: result.Command(p.Command...), ToolVersion: p.Version, Started: began.UTC(),
		Selection: r.describe(), Shard: p.shard, Scripts: r.scriptIDs(), Spared: len(r.spared),
		Interrupted: ctx.Err() != nil || runErr != nil, NotRun: r.ownResults() - r.report.Len() - len(r.spared),
	}
	if p.hunting() {
		r.report.Run.Spared, r.report.Run.NotRun = 0, 0
	}
	interrupted := ctx.Err()
	if err := errors.Join(runErr, r.conclude(began, baseline, found.brokenLinks)); err != nil {
		return false, err
	}
	return r.report.Summary.OK() && interrupted == nil, interrupted
}

// selectFrom has workers list the scripts' tests. An interrupt leaves the selection empty.
func (p *pool) selectFrom(ctx context.Context, scripts []string) (*selection, error) {
	var listings []reply
	err := p.each(ctx, func(yield func(chosen) bool) {
		for _, file := range scripts {
			if !yield(chosen{job: job{File: file, Seed: p.plan.seeds.first}}) {
				return
			}
		}
	}, false, func(_ job, r reply) { listings = append(listings, r) })
	if err != nil || ctx.Err() != nil {
		return &selection{plan: p.plan}, err
	}
	return p.plan.choose(scripts, listings)
}

// list reports whether every script loaded.
func (s *selection) list(out io.Writer) bool {
	loaded, last := true, job{}
	for c := range s.own(0) {
		switch {
		case c.Name == "":
			loaded = false
			fmt.Fprintln(out, result.OneLine(c.settled.Result.Error))
		case c.File != last.File || c.Name != last.Name:
			fmt.Fprintf(out, "%s:%d: %s\n", result.OneLine(c.File), c.Line, result.OneLine(c.Name))
		}
		last = c.job
	}
	return loaded
}

func (r *run) execute(ctx context.Context) error {
	console, over := r.pool.console, make(chan struct{})
	defer close(over)
	go func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-tick:
				console.Tick()
			case <-over:
				return
			}
		}
	}()
	if r.hunting() {
		return r.hunt(ctx)
	}
	runs := &repeats{plan: r.plan, take: func(j job, answer reply) {
		r.failed = r.take(j, answer, ctx.Err() != nil) == result.Failed || r.failed
	}}
	for round := range len(r.params) + 1 {
		err := r.pool.each(ctx, r.due(round), r.FailFast, func(j job, answer reply) { runs.add(outcome{j, answer}, ctx.Err() != nil) })
		if runs.cutShort(); err != nil {
			return err
		}
	}
	return nil
}

// resultOf completes a reply with what the parent knows.
func (p *plan) resultOf(j job, r reply, runInterrupted bool) result.Test {
	t := r.Result
	t.Name, t.File, t.Line, t.Seed, t.Index, t.Repro = j.Name, j.File, j.Line, j.Seed, j.Index, p.repro(j)
	if t.Params, t.Hunt = j.params(), j.Hunt; j.Name == "" {
		t.Name = j.File + " does not load"
	}
	// A worker that was stopped by someone else has failed its test.
	if r.Interrupted && runInterrupted {
		t.Status, t.SkipReason, t.Error, t.Traceback = result.Skipped, fmt.Sprintf("interrupted at %s:%d", j.File, r.Line), "", ""
	}
	if len(t.Bounds) > 0 && p.sweep() {
		t.ReproSweep = p.command(j, "--seeds", p.Seeds)
	}
	p.markUpdates(&t, r.Spent)
	if t.Status != result.Failed {
		return t
	}
	if j.Seed == golden.Seed && !j.Hunt.On() && len(p.Rules) == 0 { // goldens made under --rule would fail a plain run
		t.Accept = t.Repro + " --update"
	}
	if source, err := sandbox.ReadSource(j.File); err == nil {
		t.Excerpt = result.ExcerptOf(j.File, source, r.Line)
	}
	return t
}

func (r *run) conclude(began time.Time, baseline *report.Baseline, brokenLinks []string) error {
	var closing sync.WaitGroup
	closing.Go(r.pool.close)
	golden.FailClashes(r.report.Tests)
	reviewErr := r.reviewGoldens(brokenLinks)
	coverErr := r.addCoverage()
	r.report.Summarize(result.SecondsOf(time.Since(began)), baseline)
	dir, writeErr := r.Report, r.report.Write(r.Report)
	if writeErr != nil {
		dir = "" // the results are still worth showing
	}
	closing.Wait()
	r.pool.console.Finish(&r.report, dir)
	return errors.Join(reviewErr, coverErr, writeErr)
}
