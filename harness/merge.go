package harness

import (
	"io"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/tanks"
)

// MergeOptions are the flags of `treadlab report merge`.
type MergeOptions struct {
	// Out is the folder for the merged report.
	Out string
	// Baseline, if set, is an earlier report.json to compare with.
	Baseline string
}

// Merge joins the report folders of all the shards of one run, and sums the
// whole up on w. A shard that is missing, repeated or from another run is an error.
func Merge(w io.Writer, folders []string, o MergeOptions) (passed bool, err error) {
	shards, err := report.LoadShards(folders)
	if err != nil {
		return false, err
	}
	baseline, err := report.LoadBaseline(o.Baseline)
	if err != nil {
		return false, err
	}
	r, err := shards.Merge(o.Out, tanks.AddElectionTable)
	if err != nil {
		return false, err
	}
	defer r.Close()
	// Two tests that share a golden may have run on different machines.
	golden.FailClashes(r.Tests)
	r.Summarize(r.Summary.WallSeconds, baseline)
	if err := r.Write(o.Out); err != nil {
		return false, err
	}
	report.NewConsole(w, 0, false).Finish(r, o.Out)
	return r.Summary.OK(), nil
}
