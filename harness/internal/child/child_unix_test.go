//go:build unix

package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAProcessGivesItsCodeAndItsComplaint(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{"exit 3": 3, "kill -TERM $$": 128 + 15} {
		p, err := Start(exec.Command("sh", "-c", "echo no map >&2; "+script))
		if err != nil {
			t.Fatal(err)
		}
		if code, said := ExitCode(p.Wait().Sys().(syscall.WaitStatus)), p.Stderr.Take(); code != want || said != "no map\n" {
			t.Errorf("%s: the code is %d, and it said %q", script, code, said)
		}
	}
}

func TestNothingThatAProcessStartedOutlivesIt(t *testing.T) {
	t.Parallel()
	// The pipe ends only when all that hold it have.
	r, w, err := os.Pipe()
	cmd := exec.Command("sh", "-c", "sleep 600 2>&- & echo started")
	cmd.Stdout = w
	p, startErr := Start(cmd)
	if err := errors.Join(err, startErr, w.Close(), r.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	p.Wait()
	if said, err := io.ReadAll(r); err != nil || string(said) != "started\n" {
		t.Errorf("it said %q: %v", said, err)
	}
}

func TestASpillKeepsTheStartAndCountsTheRest(t *testing.T) {
	t.Parallel()
	var s Spill
	start := strings.Repeat("x", 8<<10)
	fmt.Fprint(&s, start, "12345")
	if got := s.Take(); got != start+"\n(and 5 bytes more)\n" || s.Take() != "" {
		t.Errorf("it held %d bytes, which end in %q", len(got), strings.TrimLeft(got, "x"))
	}
}

func TestSelfGoesThroughALauncher(t *testing.T) {
	t.Setenv(launcherVariable, "emulator")
	self, err := os.Executable()
	if got := Self("worker").Args; err != nil || !slices.Equal(got, []string{"emulator", self, "worker"}) {
		t.Errorf("the command is %q: %v", got, err)
	}
}
