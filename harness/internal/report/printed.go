package report

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const printedPreview = 10

// Printed sums up what the seeds of a sweep printed.
type Printed struct {
	Lines int `json:"lines"`
	// Omitted counts the lines that were past a seed's limit.
	Omitted int      `json:"omitted,omitempty"`
	File    string   `json:"file"`
	Preview []string `json:"preview"`
}

// eachPrinted gives take each line, with the result that printed it, and counts those that were not kept.
func (r *Report) eachPrinted(take func(line string)) (omitted int) {
	for t := range r.printing() {
		full := r.inFull(t)
		for line := range strings.Lines(full.Output) {
			take(titleOf(t, true) + ": " + result.OneLine(strings.TrimSuffix(line, "\n")))
		}
		omitted += full.Omitted["output"]
	}
	return omitted
}

func (r *Report) addPrinted() {
	p := &Printed{File: experimentDir + "/printed.txt"}
	p.Omitted = r.eachPrinted(func(line string) {
		if p.Lines++; p.Lines <= printedPreview {
			p.Preview = append(p.Preview, result.Clip(line, result.MaxBrief))
		}
	})
	if p.Lines == 0 {
		return
	}
	r.Experiment.Printed = p
	r.extras = append(r.extras, output{name: p.File, write: func(out *bufio.Writer, d *document) error {
		d.eachPrinted(func(line string) { fmt.Fprintln(out, line) })
		return nil
	}})
}

func (p *Printed) table(dir string) *table {
	t := &table{title: "Printed"}
	if p == nil {
		return t
	}
	for _, line := range p.Preview {
		t.add(line)
	}
	if p.Lines > len(p.Preview) {
		t.add(fmt.Sprintf("%s has %d lines", filepath.Join(dir, p.File), p.Lines))
	}
	if p.Omitted > 0 {
		t.add(fmt.Sprintf("not kept: %s past a seed's limit; a passing seed keeps %d KiB", result.Count(p.Omitted, "line"), result.MaxPassedOutput>>10))
	}
	return t
}
