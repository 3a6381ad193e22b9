package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	workflowCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[`)
)

// annotation is the workflow command that pins a failure to its line on GitHub.
func annotation(t *Test, sweep bool) string {
	file, line := t.File, t.Line
	if t.Excerpt != nil {
		file, line = t.Excerpt.File, t.Excerpt.Line
	}
	return fmt.Sprintf("::error file=%s,line=%d,title=%s::%s",
		propertyEscaper.Replace(OneLine(filepath.ToSlash(file))), max(line, 1), propertyEscaper.Replace(t.title(sweep)),
		messageEscaper.Replace(paragraphs(visible(t.Error), t.findingsText(), OneLine(t.Repro))))
}

// defuseCommands keeps a script's text from passing for a workflow command.
func defuseCommands(text string) string {
	return workflowCommand.ReplaceAllStringFunc(text, func(m string) string { return m[:len(m)-1] + `\` + m[len(m)-1:] })
}
