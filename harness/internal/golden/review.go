package golden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// FailClashes fails every test that uses a golden which another test uses too.
// All of them fail, so that the result does not depend on which ran first. Call
// it when the results are in, before Summarize.
func FailClashes(tests []report.Test) {
	type claim struct {
		test *report.Test
		path string
	}
	claims := map[string][]claim{}
	var order []string
	for i := range tests {
		for _, use := range tests[i].Goldens {
			key := fold(use.Path)
			if use.State == report.GoldenSkipped || slices.ContainsFunc(claims[key], func(c claim) bool { return c.test == &tests[i] }) {
				continue
			}
			if claims[key] = append(claims[key], claim{&tests[i], use.Path}); len(claims[key]) == 2 {
				order = append(order, key)
			}
		}
	}
	slices.Sort(order)
	for _, key := range order {
		rivals := claims[key]
		slices.SortFunc(rivals, func(a, b claim) int { return a.test.Index - b.test.Index })
		for i, c := range rivals {
			other := rivals[max(1-i, 0)]
			failClash(c.test, c.path, other.test, other.path)
		}
	}
}

// failClash replaces any other error, since a shared golden may be its cause.
func failClash(t *report.Test, path string, other *report.Test, otherPath string) {
	t.Status, t.Accept, t.Excerpt, t.Traceback, t.Cause = report.Failed, "", nil, "", "golden name clash"
	t.Error = fmt.Sprintf("%s:%d: name clash: this test's golden %s would be shared with the test %q (%s:%d), which uses %s; give each a name of its own, whatever the letter case",
		t.File, t.Line, path, other.Name, other.File, other.Line, otherPath)
}

// Scope says which goldens a run answers for.
type Scope struct {
	Dir string
	// Scripts are those whose every test was selected.
	Scripts []string
	// Suite says that there are no other scripts, so that a folder of goldens
	// which belongs to none of them is unused too.
	Suite bool
	// Prune removes what is unused.
	Prune bool
}

// FindUnused fills in r.Run.UnusedGoldens and PrunedGoldens. The caller vouches
// that no filter left a test out. It does nothing, and returns false, unless r
// is a whole, passing run under the goldens' seed. The goldens of a script with
// a skipped test may be that test's: they are never removed, and are listed only
// to say what pruning left.
func FindUnused(r *report.Report, s Scope) (bool, error) {
	used, spared, ok := usedBy(r)
	if !ok {
		return false, nil
	}
	files, err := s.files()
	if err != nil {
		return true, err
	}
	for _, path := range files {
		switch doubtful := spared[fold(filepath.Base(filepath.Dir(path)))]; {
		case used[fold(path)], doubtful && !s.Prune:
		case doubtful || !s.Prune:
			r.Run.UnusedGoldens = append(r.Run.UnusedGoldens, path)
		default:
			if err := os.Remove(path); err != nil {
				return true, wholefile.Explain(path, err)
			}
			_ = os.Remove(filepath.Dir(path)) // succeeds once the folder is empty
			r.Run.PrunedGoldens = append(r.Run.PrunedGoldens, path)
		}
	}
	return true, nil
}

func usedBy(r *report.Report) (used, spared map[string]bool, whole bool) {
	used, spared = map[string]bool{}, map[string]bool{}
	for i := range r.Tests {
		t := &r.Tests[i]
		if t.Status == report.Failed || t.Seed != Seed {
			return nil, nil, false
		}
		if t.Status == report.Skipped {
			spared[fold(folderOf(t.File))] = true
		}
		for _, use := range t.Goldens {
			if use.State == report.GoldenSkipped {
				return nil, nil, false
			}
			used[fold(use.Path)] = true
			if strings.HasSuffix(use.Path, FrameExt) {
				used[fold(TextPath(use.Path))] = true
			}
		}
	}
	return used, spared, len(r.Tests) > 0 && len(r.Tests) == r.Len() && !r.Run.Interrupted && r.Run.NotRun == 0 && r.Run.Shard.Count <= 1
}

// files lists the goldens that the run answers for.
func (s Scope) files() ([]string, error) {
	folders, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, wholefile.Explain(s.Dir, err)
	}
	var all []string
	for _, folder := range folders {
		ran := slices.ContainsFunc(s.Scripts, func(script string) bool { return fold(folderOf(script)) == fold(folder.Name()) })
		if !folder.IsDir() || !ran && !s.Suite {
			continue
		}
		files, proven, err := goldensIn(filepath.Join(s.Dir, folder.Name()))
		if err != nil {
			return nil, err
		}
		if ran || proven {
			all = append(all, files...)
		}
	}
	return all, nil
}

// leftover matches what a killed update leaves beside a golden.
var leftover = regexp.MustCompile(`\.(png|txt|hashes)\d{5,}$`)

// goldensIn lists a folder's goldens. Pictures alone do not prove that it is a
// folder of goldens; a file with one of our headers does.
func goldensIn(dir string) (files []string, proven bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, false, wholefile.Explain(dir, err)
	}
	for _, e := range entries {
		if !e.Type().IsRegular() {
			continue
		}
		path, ext := filepath.ToSlash(filepath.Join(dir, e.Name())), filepath.Ext(e.Name())
		ours := ext == textExt && textFormat.heads(path) || ext == TraceExt && traceFormat.heads(path)
		if ours || ext == FrameExt || ext == TraceExt || leftover.MatchString(path) {
			files, proven = append(files, path), proven || ours
		}
	}
	return files, proven, nil
}

// heads reports whether the file at path starts with the format's header.
func (f format) heads(path string) bool {
	data, err := wholefile.Read(path, f.maxBytes)
	if err == nil {
		_, err = f.lines(path, data)
	}
	return err == nil
}
