package record

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func options(t *testing.T) Options {
	return Options{Name: "A test!", Seed: golden.Seed, ReportDir: t.TempDir(), Goldens: golden.Store{Dir: t.TempDir(), Script: "a.lua"}}
}

func dot(x int) golden.Frame {
	img := image.NewRGBA(image.Rect(0, 0, 8, 8))
	img.Set(x, 0, color.White)
	return golden.Frame{Image: img}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

// finish also checks that the files on disk are exactly those that the result lists.
func finish(t *testing.T, r *Recorder, status result.Status) (got result.Test, names []string) {
	t.Helper()
	got.Status = status
	wantError(t, r.Finish(&got), "")
	var listed []string
	for _, a := range got.Artifacts {
		listed, names = append(listed, a.Path), append(names, a.Name)
	}
	slices.Sort(listed)
	if onDisk, _ := fs.Glob(os.DirFS(r.options.ReportDir), "*/*/*"); !slices.Equal(onDisk, listed) {
		t.Errorf("on disk: %q; listed: %q", onDisk, listed)
	}
	return got, names
}

func TestAFailedFrameKeepsThreePictures(t *testing.T) {
	o := options(t)
	o.Goldens.Update = true
	first := New(o)
	wantError(t, first.ExpectFrame("f", dot(0), golden.FrameOptions{}), "")
	wantError(t, first.ExpectFrame("f", dot(5), golden.FrameOptions{}), "has used that name before")
	o.Goldens.Update = false
	r := New(o)
	wantError(t, r.ExpectFrame("f", dot(1), golden.FrameOptions{}), "2 pixels differ")
	wantError(t, r.ExpectHashes("h", []golden.Checkpoint{{Tick: 1}}), "is missing")
	got, names := finish(t, r, result.Failed)
	if want := []string{"f-actual.png", "f-actual.txt", "f-expected.png", "f-diff.png", "h-actual.hashes"}; !slices.Equal(names, want) {
		t.Fatal(names)
	}
	d := got.FrameDiffs[0]
	for path, x := range map[string]int{d.Expected: 0, d.Actual: 1} {
		if p, _, err := imagediff.Open(filepath.Join(o.ReportDir, path)); err != nil || p.NRGBAAt(x, 0).R != 255 {
			t.Errorf("%s is not the frame with a dot at %d: %v", path, x, err)
		}
	}
	if d.Pixels != 2 || !slices.Equal(d.Regions, []result.Region{{W: 2, H: 1, Pixels: 2}}) {
		t.Errorf("%+v", d)
	}
}

func TestAnotherSeedSkipsGoldensButChecksTheCall(t *testing.T) {
	o := options(t)
	o.Seed, o.Goldens.Update = 2, true
	r := New(o)
	wantError(t, r.ExpectFrame("f", dot(0), golden.FrameOptions{}), "")
	wantError(t, r.ExpectFrame("f", dot(0), golden.FrameOptions{Panel: "nte"}), "no panel")
	wantError(t, r.ExpectHashes("a/b", nil), "cannot name a golden")
	got, _ := finish(t, r, result.Passed)
	if written, _ := os.ReadDir(o.Goldens.Dir); len(written) > 0 || got.Goldens[0].State != result.GoldenSkipped {
		t.Error(written, got.Goldens)
	}
}

func TestCapturesAreCopiesWithPortableNames(t *testing.T) {
	r, f := New(options(t)), dot(0)
	for _, name := range []string{"a", "A", "../../b", "con", "c\x00\xff:d", "танк"} {
		wantError(t, r.Capture(name, f), "")
	}
	clear(f.Image.Pix)
	got, names := finish(t, r, result.Passed)
	if want := []string{"a.png", "A-2.png", "____b.png", "_con.png", "c_d.png", "танк.png"}; !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
	if p, _, err := imagediff.Open(filepath.Join(r.options.ReportDir, got.Story[0].Path)); err != nil || p.Pix[0] != 255 {
		t.Error("the capture followed its frame: ", err)
	}
}

func TestOnlyAFailingSeedOfASweepKeepsAnything(t *testing.T) {
	for status, want := range map[result.Status]int{result.Passed: 0, result.Failed: 3} {
		o, built := options(t), false
		o.Sweep = true
		r := New(o)
		r.Note("note")
		r.Attach("too large to hold.pcap", "pcap", make([]byte, maxHeldBytes+1))
		r.files.add("match.replay", "replay", 0, func() ([]byte, error) { built = true; return nil, nil })
		r.SetLogs([]result.LogLine{{Text: "line"}})
		wantError(t, r.Metric("m", result.Metric{Value: 1}), "")
		got, names := finish(t, r, status)
		if kept := want > 0; len(names) != want || built != kept || (got.Story != nil) != kept || len(got.Metrics) != 1 {
			t.Errorf("%s: built %v, kept %q and %+v", status, built, names, got)
		}
	}
}

func TestMetricBounds(t *testing.T) {
	for want, m := range map[string]result.Metric{
		"":                              {Value: 5, Min: new(5.0), Max: new(5.0)},
		"is 4 ms, below its min of 5 m": {Value: 4, Unit: "ms", Min: new(5.0)},
		"is 6, above its max of 5":      {Value: 6, Max: new(5.0)},
		"not NaN":                       {Value: math.NaN()},
		"not +Inf":                      {Max: new(math.Inf(1))},
		"min of 2 above its max":        {Min: new(2.0), Max: new(1.0)},
	} {
		wantError(t, New(options(t)).Metric("m", m), want)
	}
}

func TestALongRunIsBoundedAndKeepsWhatMatters(t *testing.T) {
	const n = 20_000
	r := New(options(t))
	var points []result.Point
	var logs []result.LogLine
	var findings []result.Finding
	var marks []result.Mark
	for i := range n {
		r.Print("a line of output")
		r.Note("a note")
		points = append(points, result.Point{float64(i), 60})
		logs = append(logs, result.LogLine{At: result.Seconds(n - i), Text: fmt.Sprint("line ", n-i)})
		findings = append(findings, result.Finding{Kind: "desync", Allowed: i < n-1})
		marks = append(marks, result.Mark{Kind: result.InputMark, At: result.Seconds(i)})
	}
	points[7777][1], points[9][1], marks[n/2].Kind = 900, math.NaN(), "death"
	r.SetSeries([]result.Series{{Points: points}})
	r.SetLogs(logs)
	r.SetFindings(findings)
	r.SetLanes([]result.Lane{{Marks: marks}})
	got, _ := finish(t, r, result.Failed)
	data, err := json.Marshal(got)
	const gaps = 26 // room for one after the start, and one at each of 25 findings
	lines := len(slices.DeleteFunc(got.Logs, func(l result.LogLine) bool { return l.Gap > 0 }))
	if err != nil || len(data) > 400<<10 || lines != maxFailedLogs-gaps || got.Omitted["logs"] != n-lines {
		t.Errorf("%d bytes, omitting %v: %v", len(data), got.Omitted, err)
	}
	for _, kept := range []string{"[7777,900]", `"death"`, `"line 1"`, `"line 20000"`, `"message":""}`} {
		if !strings.Contains(string(data), kept) {
			t.Errorf("%s was cut", kept)
		}
	}
}

func TestAnArtifactThatCannotBeWrittenIsAnError(t *testing.T) {
	o := options(t)
	wantError(t, os.WriteFile(filepath.Join(o.ReportDir, result.ArtifactsDir), nil, 0o644), "")
	r := New(o)
	r.Attach("a.pcap", "pcap", nil)
	wantError(t, r.Finish(&result.Test{}), "cannot keep a.pcap")
}
