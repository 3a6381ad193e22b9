package report

import (
	"bufio"
	"bytes"
	"fmt"
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// maxMarkdownBytes, with one more table and the closing lines, fits the
	// 1 MiB of a GitHub job summary.
	maxMarkdownBytes = 900 << 10
	maxMarkdownError = 32 << 10
	maxMarkdownTest  = 200 << 10
	maxMarkdownTable = 60 << 10
	maxMarkdownRows  = 200
)

// markdown writes report.md. Whatever came from a script passes through prose,
// inline or fenced.
type markdown struct {
	*bytes.Buffer
	*document
}

func writeMarkdown(out *bufio.Writer, d *document) error {
	m := markdown{new(bytes.Buffer), d}
	m.printf("<!-- treadlab report -->\n# %s\n\n%s.\n", d.Summary, timesOf(d.Summary))
	if why := d.Run.CutShort(); why != "" {
		m.printf("\n**The run was %s.**\n", why)
	}
	if d.Summary.Error != "" {
		m.printf("\n**The run failed: %s.**\n", d.Summary.Error)
	}
	if d.Baseline != nil {
		m.printf("\nCompared %s.\n", inline(headline(d.Baseline)))
	}
	for _, remark := range d.remarks() {
		m.printf("\n**%s**\n", inline(remark))
	}
	m.failedBounds()
	for _, t := range d.tables(d.dir) {
		m.table(t)
	}
	m.pictures()
	m.section("Failures", d.failuresToShow(), m.failure)
	if d.Sweep != nil {
		m.seedsByValue(d.Sweep.Metrics)
	} else {
		m.table(m.resultTable())
		var told []*result.Test
		for i := range d.Tests {
			if t := &d.Tests[i]; t.Status != result.Failed && len(t.Story) > 0 {
				told = append(told, t)
			}
		}
		m.section("Notes", told, m.story)
	}
	_, err := m.WriteTo(out)
	return err
}

func (m markdown) printf(format string, args ...any) { fmt.Fprintf(m, format, args...) }

func (m markdown) section(title string, tests []*result.Test, body func(*result.Test)) {
	if len(tests) > 0 {
		m.printf("\n## %s\n", title)
	}
	for i, t := range tests {
		start := m.Len()
		m.printf("\n### %s\n\n%s, seed %d\n", inline(titleOf(t, m.manySeeds())), inline(placeOf(t)), t.Seed)
		body(new(m.inFull(t)))
		if m.Len() > maxMarkdownBytes {
			m.Truncate(start)
			m.printf("\n%s can be read in %s.\n", result.Count(len(tests)-i, "more test"), pageFile)
			return
		}
	}
}

// failedBounds explains the first few. The table of bounds has the rest.
func (m markdown) failedBounds() {
	broken := m.Experiment.failedBounds()
	if len(broken) > 0 {
		m.printf("\n## Bounds that failed\n")
	}
	for _, t := range broken[:min(len(broken), maxSweepCauses)] {
		m.printf("\n### %s\n", inline(titleOf(t, false)))
		m.failure(t)
	}
}

// seedsByValue folds away, for each histogram, the seeds of its bars. A link lists them all on the page.
func (m markdown) seedsByValue(metrics []analysis.MetricStats) {
	var own, used []int
	for i, s := range metrics {
		if s.Min < s.Max && s.Usage {
			used = append(used, i)
		} else if s.Min < s.Max {
			own = append(own, i)
		}
	}
	start := m.Len()
	for n, i := range slices.Concat(own, used) {
		if n == 0 {
			m.printf("\n## Seeds by value\n")
		}
		if m.Len()-start > maxMarkdownTable || m.Len() > maxMarkdownBytes {
			m.printf("\n%s can be read in %s.\n", result.Count(len(own)+len(used)-n, "more metric"), pageFile)
			return
		}
		s := metrics[i]
		title := result.OneLine(result.Clip(s.Label(), result.MaxBrief) + " · " + result.Clip(s.Title(), result.MaxBrief))
		m.printf("\n<details><summary>%s</summary>\n\n| values | count | seeds |\n|---|--:|---|\n", strings.ReplaceAll(html.EscapeString(title), "@", "@&#8203;"))
		show := analysis.Apart(s.Min, s.Min+s.Bins.Width)
		row := func(label string, b analysis.Bar, count string) {
			if label += show(b.Min); b.Max > b.Min {
				label += " to " + show(b.Max)
			}
			address := url.Values{"spread": {fmt.Sprint(i)}, "from": {fmt.Sprint(b.Min)}, "to": {fmt.Sprint(b.Max)}}
			m.printf("| [%s](%s#%s) | %s | %s |\n", label, pageFile, address.Encode(), count, seedsText(b.Seeds, b.Count))
		}
		row("least: ", analysis.Bar{Min: s.Min, Max: s.Min, Seeds: []uint64{s.MinSeed}}, "")
		for _, b := range s.Bars {
			row("", b, fmt.Sprint(b.Count))
		}
		row("most: ", analysis.Bar{Min: s.Max, Max: s.Max, Seeds: []uint64{s.MaxSeed}}, "")
		m.printf("\n</details>\n")
	}
}

