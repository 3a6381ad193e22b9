package luatext

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestLuaReadsWhatWasQuoted(t *testing.T) {
	state := lua.NewState()
	defer state.Close()
	for _, text := range []string{"", `"] \`, "a\r\nb", "\x001", "\x7f\xff", "é戦"} {
		quoted := Quote(text)
		if err := state.DoString("return " + quoted); err != nil || state.ToString(-1) != text || strings.ContainsAny(quoted, "\r\n") {
			t.Errorf("%q is written as %s, and read as %q: %v", text, quoted, state.ToString(-1), err)
		}
	}
}

func TestIsName(t *testing.T) {
	for text, want := range map[string]bool{"ann": true, "_2": true, "2a": false, "b c": false, "end": false, "é": false, "a\n": false, "": false} {
		if IsName(text) != want {
			t.Errorf("IsName(%q) should be %v", text, want)
		}
	}
}
