package runner

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

type worker struct {
	settings
	fixture Fixture
	sources sandbox.Sources
	// onRequire is set under --watch.
	onRequire func(path string)
	scripts   script.Cache
	// jobs and replies are the two ways to the parent.
	jobs    chan job
	replies io.Writer
	// ended is closed when no more jobs will come.
	ended <-chan struct{}
}

// Serve is the whole life of a worker process, and is called on its main
// goroutine. The process must exit when it returns, since a test may be hung.
func Serve(ctx context.Context, fixture Fixture) error {
	jobs, replies := gob.NewDecoder(os.Stdin), os.Stdout
	os.Stdout = os.Stderr // a stray print must not pass for a reply
	w := &worker{fixture: fixture}
	if err := jobs.Decode(&w.settings); err != nil {
		return fmt.Errorf("a worker takes its jobs from `treadlab run`: %w", err)
	}
	if w.Watch {
		w.onRequire = func(path string) {
			// If the parent has gone, the end of the input stops this worker.
			_ = json.NewEncoder(replies).Encode(reply{Lookup: &moduleLookup{[]byte(path), stampOf(path)}})
		}
	}
	if !w.Show {
		return w.serve(ctx, jobs, replies)
	}
	var served error
	if err := fixture.Main(func() { served = w.serve(ctx, jobs, replies) }); err != nil {
		return err
	}
	return served
}

func (w *worker) serve(outer context.Context, in *gob.Decoder, out io.Writer) error {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(outer))
	interrupt := func() { cancel(errInterrupted) }
	defer context.AfterFunc(outer, interrupt)()
	jobs := make(chan job, 1)
	w.jobs, w.replies, w.ended = jobs, out, ctx.Done()
	go func() {
		defer interrupt()
		for j := (job{}); in.Decode(&j) == nil; j = (job{}) {
			jobs <- j
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case j := <-jobs:
			r := w.do(ctx, j)
			r.Spent = r.Spent || ctx.Err() != nil
			if err := send(out, j, r); err != nil || r.Spent {
				return err
			}
		}
	}
}

func send(out io.Writer, j job, r reply) error {
	err := json.NewEncoder(out).Encode(r)
	if errors.As(err, new(*json.UnsupportedValueError)) {
		failed := replyOf(j.failureAt(0, fmt.Errorf("the result cannot be reported: %w", err)))
		failed.Spent = r.Spent
		return send(out, j, failed)
	}
	return err
}
