package tanks_test

import (
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestATankTakesTheInputOfAnyPeer(t *testing.T) {
	t.Parallel()
	const two = `local a, b = lab:peer("a"), lab:peer("b") lab:start() `
	const drive = ` a:key("left") lab:wait("1s") assert.equal("move", a:orders()[1].kind) a:capture("end")`
	p := labtest.New(t, "a.lua", scriptOf(
		two+`a:mouse(400, 250) a:press("d") lab:wait("70ms") a:release("d")`+drive,
		two+`a:mouse(450, 200) a:mouse_by(-50, 50) a:hold("d", "70ms")`+drive,
		two+`b:close_window() assert.equal("down", b:phase()) lab:converge()`,
	))
	o := p.Run("a.lua", labtest.Options{}).Passes()
	if p.Text(o.ArtifactOf(o.Tests[0], "end.png")) != p.Text(o.ArtifactOf(o.Tests[1], "end.png")) {
		t.Error("mouse_by and hold give another frame than mouse, press and release")
	}
}
