package runner

import (
	"fmt"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// serveTests has one worker run a new file of that many tests.
func serveTests(t testing.TB, count int) {
	t.Helper()
	project(t, "a.lua", fmt.Sprintf(`local n
		before_each(function() n = 1 end)
		for i = 1, %d do it("test " .. i, function() assert.equal(1, n) end) end`, count))
	w := &worker{fixture: toyFixture()}
	for i := range count {
		r := w.do(t.Context(), job{File: "a.lua", Name: fmt.Sprint("test ", i+1), Seed: 1, Index: i})
		if r.Result.Status != result.Passed {
			t.Fatal(r.Result.Error)
		}
	}
}

func TestTenTimesTheTestsAreTenTimesTheWork(t *testing.T) {
	allocations := func(count int) float64 { return testing.AllocsPerRun(1, func() { serveTests(t, count) }) }
	if ratio := allocations(2000) / allocations(200); ratio > 11 {
		t.Errorf("2,000 tests allocate %.1f times as often as 200", ratio)
	}
}

func BenchmarkTestsInAFile(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				serveTests(b, count)
			}
		})
	}
}
