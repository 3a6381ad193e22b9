package tanks_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// threePeers has the main playtest as a.lua.
func threePeers(t *testing.T) *labtest.Project {
	t.Parallel()
	script, err := os.ReadFile(labtest.InRepository("scripts/lua/three_peers.lua"))
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, "a.lua", string(script))
}

func TestTwentyRunsAreOneRun(t *testing.T) {
	p, times := threePeers(t), labtest.Size(4, 20)
	// One name many times is many tests, which the workers share out.
	p.Put("b.lua", fmt.Sprintf("for _ = 1, %d do\n%send", times, strings.NewReplacer("expect_frame", "capture", `lab:expect_hashes("three-peers")`, "").Replace(p.Text("a.lua"))))
	first := p.Run("a.lua", options{Update: true}).Passes().Tests[0]
	for _, jobs := range []int{1, 4} {
		o := p.Run("b.lua", options{Jobs: jobs}).Passes()
		for _, r := range o.Tests {
			if r.Digest != first.Digest || len(o.Tests) != times {
				t.Fatalf("with --jobs %d, one of %d has the digest %s, not %s", jobs, len(o.Tests), r.Digest, first.Digest)
			}
			var says strings.Builder
			if equal, err := harness.Diff(t.Context(), &says, p.Path(o.ArtifactOf(r, "driving.png")), p.Path("golden/a/driving.png"), harness.DiffOptions{}); !equal || err != nil {
				t.Errorf("%v\n%s", err, &says)
			}
		}
	}
	if other := p.Run("a.lua", options{Seed: "2"}).Passes().Tests[0]; other.Digest == first.Digest {
		t.Error("another seed gives the same digest")
	}
}

func TestAChangedClickFailsBothGoldens(t *testing.T) {
	p := threePeers(t)
	for range 2 {
		labtest.Contains(t, p.Run("a.lua", options{NoSteps: true}).Fails().Tests[0].Error, "a.lua:17: ", "driving.png; run with --update", "a.lua:18: ")
	}
	p.Run("a.lua", options{Update: true}).Passes()
	p.Run("a.lua", options{}).Passes()
	p.Put("a.lua", strings.Replace(p.Text("a.lua"), "tile_y + 8", "tile_y + 7", 1))
	o := p.Run("a.lua", options{}).Fails()
	r := o.Tests[0]
	labtest.Contains(t, r.Error, "a.lua:17: ", " pixels", `"position 112.5, 72.5" became "position 112.5, 71.5"`, "a.lua:18: ", "tick 20", "tanks")
	labtest.Contains(t, r.Repro, "treadlab run a.lua --grep ")
	for _, name := range []string{"driving-expected.png", "driving-actual.png", "driving-diff.png"} {
		o.Artifact(name)
	}
	if says, agrees := p.Replay(o.Artifact("host.replay")); !agrees {
		t.Error(says)
	}
}

func TestPcallHidesNoGolden(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `it("t", function() local a = lab:solo("a") lab:wait("2s")
		pcall(lab.expect_hashes, lab, "trace")
		pcall(a.expect_frame, a, "frame") end)`)
	labtest.Contains(t, p.Run("a.lua", options{NoSteps: true}).Fails().Tests[0].Error, "a.lua:2: ", "trace.hashes", "a.lua:3: ", "frame.png")
}

func TestARuleFlagHoldsOverTheScripts(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `it("a", function()
		lab:match { rules = { tank_armor = 7, gun_reload = "1s" } }
		assert.equal(9, lab:solo("a"):tank().armor)
		assert.equal("1s", lab:rules().gun_reload)
	end)`)
	p.Run("a.lua", options{Rules: []string{"tank_armor=9"}}).Passes()
	p.Start("a.lua", options{Rules: []string{"tank_armour=9"}}).Refuses("tank_armor")
}

// A desync that the script plants stands in for a bug that chaos finds.
func TestAShrunkScriptRepeatsTheFailure(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `it("a\n'b'", function()
		local a, b = lab:peer("end"), lab:peer("b c", { link = { delay = "10ms" } })
		lab:start()
		lab:wait_until(function() return lab:tick() > 30 end, "5s")
		b:tamper { section = "tanks", id = 5, field = "fuel" }
		lab:chaos { duration = "30s" }
	end)`)
	o := p.Run("a.lua", options{Seed: "7", Rules: []string{"tank_fuel=300"}, Shrink: true, NoSteps: true}).Fails()
	shrunk := p.Text(o.Artifact("shrunk.lua"))
	labtest.Contains(t, shrunk, " to 0 of ", "lab:fix_seed(7)", `local peer_2 = lab:peer("b c", { link = { delay = "10ms" } })`, "lab:converge()")
	p.Put("shrunk.lua", shrunk)
	_, want, _ := strings.Cut(o.Tests[0].Error, ": ")
	want, says, _ := strings.Cut(want, "\n")
	labtest.Contains(t, says, "--shrink: no fault is needed")
	labtest.Contains(t, p.Run("shrunk.lua", options{NoSteps: true}).Fails().Tests[0].Error, want, "tanks[5].fuel")
}

func TestTsharkReadsACaptureOfTheGame(t *testing.T) {
	labtest.Need(t, "tshark")
	p := threePeers(t)
	capture := p.Path(p.Run("a.lua", options{Update: true, PCAP: true}).Passes().Artifact("network.pcap"))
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
	t.Parallel()
	traces := labtest.InRepository("../shared/data/mahimahi")
	if _, err := os.Stat(traces); err != nil {
		t.Skip("the Mahimahi traces are not here")
	}
	p := labtest.New(t, "a.lua", fmt.Sprintf(`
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
		it("Verizon", function() lab:metric("longest away", drive("Verizon-EVDO-driving", 1070), { min = 8, max = 25 }) end)`, traces))
	p.Run("a.lua", options{}).Passes()
	t.Log(p.Text("reports/latest/report.md"))
}
