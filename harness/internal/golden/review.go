package golden

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// FailClashes fails every test that uses a golden which another test uses too.
// All of them fail, so that the result does not depend on which ran first. Call
// it when the results are in, before Summarize.
func FailClashes(tests []result.Test) {
	type claim struct {
		test *result.Test
		path string
	}
	claims := map[string][]claim{}
	for i := range tests {
		for _, use := range tests[i].Goldens {
			key := fold(use.Path)
			if use.State == result.GoldenSkipped || slices.ContainsFunc(claims[key], func(c claim) bool { return c.test == &tests[i] }) {
				continue
			}
			claims[key] = append(claims[key], claim{&tests[i], use.Path})
		}
	}
	maps.DeleteFunc(claims, func(_ string, rivals []claim) bool { return len(rivals) == 1 })
	for _, key := range slices.Sorted(maps.Keys(claims)) {
		rivals := claims[key]
		slices.SortFunc(rivals, func(a, b claim) int { return a.test.Index - b.test.Index })
		for i, c := range rivals {
			other := rivals[max(1-i, 0)]
			failClash(c.test, c.path, other.test, other.path)
		}
	}
}

const clashCause = "golden name clash"

// failClash replaces any other error, since a shared golden may be its cause.
func failClash(t *result.Test, path string, other *result.Test, otherPath string) {
	t.Status, t.Accept, t.Excerpt, t.Traceback, t.Cause = result.Failed, "", nil, "", clashCause
	t.Error = fmt.Sprintf("%s:%d: name clash: this test's golden %s would be shared with the test %q (%s:%d), which uses %s; give each a name of its own, whatever the letter case",
		t.File, t.Line, path, other.Name, other.File, other.Line, otherPath)
}

// Scope says which goldens a run answers for.
type Scope struct {
	Dir string
	// Scripts are those whose every test was selected.
	Scripts []string
	// Suite says that these are all the project's playtests, so that a folder of
	// goldens whose script exists nowhere is unused too.
	Suite bool
	// Prune removes what is unused.
	Prune bool
	// Search lists every Lua file of the project, with forward slashes.
	Search func() []string
	// LibDir is the name of a folder that holds modules.
	LibDir string
}

// Kept is a folder of goldens that was left alone for a script that did not run.
type Kept struct{ Folder, Script string }

// CanFindUnused reports whether these are the tests of a whole, passing run under the goldens' seed.
func CanFindUnused(run result.Run, tests []result.Test) bool {
	for _, t := range tests {
		skipsGoldens := slices.ContainsFunc(t.Goldens, func(use result.GoldenUse) bool { return use.State == result.GoldenSkipped })
		if t.Status == result.Failed || t.Seed != Seed || skipsGoldens {
			return false
		}
	}
	return len(tests) > 0 && !run.Interrupted && run.NotRun == 0 && run.Shard.Count <= 1
}

// FindUnused fills in run.UnusedGoldens and PrunedGoldens. The caller vouches
// that CanFindUnused holds and that no filter left a test out. The goldens of a
// script with a skipped test may be that test's: they are never removed, and
// are listed only to say what pruning left.
func FindUnused(run *result.Run, tests []result.Test, s Scope) (kept []Kept, err error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, wholefile.Explain(s.Dir, err)
	}
	s.Search = sync.OnceValue(s.Search)
	used, hasSkips := usedBy(tests)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		folder := filepath.Join(s.Dir, entry.Name())
		unused, owner, err := s.unusedIn(folder, used)
		switch {
		case err != nil:
			return kept, err
		case owner != "":
			kept = append(kept, Kept{filepath.ToSlash(folder), owner})
		case hasSkips[fold(entry.Name())]:
			if s.Prune {
				run.UnusedGoldens = append(run.UnusedGoldens, unused...)
			}
		case !s.Prune:
			run.UnusedGoldens = append(run.UnusedGoldens, unused...)
		case len(unused) > 0:
			if err := prune(run, folder, unused); err != nil {
				return kept, err
			}
		}
	}
	return kept, nil
}

// unusedIn lists the goldens in folder that the run answers for and did not use,
// and names another script that may use them, if there is one.
func (s Scope) unusedIn(folder string, used map[string]bool) (unused []string, owner string, err error) {
	ran := slices.DeleteFunc(slices.Clone(s.Scripts), func(script string) bool { return !usesFolder(script, folder) })
	if len(ran) == 0 && !s.Suite {
		return nil, "", nil
	}
	files, proven, err := goldensIn(folder)
	unused = slices.DeleteFunc(files, func(path string) bool { return used[fold(path)] })
	if len(unused) == 0 || len(ran) == 0 && !proven {
		return nil, "", err
	}
	owner, err = s.otherOwner(folder, ran)
	return unused, owner, err
}

func prune(run *result.Run, folder string, unused []string) error {
	for _, path := range unused {
		if err := os.Remove(path); err != nil {
			return wholefile.Explain(path, err)
		}
		run.PrunedGoldens = append(run.PrunedGoldens, path)
	}
	if left, _ := os.ReadDir(folder); len(left) == 1 && left[0].Name() == ownersFile {
		_ = os.Remove(filepath.Join(folder, ownersFile))
	}
	_ = os.Remove(folder) // succeeds if it is empty
	return nil
}

// usedBy gives the files that a run used, and the folders of scripts with a skipped test.
func usedBy(tests []result.Test) (used, hasSkips map[string]bool) {
	used, hasSkips = map[string]bool{}, map[string]bool{}
	for _, t := range tests {
		if t.Status == result.Skipped {
			hasSkips[fold(folderOf(t.File))] = true
		}
		for _, use := range t.Goldens {
			used[fold(use.Path)] = true
			if strings.HasSuffix(use.Path, FrameExt) {
				used[fold(TextPath(use.Path))] = true
			}
		}
	}
	return used, hasSkips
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
