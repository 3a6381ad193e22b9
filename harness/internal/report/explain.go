package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// palette colours text for a terminal, or leaves it plain.
type palette bool

const plain palette = false

// The ANSI styles in use.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (p palette) paint(style, text string) string {
	if p == plain {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// lengthOf is the time that passed in the test.
func lengthOf(t *result.Test) string {
	if t.RealTime {
		return t.VirtualSeconds.String() + " of real time"
	}
	return t.VirtualSeconds.String()
}

// titleOf tells a result from the others of its run.
func titleOf(t *result.Test, sweep bool) string {
	name := result.OneLine(result.Clip(t.Name, maxTitle))
	switch {
	case !sweep:
		return result.OneLine(t.Params.Titled(name))
	case len(t.Params) > 0:
		return fmt.Sprintf("%s [%s, seed %d]", name, result.OneLine(t.Params.String()), t.Seed)
	}
	return fmt.Sprintf("%s [seed %d]", name, t.Seed)
}

func placeOf(t *result.Test) string { return fmt.Sprintf("%s:%d", result.OneLine(t.File), t.Line) }

// explanation is a failure in full, as text, for a report that lies in dir.
func explanation(t *result.Test, dir string, p palette) string {
	var next strings.Builder
	for _, a := range t.Artifacts {
		if a.Kind != "frame" && !auxiliary(a) {
			fmt.Fprintf(&next, "%s %s\n", p.paint(faint, fmt.Sprintf("%-9s", result.OneLine(a.Kind)+":")), result.OneLine(filepath.Join(dir, a.Path)))
		}
	}
	if t.Repro != "" {
		fmt.Fprintf(&next, "%s %s\n", p.paint(faint, "repeat:  "), result.OneLine(t.Repro))
	}
	if needsAccept(t) {
		fmt.Fprintf(&next, "%s %s\n", p.paint(faint, "accept:  "), result.OneLine(t.Accept))
	}
	return paragraphs(diagnosis(t, p), next.String())
}

// diagnosis is the error, its lines of script, and the findings behind it.
func diagnosis(t *result.Test, p palette) string {
	return paragraphs(result.Visible(t.Error), excerptText(t.Excerpt, p), result.Visible(t.Traceback), findingsText(t), shrunkText(t.Shrunk))
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimRight(part, "\n"); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

func excerptText(e *result.Excerpt, p palette) string {
	if e == nil {
		return ""
	}
	var out strings.Builder
	width := len(fmt.Sprint(e.First + len(e.Lines) - 1))
	for i, line := range e.Lines {
		marker, style := " ", faint
		if e.First+i == e.Line {
			marker, style = ">", bold
		}
		out.WriteString(p.paint(style, strings.TrimRight(fmt.Sprintf("%s %*d | %s", marker, width, e.First+i, result.OneLine(line)), " ")) + "\n")
	}
	return out.String()
}

func findingsText(t *result.Test) string {
	const maxFindings, maxFields = 5, 8
	var out strings.Builder
	failing := slices.DeleteFunc(slices.Clone(t.Findings), func(f result.Finding) bool { return f.Allowed })
	for _, f := range failing[:min(len(failing), maxFindings)] {
		out.WriteString(findingHeading(f))
		if !strings.Contains(t.Error, f.Message) {
			out.WriteString(": " + result.Visible(f.Message))
		}
		out.WriteByte('\n')
		for _, field := range f.Fields[:min(len(f.Fields), maxFields)] {
			out.WriteString(result.OneLine(fmt.Sprintf("  %s: host %s, peer %s", field.Path, field.Host, field.Peer)) + "\n")
		}
		if more := len(f.Fields) - maxFields; more > 0 {
			fmt.Fprintf(&out, "  and %s\n", result.Count(more, "more field"))
		}
	}
	if more := len(failing) - maxFindings; more > 0 {
		if len(failing) == len(t.Findings) { // or else those that were left out may be allowed
			more += t.Omitted["findings"]
		}
		fmt.Fprintf(&out, "and %s\n", result.Count(more, "more finding"))
	}
	return out.String()
}

func findingHeading(f result.Finding) string {
	text := string(f.Kind)
	if f.Peer != "" {
		text += " on " + f.Peer
	}
	if f.Tick > 0 {
		text += fmt.Sprintf(" at tick %d", f.Tick)
	}
	if len(f.Sections) > 0 {
		text += ", in " + strings.Join(f.Sections, ", ")
	}
	return result.OneLine(text)
}

func timesOf(s result.Summary) string {
	if s.RealSeconds > 0 && s.VirtualSeconds > 0 {
		return fmt.Sprintf("%s of virtual time and %s of real time in %s", s.VirtualSeconds, s.RealSeconds, s.WallSeconds)
	} else if s.RealSeconds > 0 {
		return fmt.Sprintf("%s of real time in %s", s.RealSeconds, s.WallSeconds)
	}
	text := fmt.Sprintf("%s of virtual time in %s", s.VirtualSeconds, s.WallSeconds)
	if s.WallSeconds > 0 && s.VirtualSeconds >= 2*s.WallSeconds {
		text += fmt.Sprintf(" (%.0fx)", float64(s.VirtualSeconds/s.WallSeconds))
	}
	return text
}

// failuresToShow is every failure, or in a sweep the first of each cause.
func (r *Report) failuresToShow() []*result.Test {
	type cause struct {
		test analysis.TestKey
		text string
	}
	var out []*result.Test
	seen := map[cause]bool{}
	failed := slices.DeleteFunc(slices.Clone(r.shelf.slots), func(s slot) bool { return !s.failed })
	for t := range r.resultsWith(failed) {
		if c := (cause{analysis.KeyOf(t), t.Cause}); t.Status == result.Failed && (!r.manySeeds() || !seen[c]) {
			seen[c], out = true, append(out, t)
		}
	}
	return out
}

// auxiliary reports whether the file is there for the page or for `treadlab accept`, and not to be opened by itself.
func auxiliary(a result.Artifact) bool { return a.Kind == "step" || a.Kind == "text" }

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix) + "\n"
}

// boundAsTest lets a verdict be shown wherever a result can be.
func boundAsTest(v analysis.Verdict) *result.Test {
	t := &result.Test{Name: v.Title() + ": " + v.Claim, File: v.File, Line: v.Line, Status: v.Status, Repro: v.Repro}
	if v.Status == result.Failed {
		t.Error = fmt.Sprintf("%s:%d: the bound on %v failed: %s", v.File, v.Line, v.BoundKey, v.Found)
	}
	return t
}

func (e *Experiment) failedBounds() (failed []*result.Test) {
	for _, v := range e.Bounds {
		if v.Status == result.Failed {
			failed = append(failed, boundAsTest(v))
		}
	}
	return failed
}

// runFailure lets the Error of the summary be shown wherever a result can be. It is nil if there is none.
func (r *Report) runFailure() *result.Test {
	if r.Summary.Error == "" {
		return nil
	}
	return &result.Test{Name: "some test runs", Status: result.Failed, Error: strings.Join(append([]string{r.Summary.Error}, r.Experiment.Warnings...), "\n")}
}
