//go:build !nowindow

package window

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/treadlab/treadlab/game/internal/hud"
)

func TestKeyNames(t *testing.T) {
	names := keyNames()
	for code, want := range map[ebiten.Key]hud.Key{
		ebiten.KeyDigit1: "1", ebiten.KeyNumpad0: "0", ebiten.KeyW: "w", ebiten.KeyBracketLeft: "[", ebiten.KeyBracketRight: "]",
		ebiten.KeyTab: "tab", ebiten.KeyEnter: "enter", ebiten.KeyNumpadEnter: "enter", ebiten.KeyF12: "f12",
		ebiten.KeyArrowLeft: "arrowleft", ebiten.KeyShiftLeft: "", ebiten.KeyControl: "",
	} {
		if names[code] != want {
			t.Errorf("%v is named %q, want %q", code, names[code], want)
		}
	}
	for _, name := range hud.KeyNames {
		key := hud.Key(name)
		if isButton := key == hud.LeftButton || key == hud.RightButton; slices.Contains(names[:], key) == isButton {
			t.Errorf("%q must be a key or a button, and not both", key)
		}
	}
}

func TestBatchesBecomeInputsInOrder(t *testing.T) {
	hit := func(name hud.Key) keyState {
		return keyState{name: name, prints: string(name), struck: true, down: true}
	}
	tap := func(name hud.Key) keyState {
		return keyState{name: name, prints: string(name), struck: true, lifted: true}
	}
	hold := func(name hud.Key) keyState { return keyState{name: name, down: true} }
	frame := func(ms int, text string, keys ...keyState) batch {
		return batch{now: time.UnixMilli(int64(ms)), keys: keys, text: []rune(text)}
	}
	for name, c := range map[string]struct {
		frames []batch
		want   string
	}{
		"a held key":               {[]batch{frame(0, "w", hit("w")), frame(16, "w", hold("w")), frame(32, "")}, "+w 'w 'w -w"},
		"a click within a frame":   {[]batch{frame(0, "", tap("left"))}, "+left -left"},
		"three taps in a frame":    {[]batch{frame(0, "111", tap("1"))}, "+1 '1 -1 +1 '1 -1 +1 '1 -1"},
		"keys in the text's order": {[]batch{frame(0, "21", tap("1"), tap("2"))}, "+2 '2 +1 '1 -2 -1"},
		"Enter opens, then sends": {
			[]batch{frame(0, "h", tap("h"), tap("enter")), frame(16, "i", tap("enter"), tap("i"))},
			"+enter +h 'h -enter -h +i 'i +enter -i -enter",
		},
		"Backspace repeats": {
			[]batch{frame(0, "", hit("backspace")), frame(399, "", hold("backspace")), frame(400, "", hold("backspace")), frame(416, "", hold("backspace"))},
			"+backspace -backspace +backspace",
		},
	} {
		var got []string
		k := keyboard{send: func(in hud.Input) {
			got = append(got, map[hud.InputKind]string{hud.Press: "+", hud.Release: "-", hud.Typed: "'"}[in.Kind]+string(in.Key)+in.Text)
		}}
		for _, b := range c.frames {
			k.report(b)
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
