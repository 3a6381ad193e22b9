//go:build linux && amd64

package traced_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// These time whole runs, with the start of the lab and of the programs. A test keeps to one core.
func play(b *testing.B, p *labtest.Project, script string, o options) {
	labtest.NeedNamespaces(b)
	var seconds float64
	for b.Loop() {
		for _, test := range p.Run(script, o).Passes().Tests {
			seconds += float64(test.VirtualSeconds)
		}
	}
	b.ReportMetric(seconds/b.Elapsed().Seconds(), "x-real-time")
}

func BenchmarkNodeAt60Hz(b *testing.B) {
	labtest.Need(b, "node")
	play(b, labtest.CopyOf(b, "testdata"), "node60.lua", options{})
}

func BenchmarkTwoDooms(b *testing.B) {
	labtest.Need(b, "/usr/games/chocolate-doom")
	p := labtest.CopyOf(b, labtest.InRepository("examples"))
	p.Put("doom.lua", strings.Replace(p.Text("doom.lua"), "end)", `lab:wait("24s") end)`, 1))
	play(b, p, "doom.lua", options{})
}

// Doom has no way back into a game, so its faults are those that it can outlast.
func BenchmarkChaosSweepAt10FPS(b *testing.B) {
	labtest.Need(b, "/usr/games/chocolate-doom")
	p := labtest.CopyOf(b, labtest.InRepository("examples"))
	p.Put("sweep.lua", `it("t", function()
  local function start(name, args) return lab:peer(name, { program = "doom", fps = 10, size = { 320, 240 }, link = { delay = "30ms" }, args = args }) end
  start("ann", { "-server", "-privateserver", "-nodes", 2, "-warp", 1, 1 })
  start("bob", { "-connect", "ann" }):wait_output("player 2 of 2", "10s")
  lab:chaos { duration = "20s", faults = { "links", "input" }, recovered = function() return true end }
end)`)
	play(b, p, "sweep.lua", options{Seeds: "1..3", Jobs: 1})
}

// The share is that of perf's samples in all of the lab's own processes, with their start and the report.
func BenchmarkTheLabsShareOfCPU(b *testing.B) {
	for script, program := range map[string]string{"doom.lua": "/usr/games/chocolate-doom", "acorns.lua": "chromium"} {
		b.Run(script, func(b *testing.B) {
			labtest.NeedNamespaces(b)
			labtest.Need(b, "perf")
			labtest.Need(b, program)
			p := labtest.CopyOf(b, labtest.InRepository("examples"))
			perf := func(args ...string) []byte {
				cmd := exec.Command("perf", args...)
				cmd.Dir = p.Dir
				out, err := cmd.CombinedOutput()
				if err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				return out
			}
			run, sum := p.Command(script, options{}), 0.0
			share := regexp.MustCompile(`([\d.]+)% +` + regexp.QuoteMeta(filepath.Base(run.Path)))
			for b.Loop() {
				perf(append([]string{"record", "-o", "perf.data", "-F", "1000"}, run.Args...)...)
				out := perf("report", "-i", "perf.data", "--sort", "comm", "--stdio")
				found := share.FindSubmatch(out)
				if found == nil {
					b.Fatalf("the lab is not in:\n%s", out)
				}
				percent, _ := strconv.ParseFloat(string(found[1]), 64) // perf has printed a number
				sum += percent
			}
			b.ReportMetric(sum/float64(b.N), "%-in-the-lab")
		})
	}
}
