package programs_test

import (
	"fmt"
	"image/jpeg"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// lastScreens says, for each peer at a test's last step, whether its screen is bright or dark.
func lastScreens(o *labtest.Outcome, test result.Test) (text string) {
	if test.Steps == nil || len(test.Steps.Calls) == 0 || len(test.Steps.Moments) == 0 {
		o.T.Fatalf("%q has the steps %+v", test.Name, test.Steps)
	}
	for _, view := range test.Steps.Moments[test.Steps.Calls[len(test.Steps.Calls)-1].Moment].Peers {
		picture, err := jpeg.Decode(strings.NewReader(o.Text("reports/latest/" + view.Path)))
		if err != nil {
			o.T.Fatal(err)
		}
		red, _, _, _ := picture.At(1, 1).RGBA()
		label, _, _ := strings.Cut(view.Label, " at ")
		text += fmt.Sprintf("%s: %s, %s. ", view.Peer, label, map[bool]string{true: "bright", false: "dark"}[red > 0x4000])
	}
	return text
}

func TestEveryFailureInRealTimeHasTheLastScreens(t *testing.T) {
	p := puppetProject(t, `local function two() lab:real_time() return puppet("ann"), puppet("bob") end
for i = 1, 11 do it("error " .. i, function() two():write("show z") error("no") end) end
it("after a golden", function() local ann = two() ann:expect_frame("none") ann:write("show z") end)
it("passes", function() two() lab:wait("10ms") end)`)
	o := p.Run("a.lua", labtest.Options{Jobs: 1}).Fails()
	for _, test := range o.Tests[:12] {
		if got := lastScreens(o, test); got != "ann: running, bright. bob: running, dark. " {
			t.Errorf("%s has %s", test.Name, got)
		}
	}
	if passed := o.Tests[12]; passed.Steps != nil || len(passed.Artifacts) > 0 {
		t.Errorf("a test that passed has %+v and %+v", passed.Steps, passed.Artifacts)
	}
}

func TestAPeerThatCrashedHasItsLastScreen(t *testing.T) {
	p := puppetProject(t, `for _, real in ipairs { false, true } do it(tostring(real), function()
  if real then lab:real_time() end
  local ann = puppet("ann")
  ann:write("show z") lab:wait("100ms") ann:write("crash") lab:wait("10ms")
end) end`)
	o := p.Run("a.lua", labtest.Options{}).Fails()
	for _, test := range o.Tests {
		if got := lastScreens(o, test); got != "ann: down, last seen, bright. " {
			t.Errorf("%s has %s", test.Name, got)
		}
	}
}

func TestATimeoutInRealTimeHasTheLastScreens(t *testing.T) {
	labtest.NeedRealTime(t)
	o := puppetProject(t, `it("a", function() lab:real_time() puppet("ann"):write("show z") lab:wait("1h") end)`).Run("a.lua", labtest.Options{Timeout: 31 * time.Second}).Fails()
	labtest.Contains(t, lastScreens(o, o.Tests[0]), "ann: running, bright")
}
