package programs_test

import (
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

// slides waits for a picture that comes at 1 s, and for one that comes at 2 s. It then shows the time.
const slides = `it("a", function()
  local ann = puppet("ann", "slides")
  ann:expect_frame("second", { within = "1.5s" })
  ann:expect_frame("third", { within = "5s" })
  ann:write("show " .. lab:now())
  ann:expect_frame("time")
  ann:expect_frame("time", { within = "1s" })
  assert.equal(lab:param("ends", 2), lab:now())
end)`

func TestAnUpdateGoesAsThePlainRunAfterIt(t *testing.T) {
	p := puppetProject(t, slides)
	missing := p.Run("a.lua", labtest.Options{}).Fails("expected 2, got 7.5")
	missing.FailsAtStep(missing.Tests[0], 8)
	updated := p.Run("a.lua", labtest.Options{Update: true}).Passes().Tests[0]
	plain := p.Run("a.lua", labtest.Options{Steps: true}).Passes().Tests[0]
	if len(updated.Goldens) != 3 || !updated.Goldens[0].Written() || plain.Digest != updated.Digest || plain.Steps.Digest != plain.Digest {
		t.Errorf("the update is %+v, and the plain run %+v", updated, plain)
	}
	p.Run("a.lua", labtest.Options{Seed: "2"}).Passes()
}

func TestTheStepsOfAFailedUpdateGoAsItDid(t *testing.T) {
	o := puppetProject(t, `after_each(function() error("no") end) `+slides).Run("a.lua", labtest.Options{Update: true}).Fails("did not write")
	if o.FailsAtStep(o.Tests[0], 1); o.Tests[0].VirtualSeconds != 2 {
		t.Errorf("it took %v", o.Tests[0].VirtualSeconds)
	}
}

func TestOnlyWithinWaitsForAWindowOrAFrame(t *testing.T) {
	p := puppetProject(t, `
it("ann has no window open at 0s. Let time pass until it has opened one", function() puppet("ann", "late"):expect_frame("a") end)
it("ann has no window open at 500ms", function() puppet("ann", "late"):expect_frame("b", { within = "500ms" }) end)
it("the frame .c. is missing", function() puppet("ann", "late"):expect_frame("c", { within = "2s" }) end)
it("the frame .d. is missing", function() lab:real_time() puppet("ann"):expect_frame("d") lab:note("done") end)`)
	// The wall clock starts at the first wait.
	if test := p.Run("a.lua", labtest.Options{}).FailsAsNamed().Tests[3]; test.VirtualSeconds != 0 {
		t.Errorf("in real time it tried for %v", test.VirtualSeconds)
	}
}

func TestTanksWaitForAFrameToo(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "a.lua", `it("a", function()
  local ann = lab:solo("ann", { size = { 640, 480 } })
  local began = lab:now()
  ann:key("1")
  ann:expect_frame("moved", { within = "500ms", hud = "none" })
  assert.is_true(lab:now() > began + 0.2)
end)`)
	if updated, plain := p.Run("a.lua", labtest.Options{Update: true}).Passes(), p.Run("a.lua", labtest.Options{}).Passes(); updated.Tests[0].Digest != plain.Tests[0].Digest {
		t.Error("the update went differently")
	}
}
