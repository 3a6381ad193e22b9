//go:build unix

package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
)

const usesGolden = "it('t', function() lab:golden('g') end)"

// link makes symbolic links, given as path and target in turn.
func link(t *testing.T, links ...string) {
	t.Helper()
	for i := 0; i < len(links); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(links[i]), 0o755), os.RemoveAll(links[i]), os.Symlink(links[i+1], links[i])); err != nil {
			t.Fatal(err)
		}
	}
}

// expectTree checks the files and the empty folders below dir.
func expectTree(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if entries, _ := os.ReadDir(filepath.Join(dir, name)); len(entries) == 0 && name != "." {
			got = append(got, name)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s holds %q (%v), want %q", dir, got, err, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

var pruneSuite = Config{Paths: []string{}, Update: true, Prune: true}

func TestLinkedFoldersRunOnceEach(t *testing.T) {
	project(t, "scripts/lua/z/a.lua", "it('direct', print)", "shared/b.lua", usesGolden, "modules/m.lua", "error('not a test')")
	link(t, "scripts/lua/alias", "z", "scripts/lua/shared", "../../shared", "scripts/lua/lib", "../../modules",
		"scripts/lua/z/up", "..", "shared/back", "../scripts/lua")
	r, _ := mustRun(t, pruneSuite)
	expectResults(t, r, "passed direct", "passed t")
	if len(r.Tests) != 2 || r.Tests[0].File != "scripts/lua/z/a.lua" || r.Tests[1].File != "scripts/lua/shared/b.lua" {
		t.Fatalf("ran %+v", r.Tests)
	}
	for _, target := range []string{"../../unmounted", "shared"} {
		link(t, "scripts/lua/shared", target)
		_, out := mustRun(t, pruneSuite)
		expectText(t, out, "warning: scripts/lua/shared is a broken link", "nothing was pruned")
		expectTree(t, "golden", "b/g.hashes")
	}
}

func TestPruneSparesTheGoldensOfEveryScriptThatExists(t *testing.T) {
	for _, script := range []string{"other/b.lua", ".hidden/b.lua", "scripts/lua/lib/b.lua", "other/b.txt", "../outside/b.lua", "other/a.lua", "../outside/a.lua"} {
		t.Run(script, func(t *testing.T) {
			project(t, "project/scripts/lua/a.lua", "it('own', function() lab:golden('own') end)", "project/scripts/lua/lib/a.lua", "")
			t.Chdir("project")
			write(t, script, usesGolden)
			mustRun(t, pruneSuite)
			mustRun(t, Config{Paths: []string{script}, Update: true, Prune: true})
			r, out := mustRun(t, pruneSuite)
			if r.Run.PrunedGoldens != nil || r.Run.UnusedGoldens != nil || r.Tests[0].Goldens[0].State != "matched" {
				t.Errorf("a golden was lost or called unused:\n%s", out)
			}
			expectText(t, out, "was not pruned", filepath.Base(script)+", which did not run")
			if err := os.Remove(script); err != nil {
				t.Fatal(err)
			}
			if r, _ := mustRun(t, pruneSuite); len(r.Run.PrunedGoldens) != 1 {
				t.Errorf("with the script gone, pruned %q", r.Run.PrunedGoldens)
			}
			if _, err := os.Stat("golden/b"); err == nil {
				t.Error("the folder of a deleted script is left")
			}
		})
	}
}

func TestAFailedTestChangesNoGolden(t *testing.T) {
	const good = "# treadlab hashes v1\n1 00000000000000ff\n"
	for name, script := range map[string]string{
		"an error":        `it("t", function() lab:golden("g") lab:golden("new") error("no") end)`,
		"a finding":       `it("t", function() lab:golden("g") lab:fail_at_end() end)`,
		"a hook":          `after_each(function() error("no") end) it("t", function() lab:golden("g") end)`,
		"a timeout":       `it("t", function() lab:golden("g") while true do end end)`,
		"a dead worker":   `it("t", function() lab:golden("g") lab:die() end)`,
		"a clash of name": `for _, name in ipairs { "t", "u" } do it(name, function() lab:golden("g") end) end`,
	} {
		t.Run(name, func(t *testing.T) {
			project(t, "a.lua", script, "golden/a/g.hashes", good, "golden/a/unused.hashes", good)
			says := "--update left golden/a/g.hashes as it was, since the test failed"
			if name == "a dead worker" {
				says = "no golden of this test was written"
			}
			c := Config{Update: true, Prune: true}
			if name == "a timeout" {
				c.Timeout = time.Second
			}
			_, out := mustRun(t, c)
			expectText(t, out, says, "nothing was pruned")
			c.Update, c.Prune = false, false
			if r, _ := mustRun(t, c); r.Tests[0].Accept != "" {
				t.Errorf("the report offers %s", r.Tests[0].Accept)
			}
			if err := accept(); err == nil && name != "a dead worker" {
				t.Error("accept did not complain")
			}
			expectTree(t, "golden", "a/g.hashes", "a/unused.hashes")
			if now, _ := os.ReadFile("golden/a/g.hashes"); string(now) != good {
				t.Errorf("the golden became %q", now)
			}
		})
	}
}

func TestAnInterruptedTestWritesNoGolden(t *testing.T) {
	project(t, "a.lua", "it('a', function() lab:golden('done') end) it('b', function() lab:golden('cut') lab:mark('worker') lab:block() end)")
	parent := startParent(t, Config{Update: true, Jobs: 1}, "")
	markedPID(t, "worker")
	signalAndWait(t, parent, os.Interrupt)
	expectTree(t, "golden", "a/done.hashes")
	expectTree(t, report.DefaultDir, "index.html", "junit.xml", "report.json", "report.md")
}

func TestAGoldenThatCannotBeWrittenFailsItsTest(t *testing.T) {
	project(t, "a.lua", usesGolden, "golden/a/g.hashes/in the way", "")
	r, _ := mustRun(t, Config{Update: true})
	expectResults(t, r, "failed t: a.lua:1: cannot update a golden")
}

func TestUpdateUnderARuleNeedsAFolderOfItsOwn(t *testing.T) {
	project(t, "a.lua", usesGolden)
	for _, dir := range []string{"", "./golden/"} {
		_, err := Run(t.Context(), io.Discard, toyFixture(), withDefaults(Config{Update: true, Golden: dir, Rules: []string{"speed=2"}}))
		expectText(t, fmt.Sprint(err), "a folder of their own with --golden")
	}
	_, out := mustRun(t, Config{Update: true, Golden: "fast", Rules: []string{"speed=2"}})
	const row = "created fast/a/g.hashes: warning: written under --rule speed=2"
	expectText(t, out, "warning: --update under --rule", row)
	markdown, _ := os.ReadFile(report.DefaultDir + "/report.md")
	expectText(t, strings.ReplaceAll(string(markdown), `\`, ""), row)
}

func TestPruneSparesWhatWasAcceptedForAScriptOutside(t *testing.T) {
	project(t, "project/scripts/lua/a.lua", "it('own', print)", "outside/b.lua", usesGolden)
	t.Chdir("project")
	mustRun(t, Config{Paths: []string{"../outside/b.lua"}})
	if err := accept(); err != nil {
		t.Fatal(err)
	}
	mustRun(t, pruneSuite)
	expectTree(t, "golden", "b/.scripts", "b/g.hashes")
}

func TestPruneSparesTheTestsThatOnlyLeavesOut(t *testing.T) {
	const script = usesGolden + " it('u', function() lab:golden('h') end)"
	project(t, "scripts/lua/a.lua", script)
	mustRun(t, pruneSuite)
	write(t, "scripts/lua/a.lua", "only('u') "+script)
	mustRun(t, pruneSuite)
	mustRun(t, Config{Paths: []string{"scripts/lua/a.lua"}, Update: true, Prune: true})
	expectTree(t, "golden", "a/g.hashes", "a/h.hashes")
}

func TestAReportFolderIsLockedUntilItsRunEndsOrDies(t *testing.T) {
	project(t, "a.lua", "it('first', function() lab:mark('worker') lab:block() end)", "b.lua", "it('second', print)")
	parent := startParent(t, Config{Paths: []string{"a.lua"}}, "")
	markedPID(t, "worker")
	link(t, "alias", report.DefaultDir)
	for _, dir := range []string{report.DefaultDir, "alias"} {
		_, err := Run(t.Context(), io.Discard, toyFixture(), withDefaults(Config{Paths: []string{"b.lua"}, Report: dir}))
		expectText(t, fmt.Sprint(err), dir+": another treadlab is writing a report there")
	}
	signalAndWait(t, parent, os.Kill)
	r, _ := mustRun(t, Config{Paths: []string{"b.lua"}})
	expectResults(t, r, "passed second")
}

func TestOnlyWhatDeadRunsAndWorkersLeftIsRemoved(t *testing.T) {
	mine := []string{"artifacts/2024-holiday/a.png", "artifacts/notes.txt", "index.html", "junit.xml", "report.json", "report.json20240101", "report.md"}
	project(t, "out/"+mine[0], "", "out/"+mine[1], "", "out/"+mine[5], "",
		"a.lua", "it('killed', function() lab:mark('worker') lab:block() end)",
		"b.lua", "it('dies', function() lab:mark('out/artifacts/0001-dies') lab:die() end)")
	parent := startParent(t, Config{Paths: []string{"a.lua"}, Report: "out"}, "")
	worker := markedPID(t, "worker")
	write(t, "out/artifacts/0001-killed/frame.png", "", "out/artifacts/0001-killed/match.replay123456", "", "out/report.json123456", "", "out/.treadlab-sweep-1", "")
	signalAndWait(t, parent, os.Kill)
	awaitEnd(t, worker)
	for range 2 {
		r, _ := mustRun(t, Config{Paths: []string{"b.lua"}, Report: "out"})
		expectResults(t, r, "failed dies: b.lua:1: the worker process died")
		expectTree(t, "out", mine...)
	}
}

func TestWatchSeesEveryFileThatARunReads(t *testing.T) {
	for name, c := range map[string]struct {
		path, module, file string
		links              []string
	}{
		"deep in lib":           {path: "tests", module: "net.m", file: "lib/net/m.lua"},
		"beside a named script": {path: "tests/a.lua", module: "helpers.m", file: "tests/helpers/m.lua"},
		"in a hidden folder":    {path: "tests", module: "m", file: ".cache/m.lua", links: []string{"lib", ".cache"}},
		"in a linked folder":    {path: "tests", module: "net.m", file: "far/m.lua", links: []string{"tests/net", "../far"}},
		"a linked module":       {path: "tests", module: "m", file: "far/m.lua", links: []string{"tests/lib/m.lua", "../../far/m.lua"}},
		"a linked script":       {path: "tests", file: "far/b.lua", links: []string{"tests/b.lua", "../far/b.lua"}},
	} {
		t.Run(name, func(t *testing.T) {
			project(t, "tests/a.lua", "", c.file, "it('first', print)")
			if c.module != "" {
				write(t, "tests/a.lua", fmt.Sprintf("require %q", c.module))
			}
			link(t, c.links...)
			ctx, interrupt := context.WithCancel(t.Context())
			out, ended := &transcript{}, make(chan struct{})
			go func() {
				defer close(ended)
				_, _ = Run(ctx, out, toyFixture(), withDefaults(Config{Paths: []string{c.path}, Watch: true}))
			}()
			defer func() { interrupt(); <-ended }()
			out.await(t, "ok    first")
			if err := os.Remove(c.file); err != nil {
				t.Fatal(err)
			}
			out.await(t, "does not load")
			write(t, c.file, "it('second', print)")
			out.await(t, "ok    second")
		})
	}
}

// The limit is a pretence, made in a mount namespace of the test's own.
func TestAContainerWithOneCPURunsOneTestAtATime(t *testing.T) {
	const pretend = `mount -t tmpfs none /sys/fs/cgroup && echo 100000 100000 > /sys/fs/cgroup/cpu.max`
	if runtime.NumCPU() < 2 || exec.Command("unshare", "-rm", "sh", "-c", pretend).Run() != nil {
		t.Skip("it needs two CPUs, and unshare with user namespaces")
	}
	t.Setenv("GOMAXPROCS", "")
	project(t, "a.lua", "it('a', function() lab:mark('a') lab:block() end) it('b', function() lab:mark('b') end)")
	parent := startParent(t, Config{}, fmt.Sprintf(`cat > inside <<'END'
%s && exec "$@"
END
exec unshare -rm sh inside "$0" parent "$1"`, pretend))
	markedPID(t, "a")
	signalAndWait(t, parent, os.Interrupt)
	expectResults(t, load(t, report.DefaultDir), "skipped a: interrupted")
}

func accept() error {
	tests, err := report.WithFailedGoldens(report.DefaultDir, "")
	if err != nil {
		return err
	}
	return golden.Accept(io.Discard, golden.Acceptance{Report: report.DefaultDir}, tests)
}
