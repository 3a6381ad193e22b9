package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxJUnitDetail bounds the bytes of the cases, of each status, that are written
// in full. GitLab refuses a file of 30 MB.
const maxJUnitDetail = 8 << 20

type junitCounts struct {
	Name     string    `xml:"name,attr"`
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Skipped  int       `xml:"skipped,attr"`
	Time     junitTime `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	File      string `xml:"file,attr,omitempty"`
	Timestamp string `xml:"timestamp,attr,omitempty"`
	// Cases is a junitCases, or a list of junitCase.
	Cases any `xml:"testcase"`
}

// junitCases builds each case only as it is written, from the next count results.
type junitCases struct {
	*document
	next  func() (*result.Test, bool)
	count int
	used  usedBytes
}

func (c junitCases) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	for range c.count {
		t, _ := c.next()
		shown := c.junitCase(new(c.inFull(t)))
		data, err := xml.Marshal(shown)
		if err != nil {
			return err
		}
		if !c.used.take(t.Status, len(data), maxJUnitDetail) {
			shown = c.junitCase(new(briefOf(t)))
			shown.Output = "Shortened; see " + JSONFile
		}
		if err := e.EncodeElement(shown, start); err != nil {
			return err
		}
	}
	return nil
}

type junitCase struct {
	Name       string          `xml:"name,attr"`
	Class      string          `xml:"classname,attr"`
	File       string          `xml:"file,attr"`
	Line       int             `xml:"line,attr"`
	Time       junitTime       `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Failure    *junitOutcome   `xml:"failure"`
	Skipped    *junitOutcome   `xml:"skipped"`
	Output     string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitTime result.Seconds

func (t junitTime) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(t)), nil }

func (c *junitCounts) count(t *result.Test) {
	c.Tests++
	c.Time += junitTime(t.WallSeconds)
	switch t.Status {
	case result.Failed:
		c.Failures++
	case result.Skipped:
		c.Skipped++
	}
}

func writeJUnit(out *bufio.Writer, d *document) error {
	run := junitRun{junitCounts: junitCounts{Name: generator}}
	next, stop := iter.Pull(d.results())
	defer stop()
	var suite *junitSuite
	var cases *junitCases
	used := usedBytes{}
	for t := range d.results() {
		// A run takes its scripts one after another.
		if suite == nil || suite.File != result.OneLine(t.File) {
			cases = &junitCases{document: d, next: next, used: used}
			suite = run.addSuite(d, result.OneLine(t.File))
			suite.File, suite.Cases = result.OneLine(t.File), cases
		}
		run.count(t)
		suite.count(t)
		cases.count++
	}
	run.addBounds(d)
	run.addFailure(d)
	run.Time = junitTime(d.Summary.WallSeconds)
	fmt.Fprint(out, xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	err := encoder.Encode(run)
	fmt.Fprintln(out)
	return err
}

func (run *junitRun) addSuite(d *document, name string) *junitSuite {
	suite := &junitSuite{junitCounts: junitCounts{Name: name}}
	if !d.Run.Started.IsZero() {
		suite.Timestamp = d.Run.Started.UTC().Format("2006-01-02T15:04:05")
	}
	run.Suites = append(run.Suites, suite)
	return suite
}

// addBounds gives each bound on a sweep a case of its own.
func (run *junitRun) addBounds(d *document) {
	if len(d.Experiment.Bounds) == 0 {
		return
	}
	suite := run.addSuite(d, "bounds on the sweep")
	var cases []junitCase
	for _, v := range d.Experiment.Bounds {
		t := boundAsTest(v)
		run.count(t)
		suite.count(t)
		c := d.junitCase(t)
		c.Name, c.Properties, c.Output = titleOf(t, false), nil, attachmentDefuser.Replace(result.OneLine(v.Found))
		cases = append(cases, c)
	}
	suite.Cases = cases
}

// addFailure gives a run that fails as a whole a failed case, since a CI system reads nothing else.
func (run *junitRun) addFailure(d *document) {
	if t := d.runFailure(); t != nil {
		suite := run.addSuite(d, "the run")
		run.count(t)
		suite.count(t)
		suite.Cases = []junitCase{{Name: t.Name, Class: generator, Failure: &junitOutcome{Message: d.Summary.Error, Text: result.Visible(t.Error)}}}
	}
}

// attachmentDefuser keeps a line that a script printed from attaching a file.
var attachmentDefuser = strings.NewReplacer("[[ATTACHMENT|", `[[ATTACHMENT\|`)

func (d *document) junitCase(t *result.Test) junitCase {
	c := junitCase{
		Name: titleOf(t, d.Run.Selection.Sweep), Class: junitClass(t.File), File: result.OneLine(t.File), Line: t.Line,
		Time: junitTime(t.WallSeconds), Output: attachmentDefuser.Replace(result.Visible(t.Output)),
		Properties: []junitProperty{{"seed", strconv.FormatUint(t.Seed, 10)}, {"digest", result.OneLine(t.Digest)}},
	}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		c.Properties = append(c.Properties, junitProperty{"param." + result.OneLine(name), result.OneLine(t.Params[name])})
	}
	for _, name := range slices.Sorted(maps.Keys(t.Metrics)) {
		c.Properties = append(c.Properties, junitProperty{"metric." + result.OneLine(name), fmt.Sprint(t.Metrics[name].Value)})
	}
	// Jenkins and GitLab read this form, with a path from where the job ran.
	for _, path := range attachments(t) {
		c.Output += "\n[[ATTACHMENT|" + result.OneLine(filepath.ToSlash(filepath.Join(d.dir, path))) + "]]\n"
	}
	switch t.Status {
	case result.Failed:
		first, _, _ := strings.Cut(t.Error, "\n")
		c.Failure = &junitOutcome{Message: result.Visible(result.Clip(first, result.MaxBrief)), Text: explanation(t, d.dir, plain)}
	case result.Skipped:
		c.Skipped = &junitOutcome{Message: result.Visible(t.SkipReason)}
	}
	return c
}

// junitClass names a script as Java would: scripts/lua/boats.lua is
// scripts.lua.boats. Jenkins takes what follows the last dot for the class.
func junitClass(file string) string {
	var parts []string
	for part := range strings.SplitSeq(filepath.ToSlash(strings.TrimSuffix(file, filepath.Ext(file))), "/") {
		if strings.Trim(part, ".") != "" {
			parts = append(parts, strings.ReplaceAll(part, ".", "_"))
		}
	}
	return result.OneLine(strings.Join(parts, "."))
}

// attachments lists the test's files. GitLab shows only the first, so that is
// the picture nearest the failure: of the last frame that differed from its
// golden, or else the last frame taken.
func attachments(t *result.Test) []string {
	var picture string
	for _, a := range t.Artifacts {
		if a.Kind == "frame" && t.Status == result.Failed {
			picture = a.Path
		}
	}
	for _, d := range t.FrameDiffs {
		picture = cmp.Or(d.Diff, d.Actual)
	}
	var first, rest []string
	for _, a := range t.Artifacts {
		if a.Path == picture {
			first = append(first, a.Path)
		} else if !auxiliary(a) {
			rest = append(rest, a.Path)
		}
	}
	return append(first, rest...)
}
