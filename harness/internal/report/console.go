package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	redrawEvery = 100 * time.Millisecond
	// plainProgressEvery paces a sweep's progress where lines cannot be redrawn.
	plainProgressEvery = 10 * time.Second
	// A sweep lists this many failures as they come, and explains this many causes.
	maxSweepLines, maxSweepCauses = 20, 10
	eraseLine                     = "\r\x1b[K"
)

// Console tells a person how a run goes. Its methods are safe to call at once.
type Console struct {
	mu     sync.Mutex
	out    io.Writer
	colors palette
	// width is the terminal's, or 0 where progress cannot be redrawn.
	width  int
	github bool
	now    func() time.Time

	total   int
	sweep   bool
	hunt    *huntProgress // or nil
	counts  result.Summary
	started time.Time
	drawn   time.Time
	showing bool // the cursor stands after a progress line
}

// NewConsole reports on out a run of total results. In a sweep, only failures get a line.
func NewConsole(out io.Writer, total int, sweep bool) *Console {
	c := &Console{out: out, total: total, sweep: sweep, now: time.Now, github: os.Getenv("GITHUB_ACTIONS") == "true"}
	c.started = c.now()
	c.drawn = c.started
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		c.colors = os.Getenv("NO_COLOR") == ""
		if c.width, _, _ = term.GetSize(int(f.Fd())); c.width <= 0 {
			c.width = 80
		}
	}
	return c
}

// Result reports one finished test.
func (c *Console) Result(t *result.Test) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Add(t)
	switch {
	case !c.sweep:
		c.print(c.resultLine(t))
		if t.Output != "" {
			c.print(indent(result.Visible(t.Output), "      | "))
		}
	case t.Status != result.Failed:
	case c.counts.Failed <= maxSweepLines:
		c.print(c.resultLine(t))
	case c.counts.Failed == maxSweepLines+1:
		c.print("      further failures are counted, and grouped by cause at the end\n")
	}
	c.progress()
}

// Spare takes results that will not come off the total.
func (c *Console) Spare(results int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total -= results
}

func (c *Console) resultLine(t *result.Test) string {
	label, remark := c.colors.paint(green, "ok  "), fmt.Sprintf("%s in %s", lengthOf(t), t.WallSeconds)
	switch t.Status {
	case result.Failed:
		label, remark = c.colors.paint(red, "FAIL"), placeOf(t)
	case result.Skipped:
		label, remark = c.colors.paint(yellow, "skip"), result.OneLine(t.SkipReason)
	}
	if runs := t.Repeated(); runs != "" {
		remark += "; " + runs
	}
	if remark != "" {
		remark = "  " + c.colors.paint(faint, "("+remark+")")
	}
	return label + "  " + titleOf(t, c.sweep) + remark + "\n"
}

// Tick refreshes the progress line. Call it about once a second while tests run.
func (c *Console) Tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress()
}

// Hold keeps the console quiet while use has the terminal.
func (c *Console) Hold(use func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print("")
	use()
}

// Printf writes a remark of the runner's own without tearing the progress line.
func (c *Console) Printf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print(result.Visible(fmt.Sprintf(format, args...)))
}

func (c *Console) progress() {
	done, now := c.counts.Passed+c.counts.Failed+c.counts.Skipped, c.now()
	part, whole := int64(done), int64(c.total)
	if c.hunt != nil {
		part, whole = c.hunt.elapsed.Milliseconds(), c.hunt.given.Milliseconds()+1
	}
	switch since := now.Sub(c.drawn); {
	case part >= whole:
	case c.width > 0 && (!c.showing || since >= redrawEvery):
		const cells = 20
		filled := int(cells * part / whole)
		line := "[" + strings.Repeat("=", filled) + strings.Repeat(" ", cells-filled) + "] " + c.progressText(done, now)
		fmt.Fprint(c.out, eraseLine, line[:min(len(line), c.width-1)])
		c.drawn, c.showing = now, true
	case c.width == 0 && c.sweep && since >= plainProgressEvery:
		c.print("      " + c.progressText(done, now) + "\n")
		c.drawn = now
	}
}

func (c *Console) progressText(done int, now time.Time) string {
	if c.hunt != nil {
		return c.hunt.text(c.counts)
	}
	text, spent := fmt.Sprintf("%d/%d", done, c.total), now.Sub(c.started)
	if c.counts.Failed > 0 {
		text += fmt.Sprintf(", %d failing", c.counts.Failed)
	}
	text += fmt.Sprintf(", %s so far", spent.Round(time.Second))
	if done > 0 {
		left := spent / time.Duration(done) * time.Duration(c.total-done)
		text += fmt.Sprintf(", about %s left", max(left.Round(time.Second), time.Second))
	}
	return text
}

func (c *Console) print(text string) {
	if c.showing {
		fmt.Fprint(c.out, eraseLine)
		c.showing = false
	}
	if c.github {
		text = defuseCommands(text)
	}
	fmt.Fprint(c.out, text)
}

