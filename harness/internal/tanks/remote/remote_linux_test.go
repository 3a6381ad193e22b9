package remote_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// A run is known by its folder, which its processes share.
type run struct{ *labtest.Run }

func start(t *testing.T, lua string, o options) run {
	t.Parallel()
	labtest.NeedNamespaces(t)
	p := labtest.New(t, "a.lua", lua)
	p.Env, o.Real = []string{"DISPLAY="}, true
	return run{p.Start("a.lua", o)}
}

// results waits for the run to end, and to leave nothing behind.
func (r run) results() *labtest.Outcome {
	r.T.Helper()
	o := r.Wait()
	if left := r.processes("", ""); left != nil {
		r.T.Errorf("the processes %v are left behind", left)
	}
	return o
}

// processes lists those of the run that have the last argument and the state, each if given.
func (r run) processes(last, state string) []labtest.Process {
	dir, err := filepath.EvalSymlinks(r.Dir)
	if err != nil {
		r.T.Fatal(err)
	}
	return labtest.Processes(func(p labtest.Process) bool {
		cwd, _ := os.Readlink(p.Path("cwd")) // it may have just ended
		return cwd == dir && strings.HasSuffix(p.Read("cmdline"), last+"\x00") && strings.Contains(p.Read("status"), "State:\t"+state)
	})
}

func TestRealFirstPlaytestAgreesWithTheVirtual(t *testing.T) {
	labtest.NeedRealTime(t)
	play := func(realTime bool) []result.Test {
		o := options{Grep: []string{"networked"}, Jobs: 2, Golden: labtest.InRepository("golden"), Real: realTime}
		return run{labtest.New(t).Start(labtest.InRepository("scripts/lua/first_playtest.lua"), o)}.results().Passes().Tests
	}
	host := func(test result.Test) string {
		var election struct{ Winner string }
		if err := json.Unmarshal(test.GameData, &election); err != nil {
			t.Errorf("%s has no election: %v", test.Name, err)
		}
		return election.Winner
	}
	virtual, actual := play(false), play(true)
	compared := 0
	for i, v := range virtual {
		r := actual[i]
		if host(v) == "" || host(r) != host(v) {
			t.Errorf("%s has the host %q where the virtual run has %q", r.Name, host(r), host(v))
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
	o := start(t, realFaults, options{Jobs: 6}).results().Fails()
	for _, test := range o.Tests[:len(o.Tests)-1] {
		if test.Status != result.Passed {
			t.Errorf("%s: %s: %s%s", test.Name, test.Status, test.Error, test.SkipReason)
		}
	}
	last, kinds := o.Tests[len(o.Tests)-1], map[string]int{}
	for _, a := range last.Artifacts {
		if kinds[a.Kind]++; a.Kind != "replay" {
			continue
		}
		if says, _ := o.Replay(o.ArtifactOf(last, a.Name)); !strings.Contains(says, "ticks") || strings.Contains(says, "cut short") {
			t.Errorf("%s is not whole: %s", a.Path, says)
		}
	}
	if !strings.Contains(last.Error, "desync finding") || kinds["replay"] != 2 || kinds["bundle"] == 0 {
		t.Errorf("the desync gives %q and the artifacts %v", last.Error, kinds)
	}
}

func TestRealTanksGoThroughNATsAndChaos(t *testing.T) {
	o := start(t, `it("t", function()
  lab:match { seats = 4, map = "flat" }
  local a, b = lab:peer("a", { nat = "port-restricted", link = { delay = "20ms" } }), lab:peer("b", { nat = "symmetric" })
  local c = lab:peer("c")
  lab:start()
  assert(a:link_stats().down.dropped.nat + b:link_stats().down.dropped.nat > 0)
  lab:chaos { duration = "5s", faults = { "kills", "cuts", "links", "freezes" } }
  assert.matches("%[lab%] ", a:log() .. b:log() .. c:log())
end)`, options{PCAP: true}).results().Passes()
	o.Artifact("network.pcap")
}

func TestRealSkipsWhatNeedsVirtualTime(t *testing.T) {
	// Each is named by what its reason must hold.
	run := start(t, `
it("drift needs virtual time", function() lab:solo("a"):drift(5) end)
it("that very tick", function() lab:solo("a") lab:at_tick(5) end)
it("tick 1 had passed", function()
  lab:peer("a")
  lab:start()
  lab:at_tick(30)
  lab:at_tick(1)
end)`, options{})
	for _, test := range run.results().Fails().Tests {
		if test.Status != result.Skipped || !strings.Contains(test.SkipReason, test.Name) {
			t.Errorf("%s: %s: %s%s", test.Name, test.Status, test.Error, test.SkipReason)
		}
	}
	run.Start("a.lua", options{Real: true, Shrink: true}).Refuses("--shrink", "cannot go with --real")
}

func TestRealLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	const long, parent = `lab:wait("1h")`, "}" // its options are JSON
	for _, c := range []struct {
		name, ending string
		timeout      time.Duration
		signal       syscall.Signal
		to           []string // their last arguments
		code         int
		says         string
	}{
		{name: "pass", ending: `lab:wait("2s")`, says: "1 passed"},
		{name: "fail", ending: `lab:wait("2s") error("meant")`, code: labtest.Failed, says: "meant"},
		{name: "timeout", ending: long, timeout: 8 * time.Second, code: labtest.Failed, says: "timed out"},
		{name: "Ctrl-C", ending: long, signal: syscall.SIGINT, to: []string{parent}, code: labtest.Interrupted, says: "interrupted"},
		{name: "peer killed", ending: `lab:wait_until(function() return b:phase() == "down" end, "1h")`,
			signal: syscall.SIGKILL, to: []string{"frozen"}, code: labtest.Failed, says: "its process ended with the code 137"},
		{name: "worker killed", ending: long, signal: syscall.SIGKILL, to: []string{"worker"}, code: labtest.Failed, says: "the worker process died"},
		{name: "parent killed", ending: long, signal: syscall.SIGKILL, to: []string{parent}, code: -1},
		{name: "both killed", ending: long, signal: syscall.SIGKILL, to: []string{parent, "worker"}, code: -1},
	} {
		t.Run(c.name, func(t *testing.T) {
			lua := `it("ends", function() local a, b = lab:peer("a"), lab:peer("b") lab:wait("100ms") b:freeze("2h") ` + c.ending + ` end)`
			run := start(t, lua, options{Timeout: c.timeout})
			var frozen, targets []labtest.Process
			run.Until("a peer is stopped, and another runs", func() bool {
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
				_ = syscall.Kill(int(pid), c.signal) // the end of one may have ended the next
			}
			if code := run.Exit(); code != c.code || !strings.Contains(run.Console(), c.says) {
				t.Errorf("exit %d, want %d and %q:\n%s", code, c.code, c.says, run.Console())
			}
			run.Until("no process is left", func() bool { return run.processes("", "") == nil })
		})
	}
}
