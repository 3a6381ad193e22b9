package runner

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// pool is a run's workers. Each starts when it is first needed, and serves until
// it is spent or the run is over.
type pool struct {
	plan    *plan
	slots   []*process
	console *report.Console
	builds  builds
	prompt  prompt
	// onShrink is set in a hunt.
	onShrink func(j job, cause string)
	// stepViews counts those of failures.
	stepViews atomic.Int64
	// idle counts the slots that have run out of work, and whose cores no shrink has borrowed.
	idle atomic.Int64
}

// everySlot does some work in each, all at once.
func (p *pool) everySlot(work func(slot int) error) error {
	p.idle.Store(0)
	var running errgroup.Group
	for slot := range p.slots {
		running.Go(func() error {
			defer p.idle.Add(1)
			return work(slot)
		})
	}
	return running.Wait()
}

// close ends the workers.
func (p *pool) close() {
	var closing sync.WaitGroup
	for _, w := range p.slots {
		if w != nil {
			closing.Go(func() { w.close(); p.relay(w) })
		}
	}
	closing.Wait()
	clear(p.slots)
}

// each runs the tests and gives their replies to take, in the tests' order
// however many run at once. It starts no more once ctx has ended or, under
// failFast, one has failed.
func (p *pool) each(ctx context.Context, tests iter.Seq[chosen], failFast bool, take func(job, reply)) error {
	// The window's library locks the main goroutine to its thread, and an
	// iter.Pull that is made there cannot be used from any other.
	done := make(chan error)
	go func() { done <- p.share(ctx, tests, failFast, take) }()
	return <-done
}

func (p *pool) share(ctx context.Context, tests iter.Seq[chosen], failFast bool, take func(job, reply)) error {
	next, stop := iter.Pull(tests)
	defer stop()
	q := &queue{next: next, take: take, failFast: failFast, early: map[int]outcome{}}
	return p.everySlot(func(slot int) error {
		for ctx.Err() == nil {
			c, place, ok := q.deal()
			if !ok {
				break
			}
			r, err := p.do(ctx, slot, c)
			if err != nil {
				q.close()
				return err
			}
			q.handIn(place, outcome{c.job, r})
		}
		return nil
	})
}

func (p *pool) do(ctx context.Context, slot int, c chosen) (reply, error) {
	if c.settled != nil {
		return *c.settled, nil
	}
	w := p.slots[slot]
	if w == nil {
		var err error
		if w, err = startProcess(p.plan); err != nil {
			return reply{}, fmt.Errorf("cannot start a worker process: %w", err)
		}
	}
	w.onShrink = func(cause string) { p.onShrink(c.job, cause) }
	c.Built = p.builds.finished()
	c.StepsSpent = p.stepViews.Load() >= maxStepViews
	var lent int64
	w.lend = func() int {
		more := p.idle.Swap(0)
		lent += more
		return int(more)
	}
	r := w.do(ctx, c.job, &p.prompt)
	p.idle.Add(lent)
	if r.Result.Steps != nil && r.Result.Status == result.Failed && !r.Result.RealTime {
		p.stepViews.Add(1)
	}
	p.relay(w)
	p.slots[slot] = w
	if r.Spent {
		p.slots[slot] = nil
	}
	if r.Wants != "" {
		if p.build(ctx, r.Wants); ctx.Err() != nil {
			return replyOf(c.failureAt(0, errInterrupted)), nil //nolint:nilerr // the reply tells of it
		}
		return p.do(ctx, slot, c)
	}
	if r.Unsettled != nil {
		c.Staged = append(c.Staged, *r.Unsettled)
		return p.do(ctx, slot, c)
	}
	return r, nil
}

// relay passes on what a worker has written to standard error.
func (p *pool) relay(w *process) {
	if text := w.child.Stderr.Take(); text != "" {
		p.console.Printf("%s\n", strings.TrimRight(text, "\n"))
	}
}
