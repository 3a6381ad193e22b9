package report_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/record"
)

// regionsRun has a whole frame, and a part of one that has failed.
func regionsRun(t testing.TB) *sample {
	s, part := newSample(t), golden.FrameOptions{Region: new(image.Rect(280, 100, 780, 300))}
	_, err := golden.Store{Dir: s.store.Dir, Script: s.store.Script, Update: true}.CheckFrame("part", sampleFrame(60, 300), part)
	must(t, err)
	s.run("drives", 1, func(rec *record.Recorder) error {
		must(t, rec.Capture("whole #1", sampleFrame(60, 330)))
		return rec.ExpectFrame("part", sampleFrame(60, 330), part)
	})
	return s.write()
}

// dragRegion drags over a picture that shows that part of the frame, and gives the region that the page then tells.
func (p tab) dragRegion(selector string, shown, want image.Rectangle) (got image.Rectangle) {
	p.Helper()
	p.expect(fmt.Sprintf(`(e => (e.scrollIntoView({block: "center"}), e.naturalWidth > 0))($(%q))`, selector), true)
	var left, top, width float64
	_, err := fmt.Sscan(p.get(fmt.Sprintf(`(r => [r.x, r.y, r.width].join(" "))($(%q).getBoundingClientRect())`, selector)), &left, &top, &width)
	must(p, err)
	scale := width / float64(shown.Dx())
	to := func(at image.Point) object {
		at = at.Sub(shown.Min)
		return object{"type": "pointerMove", "x": int(left + (float64(at.X)+0.5)*scale), "y": int(top + (float64(at.Y)+0.5)*scale)}
	}
	p.point("mouse", to(want.Max.Sub(image.Pt(1, 1))), down, to(want.Min), up)
	p.expect(`$(".region")?.open`, true)
	var size image.Point
	_, err = fmt.Sscanf(p.get(`$(".region code").textContent`), "region = { %d, %d, %d, %d }", &got.Min.X, &got.Min.Y, &size.X, &size.Y)
	must(p, err)
	// The mouse goes to whole pixels of the page.
	if got.Max = got.Min.Add(size); !got.In(want.Inset(-1-int(1/scale))) || !want.Inset(1+int(1/scale)).In(got) {
		p.Fatalf("a drag over %v gives %v", want, got)
	}
	return got
}

// expectSaved requires a download with just those pixels of the frame, and closes the dialog.
func (p tab) expectSaved(region image.Rectangle) {
	p.Helper()
	want := imagediff.From(sampleFrame(60, 330).Image.SubImage(region))
	p.until("the download", "the same", func() (string, error) {
		files, _ := filepath.Glob(filepath.Join(p.downloads, "*-part.png"))
		got, _, err := imagediff.Open(strings.Join(files, " "))
		if err != nil || imagediff.Compare(want, got, imagediff.Options{}).Differs {
			return "another", err
		}
		return "the same", os.Remove(files[0])
	})
	p.click(".region .buttons :last-child")
	p.expect(`$(".region")`, "null")
}

func regionsOfFrames(p tab) {
	whole, part, tank := image.Rect(0, 0, 800, 480), image.Rect(280, 100, 780, 300), image.Rect(320, 190, 360, 222)
	region := p.dragRegion(".gallery img", whole, tank)
	p.look("region")
	p.click(".region .save")
	p.expectSaved(region)

	region = p.dragRegion(".stage img", part, tank) // over the diff
	p.click(".region .save")
	p.expectSaved(region)

	if strings.HasPrefix(p.page, "file:") {
		p.get(`$("#carried").textContent = "{}"`)
		region = p.dragRegion(".gallery img", whole, tank)
		p.look("region-from-a-file")
		var chooser struct{ Result struct{ SharedID string } }
		must(p, p.call("script.evaluate", object{"target": object{"context": p.context}, "awaitPromise": false, "expression": `document.querySelector(".region input")`}, &chooser))
		p.do("input.setFiles", object{"element": object{"sharedId": chooser.Result.SharedID}, "files": []string{p.get(`$$(".region code").at(-1).textContent`)}})
		p.expectSaved(region)
	}
}

func regionOfAStep(p tab) {
	p.dragRegion("a.screen img", image.Rect(0, 0, 800, 480), image.Rect(200, 100, 600, 300))
	p.expectText(".region", "a rough copy")
}
