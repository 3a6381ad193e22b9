package sandbox

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	programCount = flag.Uint64("programs", 1000, "how many generated programs to compare with lua5.1")
	firstProgram = flag.Uint64("first-program", 1, "the seed of the first generated program")
)

func TestGeneratedProgramsAgreeWithLua51(t *testing.T) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		t.Skip("lua5.1 is not installed")
	}
	prelude, err := os.ReadFile("testdata/prelude.lua")
	if err != nil {
		t.Fatal(err)
	}
	const batchSize = 250
	end := *firstProgram + *programCount
	for first := *firstProgram; first < end; first += batchSize {
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
			t.Parallel()
			compareBatch(t, string(prelude), first, min(batchSize, end-first))
		})
	}
}

// compareBatch runs programs from one file, so that lua5.1 starts only once.
func compareBatch(t *testing.T, prelude string, first, count uint64) {
	t.Helper()
	script := []byte(prelude)
	for i := range count {
		script = fmt.Appendf(script, "run [==[\n%s]==]\n", generate(first+i))
	}
	path := filepath.Join(t.TempDir(), "batch.lua")
	if err := os.WriteFile(path, script, 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // a miscompiled loop may never end
	defer cancel()
	reference, err := exec.CommandContext(ctx, "lua5.1", path).Output()
	if err != nil {
		t.Fatal("lua5.1:", err)
	}
	output, failure := runFile(ctx, path, 1)
	want, got := strings.Split(string(reference), "\n"), strings.Split(output, "\n")
	for i := range count {
		switch {
		case failure != nil && int(i) == len(got)-1:
			t.Fatalf("program %d stopped the sandbox: %v\n%s", first+i, failure, generate(first+i))
		case got[i] != want[i] || strings.Contains(want[i], "FAULT"):
			t.Errorf("program %d:\n%s\n lua5.1: %s\nsandbox: %s", first+i, generate(first+i), want[i], got[i])
		}
	}
}
