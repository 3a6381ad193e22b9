package harness

import (
	"cmp"
	"io"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// AcceptOptions are the arguments and flags of `treadlab accept`. An empty folder takes its default.
type AcceptOptions = golden.Acceptance

// ErrGoldensLeft is the error of an Accept that has left the goldens of tests that failed for another reason, and taken the rest.
var ErrGoldensLeft = golden.ErrLeft

// Accept replaces the goldens that failed in a report with what its run saw, and tells of it on w.
func Accept(w io.Writer, o AcceptOptions) error {
	o.Report = cmp.Or(o.Report, report.DefaultDir)
	tests, err := report.WithFailedGoldens(o.Report, o.Run)
	if err != nil {
		return err
	}
	return golden.Accept(w, o, tests)
}
