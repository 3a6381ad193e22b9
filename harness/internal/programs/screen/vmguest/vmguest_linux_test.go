//go:build !nowindow

package vmguest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

type options = labtest.Options

func TestAnEbitengineGameNeedsNoDisplayUntilAFrame(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "screens")
	p.OnlyOnPath("go")
	p.Run("works.lua", options{ExcludeTags: []string{"frames"}}).Passes()
	var notes string
	for _, test := range p.Run("answers.lua", options{}).Passes().Tests {
		notes += fmt.Sprint(test.Story)
	}
	labtest.Contains(t, notes, "ann: it turned vsync off", "ann: it called ReadDebugInfo")
	p.Run("fails.lua", options{}).FailsAsNamed()
	p.Run("works.lua", options{Grep: []string{"scale"}}).Fails("there is no Xvfb on the PATH", "apt install xvfb")
}

func TestTheLabsEbitengineHasNoRaceOfItsOwn(t *testing.T) {
	t.Parallel()
	labtest.Need(t, "cc")
	p := labtest.Testdata(t, "screens")
	p.Run("works.lua", options{Race: true, Grep: []string{"every stroke", "gamepads", "sounds", "painted over", "may end"}}).Passes()
}

// withDisplay is a project whose games may be looked at.
func withDisplay(t *testing.T) *labtest.Project {
	t.Parallel()
	labtest.Need(t, "Xvfb")
	return labtest.Testdata(t, "screens")
}

func TestLookingAtAnEbitengineGameChangesNothing(t *testing.T) {
	p := withDisplay(t)
	o := p.Run("works.lua", options{Tags: []string{"frames"}, Jobs: 1}).Passes()
	unseen, seen := o.Tests[len(o.Tests)-2], o.Tests[len(o.Tests)-1]
	if unseen.Digest != seen.Digest || p.Text(o.ArtifactOf(unseen, "last.png")) != p.Text(o.ArtifactOf(seen, "last.png")) {
		t.Errorf("%q and %q differ in their digests or their last frames", unseen.Name, seen.Name)
	}
}

func TestAGoldenKnowsItsRenderer(t *testing.T) {
	p := withDisplay(t)
	p.Put("a.lua", `it("a", function() local ann = lab:peer("ann", { program = "screen", args = { "count" } }) lab:wait("1s") ann:expect_frame("a", { region = { 80, 0, 40, 50 } }) end)`)
	p.Env = []string{"GALLIUM_DRIVER=softpipe"}
	p.Run("a.lua", options{Update: true}).Passes()
	p.Run("a.lua", options{}).Passes()
	p.Env = []string{"GALLIUM_DRIVER=llvmpipe"}
	p.Put("a.lua", strings.Replace(p.Text("a.lua"), "1s", "2s", 1))
	p.Run("a.lua", options{NoSteps: true}).Fails("drawn by softpipe, and this frame by llvmpipe")
}

func TestAProgramHasStepsToo(t *testing.T) {
	p := withDisplay(t)
	p.Put("a.lua", `it("a", function()
  local ann = lab:peer("ann", { program = "screen" })
  lab:wait("1s")
  ann:click(5, 5)
  error("no")
end)`)
	o := p.Run("a.lua", options{}).Fails()
	if o.FailsAtStep(o.Tests[0], 5); o.Tests[0].Steps.Calls[2].Pointer == nil {
		t.Errorf("the click is not marked: %+v", o.Tests[0].Steps.Calls)
	}
}

func BenchmarkEbitenginePrograms(b *testing.B) {
	paddles := labtest.InRepository("examples/paddles")
	p := labtest.New(b,
		"treadlab.toml", fmt.Sprintf("programs.client.go = %q\nprograms.server.go = %q", paddles+"/client", paddles+"/server"),
		"a.lua", `it("plays", function()
  lab:peer("server", { program = "server", args = { "-listen", ":3000" } })
  for _, name in ipairs { "ann", "bob", "cy" } do
    lab:peer(name, { program = "client", args = { "-name", name, "-connect", "server:3000" }, link = { delay = "40ms", loss = "2%" } })
  end
  lab:wait("5m")
end)`)
	p.Run("a.lua", options{}).Passes()
	for b.Loop() {
		p.Run("a.lua", options{}).Passes()
	}
	b.ReportMetric(float64(b.N)*300/b.Elapsed().Seconds(), "x-real-time")
}