func (m markdown) pictures() {
	heading := "\n## Pictures\n"
	for _, file := range m.Experiment.Files {
		if name, isPicture := strings.CutSuffix(path.Base(file), ".png"); isPicture {
			m.printf("%s\n%s\n", heading, picture(name, file))
			heading = ""
		}
	}
}

func (m markdown) table(t *table) {
	if len(t.rows) == 0 {
		return
	}
	m.printf("\n## %s\n\n", t.title)
	if t.head != nil {
		m.printf("| %s |\n|%s\n", strings.Join(t.head, " | "), strings.Repeat("---|", len(t.head)))
	}
	start, shown := m.Len(), 0
	for _, row := range t.rows {
		if shown == maxMarkdownRows || m.Len()-start > maxMarkdownTable || m.Len() > maxMarkdownBytes {
			break
		}
		shown++
		if command, ok := strings.CutPrefix(row[0], "  "); ok && t.head == nil {
			m.printf("  - %s\n", inline(command))
			continue
		}
		if t.head == nil {
			m.printf("- %s\n", prose(result.Clip(row[0], result.MaxBrief)))
			continue
		}
		for _, cell := range row {
			m.printf("| %s ", inline(result.Clip(cell, result.MaxBrief)))
		}
		m.printf("|\n")
	}
	if more := len(t.rows) - shown; more > 0 {
		m.printf("\n%s can be read in %s.\n", result.Count(more, "more row"), pageFile)
	}
}

func (m markdown) resultTable() *table {
	t := &table{title: "Tests", head: []string{"result", "test", "script", "length", "wall"}}
	for _, status := range []result.Status{result.Failed, result.Skipped, result.Passed} {
		for i := range m.Tests {
			if r := &m.Tests[i]; r.Status == status {
				outcome := string(status)
				if r.SkipReason != "" {
					outcome += ": " + r.SkipReason
				}
				t.add(outcome, r.Params.Titled(r.Name), placeOf(r), lengthOf(r), r.WallSeconds.String())
			}
		}
	}
	return t
}

func (m markdown) failure(t *result.Test) {
	m.fenced("text", result.Clip(diagnosis(t, plain), maxMarkdownError))
	for _, d := range t.FrameDiffs {
		if d.Expected == "" {
			m.printf("\n%s\n", picture(d.Name, d.Actual))
			continue
		}
		m.printf("\n| expected | actual | diff |\n|---|---|---|\n| %s | %s | %s |\n",
			picture(d.Name+", expected", d.Expected), picture(d.Name+", actual", d.Actual), picture(d.Name+", diff", d.Diff))
	}
	if t.Repro != "" {
		m.printf("\nRepeat it:\n")
		m.fenced("sh", result.OneLine(t.Repro))
	}
	if needsAccept(t) {
		m.printf("\nAccept its goldens:\n")
		m.fenced("sh", result.OneLine(t.Accept))
	}
	m.story(t)
}

func (m markdown) story(t *result.Test) {
	start := m.Len()
	for i, e := range t.Story {
		if m.Len()-start > maxMarkdownTest {
			m.printf("\nThe rest can be read in %s.\n", pageFile)
			return
		}
		switch {
		case e.Kind == result.NoteEntry:
			m.printf("\n%s\n", prose(e.Text))
		case e.Kind == result.FrameEntry:
			m.printf("\n%s\n\n*%s, at %s*\n", picture(e.Text, e.Path), strings.TrimSpace(inline(e.Text)), e.At)
		case e.Metric != nil:
			if i == 0 || t.Story[i-1].Kind != result.MetricEntry {
				m.printf("\n| metric | value | bounds |\n|---|--:|---|\n")
			}
			m.printf("| %s | %s | %s |\n", inline(e.Text), inline(analysis.WithUnit(analysis.MetricFigure(*e.Metric, e.Metric.Value), e.Metric.Unit)), metricBounds(*e.Metric))
		}
	}
}

func metricBounds(m result.Metric) string {
	switch {
	case m.Min != nil && m.Max != nil:
		return analysis.MetricFigure(m, *m.Min) + " to " + analysis.MetricFigure(m, *m.Max)
	case m.Min != nil:
		return "at least " + analysis.MetricFigure(m, *m.Min)
	case m.Max != nil:
		return "at most " + analysis.MetricFigure(m, *m.Max)
	}
	return ""
}

// fenced uses a fence that text does not hold.
func (m markdown) fenced(language, text string) {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	m.printf("\n%s%s\n%s\n%s\n", fence, language, text, fence)
}

func picture(alt, path string) string {
	return fmt.Sprintf("![%s](%s)", inline(alt), (&url.URL{Path: path}).EscapedPath())
}

var (
	backticks = regexp.MustCompile("`{3,}")
	// A zero-width space after @ keeps a name in a chat line from notifying anyone.
	inlineEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;")
	blockStart = regexp.MustCompile(`^(\d*)([-+=:.)])`)
)

func inline(s string) string { return inlineEscaper.Replace(result.OneLine(s)) }

// prose keeps a note's lines, and lets none of them start a list or a heading.
func prose(s string) string {
	lines := strings.Split(strings.TrimSpace(result.Visible(s)), "\n")
	for i, line := range lines {
		lines[i] = blockStart.ReplaceAllString(inline(strings.TrimSpace(line)), `$1\$2`)
	}
	return strings.Join(lines, "\n")
}
