// Package result is what a test produced, as plain data, with the few helpers
// that put such data into words. It imports nothing of ours.
package result

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"strings"
	"time"
)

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
	// Notice says how the test ran otherwise than its script asks, even if it passed.
	Notice string `json:"notice,omitempty"`
	// Repeat is set under --repeat. The rest is then of the first run that failed, or else of the first run.
	Repeat Repeat `json:"repeat,omitzero"`
	// Hunt is set in a run of a hunt, Chaos if the test has called lab:chaos, and Shrunk if its failure has been shrunk.
	Hunt   HuntRun `json:"hunt,omitzero"`
	Chaos  *Chaos  `json:"chaos,omitempty"`
	Shrunk *Shrunk `json:"shrunk,omitempty"`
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

// Repeat counts the runs of one test under one seed.
type Repeat struct {
	Runs   int `json:"runs"`
	Passed int `json:"passed"`
	// Differed counts those whose digest or frames were not the first run's. It is 0 in real time.
	Differed int `json:"differed"`
}

// Repeated says how its runs under --repeat went, or is "".
func (t *Test) Repeated() string {
	switch r := t.Repeat; {
	case r.Runs == 0:
		return ""
	case r.Differed > 0:
		return fmt.Sprintf("%d of %d runs differed from the first", r.Differed, r.Runs)
	case t.Status == Passed && t.Digest != "":
		return fmt.Sprintf("%d runs, all the same", r.Runs)
	default:
		return fmt.Sprintf("%d of %s passed, or %d%%", r.Passed, Count(r.Runs, "run"), 100*r.Passed/r.Runs)
	}
}

// Detail is the bulk of a result. The passing seeds of a sweep have only some Output.
type Detail struct {
	// Output is what the script printed.
	Output     string      `json:"output,omitempty"`
	Story      []Entry     `json:"story,omitempty"`
	FrameDiffs []FrameDiff `json:"frame_diffs,omitempty"`
	// Featured is set in a crowd. It names the peers of which the lanes, series, steps and log have the most.
	Featured []string `json:"featured,omitempty"`
	Lanes    []Lane   `json:"timeline,omitempty"`
	Series   []Series `json:"series,omitempty"`
	Tables   []Table  `json:"tables,omitempty"`
	Steps    *Steps   `json:"steps,omitempty"`
	// GameData is the game's own, and nothing else reads it. Its key is as released.
	GameData json.RawMessage `json:"election,omitempty"`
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
	// Noisy says that it differs between two runs of one seed, as CPU time does.
	Noisy bool `json:"noisy,omitempty"`
	// Usage says that the lab has measured it, as what a program used. Its name is such as "server cpu".
	Usage bool `json:"usage,omitempty"`
}

// ArtifactsDir is the folder of a report that holds the files of its results.
const ArtifactsDir = "artifacts"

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

// Dir is the golden folder of the run.
func (g GoldenUse) Dir() string { return path.Dir(path.Dir(g.Path)) }

// ExcerptOf returns the lines of source around line, or nil if it has no such line.
func ExcerptOf(file, source string, line int) *Excerpt {
	const before, after, width = 4, 2, 240
	lines := strings.Split(strings.TrimRight(source, "\r\n"), "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	e := &Excerpt{File: file, Line: line, First: max(line-before, 1)}
	for _, text := range lines[e.First-1 : min(line+after, len(lines))] {
		e.Lines = append(e.Lines, Clip(strings.TrimRight(text, " \t\r"), width))
	}
	return e
}
