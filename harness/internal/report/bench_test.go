package report_test

import (
	"fmt"
	"strconv"
	"testing"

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

// BenchmarkPage5000 times the page by its own clock: until it is first drawn, and from a sort or a search until that is.
func BenchmarkPage5000(b *testing.B) {
	seeds, tests := sweepRun(b, 5000, 96).write().dir, detailedRun(b, 5000).write().dir
	for name, start := range map[string]func(testing.TB) *browser{"chromium": startChromium, "firefox": startFirefox} {
		b.Run(name, func(b *testing.B) {
			browser := start(b)
			b.Run("seeds", func(b *testing.B) {
				timePage(b, open(b, browser, onDisk, seeds, "", wide), "sort", "sort=match+length+(s)", "#list .value")
			})
			b.Run("tests with logs and plots", func(b *testing.B) {
				timePage(b, open(b, browser, onDisk, tests, "", wide), "search", "q=three_peers&status=passed&test=4998", "h1 .glyph.passed")
			})
		})
	}
}

// timePage loads the page, and then goes to the hash, after which the page must have what the selector finds.
func timePage(b *testing.B, p tab, action, hash, selector string) {
	const drawn = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`
	var opening, acting float64
	add := func(sum *float64, expression string) {
		ms, err := strconv.ParseFloat(p.get(expression), 64)
		must(b, err)
		*sum += ms
	}
	for b.Loop() {
		p.visit("")
		add(&opening, "await "+drawn)
		p.expectText("#statuses .all", "5,000")
		add(&acting, fmt.Sprintf(`-performance.now() + await new Promise(done => (addEventListener("hashchange", () => done(%s)), location.hash = %q))`, drawn, hash))
		p.expect(fmt.Sprintf("$(%q) !== null", selector), true)
	}
	b.ReportMetric(opening/float64(b.N), "open-ms/op")
	b.ReportMetric(acting/float64(b.N), action+"-ms/op")
}
