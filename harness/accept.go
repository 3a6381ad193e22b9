package harness

import (
	"io"

	"github.com/treadlab/treadlab/harness/internal/golden"
)

// AcceptOptions are the arguments and flags of `treadlab accept`. An empty folder takes its default.
type AcceptOptions struct {
	Report, Golden string
	// Names, Test and Group each narrow the choice, if they are given.
	Names       []string
	Test, Group string
}

// Accept replaces the goldens that failed in a report with what its run saw, and tells of it on w.
func Accept(w io.Writer, o AcceptOptions) error { return golden.Accept(w, golden.Acceptance(o)) }
