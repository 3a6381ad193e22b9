package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const maxJSONBytes = 1 << 30

// A Baseline is what a comparison needs of an earlier report.
type Baseline struct {
	File      string
	histories analysis.Histories
}

// LoadBaseline reads a report.json, given the file or its folder. For no path it gives nil.
func LoadBaseline(path string) (*Baseline, error) {
	if path == "" {
		return nil, nil
	}
	base := &Baseline{File: path}
	r, err := scanFile(path, base.histories.Add)
	if err != nil {
		return nil, err
	}
	base.histories.Scripts = r.Run.Scripts
	return base, nil
}

// WithFailedGoldens reads the results that have one from the report in dir, which must be that of run if one is given.
func WithFailedGoldens(dir, run string) (tests []result.Test, err error) {
	r, err := scanFile(filepath.Join(dir, JSONFile), func(t *result.Test) {
		if slices.ContainsFunc(t.Goldens, result.GoldenUse.Failed) {
			t.Data, t.Detail = result.Data{}, result.Detail{}
			tests = append(tests, *t)
		}
	})
	switch {
	case run != "" && errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("%w; name the report folder of the run %s with --report", err, result.OneLine(run))
	case err != nil:
		return nil, err
	case run != "" && !strings.EqualFold(run, r.Run.ID):
		return nil, fmt.Errorf("nothing was written, since the report in %s is of another run than %s. Name the folder of that run with --report, or, if a later run has replaced it, review %s",
			dir, result.OneLine(run), filepath.Join(dir, pageFile))
	}
	return tests, nil
}

// scanFile gives take one result at a time, and returns the rest of the report. path is the file or its folder.
func scanFile(path string, take func(*result.Test)) (*Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, JSONFile)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, wholefile.Explain(path, err)
	}
	defer func() { _ = f.Close() }()
	// A pipe has no size, so the reader is limited too.
	limited := &io.LimitedReader{R: f, N: maxJSONBytes + 1}
	if info, err := f.Stat(); err != nil || info.Size() <= maxJSONBytes {
		if r, err := scan(path, limited, take); limited.N > 0 {
			return r, err
		}
	}
	return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, maxJSONBytes>>20)
}

func scan(path string, from io.Reader, take func(*result.Test)) (*Report, error) {
	s := &scanner{from: usertext.NewReader(from), take: take, head: map[string]json.RawMessage{}}
	s.decoder = json.NewDecoder(s)
	syntaxErr := s.report()
	// A field of another type does not stop decoding, so the version is known even then.
	r := new(Report)
	head, err := json.Marshal(s.head)
	err = cmp.Or(err, json.Unmarshal(head, r), s.unsound)
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("%s: version %d of the report format is newer than this treadlab, which reads version %d", path, r.Version, Version)
	case errors.Is(syntaxErr, io.EOF), errors.Is(syntaxErr, io.ErrUnexpectedEOF):
		path, err = fmt.Sprintf("%s:%d", path, s.newlines+1), errors.New("unexpected end of the file")
	case syntaxErr != nil:
		path, err = fmt.Sprintf("%s:%d", path, s.line()), syntaxErr
	case err == nil && (r.Version < 1 || !s.hasTests):
		err = errors.New(`it needs "version" and "tests"`)
	case err == nil:
		err = cmp.Or(validateShard(r.Run.Shard), r.Experiment.validate())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a treadlab report: %w", path, err)
	}
	return r, nil
}

// scanner walks the top of a report.json, so that its results are never all in memory.
type scanner struct {
	from     io.Reader
	newlines int
	decoder  *json.Decoder
	take     func(*result.Test)
	head     map[string]json.RawMessage
	hasTests bool
	// unsound is the first result that is JSON, but no result.
	unsound error
}

func (s *scanner) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	s.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// line is where decoding stopped. The decoder stands before the value that it
// could not read, so that value is read again to find the place in it.
func (s *scanner) line() int {
	ahead, _ := io.ReadAll(s.decoder.Buffered())
	at := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(ahead)).Decode(new(json.RawMessage))); ok {
		at = max(int(syntax.Offset)-1, 0)
	}
	return 1 + s.newlines - bytes.Count(ahead[at:], []byte("\n"))
}

