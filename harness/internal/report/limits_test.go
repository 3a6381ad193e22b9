package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/report"
)

// Each case makes one part of a result large, in enough results to overfill the page.
func TestNoPartOfAResultEscapesTheSizeLimits(t *testing.T) {
	large := strings.Repeat("`x", 2<<20)
	for name, fill := range map[string]func(*report.Test){
		"notes":    func(r *report.Test) { r.Story = []report.Entry{{Kind: report.NoteEntry, Text: large}} },
		"output":   func(r *report.Test) { r.Output = large },
		"error":    func(r *report.Test) { r.Error += large },
		"findings": func(r *report.Test) { r.Findings = []report.Finding{{Kind: "desync", Message: large}} },
		"name":     func(r *report.Test) { r.Name += large },
		"skip":     func(r *report.Test) { r.Status, r.SkipReason = report.Skipped, large },
		"metrics":  func(r *report.Test) { r.Metrics = map[string]report.Metric{r.Name + large: {}} },
		"goldens":  func(r *report.Test) { r.Goldens = []report.GoldenUse{{Path: large, State: report.GoldenCreated}} },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSample(t)
			s.report.Run.Selection.Sweep = true
			const results = 7
			for i := range results {
				r := report.Test{Name: fmt.Sprint("test ", i), Index: i, Status: report.Failed, Error: "a.lua:1: wrong\n", Repro: fmt.Sprint("repeat-", i)}
				fill(&r)
				s.report.Add(r)
			}
			s.write()
			for file, limit := range map[string]int{"index.html": 22 << 20, "junit.xml": 9 << 20, "report.md": 1 << 20} {
				if size := len(read(t, s.dir, file)); size > limit {
					t.Errorf("%s has %d bytes", file, size)
				}
			}
			cases := results
			if name == "skip" {
				cases++ // a run that skips every test has a failed case of its own
			}
			if len(s.junit().Cases) != cases || !strings.Contains(read(t, s.dir, "index.html"), "repeat-6") {
				t.Error("a result was lost")
			}
			if len(read(t, s.dir, "report.json")) < results*len(large) {
				t.Error("report.json was cut")
			}
		})
	}
}
