package record

import "github.com/treadlab/treadlab/harness/internal/result"

// AddChaos records that lab:chaos has been called, and more of what it has done.
func (r *Recorder) AddChaos(more result.Chaos) {
	if r.result.Chaos == nil {
		r.result.Chaos = &result.Chaos{}
	}
	r.result.Chaos.Add(more)
}

// HadChaos reports whether AddChaos has been called.
func (r *Recorder) HadChaos() bool { return r.result.Chaos != nil }

// SetShrunk keeps the script that the test's failure was cut down to, and returns the path that it has.
func (r *Recorder) SetShrunk(size string, steps []string, script string) string {
	r.result.Shrunk = &result.Shrunk{Size: size, Steps: steps, Path: r.Keep("shrunk.lua", "script", []byte(script))}
	return r.files.onDisk(r.result.Shrunk.Path)
}

// Findings lists those that SetFindings was given.
func (r *Recorder) Findings() []result.Finding { return r.result.Findings }
