// Package record gathers what one test produces while it runs: notes, metrics,
// frames, golden checks, attachments, and what the lab saw.
package record

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Options describe one run of one test.
type Options struct {
	// Name, Seed and Index are those of the result.
	Name  string
	Seed  uint64
	Index int
	// Run counts the earlier ones under --repeat.
	Run int
	// ReportDir receives the artifacts.
	ReportDir string
	Goldens   golden.Store
	// Staged are those that an earlier run of this test has written under --update. They count in place of the old ones.
	Staged []result.GoldenUse
	// SkipGoldens is a reason not to compare goldens. A seed other than
	// golden.Seed is one without being given here.
	SkipGoldens string
	// Fields asks for the hashes of each field in a trace.
	Fields bool
	// Sweep makes a result slim, with no artifacts, unless it failed.
	Sweep bool
	// Params are those of this run.
	Params []Param
	// Rerun says that the result will be thrown away.
	Rerun bool
}

// Recorder belongs to one run of one test, and to one goroutine.
type Recorder struct {
	options Options
	clock   func() time.Duration
	result  result.Test
	output  strings.Builder
	logs    []result.LogLine
	files   files
	// mismatches has, by its golden's path, a hash of what failed at the first use.
	mismatches map[string]uint64
	// awaited has the paths of the frames that were waited for in vain.
	awaited []string

	heatmaps       []heatmap
	tables         []*rowTable
	rows, rowBytes int
	spoolErr       error
	paramsRead     []string
	offDefaults    bool
}

// New starts a recording.
func New(o Options) *Recorder {
	if o.SkipGoldens == "" && o.Seed != golden.Seed {
		o.SkipGoldens = fmt.Sprintf("goldens belong to seed %d", golden.Seed)
	}
	return &Recorder{options: o, clock: func() time.Duration { return 0 }, files: newFiles(o), mismatches: map[string]uint64{}}
}

// SetClock gives the virtual time, which dates each entry and the test's end.
func (r *Recorder) SetClock(now func() time.Duration) { r.clock = now }

// SetVirtualTime is SetClock for a clock that has stopped.
func (r *Recorder) SetVirtualTime(d time.Duration) { r.SetClock(func() time.Duration { return d }) }

// SetDigest records the hash that identifies the run.
func (r *Recorder) SetDigest(digest string) { r.result.Digest = digest }

// SetRealTime says that the test ran on the wall clock.
func (r *Recorder) SetRealTime() { r.result.RealTime = true }

// RealTime reports whether SetRealTime has been called.
func (r *Recorder) RealTime() bool { return r.result.RealTime }

// SetNotice tells the user, on the console too, that the test runs otherwise than its script asks.
func (r *Recorder) SetNotice(text string) { r.result.Notice = text }

func (r *Recorder) now() result.Seconds { return result.SecondsOf(r.clock()) }

// Print records a line that the script printed.
func (r *Recorder) Print(line string) {
	if r.output.Len() >= maxOutputBytes {
		r.omit("output", 1)
		return
	}
	r.output.WriteString(result.Clip(line, maxTextBytes) + "\n")
}

// Note adds a paragraph to the test's story.
func (r *Recorder) Note(text string) {
	r.tell(result.Entry{Kind: result.NoteEntry, Text: result.Clip(text, maxTextBytes)})
}

func (r *Recorder) tell(e result.Entry) {
	if len(r.result.Story) >= maxStory {
		r.omit("story", 1)
		return
	}
	e.At = r.now()
	r.result.Story = append(r.result.Story, e)
}

// OutOfBounds is the error of a metric that is outside its bounds.
type OutOfBounds struct{ error }

// Metric records a figure, and returns an error if it is out of its bounds. Of
// several with one name the story shows all, and the result keeps the last.
func (r *Recorder) Metric(name string, m result.Metric) error {
	if err := r.checkMetric(name, m); err != nil {
		return err
	}
	if r.result.Metrics == nil {
		r.result.Metrics = map[string]result.Metric{}
	}
	r.result.Metrics[name] = m
	r.tell(result.Entry{Kind: result.MetricEntry, Text: name, Metric: &m})
	show := func(v float64) string { return strings.TrimSpace(strconv.FormatFloat(v, 'f', -1, 64) + " " + m.Unit) }
	switch {
	case m.Min != nil && m.Value < *m.Min:
		return OutOfBounds{fmt.Errorf("the metric %q is %s, below its min of %s", name, show(m.Value), show(*m.Min))}
	case m.Max != nil && m.Value > *m.Max:
		return OutOfBounds{fmt.Errorf("the metric %q is %s, above its max of %s", name, show(m.Value), show(*m.Max))}
	}
	return nil
}

func (r *Recorder) checkMetric(name string, m result.Metric) error {
	_, known := r.result.Metrics[name]
	switch {
	case name == "":
		return errors.New("a metric needs a name")
	case len(name) > maxNameBytes || len(m.Unit) > maxNameBytes:
		return fmt.Errorf("a metric's name and unit may each have %d bytes at most", maxNameBytes)
	case !known && len(r.result.Metrics) >= maxMetrics:
		return fmt.Errorf("a test may have %d metrics at most", maxMetrics)
	}
	for _, v := range []*float64{&m.Value, m.Min, m.Max} {
		if v != nil && !usable(*v) {
			return fmt.Errorf("the metric %q needs finite numbers within ±%g, not %v", name, result.MaxMetric, *v)
		}
	}
	if m.Min != nil && m.Max != nil && *m.Min > *m.Max {
		return fmt.Errorf("the metric %q has a min of %v above its max of %v", name, *m.Min, *m.Max)
	}
	return nil
}

// usable is false for NaN too, which JSON cannot hold.
func usable(v float64) bool { return math.Abs(v) <= result.MaxMetric }

// Finish adds the recording to t, whose Status must be set, and writes the
// artifacts. If they cannot be written it returns why, and t has the rest.
func (r *Recorder) Finish(t *result.Test) error {
	keep := !r.options.Sweep || t.Status == result.Failed
	if keep {
		r.finishLogs(t.Status)
	}
	r.result.Output = r.output.String()
	t.VirtualSeconds, t.Digest, t.Detail = r.now(), r.result.Digest, r.result.Detail
	t.RealTime, t.Notice = r.result.RealTime, r.result.Notice
	t.Chaos, t.Shrunk = r.result.Chaos, r.result.Shrunk
	t.Findings, t.Metrics, t.Goldens = r.result.Findings, r.result.Metrics, r.result.Goldens
	r.finishRows()
	r.finishHeatmaps()
	if t.Data = r.result.Data; len(r.options.Params) > 0 {
		t.ParamsRead = r.paramsRead
	}
	t.Error = result.Clip(t.Error, maxOutputBytes)
	if !keep {
		t.Slim()
		return errors.Join(r.spoolErr, r.files.discard())
	}
	r.files.flush()
	t.Artifacts = r.files.written
	return errors.Join(r.spoolErr, r.files.err)
}
