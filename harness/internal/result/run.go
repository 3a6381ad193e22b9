package result

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Summary counts a run's results.
type Summary struct {
	Passed         int     `json:"passed"`
	Failed         int     `json:"failed"`
	Skipped        int     `json:"skipped"`
	VirtualSeconds Seconds `json:"virtual_seconds"`
	// RealSeconds is the length of the tests in real time, which VirtualSeconds leaves out.
	RealSeconds Seconds `json:"real_seconds,omitempty"`
	WallSeconds Seconds `json:"wall_seconds"`
	// FailedBounds counts the bounds on a sweep that did not hold.
	FailedBounds int `json:"failed_bounds,omitempty"`
	// Error says why the run fails as a whole.
	Error string `json:"error,omitempty"`
}

// OK reports whether the run passes.
func (s Summary) OK() bool { return s.Failed+s.FailedBounds == 0 && s.Error == "" }

// Run says what was asked for, and what holds for the run as a whole.
type Run struct {
	// ID tells the report from all others, for `treadlab accept --run`. Write sets it.
	ID          string    `json:"id,omitempty"`
	Command     string    `json:"command,omitempty"`
	ToolVersion string    `json:"tool_version,omitempty"`
	Started     time.Time `json:"started,omitzero"`
	Selection   Selection `json:"selection"`
	Shard       Shard     `json:"shard,omitzero"`
	Interrupted bool      `json:"interrupted,omitempty"`
	// NotRun counts the results that an interrupt or --fail-fast left out.
	NotRun        int      `json:"not_run,omitempty"`
	UnusedGoldens []string `json:"unused_goldens,omitempty"`
	PrunedGoldens []string `json:"pruned_goldens,omitempty"`
	// Spared counts the runs that were not needed, since they differ from another only in parameters that it did not read.
	Spared  int                 `json:"spared,omitempty"`
	Scripts map[string]ScriptID `json:"scripts,omitempty"`
}

// Selection is what all the shards of one run have in common.
type Selection struct {
	// Flags shows a reader the paths and flags that chose the tests.
	Flags string `json:"flags,omitempty"`
	// Digest covers every selected test, the seeds, the parameters and the rules set.
	Digest string `json:"digest"`
	// Results counts tests times seeds times sets of parameters, over all shards, with any that were spared.
	Results int `json:"results"`
	// Sweep is set by --seeds.
	Sweep bool `json:"sweep,omitempty"`
	// Params are in the order given.
	Params []Param `json:"params,omitempty"`
}

// Shard is part Index, from 1, of Count. The zero Shard is a whole run.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// String is the line that ends a run: "3 passed, 1 failed, 0 skipped".
func (s Summary) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %d skipped", s.Passed, s.Failed, s.Skipped)
	if s.FailedBounds > 0 {
		text += "; " + Count(s.FailedBounds, "bound") + " failed"
	}
	return text
}

// CutShort says why the run is not whole, if it is not.
func (r Run) CutShort() string {
	switch {
	case r.Interrupted && r.NotRun == 0:
		return "interrupted"
	case r.Interrupted:
		return fmt.Sprintf("interrupted, with %s not run", Count(r.NotRun, "test"))
	case r.NotRun > 0:
		return fmt.Sprintf("stopped early, with %s not run", Count(r.NotRun, "test"))
	}
	return ""
}

// Add counts a result.
func (s *Summary) Add(t *Test) {
	switch t.Status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Skipped:
		s.Skipped++
	}
	total := &s.VirtualSeconds
	if t.RealTime {
		total = &s.RealSeconds
	}
	*total = Seconds(int64((*total+t.VirtualSeconds)*1e6+0.5)) / 1e6
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// ParamNames gives the name of each Param.
func (s Selection) ParamNames() (names []string) {
	for _, p := range s.Params {
		names = append(names, p.Name)
	}
	return names
}

// A ScriptID is the same for every path to one file on one machine, and does not tell the path.
type ScriptID string

// IDOf takes a script's absolute path, with its links resolved.
func IDOf(realPath string) ScriptID {
	sum := sha256.Sum256([]byte(realPath))
	return ScriptID(fmt.Sprintf("%x", sum[:8]))
}
