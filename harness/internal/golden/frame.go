package golden

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

// Frame is a picture, and the panels drawn on it.
type Frame struct {
	Image  *image.RGBA
	Panels []Panel
	// Labels, if the game lists them, let a failure tell text that moved from text that changed.
	Labels []Label
	// Renderer, if set, names the OpenGL that drew it. It may be slow.
	Renderer func() string
	// Text is that of a frame with no panels, if its screen knows it.
	Text []sight.Line
	// Reading, if set, lets a failure have Tesseract read the pictures until it ends.
	Reading context.Context
}

// Panel is a named part of a frame. Text holds its lines, with newlines between.
type Panel struct {
	Name string
	Rect image.Rectangle
	Text string
}

// Label is a piece of a panel's text, and where its ink is.
type Label struct {
	Panel string
	Rect  image.Rectangle
	Text  string
}

// FrameOptions choose what is compared, and how closely. The zero value is the
// whole frame, exactly.
type FrameOptions struct {
	// Panel narrows the comparison to one panel.
	Panel string
	// Region, if set, narrows it to that part.
	Region *image.Rectangle
	// MaskPanels and MaskRects are left out, with the text of every panel that
	// they name or touch. Rectangles are in the whole frame's coordinates.
	MaskPanels []string
	MaskRects  []image.Rectangle
	Threshold  float64
	MaxPixels  int
}

// view is the part of a frame that is compared, with its origin at 0, 0.
type view struct {
	picture    *imagediff.Picture
	corner     image.Point // in the frame
	panels     []Panel
	labels     []Label
	text       frameText
	renderer   func() string
	screenText []string
	reading    context.Context
	masked     []string // the panels whose text is left out
	options    imagediff.Options
}

func (f Frame) renderer() string {
	if f.Renderer == nil {
		return ""
	}
	return result.OneLine(f.Renderer())
}

func (f Frame) panel(name string) (Panel, error) {
	var names []string
	for _, p := range f.Panels {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return Panel{}, fmt.Errorf("no panel %q is on screen; the frame has: %s", name, strings.Join(names, ", "))
}

// Validate reports what CheckFrame would refuse about the options.
func (f Frame) Validate(o FrameOptions) error {
	_, _, err := f.areas(o)
	return err
}

// areas resolves the options to the area compared and the masks, both in the
// frame's coordinates.
func (f Frame) areas(o FrameOptions) (crop image.Rectangle, masks []image.Rectangle, err error) {
	if err := (imagediff.Options{Threshold: o.Threshold, MaxPixels: o.MaxPixels}).Validate(); err != nil {
		return crop, nil, err
	}
	crop = f.Image.Rect
	if o.Panel != "" {
		p, err := f.panel(o.Panel)
		if err != nil {
			return crop, nil, err
		}
		crop = crop.Intersect(p.Rect)
	}
	if r := o.Region; r != nil {
		if r.Empty() || !r.In(f.Image.Rect) {
			return crop, nil, fmt.Errorf("the region {%d, %d, %d, %d} is not a part of the %d x %d frame", r.Min.X, r.Min.Y, r.Dx(), r.Dy(), f.Image.Rect.Dx(), f.Image.Rect.Dy())
		}
		crop = crop.Intersect(*r)
	}
	for _, r := range o.MaskRects {
		if !r.Overlaps(f.Image.Rect) {
			return crop, nil, fmt.Errorf("the mask {%d, %d, %d, %d} covers nothing of the %d x %d frame",
				r.Min.X, r.Min.Y, r.Dx(), r.Dy(), f.Image.Rect.Dx(), f.Image.Rect.Dy())
		}
		masks = append(masks, r)
	}
	for _, name := range o.MaskPanels {
		p, err := f.panel(name)
		if err != nil {
			return crop, nil, err
		}
		masks = append(masks, p.Rect)
	}
	if crop.Empty() || covered(crop, masks) {
		return crop, nil, errors.New("the panel and mask leave no pixel to compare")
	}
	return crop, masks, nil
}

// covered reports whether the masks together hide all of r.
func covered(r image.Rectangle, masks []image.Rectangle) bool {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; {
			i := slices.IndexFunc(masks, image.Pt(x, y).In)
			if i < 0 {
				return false
			}
			x = masks[i].Max.X
		}
	}
	return true
}

func (f Frame) view(o FrameOptions) (*view, error) {
	crop, masks, err := f.areas(o)
	if err != nil {
		return nil, err
	}
	v := &view{
		picture:    imagediff.From(f.Image.SubImage(crop)).Clone(),
		options:    imagediff.Options{Threshold: o.Threshold, MaxPixels: o.MaxPixels},
		renderer:   f.renderer,
		corner:     crop.Min,
		screenText: screenLines(f.Text, crop, masks),
		reading:    f.Reading,
	}
	for _, mask := range masks {
		mask = mask.Intersect(crop).Sub(crop.Min)
		v.options.Ignore = append(v.options.Ignore, mask)
		hatch(v.picture, mask)
	}
	for _, p := range f.Panels {
		if o.Panel != "" && p.Name != o.Panel || o.Region != nil && !p.Rect.Overlaps(crop) {
			continue
		}
		p.Name = result.OneLine(p.Name)
		v.panels = append(v.panels, Panel{Name: p.Name, Rect: p.Rect.Sub(crop.Min)})
		if slices.Contains(o.MaskPanels, p.Name) || slices.ContainsFunc(o.MaskRects, p.Rect.Overlaps) || o.Region != nil && !p.Rect.In(crop) {
			v.masked = append(v.masked, p.Name)
			continue
		}
		for line := range strings.Lines(p.Text) {
			v.text.add(p.Name, line)
		}
	}
	for _, l := range f.Labels {
		if l.Rect.In(crop) && !l.Rect.Empty() && v.text.index(l.Panel) >= 0 {
			v.labels = append(v.labels, Label{l.Panel, l.Rect.Sub(crop.Min), result.OneLine(strings.TrimSpace(l.Text))})
		}
	}
	return v, nil
}

// hatch paints over a mask, so that a golden shows what it does not check.
func hatch(p *imagediff.Picture, r image.Rectangle) {
	stripes := [2]color.NRGBA{{R: 72, G: 72, B: 80, A: 255}, {R: 88, G: 88, B: 96, A: 255}}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p.SetNRGBA(x, y, stripes[(x+y)/8%2])
		}
	}
}
