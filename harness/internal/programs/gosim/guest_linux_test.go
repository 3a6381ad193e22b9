package gosim_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestProgramsWork(t *testing.T) {
	t.Parallel()
	labtest.Testdata(t, "programs").Run("works.lua", options{PCAP: true}).Passes()
}

func TestAProgramThatMisbehavesFailsItsOwnTest(t *testing.T) {
	t.Parallel()
	labtest.Testdata(t, "programs").Run("fails.lua", options{Jobs: 2, NoSteps: testing.Short()}).FailsAsNamed()
}

func TestAProgramThatNeverStopsMeetsALimit(t *testing.T) {
	t.Parallel()
	labtest.Stress(t)
	labtest.Testdata(t, "programs").Run("limits.lua", options{Jobs: 2}).FailsAsNamed()
}

func TestAProgramsLuckRepeats(t *testing.T) {
	t.Parallel()
	// The digest covers all that the peers print.
	digests, runs := map[string]int{}, 0
	p := labtest.Testdata(t, "programs")
	run := func(times int, o options) {
		script := strings.Replace(p.Text("works.lua"), `it("repeats all its luck #luck", function()`, fmt.Sprintf(`for i = 1, %d do it(i .. " #luck", function()`, times), 1)
		p.Put("luck.lua", strings.Replace(script, "\nend)\n", "\nend) end\n", 1))
		o.Tags = []string{"luck"}
		for _, r := range p.Run("luck.lua", o).Passes().Tests {
			digests[r.Digest]++
			runs++
		}
	}
	some := labtest.Size(1, 10)
	run(some, options{Jobs: 1})
	for range labtest.Size(0, 2) {
		go func() {
			for t.Context().Err() == nil {
				runtime.Gosched()
			}
		}()
	}
	run(2*some, options{Jobs: 4})
	p = labtest.CopyOf(t, labtest.InRepository("harness/testdata/programs"))
	p.Env = []string{"PADDING=" + strings.Repeat("x", 5000), "GOGC=10", "TZ=Asia/Tokyo", "TMPDIR=" + t.TempDir()}
	run(2*some, options{Jobs: 4})
	if len(digests) != 1 || runs != 5*some {
		t.Errorf("%d runs gave the digests %v", runs, digests)
	}
	if run(1, options{Seed: "2"}); len(digests) != 2 {
		t.Error("another seed gave the same digest")
	}
}

func TestAProgramOpensNoRealSocket(t *testing.T) {
	t.Parallel()
	labtest.Need(t, "strace")
	p := labtest.Testdata(t, "programs")
	p.Run("works.lua", options{Grep: []string{"loopback"}}).Passes() // so that the build is not traced at length
	run := p.Command("works.lua", options{Grep: []string{"TCP|luck|names"}})
	traced := exec.Command("strace", append([]string{"-f", "--seccomp-bpf", "-qq", "-e", "trace=%network,execve", "-e", "signal=none", "-o", "calls"}, run.Args...)...)
	traced.Dir = run.Dir
	if out, err := traced.CombinedOutput(); strings.Contains(string(out), "ptrace") || strings.Contains(string(out), "PTRACE") {
		t.Skipf("strace may not trace here: %s", out)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	calls := p.Text("calls")
	if found := regexp.MustCompile(`(?m)^\d+ +(socket|connect|bind|send).*`).FindAllString(calls, 3); found != nil || !strings.Contains(calls, `/guest", ["/treadlab/`) {
		t.Errorf("the guest was not traced, or there are the calls %q", found)
	}
}

func TestNoProgramOutlivesAKilledRun(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "programs")
	mark := fmt.Sprint("mark-", time.Now().UnixNano())
	p.Put("a.lua", fmt.Sprintf(`it("spins", function()
  lab:peer("ann", { program = "guest", args = { "echo", %q } })
  lab:peer("bob", { program = "guest", args = { "spin", %[1]q } })
  lab:wait("1s")
end)`, mark))
	run := p.Start("a.lua", options{})
	run.Until("both run", func() bool { return len(labtest.ProcessesWith(mark)) == 2 })
	run.Kill()
	run.Until("both have gone", func() bool { return labtest.ProcessesWith(mark) == nil })
}

func BenchmarkThreePrograms(b *testing.B) {
	p := labtest.CopyOf(b, labtest.InRepository("harness/testdata/programs"))
	run := func(seeds string) {
		p.Run("works.lua", options{Tags: []string{"mesh"}, Seeds: seeds, Jobs: 1}).Passes()
	}
	run("")
	b.Run("play", func(b *testing.B) {
		for b.Loop() {
			run("1..5")
		}
		b.ReportMetric(float64(b.N)*5*60/b.Elapsed().Seconds(), "x-real-time")
	})
	b.Run("edit", func(b *testing.B) {
		for b.Loop() {
			p.Put("guest/edit.go", fmt.Sprintf("package main\n\nfunc init() { acts[%q] = nil }\n", time.Now()))
			run("")
		}
	})
}
