package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/ballast"
)

const (
	maxHeap   = 512 << 20
	pollEvery = 20 * time.Millisecond
	// Work that was told to stop has stopGrace to do so, or finishGrace if it
	// is past its script and putting things in order.
	stopGrace   = time.Second
	finishGrace = 15 * time.Second
)

var (
	errInterrupted = errors.New("interrupted")
	errMemory      = fmt.Errorf("out of memory: a test may hold up to %d MiB", maxHeap>>20)
)

func wasInterrupted(f *script.Failure) bool { return errors.Is(f.Cause, errInterrupted) }

// guard runs work, and tells it to stop when ctx ends, when a timeout other
// than 0 has passed, or when it holds too much memory. It returns why it did,
// and whether work is running still.
func guard(ctx context.Context, timeout time.Duration, finishing func() bool, work func(context.Context)) (stopped error, hung bool) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if timeout > 0 {
		defer time.AfterFunc(timeout, func() { stop(fmt.Errorf("timed out after %s (see --timeout)", timeout)) }).Stop()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	// Counting polls, not time, is patient with a machine that is overloaded.
	for overdue := time.Duration(0); ; {
		select {
		case <-done:
			return context.Cause(ctx), false
		case <-poll.C:
		}
		heap := liveHeap()
		if heap > maxHeap {
			stop(errMemory)
		}
		if ctx.Err() == nil {
			continue
		}
		if overdue += pollEvery; overdue > finishGrace || overdue > stopGrace && !finishing() || heap > 4*maxHeap {
			return context.Cause(ctx), true
		}
	}
}

// liveHeap is what the last collection found in use, so garbage never counts. Nor does the ballast.
func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	weight := uint64(len(ballast.Weight))
	return max(sample[0].Value.Uint64(), weight) - weight
}
