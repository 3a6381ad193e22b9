package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARunRemovesTheFoldersOfDeadRunsAlone(t *testing.T) {
	base := t.TempDir()
	t.Setenv("TMPDIR", base)
	dead := filepath.Join(base, prefix+"1")
	for _, path := range []string{filepath.Join(dead, lockName), filepath.Join(base, prefix+"notes", "mine")} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	living, removeLiving := Open()
	_, remove := Open()
	remove()
	if left, _ := filepath.Glob(base + "/*"); len(left) != 2 || left[0] != string(living) {
		t.Errorf("left %q beside the living %s", left, living)
	}
	removeLiving()
	if _, err := os.Stat(string(living)); err == nil {
		t.Error("a run's folder outlives it")
	}
}
