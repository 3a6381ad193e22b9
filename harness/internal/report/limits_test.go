package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// Each case makes one part of a result large, in enough results to overfill the page.
func TestNoPartOfAResultEscapesTheSizeLimits(t *testing.T) {
	large := strings.Repeat("`x", 2<<20)
	for name, fill := range map[string]func(*result.Test){
		"notes":    func(r *result.Test) { r.Story = []result.Entry{{Kind: result.NoteEntry, Text: large}} },
		"output":   func(r *result.Test) { r.Output = large },
		"error":    func(r *result.Test) { r.Error += large },
		"findings": func(r *result.Test) { r.Findings = []result.Finding{{Kind: "desync", Message: large}} },
		"name":     func(r *result.Test) { r.Name += large },
		"skip":     func(r *result.Test) { r.Status, r.SkipReason = result.Skipped, large },
		"metrics":  func(r *result.Test) { r.Metrics = map[string]result.Metric{r.Name + large: {}} },
		"goldens":  func(r *result.Test) { r.Goldens = []result.GoldenUse{{Path: large, State: result.GoldenCreated}} },
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "notes" {
				t.Skip("`make stress` runs it")
			}
			s := newSample(t)
			s.report.Run.Selection.Sweep = true
			const results = 7
			for i := range results {
				r := result.Test{Name: fmt.Sprint("test ", i), Index: i, Status: result.Failed, Error: "a.lua:1: wrong\n", Repro: fmt.Sprint("repeat-", i)}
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
