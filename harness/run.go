package harness

import (
	"context"
	"io"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/runner"
)

// The defaults of `treadlab run`.
const (
	DefaultScripts = golden.DefaultScripts
	DefaultGolden  = golden.DefaultDir
	DefaultReport  = report.DefaultDir
	DefaultTimeout = runner.DefaultTimeout
)

// RunOptions are the arguments and flags of `treadlab run`.
type RunOptions = runner.Config

// Run runs playtests, tells of them on w, and writes their report. If ctx ends,
// it writes the report as far as it got and returns ctx's error.
func Run(ctx context.Context, w io.Writer, o RunOptions) (passed bool, err error) {
	return runner.Run(ctx, w, newFixture(), o)
}

// Work serves a Run in the parent process, over standard input and output. It
// is called on the main goroutine, and the program exits when it returns.
func Work(ctx context.Context) error { return runner.Serve(ctx, newFixture()) }
