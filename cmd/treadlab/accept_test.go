package main

import (
	"os"
	"path/filepath"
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
	expectCommand(t, run, exitFailed, "6 goldens, no golden yet", "treadlab accept --group 'no golden yet' --report ci")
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
	actual := runLab(t, exitFailed, "a.lua", "--grep", "second", "--no-steps")[0].artifact(t, "two-actual.png")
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
