package report_test

import (
	"bytes"
	"encoding/xml"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// spelled is how the start of hostile reads in every output.
const spelled = `</script><img src=//x onerror=alert(1)> ]]> a|b \x1b[31m \x00 \xff\xfe \u202e\uffff`

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (s *sample) console() string {
	var out strings.Builder
	c := report.NewConsole(&out, len(s.report.Tests), s.report.Sweep != nil)
	for i := range s.report.Tests {
		c.Result(&s.report.Tests[i])
	}
	c.Finish(&s.report, s.dir)
	return out.String()
}

// markdownAsHTML renders report.md as GitHub would, but lets raw HTML through.
func (s *sample) markdownAsHTML() string {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	must(s.t, renderer.Convert([]byte(read(s.t, s.dir, "report.md")), &out))
	return out.String()
}

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	File    string    `xml:"file,attr"`
	Line    int       `xml:"line,attr"`
	Time    float64   `xml:"time,attr"`
	Failure string    `xml:"failure"`
	Skipped *struct{} `xml:"skipped"`
	Output  string    `xml:"system-out"`
}

func (s *sample) junit() (run struct {
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testsuite>testcase"`
}) {
	must(s.t, xml.Unmarshal([]byte(read(s.t, s.dir, "junit.xml")), &run))
	return run
}

func TestEveryOutputExplainsARedRun(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	s := redRun(t)
	run, markdown := s.junit(), s.markdownAsHTML()
	if c := run.Cases[1]; run.Tests != 4 || run.Failures != 2 || c.File != s.store.Script || c.Line != 2 || c.Time != 0.04 || run.Cases[3].Skipped == nil {
		t.Errorf("%+v", run)
	}
	for _, text := range []string{s.console(), run.Cases[1].Failure + run.Cases[2].Failure, html.UnescapeString(markdown)} {
		contains(t, text, `net: "rtt 60 ms" became "rtt 210 ms"`, `> 7 |     alice:expect_frame("driving")`,
			"desync on bob at tick 412, in tanks", "tanks[0].armor: host 40, peer 35", " three_peers/driving.png")
		if strings.Count(text, " three_peers/driving.png") != 1 {
			t.Error("a test with no changed golden is offered an update")
		}
	}
	contains(t, s.console(), "\n::error file=scripts/lua/three_peers.lua,line=7,title=a witness keeps in step with the host::", "\n1 passed, 2 failed, 1 skipped\n")
	contains(t, markdown, "<p>Alice has a 30 ms link", "60.4 ms</td>", "55 to 65")
	attached := regexp.MustCompile(`\[\[ATTACHMENT\|(.*)]]`).FindAllStringSubmatch(run.Cases[1].Output, -1)
	pictures := regexp.MustCompile(`<img src="(.*?)"`).FindAllStringSubmatch(markdown, -1)
	if len(attached) != 4 || len(pictures) != 4 {
		t.Fatalf("attached %q; pictures %q", attached, pictures)
	}
	for i := range 4 {
		read(t, attached[i][1])
		read(t, s.dir, pictures[i][1])
	}
}

func TestHostileTextStaysText(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	s := hostileRun(t)
	texts := map[string]string{"the console": s.console(), "the log": read(t, s.dir, s.report.Tests[0].Artifacts[1].Path)}
	for _, name := range []string{"report.json", "junit.xml", "report.md", "index.html"} {
		texts[name] = read(t, s.dir, name)
	}
	for name, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b") {
			t.Errorf("%s holds a raw control character or broken UTF-8", name)
		}
	}
	if commands := regexp.MustCompile(`(?m)^\s*::`).FindAllString(texts["the console"], -1); len(commands) != 1 {
		t.Errorf("%d workflow commands, want only the annotation", len(commands))
	}
	if page := texts["index.html"]; strings.Count(page, "</script") != 5 || strings.Contains(page, "<img") || strings.Contains(page, "<!--") {
		t.Error("the page holds a script's markup")
	}
	c := s.junit().Cases[0]
	for _, text := range []string{c.Name, c.Failure, c.Output, texts["the console"]} {
		contains(t, text, spelled)
	}
	if n := strings.Count(c.Output, "[[ATTACHMENT|"); n != 2 {
		t.Errorf("%d attachments, want the frame and the log", n)
	}
	markdown, cell := s.markdownAsHTML(), strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(spelled)
	contains(t, markdown, "<h3>"+cell, "<td>"+cell, "<p>"+cell, "<li>newly failing: "+cell)
	for tag, want := range map[string]int{"<img": 1, "<a href": 0, "<!--": 1, "</script": 0, "<h1": 1, "<pre": 2} {
		if got := strings.Count(markdown, tag); got != want {
			t.Errorf("report.md has %d of %s, want %d", got, tag, want)
		}
	}
}

func TestExpatAcceptsHostileJUnit(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not on PATH")
	}
	const parse = "import sys, xml.dom.minidom as m; print(len(m.parse(sys.argv[1]).getElementsByTagName('testcase')))"
	out, err := exec.Command("python3", "-c", parse, filepath.Join(hostileRun(t).dir, "junit.xml")).CombinedOutput()
	if err != nil || strings.TrimSpace(string(out)) != "2" {
		t.Errorf("%v: %s", err, out)
	}
}

func TestPrepareRemovesOnlyWhatARunWrote(t *testing.T) {
	s := redRun(t)
	mine := []string{filepath.Join(s.dir, filepath.Dir(s.report.Tests[0].Artifacts[0].Path), "mine.png"), filepath.Join(s.dir, "notes.txt")}
	for _, path := range mine {
		must(t, os.WriteFile(path, nil, 0o644))
	}
	next := new(report.Report)
	must(t, next.Prepare(s.dir))
	next.Close()
	var left []string
	must(t, filepath.WalkDir(s.dir, func(path string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !strings.HasPrefix(e.Name(), ".treadlab-") {
			left = append(left, path)
		}
		return err
	}))
	if !slices.Equal(left, mine) {
		t.Errorf("left %q", left)
	}
	must(t, os.WriteFile(filepath.Join(s.dir, "index.html"), []byte("my site"), 0o644))
	if err := next.Prepare(s.dir); err == nil || !strings.Contains(err.Error(), "index.html was not written by treadlab") {
		t.Error(err)
	}
}

func TestAReadOnlyFolderIsRefusedBeforeTheRun(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("permissions hold back neither root nor Windows")
	}
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o555))
	if err := new(report.Report).Prepare(dir); err == nil || !strings.Contains(err.Error(), dir+": permission denied; change the permissions or choose another path") {
		t.Error(err)
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	s := newSample(t)
	for range 300 {
		s.report.Tests = append(s.report.Tests, result.Test{Name: strings.Repeat("<", 400), Status: result.Failed, Error: strings.Repeat("long ", 2000)})
	}
	text := read(t, s.write().dir, "report.md")
	if len(text) > 1<<20 || !strings.Contains(text, "more tests can be read in index.html") {
		t.Errorf("%d bytes, ending %q", len(text), text[len(text)-80:])
	}
}

func TestAHalfIsRoundedAsOnThePage(t *testing.T) {
	s := newSample(t)
	s.report.Run.Selection.Sweep, s.report.Tests = true, withMetric("t", result.Passed, 12.125)
	contains(t, s.write().console(), "12.13")
}
