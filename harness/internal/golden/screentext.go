package golden

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

// A program's frame has no panels, and passes or fails by its pixels alone. Its text only explains a failure.

// textMark starts a comment in NAME.txt that has a line of such a frame's text.
const textMark = "# text: "

// mostScreenLines keeps NAME.txt within its limits.
const mostScreenLines, mostLineBytes = 500, 1000

// screenLines gives the frame's own text, within the crop and outside the masks.
func screenLines(lines []sight.Line, crop image.Rectangle, masks []image.Rectangle) (texts []string) {
	for _, l := range sight.Within(lines, crop) {
		l = slices.DeleteFunc(l, func(w sight.Word) bool { return slices.ContainsFunc(masks, w.Box.Overlaps) })
		if len(l) > 0 && len(texts) < mostScreenLines {
			texts = append(texts, strings.TrimSpace(result.Clip(result.OneLine(l.String()), mostLineBytes)))
		}
	}
	return texts
}

// comments are what follows the panels in NAME.txt.
func (v *view) comments() (text []byte) {
	if v.renderer() != "" {
		text = fmt.Appendln(text, rendererMark+v.renderer())
	}
	for _, line := range v.screenText {
		text = fmt.Appendln(text, textMark+line)
	}
	return text
}

// screenChange says which text differs from that of the golden at path. Unless both know their text, Tesseract reads the two pictures.
func (c *FrameCheck) screenChange(path string, want *imagediff.Picture, v *view) []result.PanelChange {
	name, was, now := "text", commentsOf(path, textMark), v.screenText
	if was == nil || now == nil {
		if v.reading == nil {
			return nil
		}
		var wasErr, nowErr error
		was, wasErr = c.changedLines(v.reading, want)
		if now, nowErr = c.changedLines(v.reading, v.picture); wasErr != nil || nowErr != nil {
			return nil // the pixels still fail it
		}
		name = "text, as Tesseract reads it"
	}
	if changes := lineChanges(was, now); len(changes) > 0 {
		return []result.PanelChange{{Name: name, Text: changes}}
	}
	return nil
}

// changedLines reads those of a picture's lines in which a pixel differs.
func (c *FrameCheck) changedLines(ctx context.Context, p *imagediff.Picture) ([]string, error) {
	lines, err := sight.Read(ctx, &image.RGBA{Pix: p.Pix, Stride: p.Stride, Rect: p.Rect})
	// The other picture's line may be longer.
	return sight.Strings(slices.DeleteFunc(lines, func(l sight.Line) bool {
		box := l.Box()
		box.Min.X, box.Max.X = box.Min.X-box.Dy(), box.Max.X+box.Dy()
		return c.Pixels.Within(box) == 0
	})), err
}
