package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// labResult is what these tests read of a test in report.json.
type labResult struct {
	Name, Status, Error, Digest, Repro string
	Metrics                            map[string]struct{ Value float64 }
	Artifacts                          []struct{ Name, Kind, Path string }
	Timeline                           []struct{ Marks []struct{ Kind, Text string } }
	Steps                              *struct {
		Note, Digest string
		Calls        []struct {
			Line, Moment, Gap int
			To                float64
			Call, Result      string
			Failure           bool
			Pointer           *struct{ Peer string }
		}
		Moments []struct {
			At    float64
			Peers []struct{ State, Path string }
		}
	}
}

// runLab runs playtests in the current folder, and gives their results.
func runLab(t *testing.T, want exitCode, args ...string) []labResult {
	t.Helper()
	expectExit(t, want, append([]string{"run"}, args...)...)
	var report struct{ Tests []labResult }
	if err := json.Unmarshal([]byte(textOf(t, "reports/latest/report.json")), &report); err != nil {
		t.Fatal(err)
	}
	return report.Tests
}

func (r labResult) artifact(t *testing.T, name string) string {
	t.Helper()
	for _, a := range r.Artifacts {
		if a.Name == name {
			return filepath.Join("reports/latest", a.Path)
		}
	}
	t.Fatalf("%q has no %s among %v", r.Name, name, r.Artifacts)
	return ""
}

func expectAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// enterLab makes a folder with the main playtest as a.lua, and goes there.
func enterLab(t *testing.T) (script string) {
	t.Helper()
	script = textOf(t, "../../scripts/lua/three_peers.lua")
	enterFolderOf(t, map[string]string{"a.lua": script})
	return script
}

func TestTwentyRunsAreOneRun(t *testing.T) {
	script := enterLab(t)
	// One name twenty times is twenty tests, which the workers share out.
	putText(t, "b.lua", "for _ = 1, 20 do\n"+strings.NewReplacer("expect_frame", "capture", `lab:expect_hashes("three-peers")`, "").Replace(script)+"end")
	first := runLab(t, exitOK, "a.lua", "--update")[0]
	for _, jobs := range []string{"1", "4"} {
		results := runLab(t, exitOK, "b.lua", "--jobs", jobs)
		for _, r := range results {
			if r.Digest != first.Digest || len(results) != 20 {
				t.Fatalf("with --jobs %s, one of %d has the digest %s, not %s", jobs, len(results), r.Digest, first.Digest)
			}
			expectExit(t, exitOK, "diff", r.artifact(t, "driving.png"), "golden/a/driving.png")
		}
	}
	if other := runLab(t, exitOK, "a.lua", "--seed", "2")[0]; other.Digest == first.Digest {
		t.Error("another seed gives the same digest")
	}
}

func TestAChangedClickFailsBothGoldens(t *testing.T) {
	script := enterLab(t)
	for range 2 {
		expectAll(t, runLab(t, exitFailed, "a.lua")[0].Error, "a.lua:17: ", "driving.png; run with --update", "a.lua:18: ")
	}
	runLab(t, exitOK, "a.lua", "--update")
	runLab(t, exitOK, "a.lua")
	putText(t, "a.lua", strings.Replace(script, "tile_y + 8", "tile_y + 7", 1))
	r := runLab(t, exitFailed, "a.lua")[0]
	expectAll(t, r.Error, "a.lua:17: ", " pixels", `"position 112.5, 72.5" became "position 112.5, 71.5"`, "a.lua:18: ", "tick 20", "tanks")
	expectAll(t, r.Repro, "treadlab run a.lua --grep ")
	for _, name := range []string{"driving-expected.png", "driving-actual.png", "driving-diff.png"} {
		r.artifact(t, name)
	}
	expectExit(t, exitOK, "replay", r.artifact(t, "host.replay"))
}

func TestPcallHidesNoGolden(t *testing.T) {
	enterLab(t)
	putText(t, "a.lua", `it("t", function() local a = lab:solo("a") lab:wait("2s")
		pcall(lab.expect_hashes, lab, "trace")
		pcall(a.expect_frame, a, "frame") end)`)
	expectAll(t, runLab(t, exitFailed, "a.lua")[0].Error, "a.lua:2: ", "trace.hashes", "a.lua:3: ", "frame.png")
}

