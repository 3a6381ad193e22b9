package result

import (
	"slices"
	"strings"
)

// Slim drops all that the summary of a sweep does not need, so that many
// passing seeds take little memory. One finding of each kind stays, and the start of the output.
func (t *Test) Slim() {
	var kept []Finding
	for _, f := range t.Findings {
		if !slices.ContainsFunc(kept, func(k Finding) bool { return k.Kind == f.Kind }) {
			f.Fields = nil
			kept = append(kept, f)
		}
	}
	t.Findings, t.Detail, t.Accept = kept, slimOutput(&t.Detail), ""
}

// MaxPassedOutput is how much of what it printed a passing seed of a sweep keeps.
const MaxPassedOutput = 8 << 10

// slimOutput keeps the whole lines that fit, or the start of a first line that does not.
func slimOutput(d *Detail) Detail {
	kept, omitted := d.Output, d.Omitted["output"]
	if len(kept) > MaxPassedOutput {
		if kept = kept[:strings.LastIndexByte(kept[:MaxPassedOutput], '\n')+1]; kept == "" {
			kept = Clip(d.Output, MaxPassedOutput-len("…\n")) + "\n"
		}
		omitted += strings.Count(d.Output, "\n") - strings.Count(kept, "\n")
	}
	if omitted == 0 {
		return Detail{Output: kept}
	}
	return Detail{Output: kept, Omitted: map[string]int{"output": omitted}}
}
