package golden

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// The search for a label that moved goes so many pixels each way, and is made for so many labels.
const moveReach, movesSought = 200, 40

// findMoves adds the labels that the golden has in another place to c.Panels. It
// gives the areas whose pixels those, and the changes of text, account for.
func (c *FrameCheck) findMoves(want *imagediff.Picture, was frameText, v *view) (explained []image.Rectangle) {
	for _, p := range v.panels {
		if v.labels == nil && slices.ContainsFunc(c.Panels, func(c result.PanelChange) bool { return c.Name == p.Name }) {
			explained = append(explained, p.Rect) // its text may be anywhere in it
		}
	}
	sought := 0
	for _, l := range v.labels {
		switch {
		case c.Pixels.Within(l.Rect) == 0:
		case !slices.ContainsFunc(was.linesOf(l.Panel), func(line string) bool { return strings.Contains(" "+line+" ", " "+l.Text+" ") }):
			// The old text may have been longer, or had taller letters.
			panel := v.panels[slices.IndexFunc(v.panels, func(p Panel) bool { return p.Name == l.Panel })].Rect
			explained = append(explained, image.Rect(panel.Min.X, l.Rect.Min.Y-l.Rect.Dy()/3, panel.Max.X, l.Rect.Max.Y+l.Rect.Dy()/3).Intersect(panel))
		case sought < movesSought:
			sought++
			from, ok := formerPlace(want, v.picture, l.Rect)
			if !ok {
				continue
			}
			explained = append(explained, from, l.Rect)
			// A line that others have pushed along is no news.
			if p, by := c.panel(l.Panel), l.Rect.Min.Sub(from.Min); !slices.ContainsFunc(p.Text, func(t result.TextChange) bool { return !strings.HasPrefix(t.Moved, "moved by") }) {
				p.Text = append(p.Text, result.TextChange{Was: l.Text, Now: l.Text, Moved: fmt.Sprintf("moved by %d, %d px", by.X, by.Y)})
			}
		}
	}
	return explained
}

// formerPlace finds the nearest area that had the pixels which are now in r, and has them no longer.
func formerPlace(was, now *imagediff.Picture, r image.Rectangle) (nearest image.Rectangle, found bool) {
	holds := func(p *imagediff.Picture, at image.Rectangle) bool {
		for i := range r.Dy() {
			y := (i + r.Dy()/2) % r.Dy() // the middle row has ink, so it differs soonest
			if !bytes.Equal(p.Pix[p.PixOffset(at.Min.X, at.Min.Y+y):][:4*r.Dx()], now.Pix[now.PixOffset(r.Min.X, r.Min.Y+y):][:4*r.Dx()]) {
				return false
			}
		}
		return true
	}
	least := 0
	for dy := -moveReach; dy <= moveReach; dy++ {
		for dx := -moveReach; dx <= moveReach; dx++ {
			at, distance := r.Add(image.Pt(dx, dy)), dx*dx+dy*dy
			if (!found || distance < least) && at.In(was.Rect) && at.In(now.Rect) && holds(was, at) && !holds(now, at) {
				nearest, least, found = at, distance, true
			}
		}
	}
	return nearest, found
}

// change says what differs without its values, so that frames can be grouped: "only in net: hash".
func (c *FrameCheck) change(want *imagediff.Picture, v *view, explained []image.Rectangle) string {
	if want.Rect != v.picture.Rect {
		return fmt.Sprintf("the size: %d x %d became %d x %d", want.Rect.Dx(), want.Rect.Dy(), v.picture.Rect.Dx(), v.picture.Rect.Dy())
	}
	options := v.options
	options.Ignore = slices.Concat(options.Ignore, explained)
	rest := imagediff.Compare(want, v.picture, options)
	var parts []string
	outside := rest.Pixels
	for _, p := range c.Panels {
		var subjects []string
		for _, t := range p.Text {
			subjects = append(subjects, subjectsOf(t)...)
		}
		slices.Sort(subjects)
		if subjects = slices.Compact(subjects); len(subjects) > 6 {
			subjects = append(subjects[:6], "more")
		}
		if i := slices.IndexFunc(v.panels, func(q Panel) bool { return q.Name == p.Name }); i >= 0 {
			if n := rest.Within(v.panels[i].Rect); n > 0 || subjects == nil {
				subjects, outside = append(subjects, "pixels"), outside-n
			}
		}
		parts = append(parts, p.Name+": "+strings.Join(subjects, ", "))
	}
	slices.Sort(parts)
	switch {
	case len(v.panels) == 0 && len(parts) == 0:
		return "pixels " + placesOf(c.Pixels.Regions(), want.Rect.Size())
	case len(parts) == 0:
		return "pixels in no panel"
	case outside > 0:
		parts = append(parts, "outside the panels")
	case len(parts) == 1:
		return "only in " + parts[0]
	}
	return "in " + strings.Join(parts, "; ")
}

// placesOf says in which ninths of a frame the regions lie. It goes by their middles, so that a figure that grows a digit stays where it was.
func placesOf(regions []result.Region, frame image.Point) string {
	const mostPlaces = 3
	names := [9]string{"top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right"}
	var ninths []int
	for _, r := range regions {
		if 2*r.W > frame.X && 2*r.H > frame.Y {
			return "all over"
		}
		ninths = append(ninths, 3*(3*(2*r.Y+r.H)/(2*frame.Y))+3*(2*r.X+r.W)/(2*frame.X))
	}
	slices.Sort(ninths)
	var places []string
	for _, i := range slices.Compact(ninths) {
		places = append(places, names[i])
	}
	if len(places) > mostPlaces {
		return "all over"
	}
	return "at the " + strings.Join(places, " and the ")
}

// subjectsOf names each figure that changed by the word before it.
func subjectsOf(t result.TextChange) (subjects []string) {
	was, now := strings.Fields(t.Was), strings.Fields(t.Now)
	switch {
	case t.Moved != "":
		return []string{"text moved"}
	case len(was) != len(now):
		return []string{"text"}
	}
	name := "text"
	for i, word := range now {
		if word != was[i] {
			subjects = append(subjects, name)
		} else if !strings.ContainsFunc(word, unicode.IsDigit) {
			name = strings.TrimRight(word, ",:")
		}
	}
	return subjects
}
