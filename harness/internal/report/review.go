package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// A goldenGroup is the goldens that failed in one way.
type goldenGroup struct {
	Title   string         `json:"title"`
	Change  string         `json:"change"`
	Dir     string         `json:"dir"`
	Goldens []failedGolden `json:"goldens"`
}

type failedGolden struct {
	// Name is as `treadlab accept` takes it, and Index that of its test.
	Name  string `json:"name"`
	Path  string `json:"path"`
	Index int    `json:"index"`
	// Picture is its difference, or else the frame itself.
	Picture    string `json:"picture,omitempty"`
	Width      int    `json:"width,omitempty"`
	Height     int    `json:"height,omitempty"`
	Acceptable bool   `json:"acceptable"`
	Tainted    bool   `json:"tainted,omitempty"`
}

// mismatchFirst matches the error of a test in which nothing went wrong before its goldens.
var mismatchFirst = regexp.MustCompile(`^.*?:\d+: the (golden of the )?(frame|hash trace) ".*" (does not match|is missing)`)

// inferTaint is for a result from a report that has no ID, and so no marks on its goldens.
func inferTaint(t *result.Test) {
	for i, use := range t.Goldens {
		t.Goldens[i].Tainted = use.Failed() && !mismatchFirst.MatchString(t.Error)
	}
}

// goldenGroups gives the largest first.
func (r *Report) goldenGroups() (groups []goldenGroup) {
	for i := range r.Tests {
		t := &r.Tests[i]
		for _, use := range t.Goldens {
			if !use.Failed() || use.Change == "" {
				continue
			}
			g := failedGolden{Name: use.Name() + path.Ext(use.Path), Path: use.Path, Index: t.Index, Acceptable: t.Accept != "" && use.Actual != "" && !use.Tainted, Tainted: use.Tainted}
			for _, d := range t.FrameDiffs {
				if d.Golden == use.Path && g.Picture == "" {
					g.Picture, g.Width, g.Height = cmp.Or(d.Diff, d.Actual), d.Width, d.Height
				}
			}
			at := slices.IndexFunc(groups, func(g goldenGroup) bool { return g.Change == use.Change })
			if at < 0 {
				at, groups = len(groups), append(groups, goldenGroup{Change: use.Change, Dir: use.Dir()})
			}
			groups[at].Goldens = append(groups[at].Goldens, g)
		}
	}
	for i, g := range groups {
		has := func(ext string) bool {
			return slices.ContainsFunc(g.Goldens, func(g failedGolden) bool { return path.Ext(g.Path) == ext })
		}
		noun := "golden"
		if !has(".hashes") {
			noun = "frame"
		} else if !has(".png") {
			noun = "trace"
		}
		groups[i].Title = result.Count(len(g.Goldens), noun) + ", " + g.Change
	}
	slices.SortStableFunc(groups, func(a, b goldenGroup) int { return cmp.Compare(len(b.Goldens), len(a.Goldens)) })
	return groups
}

// reviewTable lists the groups of a report that lies in dir.
func (r *Report) reviewTable(dir string) *table {
	const mostNames = 3
	t := &table{title: "Goldens to review"}
	for _, g := range r.goldenGroups() {
		var names []string
		for _, golden := range g.Goldens[:min(len(g.Goldens), mostNames)] {
			names = append(names, golden.Name)
		}
		if len(g.Goldens) > mostNames {
			names = append(names, "…")
		}
		t.add(g.Title + " (" + strings.Join(names, ", ") + ")")
		if dir != "" && slices.ContainsFunc(g.Goldens, func(g failedGolden) bool { return g.Acceptable }) {
			t.add("  " + r.acceptCommand(dir, g.Dir, "--group", g.Change))
		}
		if tainted := slices.DeleteFunc(g.Goldens, func(g failedGolden) bool { return !g.Tainted }); len(tainted) == 1 {
			t.add("  " + tainted[0].Name + " cannot be accepted, since its test failed for another reason")
		} else if len(tainted) > 1 {
			t.add(fmt.Sprintf("  %d of them cannot be accepted, since their tests failed for another reason", len(tainted)))
		}
	}
	return t
}

// identify makes the run's ID. A merged report starts when its first shard did,
// so the tests' own times tell it from one in which another shard ran again.
func (r *Report) identify() string {
	text := fmt.Appendln(nil, r.Run.Started.UnixNano(), r.Run.Selection.Digest, r.Run.Shard)
	for i := range r.Tests {
		if t := &r.Tests[i]; slices.ContainsFunc(t.Goldens, result.GoldenUse.Failed) {
			text = fmt.Appendln(text, t.Index, t.Digest, float64(t.WallSeconds))
		}
	}
	return fmt.Sprintf("%012x", xxhash.Sum64(text)>>16)
}

// acceptCommand takes the chosen goldens from this run's report in dir, and from no other.
func (r *Report) acceptCommand(dir, goldenDir string, choice ...string) string {
	args := []string{"treadlab", "accept", "--run", r.Run.ID}
	if filepath.ToSlash(filepath.Clean(dir)) != DefaultDir {
		args = append(args, "--report", dir)
	}
	if goldenDir != golden.DefaultDir {
		args = append(args, "--golden", goldenDir)
	}
	return result.Command(append(args, choice...)...)
}

// offerAccept settles each test's Accept for a report in dir. It stays a run with --update if the report lacks the files.
func (r *Report) offerAccept(dir string) {
	for i := range r.Tests {
		t := &r.Tests[i]
		failed := slices.DeleteFunc(slices.Clone(t.Goldens), func(use result.GoldenUse) bool { return !use.Failed() })
		switch {
		case t.Accept == "" || len(failed) == 0:
		case failed[0].Tainted:
			t.Accept = ""
		case !slices.ContainsFunc(failed, func(use result.GoldenUse) bool { return use.Actual == "" }):
			var names []string
			if strings.HasPrefix(failed[0].Name(), "-") {
				names = []string{"--"}
			}
			for _, use := range failed {
				names = append(names, use.Name()+path.Ext(use.Path))
			}
			t.Accept = r.acceptCommand(dir, failed[0].Dir(), names...)
		}
	}
}

// needsAccept reports whether --update would change one of the test's goldens.
func needsAccept(t *result.Test) bool {
	return t.Accept != "" && slices.ContainsFunc(t.Goldens, result.GoldenUse.Failed)
}
