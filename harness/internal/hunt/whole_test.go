package hunt_test

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/report"
)

func TestMain(m *testing.M) { labtest.Main(m) }

const scripts = `local function play()
  local ann = lab:peer("ann")
  lab:peer("bob")
  lab:start()
  lab:chaos { faults = { "freezes" } }
  return ann
end
it("holds", play)
it("breaks", function() assert.is_nil(play():log():find("frozen"), "ann has been frozen") end)
it("has no chaos, and needs its seed", function() assert.equal(1, lab:seed()) end)
it("has no chaos that a hunt could vary", function() lab:fix_seed(1) play() assert.is_true(lab:now() >= 60) end)`

func TestAHuntShrinksACauseAndSaysHowToRepeatIt(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", scripts)
	o := p.Run("a.lua", labtest.Options{Hunt: time.Hour, Seed: "100", FailFast: true, Jobs: 1, NoSteps: true}).Fails("shrunk to:", "ann:freeze(", "faults: freeze")
	if len(o.Hunt.Causes) != 1 || o.Hunt.Causes[0].Shrunk == nil || len(o.Tests) != 2 {
		t.Fatalf("the hunt is %+v, with %d results", o.Hunt, len(o.Tests))
	}
	cause := o.Hunt.Causes[0]
	labtest.Contains(t, cause.Repro, "--seed 10", "--hunt-run "+cause.Run.String())
	first := o.Tests[1]
	if first.Index != cause.Index {
		first = o.Tests[0]
	}
	seed, _, _ := strings.Cut(cause.Repro[strings.Index(cause.Repro, "--seed ")+len("--seed "):], " ")
	again := p.Run("a.lua", labtest.Options{Grep: []string{"breaks"}, Seed: seed, HuntRun: cause.Run.String(), NoSteps: true}).Fails()
	if again.Tests[0].Digest != first.Digest {
		t.Errorf("the digest was %s, and is %s when the run is repeated", first.Digest, again.Tests[0].Digest)
	}
}

func TestShardsOfAHuntShareTheSeedsAndMerge(t *testing.T) {
	t.Parallel()
	p, runs := labtest.New(t, "a.lua", scripts), 0
	for i, shard := range []string{"1/2", "2/2"} {
		o := p.Run("a.lua", labtest.Options{Hunt: 200 * time.Millisecond, Seed: "100", Shard: shard, Grep: []string{"holds", "no chaos"}, Jobs: 1}).Passes("no call of lab:chaos: 2 tests")
		if len(o.Tests) != 1 || o.Tests[0].Seed != uint64(100+i) {
			t.Fatalf("shard %s has the results %+v", shard, o.Tests)
		}
		if kept, _ := os.ReadDir(p.Path("reports/latest/artifacts")); len(kept) > 0 {
			t.Errorf("passing runs have left %v", kept)
		}
		if err := os.Rename(p.Path("reports/latest"), p.Path(shard[:1])); err != nil {
			t.Fatal(err)
		}
		runs += o.Hunt.Tests[0].Runs
	}
	if passed, err := harness.Merge(io.Discard, []string{p.Path("1"), p.Path("2")}, harness.MergeOptions{Out: p.Path("all")}); !passed || err != nil {
		t.Fatal(passed, err)
	}
	var merged report.Report
	if err := json.Unmarshal([]byte(p.Text("all/report.json")), &merged); err != nil || len(merged.Hunt.Tests) != 1 || merged.Hunt.Tests[0].Runs != runs {
		t.Errorf("the merged report is %+v (%v), want %d runs", merged.Hunt, err, runs)
	}
}

func TestAHuntNeedsChaos(t *testing.T) {
	t.Parallel()
	labtest.New(t, "a.lua", scripts).Start("a.lua", labtest.Options{Hunt: time.Hour, Grep: []string{"no chaos"}}).Refuses("none among these")
}
