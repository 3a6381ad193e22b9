package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/identity"
)

// testdata/43aefa1.zip holds what the first release's binary wrote, and is never
// made again. The identity is from `serve --identity ann.id`, and the rest from
//
//	treadlab run sample.lua --update --golden golden --report out --jobs 1 --shard 1/1
const (
	releasedArtifacts = "out/artifacts/0002-desyncs/"
	releasedBundles   = releasedArtifacts + "desync-868f1619-0000000000000066-403"
)

// enterReleasedFiles makes a new working folder that holds those files.
func enterReleasedFiles(t *testing.T) { enterZip(t, "testdata/43aefa1.zip") }

func enterZip(t *testing.T, path string) {
	files, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := errors.Join(os.CopyFS(".", files), files.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestTheFirstReleasesFilesOpen(t *testing.T) {
	enterReleasedFiles(t)
	const armor = "tanks[0].armor: 100 became 93"
	expectCommand(t, "replay "+releasedArtifacts+"ann.replay", exitOK, "ok: 443 ticks")
	expectCommand(t, "replay "+releasedArtifacts+"bob.replay", exitFailed, "tick 403", "tanks[0].armor: recorded as 93, and now 100")
	expectCommand(t, "diff "+releasedArtifacts+"ann.replay "+releasedArtifacts+"bob.replay", exitFailed, armor)
	expectCommand(t, "diff "+releasedBundles+"-host.bundle "+releasedBundles+"-peer.bundle", exitFailed, armor)
	expectCommand(t, "run sample.lua --golden golden --no-steps --report now --baseline out", exitFailed, "1 still failing", "1 passed, 1 failed")

	who, err := identity.Load("ann.id")
	if got := fmt.Sprintf("%v %x", who.ID, who.Key); err != nil || got != "2d0edfe1a89883a7 f236af2799de4897710f6655edb08c71a43807838f2862529dbe9ba5f3bd58ec" {
		t.Errorf("the identity is %s: %v", got, err)
	}

	// A merge writes the report again, so it shows whether all of it was read.
	expectCommand(t, "report merge out --out merged", exitFailed, "1 passed, 1 failed")
	was, now := testsOfReport(t, "out"), testsOfReport(t, "merged")
	if lost := firstLostValue("tests", was, now); lost != "" {
		t.Errorf("the report lost %s", lost)
	}
}

// That release's `play --record-script` wrote the script, and its `run --update` the golden.
// Escape had no menu to open then, and the script has eight with nothing to close.
func TestAScriptThatTheFirstReleaseRecordedIsToldItsUpgradeStep(t *testing.T) {
	enterZip(t, "testdata/43aefa1-recorded.zip")
	expectCommand(t, "run recorded.lua --no-steps", exitFailed, "An Escape with nothing else to close opens the menu")
}

func testsOfReport(t *testing.T, dir string) []any {
	var report struct{ Tests []any }
	data, err := os.ReadFile(dir + "/report.json")
	if err := errors.Join(err, json.Unmarshal(data, &report)); err != nil || len(report.Tests) != 2 {
		t.Fatalf("%s has %d tests: %v", dir, len(report.Tests), err)
	}
	return report.Tests
}

// firstLostValue gives the path of a JSON value in was that now lacks, or "".
func firstLostValue(path string, was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			if lost := firstLostValue(path+"."+name, value, fields[name]); lost != "" {
				return lost
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(was) {
			return path
		}
		for i := range was {
			if lost := firstLostValue(fmt.Sprintf("%s[%d]", path, i), was[i], items[i]); lost != "" {
				return lost
			}
		}
	default:
		if was != now {
			return path
		}
	}
	return ""
}

// buildWithRoadSpeed builds treadlab with another default for speed_road.
func buildWithRoadSpeed(t *testing.T, speed string) string {
	dir := t.TempDir()
	binary, changed, overlay := filepath.Join(dir, "treadlab.exe"), filepath.Join(dir, "rules.go"), filepath.Join(dir, "overlay.json")
	table, errPath := filepath.Abs("../../game/internal/sim/rules.go")
	source, errRead := os.ReadFile(table)
	source = regexp.MustCompile(`"speed_road", "[^"]*"`).ReplaceAll(source, []byte(`"speed_road", "`+speed+`"`))
	replace, errJSON := json.Marshal(map[string]map[string]string{"Replace": {table: changed}})
	if err := errors.Join(errPath, errRead, errJSON, os.WriteFile(changed, source, 0o644), os.WriteFile(overlay, replace, 0o644)); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-overlay", overlay, "-tags", "nowindow", "-buildvcs=false", "-ldflags", "-s -w", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func TestABuildWithAnotherDefault(t *testing.T) {
	stress(t)
	changed := buildWithRoadSpeed(t, "4.5")
	enterReleasedFiles(t)
	expectOfChanged := func(line string, want exitCode, says string) {
		t.Helper()
		cmd := exec.Command(changed, strings.Fields(line)...)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != int(want) || !strings.Contains(string(out), says) {
			t.Errorf("%s: %v, want exit %d and %q:\n%s", line, err, want, says, out)
		}
	}
	expectOfChanged("replay "+releasedArtifacts+"ann.replay", exitOK, "ok: 443 ticks")
	expectOfChanged("run sample.lua --golden golden --report a --grep trace", exitFailed, "speed_road was 4 and is now 4.5")
	expectOfChanged("run sample.lua --golden later --report b --update", exitFailed, "1 passed, 1 failed")

	expectCommand(t, "replay b/artifacts/0002-desyncs/ann.replay", exitOK, "ok: 443 ticks")
	expectCommand(t, "run sample.lua --golden later --report c --grep trace", exitFailed, "speed_road was 4.5 and is now 4")
	expectCommand(t, "diff golden/sample/solo.hashes later/sample/solo.hashes", exitFailed, "speed_road was 4 and is now 4.5")
}
