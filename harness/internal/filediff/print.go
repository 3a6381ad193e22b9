package filediff

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const jsonVersion = 1

// WriteJSON writes the result for a program.
func (r Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version int `json:"version"`
		Result
	}{jsonVersion, r})
}

// WriteText writes the result for a person. Of two folders it lists what differs.
func (r Result) WriteText(w io.Writer) {
	for _, f := range r.Files {
		if !f.Equal {
			fmt.Fprintf(w, "%s: ", result.OneLine(cmp.Or(f.B, f.A)))
			f.WriteText(w)
		}
	}
	fmt.Fprintln(w, result.OneLine(r.Message))
	for _, line := range append(r.details(), r.Notes...) {
		fmt.Fprintln(w, "  "+result.OneLine(line))
	}
}

func (r Result) details() []string {
	const maxFields, maxRegions = 40, 5
	var lines []string
	more := func(n int, noun string) {
		if n > 0 {
			lines = append(lines, fmt.Sprintf("and %s, which --json lists", result.Count(n, "more "+noun)))
		}
	}
	for _, f := range r.Fields[:min(len(r.Fields), maxFields)] {
		lines = append(lines, fmt.Sprintf("%s: %s became %s", f.Path, f.A, f.B))
	}
	more(len(r.Fields)-maxFields, "field")
	if r.Picture == nil {
		return lines
	}
	lines = append(lines, r.Text...)
	for _, g := range r.Regions[:min(len(r.Regions), maxRegions)] {
		lines = append(lines, fmt.Sprintf("%d x %d at %d, %d: %s", g.W, g.H, g.X, g.Y, result.Count(g.Pixels, "pixel")))
	}
	more(len(r.Regions)-maxRegions, "region")
	if r.Out != "" {
		lines = append(lines, "drawn in "+r.Out)
	}
	return lines
}

// Err joins the errors of the files in two folders.
func (r Result) Err() error {
	var errs []error
	for _, f := range r.Files {
		if f.Error != "" {
			errs = append(errs, errors.New(result.OneLine(f.Error)))
		}
	}
	return errors.Join(errs...)
}
