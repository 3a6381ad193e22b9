package calls_test

import (
	"fmt"
	"image/gif"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

const missedShot = `it("shoots", function()
  lab:match { map = "flat", seats = 2 }
  local ann = lab:peer("ann", { size = { 640, 480 } })
  lab:start()
  local me = ann:tank()
  ann:click_tile(me.tile_x + (me.tile_x > 64 and -11 or 11), me.tile_y, "right")
  lab:wait_until(function() return #ann:events("fired") > 0 end, "3s")
end)
`

func TestAFailureHasItsStepsAndWhatTheGameKnew(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", missedShot)
	o := p.Run("a.lua", options{}).Fails()
	r := o.Tests[0]
	const why = "too far for direct fire and too near for indirect"
	labtest.Contains(t, r.Error, "waited 3s in vain", "ann at ", why)
	var marks string
	for _, lane := range r.Lanes {
		for _, mark := range lane.Marks {
			marks += fmt.Sprintln(mark.Kind, mark.Text)
		}
	}
	labtest.Contains(t, marks, "warning refused: fire")
	o.FailsAtStep(r, 7)
	o.Artifact("ann.replay")
	if click := r.Steps.Calls[4]; click.Line != 6 || click.Pointer == nil || !strings.HasSuffix(click.Call, `"right")`) {
		t.Errorf("the click is %+v", click)
	}
	labtest.Contains(t, r.Steps.Calls[3].Result+r.Steps.Moments[len(r.Steps.Moments)-1].Peers[0].State, "armor = 100", "armor 100")
	if r := p.Run("a.lua", options{NoSteps: true}).Fails().Tests[0]; r.Steps != nil {
		t.Error("--no-steps drew steps")
	}
}

func TestTheStepOfALateFailureIsWhereItBegan(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `local function solo() return lab:solo("ann", { size = { 640, 480 } }) end
it("a finding", function()
  solo()
  lab:always("early", function() return lab:now() < 1 end)
  lab:wait("2s")
  lab:wait("1s")
end)
it("a golden, and then many calls", function()
  solo():expect_frame("none")
  for _ = 1, 5000 do lab:wait("10ms") end
end)
it("a metric that is caught", function()
  solo():key("2")
  pcall(lab.metric, lab, "m", 2, { max = 1 })
  lab:wait("1s")
end)`)
	o := p.Run("a.lua", options{}).Fails()
	results := o.Tests
	o.FailsAtStep(results[0], 4)
	o.FailsAtStep(results[1], 9)
	o.FailsAtStep(results[2], 14)
	labtest.Contains(t, results[2].Error, "point at the map first")
	calls := 0
	for _, step := range results[1].Steps.Calls {
		calls += 1 + step.Gap
	}
	if s := results[1].Steps; calls != 5003 || len(s.Calls) > 1000 || len(s.Moments) > 100 {
		t.Errorf("%d steps stand for %d, with %d moments", len(s.Calls), calls, len(s.Moments))
	}
}

func TestAPassingTestHasStepsOnRequest(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", strings.Replace(missedShot, "> 0", "== 0", 1))
	plain, o := p.Run("a.lua", options{}).Passes().Tests[0], p.Run("a.lua", options{Steps: true}).Passes()
	stepped := o.Tests[0]
	if plain.Steps != nil || stepped.Steps == nil || stepped.Steps.Digest != plain.Digest {
		t.Errorf("the steps are %+v, and under --steps %+v", plain.Steps, stepped.Steps)
	}
	o.Artifact("ann.replay")
}

func TestOnlyTheFirstFailuresGetSteps(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `it("fails", function() lab:solo("ann", { size = { 640, 480 } }) error("no") end)`)
	o := p.Run("a.lua", options{Seeds: "1..11", Jobs: 1}).Fails()
	results := o.Tests
	o.FailsAtStep(results[9], 1)
	labtest.Contains(t, results[10].Steps.Note, "first 10 failures")
}

func TestAFilmMovesAndChangesNothing(t *testing.T) {
	t.Parallel()
	const script = `it("%s", function() local ann = lab:solo("ann", { size = { 640, 480 } }) ann:key("1") %s end)` + "\n"
	p := labtest.New(t, "a.lua", fmt.Sprintf(script+script+script, "film", `ann:film("launch", "950ms")`, "wait", `lab:wait("950ms")`, "long", `ann:film("a", "1h")`))
	o := p.Run("a.lua", options{NoSteps: true}).Fails()
	results := o.Tests
	film, err := gif.DecodeAll(strings.NewReader(p.Text(o.Artifact("launch.gif"))))
	if err != nil || len(film.Image) != 11 || len(film.Image[5].Palette) < 8 || results[0].Digest != results[1].Digest {
		t.Errorf("the film is %.200v (%v), and the digests %s and %s", film, err, results[0].Digest, results[1].Digest)
	}
	labtest.Contains(t, p.Text("reports/latest/report.md")+results[2].Error, "launch.gif)", "30s long at most")
}
