package programs_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

var hostFolder, _ = filepath.Abs("testdata/host")

// hostProject has a script, a.lua, which can call play(program, habit). That starts a server, and then ann and bob.
func hostProject(t *testing.T, script string) *labtest.Project {
	t.Parallel()
	return labtest.New(t,
		"treadlab.toml", fmt.Sprintf("[programs]\nhost.go = %[1]q\ntraced = { go = %[1]q, traced = true }\nc.command = ['./host']\n", hostFolder),
		"a.lua", `local function play(program, habit)
  server = lab:peer("server", { program = program, args = { habit } })
  for _, name in ipairs { "ann", "bob" } do
    lab:wait("200ms")
    _G[name] = lab:peer(name, { program = program })
  end
  lab:wait("1500ms")
end `+script)
}

func needsCC(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil || runtime.GOARCH != "amd64" {
		t.Skip("it needs gcc, on amd64")
	}
}

// checkCauses requires that each test has failed for a cause that holds some text, or has passed if that is empty.
func checkCauses(t *testing.T, o *labtest.Outcome, want map[string]string) {
	t.Helper()
	if len(o.Tests) != len(want) {
		t.Fatalf("there are %d results, for %d tests", len(o.Tests), len(want))
	}
	for _, test := range o.Tests {
		if text := want[test.Name]; (test.Status == result.Passed) != (text == "") || !strings.Contains(test.Cause, text) {
			t.Errorf("%s has %s with the cause %q, and should have %q: %s", test.Name, test.Status, test.Cause, text, test.Error)
		}
	}
}

func leakScript(program string, habits map[string]string) (script string) {
	for habit := range habits {
		script += fmt.Sprintf("it(%[1]q, function() play(%[2]q, %[1]q) lab:check_leaks() end)\n", habit, program)
	}
	return script
}

func TestAGoroutineForEachVisitIsALeak(t *testing.T) {
	want := map[string]string{"goroutine": "leak of goroutines started at host/main.go:58", "none": "", "replay": ""}
	checkCauses(t, hostProject(t, leakScript("host", want)).Run("a.lua", options{NoSteps: true}), want)
}

func TestACrashInACheckForLeaksSaysSo(t *testing.T) {
	p := hostProject(t, `it("a", function() lab:fix_chaos(1, function() end) play("host", "six seats") lab:chaos {} end)`)
	o := p.Run("a.lua", options{HuntRun: "wild:1s", Seed: "1000", NoSteps: true}).Fails("while a check for leaks had players come and go")
	if text := o.Tests[0].Error; strings.Count(text, "panic finding") != 1 {
		t.Errorf("the panic is not told of once: %s", text)
	}
}

func TestOnlyWhatGrowsWithoutEndIsALeak(t *testing.T) {
	labtest.Stress(t)
	want := map[string]string{
		"memory": "leak of memory allocated at host/main.go:60", "socket": "leak of descriptors for TCP sockets on port 3000",
		"cache": "", "pool": "", "grace": "",
	}
	checkCauses(t, hostProject(t, leakScript("host", want)).Run("a.lua", options{NoSteps: true}), want)
}

func TestACommandLeaks(t *testing.T) {
	labtest.Stress(t)
	needsCC(t)
	want := map[string]string{
		"thread": "leak of threads in host", "socket": "leak of descriptors for TCP sockets on port 3000 in host",
		"zombie": "leak of child processes that have ended", "memory": "leak of memory in host", "none": "",
	}
	p := hostProject(t, leakScript("c", want))
	if out, err := exec.Command("gcc", "-pthread", "-o", p.Path("host"), "testdata/host.c").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	o := p.Run("a.lua", options{NoSteps: true})
	checkCauses(t, o, want)
	labtest.Contains(t, o.Tests[slices.IndexFunc(o.Tests, func(r result.Test) bool { return r.Name == "thread" })].Error, "await_mail")
}

