package runner

import (
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/record"
)

// Errands has [Fixture.Errand] run for a shrink, on the cores for which the run has no other work. Each is in a process
// of its own. Any errand may be left undone, so a shrink must be able to do it too.
type Errands struct {
	of    *attempt
	hands []*hand
}

// A hand is a worker of a worker's.
type hand struct {
	process *process // nil until it is needed
	// errand is the one that it has been given, or "". Once done is closed, answer is there.
	errand, answer string
	done           chan struct{}
	stop           func()
}

// Await gives an errand's answer if that errand is under way, and otherwise "" at once.
// It first hands out as many of next as there are cores for, and calls off all others.
func (e *Errands) Await(ctx context.Context, errand string, next iter.Seq[string]) (answer string) {
	e.borrow(ctx)
	if len(e.hands) == 0 {
		return ""
	}
	own := e.handWith(errand)
	var wanted []string
	for other := range next {
		if other != errand && !slices.Contains(wanted, other) {
			wanted = append(wanted, other)
		}
		if len(wanted) == len(e.hands) {
			break
		}
	}
	if own != nil {
		<-own.done
		answer, own.errand = own.answer, ""
	}
	for _, h := range e.hands {
		if !slices.Contains(wanted, h.errand) {
			h.callOff()
		}
	}
	for _, other := range wanted {
		if answer == "" && e.handWith(other) == nil {
			e.begin(ctx, e.handWith(""), other)
		}
	}
	return answer
}

func (e *Errands) handWith(errand string) *hand {
	if i := slices.IndexFunc(e.hands, func(h *hand) bool { return h.errand == errand }); i >= 0 {
		return e.hands[i]
	}
	return nil
}

// borrow asks the parent for the cores that have fallen idle.
func (e *Errands) borrow(ctx context.Context) {
	if e.of.Update || ctx.Err() != nil || json.NewEncoder(e.of.replies).Encode(reply{Borrows: true}) != nil {
		return
	}
	select {
	case j := <-e.of.jobs:
		for range j.Lent {
			e.hands = append(e.hands, &hand{})
		}
	case <-e.of.ended:
	}
}

func (e *Errands) begin(ctx context.Context, h *hand, errand string) {
	j, given := e.of.job, e.of.settings
	j.Errand, j.Run, j.Runs = errand, 1+slices.Index(e.hands, h), 0 // Run gives it a folder of its own
	given.Watch = false
	ctx, h.stop = context.WithCancel(ctx)
	h.errand, h.answer, h.done = errand, "", make(chan struct{})
	go func() {
		defer close(h.done)
		if h.process == nil {
			h.process, _ = startWorker(given) // the errand is left undone
		}
		if h.process != nil {
			r := h.process.do(ctx, j, nil)
			if h.answer = r.Answer; r.Spent || ctx.Err() != nil {
				h.dismiss()
			}
		}
	}()
}

func (h *hand) callOff() {
	if h.stop != nil {
		h.stop()
		<-h.done
	}
	h.errand = ""
}

func (h *hand) dismiss() {
	if h.process != nil {
		h.process.close()
		h.process = nil
	}
}

// Close calls off every errand.
func (e *Errands) Close() {
	for _, h := range e.hands {
		h.callOff()
		h.dismiss()
	}
}

// runErrand is a hand's side of one.
func (w *worker) runErrand(ctx context.Context, j job) reply {
	a := &attempt{worker: w, job: j, recorder: record.New(w.recording(j)), scripts: &w.scripts}
	a.finishing.Store(true)
	var answer string
	stopped, _ := guard(ctx, 0, a.finishing.Load, func(ctx context.Context) {
		_ = safely(func() error { // the shrink will meet a panic for itself
			answer = w.fixture.Errand(ctx, a.rerun, j.Errand)
			return nil
		})
	})
	if stopped != nil {
		return reply{Spent: true}
	}
	return reply{Answer: answer}
}
