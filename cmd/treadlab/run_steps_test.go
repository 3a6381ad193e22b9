package main

import (
	"fmt"
	"image/gif"
	"strings"
	"testing"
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

// expectFailureStep checks the line of the step that marks the failure, and that it has screens of its time.
func (r labResult) expectFailureStep(t *testing.T, line int) {
	t.Helper()
	if r.Steps == nil || r.Steps.Digest != r.Digest || r.Steps.Note != "" {
		t.Fatalf("%q, with the digest %s, has the steps %+v", r.Name, r.Digest, r.Steps)
	}
	for _, step := range r.Steps.Calls {
		if m := r.Steps.Moments[max(step.Moment, 0)]; step.Failure && step.Line == line && m.At == step.To {
			expectAll(t, textOf(t, "reports/latest/"+m.Peers[0].Path)[:2], "\xff\xd8")
			return
		}
	}
	t.Errorf("%q has no failure on line %d among %+v", r.Name, line, r.Steps.Calls)
}

func TestAFailureHasItsStepsAndWhatTheGameKnew(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": missedShot})
	r := runLab(t, exitFailed, "a.lua")[0]
	const why = "too far for direct fire and too near for indirect"
	expectAll(t, r.Error, "waited 3s in vain", "ann at ", why)
	expectAll(t, fmt.Sprint(r.Timeline), "warning refused: fire")
	r.expectFailureStep(t, 7)
	r.artifact(t, "ann.replay")
	if click := r.Steps.Calls[4]; click.Line != 6 || click.Pointer == nil || !strings.HasSuffix(click.Call, `"right")`) {
		t.Errorf("the click is %+v", click)
	}
	expectAll(t, r.Steps.Calls[3].Result+r.Steps.Moments[len(r.Steps.Moments)-1].Peers[0].State, "armor = 100", "armor 100")
	if r := runLab(t, exitFailed, "a.lua", "--no-steps")[0]; r.Steps != nil {
		t.Error("--no-steps drew steps")
	}
}

func TestTheStepOfALateFailureIsWhereItBegan(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `local function solo() return lab:solo("ann", { size = { 640, 480 } }) end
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
end)`})
	results := runLab(t, exitFailed, "a.lua")
	results[0].expectFailureStep(t, 4)
	results[1].expectFailureStep(t, 9)
	results[2].expectFailureStep(t, 14)
	expectAll(t, results[2].Error, "point at the map first")
	calls := 0
	for _, step := range results[1].Steps.Calls {
		calls += 1 + step.Gap
	}
	if s := results[1].Steps; calls != 5003 || len(s.Calls) > 1000 || len(s.Moments) > 100 {
		t.Errorf("%d steps stand for %d, with %d moments", len(s.Calls), calls, len(s.Moments))
	}
}

func TestAPassingTestHasStepsOnRequest(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": strings.Replace(missedShot, "> 0", "== 0", 1)})
	plain, stepped := runLab(t, exitOK, "a.lua")[0], runLab(t, exitOK, "a.lua", "--steps")[0]
	if plain.Steps != nil || stepped.Steps == nil || stepped.Steps.Digest != plain.Digest {
		t.Errorf("the steps are %+v, and under --steps %+v", plain.Steps, stepped.Steps)
	}
	stepped.artifact(t, "ann.replay")
}

func TestOnlyTheFirstFailuresGetSteps(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `it("fails", function() lab:solo("ann", { size = { 640, 480 } }) error("no") end)`})
	results := runLab(t, exitFailed, "a.lua", "--seeds", "1..11", "--jobs", "1")
	results[9].expectFailureStep(t, 1)
	expectAll(t, results[10].Steps.Note, "first 10 failures")
}

func TestAFilmMovesAndChangesNothing(t *testing.T) {
	const script = `it("%s", function() local ann = lab:solo("ann", { size = { 640, 480 } }) ann:key("1") %s end)` + "\n"
	enterFolderOf(t, map[string]string{"a.lua": fmt.Sprintf(script+script+script, "film", `ann:film("launch", "950ms")`, "wait", `lab:wait("950ms")`, "long", `ann:film("a", "1h")`)})
	results := runLab(t, exitFailed, "a.lua", "--no-steps")
	film, err := gif.DecodeAll(strings.NewReader(textOf(t, results[0].artifact(t, "launch.gif"))))
	if err != nil || len(film.Image) != 11 || len(film.Image[5].Palette) < 8 || results[0].Digest != results[1].Digest {
		t.Errorf("the film is %.200v (%v), and the digests %s and %s", film, err, results[0].Digest, results[1].Digest)
	}
	expectAll(t, textOf(t, "reports/latest/report.md")+results[2].Error, "launch.gif)", "30s long at most")
}
