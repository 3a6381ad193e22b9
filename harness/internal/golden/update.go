package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// An update takes two steps, since a test may yet fail after it has looked at a
// golden. Its worker stages the new files in the report folder. When all the
// results are in, Commit moves those of the tests that did not fail.

const stagesDir = ".treadlab-update"

// StageOf is the folder in which the result of that index stages its goldens.
func StageOf(reportDir string, index int) string {
	return filepath.Join(reportDir, stagesDir, strconv.Itoa(index))
}

// staged is where an update writes the golden at path.
func (s Store) staged(path string) string {
	if s.Stage == "" {
		return path
	}
	return filepath.Join(s.Stage, filepath.Base(path))
}

// source is where a check reads the golden at path.
func (s Store) source(path string) string {
	if s.FromStage {
		return s.staged(path)
	}
	return path
}

// A Mismatch is the error of a golden that is missing or differs.
type Mismatch struct{ error }

// OnlyMismatches reports whether err holds no error but those of goldens that are missing or differ.
func OnlyMismatches(err error) bool {
	switch err := err.(type) { //nolint:errorlint // every branch counts, and errors.As stops at the first
	case nil, Mismatch:
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(part error) bool { return !OnlyMismatches(part) })
	case interface{ Unwrap() error }:
		return err.Unwrap() != nil && OnlyMismatches(err.Unwrap())
	}
	return false
}

// Taint keeps what a test saw out of its goldens, because it failed for another reason than theirs.
func Taint(t *result.Test) {
	for i := range t.Goldens {
		use := &t.Goldens[i]
		if use.Written() {
			unstage(t, use, "since the test failed")
		}
		use.Tainted = use.Failed()
	}
}

// unstage gives a staged golden the state that a plain run would have given it.
func unstage(t *result.Test, use *result.GoldenUse, why string) {
	switch {
	case use.State == result.GoldenCreated:
		use.State = result.GoldenMissing
		t.Error += fmt.Sprintf("\n--update did not write %s, %s", use.Path, why)
	case use.Change == "": // it lacked only the hashes of its fields
		use.State, use.Note = result.GoldenMatched, ""
	default:
		use.State = result.GoldenDiffers
		t.Error += fmt.Sprintf("\n--update left %s as it was, %s", use.Path, why)
	}
}

// Commit writes the goldens that the tests have staged, and clears the stages.
// It fails a test whose goldens cannot be written. Call it after FailClashes.
func Commit(tests []result.Test, reportDir string) error {
	for i := range tests {
		t := &tests[i]
		if t.Status == result.Failed && slices.ContainsFunc(t.Goldens, result.GoldenUse.Written) {
			Taint(t)
		}
		for j := range t.Goldens {
			use := &t.Goldens[j]
			if !use.Written() {
				continue
			}
			if err := (Store{Stage: StageOf(reportDir, t.Index)}).commit(use.Path); err != nil {
				if t.Status != result.Failed {
					t.Status, t.SkipReason, t.Error = result.Failed, "", fmt.Sprintf("%s:%d: cannot update a golden", t.File, t.Line)
				}
				unstage(t, use, "because of this: "+err.Error())
			}
			use.Change = ""
		}
	}
	return os.RemoveAll(filepath.Join(reportDir, stagesDir))
}

func (s Store) commit(path string) error {
	files := []string{path}
	if strings.HasSuffix(path, FrameExt) {
		files = []string{TextPath(path), path}
	}
	for _, file := range files {
		data, err := os.ReadFile(s.staged(file))
		if err == nil {
			err = wholefile.WriteIfChanged(file, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
