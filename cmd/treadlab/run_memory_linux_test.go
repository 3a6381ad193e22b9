package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// peakMB runs treadlab under GNU time, and gives the most memory that it or any one of its workers held.
// This process cannot start it directly, since a child's peak begins at its parent's.
func peakMB(t *testing.T, line string) float64 {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("time", append([]string{"-f", "peak %M", self}, strings.Fields(line)...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	out, err := cmd.CombinedOutput()
	found := regexp.MustCompile(`peak (\d+)`).FindSubmatch(out)
	if err != nil || found == nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	kilobytes, _ := strconv.ParseFloat(string(found[1]), 64) // the pattern has only digits
	return kilobytes / 1000
}

func TestAMillionRowsTakeNoMoreMemoryThanTenThousand(t *testing.T) {
	stress(t)
	if _, err := exec.LookPath("time"); err != nil {
		t.Skip("GNU time is not installed")
	}
	// A million of these are 100 MB, so a run that held them would fail.
	enterFolderOf(t, map[string]string{"a.lua": inOneTest(`local text = ("x"):rep(80)
		for i = 1, lab:param("rows", 0) do lab:row("n", { i = i, text = text }) end`)})
	peaks := func(rows int) (run, merge float64) {
		run, merge = peakMB(t, fmt.Sprint("run a.lua --report r --param rows=", rows)), peakMB(t, "report merge r --out all")
		if lines := strings.Count(textOf(t, "all/n.csv"), "\r\n"); lines != rows+1 {
			t.Errorf("%d rows gave %d lines", rows, lines)
		}
		t.Logf("%d rows: the run took %.0f MB, and the merge %.0f MB", rows, run, merge)
		return run, merge
	}
	fewRun, fewMerge := peaks(10_000)
	if run, merge := peaks(1_000_000); run > fewRun+50 || merge > fewMerge+50 {
		t.Error("that is over 50 MB more")
	}
}
