package programs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

type options = labtest.Options

var guestFolder, _ = filepath.Abs("../../testdata/programs/guest")

// project has a script, a.lua, which can call guest(name, args...) and, in real time, sh(name, text).
func project(t *testing.T, script string) *labtest.Project {
	t.Parallel()
	return labtest.New(t,
		"treadlab.toml", fmt.Sprintf("[programs]\nguest.go = %q\nsh = { command = ['sh', '-c'], crash = '^SCRIPT ERROR' }\n", guestFolder),
		"a.lua", `local function guest(name, ...) return lab:peer(name, { program = "guest", args = { ... } }) end `+
			`local function sh(name, text) lab:real_time() return lab:peer(name, { program = "sh", args = { text } }) end `+script)
}

func TestLongOutputPassesInLittleMemory(t *testing.T) {
	labtest.Stress(t)
	p := project(t, `it("agrees", function()
  local ann = guest("ann", "states", "units", 0, 10000)
  for i = 1, 3 do guest("p" .. i, "states", "units", 0, 10000) end
  lab:wait("120s")
  assert.equal("7000", ann:wait_output('"tick":(7000),', "0s"))
  assert.error_matches(function() ann:output() end, "wait_output searches any amount")
  lab:allow("desync")
  guest("late", "states", "units", 0, 9999)
  lab:wait("100ms")
  assert.equal("units", lab:findings("desync")[1].fields[1].path)
end)`)
	if _, err := exec.LookPath("time"); err != nil {
		t.Skip("GNU time is not installed")
	}
	p.Put("b.lua", `it("builds", function() lab:peer("a", { program = "guest", args = { "echo" } }) end)`)
	p.Run("b.lua", options{}).Passes()
	run := p.Command("a.lua", options{})
	timed := exec.Command("time", append([]string{"-f", "peak %M"}, run.Args...)...)
	timed.Dir = run.Dir
	out, _ := timed.CombinedOutput()
	found := regexp.MustCompile(`(?s)1 passed.*peak (\d+)`).FindSubmatch(out)
	if found == nil {
		t.Fatalf("%s", out)
	}
	if kilobytes, _ := strconv.Atoi(string(found[1])); kilobytes > 300_000 {
		t.Errorf("it took %d MB", kilobytes/1000)
	}
}

func TestWrongPassesInVirtualTimeFail(t *testing.T) {
	project(t, `
it([[bad_state .*"Score" was never compared.* bob spells it "score"]], function()
  guest("ann", "states", "Score", 0, 1) guest("bob", "states", "score", 0, 2) lab:wait("2s")
end)
it([[bad_state .*end each line with a newline]], function()
  guest("ann", "unended") lab:wait("1s")
end)
it([[bad_state .*from tick 5000 .* no tick met]], function()
  guest("ann", "states", "score", 0, 1) guest("bob", "states", "score", 5000, 2) lab:wait("2s")
end)
it([[^a.lua:\d+: panic finding on bob at 1s: it crashed:[^&]*main.go:\d+$]], function()
  local server = guest("server", "echo")
  guest("bob", "panic")
  finally(function() assert(lab:now() < 1.1, "the wait went on &") end)
  server:wait_output("joined", "1m")
end)
it([[^a.lua:\d+: panic finding on bob[\s\S]*and then: .*expected 1, got nil]], function()
  local bob = guest("bob", "panic")
  lab:wait("2s")
  assert.equal(1, bob:state())
end)`).Run("a.lua", options{}).FailsAsNamed()
}

func TestWrongPassesInRealTimeFail(t *testing.T) {
	labtest.NeedNamespaces(t)
	project(t, `
it("crash pattern matches:\\s+SCRIPT ERROR: boom$", function()
  sh("p", [[printf '\033[1;35mSCRIPT ERROR: \033[0mboom\n'; sleep 99]]):wait_output("^SCRIPT ERROR: boom$", "1m")
end)
it("crash pattern matches", function()
  sh("p", [[printf '50%%\r\033[KSCRIPT ERROR\n'; sleep 99]]):wait_output("ERROR", "1m")
end)
it("crash pattern matches:\\s+SCRIPT ERROR at the end", function()
  local p = sh("p", "printf 'SCRIPT ERROR at the end'; sleep 99")
  lab:wait_until(function() return p:output():find("end") end, "1m")
end)
local function leaves(text)
  local p = sh("p", text)
  p:wait_output("up", "1m")
  p:leave()
  lab:wait_until(function() return p:exit_code() end, "1m")
end
it("crashed with SIGSEGV", function() leaves("trap 'kill -SEGV $$' TERM; echo up; while :; do sleep 0.1; done") end)
it("crashed with SIGABRT", function()
  leaves([[sh -c 'trap "sleep 0.2; kill -ABRT $$" TERM; echo up; while :; do sleep 0.1; done' & wait]])
end)
it("limit finding .* printed more than the limit", function() sh("p", "yes $(printf %0999d 0)"):wait_output("never", "4m") end)
`).Run("a.lua", options{}).FailsAsNamed()
}

