package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// Unless it is asked to, a run draws the steps of maxStepViews failures in virtual time, and of no test that took over slowTest.
	maxStepViews = 10
	slowTest     = 30 * time.Second
	// stepsAllowance is on top of a test's own timeout.
	stepsAllowance = time.Minute
)

// drawSteps gives the test its step view, or a note on why it has none.
func (a *attempt) drawSteps(ctx context.Context) (stopped error, hung bool) {
	without := func(why string) {
		a.recorder.SetSteps(&result.Steps{Note: why + ". Repeat it alone with --steps to see them."})
	}
	switch {
	case a.recorder.RealTime(): // it has them already, and no later run could give them
	case a.job.StepsSpent && (!a.Steps || a.Sweep):
		without(fmt.Sprintf("This test has no steps, since a run draws those of its first %d failures", maxStepViews))
		return nil, false
	case a.took > slowTest && !a.Steps && !a.Debug && !a.Show:
		without(fmt.Sprintf("This test has no steps, since it took over %v", slowTest))
		return nil, false
	}
	timeout := a.job.timeout(a.Timeout)
	if timeout > 0 {
		timeout += stepsAllowance
	}
	var failed error
	stopped, hung = guard(ctx, timeout, a.finishing.Load, func(ctx context.Context) {
		failed = safely(func() error {
			a.session.DrawSteps(ctx, a.rerun)
			return nil
		})
	})
	if !hung && cmp.Or(stopped, failed) != nil {
		without(fmt.Sprint("The steps could not be drawn: ", cmp.Or(stopped, failed)))
	}
	return stopped, hung
}
