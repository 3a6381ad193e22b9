package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// GitHub keeps this many error annotations of a step, and this many characters of each.
const maxAnnotations, maxAnnotationText = 10, 4096

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	workflowCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[`)
)

// annotations pins the first failures to their lines, and counts the others in a
// warning, which does not count against the limit on errors.
func (r *Report) annotations(failures []*Test) string {
	var out strings.Builder
	failures = failures[:min(len(failures), maxAnnotations)]
	for _, t := range failures {
		fmt.Fprintln(&out, annotation(t, r.Sweep != nil))
	}
	if more := r.Summary.Failed - len(failures); more > 0 {
		fmt.Fprintf(&out, "::warning title=%s::The report lists all %d.\n", Count(more, "more failure"), r.Summary.Failed)
	}
	return out.String()
}

// annotation is the workflow command that pins a failure to its line on GitHub.
func annotation(t *Test, sweep bool) string {
	file, line := t.File, t.Line
	if t.Excerpt != nil {
		file, line = t.Excerpt.File, t.Excerpt.Line
	}
	// The repeat command follows the error's first line, so that no cut loses it.
	first, rest, _ := strings.Cut(visible(t.Error), "\n")
	if len(first) > maxBriefText {
		first, rest = Clip(first, maxBriefText), visible(t.Error)
	}
	text := Clip(paragraphs(first, OneLine(t.Repro), rest, t.findingsText()), maxAnnotationText-len("…"))
	return fmt.Sprintf("::error file=%s,line=%d,title=%s::%s",
		propertyEscaper.Replace(OneLine(filepath.ToSlash(file))), max(line, 1), propertyEscaper.Replace(t.title(sweep)),
		messageEscaper.Replace(text))
}

// defuseCommands keeps a script's text from passing for a workflow command.
func defuseCommands(text string) string {
	return workflowCommand.ReplaceAllStringFunc(text, func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}
