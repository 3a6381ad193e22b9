package golden

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// frameText is the text of a frame's panels, as NAME.txt holds it.
type frameText []panelText

type panelText struct {
	name  string
	lines []string
}

// add keeps a line as it will read back after an editor has saved the file.
func (t *frameText) add(panel, line string) {
	i := t.index(panel)
	if i < 0 {
		i, *t = len(*t), append(*t, panelText{name: panel})
	}
	if line = strings.TrimSpace(result.OneLine(strings.TrimSpace(line))); line != "" {
		(*t)[i].lines = append((*t)[i].lines, line)
	}
}

func (t frameText) index(panel string) int {
	return slices.IndexFunc(t, func(p panelText) bool { return p.name == panel })
}

func (t frameText) linesOf(panel string) []string {
	if i := t.index(panel); i >= 0 {
		return t[i].lines
	}
	return nil
}

// file indents the lines, so that none can pass for a panel's name or a comment.
func (t frameText) file() []byte {
	out := bytes.NewBufferString(textFormat.header())
	for _, p := range t {
		fmt.Fprintf(out, "\n[%s]\n", p.name)
		for _, line := range p.lines {
			fmt.Fprintf(out, "  %s\n", line)
		}
	}
	return out.Bytes()
}

func readFrameText(path string) (frameText, error) {
	data, err := wholefile.Read(path, textFormat.maxBytes)
	if err != nil {
		return nil, err
	}
	return parseFrameText(path, data)
}

func parseFrameText(path string, data []byte) (frameText, error) {
	const maxLines = 2000
	lines, err := textFormat.lines(path, data)
	if err != nil {
		return nil, err
	}
	var t frameText
	var panel string
	for n, line := range lines {
		switch {
		case line[0] == '#':
		case n > maxLines:
			return nil, fmt.Errorf("%s:%d: longer than the limit of %d lines", path, n, maxLines)
		case line[0] == '[' && line[len(line)-1] == ']':
			panel = line[1 : len(line)-1]
			t.add(panel, "")
		case len(t) > 0 && (line[0] == ' ' || line[0] == '\t'):
			t.add(panel, line)
		default:
			return nil, fmt.Errorf("%s:%d: want [PANEL] or an indented line under one, not %q", path, n, result.Clip(line, 40))
		}
	}
	return t, nil
}

// TextChanges compares two NAME.txt files, and words each change as a line.
func TextChanges(wasPath, nowPath string) ([]result.PanelChange, error) {
	was, err := readFrameText(wasPath)
	if err != nil {
		return nil, err
	}
	now, err := readFrameText(nowPath)
	if err != nil {
		return nil, err
	}
	return textChanges(was, now), nil
}

// Describe words the changes, a line each: net: "rtt 60 ms" became "rtt 210 ms".
func Describe(changes []result.PanelChange) []string {
	const perPanel = 5
	var lines []string
	for _, p := range changes {
		name := result.OneLine(p.Name)
		if len(p.Text) == 0 {
			lines = append(lines, fmt.Sprintf("%s: %s changed, and none of its text", name, result.Count(p.Pixels, "pixel")))
		}
		for _, c := range p.Text[:min(len(p.Text), perPanel)] {
			switch {
			case c.Moved != "":
				lines = append(lines, fmt.Sprintf(`%s: "%s" %s`, name, c.Now, c.Moved))
			case c.Was == "":
				lines = append(lines, fmt.Sprintf(`%s: "%s" is new`, name, c.Now))
			case c.Now == "":
				lines = append(lines, fmt.Sprintf(`%s: "%s" is gone`, name, c.Was))
			default:
				lines = append(lines, fmt.Sprintf(`%s: "%s" became "%s"`, name, c.Was, c.Now))
			}
		}
		if more := len(p.Text) - perPanel; more > 0 {
			lines = append(lines, fmt.Sprintf("%s: and %s", name, result.Count(more, "more change")))
		}
	}
	return lines
}
