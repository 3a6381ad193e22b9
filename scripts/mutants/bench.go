package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A bench builds and runs in a scratch folder.
type bench struct {
	ctx context.Context
	dir string
}

// mutate gives the changed files, by path.
func mutate(root string, edits []edit) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, e := range edits {
		path := filepath.Join(root, "game", "internal", e.file)
		text, changed := files[path]
		if !changed {
			var err error
			if text, err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
		if n := bytes.Count(text, []byte(e.old)); n != 1 {
			return nil, fmt.Errorf("it no longer applies: %s has %q %d times, not once", path, e.old, n)
		}
		files[path] = bytes.Replace(text, []byte(e.old), []byte(e.new), 1)
	}
	return files, nil
}

func (b bench) build(name string, edits []edit) (binary string, err error) {
	files, err := mutate(".", edits)
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(b.dir, fmt.Sprint(len(replace), ".go"))
		err = errors.Join(err, os.WriteFile(replace[path], text, 0o600))
	}
	overlay := filepath.Join(b.dir, "overlay.json")
	text, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings always encode
	if err = errors.Join(err, os.WriteFile(overlay, text, 0o600)); err != nil {
		return "", err
	}
	binary = filepath.Join(b.dir, name+".exe")
	cmd := exec.CommandContext(b.ctx, "go", "build", "-overlay", overlay, "-tags", "nowindow", "-ldflags", "-s -w", "-o", binary, "./cmd/treadlab")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("it does not build: %w\n%s", err, out)
	}
	return binary, nil
}

// result is what is read of a test in report.json.
type result struct {
	Name, Status, Error string
	Seed                uint64
	Findings            []struct {
		Kind, Peer, Message string
		Allowed             bool
	}
	Artifacts []struct{ Kind, Path string }
}

// found reports whether a finding failed it.
func (r *result) found() bool { return strings.HasPrefix(r.String(), "by the ") }

// String says what failed the test.
func (r *result) String() string {
	for _, f := range r.Findings {
		if message, _, _ := strings.Cut(f.Message, "\n"); !f.Allowed {
			return fmt.Sprintf("by the %s finding in %q\n%s: %.160s", f.Kind, r.Name, f.Peer, message)
		}
	}
	message, _, _ := strings.Cut(r.Error, "\n")
	return fmt.Sprintf("by an assertion in %q\n%.160s", r.Name, message)
}

func (b bench) reportDir() string { return filepath.Join(b.dir, "report") }

// firstFailure runs playtests until one fails. It gives nil if none does.
func (b bench) firstFailure(binary string, args ...string) (*result, error) {
	failed, err := b.failures(binary, append(args, "--fail-fast")...)
	if len(failed) == 0 {
		return nil, err
	}
	return failed[0], nil
}

// failures runs playtests, and gives those that fail.
func (b bench) failures(binary string, args ...string) (failed []*result, err error) {
	args = append([]string{"run", "--no-steps", "--timeout", "1m", "--report", b.reportDir()}, args...)
	cmd := exec.CommandContext(b.ctx, binary, args...)
	out, err := cmd.CombinedOutput()
	if err == nil {
		return nil, nil
	}
	if cmd.ProcessState.ExitCode() != 1 {
		return nil, fmt.Errorf("the playtests did not run: %w\n%s", err, out)
	}
	text, err := os.ReadFile(filepath.Join(b.reportDir(), "report.json"))
	var report struct{ Tests []result }
	if err = errors.Join(err, json.Unmarshal(text, &report)); err != nil {
		return nil, err
	}
	for _, test := range report.Tests {
		if test.Status == "failed" {
			failed = append(failed, &test)
		}
	}
	if failed != nil {
		return failed, nil
	}
	return nil, fmt.Errorf("the run failed, and no test did:\n%s", out)
}
