package programs_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func faultyProject(t *testing.T, traced bool) *labtest.Project {
	t.Parallel()
	folder, _ := filepath.Abs("testdata/machine")
	p := labtest.CopyOf(t, folder)
	p.Put("treadlab.toml", fmt.Sprintf("[programs.machine]\ngo = %q\ntraced = %v\n", folder, traced))
	return p
}

func TestAMachinesFaultsUnderThePatchedRuntime(t *testing.T) {
	faultyProject(t, false).Run("faults.lua", options{NoSteps: true, Jobs: 1}).Passes()
}

func TestAMachinesFaultsUnderTheTracer(t *testing.T) {
	if labtest.NeedNamespaces(t); runtime.GOARCH != "amd64" {
		t.Skip("the tracer needs amd64")
	}
	faultyProject(t, true).Run("faults.lua", options{NoSteps: true, Jobs: 1}).Passes()
}

func TestATornSaveShrinksToAScriptThatTearsIt(t *testing.T) {
	p := faultyProject(t, false)
	p.Put("a.lua", `it("t", function()
  local p = lab:peer("p", { program = "machine", args = { "save", "in place" } })
  lab:chaos { duration = "20s", faults = { "saves" } }
  assert(not p:output():find("torn"), "it is torn")
end)`)
	o := p.Run("a.lua", options{Shrink: true, NoSteps: true}).Fails("shrunk to 1 of")
	shrunk := p.Text(o.Artifact("shrunk.lua"))
	p.Put("a.lua", shrunk)
	p.Run("a.lua", options{NoSteps: true}).Fails("it is torn")
	p.Put("a.lua", strings.ReplaceAll(shrunk, "p:kill_at_write", "-- "))
	p.Run("a.lua", options{NoSteps: true}).Passes()
}

func TestAMachinesFaultsAreRefusedInRealTime(t *testing.T) {
	labtest.NeedNamespaces(t)
	project(t, `
it("power_cut needs virtual time", function() sh("p", "sleep 99"):power_cut() end)
it([[cannot be given the faults "clocks"]], function() sh("p", "sleep 99") lab:chaos { faults = { "clocks" } } end)
`).Run("a.lua", options{}).FailsAsNamed()
}
