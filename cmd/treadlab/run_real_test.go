//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A scriptRun is a `treadlab run` in a folder of its own, by which its processes are known.
type scriptRun struct {
	*process
	dir string
}

// A ranTest is a test as report.json has it.
type ranTest struct {
	Name, Status, Error, Digest string
	SkipReason                  string  `json:"skip_reason"`
	Virtual                     float64 `json:"virtual_seconds"`
	Wall                        float64 `json:"wall_seconds"`
	Findings                    []struct{ Kind, Peer, Message string }
	Metrics                     map[string]struct{ Value float64 }
	Election                    struct{ Winner string }
	Artifacts                   []struct{ Kind, Path string }
}

// startScripts runs with the arguments, beside a test.lua that holds lua.
func startScripts(t *testing.T, lua string, env []string, args ...string) *scriptRun {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "test.lua"), []byte(lua), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := treadlabIn(t, dir, append([]string{"run", "--report", "report"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return &scriptRun{startProcess(t, cmd), dir}
}

// results waits for the run to end with that code, and to leave nothing behind.
func (r *scriptRun) results(want exitCode) []ranTest {
	r.t.Helper()
	if code := r.wait(); code != want {
		r.t.Errorf("exit %d, want %d", code, want)
	}
	if left := r.processes("", ""); left != nil {
		r.t.Errorf("the processes %v are left behind", left)
	}
	var report struct{ Tests []ranTest }
	data, err := os.ReadFile(filepath.Join(r.dir, "report", "report.json"))
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil || len(report.Tests) == 0 {
		r.t.Fatal("no tests in the report: ", err)
	}
	return report.Tests
}

// processes lists those of the run that have the command and the state, each if given.
func (r *scriptRun) processes(command, state string) (pids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, folder := range folders {
		if cwd, _ := os.Readlink(folder + "/cwd"); cwd != r.dir {
			continue
		}
		args, _ := os.ReadFile(folder + "/cmdline") // it may have just ended
		status, _ := os.ReadFile(folder + "/status")
		if strings.HasSuffix(string(args), command+"\x00") && strings.Contains(string(status), "State:\t"+state) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (r *scriptRun) until(what string, done func() bool) {
	r.t.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatal("waited in vain until ", what)
		}
	}
}

var realTime = flag.Bool("real", false, "run the tests whose figures depend on the wall clock")

func TestRealFirstPlaytestAgreesWithTheVirtual(t *testing.T) {
	if !*realTime {
		t.Skip("it needs half a minute with the machine to itself: run `make real`")
	}
	script, err := filepath.Abs("../../scripts/lua/first_playtest.lua")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{script, "--grep", "networked", "--jobs", "2", "--golden", filepath.Join(script, "../../../golden")}
	virtual := startScripts(t, "", nil, args...).results(exitOK)
	actual := startScripts(t, "", nil, append(args, "--real")...).results(exitOK)
	compared := 0
	for i, v := range virtual {
		r := actual[i]
		if r.Status != "passed" || v.Election.Winner == "" || r.Election.Winner != v.Election.Winner {
			t.Errorf("%s: %s, with the host %q where the virtual run has %q", r.Name, r.Status, r.Election.Winner, v.Election.Winner)
		}
		if rtt, ok := v.Metrics["rtt"]; ok {
			compared++
			t.Logf("rtt: %v ms virtual, %v ms real", rtt.Value, r.Metrics["rtt"].Value)
			if math.Abs(r.Metrics["rtt"].Value-rtt.Value) > 10 {
				t.Error("they are over 10 ms apart")
			}
		}
	}
	if compared == 0 {
		t.Error("no test reports an rtt")
	}
}

const realFaults = `
local a, b
local function soon(what, fn) lab:wait_until(fn, "30s", what) end
local function heard()
  local had = b:net().received
  soon("datagrams", function() return b:net().received > had + 5 end)
end
before_each(function()
  lab:match { seats = 2, map = "flat" }
  a, b = lab:peer("a", { id = 1 }), lab:peer("b", { witness = true })
  lab:start()
  if b:is_host() then a, b = b, a end
end)

it("freeze", function()
  b:freeze("1s")
  local tick, tank = b:view().tick, b:tank()
  b:key("1")
  lab:wait("100ms")
  assert.equal("playing", b:phase())
  assert.same({ tick, tank, {} }, { b:view().tick, b:tank(), b:orders() })
  soon("the order", function() return (b:orders()[1] or {}).applied_tick end)
end)

it("kill, restart and leave", function()
  local seat, sent = b:seat(), b:link_stats().up.packets
  b:kill()
  assert.equal("down", b:phase())
  b:restart()
  assert(sent > 0 and b:link_stats().up.packets >= sent)
  soon("its seat", function() return b:phase() == "playing" and b:seat() == seat end)
  lab:drop { message = "hello", from = a } -- so that the goodbye waits for a ruling too
  b:set_link { delay = "50ms" }
  b:leave()
  soon("the goodbye", function() return lab:result().seats[seat + 1].pilot == "bot" end)
end)

it("set_link and rebind", function()
  b:set_link { up = { delay = "200ms" }, down = { duplicate = "50%" } }
  soon("the lag", function() return b:net().rtt_ms > 150 and b:link_stats().down.duplicated > 0 end)
  b:set_link {}
  b:rebind()
  b:key("1")
  soon("the order", function() return b:orders()[1].applied_tick end)
  heard()
end)

it("cut and drop", function()
  lab:cut(b, a)
  b:key("1")
  heard()
  assert.is_nil(b:orders()[1].applied_tick)
  assert(b:link_stats().up.dropped.partition > 0)
  lab:heal()
  soon("the order", function() return b:orders()[1].applied_tick end)
  lab:drop { from = a, to = b, message = "snapshot", count = 3 }
  soon("the drops", function() return a:link_stats().up.dropped.filter == 3 end)
  heard()
  assert.equal(3, a:link_stats().up.dropped.filter)
end)

it("ticks", function()
  lab:at_tick(lab:tick() + 3)
  lab:at_tick(lab:tick() - 1)
  for _ = 1, 10 do
    local due = lab:tick() + 2
    lab:wait_ticks(2)
    assert(lab:tick() >= due)
  end
end)

it("findings, logs and replays", function()
  assert.has_error(function() a:tamper { section = "tanks", field = "armor" } end)
  assert.matches("playing as seat", b:log())
  assert.equal(2, #lab:world("tanks").tanks)
  b:capture("b")
  b:set_link { delay = "500ms" }
  lab:wait("1s")
  b:tamper { section = "tanks", field = "armor", add = -1 }
  soon("the finding", function() return lab:findings("desync")[1] end)
end)
`

func TestRealFaults(t *testing.T) {
	t.Parallel()
	run := startScripts(t, realFaults, nil, "test.lua", "--real", "--jobs", "6")
	tests := run.results(exitFailed)
	for _, test := range tests[:len(tests)-1] {
		if test.Status != "passed" {
			t.Errorf("%s: %s: %s%s", test.Name, test.Status, test.Error, test.SkipReason)
		}
	}
	last, kinds := tests[len(tests)-1], map[string]int{}
	for _, a := range last.Artifacts {
		kinds[a.Kind]++
		if a.Kind != "replay" {
			continue
		}
		var out strings.Builder
		code := execute(t.Context(), []string{"treadlab", "replay", filepath.Join(run.dir, "report", a.Path)}, &out, &out)
		if code == exitCannot || !strings.Contains(out.String(), "ticks") || strings.Contains(out.String(), "cut short") {
			t.Errorf("%s is not whole: %s", a.Path, &out)
		}
	}
	if !strings.Contains(last.Error, "desync finding") || kinds["replay"] != 2 || kinds["bundle"] == 0 {
		t.Errorf("the desync gives %q and the artifacts %v", last.Error, kinds)
	}
}

func TestRealTanksGoThroughNATsAndChaos(t *testing.T) {
	t.Parallel()
	needNamespaces(t)
	run := startScripts(t, `it("t", function()
  lab:match { seats = 4, map = "flat" }
  local a, b = lab:peer("a", { nat = "port-restricted", link = { delay = "20ms" } }), lab:peer("b", { nat = "symmetric" })
  local c = lab:peer("c")
  lab:start()
  assert(a:link_stats().down.dropped.nat + b:link_stats().down.dropped.nat > 0)
  lab:chaos { duration = "5s", faults = { "kills", "cuts", "links", "freezes" } }
  assert.matches("%[lab%] ", a:log() .. b:log() .. c:log())
end)`, nil, "test.lua", "--real", "--pcap")
	if test := run.results(exitOK)[0]; test.Status != "passed" || !slices.ContainsFunc(test.Artifacts, func(a struct{ Kind, Path string }) bool { return a.Kind == "pcap" }) {
		t.Errorf("%+v", test)
	}
}

func TestRealSkipsWhatNeedsVirtualTime(t *testing.T) {
	t.Parallel()
	// Each is named by what its reason must hold.
	const lua = `
it("drift needs virtual time", function() lab:solo("a"):drift(5) end)
it("that very tick", function() lab:solo("a") lab:at_tick(5) end)
it("tick 1 had passed", function()
  lab:peer("a")
  lab:start()
  lab:at_tick(30)
  lab:at_tick(1)
end)`
	for _, test := range startScripts(t, lua, []string{"DISPLAY="}, "test.lua", "--real").results(exitFailed) {
		if test.Status != "skipped" || !strings.Contains(test.SkipReason, test.Name) {
			t.Errorf("%s: %s: %s%s", test.Name, test.Status, test.Error, test.SkipReason)
		}
	}
	for _, flag := range []string{"--shrink"} {
		var out strings.Builder
		code := execute(t.Context(), []string{"treadlab", "run", "--real", flag}, &out, &out)
		if code != exitCannot || !strings.Contains(out.String(), flag) || !strings.Contains(out.String(), "cannot go with --real") {
			t.Errorf("%s: exit %d: %s", flag, code, &out)
		}
	}
}

func TestRealLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	const long = `lab:wait("1h")`
	for _, c := range []struct {
		name, ending string
		flags        []string
		signal       syscall.Signal
		to           []string // commands
		code         exitCode
		says         string
	}{
		{name: "pass", ending: `lab:wait("2s")`, says: "1 passed"},
		{name: "fail", ending: `lab:wait("2s") error("meant")`, code: exitFailed, says: "meant"},
		{name: "timeout", ending: long, flags: []string{"--timeout", "8s"}, code: exitFailed, says: "timed out"},
		{name: "Ctrl-C", ending: long, signal: syscall.SIGINT, to: []string{"--real"}, code: exitInterrupted, says: "interrupted"},
		{name: "peer killed", ending: `lab:wait_until(function() return b:phase() == "down" end, "1h")`,
			signal: syscall.SIGKILL, to: []string{"frozen"}, code: exitFailed, says: "its process ended with the code 137"},
		{name: "worker killed", ending: long, signal: syscall.SIGKILL, to: []string{workerName}, code: exitFailed, says: "the worker process died"},
		{name: "parent killed", ending: long, signal: syscall.SIGKILL, to: []string{"--real"}, code: -1},
		{name: "both killed", ending: long, signal: syscall.SIGKILL, to: []string{"--real", workerName}, code: -1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			lua := `it("ends", function() local a, b = lab:peer("a"), lab:peer("b") lab:wait("100ms") b:freeze("2h") ` + c.ending + ` end)`
			run := startScripts(t, lua, nil, slices.Concat([]string{"test.lua"}, c.flags, []string{"--real"})...)
			var frozen, targets []int
			run.until("a peer is stopped, and another runs", func() bool {
				frozen = run.processes("peer", "T")
				return len(frozen) == 1 && len(run.processes("peer", "")) == 2
			})
			for _, command := range c.to {
				targets = append(targets, run.processes(command, "")...)
				if command == "frozen" {
					targets = frozen
				}
			}
			for _, pid := range targets {
				_ = syscall.Kill(pid, c.signal) // the end of one may have ended the next
			}
			if code := run.wait(); code != c.code || !strings.Contains(run.output(), c.says) {
				t.Errorf("exit %d, want %d and %q", code, c.code, c.says)
			}
			run.until("no process is left", func() bool { return run.processes("", "") == nil })
		})
	}
}
