package golden

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

func using(name, path string) result.Test {
	return result.Test{Name: name, File: "a.lua", Seed: Seed, Status: result.Passed, Goldens: []result.GoldenUse{{Path: path, State: result.GoldenMatched}}}
}

func TestNamesThatWouldShareAFileClash(t *testing.T) {
	_, update := stores(t)
	_, err := update.CheckTrace("Start", sampleTrace)
	must(t, err)
	_, err = update.CheckTrace("start", sampleTrace)
	wantError(t, err, "differ only by letter case", "a/Start.hashes")
	update.Script = "A.lua"
	_, err = update.CheckTrace("other", sampleTrace)
	wantError(t, err, "differ only by letter case")

	rivals := Rivals([]string{"x/Net.lua", "b.lua", "y/net.lua"})
	_, err = Store{Script: "x/Net.lua", Rival: rivals["x/Net.lua"]}.Path("f", FrameExt)
	wantError(t, err, "x/Net.lua and y/net.lua")
	if len(rivals) != 2 {
		t.Error(rivals)
	}

	tests := []result.Test{using("one", "g/a/é.png"), using("two", "g/a/é.hashes"), using("three", "g/a/E\u0301.png")}
	FailClashes(tests)
	if tests[1].Status != result.Passed || tests[0].Status != result.Failed || !strings.Contains(tests[0].Error, `"three"`) || !strings.Contains(tests[2].Error, `"one"`) {
		t.Errorf("%+v", tests)
	}
}

func TestEachOwnerIsRecordedOnceByARelativePath(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("g/a", 0o755))
	for _, script := range []string{"a.lua", "x/a.lua", "./a.lua"} {
		must(t, RecordOwner("g", script))
	}
	text, err := os.ReadFile("g/a/.scripts")
	if string(text) != "# treadlab scripts v1\n../../a.lua\n../../x/a.lua\n" {
		t.Errorf("%q, %v", text, err)
	}
}

func TestUnusedAndPrune(t *testing.T) {
	hashes, text := traceFormat.header(), textFormat.header()
	files := map[string]string{
		"g/a/used.png": "", "g/a/used.txt": text, "g/a/old.png": "", "g/a/old.txt": text, "g/a/used.png123456": "",
		"g/a/notes.txt": "mine", "g/gone/x.hashes": hashes, "g/art/logo.png": "",
	}
	ofScript := []string{"g/a/old.png", "g/a/old.txt", "g/a/used.png123456"}
	ofSuite := append(slices.Clone(ofScript), "g/gone/x.hashes")
	for name, c := range map[string]struct {
		change         func(*run, *Scope)
		unused, pruned []string
	}{
		"listed":         {func(_ *run, s *Scope) { s.Prune = false }, ofSuite, nil},
		"pruned":         {func(*run, *Scope) {}, nil, ofSuite},
		"one script":     {func(_ *run, s *Scope) { s.Suite = false }, nil, ofScript},
		"a pending test": {func(r *run, _ *Scope) { r.Tests[0].Status = result.Skipped }, ofScript, ofSuite[3:]},
		"one, unpruned":  {func(r *run, s *Scope) { r.Tests[0].Status, s.Prune = result.Skipped, false }, ofSuite[3:], nil},
		"a failure":      {func(r *run, _ *Scope) { r.Tests[0].Status = result.Failed }, nil, nil},
		"another seed":   {func(r *run, _ *Scope) { r.Tests[0].Seed = 2 }, nil, nil},
		"a shard":        {func(r *run, _ *Scope) { r.Run.Shard = result.Shard{Index: 1, Count: 2} }, nil, nil},
		"an interrupt":   {func(r *run, _ *Scope) { r.Run.Interrupted = true }, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, data := range files {
				must(t, wholefile.Write(path, []byte(data)))
			}
			r, scope := &run{Tests: []result.Test{using("t", "g/a/used.png")}}, Scope{Dir: "g", Scripts: []string{"a.lua"}, Suite: true, Prune: true, Search: func() []string { return nil }}
			c.change(r, &scope)
			if CanFindUnused(r.Run, r.Tests) {
				_, err := FindUnused(&r.Run, r.Tests, scope)
				must(t, err)
			}
			left, err := fs.Glob(os.DirFS("."), "g/*/*")
			must(t, err)
			if !slices.Equal(r.Run.UnusedGoldens, c.unused) || !slices.Equal(r.Run.PrunedGoldens, c.pruned) || len(left) != len(files)-len(c.pruned) {
				t.Errorf("unused %q, pruned %q, left %q", r.Run.UnusedGoldens, r.Run.PrunedGoldens, left)
			}
		})
	}
}

type run struct {
	Run   result.Run
	Tests []result.Test
}
