package runner

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestABrokenScriptFailsAlone(t *testing.T) {
	project(t,
		"a.lua", "it('first', function() leak = 1; print('hi', 2); lab:chatter() end)\nit('fresh', function() assert.is_nil(leak) end)\npending('later')",
		"b.lua", "it('lost', function()\n x = = 1 end)",
		"lib/module.lua", "error('not a test')", ".hidden/c.lua", "error('not a test')",
		"sub/C.LUA", "it('typo', function()\nlab:metrik(1) end)\nit('late', function() lab:fail_at_end() end)\nit('cannot start', print)",
	)
	r, out := mustRun(t, Config{Paths: []string{".", "a.lua"}})
	expectResults(t, r, "passed first", "passed fresh", "skipped later: pending",
		"failed b.lua does not load: b.lua:2: syntax error near '='",
		`failed typo: sub/C.LUA:2: lab has no method "metrik"; did you mean metric?`,
		"failed late: sub/C.LUA:3: a late finding", "failed cannot start: sub/C.LUA:4: panic: no start")
	first, broken, typo := r.Tests[0], r.Tests[3], r.Tests[4]
	if first.Output != "hi\t2\n" || first.Digest != "failed=false" || !strings.Contains(out, "stray words") {
		t.Errorf("the first result is %+v, and the console has:\n%s", first, out)
	}
	if broken.Repro != "treadlab run b.lua" || typo.Digest != "failed=true" || typo.Excerpt == nil || typo.Excerpt.Line != 2 {
		t.Errorf("the failures are %+v and %+v", broken, typo)
	}
}

