package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/treadlab/treadlab/harness/internal/wholefile"
)

const maxJSONBytes = 1 << 30

// document is a report on its way into dir. The writers take one result at a
// time, so that a long sweep is never in memory twice.
type document struct {
	*Report
	dir string
}

// encodeTest writes empty lists as such, so that no reader meets a null.
func encodeTest(t Test) ([]byte, error) {
	t.Findings, t.Artifacts = orEmpty(t.Findings), orEmpty(t.Artifacts)
	if t.Metrics == nil {
		t.Metrics = map[string]Metric{}
	}
	if !t.needsAccept() {
		t.Accept = ""
	}
	data, err := json.Marshal(&t)
	if err != nil {
		return nil, fmt.Errorf("the result of %q: %w", t.Name, err)
	}
	return data, nil
}

// head is the report without its tests.
func (d *document) head() *Report {
	head := *d.Report
	head.Tests = nil
	return &head
}

// writeJSON gives each test one line, which suits grep and keeps plots compact.
func writeJSON(out *bufio.Writer, d *document) error {
	head, err := json.MarshalIndent(d.head(), "", "  ")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s,\n  \"tests\": [", bytes.TrimSuffix(head, []byte("\n}")))
	separator := ""
	for _, t := range d.Tests {
		data, err := encodeTest(t)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n    %s", separator, data)
		separator = ","
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return nil
}

// Load reads a report.json, given the file or its folder.
func Load(path string) (*Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, JSONFile)
	}
	data, err := wholefile.Read(path, maxJSONBytes)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Report, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := new(Report)
	// A field of another type does not stop decoding, so the version is known even then.
	err = json.Unmarshal(data, r)
	if r.Version > Version {
		return nil, fmt.Errorf("%s: version %d of the report format is newer than this treadlab, which reads version %d", path, r.Version, Version)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = fmt.Sprintf("%s:%d", path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
	}
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a treadlab report: %w", path, err)
	}
	return r, nil
}

func (r *Report) validate() error {
	const maxShards = 100_000
	switch s := r.Run.Shard; {
	case r.Version < 1 || r.Tests == nil:
		return errors.New(`it needs "version" and "tests"`)
	case s != Shard{} && (s.Index < 1 || s.Index > s.Count || s.Count > maxShards):
		return fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	for i := range r.Tests {
		if err := r.Tests[i].validate(); err != nil {
			return fmt.Errorf("the test %q %w", r.Tests[i].Name, err)
		}
	}
	return nil
}

func (t *Test) validate() error {
	if !slices.Contains([]Status{Passed, Failed, Skipped}, t.Status) {
		return fmt.Errorf("has the status %q", t.Status)
	}
	for name, m := range t.Metrics {
		if math.Abs(m.Value) > MaxMetric {
			return fmt.Errorf("has a metric %q beyond ±%g", name, MaxMetric)
		}
	}
	var paths []string
	for _, e := range t.Story {
		paths = append(paths, e.Path)
	}
	for _, d := range t.FrameDiffs {
		paths = append(paths, d.Expected, d.Actual, d.Diff)
	}
	paths = slices.DeleteFunc(paths, func(p string) bool { return p == "" })
	for _, a := range t.Artifacts {
		paths = append(paths, a.Path)
	}
	for _, p := range paths {
		if !isArtifactPath(p) {
			return fmt.Errorf("has the file %q, which is not under %s/", p, ArtifactsDir)
		}
	}
	return nil
}
