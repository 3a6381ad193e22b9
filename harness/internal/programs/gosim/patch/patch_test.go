package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAGoThatDoesNotFitIsRefusedWithAWayOut(t *testing.T) {
	goroot := t.TempDir()
	if err := os.MkdirAll(filepath.Join(goroot, "src", "runtime"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(goroot, "src", "runtime", "proc.go"), []byte("package runtime\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for version, want := range map[string]string{
		"go1.24.3":         "cannot put programs built with go1.24.3",
		"go1.99rc1":        "cannot put programs built with go1.99rc1",
		"devel":            "cannot put programs built with devel",
		Releases[0] + ".1": `runtime/proc.go lacks the one "const haveSysmon`,
	} {
		if _, err := Write(t.TempDir(), goroot, version); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "GOTOOLCHAIN=") {
			t.Errorf("%s: %v", version, err)
		}
	}
}

func TestAnEditNeedsOneAnchorAndMovesNoLine(t *testing.T) {
	const source = "package p\n\nfunc f(a struct{}) int {\n\treturn 1\n}\n"
	if got, _ := first("", "f(", "g()").apply(source); got != strings.Replace(source, "int {", "int {g();", 1) {
		t.Errorf("got:\n%s", got)
	}
	if _, fits := first("", "f(", "g()").apply(source + source); fits {
		t.Error("an anchor that occurs twice fits")
	}
}
