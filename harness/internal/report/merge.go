package report

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// Shards are the reports that together make one run.
type Shards []shard

type shard struct {
	path, dir string
	// indexes are those of its results.
	indexes []int
	// Report lacks the results, which are read again as they are merged.
	*Report
}

// LoadShards reads the reports at paths, and checks that they are all the
// shards of one run, each once.
func LoadShards(paths []string) (Shards, error) {
	var shards Shards
	for _, path := range paths {
		var indexes []int
		r, err := scanFile(path, func(t *result.Test) { indexes = append(indexes, t.Index) })
		if err != nil {
			return nil, err
		}
		dir := path
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dir = filepath.Dir(path)
		}
		if r.Run.Shard == (result.Shard{}) {
			r.Run.Shard = result.Shard{Index: 1, Count: 1}
		}
		shards = append(shards, shard{path, dir, indexes, r})
	}
	if len(shards) == 0 {
		return nil, errors.New("no report to merge")
	}
	if err := shards.checkOneRun(); err != nil {
		return nil, err
	}
	return shards, cmp.Or(shards.checkComplete(), shards.checkEachOnce())
}

func (s shard) String() string {
	return fmt.Sprintf("shard %s in %s", s.Run.Shard, result.OneLine(s.dir))
}

// identity is what the shards of one run share, in words.
func (s shard) identity() string {
	sel := s.Run.Selection
	return fmt.Sprintf("%s over %s, selection %s, treadlab %s", result.Count(sel.Results, "result"), result.Count(s.Run.Shard.Count, "shard"), sel.Digest, s.Run.ToolVersion)
}

// checkOneRun takes the commonest identity for the run's, to blame the odd one out.
func (shards Shards) checkOneRun() error {
	votes, usual := map[string]int{}, shards[0]
	for _, s := range shards {
		if votes[s.identity()]++; votes[s.identity()] > votes[usual.identity()] {
			usual = s
		}
	}
	for _, s := range shards {
		if s.identity() != usual.identity() {
			return fmt.Errorf("%s is from another run's selection:\n  it has %s\n  but %s has %s", s, s.selection(), usual, usual.selection())
		}
	}
	return nil
}

func (s shard) selection() string {
	return result.OneLine(strings.TrimSuffix(s.identity()+" ("+s.Run.Selection.Flags+")", " ()"))
}

func (shards Shards) checkComplete() error {
	var problems []error
	seen, results := map[int]shard{}, 0
	for _, s := range shards {
		if first, twice := seen[s.Run.Shard.Index]; twice {
			problems = append(problems, fmt.Errorf("shard %s is repeated: it is in both %s and %s", s.Run.Shard, result.OneLine(first.dir), result.OneLine(s.dir)))
		} else if s.Run.Interrupted {
			problems = append(problems, fmt.Errorf("%s was %s; run it again", s, s.Run.CutShort()))
		}
		seen[s.Run.Shard.Index] = s
		results += len(s.indexes) + s.Run.NotRun + s.Run.Spared
	}
	run := shards[0].Run
	for i := 1; i <= run.Shard.Count && len(problems) < 20; i++ {
		if _, ok := seen[i]; !ok {
			problems = append(problems, fmt.Errorf("shard %s is missing", result.Shard{Index: i, Count: run.Shard.Count}))
		}
	}
	if len(problems) == 0 && shards[0].Hunt == nil && results != run.Selection.Results {
		return fmt.Errorf("the shards hold %s, but their run selected %d", result.Count(results, "result"), run.Selection.Results)
	}
	return errors.Join(problems...)
}

func (shards Shards) checkEachOnce() error {
	var all []int
	for _, s := range shards {
		all = append(all, s.indexes...)
	}
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			first := slices.IndexFunc(shards, func(s shard) bool { return slices.Contains(s.indexes, all[i]) })
			return fmt.Errorf("the result with index %d, of %s, appears twice", all[i], shards[first])
		}
	}
	return nil
}

// Merge joins the shards into one report, and makes dir ready for it
// with a copy of their artifacts. Its wall time is the slowest shard's. The caller summarizes and closes it.
// upgrade may bring each result up to date.
func (shards Shards) Merge(dir string, upgrade func(*result.Test)) (*Report, error) {
	if err := shards.checkApart(dir); err != nil {
		return nil, err
	}
	first := shards[0].Run
	r := &Report{Run: result.Run{ToolVersion: first.ToolVersion, Started: first.Started, Selection: first.Selection, Scripts: first.Scripts}}
	if err := r.Prepare(dir); err != nil {
		return nil, err
	}
	if first.Selection.Sweep {
		if err := r.Shelve(dir); err != nil {
			r.Close()
			return nil, err
		}
	}
	for _, s := range shards {
		if err := s.addTo(r, dir, upgrade); err != nil {
			r.Close()
			return nil, fmt.Errorf("%s: %w", s, err)
		}
		r.addHunt(s.Hunt)
		r.Run.NotRun, r.Run.Spared = r.Run.NotRun+s.Run.NotRun, r.Run.Spared+s.Run.Spared
		if s.Run.Started.Before(r.Run.Started) {
			r.Run.Started = s.Run.Started
		}
		r.Summary.WallSeconds = max(r.Summary.WallSeconds, s.Summary.WallSeconds)
	}
	return r, nil
}

func (shards Shards) checkApart(dir string) error {
	out, _ := os.Stat(dir) // a folder that is not there yet is no shard's
	for _, s := range shards {
		if in, err := os.Stat(s.dir); err == nil && out != nil && os.SameFile(in, out) {
			return fmt.Errorf("the merged report would replace %s; choose another folder for it", s)
		}
	}
	return nil
}

func (s shard) addTo(r *Report, dir string, upgrade func(*result.Test)) error {
	var artifacts []string
	var rowsErr error
	before, rows := r.Len(), &shardRows{shard: s, readers: map[string]*csv.Reader{}}
	defer rows.close()
	_, err := scanFile(s.path, func(t *result.Test) {
		artifacts = append(artifacts, artifactPaths(t)...)
		if rowsErr == nil {
			rowsErr = rows.copyTo(r, dir, t)
		}
		upgrade(t)
		t.CountsIn = nil // a shard knows only its own seeds
		r.Add(*t)
	})
	if err := cmp.Or(err, rowsErr, s.addCoverageTo(r)); err != nil {
		return err
	}
	if r.Len()-before != len(s.indexes) {
		return errors.New("it changed during the merge")
	}
	return s.copyArtifacts(artifacts, dir)
}

func (s shard) copyArtifacts(paths []string, to string) error {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return wholefile.Explain(s.dir, err)
	}
	defer func() { _ = root.Close() }()
	for _, path := range paths {
		f, err := root.Open(path)
		if err != nil {
			return fmt.Errorf("%w; merge whole report folders", wholefile.Explain(path, err))
		}
		if err := errors.Join(wholefile.Copy(filepath.Join(to, path), f), f.Close()); err != nil {
			return err
		}
	}
	return nil
}
