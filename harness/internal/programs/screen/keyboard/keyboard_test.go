package keyboard

import "testing"

func TestEachCharacterHasTheKeyThatTypesIt(t *testing.T) {
	for r := ' '; r <= '~'; r++ {
		key, shift := Typing(r)
		if got, _ := Character(key, shift); got != r {
			t.Errorf("%q is typed by %q, which gives %q", r, key, got)
		}
		if parsed, err := Parse(string(r)); !shift && parsed != key {
			t.Errorf("%q is the key %q, %v", r, parsed, err)
		}
	}
}
