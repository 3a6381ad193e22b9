package gobuild

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

// Each edit keeps the date, and the size where it can, as `cp -p` may.
func TestABuildIsSkippedOnlyWhileNothingHasChanged(t *testing.T) {
	dir := folderOf(t, "game/go.mod", "module m\n\ngo 1.25\n\nrequire nowhere.invalid/lib v1.0.0\n\nreplace nowhere.invalid/lib => ../lib\n",
		"game/cmd/main.go", "package main\n\nimport (\"embed\"; \"m/rules/speed\"; \"nowhere.invalid/lib\")\n\n//go:embed maps/*/*.txt all:art\nvar files embed.FS\n\n"+
			"func main() { _, err := files.Open(speed.Name + lib.Name); println(err) }\n",
		"game/cmd/maps/a/one.txt", "map-0", "game/cmd/maps/b/notes", "", "game/cmd/art/tank", "art-0",
		"game/rules/speed/speed.go", "package speed\n\nvar Name = \"speed-0\"\n",
		"lib/go.mod", "module nowhere.invalid/lib\n\ngo 1.25\n", "lib/lib.go", "package lib\n\nvar Name = \"lib-0\"\n")
	age := func() {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			return os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))
		})
	}
	build := func() (binary []byte, skipped bool) {
		tool, err := newTool(t.Context(), &manifest.Program{Dir: filepath.Join(dir, "game"), Go: "./cmd"})
		if err != nil {
			t.Fatal(err)
		}
		path, plainGo := filepath.Join(t.TempDir(), "game"), tool.path
		if _, err := tool.buildIfChanged(Kind{Clock: Virtual}, path, func(string) {}); err != nil {
			return []byte(err.Error()), false
		}
		binary, _ = os.ReadFile(path)
		return binary, tool.path == plainGo
	}
	t.Setenv("GOFLAGS", "")
	time.Sleep(coarsestClock) // the test's own binary is an input
	age()
	build()
	for _, edit := range []struct{ file, text, shows string }{
		{"game/rules/speed/speed.go", "package speed\n\nvar Name = \"speed-1\"\n", "speed-1"},
		{"game/rules/speed/more.go", "package speed\n\nfunc init() { println(\"speed-2\") }\n", "speed-2"},
		{"lib/lib.go", "package lib\n\nvar Name = \"lib-1\"\n", "lib-1"},
		{"game/cmd/maps/a/one.txt", "map-1", "map-1"},
		{"game/cmd/maps/b/two.txt", "map-2", "map-2"},
		{"game/cmd/art/deep/.hidden", "art-1", "art-1"},
		{"game/rules/go.mod", "module other\n", "m/rules/speed is not in std"},
	} {
		put(t, dir, "game/cmd/test.lua", edit.file)
		if binary, skipped := build(); !skipped || bytes.Contains(binary, []byte(edit.shows)) {
			t.Fatalf("before the edit of %s: skipped is %t: %.200q", edit.file, skipped, binary)
		}
		put(t, dir, edit.file, edit.text)
		age()
		if binary, _ := build(); !bytes.Contains(binary, []byte(edit.shows)) {
			t.Fatalf("the edit of %s does not show: %.200q", edit.file, binary)
		}
	}

	_ = os.Remove(filepath.Join(dir, "game/rules/go.mod"))
	put(t, dir, "lib/lib.go", "package lib\n\nvar Name = \"lib-2\"\n")
	_ = os.Chtimes(filepath.Join(dir, "lib/lib.go"), time.Time{}, time.Now().Add(time.Hour))
	build()
	if _, skipped := build(); skipped {
		t.Error("a file that may have changed during a build was taken for built")
	}
}
