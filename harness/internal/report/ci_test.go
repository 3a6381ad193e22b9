package report_test

import (
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestJenkinsGetsAClassForEachScript(t *testing.T) {
	for file, want := range map[string]string{
		"scripts/lua/boats.lua": "scripts.lua.boats",
		"../v1.2/net.slow.lua":  "v1_2.net_slow",
		"/tmp/A.LUA":            "tmp.A",
	} {
		s := newSample(t)
		s.report.Add(result.Test{File: file, Status: result.Passed})
		if c := s.write().junit().Cases[0]; c.Class != want || c.File != file {
			t.Errorf("%s has the class %q and the file %q", file, c.Class, c.File)
		}
	}
}

func TestGitLabGetsTheFailuresPictureFirst(t *testing.T) {
	s := redRun(t)
	for _, name := range []string{"driving", "new", ""} {
		s.run("fails", 1, func(rec *record.Recorder) error {
			rec.Attach("match.replay", "replay", nil)
			must(t, rec.Capture("early", sampleFrame(1, 1)))
			must(t, rec.Capture("late", sampleFrame(1, 1)))
			return rec.ExpectFrame(name, sampleFrame(2, 2), golden.FrameOptions{})
		})
	}
	cases := s.write().junit().Cases[4:]
	for i, want := range []string{"/driving-diff.png", "/new-actual.png", "/late.png"} {
		first, _, _ := strings.Cut(cases[i].Output, "]]")
		if !strings.HasSuffix(first, want) || strings.Count(cases[i].Output, want) != 1 {
			t.Errorf("want %s first, and once:%s", want, cases[i].Output)
		}
	}
}

func TestAnnotationsFitGitHubsLimits(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	s := newSample(t)
	for i := range 13 {
		s.report.Add(result.Test{Name: fmt.Sprint(i), Index: i, Status: result.Failed, Error: strings.Repeat("100% танк ", 900), Repro: "treadlab run --seed 7"})
	}
	console := s.write().console()
	annotations := regexp.MustCompile(`(?m)^::error .*?::(.*)$`).FindAllStringSubmatch(console, -1)
	if len(annotations) != 10 || !strings.Contains(console, "\n::warning title=3 more failures::") {
		t.Fatalf("%d annotations, or no count of the rest", len(annotations))
	}
	text, err := url.PathUnescape(annotations[0][1])
	must(t, err)
	if utf8.RuneCountInString(text) > 4096 || !strings.Contains(text[:500], "treadlab run --seed 7") {
		t.Error(text)
	}
}

func TestTheWorkflowsPutNoPictureInAJobSummary(t *testing.T) {
	if _, err := exec.LookPath("sed"); err != nil {
		t.Skip("sed is not on PATH")
	}
	markdown := read(t, redRun(t).dir, "report.md") + read(t, hostileRun(t).dir, "report.md")
	for _, workflow := range []string{".github/workflows/lab.yml", "cmd/treadlab/internal/starter/files/playtests.yml"} {
		script := regexp.MustCompile(`sed -E '(.*)'`).FindStringSubmatch(read(t, "../../..", workflow))
		if script == nil {
			t.Fatal(workflow, " shows report.md as it is")
		}
		sed := exec.Command("sed", "-E", script[1])
		sed.Stdin = strings.NewReader(markdown)
		summary, err := sed.Output()
		must(t, err)
		if strings.Contains(string(summary), "![") || strings.Count(string(summary), ".png</code>") != 5 {
			t.Errorf("%s gives:\n%s", workflow, summary)
		}
	}
}
