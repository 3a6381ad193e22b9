package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTheStaticBuildNeedsNoOtherFile(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("chroot needs root")
	}
	jail := t.TempDir()
	build := exec.Command("go", "build", "-tags", "nowindow", "-buildvcs=false", "-ldflags", "-s -w", "-o", filepath.Join(jail, "treadlab"), ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, line := range []string{"init", "run --update", "run"} {
		cmd := exec.Command("/treadlab", strings.Fields(line)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Chroot: jail}
		switch out, err := cmd.CombinedOutput(); {
		case errors.Is(err, syscall.EPERM):
			t.Skip("chroot is not permitted here")
		case err != nil:
			t.Fatalf("treadlab %s: %v\n%s", line, err, out)
		}
	}
}
