package report

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The folders that commands use unless they are given others.
const (
	DefaultDir    = "reports/latest"
	DefaultGolden = "golden"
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
	Acceptable bool   `json:"acceptable"`
}

// Dir is the golden folder of the run.
func (g GoldenUse) Dir() string { return path.Dir(path.Dir(g.Path)) }

// goldenGroups gives the largest first.
func (r *Report) goldenGroups() (groups []goldenGroup) {
	for i := range r.Tests {
		t := &r.Tests[i]
		for _, use := range t.Goldens {
			if !use.Failed() || use.Change == "" {
				continue
			}
			g := failedGolden{Name: use.Name() + path.Ext(use.Path), Path: use.Path, Index: t.Index, Acceptable: t.Accept != "" && use.Actual != ""}
			for _, d := range t.FrameDiffs {
				if d.Golden == use.Path {
					g.Picture = cmp.Or(g.Picture, d.Diff, d.Actual)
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
		groups[i].Title = Count(len(g.Goldens), noun) + ", " + g.Change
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
		args := []string{"treadlab", "accept", "--group", g.Change}
		if filepath.ToSlash(filepath.Clean(dir)) != DefaultDir {
			args = append(args, "--report", dir)
		}
		if g.Dir != DefaultGolden {
			args = append(args, "--golden", g.Dir)
		}
		if dir != "" && g.Goldens[0].Acceptable {
			t.add("  " + Command(args...))
		}
	}
	return t
}