func TestAMistakeInAScriptIsNamedWithItsLine(t *testing.T) {
	const two = `local a, b = lab:peer("a"), lab:peer("b") lab:start() `
	mistakes := [][2]string{
		{`lab:match { seets = 4 }`, `did you mean seats?`},
		{`lab:match { rules = { gun_relaod = "2s" } }`, `gun_reload`},
		{`lab:match { seats = 2, defenders = 3 }`, `defenders`},
		{`lab:peer("a", { link = { delay = 30 } })`, `did you mean "30ms"`},
		{`lab:peer("a", { link = { delay = "-1ms" } })`, `negative`},
		{`lab:peer("a", { link = { loss = "120%" } })`, `120%`},
		{`lab:peer("a", { link = "6g" })`, `"6g"`},
		{`lab:peer("a", { link = { trace = "back.trace" } })`, `back.trace:2`},
		{`lab:peer("a", { size = { 320, 200 } })`, `smaller than the least`},
		{`lab:peer("a", { seat = 9 })`, `no seat 9`},
		{`lab:peer("a") lab:peer("a")`, `named "a" already`},
		{`lab:peer("a", { id = 4 }) lab:peer("b", { id = 4 })`, `id 4 is a's`},
		{`lab:solo("a") lab:peer("b")`, `no network`},
		{`lab:solo("a"):key("entre")`, `did you mean "enter"`},
		{`lab:solo("a"):click_tile(200, 3)`, `off the map`},
		{`lab:solo("a"):expect_frame("x", { panel = "nett" })`, `no panel "nett"`},
		{`lab:solo("a") lab:wait("1s") lab:at_tick(3)`, `tick 3 has passed`},
		{`lab:solo("a") lab:wait_until(function() end, "1s", "rain")`, `waited 1s in vain for rain`},
		{`lab:solo("a") lab:destroy(0) lab:settle() lab:stage(0, { armor = 5 }) lab:settle()`, `refused the staging`},
		{`lab:start()`, `no peers`},
		{`lab:peer("a"):tank()`, `a: it is in no match yet`},
		{`lab:peer("a") lab:world()`, `call lab:start()`},
		{`lab:peer("a") lab:peer("b", { link = { loss = "100%" } }) lab:start()`, "after 30s:\n  a (lobby): waiting for players: 1 of 2.\n  b (lobby)"},
		{two + `lab:match { seats = 4 }`, `must come before`},
		{two + `b:kill() b:key("1")`, `b is down`},
		{two + `lab:partition({ a, b })`, `two groups`},
		{two + `lab:drop { message = "snapshots" }`, `did you mean "snapshot"`},
		{two + `a:tamper { section = "rng", field = "state" }`, `only a witness`},
		{two + `b:tamper { section = "tanks", field = "armour" }`, `it has seat, x, y`},
		{two + `b:tamper { section = "tanks", field = "armor" } lab:wait("1s")`, `desync finding on b: desync at tick`},
		{two + `b:set_link { delay = "300ms" } lab:wait("1s") b:tamper { section = "rng" }`, `rng.state is`},
		{two + `b:tamper { section = "rng" } a:kill()`, `no host has heard of it`},
		{two + `b:tamper { section = "rng" } a:kill() lab:converge()`, `no host has heard of it`},
		{two + `lab:destroy(b) lab:settle() lab:stage(b, { armor = 5 })`, `refused the staging`},
		{`lab:peer("a", { seat = 1 }) lab:peer("b", { seat = 1 })`, `asked for seat 1 already`},
		{`assert(loadstring("x = “a”"))`, `U+201C '“' cannot stand`},
		{two + `lab:allow("stale_view", a) b:stall("events") lab:destroy(3) lab:wait("3s")`, `stale_view finding on b`},
	}
	var script strings.Builder
	for i, m := range mistakes {
		fmt.Fprintf(&script, "it('%d', function() %s end)\n", i, m[0])
	}
	enterFolderOf(t, map[string]string{"a.lua": script.String(), "back.trace": "5\n4\n"})
	for i, r := range runLab(t, exitFailed, "a.lua") {
		if !strings.HasPrefix(r.Error, fmt.Sprintf("a.lua:%d: ", i+1)) || !strings.Contains(r.Error, mistakes[i][1]) {
			t.Errorf("%s\ngave %q, want %q", mistakes[i][0], r.Error, mistakes[i][1])
		}
	}
}

