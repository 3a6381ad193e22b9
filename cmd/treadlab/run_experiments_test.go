package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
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

const awkwardRows = `it("=test", function()
	lab:param("p", "")
	for _, v in ipairs { "=1+1", "+1", "-1", "@SUM(1)", " =1", "'q", "a,b", 'say "hi"', "two\nlines", "\r\ncr\r\nlf", "é戦", "\255\r", -1, -0.5, 1e15, 1e-9, true } do
		lab:row("cells", { v = v })
	end
	lab:row("cells", { ["=c"] = 1, seed = 9 })
end)`

func TestRowsAreRFC4180AndTextStaysText(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": awkwardRows})
	expectCommand(t, "run a.lua --param p=-5 --report r", exitOK, "r/cells.csv: 18 rows")
	want := "test,seed,p,v,'=c,seed_\r\n"
	for _, cell := range []string{"'=1+1", "'+1", "'-1", "'@SUM(1)", "' =1", "''q", `"a,b"`, `"say ""hi"""`, "\"two\nlines\"", "\"'\r\ncr\r\nlf\"", "é戦", `\xff\x0d`, "-1", "-0.5", "1000000000000000", "1e-09", "true"} {
		want += "'=test,1,-5," + cell + ",,\r\n"
	}
	expectSame(t, "the file", textOf(t, "r/cells.csv"), want+"'=test,1,-5,,1,9\r\n")
}

func TestASpreadsheetReadsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	if _, err := exec.LookPath("ssconvert"); err != nil {
		t.Skip("Gnumeric's ssconvert is not installed")
	}
	enterFolderOf(t, map[string]string{"a.lua": awkwardRows})
	expectCommand(t, "run a.lua --report r", exitOK)
	convert := exec.Command("ssconvert", "--export-type", "Gnumeric_XmlIO:sax:0", "r/cells.csv", "cells.xml")
	convert.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	if out, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const text, number = `Col="2" ValueType="60">`, `Col="2" ValueType="40">`
	expectAll(t, textOf(t, "cells.xml"), text+"=1+1<", text+"+1<", text+"-1<", text+"@SUM(1)<", text+"a,b<", text+"say &quot;hi&quot;<", text+"two\nlines<", text+"é戦<", number+"-1<", number+"-0.5<")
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

func TestARunThatIsRepeatedForItsStepsAddsItsRowsOnce(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`lab:solo("ann") for i = 1, 20000 do lab:row("n", { i = i }) end lab:tally("x", 1) error("broken")`)})
	expectCommand(t, "run a.lua --report r", exitFailed, "n.csv: 20000 rows", "(all)  1 ")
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

func TestBoundsNeedASweepAndSomethingToJudge(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"a.lua": inOneTest(`lab:metric("m", lab:seed(), { p95 = { max = 19 } }) lab:tally("w", lab:seed() <= 5, { shares = { ["true"] = { min = "25%" } } })`),
		"b.lua": inOneTest(`lab:metric("m", nil, { mean = { max = 1 } })`),
	})
	expectCommand(t, "run a.lua --seed 30", exitOK, "they need --seeds")
	expectCommand(t, "run a.lua --seeds 1..20", exitOK)
	expectCommand(t, "run a.lua --seeds 1..21", exitFailed, "2 bounds failed", "it is 20 over 21 seeds", "it is 23.8%, 5 of 21")
	expectCommand(t, "run b.lua --seeds 1..3", exitFailed, "nothing to judge")
}

func TestAShareIsRoundedOneWay(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`for i = 1, 10000 do lab:tally("half", i <= 3125) lab:tally("nearly", i > 1) end`)})
	expectCommand(t, "run a.lua", exitOK, "3125   31.3%", "9999   99.9%")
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

func TestGoldensBelongToTheDefaults(t *testing.T) {
	const script = `it("t", function() lab:match { seats = lab:param("seats", 2) } lab:solo("ann") lab:wait("2s") lab:expect_hashes("one") end)
		it("deaf", function() lab:solo("ann") lab:wait("2s") lab:expect_hashes("two") end)`
	enterFolderOf(t, map[string]string{"a.lua": script})
	expectCommand(t, "run a.lua --param seats=3,2,4 --update", exitOK, "2 goldens skipped: goldens belong to the defaults")
	expectCommand(t, "run a.lua", exitOK)
	expectCommand(t, "run a.lua --param seats=3 --update --prune", exitOK, "nothing was pruned")
	putText(t, "a.lua", strings.Replace(script, `"2s"`, `"3s"`, 1))
	expectCommand(t, "run a.lua --param seats=3,2,4 --no-steps", exitFailed, "FAIL  t [seats=2]", "3 passed, 1 failed")
}

func TestAShrunkScriptKeepsItsParameters(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`lab:peer("ann") lab:peer("bob") lab:start()
		local limit = lab:param("limit", 1000)
		lab:always("early", function() return lab:now() < limit end)
		lab:chaos { duration = "10s" }`)})
	shrunk := textOf(t, runLab(t, exitFailed, "a.lua", "--param", "limit=5", "--shrink", "--no-steps")[0].artifact(t, "shrunk.lua"))
	putText(t, "shrunk.lua", shrunk)
	expectAll(t, shrunk+runLab(t, exitFailed, "shrunk.lua", "--no-steps")[0].Error, `lab:fix_param("limit", "5")`, "invariant")
}

func TestASweepKeepsWhatWasPrinted(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`print("seed", lab:seed()) for i = 1, lab:seed() == 3 and 100 or 0 do print(("x"):rep(99)) end`)})
	expectCommand(t, "run a.lua --seeds 1..4 --report r", exitOK, "t [seed 2]: seed 2", "printed.txt has 85 lines", "not kept: 19 lines")
	expectAll(t, textOf(t, "r/artifacts/0000-experiment/printed.txt"), "t [seed 4]: seed\t4\n")
	expectAll(t, textOf(t, "r/report.json"), `"output":"seed\t4\n"`)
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

func TestAMistakeInAnExperimentIsNamed(t *testing.T) {
	for body, says := range map[string]string{
		`lab:row("../x", { a = 1 })`:                             "becomes a file's",
		`lab:row("nul", { a = 1 })`:                              "Windows",
		`lab:row("x", { 1, 2 })`:                                 "a table with names as keys",
		`lab:row("x", { a = 0/0 })`:                              "values.a must be",
		`lab:row("x", { a = {} })`:                               "values.a must be",
		`lab:row("x", { a = ("x"):rep(20000) })`:                 "16384 at most",
		`for i = 1, 101 do lab:row("x", { ["c" .. i] = 1 }) end`: "100 columns at most",
		`for i = 1, 21 do lab:row("x" .. i, {}) end`:             "20 tables at most",
		`for i = 1, 21 do lab:heatmap("x" .. i, 0, 0) end`:       "20 heatmaps at most",
		`lab:heatmap("x", 1e10, 0)`:                              "x must be a number from",
		`lab:tally("x", "c", { labels = { "a", "b" } })`:         "is not among the labels",
		`lab:tally("x", "a", { even = true })`:                   "needs the option labels",
		`lab:metric("x", 1, { mean = { min = 2, max = 1 } })`:    "min above its max",
		`lab:param("a b", 1)`:                                    "a parameter's name",
		`lab:events()`:                                           "no match yet",
	} {
		enterFolderOf(t, map[string]string{"a.lua": inOneTest(body)})
		expectCommand(t, "run a.lua", exitFailed, "a.lua:2: ", says)
	}
}
