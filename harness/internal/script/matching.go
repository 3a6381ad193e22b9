package script

import (
	"fmt"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

const wholeMessageHint = " (the whole message must be equal; assert.error_matches looks for a part)"

var (
	// textLike is a value that luassert would turn into a string.
	textLike = &Type{name: "string|number|table", want: "a string", read: func(v lua.LValue, _ string) (any, error) {
		return v, mismatchIf(!hasText(v))
	}}
	// searchParams are the last two of string.find.
	searchParams = Fields{Opt("init", Integer, ""), Opt("plain", Bool, "")}
	// errorPosition is what luassert removes from the start of an error.
	errorPosition = regexp.MustCompile(`(?s)^.*?:\d+: `)
)

func hasText(v lua.LValue) bool {
	return lua.LVCanConvToString(v) || metafield(v, "__tostring") != lua.LNil
}

// search is string.find. It gives the match and its captures, or nil.
func (s *Script) search(ls *lua.LState, text string, pattern, init, literal lua.LValue) (match lua.LValue, captures []lua.LValue) {
	found := call(ls, s.find, lua.LString(text), pattern, init, literal)
	if found[0] == lua.LNil {
		return nil, nil
	}
	return lua.LString(text[int(lua.LVAsNumber(found[0]))-1 : int(lua.LVAsNumber(found[1]))]), found[2:]
}

func judgeMatches(s *Script, ls *lua.LState) verdict {
	pattern, text := ls.Get(1), s.state.ToString(ls, ls.Get(2))
	match, results := s.search(ls, text, pattern, ls.Get(3), ls.Get(4))
	if match != nil && len(results) == 0 {
		results = []lua.LValue{match}
	}
	return verdict{holds: match != nil, results: results, explain: func(negated bool) string {
		literal, _ := s.search(ls, text, pattern, ls.Get(3), lua.LTrue)
		return fmt.Sprintf("expected %s %sto match %s%s", show(lua.LString(text)), when(negated, "not "), show(pattern),
			when(literal != nil && match == nil, " (it is there as plain text; in a pattern, put % before each of ^$()%.[]*+-?)"))
	}}
}

// An errorTest holds an error against an assertion's arguments, and gives the
// assertion's results.
type errorTest func(s *Script, ls *lua.LState, thrown lua.LValue) (fits bool, results []lua.LValue)

func errorEquals(s *Script, ls *lua.LState, thrown lua.LValue) (bool, []lua.LValue) {
	want := ls.Get(2)
	if want.Type() == lua.LTString && metafield(thrown, "__tostring") != lua.LNil {
		thrown = lua.LString(s.state.ToString(ls, thrown))
	}
	if n, ok := sandbox.AsNumber(thrown); ok && want.Type() == lua.LTNumber && thrown.Type() == lua.LTString { // error(404) throws a string
		return s.state.ToString(ls, want) == s.state.ToString(ls, n), []lua.LValue{thrown}
	}
	return want == lua.LNil || len(differences(ls, want, thrown)) == 0, []lua.LValue{thrown}
}

func errorMatches(s *Script, ls *lua.LState, thrown lua.LValue) (bool, []lua.LValue) {
	if !hasText(thrown) && thrown.Type() != lua.LTBool {
		return false, []lua.LValue{thrown}
	}
	match, captures := s.search(ls, s.state.ToString(ls, thrown), ls.Get(2), ls.Get(3), ls.Get(4))
	if len(captures) == 0 {
		return match != nil, []lua.LValue{thrown}
	}
	return true, captures
}

// judgeError takes what to say of an error that holds the wanted text and yet does not fit.
func judgeError(test errorTest, ifPart string) func(*Script, *lua.LState) verdict {
	return func(s *Script, ls *lua.LState) verdict {
		wanted := when(ls.Get(2) != lua.LNil, " with "+show(ls.Get(2)))
		_, thrown := s.state.Try(ls.Get(1))
		if thrown == nil {
			return verdict{explain: func(bool) string { return "expected an error" + wanted + ", got none" }}
		}
		bare, position := thrown.Value, ""
		if text, ok := bare.(lua.LString); ok {
			position = errorPosition.FindString(string(text))
			bare = text[len(position):]
		}
		fits, results := test(s, ls, bare)
		return verdict{holds: fits, results: results, explain: func(negated bool) string {
			got := plain(thrown.Value)
			if metafield(bare, "__tostring") != lua.LNil {
				got = s.describeThrown(bare)
			}
			if negated {
				return "expected no error" + wanted + ", got: " + got
			}
			if part, ok := ls.Get(2).(lua.LString); ok && ifPart != "" && results[0].Type() == lua.LTString && strings.Contains(results[0].String(), string(part)) {
				return "expected an error" + wanted + ", got: " + got + ifPart
			}
			return "expected an error" + wanted + ", got: " + got + when(position != "", " (its file and line are not compared)")
		}}
	}
}
