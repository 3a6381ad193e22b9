package gobuild

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

// folderOf takes the names and texts of files, in turn.
func folderOf(t *testing.T, files ...string) string {
	dir := t.TempDir()
	put(t, dir, files...)
	return dir
}

func put(t *testing.T, dir string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(files[i+1]), 0o644) != nil {
			t.Fatal("cannot write ", path)
		}
	}
}

func outputOf(t *testing.T, p manifest.Program) string {
	t.Helper()
	p.Name = "game"
	binary, err := Build(t.Context(), &p, Kind{Clock: Real}, t.TempDir(), func(string) {})
	if err != nil {
		return err.Error()
	}
	out, _ := exec.Command(binary.Path).CombinedOutput()
	return strings.TrimSpace(string(out))
}

func TestABuildHasTheUsersFlagsAndVendorFolder(t *testing.T) {
	dir := folderOf(t, "go.mod", "module m\n\ngo 1.25\n\nrequire nowhere.invalid/lib v1.0.0\n",
		"vendor/modules.txt", "# nowhere.invalid/lib v1.0.0\n## explicit; go 1.25\nnowhere.invalid/lib\n",
		"vendor/nowhere.invalid/lib/lib.go", "package lib\n\nconst Name = \"vendored\"\n",
		"main.go", "package main\n\nimport \"nowhere.invalid/lib\"\n\nvar version, tag string\n\nfunc main() { println(lib.Name, version, tag) }\n",
		"tag.go", "//go:build extra\n\npackage main\n\nfunc init() { tag = \"tagged\" }\n")
	t.Setenv("GOFLAGS", "-tags=extra '-ldflags=-X main.version=env'")
	for ldflags, want := range map[string]string{"": "vendored env tagged", "-X 'main.version=a key'": "vendored a key tagged"} {
		if got := outputOf(t, manifest.Program{Dir: dir, Go: ".", LDFlags: ldflags}); got != want {
			t.Errorf("with ldflags %q: %s", ldflags, got)
		}
	}
	put(t, dir, "changes.json", `{"Replace": {"tag.go": "tag.txt"}}`, "tag.txt", "package main\n\nfunc init() { tag = \"overlaid\" }\n")
	t.Setenv("GOFLAGS", "-overlay=changes.json")
	p := manifest.Program{Name: "game", Dir: dir, Go: "."}
	if got := outputOf(t, p); got != "vendored  overlaid" {
		t.Errorf("an ordinary build with an overlay: %s", got)
	}
	for _, kind := range []Kind{{Clock: Virtual}, {Clock: Real, Cover: true}} {
		if _, err := Build(t.Context(), &p, kind, t.TempDir(), func(string) {}); err == nil || !strings.Contains(err.Error(), "GOFLAGS has -overlay") {
			t.Errorf("an overlay of the user's was not refused for %+v: %v", kind, err)
		}
	}
}

func TestAReplacedModuleLeavesTheRestOfAWorkspace(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, "go.work", "go 1.21\n\nuse (\n./game\n./lib\n)\n\nreplace nowhere.invalid/other => ./other\n",
		"game/go.mod", "module game\n\ngo 1.21\n\nrequire (\nnowhere.invalid/engine v1.0.0\nnowhere.invalid/other v1.0.0\n)\n",
		"game/main.go", `package main
import ("lib"; "nowhere.invalid/engine"; "nowhere.invalid/other"; "math/rand")
func main() {
	var last func() int
	for i := 0; i < 1; i++ { last = func() int { return i } }
	rand.Seed(1)
	println(lib.Name, engine.Name, other.Name, last(), rand.Intn(100))
}`, "lib/go.mod", "module lib\n", "lib/a.go", "package lib\nconst Name = \"local\"",
		"other/go.mod", "module nowhere.invalid/other\n", "other/a.go", "package other\nconst Name = \"replaced\"",
		"ours/go.mod", "module nowhere.invalid/engine\n\ngo 1.25.0\n", "ours/a.go", "package engine\nconst Name = \"ours\"")
	tool, err := newTool(t.Context(), &manifest.Program{Dir: dir, Go: "./game"})
	if err == nil {
		err = tool.replace("nowhere.invalid/engine", filepath.Join(dir, "ours"), "1.25.0")
	}
	if err == nil {
		_, err = tool.build(Kind{Clock: Real}, filepath.Join(dir, "binary"), func(string) {})
	}
	if out, _ := exec.Command(filepath.Join(dir, "binary")).CombinedOutput(); err != nil || string(out) != "local ours replaced 1 81\n" {
		t.Errorf("%s%v", out, err)
	}
}
