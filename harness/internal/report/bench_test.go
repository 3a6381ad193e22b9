package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func BenchmarkWrite5000(b *testing.B) {
	write := func(b *testing.B, s *sample) {
		for b.Loop() {
			s.write()
		}
		b.ReportMetric(float64(len(read(b, s.dir, "index.html")))/1e6, "page-MB")
	}
	b.Run("seeds", func(b *testing.B) {
		before := liveHeap()
		s := newSample(b).shelved().sweep(5000, 96)
		held := liveHeap() - before
		write(b, s)
		b.ReportMetric(held/5000, "held-B/seed")
	})
	b.Run("tests with logs and plots", func(b *testing.B) { write(b, detailedRun(b, 5000)) })
}

// detailedRun has n tests, each with a timeline, 12 plot lines and 30 lines of log. One in 50 fails.
func detailedRun(t testing.TB, n int) *sample {
	s := newSample(t)
	s.run("test", 1, func(rec *record.Recorder) error {
		observe(rec, "snapshot applied")
		return fmt.Errorf("it broke")
	})
	model := s.report.Tests[0]
	model.Logs, s.report.Tests = model.Logs[:30], nil
	for i := range n {
		test := model
		test.Name, test.Index = fmt.Sprint("test ", i), i
		if i%50 > 0 {
			test.Status, test.Error, test.Excerpt = result.Passed, "", nil
		}
		s.report.Tests = append(s.report.Tests, test)
	}
	return s
}

// BenchmarkPage5000 loads the page, searches it and opens a late result.
func BenchmarkPage5000(b *testing.B) {
	browser := startChromium(b)
	for name, s := range map[string]*sample{"seeds": sweepRun(b, 5000, 96), "tests with logs and plots": detailedRun(b, 5000)} {
		b.Run(name, func(b *testing.B) { timePage(b, open(b, browser, s.write().dir, 1440, 1000)) })
	}
}

func timePage(b *testing.B, p tab) {
	var using time.Duration
	for b.Loop() {
		p.visit("")
		p.expectText("#statuses .all", "5,000")
		loaded := time.Now()
		p.get(`location.hash = "q=three_peers&status=passed&test=4998"`)
		p.expectCount("h1 .glyph.passed", 1)
		using += time.Since(loaded)
	}
	b.ReportMetric(using.Seconds()*1000/float64(b.N), "search-ms/op")
}
