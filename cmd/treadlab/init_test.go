package main

import (
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	stubsPath    = harness.DefaultScripts + "/lib/treadlab.d.lua"
	workflowPath = ".github/workflows/playtests.yml"
)

// expectExit runs a command line in this process, and returns what it printed.
func expectExit(t *testing.T, want exitCode, args ...string) string {
	t.Helper()
	var out strings.Builder
	if code := execute(t.Context(), append([]string{"treadlab"}, args...), &out, &out); code != want {
		t.Fatalf("%q exits %d, want %d:\n%s", args, code, want, &out)
	}
	return out.String()
}

func putText(t *testing.T, path, text string) {
	t.Helper()
	if err := wholefile.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestInitGivesAScriptThatKeepsAGoldenFrame(t *testing.T) {
	t.Chdir(t.TempDir())
	expectExit(t, exitOK, "init")
	expectExit(t, exitFailed, "run")
	expectExit(t, exitOK, "run", "--update")
	if out := expectExit(t, exitOK, "run"); !strings.Contains(out, "1 passed, 0 failed") || strings.Contains(out, "unused") {
		t.Errorf("the second run said:\n%s", out)
	}
	if frame, err := png.DecodeConfig(strings.NewReader(textOf(t, "golden/first/arrived.png"))); err != nil || frame.Width != 1200 {
		t.Errorf("the golden frame is %+v: %v", frame, err)
	}
	// The script invites this change.
	const script = "scripts/lua/first.lua"
	putText(t, script, strings.Replace(textOf(t, script), "click_tile(before.tile_x,", "click_tile(before.tile_x + 1,", 1))
	if out := expectExit(t, exitFailed, "run"); !strings.Contains(out, "pixels") {
		t.Errorf("another click did not fail the frame:\n%s", out)
	}
}

func TestInitReplacesOnlyItsOwnStubs(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "мои tests")
	stubs := filepath.Join(dir, stubsPath)
	files := []string{"scripts/lua/first.lua", ".luarc.json", "golden/.gitattributes", "reports/.gitignore", workflowPath}
	for _, f := range files {
		putText(t, filepath.Join(dir, f), "mine")
	}
	putText(t, stubs, "mine")
	if out := expectExit(t, exitCannot, "init", dir); !strings.Contains(out, "is not one that init wrote") || textOf(t, stubs) != "mine" {
		t.Errorf("stubs of the user's own were not refused:\n%s", out)
	}
	putText(t, stubs, "\ufeff"+strings.ReplaceAll(harness.Stubs()[:200], "\n", "\r\n"))
	if out := expectExit(t, exitOK, "init", dir); !strings.Contains(out, "updated "+stubs) || textOf(t, stubs) != harness.Stubs() {
		t.Errorf("older stubs were not replaced:\n%s", out)
	}
	for _, f := range files {
		if textOf(t, filepath.Join(dir, f)) != "mine" {
			t.Errorf("%s was overwritten", f)
		}
	}
	if out := expectExit(t, exitOK, "init", t.TempDir(), "--stubs"); strings.Count(out, "\n") != 1 || !strings.HasPrefix(out, "wrote") {
		t.Errorf("--stubs did not write one file:\n%s", out)
	}
	expectExit(t, exitCannot, "init", stubs)
	expectExit(t, exitCannot, "init", dir, dir)
}

func TestInitsWorkflowPassesActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	dir := t.TempDir()
	expectExit(t, exitOK, "init", dir)
	if out, err := exec.Command("actionlint", filepath.Join(dir, workflowPath)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// workflowEnv is what the step of the workflow that holds text has in its environment, after setup-go.
func workflowEnv(t *testing.T, text string) []string {
	t.Helper()
	env := append(os.Environ(), "GOTOOLCHAIN=local", "GOWORK=", "GOFLAGS=", "GOPROXY=off")
	steps := strings.Split(textOf(t, workflowPath), "\n      - ")
	_, settings, _ := strings.Cut(steps[slices.IndexFunc(steps, func(step string) bool { return strings.Contains(step, text) })], "env:")
	for _, m := range regexp.MustCompile(`(?m)^ +(\w+): "?(\w+)`).FindAllStringSubmatch(settings, -1) {
		env = append(env, m[1]+"="+m[2])
	}
	return env
}

func TestInitsWorkflowSuitsAWorkspaceWithALaterGo(t *testing.T) {
	const program = "package main\n\nfunc main() {}\n"
	enterFolderOf(t, map[string]string{
		"go.work": "go 1.25\nuse ./game\n", "game/go.mod": "module game\ngo 1.25\n", "game/server/main.go": program,
		".treadlab/go.mod": "module treadlab\ngo 1.25\n", ".treadlab/cmd/treadlab/main.go": program,
	})
	if expectExit(t, exitOK, "init"); !strings.Contains(textOf(t, "treadlab.toml"), `"./game/server"`) {
		t.Error("treadlab.toml lacks the workspace's program")
	}
	putText(t, "go.work", "go 1.999.0\nuse ./game\n")
	build := exec.Command("go", "list", "./cmd/treadlab")
	build.Dir, build.Env = ".treadlab", workflowEnv(t, "run: go install")
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("treadlab does not build: %s", out)
	}
	build = exec.Command("go", "list", "./game/server")
	build.Env = workflowEnv(t, "run: treadlab run")
	if out, _ := build.CombinedOutput(); !strings.Contains(string(out), "downloading go1.999.0") {
		t.Errorf("go does not try for the game's version: %s", out)
	}
}

func TestAnEditorUnderstandsTheStubs(t *testing.T) {
	if _, err := exec.LookPath("lua-language-server"); err != nil {
		t.Skip("lua-language-server is not installed")
	}
	dir, scratch := t.TempDir(), t.TempDir()
	expectExit(t, exitOK, "init", dir)
	putText(t, filepath.Join(dir, "scripts/lua/wrong.lua"), "lab:wiat('1s')\nlab:wait(5)\nprint(lab:solo('a'):tank().armour)\n")
	out, _ := exec.Command("lua-language-server", "--check", dir, "--logpath", scratch, "--metapath", scratch).CombinedOutput() // problems make it exit 1
	for _, want := range []string{"wrong.lua:1:", "wrong.lua:2:", "wrong.lua:3:", " 3 problems found"} {
		if !strings.Contains(string(out), want) {
			t.Fatalf("no %q in:\n%s", want, out)
		}
	}
}