func TestARaceIsFoundByEachDriver(t *testing.T) {
	labtest.Stress(t) // the first build with the detector compiles Go's library twice
	needsCC(t)
	p := hostProject(t, `it("patched", function() play("host", "unlocked") end)
it("traced", function() lab:peer("a", { program = "traced", args = { "alone" } }):wait_output("raced", "2s") end)
it("locked", function() play("host", "locked") lab:wait("5s") server:leave() lab:wait("1s") end)`)
	const cause = "race with a write in main.scoreOnce"
	o := p.Run("a.lua", options{Race: true, Repeat: "2", NoSteps: true})
	checkCauses(t, o, map[string]string{"patched": cause, "traced": "race with a write in main.", "locked": ""})
	labtest.Contains(t, o.Tests[0].Repro, "--race")
	if plain := p.Run("a.lua", options{Grep: []string{"patched"}}).Passes(); plain.Tests[0].Digest != o.Tests[0].Digest {
		t.Error("the detector has changed the digest")
	}
	labtest.NeedNamespaces(t)
	p.Put("b.lua", `it("real", function() lab:peer("a", { program = "host", args = { "alone" } }):wait_output("raced", "2m") end)`)
	checkCauses(t, p.Run("b.lua", options{Race: true, Real: true}), map[string]string{"real": "race with a write in main."})
}

func TestAHuntWithNoCCompilerSaysSo(t *testing.T) {
	p := hostProject(t, `it("plays", function() play("host", "unlocked") end)`)
	p.Env = append(p.Env, "CC=no-such-cc")
	o := p.Run("a.lua", options{HuntRun: "wild:1s", Seeds: "1..12"})
	labtest.Contains(t, p.Text("reports/latest/report.md"), "races were not looked for in host: the race detector needs a C compiler")
	if o.Summary.Passed != 12 {
		t.Errorf("it has ended with %v", o.Summary)
	}
	p.Run("a.lua", options{Race: true}).Fails("there is no no-such-cc on the PATH")
}

func TestCoverKeepsWhatAKilledPeerRan(t *testing.T) {
	p := hostProject(t, `it("a", function() play("host", "memory") server:kill() end) it("b", function() play("host", "grace") end)`)
	plain := p.Run("a.lua", options{})
	if o := p.Run("a.lua", options{Cover: true}); o.Tests[0].Digest != plain.Tests[0].Digest {
		t.Error("--cover has changed the digest")
	}
	cmd := exec.Command("go", "tool", "cover", "-func", p.Path("reports/latest/artifacts/cover.out"))
	cmd.Dir = hostFolder
	out, err := cmd.CombinedOutput()
	if text := strings.Join(strings.Fields(string(out)), " "); err != nil || !strings.Contains(text, "locked 100.0%") || !strings.Contains(text, "scoreOnce 0.0%") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestUsageIsMeasuredAndChangesNothing(t *testing.T) {
	p := hostProject(t, `it("asks", function()
  play("host", "grace")
  local used = server:usage()
  assert.is_true(used.cpu > 0 and used.memory > 0.1 and used.fps == nil)
  lab:metric("goroutines", used.goroutines, { min = 5, max = 5 })
end)
it("does not", function() play("host", "grace") end)`)
	o := p.Run("a.lua", options{Repeat: "2"})
	checkCauses(t, o, map[string]string{"asks": "", "does not": ""})
	metrics := o.Tests[1].Metrics
	if g, cpu := metrics["server goroutines"], metrics["server cpu"]; g.Value != 5 || g.Noisy || !cpu.Noisy || o.Tests[0].Digest != o.Tests[1].Digest {
		t.Errorf("it has the metrics %v, and the digests %s and %s", metrics, o.Tests[0].Digest, o.Tests[1].Digest)
	}
	if !slices.ContainsFunc(o.Tests[1].Series, func(s result.Series) bool { return s.Name == "memory" && s.Noisy }) {
		t.Errorf("its plots are %v", o.Tests[1].Series)
	}
}