func TestAScriptSeesOutputAsItsReaderWould(t *testing.T) {
	project(t, `it("t", function()
  local ann = guest("ann", "echo")
  ann:write('\27[31mred\27[0m\ntreadlab-state {"tick":1,"hash":14695981039346656037}\27[0m in 3 ms\n')
  ann:wait_output("^red$", "1s")
  assert.equal("14695981039346656037", ann:state().hash)
  assert.is_nil((ann:output() .. ann:log()):find("\27"))
end)
it("may wait after a crash that is allowed, or mended", function()
  local ann, bob = guest("ann", "panic"), guest("bob", "panic")
  lab:allow("panic", ann)
  lab:wait("1.5s")
  bob:restart()
  lab:wait_until(function() return lab:now() > 2 end, "1s")
  lab:allow("panic", bob)
end)`).Run("a.lua", options{}).Passes()
}

func TestFailuresAreGroupedByWhereTheyHappened(t *testing.T) {
	o := project(t, `
for _, how in ipairs { "two places", "one place", "two errors", "one panic" } do
  it(how, function() guest("ann", "die", how) lab:wait("1s") end)
end
it("two invariants", function()
  guest("ann", "echo")
  lab:always(lab:seed() % 2 == 0 and "even" or "odd", function() return false end)
  lab:wait("1s")
end)
it("one assertion", function() assert.equal("x", ("y"):rep(lab:seed())) end)
it("one wait", function() guest("ann", "echo") lab:chaos { duration = "0s", recovered = function() end } end)
`).Run("a.lua", options{Seeds: "1..12", NoSteps: true})
	causes := map[string][]string{}
	for _, g := range o.Sweep.Failures {
		causes[g.Test] = append(causes[g.Test], g.Cause)
	}
	for _, r := range o.Tests {
		if want := map[string]int{"one": 1, "two": 2}[r.Name[:3]]; len(causes[r.Name]) != want {
			t.Fatalf("%s has the causes %q", r.Name, causes[r.Name])
		}
	}
	labtest.Contains(t, causes["one panic"][0], "panic in main.giveUp, at ", "guest/faults.go:")
	if got := causes["one wait"][0]; !strings.HasSuffix(got, "has not recovered from chaos after N s") {
		t.Errorf("the cause reads %q", got)
	}
}

func TestAShrunkScriptFailsForTheFirstReason(t *testing.T) {
	const script = `it("%s", function()
  local ann = guest("ann", "states", "moves", 0, 1)
  lab:chaos { duration = "30s", faults = { "freezes" } }
  assert(ann:state().tick >= %d, "too few moves")
end) `
	p := project(t, fmt.Sprintf(script, "needs faults", 2090)+fmt.Sprintf(script, "needs none", 9999))
	o := p.Run("a.lua", options{Shrink: true, NoSteps: true})
	labtest.Contains(t, o.Tests[0].Error, "shrunk to 1 of ", "and 30s of 30s")
	labtest.Contains(t, o.Tests[1].Error, "no fault is needed")
	p.Put("shrunk.lua", p.Text(o.Artifact("shrunk.lua")))
	labtest.Contains(t, p.Run("shrunk.lua", options{}).Tests[0].Error, "too few moves")
	p.Put("shrunk.lua", strings.ReplaceAll(p.Text("shrunk.lua"), "ann:freeze", "-- ann:freeze"))
	p.Run("shrunk.lua", options{}).Passes()
}

