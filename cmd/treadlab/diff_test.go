package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// expectCommand runs treadlab with the words of line, and returns what it printed.
func expectCommand(t *testing.T, line string, want exitCode, says ...string) string {
	t.Helper()
	var out strings.Builder
	code := execute(t.Context(), strings.Fields("treadlab "+line), &out, &out)
	if code != want || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(filepath.ToSlash(out.String()), part) }) {
		t.Errorf("%s: exit %d, want %d and %q:\n%s", line, code, want, says, &out)
	}
	return out.String()
}

// enterFolderOf makes a new working folder that holds the files.
func enterFolderOf(t testing.TB, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, data := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(data), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// tiledPNG is speckled tiles, which compress about as a frame does, under a red box.
func tiledPNG(t testing.TB, w, h int, box image.Rectangle) string {
	img, random := image.NewRGBA(image.Rect(0, 0, w, h)), rand.New(rand.NewPCG(1, 2))
	for y := range h {
		for x := range w {
			shade := uint8(x/24*(y/24)%5*8 + random.IntN(12)/10*random.IntN(20))
			img.SetRGBA(x, y, color.RGBA{40 + shade, 90 + shade, 50, 255})
		}
	}
	draw.Draw(img, box, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	var out bytes.Buffer
	if err := png.Encode(&out, img); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDiff(t *testing.T) {
	plain, boxed := tiledPNG(t, 40, 30, image.Rectangle{}), tiledPNG(t, 40, 30, image.Rect(5, 6, 9, 9))
	const trace, text = "# treadlab hashes v1\n30 00000000000000aa tanks=00000000000000b", "# treadlab frame text v1\n[net]\n  rtt "
	enterFolderOf(t, map[string]string{
		"a/s/f.png": plain, "a/s/f.txt": text + "60 ms", "a/t.hashes": trace + "1", "a/same.PNG": plain, "a/gone.png": plain,
		"b/s/f.png": boxed, "b/s/f.txt": text + "210 ms", "b/t.hashes": trace + "2", "b/same.PNG": plain,
		"wide.png": tiledPNG(t, 41, 30, image.Rectangle{}), "cut/same.PNG": plain[:90], "unnamed": plain,
		"lfs.png": "version https://git-lfs.github.com/spec/v1\n", "upper.hashes": strings.ToUpper(trace) + "1\r\n",
	})
	expectCommand(t, "diff a/s/f.png unnamed", exitOK, "the same")
	expectCommand(t, "diff a/s/f.png b/s/f.png --out d.png", exitFailed, "12 pixels differ (1.00%)", `net: "rtt 60 ms" became "rtt 210 ms"`, "4 x 3 at 5, 6")
	expectCommand(t, "diff d.png a/s/f.png", exitFailed, "1200 pixels differ")
	expectCommand(t, "diff --max-pixels 12 a/s/f.png b/s/f.png", exitOK, "and 12 may")
	expectCommand(t, "diff a/s/f.png b/s/f.png --threshold 0.9", exitOK, "the threshold let 12 more pass")
	expectCommand(t, "diff a/s/f.png wide.png --threshold 1 --max-pixels 9999", exitFailed, "40 x 30 became 41 x 30")
	expectCommand(t, "diff a/t.hashes b/t.hashes", exitFailed, "tick 30 (1 of 1), in tanks")
	expectCommand(t, "diff a/t.hashes upper.hashes", exitOK, "1 checkpoint")
	expectCommand(t, "diff a a", exitOK, "4 the same")
	expectCommand(t, "diff a b --out drawn", exitFailed, "a/gone.png: only in a", "b/s/f.png: 12 pixels", "4 files: 1 the same, 3 different")
	expectCommand(t, "diff drawn/s/f.png d.png", exitOK)
	for line, says := range map[string]string{
		"a cut": "cut/same.PNG: the PNG is cut off", "lfs.png d.png": "lfs.png: a Git LFS pointer", "d.png none.png": "none.png: ",
		"d.png": "needs two files", "a d.png": "a is a folder", "d.png a/t.hashes": "different kinds",
		"d.png wide.png --threshold 2": "from 0 to 1", "d.png wide.png --out ./d.png": "would replace d.png",
		"a/t.hashes b/t.hashes --out x.png": "are for pictures",
	} {
		expectCommand(t, "diff "+line, exitCannot, says)
	}
	for other, want := range map[string]struct {
		code exitCode
		json string
	}{"b/s/f.png": {exitFailed, `12 [{"x":5,"y":6,"w":4,"h":3,"pixels":12}]`}, "unnamed": {exitOK, "0 []"}} {
		var got struct{ Pixels, Regions json.RawMessage }
		err := json.Unmarshal([]byte(expectCommand(t, "diff --json a/s/f.png "+other, want.code)), &got)
		if err != nil || string(got.Pixels)+" "+strings.Join(strings.Fields(string(got.Regions)), "") != want.json {
			t.Errorf("%s: %s, %v", other, got, err)
		}
	}
}

// BenchmarkDiffBesideOdiff runs the two programs in turn, and gives their median
// times. ODIFF names the command that npm installs, or the binary that it launches.
func BenchmarkDiffBesideOdiff(b *testing.B) {
	odiff, err := exec.LookPath(cmp.Or(os.Getenv("ODIFF"), "odiff"))
	if err != nil {
		b.Skip("odiff is neither on PATH nor named by ODIFF")
	}
	treadlab := filepath.Join(b.TempDir(), "treadlab.exe")
	build := exec.Command("go", "build", "-o", treadlab, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	enterFolderOf(b, map[string]string{"a.png": tiledPNG(b, 1200, 740, image.Rectangle{}), "b.png": tiledPNG(b, 1200, 740, image.Rect(100, 100, 160, 130))})
	b.Run("count", func(b *testing.B) {
		timeBeside(b, []string{treadlab, "diff", "a.png", "b.png"}, []string{odiff, "a.png", "b.png"})
	})
	b.Run("draw", func(b *testing.B) {
		timeBeside(b, []string{treadlab, "diff", "a.png", "b.png", "--out", "ours.png"}, []string{odiff, "a.png", "b.png", "theirs.png"})
	})
}

func timeBeside(b *testing.B, ours, theirs []string) {
	var millis [3][]float64
	for b.Loop() {
		for i, args := range [][]string{ours, theirs, {ours[0], "--version"}} {
			began := time.Now()
			if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); i < 2 && !bytes.Contains(out, []byte("1800")) {
				b.Fatalf("%q did not count 1800 pixels: %v\n%s", args, err, out)
			}
			millis[i] = append(millis[i], time.Since(began).Seconds()*1000)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(millis[i]))[b.N/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "treadlab-ms")
	b.ReportMetric(median(2), "of-which-start-ms")
	b.ReportMetric(median(1), "odiff-ms")
	b.ReportMetric(median(0)/median(1), "x-odiff")
}
