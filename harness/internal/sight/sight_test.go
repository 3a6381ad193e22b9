package sight

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// pageOf has letters of 10 x 10 pixels.
func pageOf(guessed bool, lines ...string) (p Page) {
	for i, text := range lines {
		p.Lines = append(p.Lines, Line{{text, image.Rect(0, 10*i, 10*len([]rune(text)), 10*i+10), guessed}})
	}
	return p
}

func TestASearchTakesWholeWordsAndPrefersAWholeLine(t *testing.T) {
	exact := pageOf(false, "Play online", "Replay", "> PLAY <", "Score: 10", "wind -1.5", "name", "ok", "team", "ok", "開始遊戲")
	guessed := pageOf(true, "Al Settings", "LoadGame", "Score 1 0", "Level 18")
	whole := Page{Lines: exact.Lines, WholeOnly: true}
	for _, c := range []struct {
		page        Page
		text, after string
		line, from  int // -1 for nowhere
	}{
		{exact, "Play", "", 2, 2}, {exact, "online", "", 0, 5}, {exact, " play\n online", "", 0, 0}, {exact, "lay", "", -1, 0}, {exact, "Playonline", "", -1, 0},
		{exact, "Score", "", 3, 0}, {exact, "Score: 1", "", -1, 0}, {exact, "Score: 1O", "", -1, 0},
		{exact, "-1.5", "", 4, 5}, {exact, "1.5", "", -1, 0}, {exact, "-1", "", -1, 0}, {exact, "5", "", -1, 0},
		{exact, "ok", "", 6, 0}, {exact, "ok", "team", 8, 0}, {exact, "ok", "absent", -1, 0}, {exact, "10", "Score", 3, 7}, {exact, "遊戲", "", 9, 2},
		{guessed, "AI Settings", "", 0, 0}, {guessed, "Load Game", "", 1, 0}, {guessed, "Score 10", "", -1, 0}, {guessed, "Level 10", "", -1, 0},
		{whole, "Replay", "", 1, 0}, {whole, "replay", "", -1, 0}, {whole, "online", "", -1, 0},
	} {
		box, found := c.page.Find(c.text, c.after)
		if found != (c.line >= 0) || found && box.Min != image.Pt(10*c.from, 10*c.line) {
			t.Errorf("%q after %q: found %v at %v, want line %d from letter %d", c.text, c.after, found, box, c.line, c.from)
		}
	}
}

func noise(width, height int) *image.RGBA {
	picture, dice := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for i := range picture.Pix {
		if picture.Pix[i] = byte(60 + dice.IntN(120)); i%4 == 3 {
			picture.Pix[i] = 255
		}
	}
	return picture
}

func fill(picture draw.Image, box image.Rectangle, c color.Color) {
	draw.Draw(picture, box, image.NewUniform(c), image.Point{}, draw.Src)
}

func TestAPatternIsFoundByItsOpaquePixels(t *testing.T) {
	frame, place := noise(90, 60), image.Rect(78, 50, 90, 60)
	cut := image.NewNRGBA(image.Rectangle{Max: place.Size()})
	draw.Draw(cut, cut.Rect, frame, place.Min, draw.Src)
	fill(cut, image.Rect(0, 0, 4, 10), color.NRGBA{R: 255, A: 254})
	pattern, err := NewPattern(cut)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(tolerance Tolerance, want bool) {
		t.Helper()
		if box, found := pattern.Find(frame, tolerance); found != want || found && box != place {
			t.Errorf("with %+v it is found at %v, want %v", tolerance, box, want)
		}
	}
	expect(Tolerance{}, true)
	expect(Tolerance{Threshold: 1}, true) // the closest, and not the first
	for i := range 3 {
		frame.Pix[frame.PixOffset(89, 59)+i] += 53 // 0.2, on the scale of goldens
	}
	expect(Tolerance{Threshold: 0.19}, false)
	expect(Tolerance{Threshold: 0.21}, true)
	expect(Tolerance{MaxPixels: 1}, true)
	if m, _ := pattern.Nearest(frame, Tolerance{}); m.Box != place || m.Off != 1 || m.Needs < 0.19 || m.Needs > 0.21 || pattern.Pixels() != 80 {
		t.Errorf("the nearest match is %+v, of %d pixels", m, pattern.Pixels())
	}
	if _, fits := pattern.Nearest(noise(11, 60), Tolerance{}); fits {
		t.Error("it fits a frame that is too narrow")
	}
	if _, err := NewPattern(image.NewNRGBA(cut.Rect)); err == nil {
		t.Error("a picture that is all transparent is taken")
	}
}

type button struct {
	text        string
	ink, ground color.RGBA
}

var buttons = []button{
	{"Host", color.RGBA{224, 224, 224, 255}, color.RGBA{60, 58, 68, 255}},
	{"Join game", color.RGBA{0, 0, 0, 255}, color.RGBA{250, 180, 50, 255}},
	{"Score: 120", color.RGBA{230, 20, 20, 255}, color.RGBA{30, 30, 30, 255}},
	{"7", color.RGBA{255, 255, 255, 255}, color.RGBA{40, 160, 200, 255}},
}

func buttonBox(i int) image.Rectangle { return image.Rect(100, 20+30*i, 200, 44+30*i) }

func menu(t testing.TB, picture *image.RGBA) *image.RGBA {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 14, DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range buttons {
		fill(picture, buttonBox(i), color.Black)
		fill(picture, buttonBox(i).Inset(1), b.ground)
		(&font.Drawer{Dst: picture, Src: image.NewUniform(b.ink), Face: face, Dot: fixed.P(110, buttonBox(i).Max.Y-7)}).DrawString(b.text)
	}
	return picture
}

func TestTesseractReadsButtonsOverABusyScene(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil {
		t.Skip("needs tesseract")
	}
	picture := menu(t, noise(320, 200)).SubImage(image.Rect(50, 10, 320, 200)).(*image.RGBA)
	lines, err := Read(t.Context(), picture)
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range buttons {
		if box, found := (Page{Lines: lines}).Find(b.text, ""); !found || !box.In(buttonBox(i)) {
			t.Errorf("%q is at %v among %q", b.text, box, Strings(lines))
		}
	}
	// Tesseract cannot run once the context has ended, so this must be from memory.
	ended, end := context.WithCancel(t.Context())
	end()
	if again, err := Read(ended, picture); err != nil || !slices.Equal(Strings(again), Strings(lines)) {
		t.Errorf("a second reading gives %q, %v", Strings(again), err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Read(t.Context(), picture); !errors.Is(err, ErrNoTesseract) {
		t.Errorf("with no Tesseract the error is %v", err)
	}
}

func BenchmarkStrips(b *testing.B) {
	picture := menu(b, noise(800, 600))
	for b.Loop() {
		stripsOf(picture)
	}
}