func TestARuleFlagHoldsOverTheScripts(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `it("a", function()
		lab:match { rules = { tank_armor = 7, gun_reload = "1s" } }
		assert.equal(9, lab:solo("a"):tank().armor)
		assert.equal("1s", lab:rules().gun_reload)
	end)`})
	runLab(t, exitOK, "a.lua", "--rule", "tank_armor=9")
	expectAll(t, expectExit(t, exitCannot, "run", "a.lua", "--rule", "tank_armour=9"), "tank_armor")
}

// A desync that the script plants stands in for a bug that chaos finds.
func TestAShrunkScriptRepeatsTheFailure(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `it("a\n'b'", function()
		local a, b = lab:peer("end"), lab:peer("b c", { link = { delay = "10ms" } })
		lab:start()
		lab:wait_until(function() return lab:tick() > 30 end, "5s")
		b:tamper { section = "tanks", id = 5, field = "fuel" }
		lab:chaos { duration = "30s" }
	end)`})
	r := runLab(t, exitFailed, "a.lua", "--seed", "7", "--rule", "tank_fuel=300", "--shrink")[0]
	shrunk := textOf(t, r.artifact(t, "shrunk.lua"))
	expectAll(t, shrunk, " to 0 of ", "lab:fix_seed(7)", `local peer_2 = lab:peer("b c", { link = { delay = "10ms" } })`, "lab:converge()")
	putText(t, "shrunk.lua", shrunk)
	_, want, _ := strings.Cut(r.Error, ": ")
	want, says, _ := strings.Cut(want, "\n")
	expectAll(t, says, "--shrink: shrunk to 0 of ")
	expectAll(t, runLab(t, exitFailed, "shrunk.lua")[0].Error, want, "tanks[5].fuel")
}

func TestTsharkReadsACaptureOfTheGame(t *testing.T) {
	if _, err := exec.LookPath("tshark"); err != nil {
		t.Skip("tshark is not installed")
	}
	enterLab(t)
	capture := runLab(t, exitOK, "a.lua", "--update", "--pcap")[0].artifact(t, "network.pcap")
	count := func(filter string) int {
		out, err := exec.Command("tshark", "-n", "-o", "udp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE", "-r", capture, "-Y", filter).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(out), "\n")
	}
	if ours, bad := count("udp.port == 47296 && frame.time_epoch < 8"), count("_ws.malformed || _ws.expert.severity == error"); ours < 500 || bad > 0 {
		t.Errorf("tshark finds %d datagrams of the game, and %d that are bad", ours, bad)
	}
}

func TestTheGamePlaysOnRecordedCellularLinks(t *testing.T) {
	traces, _ := filepath.Abs("../../../shared/data/mahimahi")
	if _, err := os.Stat(traces); err != nil {
		t.Skip("the Mahimahi traces are not here")
	}
	enterFolderOf(t, map[string]string{"a.lua": fmt.Sprintf(`
		local function drive(name, seconds)
			local trace = %q .. "/" .. name
			lab:match { limit = "1h" }
			lab:peer("host")
			lab:peer("witness")
			local car = lab:peer("car", { pilot = "bot", link = { delay = "20ms", up = { trace = trace .. ".up" }, down = { trace = trace .. ".down" } } })
			lab:start()
			local away, longest, total = 0, 0, 0
			for _ = 1, seconds * 10 do
				lab:wait("100ms")
				away = car:in_touch() and 0 or away + 0.1
				longest, total = math.max(longest, away), total + math.min(away, 0.1)
			end
			lab:converge()
			assert.equal(2, car:seat())
			lab:metric("in touch", 100 - 100 * total / seconds, { unit = "%%", min = 85 })
			return longest
		end
		it("AT&T", function() lab:metric("longest away", drive("ATT-LTE-driving-2016", 240), { max = 4 }) end)
		-- Its 11 s gaps lie within 25 s in which it carries 3 KB a second at most.
		it("Verizon", function() lab:metric("longest away", drive("Verizon-EVDO-driving", 1070), { min = 8, max = 25 }) end)`, traces)})
	runLab(t, exitOK, "a.lua")
	t.Log(textOf(t, "reports/latest/report.md"))
}
