package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// enterPrograms goes to a copy of the test guest and its scripts.
func enterPrograms(t testing.TB) { enterCopyOf(t, programsFolder) }

func enterCopyOf(t testing.TB, folder string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

var programsFolder, _ = filepath.Abs(root + "harness/testdata/programs")

func TestProgramsWork(t *testing.T) {
	enterPrograms(t)
	expectCommand(t, "run works.lua --pcap", exitOK, " 0 failed", "0 skipped")
}

// expectOwnFailures runs a script in which each test's name is a pattern of its error.
func expectOwnFailures(t *testing.T, args ...string) {
	t.Helper()
	for _, r := range runLab(t, exitFailed, args...) {
		if r.Status != "failed" || !regexp.MustCompile(r.Name).MatchString(r.Error) {
			t.Errorf("want %s\ngot %s: %s", r.Name, r.Status, r.Error)
		}
	}
}

func TestAProgramThatMisbehavesFailsItsOwnTest(t *testing.T) {
	enterPrograms(t)
	expectOwnFailures(t, "fails.lua", "--jobs", "2")
}

func TestAProgramsLuckRepeats(t *testing.T) {
	// The digest covers all that the peers print.
	digests, runs := map[string]int{}, 0
	run := func(times int, args ...string) {
		script := strings.Replace(textOf(t, "works.lua"), `it("repeats all its luck #luck", function()`, fmt.Sprintf(`for i = 1, %d do it(i .. " #luck", function()`, times), 1)
		putText(t, "luck.lua", strings.Replace(script, "\nend)\n", "\nend) end\n", 1))
		for _, r := range runLab(t, exitOK, append([]string{"luck.lua", "--tags", "luck"}, args...)...) {
			digests[r.Digest]++
			runs++
		}
	}
	enterPrograms(t)
	run(10, "--jobs", "1")
	for range 2 {
		go func() {
			for t.Context().Err() == nil {
				runtime.Gosched()
			}
		}()
	}
	run(20, "--jobs", "4")
	t.Setenv("PADDING", strings.Repeat("x", 5000))
	t.Setenv("GOGC", "10")
	t.Setenv("TZ", "Asia/Tokyo")
	t.Setenv("TMPDIR", t.TempDir())
	enterPrograms(t)
	run(20, "--jobs", "4")
	if len(digests) != 1 || runs != 50 {
		t.Errorf("%d runs gave the digests %v", runs, digests)
	}
	if run(1, "--seed", "2"); len(digests) != 2 {
		t.Error("another seed gave the same digest")
	}
}

func TestAProgramOpensNoRealSocket(t *testing.T) {
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("strace is not installed")
	}
	enterPrograms(t)
	expectCommand(t, "run works.lua --grep loopback", exitOK) // so that the build is not traced at length
	run := treadlabIn(t, ".", "run", "works.lua", "--grep", "TCP|luck|names")
	traced := exec.Command("strace", append([]string{"-f", "--seccomp-bpf", "-qq", "-e", "trace=%network,execve", "-e", "signal=none", "-o", "calls"}, run.Args...)...)
	traced.Env = run.Env
	if out, err := traced.CombinedOutput(); strings.Contains(string(out), "ptrace") || strings.Contains(string(out), "PTRACE") {
		t.Skipf("strace may not trace here: %s", out)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	calls := textOf(t, "calls")
	if found := regexp.MustCompile(`(?m)^\d+ +(socket|connect|bind|send).*`).FindAllString(calls, 3); found != nil || !strings.Contains(calls, `/guest", ["/proc/self/fd/5/guest"`) {
		t.Errorf("the guest was not traced, or there are the calls %q", found)
	}
}

// processesOf lists those whose command line has the word.
func processesOf(word string) (found []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline") // the pattern is sound
	for _, path := range lines {
		if args, _ := os.ReadFile(path); strings.Contains(string(args), word) {
			found = append(found, path)
		}
	}
	return found
}

func TestNoProgramOutlivesAKilledRun(t *testing.T) {
	enterPrograms(t)
	mark := fmt.Sprint("mark-", time.Now().UnixNano())
	putText(t, "a.lua", fmt.Sprintf(`it("spins", function()
  lab:peer("ann", { program = "guest", args = { "echo", %q } })
  lab:peer("bob", { program = "guest", args = { "spin", %[1]q } })
  lab:wait("1s")
end)`, mark))
	expectCommand(t, "run works.lua --grep loopback", exitOK) // builds it
	run := &scriptRun{process: startProcess(t, treadlabIn(t, ".", "run", "a.lua"))}
	run.until("both run", func() bool { return len(processesOf(mark)) == 2 })
	_ = run.stop(syscall.SIGKILL)
	run.until("both have gone", func() bool { return processesOf(mark) == nil })
}

func TestWatchBuildsAProgramAgain(t *testing.T) {
	enterPrograms(t)
	expectCommand(t, "run works.lua --grep loopback", exitOK) // builds it
	run := startProcess(t, treadlabIn(t, ".", "run", "works.lua", "--grep", "may exit at once", "--watch"))
	run.await(`(?s)1 passed.*watching`)
	putText(t, "guest/main.go", strings.Replace(textOf(t, "guest/main.go"), `"goodbye"`, `"goodnight"`, 1))
	run.await(`(?s)main.go changed.*goodnight`)
	_ = run.stop(os.Interrupt)
}

func TestAProgramThatCannotBeBuiltSaysWhy(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"go.mod":         "module m\n\ngo 1.25\n",
		"typo/main.go":   "package main\n\nfunc main() { prnt() }\n",
		"c/main.go":      "package main\n\n// int one() { return 1; }\nimport \"C\"\n\nfunc main() { C.one() }\n",
		"library/lib.go": "package library\n",
		"treadlab.toml":  "[programs]\ntypo.go = './typo'\nc.go = './c'\nlibrary.go = './library'\ngone.go = './gone'\nforeign.go = 'nowhere.invalid/game'\n",
		"a.lua": `for says, name in pairs {
  ["treadlab.toml:2: .*\"typo\" does not build(?s:.*)main.go:3:15: undefined: prnt"] = "typo",
  ["needs cgo for m/c.*tags.*real_time"] = "c",
  ["is package library, and a program must be package main"] = "library",
  ["there is no folder ./gone"] = "gone",
  ["nowhere.invalid/game(?s:.*)go get"] = "foreign",
} do it(says, function() pcall(lab.peer, lab, "first", { program = name }) lab:peer("ann", { program = name }) end) end`,
	})
	t.Setenv("GOPROXY", "off")
	expectOwnFailures(t, "a.lua")
}

