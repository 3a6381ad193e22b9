package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/prefs"
)

// roleVariable makes the test binary act as a process of the game.
const roleVariable = "TREADLAB_TEST_ROLE"

// patience is for a busy machine. No test measures time by it.
const patience = 60 * time.Second

// onLoopback keeps a peer's datagrams on this machine.
var onLoopback = []string{"--no-beacon", "--bind", "127.0.0.1", "--port", "0"}

func init() {
	// No test may touch the real home. Those that play do so in a working folder of their own.
	if err := os.Setenv(prefs.DirVariable, "treadlab"); err != nil {
		panic(err)
	}
	switch os.Getenv(roleVariable) {
	case "treadlab":
		main()
	case "tamperer":
		os.Exit(tamperer())
	}
}

// A process is a program that a test started, and whose output it reads.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	path   string
	exited chan struct{}
}

// startProcess runs cmd until the test ends.
func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	p := &process{t, cmd, filepath.Join(t.TempDir(), "output"), make(chan struct{})}
	out, err := os.Create(p.path)
	if err == nil {
		cmd.Stdout, cmd.Stderr = out, out
		err = errors.Join(cmd.Start(), out.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // stop gives the exit code
		close(p.exited)
	}()
	t.Cleanup(func() {
		code := p.stop(os.Interrupt)
		if t.Failed() {
			t.Logf("%q, %v:\n%s", cmd.Args[1:], code, p.output())
		}
	})
	return p
}

// treadlabIn is the command that runs treadlab in dir.
func treadlabIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), roleVariable+"=treadlab")
	return cmd
}

func startServe(t *testing.T, dir string, args ...string) *process {
	return startProcess(t, treadlabIn(t, dir, slices.Concat([]string{"serve"}, onLoopback, args)...))
}

func (p *process) output() string {
	data, err := os.ReadFile(p.path)
	if err != nil {
		p.t.Error(err)
	}
	return string(data)
}

// await waits for output that matches, and gives the pattern's last group.
func (p *process) await(pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	for end, gone := time.Now().Add(patience), false; ; time.Sleep(10 * time.Millisecond) {
		if m := re.FindStringSubmatch(p.output()); m != nil {
			return m[len(m)-1]
		}
		if gone || time.Now().After(end) {
			p.t.Fatalf("%q never printed %s", p.cmd.Args[1:], pattern)
		}
		select {
		case <-p.exited:
			gone = true
		default:
		}
	}
}

func (p *process) addr() string { return p.await(`msg=listening addr=(\S+)`) }

func (p *process) seat() string { return p.await(`playing as seat (\d+)`) }

// stop sends a signal and waits for the end.
func (p *process) stop(signal os.Signal) exitCode {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	return p.wait()
}

func (p *process) wait() exitCode {
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Errorf("%q does not end: %v", p.cmd.Args[1:], p.cmd.Process.Kill())
		<-p.exited
	}
	return exitCode(p.cmd.ProcessState.ExitCode())
}
