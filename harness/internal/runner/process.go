package runner

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/self"
)

// exitGrace is how long a worker may take to end once its input has.
const exitGrace = finishGrace + 5*time.Second

// process is the parent's end of a worker.
type process struct {
	cmd     *exec.Cmd
	input   io.Closer
	jobs    *gob.Encoder
	replies *json.Decoder
	stderr  spill
	watched *watchList
	// closed ends the thread that started the process.
	closed chan struct{}
	// patience is how long a job may take before the worker's own guard must have failed.
	patience time.Duration
}

func startProcess(p *plan) (*process, error) {
	w := &process{cmd: self.Command(p.WorkerArgs...), watched: p.watched, closed: make(chan struct{})}
	// Workers that each took every core for their collectors would slow one another.
	// With only one, the read that waits for the next job would hold it for up to 20 ms.
	cores := max(2, runtime.GOMAXPROCS(0)/p.Jobs)
	w.cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cores))
	w.cmd.Stderr, w.cmd.WaitDelay = &w.stderr, time.Second
	isolate(w.cmd)
	dieWithParent(w.cmd.SysProcAttr)
	input, inputErr := w.cmd.StdinPipe()
	output, outputErr := w.cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that started a process, so that thread must outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := w.cmd.Start()
		started <- err
		if err == nil {
			<-w.closed
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	w.input, w.jobs, w.replies = input, gob.NewEncoder(input), json.NewDecoder(output)
	if p.Timeout > 0 {
		w.patience = p.Timeout + time.Minute
		if p.Shrink {
			w.patience += shrinkAllowance
		}
	}
	// If this fails the worker is dead, and its first job says how.
	_ = w.jobs.Encode(settings{Options: p.options, Golden: p.Golden, Report: p.Report, Update: p.Update, Sweep: p.sweep(), Watch: p.Watch, Timeout: p.Timeout})
	return w, nil
}

// do always gives a reply. After one that is Spent, the process has ended.
func (w *process) do(ctx context.Context, j job) reply {
	answered := make(chan struct{})
	defer close(answered)
	go w.oversee(ctx, answered)
	var r reply
	err := w.jobs.Encode(j)
	if err == nil {
		err = w.replies.Decode(&r)
	}
	for err == nil && r.Lookup != nil {
		w.watched.add(string(r.Lookup.Path), r.Lookup.Stamp)
		r = reply{}
		err = w.replies.Decode(&r)
	}
	if err != nil {
		return w.autopsy(ctx, j)
	}
	if r.Spent {
		w.close()
	}
	return r
}

// oversee ends a job that is interrupted, or whose worker has stopped answering.
func (w *process) oversee(ctx context.Context, answered <-chan struct{}) {
	var overdue <-chan time.Time
	if w.patience > 0 {
		overdue = time.After(w.patience)
	}
	for interrupted := ctx.Done(); ; {
		select {
		case <-answered:
			return
		case <-interrupted:
			_ = w.input.Close() // only closed twice can it fail
			interrupted, overdue = nil, time.After(exitGrace)
		case <-overdue:
			fmt.Fprintln(&w.stderr, "it gave no answer and was killed")
			kill(w.cmd.Process)
			return
		}
	}
}

func (w *process) autopsy(ctx context.Context, j job) reply {
	w.close()
	lastWords := strings.TrimSpace(w.stderr.take())
	cause := fmt.Errorf("the worker process died (%s)", w.cmd.ProcessState)
	if first, _, _ := strings.Cut(lastWords, "\n"); first != "" {
		cause = fmt.Errorf("%w: %s", cause, first)
	}
	if ctx.Err() != nil {
		cause = errInterrupted
	}
	r := replyOf(j.failureAt(0, cause))
	r.Result.Traceback, r.Spent = lastWords, true
	return r
}

// close ends the worker, and whatever it started and left behind.
func (w *process) close() {
	_ = w.input.Close() // only closed twice can it fail
	defer time.AfterFunc(exitGrace, func() { kill(w.cmd.Process) }).Stop()
	_ = w.cmd.Wait() // ProcessState has the outcome
	kill(w.cmd.Process)
	close(w.closed)
}

// spill holds the start of what a worker has written to standard error.
type spill struct {
	mu   sync.Mutex
	text bytes.Buffer
	lost int
}

func (s *spill) Write(data []byte) (int, error) {
	const limit = 8 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := min(len(data), limit-s.text.Len())
	s.text.Write(data[:kept])
	s.lost += len(data) - kept
	return len(data), nil
}

func (s *spill) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.text.String()
	if s.lost > 0 {
		text += fmt.Sprintf("\n(and %d bytes more)\n", s.lost)
	}
	s.text.Reset()
	s.lost = 0
	return text
}
