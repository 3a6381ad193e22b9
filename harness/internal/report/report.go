// Package report keeps a run's results in a report folder, and writes them as
// report.json, junit.xml, index.html, report.md and lines on a console.
package report

import "github.com/treadlab/treadlab/harness/internal/result"

// Version is the format of report.json that this build writes.
const Version = 1

// Report is a whole run. A runner fills in Run, adds results and calls Summarize.
type Report struct {
	Generator string         `json:"generator"`
	Version   int            `json:"version"`
	Summary   result.Summary `json:"summary"`
	Run       result.Run     `json:"run"`
	Sweep     *Sweep         `json:"sweep,omitempty"`
	Baseline  *Comparison    `json:"baseline,omitempty"`
	// Experiment is there if the tests gave it anything.
	Experiment Experiment    `json:"experiment,omitzero"`
	Tests      []result.Test `json:"tests,omitzero"`

	folder *lockedFolder
	shelf  shelf
	rows   rowStore
	// extras are the files of the Experiment, and undrawn counts the pictures that it had no room for.
	extras  []output
	undrawn int
	// condensed stands in for the results of a report read by LoadBaseline.
	condensed *histories
}
