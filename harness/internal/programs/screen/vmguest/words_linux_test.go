//go:build !nowindow

package vmguest_test

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestEbitenginesTextIsExactAndNeedsNoDisplay(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "words")
	p.OnlyOnPath("go")
	o := p.Run("exact.lua", options{ExcludeTags: labtest.Size([]string{"v2"}, nil), Jobs: 1}).Passes()
	if unread, read := o.Tests[len(o.Tests)-2], o.Tests[len(o.Tests)-1]; unread.Digest != read.Digest {
		t.Errorf("reading the text has changed the digest from %v to %v", unread.Digest, read.Digest)
	}
}

const wordsScript = `it("a", function()
  local ann = lab:peer("ann", { program = "words", args = {} })
  ann:wait_text("ready", "2s")
  ann:expect_frame("a", { region = { 0, 0, 200, 64 } })
end)`

func TestAProgramsGoldenSaysWhichTextChanged(t *testing.T) {
	t.Parallel()
	labtest.Need(t, "Xvfb")
	p := labtest.Testdata(t, "words")
	p.Put("a.lua", wordsScript)
	golden := p.Run("a.lua", options{Update: true}).Passes().Tests[0].Goldens[0].Path
	text := strings.TrimSuffix(golden, ".png") + ".txt"
	p.Put("a.lua", strings.Replace(wordsScript, "{}", "{ 1, 2 }", 1))
	p.Run("a.lua", options{NoSteps: true}).Fails(`text: "Score: 1" became "Score: 3"`)

	// One from before goldens had their text still passes.
	before, _, _ := strings.Cut(p.Text(text), "# text: ")
	p.Put(text, before)
	p.Put("a.lua", wordsScript)
	p.Run("a.lua", options{}).Passes()

	picture, _, err := imagediff.Open(p.Path(golden))
	if err != nil {
		t.Fatal(err)
	}
	picture.Pix[0] = 255
	changed, err := picture.PNG()
	if err != nil {
		t.Fatal(err)
	}
	p.Put("changed.png", string(changed))
	p.Put("b.lua", `it("b", function()
  local ann = lab:peer("ann", { program = "words" })
  assert.same({ 100, 32 }, { ann:wait_image("`+golden+`", "1s") })
  assert.same({ 100, 32 }, { ann:find_image("changed.png", { max_pixels = 1 }) })
  ann:find_image("changed.png")
end)`)
	o := p.Run("b.lua", options{NoSteps: true}).Fails("b.lua:5: ", "the nearest match is at {0, 0, 200, 64}, where 1 of its 12800 pixels")
	o.Artifact("changed and its nearest match.png")
}
