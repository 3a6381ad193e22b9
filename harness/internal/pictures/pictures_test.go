package pictures

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"testing"
)

// stripes has columns that are black and white in turn.
func stripes(w, h int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		img.Set(i%w, i/w, color.Gray{uint8(i % w % 2 * 255)})
	}
	return img
}

func TestFineDetailBecomesItsMeanAndNotNoise(t *testing.T) {
	small := image.NewRGBA(image.Rect(0, 0, 13, 13))
	new(Resizer).Draw(small, small.Rect, stripes(100, 100))
	for x := range 13 {
		if got := small.RGBAAt(x, 6); got != (color.RGBA{127, 127, 127, 255}) {
			t.Errorf("column %d is %v", x, got)
		}
	}
}

func TestAJPEGIsHalvedUntilItFits(t *testing.T) {
	data, err := new(Resizer).JPEG(stripes(400, 100), 150)
	got, readErr := jpeg.DecodeConfig(bytes.NewReader(data))
	if err := errors.Join(err, readErr); err != nil || got.Width != 100 || got.Height != 25 {
		t.Errorf("it is %d by %d: %v", got.Width, got.Height, err)
	}
}

func TestAFilmKeepsOnlyWhatChanged(t *testing.T) {
	var film Film
	img, red := stripes(40, 30), color.RGBA{255, 0, 0, 255}
	film.Add(img)
	draw.Draw(img, image.Rect(5, 5, 10, 10), image.NewUniform(red), image.Point{}, draw.Src)
	film.Add(img)
	data, err := film.GIF()
	got, readErr := gif.DecodeAll(bytes.NewReader(data))
	if err := errors.Join(err, readErr); err != nil || len(got.Image) != 2 {
		t.Fatal("want two frames: ", err)
	}
	if first, second := got.Image[0], got.Image[1]; first.At(21, 20) != img.At(21, 20) || second.At(7, 7) != red || second.At(21, 20) != (color.RGBA{}) {
		t.Errorf("a stripe is %v and then %v, and the change is %v", first.At(21, 20), second.At(21, 20), second.At(7, 7))
	}
}
