package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// mergedResults is the tests of a report.json, less their wall times.
func mergedResults(t *testing.T, dir string) string {
	data, err := os.ReadFile(dir + "/report.json")
	if err != nil {
		t.Fatal(err)
	}
	_, tests, _ := strings.Cut(string(data), `"tests": [`)
	return regexp.MustCompile(`"wall_seconds":[^,]*`).ReplaceAllString(tests, "")
}

func TestReportMerge(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": "it('one', print) it('two', function() error('broken') end) it('three', print)"})
	expectCommand(t, "run a.lua --report whole", exitFailed)
	for i, code := range []exitCode{exitOK, exitFailed, exitOK, exitOK, exitOK} {
		expectCommand(t, fmt.Sprintf("run a.lua --jobs 1 --shard %d/5 --report s%[1]d", i+1), code)
	}
	expectCommand(t, "run a.lua --jobs 1 --seed 2 --shard 5/5 --report other", exitOK)
	for args, says := range map[string]string{
		"--out all s1 s2 s3 s5":       "shard 4/5 is missing",
		"--out all s1 s2 s3 s4 s5 s2": "shard 2/5 is repeated",
		"--out all other s1 s2 s3 s4": "shard 5/5 in other is from another run's selection",
		"--out all s1 s2 s3 s4 none":  "none: ",
		"--out s1 s1 s2 s3 s4 s5":     "would replace shard 1/5",
		"s1 s2 s3 s4 s5":              "needs --out",
	} {
		expectCommand(t, "report merge "+args, exitCannot, says)
	}
	if _, err := os.Stat("all"); err == nil {
		t.Error("a refused merge wrote a report")
	}
	expectCommand(t, "report merge s5 s4 s3 s2 s1/report.json --out all --baseline whole", exitFailed, "a.lua:1: broken", "1 still failing", "2 passed, 1 failed")
	if got, want := mergedResults(t, "all"), mergedResults(t, "whole"); got != want || !strings.Contains(got, "three") {
		t.Errorf("merged:\n%s\nwhole:\n%s", got, want)
	}
}

func TestARunThatSkipsEveryTestFails(t *testing.T) {
	const cause = "very test was skipped, so nothing was tested"
	enterFolderOf(t, map[string]string{"a.lua": "it('one', function() pending('needs <Linux>') end) it('two')", "b.lua": "it('three', print)"})
	expectCommand(t, "run a.lua --report whole", exitFailed, cause, "1 test skipped (needs <Linux>): one")
	for i := 1; i <= 3; i++ {
		expectCommand(t, fmt.Sprintf("run a.lua --shard %d/3 --report s%[1]d", i), exitOK)
		expectCommand(t, fmt.Sprintf("run a.lua b.lua --shard %d/3 --report t%[1]d", i), exitOK)
	}
	expectCommand(t, "report merge t1 t2 t3 --out all", exitOK)
	expectCommand(t, "report merge s1 s2 s3 --out all", exitFailed, cause)
	for _, dir := range []string{"whole", "all"} {
		for _, file := range []string{"report.json", "junit.xml", "report.md", "index.html"} {
			expectAll(t, textOf(t, dir+"/"+file), cause)
		}
		expectAll(t, textOf(t, dir+"/junit.xml"), `tests="3" failures="1"`)
	}
}

func TestSkippedSeedsPassNoBound(t *testing.T) {
	const bound = `lab:metric("m", 0, { mean = { max = 1 } })`
	enterFolderOf(t, map[string]string{
		"late.lua": inOneTest(bound + ` pending("no map")`), "early.lua": inOneTest(`pending("no map") ` + bound), "fine.lua": "it('fine', print)",
	})
	expectCommand(t, "run fine.lua late.lua --seeds 1..3", exitFailed, "1 bound failed", "every seed was skipped, so there is nothing to judge")
	expectCommand(t, "run fine.lua early.lua --seeds 1..3", exitOK, "warning: 1 test skipped under every seed, and so held to no bound (no map): t")
	expectCommand(t, "run early.lua --seeds 1..3", exitFailed, "nothing was tested")
}
