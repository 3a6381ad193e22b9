// Package report holds the one model of a run's results, and writes it as
// report.json, junit.xml, index.html, report.md and lines on a console.
package report

import (
	"encoding/json"
	"math"
	"path"
	"strings"
	"time"
)

// Version is the format of report.json that this build writes.
const Version = 1

// Seconds is a virtual or wall-clock time.
type Seconds float64

// SecondsOf converts d, to the microsecond.
func SecondsOf(d time.Duration) Seconds { return Seconds(d.Microseconds()) / 1e6 }

// Duration converts s back.
func (s Seconds) Duration() time.Duration { return time.Duration(math.Round(float64(s) * 1e9)) }

// Tick counts the steps of a simulation.
type Tick int64

// Status is how a test ended.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Report is a whole run. A runner fills in Run, adds results and calls Summarize.
type Report struct {
	Generator string      `json:"generator"`
	Version   int         `json:"version"`
	Summary   Summary     `json:"summary"`
	Run       Run         `json:"run"`
	Sweep     *Sweep      `json:"sweep,omitempty"`
	Baseline  *Comparison `json:"baseline,omitempty"`
	// Experiment is there if the tests gave it anything.
	Experiment Experiment `json:"experiment,omitzero"`
	Tests      []Test     `json:"tests,omitzero"`

	folder *lockedFolder
	shelf  shelf
	rows   rowStore
	// extras are the files of the Experiment, and undrawn counts the pictures that it had no room for.
	extras  []output
	undrawn int
	// condensed stands in for the results of a report read by LoadBaseline.
	condensed *histories
}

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

// Test is the result of one test under one seed.
type Test struct {
	Name           string  `json:"name"`
	File           string  `json:"file"`
	Line           int     `json:"line"`
	Seed           uint64  `json:"seed"`
	Status         Status  `json:"status"`
	VirtualSeconds Seconds `json:"virtual_seconds"`
	WallSeconds    Seconds `json:"wall_seconds"`
	Digest         string  `json:"digest"`
	// Error starts with file:line.
	Error     string            `json:"error"`
	Repro     string            `json:"repro"`
	Findings  []Finding         `json:"findings"`
	Metrics   map[string]Metric `json:"metrics"`
	Artifacts []Artifact        `json:"artifacts"`

	// RealTime says that VirtualSeconds passed on the wall clock. Such a test has no digest.
	RealTime bool `json:"real_time,omitempty"`
	// Params has those of --param that the test read.
	Params Params `json:"params,omitempty"`
	// CountsIn has the cases that the result belongs to, if other seeds read parameters that it did not.
	CountsIn []Params `json:"counts_in,omitempty"`
	// Index is the result's place, from 0, in the selection of all shards.
	Index int `json:"index"`
	// Accept is the command that rewrites this test's goldens alone. It is
	// shown only when one of them is missing or differs.
	Accept     string `json:"accept,omitempty"`
	SkipReason string `json:"skip_reason,omitempty"`
	// Cause is equal for failures that are the same fault under other seeds.
	// Summarize derives it where it is empty.
	Cause     string      `json:"cause,omitempty"`
	Excerpt   *Excerpt    `json:"excerpt,omitempty"`
	Traceback string      `json:"traceback,omitempty"`
	Goldens   []GoldenUse `json:"goldens,omitempty"`

	Data
	Detail
}

// Detail is the bulk of a result. The passing seeds of a sweep have only some Output.
type Detail struct {
	// Output is what the script printed.
	Output     string      `json:"output,omitempty"`
	Story      []Entry     `json:"story,omitempty"`
	FrameDiffs []FrameDiff `json:"frame_diffs,omitempty"`
	Lanes      []Lane      `json:"timeline,omitempty"`
	Series     []Series    `json:"series,omitempty"`
	Tables     []Table     `json:"tables,omitempty"`
	Steps      *Steps      `json:"steps,omitempty"`
	// Election is a released field, which the tank game fills and nothing here reads.
	Election json.RawMessage `json:"election,omitempty"`
	Logs     []LogLine       `json:"logs,omitempty"`
	// Omitted counts, by the name of a list, the items cut to bound it.
	Omitted map[string]int `json:"omitted,omitempty"`
}

