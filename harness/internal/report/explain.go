package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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

// length is the time that passed in the test.
func (t *Test) length() string {
	if t.RealTime {
		return t.VirtualSeconds.String() + " of real time"
	}
	return t.VirtualSeconds.String()
}

// title tells a result from the others of its run.
func (t *Test) title(sweep bool) string {
	name := OneLine(Clip(t.Name, maxTitle))
	switch {
	case !sweep:
		return OneLine(t.Params.titled(name))
	case len(t.Params) > 0:
		return fmt.Sprintf("%s [%s, seed %d]", name, OneLine(t.Params.String()), t.Seed)
	}
	return fmt.Sprintf("%s [seed %d]", name, t.Seed)
}

func (t *Test) place() string { return fmt.Sprintf("%s:%d", OneLine(t.File), t.Line) }

// explanation is a failure in full, as text, for a report that lies in dir.
func (t *Test) explanation(dir string, p palette) string {
	var next strings.Builder
	for _, a := range t.Artifacts {
		if a.Kind != "frame" && !a.auxiliary() {
			fmt.Fprintf(&next, "%s %s\n", p.paint(faint, fmt.Sprintf("%-9s", OneLine(a.Kind)+":")), OneLine(filepath.Join(dir, a.Path)))
		}
	}
	if t.Repro != "" {
		fmt.Fprintf(&next, "%s %s\n", p.paint(faint, "repeat:  "), OneLine(t.Repro))
	}
	if t.needsAccept() {
		fmt.Fprintf(&next, "%s %s\n", p.paint(faint, "accept:  "), OneLine(t.Accept))
	}
	return paragraphs(t.diagnosis(p), next.String())
}

// diagnosis is the error, its lines of script, and the findings behind it.
func (t *Test) diagnosis(p palette) string {
	return paragraphs(Visible(t.Error), t.Excerpt.text(p), Visible(t.Traceback), t.findingsText())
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

func (e *Excerpt) text(p palette) string {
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
		out.WriteString(p.paint(style, strings.TrimRight(fmt.Sprintf("%s %*d | %s", marker, width, e.First+i, OneLine(line)), " ")) + "\n")
	}
	return out.String()
}

func (t *Test) findingsText() string {
	const maxFindings, maxFields = 5, 8
	var out strings.Builder
	failing := slices.DeleteFunc(slices.Clone(t.Findings), func(f Finding) bool { return f.Allowed })
	for _, f := range failing[:min(len(failing), maxFindings)] {
		out.WriteString(f.heading())
		if !strings.Contains(t.Error, f.Message) {
			out.WriteString(": " + Visible(f.Message))
		}
		out.WriteByte('\n')
		for _, field := range f.Fields[:min(len(f.Fields), maxFields)] {
			out.WriteString(OneLine(fmt.Sprintf("  %s: host %s, peer %s", field.Path, field.Host, field.Peer)) + "\n")
		}
		if more := len(f.Fields) - maxFields; more > 0 {
			fmt.Fprintf(&out, "  and %s\n", Count(more, "more field"))
		}
	}
	if more := len(failing) - maxFindings; more > 0 {
		fmt.Fprintf(&out, "and %s\n", Count(more, "more finding"))
	}
	return out.String()
}

func (f Finding) heading() string {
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
	return OneLine(text)
}

// String is the line that ends a run: "3 passed, 1 failed, 0 skipped".
func (s Summary) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %d skipped", s.Passed, s.Failed, s.Skipped)
	if s.FailedBounds > 0 {
		text += "; " + Count(s.FailedBounds, "bound") + " failed"
	}
	return text
}

func (s Summary) times() string {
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

// cutShort says why the run is not whole, if it is not.
func (r Run) cutShort() string {
	switch {
	case r.Interrupted:
		return fmt.Sprintf("interrupted, with %s not run", Count(r.NotRun, "test"))
	case r.NotRun > 0:
		return fmt.Sprintf("stopped early, with %s not run", Count(r.NotRun, "test"))
	}
	return ""
}

// failuresToShow is every failure, or in a sweep the first of each cause.
func (r *Report) failuresToShow() []*Test {
	type cause struct {
		test testKey
		text string
	}
	var out []*Test
	seen := map[cause]bool{}
	failed := slices.DeleteFunc(slices.Clone(r.shelf.slots), func(s slot) bool { return !s.failed })
	for t := range r.resultsWith(failed) {
		if c := (cause{t.key(), t.Cause}); t.Status == Failed && (r.Sweep == nil || !seen[c]) {
			seen[c], out = true, append(out, t)
		}
	}
	return out
}
