package golden

import (
	"bufio"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// frame has a tank of one pixel on its map, and one pixel in its net panel that follows rtt.
func frame(rtt, tankX int) Frame {
	img := image.NewRGBA(image.Rect(0, 0, 60, 20))
	draw.Draw(img, img.Rect, image.Black, image.Point{}, draw.Src)
	img.Set(tankX, 5, color.White)
	img.Set(45, 5, color.Gray{Y: uint8(rtt)})
	return Frame{Image: img, Panels: []Panel{{"map", image.Rect(0, 0, 40, 20), "alice"}, {"net", image.Rect(40, 0, 60, 20), fmt.Sprintf("rtt %d ms\nloss 0%%", rtt)}}}
}

// stores returns two views of one new folder of goldens.
func stores(t *testing.T) (check, update Store) {
	dir := filepath.Join(t.TempDir(), "my эталоны")
	return Store{Dir: dir, Script: "lua/a.lua"}, Store{Dir: dir, Script: "lua/a.lua", Update: true}
}

func expectState(t *testing.T, s Store, f Frame, o FrameOptions, want result.GoldenState) (*FrameCheck, error) {
	t.Helper()
	c, err := s.CheckFrame("f", f, o)
	if c == nil || c.Use.State != want || (err != nil) != (want == result.GoldenDiffers || want == result.GoldenMissing) {
		t.Fatalf("got %+v, %v; want %s", c, err, want)
	}
	return c, err
}

func expect(t *testing.T, s Store, f Frame, o FrameOptions, want result.GoldenState, says ...string) {
	t.Helper()
	_, err := expectState(t, s, f, o, want)
	wantError(t, err, says...)
}

var exactly FrameOptions

func TestAFrameFromMissingToUpdated(t *testing.T) {
	check, update := stores(t)
	for range 2 {
		expect(t, check, frame(60, 1), exactly, result.GoldenMissing, "a/f.png", "--update")
	}
	expect(t, update, frame(60, 1), exactly, result.GoldenCreated)
	expect(t, check, frame(60, 1), exactly, result.GoldenMatched)
	expect(t, check, frame(210, 1), exactly, result.GoldenDiffers, "1 pixel differs", "in net\n", `net: "rtt 60 ms" became "rtt 210 ms"`)
	expect(t, check, frame(60, 2), exactly, result.GoldenDiffers, "map: 2 pixels changed, and none of its text")
	if c, _ := expectState(t, update, frame(210, 1), exactly, result.GoldenUpdated); !strings.Contains(c.Use.Note, "became") {
		t.Errorf("the update says %q", c.Use.Note)
	}
	expect(t, check, frame(210, 1), exactly, result.GoldenMatched)
}

func TestUpdateRewritesOnlyWhatChanged(t *testing.T) {
	_, update := stores(t)
	retitled := frame(60, 2)
	retitled.Panels[0].Text = "bob"
	longAgo := time.Unix(1e9, 0)
	for i, step := range []struct {
		frame   Frame
		trace   Trace
		written string
	}{
		{frame(60, 1), sampleTrace, "f.hashes f.png f.txt "},
		{frame(60, 1), sampleTrace, ""},
		{frame(60, 2), sampleTrace, "f.png "},
		{retitled, sampleTrace[:1], "f.hashes f.txt "},
	} {
		_, err := update.CheckFrame("f", step.frame, exactly)
		must(t, err)
		_, err = update.CheckTrace("f", step.trace)
		must(t, err)
		entries, err := os.ReadDir(update.Dir + "/a")
		must(t, err)
		written := ""
		for _, e := range entries {
			if info, _ := e.Info(); !info.ModTime().Equal(longAgo) {
				written += e.Name() + " "
			}
			must(t, os.Chtimes(update.Dir+"/a/"+e.Name(), longAgo, longAgo))
		}
		if written != step.written {
			t.Errorf("step %d wrote %q, want %q", i, written, step.written)
		}
	}
}

func TestPanelsMasksAndTolerances(t *testing.T) {
	for name, o := range map[string]FrameOptions{
		"a masked panel":     {MaskPanels: []string{"net"}},
		"a masked rectangle": {MaskRects: []image.Rectangle{image.Rect(44, 4, 99, 8)}},
		"one panel":          {Panel: "map"},
		"a threshold":        {Threshold: 0.1},
		"max_pixels":         {MaxPixels: 1},
	} {
		t.Run(name, func(t *testing.T) {
			check, update := stores(t)
			expect(t, update, frame(60, 1), o, result.GoldenCreated)
			expect(t, check, frame(61, 1), o, result.GoldenMatched)
			expect(t, update, frame(61, 1), o, result.GoldenMatched)
			expect(t, check, frame(60, 9), o, result.GoldenDiffers, "2 pixels differ")
			if kept, want := strings.Contains(read(t, check.Dir+"/a/f.txt"), "rtt"), o.Threshold > 0 || o.MaxPixels > 0; kept != want {
				t.Errorf("the golden has the net panel's text: %v", kept)
			}
		})
	}
}

func TestAWrongCallWritesNothing(t *testing.T) {
	_, update := stores(t)
	for want, o := range map[string]FrameOptions{
		`no panel "nte" is on screen; the frame has: map, net`: {MaskPanels: []string{"nte"}},
		"covers nothing":      {MaskRects: []image.Rectangle{image.Rect(60, 0, 70, 9)}},
		"no pixel to compare": {Panel: "net", MaskPanels: []string{"net"}},
		"from 0 to 1":         {Threshold: 2},
		"cannot be negative":  {MaxPixels: -1},
	} {
		_, err := update.CheckFrame("f", frame(60, 1), o)
		wantError(t, err, want)
	}
	_, err := update.CheckFrame("f", frame(60, 1), FrameOptions{MaskPanels: []string{"net", "map"}})
	wantError(t, err, "no pixel to compare")
	for _, name := range []string{"", "../f", `a\b`, "a:b", "NUL", "com1.x", ".f", "f ", "a\nb", "\xff", strings.Repeat("f", 121)} {
		_, err := update.CheckTrace(name, sampleTrace)
		wantError(t, err, "name")
	}
	_, err = update.CheckTrace("f", nil)
	wantError(t, err, "no checkpoint")
	if _, err := os.Stat(update.Dir); err == nil {
		t.Error("a golden was written")
	}
}

func TestADamagedGoldenFailsUntilUpdated(t *testing.T) {
	check, update := stores(t)
	expect(t, update, frame(60, 1), exactly, result.GoldenCreated)
	must(t, os.Remove(check.Dir+"/a/f.txt"))
	expect(t, check, frame(60, 1), exactly, result.GoldenDiffers, "its text is missing")
	must(t, os.Truncate(check.Dir+"/a/f.png", 50))
	expect(t, check, frame(60, 1), exactly, result.GoldenDiffers, "f.png: the PNG is cut off")
	expect(t, update, frame(60, 1), exactly, result.GoldenUpdated)
	expect(t, check, frame(60, 1), exactly, result.GoldenMatched)
}

func TestUpdateSparesAGoldenOfANewerVersion(t *testing.T) {
	_, update := stores(t)
	must(t, os.MkdirAll(update.Dir+"/a", 0o755))
	must(t, os.WriteFile(update.Dir+"/a/f.hashes", []byte("# treadlab hashes v2\n"), 0o644))
	must(t, os.WriteFile(update.Dir+"/a/f.txt", []byte("# treadlab frame text v2\n"), 0o644))
	_, err := update.CheckTrace("f", sampleTrace)
	wantError(t, err, "version 2")
	_, err = update.CheckFrame("f", frame(60, 1), exactly)
	wantError(t, err, "version 2")
	if both := read(t, update.Dir+"/a/f.hashes") + read(t, update.Dir+"/a/f.txt"); strings.Count(both, " v2") != 2 {
		t.Error(both)
	}
}

func TestAKillLeavesEachGoldenOldOrNew(t *testing.T) {
	frames := []Frame{frame(60, 1), frame(210, 2)}
	traces := []Trace{make(Trace, 3000), make(Trace, 4000)}
	if dir := os.Getenv("GOLDEN_TEST_UPDATE"); dir != "" {
		for i := range 10_000 {
			s := Store{Dir: dir, Script: "a.lua", Update: true}
			_, _ = s.CheckFrame("f", frames[i%2], exactly)
			_, _ = s.CheckTrace("f", traces[i%2])
			fmt.Println("updated")
		}
		return
	}
	dir := t.TempDir()
	for round := range 20 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "GOLDEN_TEST_UPDATE="+dir)
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		if line, err := bufio.NewReader(out).ReadString('\n'); line != "updated\n" {
			t.Fatal(line, err)
		}
		time.Sleep(time.Duration(round) * 700 * time.Microsecond)
		must(t, child.Process.Kill())
		_ = child.Wait()
		_, _, err = imagediff.Open(dir + "/a/f.png")
		must(t, err)
		if trace, err := ReadTrace(dir + "/a/f.hashes"); err != nil || len(trace) != 3000 && len(trace) != 4000 {
			t.Fatalf("%d checkpoints, %v", len(trace), err)
		}
		if text := read(t, dir+"/a/f.txt"); !strings.HasSuffix(text, "loss 0%\n") {
			t.Fatalf("the text is %q", text)
		}
	}
}
