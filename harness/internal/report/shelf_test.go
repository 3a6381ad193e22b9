package report_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/report"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestAShelvedSweepWritesTheSameReport(t *testing.T) {
	held, shelved := sweepRun(t, 120, 96).write(), newSample(t).shelved().sweep(120, 96).write()
	if len(shelved.report.Tests) > 0 || shelved.report.Len() != 120 {
		t.Errorf("%d of %d results are in memory", len(shelved.report.Tests), shelved.report.Len())
	}
	shelved.report.Close()
	files, err := os.ReadDir(shelved.dir)
	if err != nil || len(files) != 5 {
		t.Fatal(files, err)
	}
	for _, name := range []string{"index.html", "junit.xml", "report.json", "report.md", "artifacts/0000-experiment/printed.txt"} {
		if read(t, held.dir, name) != read(t, shelved.dir, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestASweepAndItsBaselineHoldLittleForEachSeed(t *testing.T) {
	const seeds, most = 2000, 100
	sweepRun(t, 100, 96).write() // fills the encoders' caches
	before := liveHeap()
	s := newSample(t).shelved().sweep(seeds, 96).write()
	base, err := report.LoadBaseline(s.dir)
	must(t, err)
	if each := (liveHeap() - before) / seeds; each > most {
		t.Errorf("%.0f bytes for each seed, want %d at most", each, most)
	}
	s.report.Summarize(0, base)
	if c := s.report.Baseline; c.Steady != 2 || len(c.StillFailing) != 1 {
		t.Errorf("against itself: %+v", c)
	}
}

func TestAShelfThatFailsLosesNothingSilently(t *testing.T) {
	s := newSample(t).shelved().sweep(1, 96)
	s.report.Close()
	if s.sweep(1, 96); len(s.report.Tests) != 1 {
		t.Error("a result that could not be shelved is not in memory")
	}
	s.report.Summarize(0, nil)
	if err := s.report.Write(s.dir); err == nil || !strings.Contains(err.Error(), "cannot write the report") {
		t.Errorf("a result that could not be read back gives %v", err)
	}
}
