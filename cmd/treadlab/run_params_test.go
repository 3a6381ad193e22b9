package main

import (
	"fmt"
	"strings"
	"testing"
)

// expectShardsAlike splits a run three ways, and holds the merge to the report in the folder whole.
func expectShardsAlike(t *testing.T, run string, code exitCode) {
	t.Helper()
	for i := 1; i <= 3; i++ {
		shardCode := exitOK
		if i == 1 {
			shardCode = code
		}
		expectCommand(t, run+fmt.Sprintf(" --report s%d --shard %[1]d/3", i), shardCode)
	}
	expectCommand(t, "report merge s3 s1 s2 --out all", code)
	expectSame(t, "the results", mergedResults(t, "all"), mergedResults(t, "whole"))
	expectSame(t, "the rows", textOf(t, "all/r.csv"), textOf(t, "whole/r.csv"))
}

func TestATestRunsOnlyUnderTheParametersThatItReads(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `
		it("none", function() lab:row("r", {}) end)
		it("one", function() lab:param("b", "") lab:row("r", {}) end)
		it("some", function() if lab:param("a", 0) == 2 then lab:param("b", "") end lab:row("r", {}) end)
		it("fixed", function() lab:fix_param("a", "7") lab:param("a", 0) lab:row("r", {}) end)
		it("pending")`})
	const run = "run a.lua --param a=1,2,3 --param b=x,y"
	expectCommand(t, run+" --report whole", exitOK, "8 passed, 0 failed, 1 skipped")
	expectSame(t, "the rows", strings.Join(strings.Fields(textOf(t, "whole/r.csv")), " "),
		"test,seed,a,b none,1,, one,1,,x one,1,,y some,1,1, some,1,2,x some,1,2,y some,1,3, fixed,1,,")
	expectShardsAlike(t, run, exitOK)
	expectCommand(t, run+" --seeds 1..4 --report whole", exitOK, "32 passed, 0 failed, 1 skipped")
	expectShardsAlike(t, run+" --seeds 1..4", exitOK)
}

func TestASeedThatEndsBeforeItReadsCountsUnderEveryValue(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`lab:row("r", {})
		lab:metric("m", 100 * math.random() + lab:seed(), { mean = { max = 0 } })
		assert(lab:seed() ~= 4)
		lab:param("a", 0)`)})
	const run = "run a.lua --seeds 1..10 --param a=1,2 --param b=x,y --no-steps"
	expectCommand(t, run+" --report whole", exitFailed, "18 passed, 1 failed", "pass rate  a=1         10     90%", "pass rate  a=2         10     90%", "--seeds 1..10 --param a=2\n")
	expectShardsAlike(t, run, exitFailed)
	expectCommand(t, "run a.lua --seeds 1..10 --param a=2 --no-steps --baseline all", exitFailed, "0 of 1 figure moved", "still failing: t [a=2] (1 of 10 failed, now 1 of 10)")
}

// A released baseline has a copy of each result for each value that its test did not read.
func TestABaselineWithCopiesIsComparedOnce(t *testing.T) {
	var copies []string
	for _, a := range []string{"1", "2"} {
		for _, b := range []string{"x", "y"} {
			copies = append(copies, fmt.Sprintf(`{"name": "t", "file": "a.lua", "seed": 1, "status": "passed", "params": {"a": %q, "b": %q}, "params_read": ["a"], "metrics": {"m": {"value": %[1]s}}}`, a, b))
		}
	}
	enterFolderOf(t, map[string]string{
		"a.lua": inOneTest(`lab:metric("m", lab:param("a", 0) ^ 2)`), "old.json": `{"version": 1, "tests": [` + strings.Join(copies, ",") + `]}`,
	})
	expectCommand(t, "run a.lua --param a=1,2 --param b=x,y --baseline old.json", exitOK, "2 → 4", "1 of 2 figures moved beyond chance; 0 newly failing, 0 fixed, 0 still failing\n")
}
