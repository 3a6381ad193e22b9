package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const goldensScript = `it("first", function()
  local ann = lab:solo("ann", { size = { 640, 480 } })
  local me = ann:tank()
  ann:click_tile(me.tile_x, me.tile_y + (me.tile_y > 64 and -5 or 5))
  lab:wait("3s")
  ann:expect_frame("one")
  lab:expect_hashes("world")
end)
it("second", function() lab:solo("ann", { size = { 640, 480 } }):expect_frame("two") end)
`

func TestAcceptTakesWhatIsChosen(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": goldensScript, "b.lua": goldensScript})
	const run = "run a.lua b.lua --no-steps --report ci"
	expectCommand(t, run, exitFailed, "6 goldens, no golden yet", " --report ci --group 'no golden yet'")
	expectCommand(t, "accept --report ci one", exitCannot, "a/one, b/one")
	expectCommand(t, "accept --report ci a/one a/three", exitCannot, `no golden named "a/three"`)
	expectCommand(t, "accept --report ci --test=", exitCannot, "with some text")
	expectCommand(t, "accept --report ci --group other", exitCannot, "no golden yet")
	expectCommand(t, "accept --report ci a/one b/WORLD.hashes", exitOK, "2 goldens accepted, and 4 left")
	expectCommand(t, "accept --report ci --test second", exitOK, "2 goldens accepted")
	expectCommand(t, run, exitFailed, "2 goldens, no golden yet (a/world.hashes, b/one.png)")
	expectCommand(t, "accept --report ci", exitOK, "2 goldens accepted, and 0 left")
	expectCommand(t, run, exitOK)
	expectCommand(t, "run a.lua b.lua --update --golden updated", exitOK)
	for _, name := range []string{"one.png", "one.txt", "world.hashes"} {
		if textOf(t, "golden/a/"+name) != textOf(t, "updated/a/"+name) {
			t.Errorf("--update and accept write different files for %s", name)
		}
	}

	expectCommand(t, "run a.lua --no-steps --rule speed_grass=1 --rule speed_road=1", exitFailed, "fields whose values differ, the earliest first: ", "tanks[].")
	expectCommand(t, "diff golden/a/world.hashes reports/latest/artifacts/0001-first/world-actual.hashes", exitFailed, "\n  fields whose values differ")
	expectCommand(t, "accept", exitCannot, "--rule")
	expectCommand(t, "run a.lua --no-steps --golden elsewhere", exitFailed)
	expectCommand(t, "accept", exitCannot, "elsewhere", "--golden")
}

func TestAcceptStaysInItsFolders(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": goldensScript, "outside/keep": "", "blocked/a/two.txt/file": ""})
	expectCommand(t, "run a.lua --grep second --no-steps", exitFailed)
	const actual = "reports/latest/artifacts/0001-second/two-actual.png"
	const reportFile = "reports/latest/report.json"
	honest := textOf(t, reportFile)
	outside, _ := filepath.Abs("outside")
	for path, want := range map[string]exitCode{
		"golden/../two.png": exitCannot, "../two.png": exitCannot, "two.png": exitCannot, "/two.png": exitCannot, "golden/a/two.lua": exitCannot, "golden/a/.png": exitCannot,
		"../outside/two.png": exitOK, filepath.ToSlash(outside) + "/two.png": exitOK, // both name golden/outside/two.png
	} {
		putText(t, reportFile, strings.ReplaceAll(honest, `"golden/a/two.png"`, `"`+path+`"`))
		expectExit(t, want, "accept", "--golden", "golden")
	}
	putText(t, reportFile, honest)
	if err := os.Symlink(outside, "golden/a"); err != nil {
		t.Skip("no symbolic links: ", err)
	}
	expectCommand(t, "accept", exitCannot, "nothing was written", "escapes")
	expectCommand(t, "accept --golden blocked", exitCannot, "nothing was written", "not a plain file")
	putText(t, actual, "not a picture")
	expectCommand(t, "accept --golden fresh", exitCannot, "two-actual.png")
	for folder, want := range map[string]int{"outside": 1, "blocked/a": 1, ".": 5} {
		if entries, _ := os.ReadDir(folder); len(entries) != want {
			t.Errorf("%s holds %v", folder, entries)
		}
	}
}

