package xdisplay

import "fmt"

// A Key is an X key symbol, as X11/keysymdef.h numbers them.
type Key uint32

const (
	shift Key = 0xffe1
	enter Key = 0xff0d
	tab   Key = 0xff09
)

// keys has the names that a web browser gives to key codes, in lower case.
var keys = func() map[string]Key {
	keys := map[string]Key{
		"space": ' ', "enter": enter, "tab": tab, "escape": 0xff1b, "backspace": 0xff08,
		"arrowleft": 0xff51, "arrowup": 0xff52, "arrowright": 0xff53, "arrowdown": 0xff54,
		"home": 0xff50, "end": 0xff57, "pageup": 0xff55, "pagedown": 0xff56, "insert": 0xff63, "delete": 0xffff,
		"shiftleft": shift, "shiftright": 0xffe2, "controlleft": 0xffe3, "controlright": 0xffe4,
		"altleft": 0xffe9, "altright": 0xffea, "metaleft": 0xffeb, "metaright": 0xffec,
		"capslock": 0xffe5, "numlock": 0xff7f, "scrolllock": 0xff14, "pause": 0xff13, "printscreen": 0xff61, "contextmenu": 0xff67,
		"backquote": '`', "minus": '-', "equal": '=', "bracketleft": '[', "bracketright": ']', "backslash": '\\',
		"intlbackslash": '¦', "semicolon": ';', "quote": '\'', "comma": ',', "period": '.', "slash": '/',
		"numpadadd": 0xffab, "numpadsubtract": 0xffad, "numpadmultiply": 0xffaa, "numpaddivide": 0xffaf,
		"numpaddecimal": 0xffae, "numpadenter": 0xff8d, "numpadequal": 0xffbd,
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		keys[string(letter)] = Key(letter)
	}
	for digit := range Key(10) {
		keys[fmt.Sprint("digit", digit)], keys[fmt.Sprint("numpad", digit)] = '0'+digit, 0xffb0+digit
	}
	for n := range Key(24) {
		keys[fmt.Sprint("f", n+1)] = 0xffbe + n
	}
	return keys
}()

// KeyNamed finds a key by a name such as "a", "digit1", "arrowleft" or "shiftleft".
func KeyNamed(name string) (Key, bool) {
	key, ok := keys[name]
	return key, ok
}

func keyOfRune(r rune) Key {
	const unicode = 0x0100_0000
	switch {
	case r == '\n':
		return enter
	case r == '\t':
		return tab
	case r < 0x100: // Latin-1 stands for itself
		return Key(r)
	}
	return unicode | Key(r)
}
