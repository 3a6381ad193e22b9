package tanks_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// scriptOf makes a script with a test on each line.
func scriptOf(bodies ...string) string {
	var script strings.Builder
	for i, body := range bodies {
		fmt.Fprintf(&script, "it('%d', function() %s end)\n", i, body)
	}
	return script.String()
}

func TestAMistakeInAScriptIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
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
		{`for i = 1, 33 do lab:peer("p" .. i) end`, `32 peers at most`},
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
	var bodies []string
	for _, m := range mistakes {
		bodies = append(bodies, m[0])
	}
	p := labtest.New(t, "a.lua", scriptOf(bodies...), "back.trace", "5\n4\n")
	for i, r := range p.Run("a.lua", options{NoSteps: true}).Fails().Tests {
		if !strings.HasPrefix(r.Error, fmt.Sprintf("a.lua:%d: ", i+1)) || !strings.Contains(r.Error, mistakes[i][1]) {
			t.Errorf("%s\ngave %q, want %q", mistakes[i][0], r.Error, mistakes[i][1])
		}
	}
}

func TestAFaultThatIsHiddenAtTheEndStillFails(t *testing.T) {
	t.Parallel()
	const tampered = `local a, b = lab:peer("a"), lab:peer("b", { link = { delay = "20ms" } }) lab:start() lab:at_tick(100) ` +
		`b:tamper { section = "tanks", id = 0, field = "armor", add = -1 } `
	cases := [][2]string{
		{`local a = lab:peer("a") lab:start() a:kill() lab:converge()`, "no peer is running"},
		{`lab:converge()`, "no peer is running"},
		{tampered + `b:freeze("1m") lab:wait("1s")`, "desync finding on b"},
		{tampered + `b:freeze("1m") lab:wait("20s")`, "desync finding on b"},
		{tampered + `a:freeze("1m") b:freeze("1m")`, "desync finding on b"},
		{tampered + `lab:cut(a, b)`, "desync finding on b"},
		{`pcall(lab.metric, lab, "lag", 9, { max = 5 })`, `the metric "lag" is 9, above its max of 5`},
		{`coroutine.resume(coroutine.create(function() lab:metric("fps", 1, { min = 5 }) end)) lab:metric("fps", 6, { min = 5 })`, `"fps" is 1, below`},
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c[0])
	}
	p := labtest.New(t, "a.lua", scriptOf(bodies...))
	for i, r := range p.Run("a.lua", options{NoSteps: true}).Fails().Tests {
		if r.Status != "failed" || strings.Count(r.Error, cases[i][1]) != 1 {
			t.Errorf("%s\n%s with %q, want %q once", cases[i][0], r.Status, r.Error, cases[i][1])
		}
	}
}

func TestRunsWithOtherInputHaveOtherDigests(t *testing.T) {
	t.Parallel()
	var bodies []string
	for _, last := range []string{
		``, `a:key("tab")`, `a:key("h")`, `a:press("h")`, `a:type("é")`, `a:wheel(1)`, `a:mouse(1, 2)`, `a:mouse(2, 1)`, `a:click(5, 5)`,
		`a:point_tile(3, 3)`, `a:point_tile(3, 4)`, `a:resize(800, 600)`, `a:resize(800, 600, 2)`, `a:freeze("1s")`, `a:stall("events")`,
		`lab:stage(a, { fuel = 1 })`, `lab:stage(a, { fuel = 2 })`, `lab:wait("1ms")`,
	} {
		bodies = append(bodies, `local a = lab:solo("a") lab:wait("1s") `+last)
	}
	p := labtest.New(t, "a.lua", scriptOf(append(bodies, bodies[0]+`a:hud() a:tank() a:capture("x") lab:world()`)...))
	results, seen := p.Run("a.lua", options{}).Passes().Tests, map[string]string{}
	for i, body := range bodies {
		if other, shared := seen[results[i].Digest]; shared {
			t.Errorf("these share a digest:\n%s\n%s", other, body)
		}
		seen[results[i].Digest] = body
	}
	if results[len(bodies)].Digest != results[0].Digest {
		t.Error("looking changed the digest")
	}
}

func TestTheElectionHasTheLossThatEachPeerSaw(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", scriptOf(`lab:peer("a") lab:peer("b") lab:peer("c", { link = { up = { loss = "30%" } } }) lab:start()`))
	var election struct {
		Matrix [][]struct {
			Loss float64 `json:"loss_percent"`
		}
	}
	if err := json.Unmarshal(p.Run("a.lua", options{}).Passes().Tests[0].GameData, &election); err != nil {
		t.Fatal(err)
	}
	m := election.Matrix
	if fromC := (m[0][2].Loss + m[1][2].Loss) / 2; fromC < 15 || fromC > 45 || m[0][1].Loss != 0 || m[2][0].Loss != 0 {
		t.Errorf("the losses are %v, and only c's datagrams are lost, 30%% of them", m)
	}
}
