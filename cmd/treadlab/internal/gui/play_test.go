package gui

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
)

func TestEachScreenshotHasAFileAndThePixelsOfItsMoment(t *testing.T) {
	s := screenshots{dir: t.TempDir(), log: slog.New(slog.DiscardHandler)}
	frame, shades := image.NewRGBA(image.Rect(0, 0, 4, 4)), []color.RGBA{{1, 0, 0, 255}, {2, 0, 0, 255}}
	for _, shade := range shades {
		frame.SetRGBA(3, 3, shade)
		s.save(frame)
	}
	clear(frame.Pix)
	s.writing.Wait()
	paths, err := filepath.Glob(filepath.Join(s.dir, "*.png"))
	if err != nil || len(paths) != len(shades) {
		t.Fatalf("it wrote %q: %v", paths, err)
	}
	for i, path := range paths {
		data, err := os.ReadFile(path)
		img, decodeErr := png.Decode(bytes.NewReader(data))
		if err := errors.Join(err, decodeErr); err != nil || color.RGBAModel.Convert(img.At(3, 3)) != shades[i] {
			t.Errorf("%s lacks its pixel: %v", path, err)
		}
	}
}
