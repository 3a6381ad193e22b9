package imagediff

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func outsideData(t *testing.T, name string) string {
	dir := filepath.Join("../../../../shared/data", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the %s pictures are not here", name)
	}
	return dir
}

func mustOpen(t *testing.T, path string) *Picture {
	t.Helper()
	p, _, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var (
	white = color.NRGBA{255, 255, 255, 255}
	black = color.NRGBA{A: 255}
)

// flat is a picture in one colour, with black boxes on it.
func flat(w, h int, c color.NRGBA, boxes ...image.Rectangle) *Picture {
	img := &image.NRGBA{Pix: bytes.Repeat([]byte{c.R, c.G, c.B, c.A}, w*h), Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}
	for _, box := range boxes {
		draw.Draw(img, box, image.NewUniform(black), image.Point{}, draw.Src)
	}
	return From(img)
}

func encode(t testing.TB, img image.Image) []byte {
	var out bytes.Buffer
	if err := png.Encode(&out, img); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestCountsAgreeWithPixelmatch(t *testing.T) {
	dir := outsideData(t, "pixelmatch")
	for i, want := range [][2]int{{12933, 106}, {31695, 9730}, {583, 178}, {69117, 6889}, {256, 0}, {4900, 51}, {7575, 2448}} {
		a, b := mustOpen(t, fmt.Sprintf("%s/%da.png", dir, i+1)), mustOpen(t, fmt.Sprintf("%s/%db.png", dir, i+1))
		exact, loose := Compare(a, b, Options{}), Compare(a, b, Options{Threshold: 0.1})
		t.Logf("pair %d: %d exact, %d at 0.1", i+1, exact.Pixels, loose.Pixels)
		if exact.Pixels != want[0] || math.Abs(float64(loose.Pixels-want[1])) > 0.02*float64(want[1]) {
			t.Errorf("pair %d: want %v", i+1, want)
		}
		inRegions := 0
		for _, r := range exact.Regions() {
			inRegions += r.Pixels
		}
		if inRegions != exact.Pixels || loose.Pixels+loose.Tolerated != exact.Pixels {
			t.Errorf("pair %d: %d pixels in regions, %d tolerated", i+1, inRegions, loose.Tolerated)
		}
	}
}

func TestPngSuiteOpensAndItsPairsMatch(t *testing.T) {
	dir := outsideData(t, "pngsuite")
	paths, _ := filepath.Glob(dir + "/*.png")
	pairs := 0
	for _, path := range paths {
		p, name := mustOpen(t, path), filepath.Base(path)
		if twin := filepath.Join(dir, name[:3]+"n"+name[4:]); name[3] == 'i' && slices.Contains(paths, twin) {
			pairs++
			if r := Compare(p, mustOpen(t, twin), Options{}); r.Differs {
				t.Errorf("%s: %s", name, r)
			}
		}
	}
	if len(paths) != 92 || pairs != 33 {
		t.Errorf("%d files and %d pairs, want 92 and 33", len(paths), pairs)
	}
}

func TestWhatDiffers(t *testing.T) {
	loosest, dot := Options{Threshold: 1}, image.Rect(1, 1, 3, 2)
	deep := func(v uint16) *Picture {
		img := image.NewGray16(image.Rect(0, 0, 1, 1))
		img.SetGray16(0, 0, color.Gray16{Y: v})
		return From(img)
	}
	for name, c := range map[string]struct {
		a, b    *Picture
		o       Options
		pixels  int
		differs bool
	}{
		"sizes, at any tolerance":     {flat(4, 4, white), flat(5, 3, white), Options{Threshold: 1, MaxPixels: 99}, 7, true},
		"a hole and white paint":      {flat(2, 2, color.NRGBA{255, 255, 255, 0}), flat(2, 2, white), loosest, 4, true},
		"two holes":                   {flat(2, 2, color.NRGBA{R: 9}), flat(2, 2, color.NRGBA{}), Options{}, 0, false},
		"one step of colour":          {flat(2, 2, black), flat(2, 2, color.NRGBA{B: 1, A: 255}), Options{}, 4, true},
		"one step, with a threshold":  {flat(2, 2, black), flat(2, 2, color.NRGBA{B: 1, A: 255}), Options{Threshold: 0.1}, 0, false},
		"one step of 16 bits":         {deep(0), deep(1), Options{}, 1, true},
		"16 bits against the same 8":  {deep(0xffff), flat(1, 1, white), Options{}, 0, false},
		"as many pixels as allowed":   {flat(4, 4, white), flat(4, 4, white, dot), Options{MaxPixels: 2}, 2, false},
		"one more pixel than allowed": {flat(4, 4, white), flat(4, 4, white, dot), Options{MaxPixels: 1}, 2, true},
		"half of it ignored":          {flat(4, 4, white), flat(4, 4, white, dot), Options{Ignore: []image.Rectangle{image.Rect(0, 0, 2, 4)}}, 1, true},
	} {
		if r := Compare(c.a, c.b, c.o); r.Pixels != c.pixels || r.Differs != c.differs {
			t.Errorf("%s: %d pixels, differs %v", name, r.Pixels, r.Differs)
		}
	}
}

func TestRegionsAndTheDrawing(t *testing.T) {
	b := flat(100, 51, white, image.Rect(2, 2, 4, 4), image.Rect(8, 2, 10, 4), image.Rect(70, 30, 75, 35))
	b.SetNRGBA(50, 5, color.NRGBA{254, 255, 255, 255})
	r := Compare(flat(100, 50, white), b, Options{Threshold: 0.1})
	want := []result.Region{{Y: 50, W: 100, H: 1, Pixels: 100}, {X: 70, Y: 30, W: 5, H: 5, Pixels: 25}, {X: 2, Y: 2, W: 8, H: 2, Pixels: 8}}
	if got := r.Regions(); !slices.Equal(got, want) {
		t.Errorf("regions %v, want %v", got, want)
	}
	data, err := r.PNG()
	if err != nil {
		t.Fatal(err)
	}
	drawing, err := decode(data)
	if err != nil {
		t.Fatal(err)
	}
	red, yellow := color.NRGBA{R: 255, A: 255}, color.NRGBA{R: 255, G: 200, A: 255}
	for at, want := range map[image.Point]color.NRGBA{{0, 0}: white, {71, 31}: red, {9, 50}: red, {50, 5}: yellow} {
		if got := drawing.NRGBAAt(at.X, at.Y); got != want {
			t.Errorf("%v is %v, want %v", at, got, want)
		}
	}
}

func TestABadFileIsNamedWithItsCause(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 30, 20))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	good := encode(t, noise)
	huge, flipped := slices.Clone(good), slices.Clone(good)
	binary.BigEndian.PutUint64(huge[16:], 100_000<<32|100_000)
	flipped[len(good)/2] ^= 1
	path := filepath.Join(t.TempDir(), "bad.png")
	check := func(data []byte, cause string) {
		t.Helper()
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Open(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%d bytes: got %v, want %q", len(data), err, cause)
		}
	}
	for _, n := range []int{1, 8, 20, 33, 45, len(good) / 2, len(good) - 14, len(good) - 12, len(good) - 1} {
		check(good[:n], "cut off")
	}
	check(nil, "empty")
	check([]byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"), "Git LFS pointer")
	check([]byte("GIF89a"), "not a PNG")
	check(huge, "100000 x 100000 pixels, and the limit is 50 million")
	check(flipped, "damaged")
	check(bytes.ReplaceAll(good, []byte("\r\n"), []byte("\n")), "line endings")
	check(bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n")), "line endings")
}