func TestAcceptRefusesAnotherRun(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": goldensScript})
	hint := func(report string) string {
		out := expectExit(t, exitFailed, "run", "a.lua", "--grep", "second", "--no-steps", "--report", report)
		m := regexp.MustCompile(`accept: +treadlab (accept --run \w+ .*a/two.png)\n`).FindStringSubmatch(out)
		if m == nil {
			t.Fatalf("no accept command in:\n%s", out)
		}
		return m[1]
	}
	elsewhere := hint("ci")
	expectCommand(t, strings.Replace(elsewhere, "--report ci", "", 1), exitCannot, "with --report")
	replaced := hint("reports/latest")
	hint("reports/latest")
	expectCommand(t, replaced, exitCannot, "of another run")
	expectCommand(t, strings.Replace(elsewhere, "--report ci", "", 1), exitCannot, "of another run")
	if _, err := os.Stat("golden"); err == nil {
		t.Error("a golden was written")
	}
	expectCommand(t, elsewhere, exitOK, "1 golden accepted")
}

func TestADesyncLeavesItsGoldens(t *testing.T) {
	const script = `it("watched", function()
  local ann, bob = lab:peer("ann", { size = { 640, 480 } }), lab:peer("bob", { witness = true, link = { delay = "100ms" } })
  lab:peer("cat")
  lab:start()
  lab:wait("2s")
  ann:expect_frame("frame")
  ann:expect_frame("frame")
  lab:expect_hashes("world")
  -- more
  lab:wait("3s")
end)
it("alone", function() lab:solo("ann", { size = { 640, 480 } }):expect_frame("alone") end)
`
	enterFolderOf(t, map[string]string{"a.lua": script})
	expectCommand(t, "run a.lua --no-steps", exitFailed)
	expectCommand(t, "accept a/frame", exitOK)
	expectCommand(t, "run a.lua --update", exitOK)
	goldens := func() string {
		return textOf(t, "golden/a/frame.png") + textOf(t, "golden/a/frame.txt") + textOf(t, "golden/a/world.hashes")
	}
	good := goldens()
	putText(t, "a.lua", strings.NewReplacer(`"2s"`, `"4s"`, "-- more", `bob:tamper { section = "tanks", id = 0, field = "armor" }`, "640", "700").Replace(script))

	expectCommand(t, "run a.lua --no-steps", exitFailed, "cannot be accepted, since its test failed for another reason")
	expectCommand(t, "accept a/frame a/alone", exitCannot, "nothing was written", "another reason", "desync")
	expectCommand(t, "accept", exitFailed, "frame.png, since its test failed for another reason", "1 golden accepted, and 2 left")
	// An earlier release wrote no ID, and no marks.
	const reportFile = "reports/latest/report.json"
	putText(t, reportFile, regexp.MustCompile(`"id": "\w+",|,"tainted":true`).ReplaceAllString(textOf(t, reportFile), ""))
	expectCommand(t, "accept", exitFailed, "1 golden accepted, and 2 left")
	expectCommand(t, "report merge --out merged reports/latest", exitFailed)
	expectCommand(t, "accept --report merged", exitFailed, "1 golden accepted, and 2 left")
	expectCommand(t, "run a.lua --no-steps --update", exitFailed, "--update left golden/a/frame.png as it was", "--update left golden/a/world.hashes as it was")
	if goldens() != good {
		t.Error("a golden has changed")
	}
}

func TestADesyncAtTheLastMomentIsFoundWhateverElseHappens(t *testing.T) {
	const script = `it("watched", function()
  lab:peer("ann") lab:peer("cat")
  local bob = lab:peer("bob", { witness = true, link = { delay = "100ms" } })
  lab:start()
  lab:wait("2s")
  -- golden
  bob:tamper { section = "tanks", id = 0, field = "armor" }
end)`
	enterFolderOf(t, map[string]string{"a.lua": script, "b.lua": strings.Replace(script, "-- golden", `lab:expect_hashes("world")`, 1)})
	expectCommand(t, "run a.lua --steps", exitFailed, "desync")
	expectCommand(t, "run b.lua --no-steps", exitFailed, "desync")
	expectCommand(t, "accept", exitFailed, "0 goldens accepted")
}
