package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/suggest"
)

// The words that may stand before an assertion, joined by dots or underscores.
var (
	fillers   = []string{"is", "are", "has", "does", "was"}
	negations = []string{"not", "no"}
)

// missingAssertions are the words of luassert that scripts do not have.
var missingAssertions = strings.Fields(`unique userdata thread returned_arguments message array holes register unregister
	snapshot state level get_level format add_formatter remove_formatter set_parameter get_parameter add_spy`)

// chain is what the words so far, such as assert.is_not.equal, have said.
type chain struct {
	spelling  string
	owner     *lua.LTable // the table that held the last word, which a colon would pass
	negated   bool
	assertion *assertion

	// The arguments of assert.spy, if the chain began with that.
	spy     *lua.LTable
	message lua.LString
}

func (c chain) choices() []assertion {
	if c.spy != nil {
		return spyAssertions
	}
	return assertions
}

// then reads the next words, and gives the part that it does not know.
func (c chain) then(words string) (next chain, unknown string) {
	c.spelling += "." + words
	words = strings.ToLower(words)
	if c.assertion != nil {
		words = c.assertion.names[0] + "_" + words
	}
	for words != "" {
		c.assertion = assertionNamed(c.choices(), words)
		if c.assertion != nil {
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

func assertionNamed(choices []assertion, name string) *assertion {
	if i := slices.IndexFunc(choices, func(a assertion) bool { return slices.Contains(a.names, name) }); i >= 0 {
		return &choices[i]
	}
	return nil
}

// assertChain is the Lua value of a chain. One that may go on after a whole
// assertion, as in error.matches and called.at_least, is a callable table.
func (s *Script) assertChain(c chain) lua.LValue {
	mayGoOn := strings.HasSuffix(c.spelling, ".error") || strings.HasSuffix(c.spelling, "called")
	if c.assertion != nil && !mayGoOn {
		return s.stateless(func(ls *lua.LState) int { return s.check(ls, c) })
	}
	table, meta := s.state.NewTable(0, 0), s.state.NewTable(0, 2)
	table.Metatable = meta
	meta.RawSetString("__index", s.stateless(func(ls *lua.LState) int {
		words := plain(ls.Get(2))
		value := s.extendChain(c, table, words)
		table.RawSetString(words, value)
		return push(ls, value)
	}))
	meta.RawSetString("__call", s.stateless(func(ls *lua.LState) int {
		ls.Remove(1)
		switch {
		case c.assertion != nil:
			return s.check(ls, c)
		case c.spelling != "assert":
			example := c.choices()[0]
			s.state.Raise("%s is not a whole assertion; one is %[1]s.%s%s", c.spelling, example.names[0], example.params.signature())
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

// extendChain is the value of owner[words], where owner is the value of c.
func (s *Script) extendChain(c chain, owner *lua.LTable, words string) lua.LValue {
	next, unknown := c.then(words)
	next.owner = owner
	switch {
	case unknown == "":
	case next.spelling == "assert.spy" || next.spelling == "assert.stub":
		return s.state.Func(func(ls *lua.LState) int { return push(ls, s.spyChain(ls, next)) })
	case slices.Contains(missingAssertions, unknown):
		s.state.Raise("%s: luassert's '%s' is not available here", next.spelling, unknown)
	case c.spy == nil && assertionNamed(spyAssertions, unknown) != nil:
		s.state.Raise("%s needs a spy; write assert.spy(s).was.%s", next.spelling, unknown)
	default:
		s.state.Raise("there is no assertion %s%s", next.spelling, suggest.Hint(strings.ToLower(words), c.namesFor(words, unknown)))
	}
	return s.assertChain(next)
}

// spyChain is what assert.spy(s, message) returns.
func (s *Script) spyChain(ls *lua.LState, c chain) lua.LValue {
	s.refuseColon(ls, c.owner, c.spelling)
	spy, ok := asSpy(ls.Get(1))
	if !ok {
		s.state.Raise("%s wants a spy or a stub, got %s", c.spelling, show(ls.Get(1)))
	}
	message, _ := ls.Get(2).(lua.LString)
	return s.assertChain(chain{spelling: c.spelling + "(s)", spy: spy, message: message})
}

// namesFor lists what could stand in place of words, which end in unknown.
func (c chain) namesFor(words, unknown string) []string {
	prefix, cut := strings.CutSuffix(strings.ToLower(words), unknown)
	var names []string
	for _, a := range c.choices() {
		if prefix == "" || !cut {
			names = append(names, a.usualName())
		} else {
			names = append(names, prefix+a.names[0])
		}
	}
	return names
}

// refuseColon stops a call such as assert.is_not:equal(1, 1), whose arguments
// are all one place too far on.
func (s *Script) refuseColon(ls *lua.LState, owner *lua.LTable, spelling string) {
	if ls.Get(1) == owner {
		s.state.Raise("write %s with a dot, not a colon", spelling)
	}
}

// check runs an assertion on the arguments in ls.
func (s *Script) check(ls *lua.LState, c chain) int {
	a := c.assertion
	s.refuseColon(ls, c.owner, c.spelling)
	message := c.message
	if c.spy == nil {
		a.readNumerals(ls)
		message = a.takeMessage(ls)
	}
	for i, param := range a.params {
		arg := ls.Get(i + 1)
		if param.optional && arg == lua.LNil {
			continue
		}
		if _, err := param.Type.check(arg, param.Name); err != nil {
			s.state.Raise("%s: %v", c.spelling, err)
		}
	}
	// A call that returns nothing may stand for a lone nil, but one value is no comparison.
	if needed := a.params.required(); needed > 1 && ls.GetTop() < needed {
		s.state.Raise("%s wants %s", c.spelling, a.params.signature())
	}
	if c.spy != nil {
		ls.Insert(c.spy, 1)
	}
	v := a.judge(s, ls)
	if v.holds == c.negated {
		s.state.Raise("%s%s", when(message != "", string(message)+": "), v.explain(c.negated))
	}
	return push(ls, v.results...)
}

// readNumerals makes a number of each numeral that stands where one is wanted, so that it cannot pass for the message.
func (a *assertion) readNumerals(ls *lua.LState) {
	for i, param := range a.params {
		if n, ok := sandbox.AsNumber(ls.Get(i + 1)); ok && param.Type.judges(n) && !param.Type.judges(lua.LString("")) {
			ls.Replace(i+1, n)
		}
	}
}

// takeMessage removes the failure's message from the arguments. It follows the
// last parameter, or stands before an optional one that takes no string.
func (a *assertion) takeMessage(ls *lua.LState) lua.LString {
	for i := a.params.required(); i <= len(a.params); i++ {
		message, ok := ls.Get(i + 1).(lua.LString)
		if !ok || i < len(a.params) && a.params[i].Type.judges(message) {
			continue
		}
		if i < len(a.params) && !a.params[i].Type.judges(ls.Get(i+2)) {
			ls.Replace(i+1, lua.LNil) // it stands in place of the parameter
		} else {
			ls.Remove(i + 1)
		}
		return message
	}
	return ""
}

func push(ls *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		ls.Push(v)
	}
	return len(values)
}

// call calls fn, and lets its error pass.
func call(ls *lua.LState, fn lua.LValue, args ...lua.LValue) []lua.LValue {
	top := ls.GetTop()
	ls.Push(fn)
	ls.Call(push(ls, args...), lua.MultRet)
	results := sandbox.Arguments(ls, top+1)
	ls.SetTop(top)
	return results
}
