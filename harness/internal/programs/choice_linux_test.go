package programs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// ONLY_DRIVERS stands for a machine with other drivers than this one has.
func init() {
	switch os.Getenv("ONLY_DRIVERS") {
	case "with a tracer":
		programs.Drivers = []driver.Driver{gosim.Driver{}, plain{Go: true}}
	case "with no tracer":
		programs.Drivers = []driver.Driver{gosim.Driver{}, plain{Go: true, Commands: true, RealTime: true}}
	}
}

// A plain driver makes an ordinary build of a Go program, and runs nothing.
type plain driver.Abilities

func (d plain) Can() driver.Abilities { return driver.Abilities(d) }

func (plain) Prepare(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (m driver.Machine, err error) {
	if p.Go != "" {
		_, err = build(gobuild.Real)
	}
	m.Start = func(driver.Launch) (driver.Process, error) { return driver.Process{Life: idle{&toyProcess{}}}, nil }
	return m, err
}

type idle struct{ *toyProcess }

func (idle) Kill() {}

// unpatchable has a test for each name and program, in turn.
func unpatchable(t *testing.T, drivers string, tests ...string) *labtest.Project {
	t.Parallel()
	var script string
	for test := range slices.Chunk(tests, 2) {
		script += fmt.Sprintf(`it([[%s]], function() lab:peer("ann", { program = %[2]q }) lab:peer("bob", { program = %[2]q }) end) `, test[0], test[1])
	}
	p := labtest.New(t, "go.mod", "module m\n\ngo 1.25\n", "main.go", "package main\n\nfunc main() {}\n",
		"c/main.go", "package main\n\n// int one() { return 1; }\nimport \"C\"\n\nfunc main() { C.one() }\n", "a.lua", script,
		"treadlab.toml", "[programs]\nusual.go = '.'\nc.go = './c'\nasked = { go = '.', traced = true }\nsdl = { go = '.', screen = true }\nsh.command = ['sh']\n")
	p.Env = []string{"ONLY_DRIVERS=" + drivers}
	return p
}

// notesAsNamed requires that each test has one note, which holds its name, or else is named "nothing" and has none.
func notesAsNamed(o *labtest.Outcome) {
	for _, test := range o.Passes().Tests {
		notes := slices.DeleteFunc(test.Story, func(e result.Entry) bool { return e.Kind != result.NoteEntry })
		if test.RealTime || len(notes) > 1 || (test.Name == "nothing") != (len(notes) == 0) || len(notes) == 1 && !strings.Contains(notes[0].Text, test.Name) {
			o.T.Errorf("%q has the notes %+v, and real time is %v", test.Name, notes, test.RealTime)
		}
	}
}

func TestAGoProgramThatCannotBePatchedGoesToTheNextDriver(t *testing.T) {
	labtest.Need(t, "gcc")
	p := unpatchable(t, "with a tracer", "nothing", "usual", "since it needs cgo for m/c.", "c", "since it has traced = true", "asked", "does not use Ebitengine", "sdl")
	p.Env = append(p.Env, "CGO_ENABLED=1")
	notesAsNamed(p.Run("a.lua", labtest.Options{}))
}

func TestAnUnknownReleaseOfGoGoesToTheNextDriver(t *testing.T) {
	p := unpatchable(t, "with a tracer", "has no patch for go1.99.0", "usual")
	path, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	p.Put("bin/go", fmt.Sprintf("#!/bin/sh\n[ $1 = env ] || exec %q \"$@\"\n%[1]q \"$@\" | sed 's/\"go1\\.[^\"]*\"/\"go1.99.0\"/'\n", path))
	if err := os.Chmod(p.Path("bin/go"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "PATH="+p.Path("bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	notesAsNamed(p.Run("a.lua", labtest.Options{}))
}

func TestAnOrdinaryBuildSaysThatCgoIsOff(t *testing.T) {
	p := unpatchable(t, "with a tracer", "needs cgo for m/c, and cgo is off", "c")
	p.Env = append(p.Env, "CGO_ENABLED=0")
	p.Run("a.lua", labtest.Options{}).FailsAsNamed()
}

func TestWithNoNextDriverTheErrorGivesTheWayOut(t *testing.T) {
	unpatchable(t, "with no tracer", "needs cgo for m/c.*tags.*real_time", "c", "treadlab.toml:4: asked has traced = true.*real_time", "asked", "does not use Ebitengine.*real_time", "sdl").
		Run("a.lua", labtest.Options{}).FailsAsNamed()
}

func TestACommandThatFallsToRealTimeSaysSo(t *testing.T) {
	const notice = "the program sh is a command, and only Linux on amd64 can run one in virtual time"
	p := unpatchable(t, "with no tracer", "falls", "sh")
	p.Put("a.lua", p.Text("a.lua")+`it("asks", function() lab:real_time() lab:peer("ann", { program = "sh" }) end)`)
	o := p.Run("a.lua", labtest.Options{Seeds: "1..2", Report: "report"}).Passes("warning: " + notice)
	labtest.Contains(t, o.Text("report/report.md"), notice)
	for _, test := range o.Tests {
		if strings.Contains(test.Notice, notice) != (test.Name == "falls") || !test.RealTime {
			t.Errorf("%q has the notice %q", test.Name, test.Notice)
		}
	}
}
