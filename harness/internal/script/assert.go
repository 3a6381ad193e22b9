package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The words that may stand before an assertion, joined by dots or underscores.
var (
	fillers   = []string{"is", "are", "has", "does", "was"}
	negations = []string{"not", "no"}
)

// chain is what the words so far, such as assert.is_not.equal, have said.
type chain struct {
	worded, negated bool
	assertion       *assertion
}

// then reads the next words, and gives the part that it does not know.
func (c chain) then(words string) (next chain, unknown string) {
	c.worded = true
	for words = strings.ToLower(words); words != ""; {
		if i := slices.IndexFunc(assertions, func(a assertion) bool { return slices.Contains(a.names, words) }); i >= 0 {
			c.assertion = &assertions[i]
			break
		}
		word, rest, _ := strings.Cut(words, "_")
		if slices.Contains(negations, word) {
			c.negated = !c.negated
		} else if !slices.Contains(fillers, word) {
			return c, words
		}
		words = rest
	}
	return c, ""
}

// assertChain is the Lua value of a chain that the script spelt that way.
func (s *Script) assertChain(spelt string, c chain) lua.LValue {
	if c.assertion != nil {
		return s.state.Func(func(ls *lua.LState) int { return s.check(ls, spelt, c) })
	}
	table, meta := s.state.NewTable(0, 0), s.state.NewTable(0, 2)
	table.Metatable = meta
	meta.RawSetString("__index", s.state.Func(func(ls *lua.LState) int {
		words := plain(ls.Get(2))
		next, unknown := c.then(words)
		if unknown != "" {
			s.state.Raise("there is no assertion %s.%s%s", spelt, words, suggest(strings.ToLower(words), assertionNames(words, unknown)))
		}
		value := s.assertChain(spelt+"."+words, next)
		table.RawSetString(words, value)
		ls.Push(value)
		return 1
	}))
	meta.RawSetString("__call", s.state.Func(func(ls *lua.LState) int {
		ls.Remove(1)
		switch {
		case c.worded:
			s.state.Raise("%s is not a whole assertion; one is %s.equal(expected, actual)", spelt, spelt)
		case lua.LVAsBool(ls.Get(1)):
		case ls.Get(2) != lua.LNil:
			s.state.Raise("%s", plain(ls.Get(2)))
		default:
			s.state.Raise("assertion failed: got %s", show(ls.Get(1)))
		}
		return ls.GetTop()
	}))
	return table
}

// assertionNames lists what could stand in place of words, which end in unknown.
func assertionNames(words, unknown string) []string {
	prefix := strings.TrimSuffix(strings.ToLower(words), unknown)
	var names []string
	for _, a := range assertions {
		if prefix == "" {
			names = append(names, a.usualName())
		} else {
			names = append(names, prefix+a.names[0])
		}
	}
	return names
}

// check runs an assertion on the arguments in ls.
func (s *Script) check(ls *lua.LState, spelt string, c chain) int {
	a := c.assertion
	if ls.Get(1) == s.state.Globals().RawGetString("assert") {
		s.state.Raise("write %s with a dot, not a colon", spelt)
	}
	for i, param := range a.params {
		if v := ls.Get(i + 1); param.Type != Any && (!param.optional || v != lua.LNil) {
			if _, err := param.Type.check(v, param.Name); err != nil {
				s.state.Raise("%s: %v", spelt, err)
			}
		}
	}
	// A call that returns nothing may stand for a lone nil, but one value is no comparison.
	if needed := a.params.required(); needed > 1 && ls.GetTop() < needed {
		s.state.Raise("%s wants %s", spelt, a.params.signature())
	}
	v := a.judge(s, ls)
	if v.holds == c.negated {
		why := v.explain(c.negated)
		if message, ok := ls.Get(len(a.params) + 1).(lua.LString); ok {
			why = string(message) + ": " + why
		}
		s.state.Raise("%s", why)
	}
	if v.result == nil {
		return 0
	}
	ls.Push(v.result)
	return 1
}
