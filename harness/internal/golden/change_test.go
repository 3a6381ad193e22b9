package golden

import (
	"fmt"
	"image"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// labelled has a hash in one panel, and in another a title at some x.
func labelled(hash string, x int, dot bool) Frame {
	f := Frame{Image: image.NewRGBA(image.Rect(0, 0, 200, 100))}
	for i, l := range []Label{{"net", image.Rect(4, 4, 120, 17), "hash " + hash}, {"air", image.Rect(x, 54, x+21, 67), "AIR"}} {
		(&font.Drawer{Dst: f.Image, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(l.Rect.Min.X, l.Rect.Max.Y-2)}).DrawString(l.Text)
		f.Labels, f.Panels = append(f.Labels, l), append(f.Panels, Panel{l.Panel, image.Rect(0, 50*i, 200, 50*i+50), l.Text})
	}
	if dot {
		f.Image.Set(100, 40, image.White)
	}
	return f
}

func TestAChangeIsWordedWithoutItsValues(t *testing.T) {
	check, update := stores(t)
	expect(t, update, labelled("12ab", 4, false), FrameOptions{}, result.GoldenCreated)
	for want, f := range map[string]Frame{
		"only in net: hash": labelled("9f", 4, false), "only in net: hash, pixels": labelled("9f", 4, true),
		"only in air: text moved": labelled("12ab", 10, false), "in air: text moved; net: hash": labelled("77", 10, false),
	} {
		c, err := expectState(t, check, f, FrameOptions{}, result.GoldenDiffers)
		if c.Use.Change != want || strings.Contains(want, "moved") != strings.Contains(err.Error(), `air: "AIR" moved by 6, 0 px`) {
			t.Errorf("the change is %q, not %q: %v", c.Use.Change, want, err)
		}
	}
}

func TestAFrameWithNoPanelsIsGroupedByWhereItChanged(t *testing.T) {
	frame := func(boxes ...image.Rectangle) Frame {
		img := image.NewRGBA(image.Rect(0, 0, 300, 300))
		for _, box := range boxes {
			draw.Draw(img, box, image.White, image.Point{}, draw.Src)
		}
		return Frame{Image: img}
	}
	check, update := stores(t)
	expect(t, update, frame(), FrameOptions{}, result.GoldenCreated)
	score, clock := image.Rect(5, 5, 30, 15), image.Rect(290, 290, 300, 300)
	for _, c := range []struct {
		want  string
		frame Frame
	}{
		{"pixels at the top left", frame(score)}, {"pixels at the top left", frame(image.Rect(5, 5, 110, 15))},
		{"pixels at the top left and the bottom right", frame(clock, score)}, {"pixels all over", frame(image.Rect(0, 0, 200, 200))},
		{"pixels all over", frame(score, clock, score.Add(image.Pt(0, 140)), score.Add(image.Pt(140, 0)))},
	} {
		if got, _ := expectState(t, check, c.frame, FrameOptions{}, result.GoldenDiffers); got.Use.Change != c.want {
			t.Errorf("the change is %q, not %q", got.Use.Change, c.want)
		}
	}
}

func TestLinesThatMovedOrWrappedPairUp(t *testing.T) {
	for _, c := range [][3]string{
		{"fuel 5|armor 9|gun loaded", "armor 9|gun loaded|fuel 5", `p: "fuel 5" moved to another line`},
		{"a recon sees far|more than you", "a recon sees|far more than you", `p: "a recon sees far more than you" wraps differently`},
		{"ann hit you|fuel 5", "ann of the long name|hit you|fuel 6", `p: "ann hit you" became "ann of the long name hit you"|p: "fuel 5" became "fuel 6"`},
		{"armor 9|fuel 5", "under fire|armor 8|fuel 4", `p: "under fire" is new|p: "armor 9" became "armor 8"|p: "fuel 5" became "fuel 4"`},
	} {
		if got := Describe(textChanges(frameText{{"p", strings.Split(c[0], "|")}}, frameText{{"p", strings.Split(c[1], "|")}})); !slices.Equal(got, strings.Split(c[2], "|")) {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestATraceNamesItsFields(t *testing.T) {
	// Each field is set at the one checkpoint that it maps to.
	trace := func(hash uint64, fields map[string]int) Trace {
		var log FieldLog
		var all Trace
		for i := range 7 {
			for path, from := range fields {
				log.Add(path, fmt.Sprint(i == from))
			}
			log.EndCheckpoint()
			all = append(all, Checkpoint{Tick: result.Tick(i), Hash: hash})
		}
		all[0].Fields = log.Sums()
		read, err := parseTrace("f", all.Text())
		must(t, err)
		return read
	}
	was := trace(1, map[string]int{"a": 9, "b": 9, "old": 9})
	for want, now := range map[string]Trace{
		"new fields: c\n  fields that are gone: old\n  every other field has the values that it had": trace(2, map[string]int{"a": 9, "b": 9, "c": 9}),
		"fields whose values differ, the earliest first: b, a":                                       trace(2, map[string]int{"a": 5, "b": 1, "old": 9}),
	} {
		if d := Diverge(was, now); !strings.Contains(d.Message, want) {
			t.Errorf("got %q, want %q", d.Message, want)
		}
	}
	if d := Diverge(trace(2, nil), was); strings.Contains(d.Message, "field") || Diverge(trace(1, nil), was) != nil {
		t.Errorf("a trace without fields gives %q", d.Message)
	}
}