func TestASweepKeepsWhatItBuilt(t *testing.T) {
	t.Parallel()
	const source = "package main\n\nimport \"os\"\n\nfunc main() { text, _ := os.ReadFile(\"level\"); println(%q, string(text)) }\n"
	const script = `it("t", function() local p = lab:peer("p", { program = "p" }) lab:wait("1s") assert.equal("%s %[1]s\n", p:output()) end)`
	p := labtest.New(t, "go.mod", "module m\n\ngo 1.25\n", "treadlab.toml", "[programs.p]\ngo = '.'\nfiles = ['level']\n",
		"main.go", fmt.Sprintf(source, "old"), "level", "old", "old.lua", fmt.Sprintf(script, "old"), "new.lua", fmt.Sprintf(script, "new"))
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	p.Env = []string{"XDG_CACHE_HOME=" + p.Path("cache"), "GOCACHE=" + strings.TrimSpace(string(goCache)), "TMPDIR=" + t.TempDir()}
	sweep := p.Start("old.lua", options{Seeds: "1..1000000", Jobs: 1, Report: "sweep"})
	sweep.Until("a seed has copied its files", func() bool {
		found, _ := filepath.Glob(strings.TrimPrefix(p.Env[2], "TMPDIR=") + "/*/peer*/level")
		return found != nil
	})
	_ = sweep.Cmd.Process.Signal(syscall.SIGSTOP)
	p.Put("main.go", fmt.Sprintf(source, "new"))
	p.Put("level", "new")
	p.Run("new.lua", options{}).Passes()
	_ = sweep.Cmd.Process.Signal(syscall.SIGCONT)

	cached, _ := filepath.Glob(p.Path("cache/treadlab/programs/*/*"))
	if len(cached) != 1 || os.Truncate(cached[0], 300_000) != nil {
		t.Fatalf("the cache has %q", cached)
	}
	p.Run("new.lua", options{}).Passes()

	_ = sweep.Cmd.Process.Signal(os.Interrupt)
	_ = sweep.Cmd.Wait()
	if !regexp.MustCompile(`\d\d+ passed, 0 failed`).MatchString(sweep.Console()) {
		t.Error(sweep.Console())
	}
}

func TestACommandThatChangesDuringARunIsRefused(t *testing.T) {
	labtest.NeedNamespaces(t)
	t.Parallel()
	p := labtest.New(t, "treadlab.toml", "[programs.p]\ncommand = ['./game']\n", "game", "#!/bin/sh\necho >>$0\necho up\n",
		"a.lua", `it("t", function() lab:real_time() lab:peer("p", { program = "p" }):wait_output("up", "1m") end)`)
	if err := os.Chmod(p.Path("game"), 0o755); err != nil {
		t.Fatal(err)
	}
	o := p.Run("a.lua", options{Seeds: "1..2", Jobs: 1})
	if o.Tests[0].Error != "" || !strings.Contains(o.Tests[1].Error, `"p" has changed since this run began`) {
		t.Error(o.Console())
	}
}

func TestAKilledRunLeavesNoTemporaryFolder(t *testing.T) {
	p, temp := project(t, `it("t", function() guest("ann", "count") guest("bob", "states", "s", 0, 1) lab:wait("1000h") end)`), t.TempDir()
	p.Env = []string{"TMPDIR=" + temp}
	run := p.Start("a.lua", options{})
	holds := func(pattern string) bool {
		found, _ := filepath.Glob(temp + pattern)
		return found != nil
	}
	run.Until("ann has written", func() bool { return holds("/*/*/lives") })
	run.Kill()
	run.Until("the folder has gone", func() bool { return !holds("/*") })
}

func TestARunInRealTimeSaysSoAndHasNoDigest(t *testing.T) {
	labtest.NeedNamespaces(t)
	p := project(t, `it("real", function() sh("p", "sleep 99") lab:wait("100ms") end)
it("virtual", function() guest("p", "echo") lab:wait("7s") end)`)
	o := p.Run("a.lua", options{}).Passes()
	if real, virtual := o.Tests[0], o.Tests[1]; !real.RealTime || real.Digest != "" || virtual.RealTime || virtual.Digest == "" || o.Summary.VirtualSeconds != 7 {
		t.Errorf("%+v\n%+v", real, virtual)
	}
	labtest.Contains(t, o.Console(), "7s of virtual time and ", " of real time in ")
	o = p.Run("a.lua", options{Grep: []string{"real"}})
	if texts := []string{o.Console(), p.Text("reports/latest/report.md")}; slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "virtual") }) {
		t.Error(texts)
	}
}

func TestAProgramThatGetsLittleCPUIsNoHang(t *testing.T) {
	flag := filepath.Join(t.TempDir(), "busy")
	p := project(t, fmt.Sprintf(`it("t", function() guest("ann", "work", %q):wait_output("done", "1s") end)`, flag))
	if err := os.WriteFile(flag, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	run := p.Start("a.lua", options{})
	run.Until("it runs", func() bool { return labtest.ProcessesWith(flag) != nil })
	for pid, end := labtest.ProcessesWith(flag)[0], time.Now().Add(13*time.Second); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		_ = syscall.Kill(int(pid), syscall.SIGSTOP)
		time.Sleep(100 * time.Millisecond)
		_ = syscall.Kill(int(pid), syscall.SIGCONT)
	}
	_ = os.Remove(flag)
	run.Wait().Passes()
}
