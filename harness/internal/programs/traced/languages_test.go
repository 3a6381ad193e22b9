//go:build linux && amd64

package traced_test

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// A language is one whose program in testdata has a test in languages.lua, under its tag.
type language struct{ tag, build, runtime string }

var languages = []language{
	{tag: "c", build: "gcc -O1 -pthread -o bin/c parts.c -lrt"},
	{tag: "cpp", build: "g++ -O1 -o bin/cpp entropy.cpp"},
	{tag: "python", runtime: "python3"},
	{tag: "node", runtime: "node"},
	{tag: "java", build: "javac -d bin/java Parts.java", runtime: "java"},
	{tag: "mono", build: "mcs -out:bin/mono.exe Parts.cs", runtime: "mono"},
}

// built is a copy of testdata in which some commands have been run.
func built(t *testing.T, commands ...string) *labtest.Project {
	t.Parallel()
	labtest.NeedNamespaces(t)
	p := labtest.CopyOf(t, "testdata")
	if err := os.Mkdir(p.Path("bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, line := range commands {
		if words := strings.Fields(line); len(words) > 0 {
			labtest.Need(t, words[0])
			build := exec.Command(words[0], words[1:]...)
			build.Dir = p.Dir
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, out)
			}
		}
	}
	return p
}

var repeats = flag.String("repeats", "", "how many times each language must repeat")

func TestEachLanguageRepeats(t *testing.T) {
	t.Parallel()
	for _, l := range languages {
		t.Run(l.tag, func(t *testing.T) {
			if l.runtime != "" {
				labtest.Need(t, l.runtime)
			}
			tests := built(t, l.build, "gcc -O1 -o bin/sink sink.c").
				Run("languages.lua", labtest.Options{Tags: []string{l.tag}, Seeds: "1..2", Repeat: cmp.Or(*repeats, labtest.Size("2", "5"))}).Passes().Tests
			if tests[0].Digest == tests[1].Digest {
				t.Error("another seed gave the same digest")
			}
		})
	}
}
