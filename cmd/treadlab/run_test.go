package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const asCommand = "TREADLAB_TEST_AS_COMMAND"

// `run` starts its own program again as a worker, which here is the test binary.
// A test that measures a whole command sets asCommand.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerName || os.Getenv(asCommand) != "" {
		main()
	}
}

func TestRunExitCodes(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a.lua": "it('adds, then #x', function() assert.equal(2, 1 + 1) end)", "b.lua": "\nit("} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, c := range []struct {
		ctx  context.Context
		args []string
		code exitCode
		says string
	}{
		{t.Context(), []string{"a.lua", "--update"}, exitOK, "1 passed, 0 failed"},
		{t.Context(), []string{"--grep", "adds, then ", "a.lua", "--tags", "x,y", "--list"}, exitOK, "a.lua:1: adds, then #x"},
		{t.Context(), []string{"a.lua", "--shard", "2/2"}, exitOK, "0 passed, 0 failed"},
		{t.Context(), []string{"b.lua", "a.lua"}, exitFailed, "b.lua:2: syntax error"},
		{t.Context(), []string{"a.lua", "--grep", "nothing"}, exitCannot, "no test matched"},
		{t.Context(), []string{"c.lua"}, exitCannot, "c.lua"},
		{t.Context(), []string{"a.lua", "--updte"}, exitCannot, "--update"},
		{interrupted, []string{"a.lua"}, exitInterrupted, "interrupted"},
	} {
		var out strings.Builder
		code := execute(c.ctx, append([]string{"treadlab", "run"}, c.args...), &out, &out)
		if code != c.code || !strings.Contains(out.String(), c.says) {
			t.Errorf("%q: exit %d, want %d and %q:\n%s", c.args, code, c.code, c.says, &out)
		}
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	workflows, err := filepath.Glob("../../.github/workflows/*.yml")
	if err != nil || len(workflows) == 0 {
		t.Fatal("no workflows: ", err)
	}
	if out, err := exec.Command("actionlint", workflows...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func expectAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// stress leaves a slow test to `make stress`.
func stress(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow: run `make stress`")
	}
}
