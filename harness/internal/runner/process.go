package runner

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/child"
)

// exitGrace is how long a worker may take to end once its input has.
const exitGrace = finishGrace + 5*time.Second

// process is the parent's end of a worker.
type process struct {
	child    *child.Process
	input    io.Closer
	jobs     *gob.Encoder
	replies  *json.Decoder
	watched  *watchList
	onShrink func(cause string)
	lend     func() (cores int)
	// patience is how long a job may take before the worker's own guard must have failed.
	patience time.Duration
}

func startProcess(p *plan) (*process, error) {
	// Workers that each took every core for their collectors would slow one another.
	// With only one, the read that waits for the next job would hold it for up to 20 ms.
	cores := max(2, runtime.GOMAXPROCS(0)/p.Jobs)
	w, err := startWorker(settings{
		Options: p.options, Golden: p.Golden, Report: p.Report, Update: p.Update, Sweep: p.sweep() || p.hunting(),
		Watch: p.Watch, NoSteps: p.NoSteps, Timeout: p.Timeout, Announces: p.hunting(), Args: p.WorkerArgs,
	}, "GOMAXPROCS="+strconv.Itoa(cores))
	if err != nil {
		return nil, err
	}
	if w.watched = p.watched; p.Timeout > 0 {
		w.patience = 3*p.Timeout + stepsAllowance + time.Minute // a test may run again for its fields, and for its steps
		if p.options.Shrink {
			w.patience += shrinkAllowance
		}
	}
	return w, nil
}

func startWorker(s settings, env ...string) (*process, error) {
	cmd := child.Self(s.Args...)
	cmd.Env = append(os.Environ(), env...)
	started, input, output, err := child.StartPiped(cmd)
	if err != nil {
		return nil, err
	}
	w := &process{child: started, input: input, jobs: gob.NewEncoder(input), replies: json.NewDecoder(output)}
	_ = w.jobs.Encode(s) // if this fails the worker is dead, and its first job says how
	return w, nil
}

// do always gives a reply. After one that is Spent, the process has ended.
func (w *process) do(ctx context.Context, j job, prompt *prompt) reply {
	answered := make(chan struct{})
	defer close(answered)
	go w.oversee(ctx, j.timeout(w.patience), answered)
	r, err := w.exchange(j)
	if err == nil && r.Question != nil {
		r, err = prompt.converse(ctx, w, r)
	}
	if err != nil {
		return w.replyForDead(ctx, j)
	}
	if r.Spent {
		w.close()
	}
	return r
}

// exchange sends a job, and waits for a result or a question.
func (w *process) exchange(j job) (r reply, err error) {
	if err := w.jobs.Encode(j); err != nil {
		return r, err
	}
	return w.receive()
}

func (w *process) receive() (reply, error) {
	for {
		var r reply
		switch err := w.replies.Decode(&r); {
		case err == nil && r.Lookup != nil:
			w.watched.add(string(r.Lookup.Path), r.Lookup.Stamp)
		case err == nil && r.Shrinking != "":
			w.onShrink(r.Shrinking)
		case err == nil && r.Borrows:
			_ = w.jobs.Encode(job{Lent: w.lend()}) // it fails if the worker has been told to stop
		default:
			return r, err
		}
	}
}

// oversee ends a job that is interrupted, or whose worker has stopped answering.
func (w *process) oversee(ctx context.Context, patience time.Duration, answered <-chan struct{}) {
	var overdue <-chan time.Time
	if patience > 0 {
		overdue = time.After(patience)
	}
	for interrupted := ctx.Done(); ; {
		select {
		case <-answered:
			return
		case <-interrupted:
			_ = w.input.Close() // only closed twice can it fail
			interrupted, overdue = nil, time.After(exitGrace)
		case <-overdue:
			fmt.Fprintln(&w.child.Stderr, "it gave no answer and was killed")
			w.child.Kill()
			return
		}
	}
}

func (w *process) replyForDead(ctx context.Context, j job) reply {
	exit := w.close()
	stderr := strings.TrimSpace(w.child.Stderr.Take())
	cause := fmt.Errorf("the worker process died (%s)", exit)
	if first, _, _ := strings.Cut(stderr, "\n"); first != "" {
		cause = fmt.Errorf("%w: %s", cause, first)
	}
	if ctx.Err() != nil {
		cause = errInterrupted
	}
	r := replyOf(j.failureAt(0, cause))
	r.Result.Traceback, r.Spent = stderr, true
	return r
}

// close ends the worker, and whatever it started and left behind.
func (w *process) close() *os.ProcessState {
	_ = w.input.Close() // only closed twice can it fail
	defer time.AfterFunc(exitGrace, w.child.Kill).Stop()
	return w.child.Wait()
}
