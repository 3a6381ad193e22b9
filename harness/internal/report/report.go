// Package report keeps a run's results in a report folder, and writes them as
// report.json, junit.xml, index.html, report.md and lines on a console.
package report

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/report/chart"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Version is the format of report.json that this build writes.
const Version = 1

// Report is a whole run. A runner fills in Run, adds results and calls Summarize.
type Report struct {
	Generator string          `json:"generator"`
	Version   int             `json:"version"`
	Summary   result.Summary  `json:"summary"`
	Run       result.Run      `json:"run"`
	Sweep     *analysis.Sweep `json:"sweep,omitempty"`
	Hunt      *result.Hunt    `json:"hunt,omitempty"`
	// Chaos sums up all the runs that called lab:chaos.
	Chaos    result.Chaos         `json:"chaos,omitzero"`
	Baseline *analysis.Comparison `json:"baseline,omitempty"`
	// Coverage is there under --cover.
	Coverage *result.Coverage `json:"coverage,omitempty"`
	// Experiment is there if the tests gave it anything.
	Experiment Experiment    `json:"experiment,omitzero"`
	Tests      []result.Test `json:"tests,omitzero"`

	folder *lockedFolder
	shelf  shelf
	rows   rowStore
	// extras are the files of the Experiment, and undrawn counts the pictures that it had no room for.
	extras  []output
	undrawn int
	// covered says of each block of code whether it ran. It is nil without --cover.
	covered map[coverBlock]bool
	// heatmaps has them by the path of their picture.
	heatmaps map[string]func() chart.Heatmap
}

// Experiment adds the report's own files to what the results say together.
type Experiment struct {
	analysis.Experiment
	Tables  []RowTable `json:"tables,omitempty"`
	Printed *Printed   `json:"printed,omitempty"`
	// Files lists the pictures and whatever else it has in the folder of artifacts.
	Files []string `json:"files,omitempty"`
}

const generator = "treadlab"

// Summarize puts the tests in order and analyses them. wall is how long the run took, and base may be nil.
func (r *Report) Summarize(wall result.Seconds, base *Baseline) {
	r.Generator, r.Version, r.Summary = generator, Version, result.Summary{WallSeconds: wall}
	slices.SortStableFunc(r.Tests, func(a, b result.Test) int { return cmp.Compare(a.Index, b.Index) })
	slices.SortStableFunc(r.shelf.slots, func(a, b slot) int { return cmp.Compare(a.index, b.index) })
	analysis.AssignCases(r.Run, r.results(), r.reshelve)
	all, seeds := &analysis.Histories{Scripts: r.Run.Scripts}, make([]uint64, 0, r.Len())
	var tables rowTables
	var notices []string
	r.Chaos = result.Chaos{}
	for t := range r.results() {
		t.DeriveCause()
		r.Summary.Add(t)
		all.Add(t)
		if t.Chaos != nil {
			r.Chaos.Add(*t.Chaos)
		}
		if t.Status != result.Skipped {
			tables.add(t, r.rows.extents[t.Index])
		}
		if t.Notice != "" && !slices.Contains(notices, t.Notice) {
			notices = append(notices, t.Notice)
		}
		seeds = append(seeds, t.Seed)
	}
	r.sumUpHunt()
	e := &r.Experiment
	*e, r.rows.tooMany = Experiment{Experiment: all.Experiment(r.Run), Tables: tables.list}, tables.tooMany
	e.Warnings = append(e.Warnings, notices...)
	if r.Hunt != nil { // whose results are no fair sample
		e.Trends = nil
	}
	r.addPictures()
	if r.Run.Selection.Sweep {
		r.Sweep = all.Sweep(seeds)
		r.addPrinted()
	}
	r.summarizeCoverage()
	for _, o := range r.extras {
		e.Files = append(e.Files, o.name)
	}
	for i := range e.Tables {
		r.complete(&e.Tables[i])
	}
	all.Judge(r.Run, &e.Experiment, &r.Summary)
	if base != nil {
		r.Baseline = analysis.Compare(&base.histories, all, base.File, &e.Experiment)
	}
}
