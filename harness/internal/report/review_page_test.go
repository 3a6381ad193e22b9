package report_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// reviewRun has four frames of a program in two tests. Three have changed in one corner, and one in another.
func reviewRun(t testing.TB) *sample {
	s := newSample(t)
	frame := func(changed image.Rectangle) golden.Frame {
		img := image.NewRGBA(image.Rect(0, 0, 320, 200))
		draw.Draw(img, img.Rect, image.Black, image.Point{}, draw.Src)
		draw.Draw(img, changed, image.White, image.Point{}, draw.Src)
		return golden.Frame{Image: img}
	}
	for _, names := range [][]string{{"one", "it's two", "clock"}, {"three"}} {
		s.run("frames "+names[0], 1, func(rec *record.Recorder) (first error) {
			for _, name := range names {
				_, err := golden.Store{Dir: s.store.Dir, Script: s.store.Script, Update: true}.CheckFrame(name, frame(image.Rectangle{}), golden.FrameOptions{})
				must(t, err)
				changed := image.Rect(5, 5, 10+len(name), 15)
				if name == "clock" {
					changed = image.Rect(290, 180, 310, 190)
				}
				first = rec.ExpectFrame(name, frame(changed), golden.FrameOptions{})
			}
			return first
		})
	}
	return s.write()
}

// buildTreadlab gives the folder back, with the command in it.
func buildTreadlab(dir string) (string, error) {
	out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "github.com/treadlab/treadlab/cmd/treadlab").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return dir, nil
}

func acceptTicked(p tab, treadlab func() (string, error)) {
	var r struct {
		Run   result.Run
		Tests []result.Test
	}
	must(p, json.Unmarshal([]byte(read(p, p.dir, report.JSONFile)), &r))
	p.expectTexts(".group .title", "3 frames, pixels at the top left|1 frame, pixels at the bottom right")
	p.click(".group .title input")
	p.expectText(".accept", "Accept 3")
	p.look("review")
	p.click(".row.failed")
	p.expectText("h1", "frames one")
	// A server's cache must not show an earlier run's frame.
	p.expect(`$(".stage img").naturalWidth && new URL($(".stage img").src).search`, map[bool]string{true: "?" + r.Run.ID}[strings.HasPrefix(p.page, "http")])
	p.expect(`$$(".frame .title input").map(e => e.checked)`, "true,true,false")
	p.click(".frame .title input")
	p.expectText(".accept", "Accept 2")
	// The next frame's box lies under the bar with the command.
	p.get(`$("main").scrollBy(0, $$(".frame .title input")[1].getBoundingClientRect().bottom - innerHeight + 20)`)
	p.get(`$(".frame .stage").focus({preventScroll: true})`)
	p.keys(keyTab)
	p.expect("document.activeElement.parentElement.textContent", "it's two")
	p.expectInSight("document.activeElement")

	bin, err := treadlab()
	must(p, err)
	cmd := exec.Command("sh", "-c", p.copied(".accept button"))
	cmd.Dir, cmd.Env = p.TempDir(), append(os.Environ(), "PATH="+bin)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v: %s", cmd, err, out)
	}
	var accepted []string
	for _, test := range r.Tests {
		for _, use := range test.Goldens {
			if read(p, filepath.FromSlash(use.Path)) == read(p, p.dir, use.Actual) {
				accepted = append(accepted, path.Base(use.Path))
			}
		}
	}
	if got := strings.Join(accepted, ", "); got != "it's two.png, three.png" {
		p.Errorf("%s accepted %q", cmd, got)
	}
}
