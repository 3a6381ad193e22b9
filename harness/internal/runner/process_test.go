//go:build unix

package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// startParent runs c in a process of its own, after some lines of shell.
func startParent(t *testing.T, c Config, prelude string) *exec.Cmd {
	t.Helper()
	config, err := json.Marshal(withDefaults(c))
	self, selfErr := os.Executable()
	parent := exec.CommandContext(t.Context(), "sh", "-c", prelude+"\n"+`exec "$0" parent "$1"`, self, string(config))
	if err := errors.Join(err, selfErr, parent.Start()); err != nil {
		t.Fatal(err)
	}
	return parent
}

func signalAndWait(t *testing.T, parent *exec.Cmd, signal os.Signal) {
	t.Helper()
	if err := parent.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := parent.Wait(); err == nil {
		t.Error("the run reported success")
	}
}

// markedPID waits for a process id that a test writes to a file.
func markedPID(t *testing.T, file string) (pid int) {
	t.Helper()
	eventually(t, file, func() bool {
		text, _ := os.ReadFile(file)
		pid, _ = strconv.Atoi(string(text))
		return pid != 0
	})
	return pid
}

// awaitEnd counts a zombie as ended, since not every init reaps.
func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	eventually(t, fmt.Sprint("the end of process ", pid), func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestCtrlCLeavesAValidReport(t *testing.T) {
	project(t, "a.lua", "it('done', print)\nit('busy', function() lab:spawn('child')\nlab:mark('worker') while true do end end)\nit('never', print)")
	parent := startParent(t, Config{Jobs: 1}, "")
	worker := markedPID(t, "worker")
	signalAndWait(t, parent, os.Interrupt)
	r := load(t, report.DefaultDir)
	expectResults(t, r, "passed done", "skipped busy: interrupted at a.lua:3")
	if !r.Run.Interrupted || r.Run.NotRun != 1 {
		t.Errorf("the run is %+v", r.Run)
	}
	awaitEnd(t, worker)
	awaitEnd(t, markedPID(t, "child"))
}

func TestWorkersEndWithAKilledParent(t *testing.T) {
	project(t, "a.lua", "it('loops', function() lab:mark('a') while true do end end) it('hangs', function() lab:mark('b') lab:hang() end)")
	parent := startParent(t, Config{Jobs: 2, Timeout: time.Hour}, "")
	a, b := markedPID(t, "a"), markedPID(t, "b")
	signalAndWait(t, parent, os.Kill)
	awaitEnd(t, a)
	awaitEnd(t, b)
}

func TestAWorkerStoppedFromOutsideFailsItsTest(t *testing.T) {
	project(t, "a.lua", "it('a', function() lab:mark('a') lab:block() end) it('b', function() lab:mark('b') lab:block() end) it('c', print)")
	parent := startParent(t, Config{Jobs: 1}, "")
	if err := errors.Join(syscall.Kill(markedPID(t, "a"), syscall.SIGKILL), syscall.Kill(markedPID(t, "b"), syscall.SIGINT), parent.Wait()); err != nil {
		t.Fatal(err)
	}
	expectResults(t, load(t, report.DefaultDir), "failed a: a.lua:1: the worker process died (signal: killed)", "failed b: a.lua:1: interrupted", "passed c")
}

func TestAKillDuringUpdateLeavesGoldensWhole(t *testing.T) {
	project(t, "a.lua", "it('t', function() for i = 1, 200 do lab:golden('g' .. i) end end)")
	parent := startParent(t, Config{Update: true}, "")
	eventually(t, "the first goldens", func() bool {
		_, err := os.Stat("golden/a/g2.hashes")
		return err == nil
	})
	_ = parent.Process.Kill() // it may have ended already
	_ = parent.Wait()
	files, err := os.ReadDir("golden/a")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), golden.TraceExt) {
			if trace, err := golden.ReadTrace("golden/a/" + file.Name()); err != nil || len(trace) != 1 {
				t.Errorf("%s holds %v: %v", file.Name(), trace, err)
			}
		}
	}
}

func TestGluttonsUnderALimitOfAddressSpace(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); runtime.GOOS != "linux" || ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("ulimit -v needs Linux, and the race detector needs terabytes of addresses")
	}
	project(t, "a.lua", gluttons)
	if err := startParent(t, Config{Jobs: 1}, "ulimit -v 8000000 || exit").Wait(); err != nil {
		t.Fatal(err)
	}
	expectResults(t, load(t, report.DefaultDir), gluttonResults...)
}

func TestAReproSelectsItsTestAloneThroughAShell(t *testing.T) {
	project(t, "-my 'тесты'/a.lua", `for _, name in ipairs { "a", "a", "a b", "a (2)x", ".*", "^a$", " a ", "it's $HOME \\ \"x\"", "a\nb\0\27\255", "--update" } do
		it(name, print) end`)
	all, _ := mustRun(t, Config{})
	for _, test := range all.Tests {
		words, err := exec.Command("sh", "-c", `treadlab() { printf '%s\n' "$@"; }; `+test.Repro).Output()
		args := strings.Split(string(words), "\n")
		if err != nil || len(args) != 5 || args[1][0] == '-' {
			t.Fatalf("%s gives %q: %v", test.Repro, args, err)
		}
		if r, _ := mustRun(t, Config{Paths: args[1:2], Grep: args[3:4], Jobs: 1}); len(r.Tests) != 1 || r.Tests[0].Name != test.Name {
			t.Errorf("%s ran %d tests", test.Repro, len(r.Tests))
		}
	}
}