func TestWhatCannotRunIsAnErrorAndWritesNothing(t *testing.T) {
	project(t, "a.lua", "it('one #x', print)", "empty/notes.txt", "")
	for want, c := range map[string]Config{
		"no test matched . --grep two":       {Grep: []string{"two"}},
		"no test matched . --exclude-tags x": {ExcludeTags: []string{"x"}},
		"no test matched empty":              {Paths: []string{"empty"}},
		"b.lua":                              {Paths: []string{"b.lua"}},
		"there is no scripts/lua here":       {Paths: []string{}},
		"old.json":                           {Baseline: "old.json"},
		"cannot use the report folder":       {Report: "a.lua/report"},
		`--seeds "9..1"`:                     {Seeds: "9..1"},
		"up to 1000000000 seeds":             {Seeds: "0..9007199254740991"},
		`--seed "-1"`:                        {Seed: "-1"},
		"not both":                           {Seed: "1", Seeds: "1..2"},
		`--shard "0/2"`:                      {Shard: "0/2"},
		"needs --update":                     {Prune: true},
		"--jobs -1":                          {Jobs: -1},
		"give NAME=VALUE":                    {Rules: []string{"speed"}},
		"no rule sped":                       {Rules: []string{"sped=1"}},
	} {
		if _, err := Run(t.Context(), io.Discard, toyFixture(), withDefaults(c)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := os.Stat(report.DefaultDir); err == nil {
		t.Error("a report folder was made")
	}
}

func TestListAndFilters(t *testing.T) {
	project(t, "a.lua", "describe('net #slow', function()\nit('f(x) #smoke', error)\nit('loss', error) end)\nit('solo #smoke', error)")
	for want, c := range map[string]Config{
		"a.lua:2: net #slow f(x) #smoke\na.lua:4: solo #smoke\n": {Tags: []string{"#smoke,other"}},
		"a.lua:4: solo #smoke\n":                                 {Tags: []string{"smoke"}, ExcludeTags: []string{"slow"}, Seeds: "1..3"},
		"a.lua:2: net #slow f(x) #smoke\n":                       {Grep: []string{"f(x)"}},
		"a.lua:3: net #slow loss\na.lua:4: solo #smoke\n":        {Grep: []string{"loss|^solo"}},
		"a.lua:3: net #slow loss\n":                              {Shard: "2/3"},
	} {
		var out strings.Builder
		c.List = true
		if passed, err := Run(t.Context(), &out, toyFixture(), withDefaults(c)); !passed || err != nil || out.String() != want {
			t.Errorf("listed %q (%v, %v), want %q", out.String(), passed, err, want)
		}
	}
}

// timeless is the results less what differs between two equal runs.
func timeless(r *report.Report) []result.Test {
	for i := range r.Tests {
		r.Tests[i].WallSeconds = 0
	}
	return r.Tests
}

const sweepScript = `
it("draws", function() print("x"); lab:metric(math.random(100)); for _ = 1, math.random(2e4) do end end)
it("fails at 7", function() print("y"); assert.is_not.equal(7, lab:info().seed) end)
pending("once")`

func TestARunStartsFromALockedThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	project(t, "a.lua", "it('t', print)")
	r, _ := mustRun(t, Config{Seeds: "1..2"})
	expectResults(t, r, "passed t", "passed t")
}

func TestJobsChangeNoResult(t *testing.T) {
	project(t, "a.lua", sweepScript)
	one, _ := mustRun(t, Config{Seeds: "1..20", Jobs: 1})
	four, _ := mustRun(t, Config{Seeds: "1..20", Jobs: 4})
	if diff := cmp.Diff(timeless(one), timeless(four)); diff != "" {
		t.Error(diff)
	}
	if one.Summary.String() != "39 passed, 1 failed, 1 skipped" {
		t.Fatal(one.Summary)
	}
	passing, failing := one.Tests[0], one.Tests[26]
	if least := passing.Metrics["m"].Min; passing.Output != "x\n" || passing.Story != nil || least == nil || *least != 0 {
		t.Errorf("a passing seed is %+v", passing)
	}
	if failing.Output != "y\n" || failing.Repro != "treadlab run a.lua --grep '^fails at 7$' --seed 7" {
		t.Errorf("the failing seed is %+v", failing)
	}
}

func TestShardsMergeToOneRun(t *testing.T) {
	project(t, "a.lua", sweepScript)
	for _, seeds := range []string{"", "5..8"} {
		whole, _ := mustRun(t, Config{Seeds: seeds})
		var dirs []string
		for i := 1; i <= 5; i++ {
			dirs = append(dirs, fmt.Sprint("shard-", i))
			mustRun(t, Config{Seeds: seeds, Shard: fmt.Sprint(i, "/5"), Report: dirs[i-1], Jobs: 1})
		}
		shards, err := report.LoadShards(dirs)
		if err != nil {
			t.Fatal(err)
		}
		merged, err := shards.Merge("merged", func(*result.Test) {})
		if err != nil {
			t.Fatal(err)
		}
		merged.Summarize(0, nil)
		err = merged.Write("merged")
		if merged.Close(); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(timeless(whole), timeless(load(t, "merged"))); diff != "" {
			t.Error(diff)
		}
		mustRun(t, Config{Seeds: seeds, Shard: "5/5", Report: "other", Rules: []string{"speed=2"}})
		for want, dirs := range map[string][]string{
			"shard 5/5 is missing":                   dirs[:4],
			"shard 1/5 is repeated":                  append(dirs[:5:5], dirs[0]),
			"shard 5/5 in other is from another run": append(dirs[:4:4], "other"),
		} {
			if _, err := report.LoadShards(dirs); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestFailFastLeavesAHugeSweepUnrun(t *testing.T) {
	project(t, "a.lua", sweepScript)
	r, _ := mustRun(t, Config{Seeds: "1..1000000000", Grep: []string{"fails"}, FailFast: true, Jobs: 1})
	if len(r.Tests) != 7 || r.Run.NotRun != 1e9-7 || r.Run.Interrupted {
		t.Errorf("%d results of %+v", len(r.Tests), r.Run)
	}
}

func TestGoldensFromMissingToPruned(t *testing.T) {
	const kept = "it('kept', function() lab:golden('one') end)\n"
	project(t, "a.lua", kept+"it('gone', function() lab:golden('two') end)")
	for range 2 {
		r, _ := mustRun(t, Config{})
		expectResults(t, r, "failed kept: a.lua:1: ", "failed gone: a.lua:2: ")
		if r.Tests[0].Accept != "treadlab accept --run "+r.Run.ID+" a/one.hashes" {
			t.Errorf("accept with %q", r.Tests[0].Accept)
		}
	}
	if r, _ := mustRun(t, Config{Rules: []string{"speed=2"}}); r.Tests[0].Accept != "" {
		t.Errorf("under --rule, accept with %q", r.Tests[0].Accept)
	}
	failing, _ := mustRun(t, Config{Report: "before"})
	mustRun(t, Config{Update: true})
	r, _ := mustRun(t, Config{Baseline: "before/report.json"})
	if len(r.Baseline.Fixed) != failing.Summary.Failed || r.Summary.Passed != 2 {
		t.Errorf("after --update: %s, %+v", r.Summary, r.Baseline)
	}
	if r, out := mustRun(t, Config{Update: true, Prune: true, Grep: []string{"kept"}}); r.Run.PrunedGoldens != nil || !strings.Contains(out, "nothing was pruned") {
		t.Errorf("a filtered run pruned %q:\n%s", r.Run.PrunedGoldens, out)
	}
	write(t, "a.lua", kept)
	if r, _ := mustRun(t, Config{Update: true, Prune: true}); fmt.Sprint(r.Run.PrunedGoldens) != "[golden/a/two.hashes]" {
		t.Errorf("pruned %q", r.Run.PrunedGoldens)
	}
}

func TestASweepFindsClashesAndPrunesNothing(t *testing.T) {
	project(t, "a.lua", "it('a', function() lab:golden('g') end)", "golden/a/old.png", "")
	r, out := mustRun(t, Config{Seeds: "1..2", Update: true})
	expectResults(t, r, "passed a", "passed a")
	if len(r.Run.UnusedGoldens) > 0 || !strings.Contains(out, "1 golden skipped: goldens belong to seed 1") {
		t.Errorf("a sweep calls %q unused, and says:\n%s", r.Run.UnusedGoldens, out)
	}
	write(t, "a.lua", "for _, name in ipairs { 'a', 'b' } do it(name, function() lab:golden('g') end) end")
	r, _ = mustRun(t, Config{Seeds: "1..2"})
	expectResults(t, r, "failed a: a.lua:1: name clash", "passed a", "failed b: a.lua:1: name clash", "passed b")
}

func TestAScriptAloneStillMeetsItsRival(t *testing.T) {
	const text = "it('t', function() lab:golden('one') end)"
	project(t, "scripts/lua/a.lua", text, "scripts/lua/old/A.lua", text)
	r, _ := mustRun(t, Config{Paths: []string{"scripts/lua/a.lua"}, Update: true})
	if !strings.Contains(r.Tests[0].Error, "scripts/lua/old/A.lua") {
		t.Errorf("got %+v", r.Tests[0])
	}
}

func TestOptionsReachTheFixture(t *testing.T) {
	project(t, "a.lua", "it('t', function() print(lab:info().options, lab:info().shown); assert.is_true(lab:info().faults < 3) end)")
	r, _ := mustRun(t, Config{Rules: []string{"speed=a b"}, PCAP: true, Show: true, Shrink: true, Golden: "g", Seed: "3"})
	got := r.Tests[0]
	if !regexp.MustCompile(`^\{\[\{speed a b\}\] true true false true false false .*treadlab-run-\d+\}\ttrue\n$`).MatchString(got.Output) || !strings.HasSuffix(got.Error, "\n--shrink: shrunk to 3") {
		t.Errorf("printed %q, and told %+v", got.Output, got.Error)
	}
	if got.Repro != "treadlab run a.lua --grep '^t$' --seed 3 --rule 'speed=a b' --golden g --pcap" {
		t.Errorf("repeat with %s", got.Repro)
	}
	r, _ = mustRun(t, Config{Real: true})
	expectResults(t, r, "skipped t: toys are not real")
}

// BenchmarkSweep compares --jobs on tests that compute and allocate.
func BenchmarkSweep(b *testing.B) {
	project(b, "a.lua", "it('t', function() local t = {} for i = 1, 5e4 do t[i % 500] = { i } end end)")
	for _, jobs := range []int{1, 2} {
		b.Run(fmt.Sprint("jobs=", jobs), func(b *testing.B) {
			mustRun(b, Config{Seeds: fmt.Sprint("1..", b.N), Jobs: jobs})
		})
	}
}
