package report_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// experimentRun has each kind of picture, under three values of a parameter. shift moves the lag under the first.
func experimentRun(t testing.TB, shift float64) *sample {
	s, random := newSample(t), rand.New(rand.NewPCG(uint64(shift), 2))
	delays := []string{"10ms", "50ms", "<b>&"}
	s.report.Run.Selection = result.Selection{Sweep: true, Params: []result.Param{{Name: "delay", Values: delays}}}
	for i := range 120 {
		var points result.Grid
		points.Add(200+40*random.NormFloat64()+20*shift, 100+30*random.NormFloat64())
		lag, winners := random.NormFloat64(), make([]int, 8)
		if winners[random.IntN(8)]++; i < 40 {
			lag += shift
		}
		test := result.Test{Name: "study", Index: i, Seed: uint64(1 + i%40), Status: result.Passed}
		test.Params, test.ParamsRead, test.Output = result.Params{"delay": delays[i/40]}, []string{"delay"}, "</pre>hello\n"
		test.Metrics = map[string]result.Metric{"lag": {Value: lag}, "kills": {Value: float64(random.IntN(20))}}
		test.Tallies = []result.Tally{{Name: "winner", Labels: strings.Split("01234567", ""), Counts: winners, Declared: true}}
		test.Heatmaps = []result.Heatmap{{Name: "hits", Cells: points.Cells()}}
		test.Bounds = []result.Bound{{BoundKey: result.BoundKey{Kind: result.MeanBound, Name: "lag"}, Max: new(1.0), Line: 3}}
		s.report.Add(test)
	}
	return s
}

func experimentPage(p tab) {
	p.expectText("h1", "120 passed, 0 failed, 0 skipped; 1 bound failed")
	p.expectText(".finding.bad", "study [delay=10ms]")
	p.expectText(".verdict", "1 of 30 figures moved beyond chance")
	p.expectCount(".moved .card", 1)
	p.expectText(".printed", "study [delay=10ms, seed 1]: </pre>hello")
	p.expectCount(".trend .panel", 2)
	p.expectCount(".trend .before circle", 6)
	p.expectCount(".heatmap figure", 6)
	p.expectText(".trend:last-of-type", "Every seed passed")
	p.click(".trend:last-of-type summary")
	p.expectText(".trend table", "delay=<b>&40100%91.2% to 100%100%")
	p.look("experiment")
}
