package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

// Each case is a construct that gopher-lua gets wrong by itself.
func TestCorrectedConstructs(t *testing.T) {
	items := func(count int) string { return strings.Repeat("1, ", count) }
	for name, c := range map[string]struct{ script, want string }{
		"a call in a last keyed field":  {"print(#{ 1, 2, x = pair() }, #{ 'a', x = ('a b'):gsub(' ', '_') })", "2 1"},
		"... in a last keyed field":     {"print((function(...) return #{ 1, x = ... } end)(5, 6))", "1"},
		"a keyed field after 50 items":  {"local n = 5 print(({" + items(50) + "x = n + 1})[1])", "1"},
		"a call after 50 items":         {"local t = {" + items(50) + "pair()} print(#t, t[1], t[52])", "52 1 9"},
		"the longest constructor":       {"local t = {" + items(maxConstructorItems-1) + "pair()} print(#t, t[1], t[#t])", fmt.Sprint(maxConstructorItems+1, " 1 9")},
		"a local in its own value":      {"local f = pair local f = function() return f() + 1 end print(f())", "9"},
		"a local function in its body":  {"local function f(n) return n == 0 and 'done' or f(n - 1) end print(f(2))", "done"},
		"a store to the last parameter": {"(function(s) local n = 1 s = s .. 'x' print(s, n) end)('a')", "ax 1"},
		"a store of ... to a local":     {"(function(...) local a, b = 1, 2 a = (...) print(a, b) end)(7)", "7 2"},
		"a store of and/or to a local":  {"local a, b = 1, 2 a = (b or 3) and a print(a)", "1"},
		"a store to a constant's field": {"local t = {} print((pcall(function() local u = t; ('s').x = 1 end)), t.x)", "false nil"},
		"a for with no control value":   {"do local a, b, c = 1, 1, 1 end for k in next, { 5 } do print(k) end", "1"},
		"a break from an inner block":   {"local f while true do do local x = 1 f = function() return x end break end end local y = 2 print(f())", "1"},
		"a loop that starts with a jump": {
			"local n = 0 for _ in ipairs { 1, 2, 3 } do if false then n = 9 end n = n + 1 end print(n)", "3",
		},
		"an upvalue across a goto": {
			"local n = 0 local function count() n = n + 1 end for i = 1, 3 do if i == 2 then goto skip end count() ::skip:: end print(n)", "2",
		},
		"a new local after a goto back": {
			"local made = {} ::again:: local n = #made made[n + 1] = function() return n end if n < 1 then goto again end print(made[1](), made[2]())", "0 1",
		},
		"arg after a tail call": {"local function f(a, ...) return arg end local function g() return f(1, 2) end print(g()[1])", "2"},
		"a removal in a walk":   {"local t = { 1, x = 2 } for k in pairs(t) do table.remove(t) print(k) end", "1 x"},
		"the result of rawset":  {"print(rawset({}, 'x', 1).x)", "1"},
		"a numeral too large":   {"print(1e999, -1e999)", "inf -inf"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "a.lua", "function pair() return 8, 9 end;\n"+c.script)
			out, failure := runFile(t.Context(), "a.lua", 1)
			if got := strings.Join(strings.Fields(out), " "); got != c.want || failure != nil {
				t.Errorf("printed %q and failed with %v, want %q", got, failure, c.want)
			}
		})
	}
}

func TestWhatCannotBeCompiledIsRefusedWithItsLine(t *testing.T) {
	locals := func(prefix string) string {
		return commaList(130, func(i int) string { return fmt.Sprint(prefix, i) })
	}
	for script, want := range map[string]string{
		"\nx = 1e+x": `a.lua:2: malformed number near "1e+x"`,
		"\nx = {" + strings.Repeat("1,", maxConstructorItems+1) + "}":                                                            "a.lua:2: a table constructor may list up to 25500 items",
		"while x do\nlocal f = function() break end end":                                                                         "a.lua:2: no loop to break",
		fmt.Sprintf("local %[1]s return function(%[2]s)\nreturn function() f(%[1]s) f(%[2]s) end end", locals("a"), locals("b")): "a.lua:2: a function may use up to 255 outer locals",
	} {
		if _, err := compile(script, "a.lua"); err == nil || err.Error() != want {
			t.Errorf("%.40q: got %v, want %s", script, err, want)
		}
	}
}
