// Package keyboard names the keys of a US keyboard and the buttons of a mouse, for programs.
package keyboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/suggest"
)

// Keys has the names that web browsers give them, in lower case. Buttons has the mouse's.
// In both, a name's place is the number that Ebitengine has for it.
var (
	Keys = strings.Fields(`a b c d e f g h i j k l m n o p q r s t u v w x y z altleft altright arrowdown arrowleft arrowright arrowup
		backquote backslash backspace bracketleft bracketright capslock comma contextmenu controlleft controlright delete
		digit0 digit1 digit2 digit3 digit4 digit5 digit6 digit7 digit8 digit9 end enter equal escape
		f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 home insert intlbackslash metaleft metaright minus
		numlock numpad0 numpad1 numpad2 numpad3 numpad4 numpad5 numpad6 numpad7 numpad8 numpad9
		numpadadd numpaddecimal numpaddivide numpadenter numpadequal numpadmultiply numpadsubtract
		pagedown pageup pause period printscreen quote scrolllock semicolon shiftleft shiftright slash space tab`)
	Buttons = []string{"left", "middle", "right"}
)

// Shift is the key that Typing asks for.
const Shift rig.Key = "shiftleft"

var shortNames = map[string]string{
	"shift": "shiftleft", "ctrl": "controlleft", "control": "controlleft", "alt": "altleft", "meta": "metaleft",
	"up": "arrowup", "down": "arrowdown", "esc": "escape", "return": "enter",
}

// The keys that type, with what each gives alone and with Shift.
var (
	typingKeys = slices.Concat(Keys[:26], strings.Fields(`digit0 digit1 digit2 digit3 digit4 digit5 digit6 digit7 digit8 digit9
		backquote minus equal bracketleft bracketright backslash semicolon quote comma period slash space`))
	plain   = "abcdefghijklmnopqrstuvwxyz0123456789`-=[]\\;',./ "
	shifted = `ABCDEFGHIJKLMNOPQRSTUVWXYZ)!@#$%^&*(~_+{}|:"<>? `
)

// Parse takes a key's name in any case, or the character that it types.
func Parse(name string) (rig.Key, error) {
	lower := strings.ToLower(name)
	lower = cmp.Or(shortNames[lower], lower)
	if i := strings.Index(plain, lower); len(lower) == 1 && i >= 0 {
		lower = typingKeys[i]
	}
	if known := slices.Concat(Keys, Buttons); !slices.Contains(known, lower) {
		if len(lower) == 1 && strings.Contains(shifted, lower) {
			return "", fmt.Errorf("%q needs Shift, so give it to type", name)
		}
		return "", fmt.Errorf("there is no key %q%s", name, suggest.Hint(lower, known))
	}
	return rig.Key(lower), nil
}

// Character is what a key types, if anything.
func Character(key rig.Key, shift bool) (rune, bool) {
	switch i := slices.Index(typingKeys, string(key)); {
	case i < 0:
		return 0, false
	case shift:
		return rune(shifted[i]), true
	default:
		return rune(plain[i]), true
	}
}

// Typing gives the key that types a character, or "" if the keyboard has none.
func Typing(r rune) (key rig.Key, shift bool) {
	if i := strings.IndexRune(plain+shifted, r); i >= 0 {
		return rig.Key(typingKeys[i%len(plain)]), i >= len(plain)
	}
	return map[rune]rig.Key{'\n': "enter", '\t': "tab"}[r], false
}
