package golden

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// FrameCheck is a frame held against its golden.
type FrameCheck struct {
	Use result.GoldenUse
	// Actual is what was compared. It shares no pixels with the frame.
	Actual *imagediff.Picture
	Corner result.Corner
	// ActualPNG is set when Actual needs no encoding: the golden is equal to it.
	ActualPNG []byte
	// ActualText is its NAME.txt, unless it matched.
	ActualText []byte
	// ExpectedPNG and Pixels are set when the golden could be read.
	ExpectedPNG []byte
	Pixels      *imagediff.Result
	Panels      []result.PanelChange
}

// CheckFrame holds a frame against its golden. The check is nil when nothing
// could be compared.
func (s Store) CheckFrame(name string, f Frame, o FrameOptions) (*FrameCheck, error) {
	path, err := s.locate(name, FrameExt)
	if err != nil {
		return nil, err
	}
	v, err := f.view(o)
	if err != nil {
		return nil, err
	}
	if _, err := readFrameText(TextPath(path)); errors.Is(err, errNewer) {
		return nil, err
	}
	if s.Update {
		v.reading = nil // nothing fails
	}
	c := &FrameCheck{Actual: v.picture, Corner: result.Corner{Left: v.corner.X, Top: v.corner.Y}}
	m := c.compare(s.source(path), v)
	if m != nil {
		c.ActualText = append(v.text.file(), v.comments()...)
	}
	c.Use, err = s.settle(fmt.Sprintf("the frame %q", name), path, m, func() error { return c.write(path, s.staged(path), v) })
	if m == nil && c.Pixels.Pixels+c.Pixels.Tolerated > 0 {
		c.Use.Note = result.Count(c.Pixels.Pixels+c.Pixels.Tolerated, "pixel") + " changed within the tolerance"
	}
	return c, err
}

// TextPath is where the text of the frame at path lies.
func TextPath(path string) string { return strings.TrimSuffix(path, FrameExt) + textExt }

func (c *FrameCheck) compare(path string, v *view) *mismatch {
	want, data, err := imagediff.Open(path)
	if err != nil {
		return unreadable(err)
	}
	c.ExpectedPNG, c.Pixels = data, imagediff.Compare(want, v.picture, v.options)
	identical := c.Pixels.Pixels+c.Pixels.Tolerated == 0
	if identical && (len(v.options.Ignore) == 0 || !imagediff.Compare(want, v.picture, imagediff.Options{}).Differs) {
		c.ActualPNG = data
	}
	text, textErr := readFrameText(TextPath(path))
	if textErr == nil {
		text = slices.DeleteFunc(text, func(p panelText) bool { return slices.Contains(v.masked, p.name) })
		c.Panels = textChanges(text, v.text)
	}
	switch {
	case c.Pixels.Differs:
		explained := c.findMoves(want, text, v)
		m := c.pixelMismatch(v, rendererOf(path))
		m.change = c.change(want, v, explained)
		text := c.screenChange(path, want, v)
		c.Panels, m.what = append(c.Panels, text...), strings.Join(append([]string{m.what}, Describe(text)...), "\n  ")
		return m
	case errors.Is(textErr, fs.ErrNotExist):
		return &mismatch{result.GoldenDiffers, "its text is missing: " + TextPath(path), "the golden's text is missing"}
	case textErr != nil:
		return unreadable(textErr)
	case identical && len(c.Panels) > 0: // a tolerance that lets the pixels pass covers the text that they spell
		return &mismatch{result.GoldenDiffers, strings.Join(append([]string{"the pixels are the same, but not the text"}, Describe(c.Panels)...), "\n  "), c.change(want, v, nil)}
	}
	return nil
}

// panel gives that panel's change, which it adds if need be.
func (c *FrameCheck) panel(name string) *result.PanelChange {
	i := slices.IndexFunc(c.Panels, func(p result.PanelChange) bool { return p.Name == name })
	if i < 0 {
		i, c.Panels = len(c.Panels), append(c.Panels, result.PanelChange{Name: name})
	}
	return &c.Panels[i]
}

func (c *FrameCheck) pixelMismatch(v *view, renderer string) *mismatch {
	for _, p := range v.panels {
		if n := c.Pixels.Within(p.Rect); n > 0 {
			c.panel(p.Name).Pixels += n
		}
	}
	var names []string
	outside := c.Pixels.Pixels
	for _, p := range c.Panels {
		names, outside = append(names, p.Name), outside-p.Pixels
	}
	what := c.Pixels.String()
	if len(names) > 0 {
		what += ", in " + result.OneLine(strings.Join(names, ", "))
		if outside > 0 {
			what += " and outside the panels"
		}
	}
	if v.options.MaxPixels > 0 {
		what += fmt.Sprintf("; max_pixels is %d", v.options.MaxPixels)
	}
	if renderer != "" && v.renderer() != "" && renderer != v.renderer() {
		what += fmt.Sprintf("\n  The golden was drawn by %s, and this frame by %s. Renderers round differently, which a threshold may cover", renderer, v.renderer())
	}
	return &mismatch{state: result.GoldenDiffers, what: strings.Join(append([]string{what}, Describe(c.Panels)...), "\n  ")}
}

// rendererMark starts a comment in a frame's text.
const rendererMark = "# renderer: "

// rendererOf gives the renderer of the golden at path, if it has one.
func rendererOf(path string) string { return cmp.Or(commentsOf(path, rendererMark)...) }

// commentsOf gives what follows each such mark in the text of the golden at path.
func commentsOf(path, mark string) (texts []string) {
	data, _ := wholefile.Read(TextPath(path), textFormat.maxBytes) // readFrameText tells of an error
	lines, err := textFormat.lines(path, data)
	if err != nil {
		return nil
	}
	for _, line := range lines {
		if text, ok := strings.CutPrefix(line, mark); ok {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

// write puts at to what should replace the golden at path. Whichever of its two files is already right keeps its bytes.
func (c *FrameCheck) write(path, to string, v *view) (err error) {
	text := c.ActualText
	if old, oldErr := readFrameText(TextPath(path)); oldErr == nil && len(textChanges(old, v.text)) == 0 && rendererOf(path) == v.renderer() && slices.Equal(commentsOf(path, textMark), v.screenText) {
		text, err = wholefile.Read(TextPath(path), textFormat.maxBytes)
	}
	if err == nil && c.ActualPNG == nil {
		c.ActualPNG, err = c.Actual.PNG()
	}
	if err == nil {
		err = wholefile.WriteIfChanged(TextPath(to), text)
	}
	if err != nil {
		return err
	}
	return wholefile.WriteIfChanged(to, c.ActualPNG)
}