func (s *scanner) report() error {
	if open, err := s.decoder.Token(); open != json.Delim('{') {
		return cmp.Or(err, errors.New("it is not a JSON object"))
	}
	for s.decoder.More() {
		token, err := s.decoder.Token()
		if key, _ := token.(string); err == nil && strings.EqualFold(key, "tests") {
			err = s.tests()
		} else if err == nil {
			var value json.RawMessage
			err = s.decoder.Decode(&value)
			s.head[key] = value
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.decoder.Token(); err != nil {
		return err
	}
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows its end")
	}
	return nil
}

func (s *scanner) tests() error {
	switch open, err := s.decoder.Token(); {
	case open == json.Delim('{') || s.hasTests:
		return errors.New(`"tests" must be one list`)
	case open != json.Delim('['):
		return err
	}
	var run struct{ ID string }
	_ = json.Unmarshal(s.head["run"], &run) // scan tells of what is wrong with the head
	for s.hasTests = true; s.decoder.More(); {
		t := new(result.Test)
		err := s.decoder.Decode(t)
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
			return err
		}
		if err = cmp.Or(err, validateTest(t)); err == nil {
			if run.ID == "" {
				inferTaint(t)
			}
			s.take(t)
		} else if s.unsound == nil {
			s.unsound = fmt.Errorf("the test %q on line %d: %w", t.Name, s.lineOfLast(), err)
		}
	}
	_, err := s.decoder.Token()
	return err
}

// lineOfLast is where the value that was just read ends.
func (s *scanner) lineOfLast() int {
	ahead, _ := io.ReadAll(s.decoder.Buffered())
	return 1 + s.newlines - bytes.Count(ahead, []byte("\n"))
}

func validateShard(s result.Shard) error {
	const maxShards = 100_000
	if s != (result.Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > maxShards) {
		return fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	return nil
}

func validateTest(t *result.Test) error {
	if !slices.Contains([]result.Status{result.Passed, result.Failed, result.Skipped}, t.Status) {
		return fmt.Errorf("it has the status %q", t.Status)
	}
	for name, m := range t.Metrics {
		if math.Abs(m.Value) > result.MaxMetric {
			return fmt.Errorf("it has a metric %q beyond ±%g", name, result.MaxMetric)
		}
	}
	if err := validateData(&t.Data); err != nil {
		return err
	}
	var paths []string
	for _, e := range t.Story {
		paths = append(paths, e.Path)
	}
	for _, d := range t.FrameDiffs {
		paths = append(paths, d.Expected, d.Actual, d.Diff)
	}
	for _, g := range t.Goldens {
		paths = append(paths, g.Actual, g.ActualText)
	}
	for _, m := range cmp.Or(t.Steps, new(result.Steps)).Moments {
		for _, p := range m.Peers {
			paths = append(paths, p.Path)
		}
	}
	paths = append(paths, cmp.Or(t.Shrunk, new(result.Shrunk)).Path)
	paths = slices.DeleteFunc(paths, func(p string) bool { return p == "" })
	for _, p := range append(paths, artifactPaths(t)...) {
		if !isArtifactPath(p) {
			return fmt.Errorf("it has the file %q, which is not under %s/", p, result.ArtifactsDir)
		}
	}
	return nil
}

func validateData(d *result.Data) error {
	for _, t := range d.Tallies {
		if len(t.Counts) != len(t.Labels) || slices.ContainsFunc(t.Counts, func(n int) bool { return n < 0 }) {
			return fmt.Errorf("its tally %q does not have a count for each label", t.Name)
		}
	}
	for _, b := range d.Bounds {
		if err := b.Check(); err != nil {
			return err
		}
	}
	for _, set := range d.Rows {
		if err := result.CheckTableName(set.Name); err != nil {
			return err
		}
	}
	for _, h := range d.Heatmaps {
		if err := h.Check(); err != nil {
			return fmt.Errorf("its heatmap %q: %w", h.Name, err)
		}
	}
	if _, err := analysis.DecodeMap(d.Map); d.Map != nil && err != nil {
		return fmt.Errorf("its map: %w", err)
	}
	return nil
}

// validate checks what is read back from an Experiment: the files to clear away, and the tables to merge.
func (e *Experiment) validate() error {
	for _, t := range e.Tables {
		if result.CheckTableName(t.Name) != nil || t.File != t.Name+".csv" || len(t.Head) <= len(t.Columns) {
			return fmt.Errorf("its table %q is not as a run writes one", t.Name)
		}
	}
	if i := slices.IndexFunc(e.Files, func(path string) bool { return !isArtifactPath(path) }); i >= 0 {
		return fmt.Errorf("it has the file %q, which is not under %s/", e.Files[i], result.ArtifactsDir)
	}
	return nil
}
