package record

import (
	"fmt"
	"slices"
)

const maxParams = 100

// A Param is the value that --param gives a name in one run.
type Param struct {
	Name, Value string
	// First says that it leads its list.
	First bool
	fixed bool
}

// ReadParam notes that the script has read a parameter, and whether it got other than its default.
func (r *Recorder) ReadParam(name string, changed bool) error {
	if !slices.Contains(r.paramsRead, name) && !slices.ContainsFunc(r.options.Params, func(p Param) bool { return p.Name == name && p.fixed }) {
		if len(r.paramsRead) == maxParams {
			return fmt.Errorf("a test may read %d parameters at most", maxParams)
		}
		r.paramsRead = append(r.paramsRead, name)
	}
	r.offDefaults = r.offDefaults || changed
	return nil
}

// FixParam notes that the script has overruled the run's value, so that a later read of it counts for nothing.
func (r *Recorder) FixParam(name string) {
	if i := slices.IndexFunc(r.options.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		r.options.Params = slices.Clone(r.options.Params)
		r.options.Params[i].fixed = true
	}
}

// skipGoldens is the reason not to compare goldens now, or "". Until a test
// reads a parameter it goes alike under all its values, so the first stands for them.
func (r *Recorder) skipGoldens() string {
	stoodFor := slices.ContainsFunc(r.options.Params, func(p Param) bool { return !p.First && !slices.Contains(r.paramsRead, p.Name) })
	if r.options.SkipGoldens == "" && (r.offDefaults || stoodFor) {
		return "goldens belong to the defaults of the parameters"
	}
	return r.options.SkipGoldens
}