// Excerpt is the script around a failure.
type Excerpt struct {
	File string `json:"file"`
	// Line is the failing line, and First the number of Lines[0].
	Line  int      `json:"line"`
	First int      `json:"first"`
	Lines []string `json:"lines"`
}

// FindingKind names a sort of finding.
type FindingKind string

// Finding is something wrong that the lab saw without being asked.
type Finding struct {
	Kind     FindingKind `json:"kind"`
	Peer     string      `json:"peer"`
	Tick     Tick        `json:"tick"`
	Message  string      `json:"message"`
	Allowed  bool        `json:"allowed,omitempty"`
	Sections []string    `json:"sections,omitempty"`
	Fields   []Field     `json:"fields,omitempty"`
	// Cause tells this fault from others of its kind, as a place in the game's code does. It may be empty.
	Cause string `json:"cause,omitempty"`
	// At is when it was found, and Where the place in the script at that time.
	At    Seconds `json:"at,omitempty"`
	Where string  `json:"where,omitempty"`
}

// Field is one value on which a peer and its host disagree.
type Field struct {
	Path string `json:"path"`
	Host Value  `json:"host"`
	Peer Value  `json:"peer"`
}

// MaxMetric bounds the size of a metric, so that its statistics cannot overflow.
const MaxMetric = 1e100

// Metric is a figure that a script reported.
type Metric struct {
	Value float64  `json:"value"`
	Unit  string   `json:"unit,omitempty"`
	Min   *float64 `json:"min,omitempty"`
	Max   *float64 `json:"max,omitempty"`
}

// Artifact is a file that belongs to a result.
type Artifact struct {
	Name string `json:"name"`
	// Kind is "frame", "film", "step", "expected", "actual", "diff", "text", "hashes" or "log", or
	// what the file was attached as: "replay", "pcap", "bundle", "script".
	Kind string `json:"kind"`
	// Path leads from the report folder, with forward slashes.
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// auxiliary reports whether the file is there for the page or for `treadlab accept`, and not to be opened by itself.
func (a Artifact) auxiliary() bool { return a.Kind == "step" || a.Kind == "text" }

// GoldenState is what became of one comparison with a golden.
type GoldenState string

// The states of a golden. Created and Updated come only from --update.
const (
	GoldenMatched GoldenState = "matched"
	GoldenDiffers GoldenState = "differs"
	GoldenMissing GoldenState = "missing"
	GoldenCreated GoldenState = "created"
	GoldenUpdated GoldenState = "updated"
	GoldenSkipped GoldenState = "skipped"
)

// GoldenUse is one golden that a test asked for.
type GoldenUse struct {
	// Path names the .png or .hashes file, with forward slashes.
	Path  string      `json:"path"`
	State GoldenState `json:"state"`
	// Note says what an update changed, or why the golden was skipped.
	Note string `json:"note,omitempty"`
	// Change is equal for goldens that failed in the same way: "only in net: hash".
	Change string `json:"change,omitempty"`
	// Actual and ActualText lead from the report folder to what would take a failed golden's place.
	Actual     string `json:"actual,omitempty"`
	ActualText string `json:"actual_text,omitempty"`
	// Tainted says that the golden's test also failed for another reason, so that what it saw may not replace the golden.
	Tainted bool `json:"tainted,omitempty"`
}

// Failed reports whether the golden is missing or differs.
func (g GoldenUse) Failed() bool { return g.State == GoldenDiffers || g.State == GoldenMissing }

// Name is SCRIPT/NAME.
func (g GoldenUse) Name() string {
	return path.Base(path.Dir(g.Path)) + "/" + strings.TrimSuffix(path.Base(g.Path), path.Ext(g.Path))
}

// Written reports whether --update wrote the golden.
func (g GoldenUse) Written() bool { return g.State == GoldenCreated || g.State == GoldenUpdated }
