package typeface

import (
	"image"
	"slices"
	"testing"
)

// Layouts leave a little room round a text, and count on no glyph taking more.
func TestEveryGlyphKeepsToItsPlace(t *testing.T) {
	const em = 24
	for _, weight := range []Weight{Regular, Bold} {
		f := At(weight, em, 1000)
		for r := range rune(0x10000) {
			// The Han characters are thousands, and all in one square.
			if byWeight[weight]().Index(r) == 0 && (r >= 0x4E00 && r < 0xA000 || fallback().Index(r) == 0) {
				continue
			}
			text := Clean(string(r))
			if room := image.Rect(-em/4, -em*5/4, f.Width(text)+em/4, em/2); !f.Ink(text).In(room) {
				t.Errorf("%U marks %v, outside %v", r, f.Ink(text), room)
			}
		}
	}
}

func TestShortenAndWrap(t *testing.T) {
	f := At(Mono, 10, 1000)
	width := f.Width("123456")
	for text, want := range map[string]string{"tank": "tank", "pillbox": "pillb…", "a be longer": "a be…"} {
		if got := f.Shorten(text, width); got != want {
			t.Errorf("%q is shortened to %q, want %q", text, got, want)
		}
	}
	if got, want := f.Wrap("go to the interceptor", width), []string{"go to", "the", "interc", "eptor"}; !slices.Equal(got, want) {
		t.Errorf("wrapped as %q, want %q", got, want)
	}
}

func TestClean(t *testing.T) {
	if got, want := Clean("Zoe\u0308\r\n\u202ex\u0301\u0301\ufe0f"), "Zoë  x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
