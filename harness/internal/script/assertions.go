package script

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// assertion is one of luassert's, without its modifiers.
type assertion struct {
	names   []string // the first is the one that the stubs show
	prefix  string   // the modifier that it is usually written with
	doc     string
	params  Fields
	returns bool
	judge   func(s *Script, ls *lua.LState) verdict
}

func (a *assertion) usualName() string { return a.prefix + a.names[0] }

// verdict says whether an assertion holds. It is explained only if it fails.
type verdict struct {
	holds   bool
	explain func(negated bool) string
	results []lua.LValue
}

var (
	expected = Req("expected", Any, "")
	actual   = Req("actual", Any, "")
	// anyNumber takes NaN too, which then fails as a value and not as a misuse.
	anyNumber = simple("number", "a number", lua.LTNumber, func(v lua.LValue) (any, error) { return v, nil })
)

var assertions = []assertion{
	{names: []string{"equal", "equals"}, doc: "The two are equal by `==`.", params: Fields{expected, actual}, judge: judgeEqual},
	{names: []string{"same"}, doc: "The two have equal contents, at any depth.", params: Fields{expected, actual}, judge: judgeSame},
	{
		names: []string{"near"}, doc: "The two are no more than `tolerance` apart.", judge: judgeNear,
		params: Fields{Req("expected", anyNumber, ""), Req("actual", anyNumber, ""), Req("tolerance", Number, "")},
	},
	{
		names: []string{"matches", "match"}, judge: judgeMatches, returns: true,
		doc:    "The Lua pattern occurs in the string, from `init` on. With `plain` it is plain text. Returns the captures, or the match.",
		params: append(Fields{Req("pattern", String, ""), Req("actual", textLike, "")}, searchParams...),
	},
	{
		names: []string{"error", "errors"}, prefix: "has_", judge: judgeError(errorEquals, wholeMessageHint), returns: true,
		doc:    "The function raises an error, which is the same as `expected` if that is given: the whole message, not a part. Returns the error. Both leave out its `file:line:`.",
		params: Fields{Req("fn", Function, ""), Opt("expected", Any, "")},
	},
	{
		names: []string{"error_matches", "error_match", "matches_error", "match_error"}, judge: judgeError(errorMatches, ""), returns: true,
		doc:    "The function raises an error that, without its `file:line:`, matches the Lua pattern. Returns the captures, or the error.",
		params: append(Fields{Req("fn", Function, ""), Req("pattern", String, "")}, searchParams...),
	},
	property("", "truthy", "a value other than nil or false", lua.LVAsBool),
	property("", "falsy", "nil or false", lua.LVIsFalse),
	property("is_", "true", "true", func(v lua.LValue) bool { return v == lua.LTrue }),
	property("is_", "false", "false", func(v lua.LValue) bool { return v == lua.LFalse }),
	property("is_", "nil", "nil", func(v lua.LValue) bool { return v == lua.LNil }),
	ofType(lua.LTBool), ofType(lua.LTNumber), ofType(lua.LTString), ofType(lua.LTTable), ofType(lua.LTFunction),
}

func property(prefix, name, want string, has func(lua.LValue) bool) assertion {
	return assertion{
		names: []string{name}, prefix: prefix, doc: "The value is " + want + ".", params: Fields{actual},
		judge: func(_ *Script, ls *lua.LState) verdict {
			got := ls.Get(1)
			return verdict{holds: has(got), explain: func(negated bool) string {
				return fmt.Sprintf("expected %s%s, got %s", when(negated, "anything but "), want, show(got))
			}}
		},
	}
}

func ofType(kind lua.LValueType) assertion {
	return property("is_", kind.String(), "a "+kind.String(), func(v lua.LValue) bool { return v.Type() == kind })
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func judgeEqual(_ *Script, ls *lua.LState) verdict {
	want, got := ls.Get(1), ls.Get(2)
	return verdict{holds: ls.Equal(want, got), explain: func(negated bool) string {
		if negated {
			return "expected anything but " + show(want)
		}
		tables := want.Type() == lua.LTTable && got.Type() == lua.LTTable
		return mismatch(want, got) + when(tables, " (equal asks for one and the same table; assert.same compares contents)")
	}}
}

func judgeSame(_ *Script, ls *lua.LState) verdict {
	found := differences(ls, ls.Get(1), ls.Get(2))
	return verdict{holds: len(found) == 0, explain: func(negated bool) string {
		if negated {
			return "expected the two to differ, but both are " + show(ls.Get(1))
		}
		return listDifferences(found)
	}}
}

func judgeNear(s *Script, ls *lua.LState) verdict {
	want, got, tolerance := ls.CheckNumber(1), ls.CheckNumber(2), ls.CheckNumber(3)
	if tolerance < 0 {
		s.state.Raise("the tolerance is negative: %s", show(tolerance))
	}
	return verdict{holds: got >= want-tolerance && got <= want+tolerance, explain: func(negated bool) string {
		return fmt.Sprintf("expected %s%s ± %s, got %s (off by %.6g)",
			when(negated, "anything but "), show(want), show(tolerance), show(got), math.Abs(float64(got-want)))
	}}
}
