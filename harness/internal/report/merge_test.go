package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// dealt splits a run into two shards, as --shard does.
func dealt(t *testing.T, whole *sample) (shards [2]*sample) {
	for i := range shards {
		s := newSample(t)
		must(t, os.CopyFS(s.dir, os.DirFS(whole.dir)))
		s.report.Run.Selection = result.Selection{Digest: "d", Results: len(whole.report.Tests), Sweep: whole.report.Sweep != nil}
		s.report.Run.Shard = result.Shard{Index: i + 1, Count: 2}
		for n := i; n < len(whole.report.Tests); n += 2 {
			s.report.Tests = append(s.report.Tests, whole.report.Tests[n])
		}
		shards[i] = s
	}
	return shards
}

func merge(shards [2]*sample, out string) (*report.Report, error) {
	loaded, err := report.LoadShards([]string{shards[1].dir, shards[0].dir})
	if err != nil {
		return nil, err
	}
	return loaded.Merge(out, func(*result.Test) {})
}

func TestAMergeHasTheWholeRunsFiguresAndFiles(t *testing.T) {
	for _, whole := range []*sample{redRun(t), sweepRun(t, 200, 96).write()} {
		shards, out := dealt(t, whole), t.TempDir()
		r, err := merge([2]*sample{shards[0].write(), shards[1].write()}, out)
		must(t, err)
		r.Summarize(r.Summary.WallSeconds, nil)
		r.Close()
		if r.Summary != whole.report.Summary || !reflect.DeepEqual(r.Sweep, whole.report.Sweep) {
			t.Errorf("got %+v, %+v", r.Summary, r.Sweep)
		}
		for _, test := range whole.report.Tests {
			for _, a := range test.Artifacts {
				if read(t, out, a.Path) != read(t, whole.dir, a.Path) {
					t.Errorf("%s changed", a.Path)
				}
			}
		}
	}
}

func TestAnUnsoundShardFailsTheMergeByName(t *testing.T) {
	whole := redRun(t)
	for want, spoil := range map[string]func(*sample){
		"appears twice":                        func(s *sample) { s.report.Tests[0].Index = 0 },
		"was interrupted":                      func(s *sample) { s.report.Run.Interrupted = true },
		"treadlab 0.2.0":                       func(s *sample) { s.report.Run.ToolVersion = "0.2.0" },
		"hold 3 results, but their run select": func(s *sample) { s.report.Tests = s.report.Tests[:1] },
		"merge whole report folders":           func(s *sample) { must(t, os.RemoveAll(filepath.Join(s.dir, result.ArtifactsDir))) },
	} {
		shards := dealt(t, whole)
		spoil(shards[1])
		_, err := merge([2]*sample{shards[0].write(), shards[1].write()}, t.TempDir())
		contains(t, fmt.Sprint(err), want)
	}
}
