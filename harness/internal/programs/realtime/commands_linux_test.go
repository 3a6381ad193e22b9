//go:build !nowindow

package realtime_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

type options = labtest.Options

// commands is a project with a shell, with and without a screen.
func commands(t *testing.T) *labtest.Project {
	t.Parallel()
	labtest.NeedNamespaces(t)
	return labtest.Testdata(t, "screens")
}

func TestCommandsRunInNamespaces(t *testing.T) {
	commands(t).Run("native.lua", options{PCAP: true}).Passes()
}

func TestACommandSaysWhatItLacks(t *testing.T) {
	p := commands(t)
	p.Put("a.lua", `it("a", function() lab:real_time() lab:peer("ann", { program = "blind", args = { "echo no luck; read line" } }):key("a") lab:wait("500ms") end)`)
	denied := p.Command("native.lua", options{Grep: []string{"SIGTERM"}})
	cmd := exec.Command("unshare", append([]string{"--user", "--map-root-user", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}, denied.Args...)...)
	cmd.Dir = denied.Dir
	out, _ := cmd.CombinedOutput() // the test fails
	labtest.Contains(t, string(out), "does not let the lab make namespaces", "in Docker", "1 failed")
	if _, err := exec.LookPath("Xvfb"); err == nil {
		p.Run("a.lua", options{}).Fails("has no window open", "no luck")
	}
	p.OnlyOnPath("sh")
	p.Run("a.lua", options{}).Fails("apt install xvfb")
}

func descendants(of labtest.Process) (all []labtest.Process) {
	for _, child := range labtest.Processes(func(p labtest.Process) bool {
		return strings.Contains(p.Read("status"), fmt.Sprintf("\nPPid:\t%d\n", of))
	}) {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}

func TestNoDisplayOrNamespaceOutlivesAKilledRun(t *testing.T) {
	p := commands(t)
	labtest.Need(t, "Xvfb")
	mark := fmt.Sprint("mark-", time.Now().UnixNano())
	p.Put("a.lua", `it("draws", function() local ann = lab:peer("ann", { program = "screen" }) lab:wait("1s") ann:pixel(0, 0) end)
it("waits", function() lab:real_time() lab:peer("ann", { program = "blind", args = { "setsid sh -c 'sleep 999; :' `+mark+` & wait" } }) lab:wait("1m") end)`)
	run := p.Start("a.lua", options{Jobs: 1})
	run.Until("the command runs", func() bool { return len(labtest.ProcessesWith(mark)) >= 2 })
	all := descendants(labtest.Process(run.Cmd.Process.Pid))
	if len(all) < 7 {
		t.Fatalf("want a worker, a renderer, a keeper, two displays and two shells, and got %v", all)
	}
	run.Kill()
	for _, process := range all {
		// A zombie lacks a command line too.
		run.Until(fmt.Sprint(process, " has gone"), func() bool { return process.Read("cmdline") == "" })
	}
}

func TestATestInRealTimeKeepsItsMomentsOnRequest(t *testing.T) {
	p := commands(t)
	p.Put("a.lua", `it("a", function()
  lab:real_time()
  lab:peer("ann", { program = "sh", args = { "echo warning: no map; sleep 100" } }):wait_output("map", "10s")
  error("no")
end)`)
	plain, kept := p.Run("a.lua", options{}).Fails().Tests[0], p.Run("a.lua", options{Steps: true}).Fails().Tests[0]
	labtest.Contains(t, plain.Error+plain.Steps.Note, "s: warning: no map", "--steps keeps more")
	if len(plain.Steps.Calls) != 4 || len(plain.Steps.Moments) != 1 || len(kept.Steps.Moments) < 2 {
		t.Errorf("the steps are %+v, and under --steps %+v", plain.Steps, kept.Steps)
	}
}

func TestRealScreensTakeTheSameScript(t *testing.T) {
	labtest.NeedRealTime(t)
	p, both := labtest.Testdata(t, "screens"), options{Tags: []string{"both"}, Real: true}
	labtest.Contains(t, p.Run("works.lua", both).Passes().Console(), "3 passed")
	labtest.Contains(t, p.Run("answers.lua", both).Passes().Console(), "2 passed")
}

func TestRealTCPTakesAsLongAsTheVirtual(t *testing.T) {
	labtest.NeedRealTime(t)
	p := labtest.Testdata(t, "programs")
	sums := map[string][2]float64{}
	for i, realTime := range []bool{false, true} {
		for _, r := range p.Run("truth.lua", options{Seeds: "1..15", Jobs: 12, Real: realTime}).Passes().Tests {
			sum := sums[r.Name]
			sum[i] += r.Metrics["time"].Value
			sums[r.Name] = sum
		}
	}
	for name, sum := range sums {
		if t.Logf("%s: %.0f ms virtual, %.0f ms real", name, sum[0]/15, sum[1]/15); !(max(sum[0], sum[1]) < 2*min(sum[0], sum[1])) {
			t.Errorf("%s: they are more than a factor of two apart", name)
		}
	}
}
