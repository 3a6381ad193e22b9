package labtest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var realTime = flag.Bool("real", false, "run the tests whose figures depend on the wall clock")

// NeedRealTime skips a test unless `make real` runs it, with the machine to itself.
func NeedRealTime(t testing.TB) {
	if !*realTime {
		t.Skip("it needs the machine to itself: run `make real`")
	}
}

// Size is that of a stress test: small under `make test`, and full under `make stress`.
func Size[T any](small, full T) T {
	if testing.Short() {
		return small
	}
	return full
}

// Stress skips a test that has no small size, except under `make stress`.
func Stress(t testing.TB) {
	if testing.Short() {
		t.Skip("it is slow: run `make stress`")
	}
}

// Need skips a test unless a program is installed.
func Need(t testing.TB, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, "is not installed")
	}
}

// NeedNamespaces skips a test on a machine that denies them.
func NeedNamespaces(t testing.TB) {
	if out, err := exec.Command("unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true").CombinedOutput(); err != nil {
		t.Skipf("there are no user namespaces here: %v %s", err, out)
	}
}

// A Process is one of Linux's, by its id.
type Process int

// Read gives one of its files in /proc, which is empty once it has gone.
func (p Process) Read(name string) string {
	data, _ := os.ReadFile(p.Path(name))
	return string(data)
}

// Path gives the path of one of its files in /proc.
func (p Process) Path(name string) string { return filepath.Join("/proc", strconv.Itoa(int(p)), name) }

// Processes lists those that match.
func Processes(match func(Process) bool) (found []Process) {
	entries, _ := os.ReadDir("/proc") // without it, there are none to find
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil && match(Process(id)) {
			found = append(found, Process(id))
		}
	}
	return found
}

// ProcessesWith lists those whose command line has the word.
func ProcessesWith(word string) []Process {
	return Processes(func(p Process) bool { return strings.Contains(p.Read("cmdline"), word) })
}
