package calls_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func inOneTest(body string) string { return "it('t', function()\n" + body + "\nend)" }

const awkwardRows = `it("=test", function()
	lab:param("p", "")
	for _, v in ipairs { "=1+1", "+1", "-1", "@SUM(1)", " =1", "'q", "a,b", 'say "hi"', "two\nlines", "\r\ncr\r\nlf", "é戦", "\255\r", -1, -0.5, 1e15, 1e-9, true } do
		lab:row("cells", { v = v })
	end
	lab:row("cells", { ["=c"] = 1, seed = 9 })
end)`

func TestRowsAreRFC4180AndTextStaysText(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", awkwardRows)
	p.Run("a.lua", options{Params: []string{"p=-5"}, Report: "r"}).Passes("r/cells.csv: 18 rows")
	want := "test,seed,p,v,'=c,seed_\r\n"
	for _, cell := range []string{"'=1+1", "'+1", "'-1", "'@SUM(1)", "' =1", "''q", `"a,b"`, `"say ""hi"""`, "\"two\nlines\"", "\"'\r\ncr\r\nlf\"", "é戦", `\xff\x0d`, "-1", "-0.5", "1000000000000000", "1e-09", "true"} {
		want += "'=test,1,-5," + cell + ",,\r\n"
	}
	want += "'=test,1,-5,,1,9\r\n"
	if got := p.Text("r/cells.csv"); got != want {
		t.Errorf("the file is\n%q, want\n%q", got, want)
	}
}

func TestASpreadsheetReadsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	t.Parallel()
	labtest.Need(t, "ssconvert")
	p := labtest.New(t, "a.lua", awkwardRows)
	p.Run("a.lua", options{Report: "r"}).Passes()
	convert := exec.Command("ssconvert", "--export-type", "Gnumeric_XmlIO:sax:0", "r/cells.csv", "cells.xml")
	convert.Dir, convert.Env = p.Dir, append(os.Environ(), "LC_ALL=C.UTF-8")
	if out, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const text, number = `Col="2" ValueType="60">`, `Col="2" ValueType="40">`
	labtest.Contains(t, p.Text("cells.xml"), text+"=1+1<", text+"+1<", text+"-1<", text+"@SUM(1)<", text+"a,b<", text+"say &quot;hi&quot;<", text+"two\nlines<", text+"é戦<", number+"-1<", number+"-0.5<")
}

func TestARunThatIsRepeatedForItsStepsAddsItsRowsOnce(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", inOneTest(`lab:solo("ann") for i = 1, 20000 do lab:row("n", { i = i }) end lab:tally("x", 1) error("broken")`))
	p.Run("a.lua", options{Report: "r"}).Fails("n.csv: 20000 rows", "(all)  1 ")
}

func TestBoundsNeedASweepAndSomethingToJudge(t *testing.T) {
	t.Parallel()
	p := labtest.New(t,
		"a.lua", inOneTest(`lab:metric("m", lab:seed(), { p95 = { max = 19 } }) lab:tally("w", lab:seed() <= 5, { shares = { ["true"] = { min = "25%" } } })`),
		"b.lua", inOneTest(`lab:metric("m", nil, { mean = { max = 1 } })`),
	)
	p.Run("a.lua", options{Seed: "30"}).Passes("they need --seeds")
	p.Run("a.lua", options{Seeds: "1..20"}).Passes()
	p.Run("a.lua", options{Seeds: "1..21"}).Fails("2 bounds failed", "it is 20 over 21 seeds", "it is 23.8%, 5 of 21")
	p.Run("b.lua", options{Seeds: "1..3"}).Fails("nothing to judge")
}

func TestAShareIsRoundedOneWay(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", inOneTest(`for i = 1, 10000 do lab:tally("half", i <= 3125) lab:tally("nearly", i > 1) end`))
	p.Run("a.lua", options{}).Passes("3125   31.3%", "9999   99.99%")
}

func TestGoldensBelongToTheDefaults(t *testing.T) {
	t.Parallel()
	const script = `it("t", function() lab:match { seats = lab:param("seats", 2) } lab:solo("ann") lab:wait("2s") lab:expect_hashes("one") end)
		it("deaf", function() lab:solo("ann") lab:wait("2s") lab:expect_hashes("two") end)`
	p := labtest.New(t, "a.lua", script)
	p.Run("a.lua", options{Params: []string{"seats=3,2,4"}, Update: true}).Passes("2 goldens skipped: goldens belong to the defaults")
	p.Run("a.lua", options{}).Passes()
	p.Run("a.lua", options{Params: []string{"seats=3"}, Update: true, Prune: true}).Passes("nothing was pruned")
	p.Put("a.lua", strings.Replace(script, `"2s"`, `"3s"`, 1))
	p.Run("a.lua", options{Params: []string{"seats=3,2,4"}, NoSteps: true}).Fails("FAIL  t [seats=2]", "3 passed, 1 failed")
}

func TestAShrunkScriptKeepsItsParameters(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", inOneTest(`lab:peer("ann") lab:peer("bob") lab:start()
		local limit = lab:param("limit", 1000)
		lab:always("early", function() return lab:now() < limit end)
		lab:chaos { duration = "10s" }`))
	shrunk := p.Text(p.Run("a.lua", options{Params: []string{"limit=5"}, Shrink: true, NoSteps: true}).Fails().Artifact("shrunk.lua"))
	p.Put("shrunk.lua", shrunk)
	labtest.Contains(t, shrunk+p.Run("shrunk.lua", options{NoSteps: true}).Fails().Tests[0].Error, `lab:fix_param("limit", "5")`, "invariant")
}

func TestASweepKeepsWhatWasPrinted(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", inOneTest(`print("seed", lab:seed()) for i = 1, lab:seed() == 3 and 100 or 0 do print(("x"):rep(99)) end`))
	p.Run("a.lua", options{Seeds: "1..4", Report: "r"}).Passes("t [seed 2]: seed 2", "printed.txt has 85 lines", "not kept: 19 lines")
	labtest.Contains(t, p.Text("r/artifacts/0000-experiment/printed.txt"), "t [seed 4]: seed\t4\n")
	labtest.Contains(t, p.Text("r/report.json"), `"output":"seed\t4\n"`)
}

func TestAMistakeInAnExperimentIsNamed(t *testing.T) {
	t.Parallel()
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
		p := labtest.New(t, "a.lua", inOneTest(body))
		p.Run("a.lua", options{NoSteps: true}).Fails("a.lua:2: ", says)
	}
}
