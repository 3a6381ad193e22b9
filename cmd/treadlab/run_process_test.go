//go:build linux && !nowindow

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A scriptRun is a `treadlab run` in a folder of its own, by which its processes are known.
type scriptRun struct {
	*process
	dir string
}

// A ranTest is a test as report.json has it.
type ranTest struct {
	Name, Status, Error, Digest string
	Output                      string
	Steps                       struct{ Digest string }
	Virtual                     float64 `json:"virtual_seconds"`
	Findings                    []struct{ Kind, Peer, Message string }
	Wall                        float64 `json:"wall_seconds"`
}

// startScripts runs with the arguments, beside a test.lua that holds lua.
func startScripts(t *testing.T, lua string, env []string, args ...string) *scriptRun {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "test.lua"), []byte(lua), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := treadlabIn(t, dir, append([]string{"run", "--report", "report"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return &scriptRun{startProcess(t, cmd), dir}
}

// results waits for the run to end with that code, and to leave nothing behind.
func (r *scriptRun) results(want exitCode) []ranTest {
	r.t.Helper()
	if code := r.wait(); code != want {
		r.t.Errorf("exit %d, want %d", code, want)
	}
	if left := r.processes("", ""); left != nil {
		r.t.Errorf("the processes %v are left behind", left)
	}
	var report struct{ Tests []ranTest }
	data, err := os.ReadFile(filepath.Join(r.dir, "report", "report.json"))
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil || len(report.Tests) == 0 {
		r.t.Fatal("no tests in the report: ", err)
	}
	return report.Tests
}

// processes lists those of the run that have the command and the state, each if given.
func (r *scriptRun) processes(command, state string) (pids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, folder := range folders {
		if cwd, _ := os.Readlink(folder + "/cwd"); cwd != r.dir {
			continue
		}
		args, _ := os.ReadFile(folder + "/cmdline") // it may have just ended
		status, _ := os.ReadFile(folder + "/status")
		if strings.HasSuffix(string(args), command+"\x00") && strings.Contains(string(status), "State:\t"+state) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (r *scriptRun) until(what string, done func() bool) {
	r.t.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatal("waited in vain until ", what)
		}
	}
}