// Finish explains the failures and sums up a summarized report, written in dir.
// Its last line is r.Summary's, with no colour.
func (c *Console) Finish(r *Report, dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total, c.hunt = 0, nil // a late Tick draws nothing
	failures := r.failuresToShow()
	if r.Sweep != nil {
		failures = failures[:min(len(failures), maxSweepCauses)]
	}
	for _, t := range failures {
		c.explain(t, r.manySeeds(), dir)
	}
	broken := r.Experiment.failedBounds()
	if c.github {
		fmt.Fprint(c.out, r.annotations(failures, broken))
	}
	for _, t := range r.tables(dir) {
		c.print("\n" + c.colors.paint(bold, t.title) + "\n" + t.text())
	}
	for _, t := range broken[:min(len(broken), maxSweepCauses)] {
		c.explain(t, false, dir)
	}
	c.print("\n")
	for _, remark := range r.remarks() {
		c.print(c.colors.paint(yellow, remark) + "\n")
	}
	if r.Baseline != nil {
		c.print(headline(r.Baseline) + "\n")
	}
	if why := r.Run.CutShort(); why != "" {
		c.print(c.colors.paint(yellow, why) + "\n")
	}
	if r.Summary.Error != "" {
		c.print(c.colors.paint(red, "FAIL") + "  " + r.Summary.Error + "\n")
	}
	if dir != "" {
		c.print("report: " + result.OneLine(filepath.Join(dir, pageFile)) + "\n")
	}
	c.print(timesOf(r.Summary) + "\n" + r.Summary.String() + "\n")
}

func (c *Console) explain(t *result.Test, sweep bool, dir string) {
	heading := c.colors.paint(red, "--- ") + c.colors.paint(bold, titleOf(t, sweep))
	c.print("\n" + heading + "\n" + strings.ReplaceAll(indent(explanation(t, dir, c.colors), "    "), "\n    \n", "\n\n"))
}

// text names each test once, above its rows, since names are long.
func (t *table) text() string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	line := func(cells []string) {
		for i, cell := range cells {
			fmt.Fprint(w, [...]string{"    ", "\t"}[min(i, 1)], strings.ReplaceAll(cell, "\t", " "))
		}
		fmt.Fprintln(w)
	}
	for i, row := range t.rows {
		if i == 0 || t.head == nil || row[0] != t.rows[i-1][0] {
			fmt.Fprintln(w, "  "+strings.ReplaceAll(row[0], "\t", " "))
			if t.head != nil {
				line(t.head[1:])
			}
		}
		if t.head != nil {
			line(row[1:])
		}
	}
	_ = w.Flush() // a strings.Builder cannot fail
	return out.String()
}

// GitHub keeps this many error annotations of a step, and this many characters of each.
const maxAnnotations, maxAnnotationText = 10, 4096

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	workflowCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[`)
)

// annotations pins the first failures to their lines, and counts the others in a
// warning, which does not count against the limit on errors.
func (r *Report) annotations(failures, bounds []*result.Test) string {
	var out strings.Builder
	failures = failures[:min(len(failures), maxAnnotations)]
	for _, t := range failures {
		fmt.Fprintln(&out, annotation(t, r.manySeeds()))
	}
	bounds = bounds[:min(len(bounds), maxAnnotations-len(failures))]
	for _, t := range bounds {
		fmt.Fprintln(&out, annotation(t, false))
	}
	if t := r.runFailure(); t != nil {
		fmt.Fprintf(&out, "::error::%s\n", messageEscaper.Replace(result.Clip(result.Visible(t.Error), maxAnnotationText-len("…"))))
	}
	all := r.Summary.Failed + r.Summary.FailedBounds
	if more := all - len(failures) - len(bounds); more > 0 {
		fmt.Fprintf(&out, "::warning title=%s::The report lists all %d.\n", result.Count(more, "more failure"), all)
	}
	return out.String()
}

// annotation is the workflow command that pins a failure to its line on GitHub.
func annotation(t *result.Test, sweep bool) string {
	file, line := t.File, t.Line
	if t.Excerpt != nil {
		file, line = t.Excerpt.File, t.Excerpt.Line
	}
	// The repeat command follows the error's first line, so that no cut loses it.
	first, rest, _ := strings.Cut(result.Visible(t.Error), "\n")
	if len(first) > result.MaxBrief {
		first, rest = result.Clip(first, result.MaxBrief), result.Visible(t.Error)
	}
	text := result.Clip(paragraphs(first, result.OneLine(t.Repro), rest, findingsText(t)), maxAnnotationText-len("…"))
	return fmt.Sprintf("::error file=%s,line=%d,title=%s::%s",
		propertyEscaper.Replace(result.OneLine(filepath.ToSlash(file))), max(line, 1), propertyEscaper.Replace(titleOf(t, sweep)),
		messageEscaper.Replace(text))
}

// defuseCommands keeps a script's text from passing for a workflow command.
func defuseCommands(text string) string {
	return workflowCommand.ReplaceAllStringFunc(text, func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}
