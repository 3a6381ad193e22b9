//go:build linux && amd64

package traced_test

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// These time whole runs, with the start of the lab and of the programs. A test keeps to one core.
func play(b *testing.B, p *labtest.Project, script string) {
	labtest.NeedNamespaces(b)
	var seconds float64
	for b.Loop() {
		seconds += float64(p.Run(script, options{}).Passes().Tests[0].VirtualSeconds)
	}
	b.ReportMetric(seconds/b.Elapsed().Seconds(), "x-real-time")
}

func BenchmarkNodeAt60Hz(b *testing.B) {
	labtest.Need(b, "node")
	play(b, labtest.CopyOf(b, "testdata"), "node60.lua")
}

func BenchmarkTwoDooms(b *testing.B) {
	labtest.Need(b, "/usr/games/chocolate-doom")
	p := labtest.CopyOf(b, labtest.InRepository("examples"))
	p.Put("doom.lua", strings.Replace(p.Text("doom.lua"), "end)", `lab:wait("24s") end)`, 1))
	play(b, p, "doom.lua")
}
