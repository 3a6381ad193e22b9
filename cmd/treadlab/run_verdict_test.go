package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// scriptOf makes a script with a test on each line.
func scriptOf(bodies ...string) string {
	var script strings.Builder
	for i, body := range bodies {
		fmt.Fprintf(&script, "it('%d', function() %s end)\n", i, body)
	}
	return script.String()
}

func TestAFaultThatIsHiddenAtTheEndStillFails(t *testing.T) {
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
	enterFolderOf(t, map[string]string{"a.lua": scriptOf(bodies...)})
	for i, r := range runLab(t, exitFailed, "a.lua") {
		if r.Status != "failed" || strings.Count(r.Error, cases[i][1]) != 1 {
			t.Errorf("%s\n%s with %q, want %q once", cases[i][0], r.Status, r.Error, cases[i][1])
		}
	}
}

func TestRunsWithOtherInputHaveOtherDigests(t *testing.T) {
	var bodies []string
	for _, last := range []string{
		``, `a:key("tab")`, `a:key("h")`, `a:press("h")`, `a:type("é")`, `a:wheel(1)`, `a:mouse(1, 2)`, `a:mouse(2, 1)`, `a:click(5, 5)`,
		`a:point_tile(3, 3)`, `a:point_tile(3, 4)`, `a:resize(800, 600)`, `a:resize(800, 600, 2)`, `a:freeze("1s")`, `a:stall("events")`,
		`lab:stage(a, { fuel = 1 })`, `lab:stage(a, { fuel = 2 })`, `lab:wait("1ms")`,
	} {
		bodies = append(bodies, `local a = lab:solo("a") lab:wait("1s") `+last)
	}
	enterFolderOf(t, map[string]string{"a.lua": scriptOf(append(bodies, bodies[0]+`a:hud() a:tank() a:capture("x") lab:world()`)...)})
	results, seen := runLab(t, exitOK, "a.lua"), map[string]string{}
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
	enterFolderOf(t, map[string]string{"a.lua": scriptOf(`lab:peer("a") lab:peer("b") lab:peer("c", { link = { up = { loss = "30%" } } }) lab:start()`)})
	runLab(t, exitOK, "a.lua")
	var report struct {
		Tests []struct {
			Election struct {
				Matrix [][]struct {
					Loss float64 `json:"loss_percent"`
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(textOf(t, "reports/latest/report.json")), &report); err != nil {
		t.Fatal(err)
	}
	m := report.Tests[0].Election.Matrix
	if fromC := (m[0][2].Loss + m[1][2].Loss) / 2; fromC < 15 || fromC > 45 || m[0][1].Loss != 0 || m[2][0].Loss != 0 {
		t.Errorf("the losses are %v, and only c's datagrams are lost, 30%% of them", m)
	}
}
