package programs_test

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestAGameThatComesBackOrCannotIsNotStuck(t *testing.T) {
	t.Parallel()
	o := labtest.Testdata(t, "hunt").Run("works.lua", options{}).Passes("that happens in a run with no faults too", "once ann has left and been started again")
	if exits := o.Tests[0].Chaos.Exits; exits["ann"] == 0 || exits["bob"] == 0 || len(exits) != 2 {
		t.Errorf("the exits are %v", exits)
	}
	var excused []bool
	for _, test := range o.Tests {
		excused = append(excused, len(test.Chaos.Excused) > 0)
	}
	if want := []bool{false, false, false, true, true, true, false, false}; !slices.Equal(excused, want) {
		t.Errorf("the tests that needed a control are %v, want %v", excused, want)
	}
}

func TestAGameThatDoesNotComeBackFails(t *testing.T) {
	t.Parallel()
	labtest.Testdata(t, "hunt").Run("fails.lua", options{NoSteps: true}).FailsAsNamed()
}

func TestAStuckGameShrinksToAScriptThatIsStuck(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "hunt")
	p.Put("a.lua", `it("a", function() require("lib.game")("keeps names", "") lab:chaos { duration = "10s", within = "10s", faults = { "rebinds" } } end)`)
	o := p.Run("a.lua", options{Shrink: true, NoSteps: true, Jobs: 1}).Fails("shrunk to 1 of", ":rebind()")
	p.Put("shrunk.lua", p.Text(o.Artifact("shrunk.lua")))
	if shared := p.Run("a.lua", options{Shrink: true, NoSteps: true, Jobs: 3}).Fails(); p.Text(shared.Artifact("shrunk.lua")) != p.Text("shrunk.lua") {
		t.Error("it shrinks to another script on three cores")
	}
	if again := p.Run("shrunk.lua", options{NoSteps: true}).Fails(); again.Tests[0].Cause != o.Tests[0].Cause {
		t.Errorf("the cause was %q, and is %q in the shrunk script", o.Tests[0].Cause, again.Tests[0].Cause)
	}
}

func TestOnlyACrashCountsWhereBitsAreFlipped(t *testing.T) {
	p := project(t, `it("disagrees", function()
  guest("ann", "states", "units", 0, 1)
  guest("bob", "states", "units", 0, 2)
  lab:chaos { faults = { "links" } }
  error("the rest of the script has run")
end)`)
	if test := p.Run("a.lua", options{HuntRun: "corrupt:5s"}).Passes("flips").Tests[0]; !slices.ContainsFunc(test.Findings, func(f result.Finding) bool { return f.Kind == "desync" }) {
		t.Errorf("the findings are %v", test.Findings)
	}
	p.Run("a.lua", options{HuntRun: "wild:5s", NoSteps: true}).Fails("desync")
}

func TestAGameWhoseTrafficGoesOnIsJudgedByItsHabits(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "hunt")
	p.Run("habits_lost.lua", options{NoSteps: true}).FailsAsNamed()
	p.Run("habits_kept.lua", options{NoSteps: true}).Passes("that happens in a run with no faults too")
}
