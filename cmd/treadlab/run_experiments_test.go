package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func inOneTest(body string) string { return "it('t', function()\n" + body + "\nend)" }

func expectSame(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is\n%.2000q, want\n%.2000q", what, got, want)
	}
}

func TestAReportFolderKeepsOthersFilesAndLosesItsOwn(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"a.lua": inOneTest(`lab:row("own", { a = 1 }) lab:row("mine", { a = 1 }) lab:heatmap("h", 1, 2)`), "b.lua": inOneTest(""), "r/mine.csv": "my,own\n",
	})
	expectCommand(t, "run a.lua --report r", exitCannot, "mine.csv was not written by treadlab")
	expectSame(t, "own.csv", textOf(t, "r/own.csv"), "test,seed,a\r\nt,1,1\r\n")
	expectCommand(t, "run b.lua --report r", exitOK)
	left, _ := filepath.Glob("r/*")
	expectSame(t, "the folder", filepath.ToSlash(strings.Join(left, " ")), "r/index.html r/junit.xml r/mine.csv r/report.json r/report.md")
	expectSame(t, "mine.csv", textOf(t, "r/mine.csv"), "my,own\n")
}

// shardedStudy brings its columns, labels and points in an order that differs from seed to seed.
const shardedStudy = `it("study", function()
	local size, seed = lab:param("size", 1), lab:seed()
	lab:match { seats = 4 }
	lab:solo("ann")
	for i = 1, seed % 4 do
		lab:row(seed % 2 == 0 and "Shots" or "shots", { ["c\r\n" .. seed % 3] = -i / 3, said = i > 1 and '="a,\r\n\n' .. i or nil })
		lab:heatmap("spread", seed ^ 2 * math.random(), -size * i, { map = false })
		lab:tally("free", "label " .. math.random(4))
	end
	lab:heatmap("start", 20 + seed, 30.5)
	lab:tally("side", (size == 1 and seed % 2 or seed % 12) == 0, { labels = { true, false }, even = true })
	lab:metric("score", size + math.random(), { mean = { max = 2 }, p95 = { min = 1 } })
	print("seed " .. seed)
end)`

func TestShardsMergeToTheSameTablesPicturesAndVerdicts(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": shardedStudy})
	const run = "run a.lua --seeds 1..22 --param size=1,5 --report "
	expectCommand(t, "run a.lua --seeds 31..40 --param size=1,5 --report old", exitFailed)
	expectCommand(t, run+"whole --baseline old", exitFailed, "44 passed, 0 failed, 0 skipped; 2 bounds failed", `study [size=5]: the mean of "score" is at most 2`,
		`the bound on the evenness of "side" failed`, "--seeds 1..22 --param size=5\n")
	for i := range 3 {
		expectCommand(t, run+fmt.Sprintf("s%d --shard %[1]d/3", i+1), exitOK, "were not judged")
	}
	expectCommand(t, "report merge s3 s1 s2 --out all --baseline old", exitFailed, "44 passed, 0 failed, 0 skipped; 2 bounds failed")

	verdicts := func(dir string) (text string, files []string) {
		var raw struct{ Experiment, Sweep, Baseline json.RawMessage }
		var e struct{ Files []string }
		if err := errors.Join(json.Unmarshal([]byte(textOf(t, dir+"/report.json")), &raw), json.Unmarshal(raw.Experiment, &e)); err != nil {
			t.Fatal(err)
		}
		return string(slices.Concat(raw.Experiment, raw.Sweep, raw.Baseline)), e.Files
	}
	got, _ := verdicts("all")
	want, files := verdicts("whole")
	expectSame(t, "the summary", got, want)
	expectSame(t, "the results", mergedResults(t, "all"), mergedResults(t, "whole"))
	if len(files) != 11 {
		t.Errorf("the run made %q", files)
	}
	for _, file := range append(files, "shots.csv") {
		expectSame(t, file, textOf(t, "all/"+file), textOf(t, "whole/"+file))
	}
	if rows, err := csv.NewReader(strings.NewReader(textOf(t, "all/shots.csv"))).ReadAll(); err != nil || len(rows) != 1+2*33 {
		t.Errorf("%d rows: %v", len(rows), err)
	}
	expectAll(t, textOf(t, "all/junit.xml"), `failures="2"`, `name="param.size" value="5"`)

	table := textOf(t, "s1/shots.csv")
	for _, damaged := range []string{table[:len(table)/2], strings.Replace(table, "-0.3", "-0.4", 1), ""} {
		putText(t, "s1/shots.csv", damaged)
		expectCommand(t, "report merge s1 s2 s3 --out all", exitCannot, "shard 1/3 in s1: shots.csv no longer has the")
	}
}

func TestParamsRunEveryCombination(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`local n, on, s = lab:param("n", 7), lab:param("on", false), lab:param("s", "x")
		print(n + 1, not on, s) lab:metric("m", n) assert(n < 10 or on)`)})
	expectCommand(t, "run a.lua --report usual", exitOK, "8\ttrue\tx")
	expectCommand(t, "run a.lua --param n=-1,10 --param on=true,false --param s=5 --baseline usual", exitFailed, "ok    t [n=-1, on=true, s=5]", "0\tfalse\t5", "3 passed, 1 failed",
		"treadlab run a.lua --grep '^t$' --param n=10 --param on=false --param s=5\n", "newly failing: t [n=10, on=false, s=5]", "7 → -1")
	expectCommand(t, "run a.lua --param n=1,10 --seeds 1..10", exitFailed, "pass rate  n=10        10     0%    0% to 27.8%", "[n=10, seed 1]")
	expectCommand(t, "run a.lua --param n=0x1", exitFailed, "a.lua:2: --param n=0x1: it must be a number")
	expectCommand(t, "run a.lua --param onn=true", exitOK, "warning: no test read --param onn", "did you mean on?")
	many := strings.Join(strings.Split("abcdefghijk", ""), ",")
	for flags, says := range map[string]string{
		"n": "give NAME=VALUE", "n=1,,2": "no empty value", "n=1,1.0": "twice", "n=1 --param n=2": "given twice", "=1": "a parameter's name", "n=\x1b": "control characters",
		"a=" + many + " --param b=" + many + " --param c=" + many: "up to 1000 combinations",
	} {
		expectCommand(t, "run a.lua --param "+flags, exitCannot, says)
	}
}

func TestABaselineTellsWhatHasGoneAndPairsEqualSeeds(t *testing.T) {
	enterFolderOf(t, map[string]string{"b.lua": inOneTest(""), "a.lua": inOneTest(`local v = lab:param("v", 0)
		lab:metric("paired", 100 * math.random() + v)
		lab:metric("lag", 1, { unit = v == 0 and "ms" or "s" })
		lab:tally("win", v == 0 and "red" or "blue")
		if v == 0 then lab:metric("m", 1) lab:tally("t", 1) lab:heatmap("h", 1, 2) end`)})
	expectCommand(t, "run a.lua --seeds 1..20 --report old", exitOK)
	expectCommand(t, "run a.lua --seeds 1..20 --param v=1 --baseline old --report new", exitOK, "3 of 3 figures moved", "-100 ± ",
		`only the baseline has the metric "m", the tally "t", the heatmap "h"`, `the unit of "lag" was "ms" and is "s"`)
	expectAll(t, textOf(t, "new/report.json"), `"label": "red",
            "count": 0,`)
	expectCommand(t, "run a.lua --seeds 21..40 --param v=1 --baseline old", exitOK, "2 of 3 figures moved")
	expectCommand(t, "run b.lua --baseline old", exitOK, "warning: nothing was compared")
}