func TestAnAssertionAfterChaosShrinks(t *testing.T) {
	enterPrograms(t)
	for name, script := range map[string]string{
		"program": `local ann = lab:peer("ann", { program = "guest", args = { "count" } })
  lab:chaos {}
  assert.is_nil(ann:output():find("life 2"))`,
		"tanks": `local ann, bob = lab:peer("ann"), lab:peer("bob")
  lab:start()
  lab:chaos { duration = "20s", faults = { "cuts", "freezes" } }
  assert.equal(0, ann:link_stats().up.dropped.partition + bob:link_stats().up.dropped.partition)`,
	} {
		putText(t, "a.lua", "it('other', error)\nit('holds', function()\n  "+script+"\nend)\n")
		r := runLab(t, exitFailed, "a.lua", "--grep", "holds", "--seed", "3", "--shrink")[0]
		if !strings.Contains(r.Error, "shrunk to 1 of") {
			t.Fatalf("%s: %s", name, r.Error)
		}
		putText(t, "a.lua", textOf(t, r.artifact(t, "shrunk.lua")))
		message, _, _ := strings.Cut(strings.SplitN(r.Error, ": ", 2)[1], ",")
		if again := runLab(t, exitFailed, "a.lua"); len(again) != 1 || !strings.Contains(again[0].Error, message) {
			t.Errorf("%s: the shrunk script gives %+v, and not %q", name, again, message)
		}
	}
}

func TestInitInAGoModuleStartsItsPrograms(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"go.mod":                 "module m\n\ngo 1.25\n",
		"cmd/My Server/notes.md": "",
		"cmd/server/main.go":     "package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(time.Hour) }\n",
		"tools/server/main.go":   "package main\n\nimport \"os\"\n\nfunc main() { println(os.Args[1]) }\n",
		"c/main.go":              "package main\n\nimport \"C\"\n\nfunc main() {}\n",
	})
	for dir, path := range map[string]string{".": "./cmd/server", "playtests": "../cmd/server"} {
		t.Run(dir, func(t *testing.T) {
			expectExit(t, exitOK, "init", dir)
			t.Chdir(dir)
			expectAll(t, textOf(t, "treadlab.toml"), "\n[programs.server]\ngo = \""+path+"\"\n", "\n[programs.server_2]", "needs cgo", "# [programs.c]")
			expectCommand(t, "run", exitOK, "2 passed, 0 failed")
		})
	}
}

func BenchmarkThreePrograms(b *testing.B) {
	enterPrograms(b)
	var out strings.Builder
	run := func() {
		if execute(b.Context(), strings.Fields("treadlab run works.lua --tags mesh --seeds 1..5 --jobs 1"), &out, &out) != exitOK {
			b.Fatal(&out)
		}
	}
	run()
	b.Run("play", func(b *testing.B) {
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(b.N)*5*60/b.Elapsed().Seconds(), "x-real-time")
	})
	b.Run("edit", func(b *testing.B) {
		for b.Loop() {
			if err := os.WriteFile("guest/edit.go", fmt.Appendf(nil, "package main\n\nfunc init() { acts[%q] = nil }\n", time.Now()), 0o644); err != nil {
				b.Fatal(err)
			}
			if execute(b.Context(), strings.Fields("treadlab run works.lua --tags mesh"), &out, &out) != exitOK {
				b.Fatal(&out)
			}
		}
	})
}
