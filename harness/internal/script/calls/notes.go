package calls

import (
	"errors"
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var reportCalls = labCalls{
	{
		Name: "note", Doc: "Adds a paragraph to the report.", Params: params{req("text", script.String, "")},
		Do: func(l *Session, c *script.Call) (any, error) {
			l.Recorder.Note(c.Arg("text").String())
			return nil, nil
		},
	},
	{
		Name: "metric", Doc: "Adds a figure to the report, and fails if it is out of its bounds. If `pcall` or a coroutine catches that, the test fails at its end. A later metric replaces one of the same name.",
		Params: params{req("name", script.String, ""), opt("value", script.Number, "It may be nil only with `mean` or `p95`, for a seed that has no such figure."), opt("options", script.Record("MetricOptions", "A figure's unit and bounds.",
			opt("unit", script.String, ""), opt("noisy", script.Bool, "Says that it differs between two runs of one seed, as CPU time does, so that `--baseline` takes only a large change for one."), opt("min", script.Number, ""), opt("max", script.Number, ""),
			opt("mean", rangeType, "Bounds on its mean over all seeds. They apply only under `--seeds`, and fail the run."), opt("p95", rangeType, "Likewise for its 95th percentile."),
		), "")},
		Do: func(l *Session, c *script.Call) (any, error) {
			o := c.Arg("options")
			stated, err := l.boundMetric(c)
			switch {
			case err != nil, stated && c.Arg("value").IsNil():
				return nil, err
			case c.Arg("value").IsNil():
				return nil, errors.New("lab:metric: value is missing or nil; it must be a finite number")
			}
			err = l.Recorder.Metric(c.Arg("name").String(),
				result.Metric{Value: c.Arg("value").Float(), Unit: o.Get("unit").String(), Noisy: o.Get("noisy").Bool(), Min: numberOf(o.Get("min")), Max: numberOf(o.Get("max"))})
			if l.breach == nil && errors.As(err, new(record.OutOfBounds)) {
				l.breach = fmt.Errorf("%v: %w", c.Where(), err)
				l.WillFail(err)
			}
			return nil, err
		},
	},
	{
		Name: "expect_hashes", Doc: "Compares every checkpoint so far with a golden trace. If they differ the test goes on, and fails at its end.",
		Params: params{req("name", script.String, "")},
		Do: func(l *Session, c *script.Call) (any, error) {
			if l.RealTime() && !l.Real { // which skips goldens
				return nil, errors.New("a trace repeats only in virtual time; in real time, state lines still hold the peers against each other")
			}
			var trace []golden.Checkpoint
			if l.game != nil {
				trace = l.game.Trace()
			}
			l.FailLater(l.Recorder.ExpectHashes(c.Arg("name").String(), trace))
			return nil, nil
		},
	},
}
