package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) stringLibrary() functions {
	return functions{
		"byte":    stringByte,
		"char":    stringChar,
		"find":    func(L *lua.LState) int { return s.search(L, true) },
		"format":  s.format,
		"gmatch":  s.gmatch,
		"gsub":    s.gsub,
		"len":     func(L *lua.LState) int { return push(L, lua.LNumber(len(stringArg(L, 1)))) },
		"lower":   editBytes(func(text []byte) { shiftLetters(text, 'A', 'a') }),
		"match":   func(L *lua.LState) int { return s.search(L, false) },
		"rep":     stringRep,
		"reverse": editBytes(slices.Reverse),
		"sub": func(L *lua.LState) int {
			return push(L, lua.LString(substring(stringArg(L, 1), intArg(L, 2), optionalInt(L, 3, -1))))
		},
		"upper": editBytes(func(text []byte) { shiftLetters(text, 'a', 'A') }),
	}
}

func editBytes(edit func([]byte)) lua.LGFunction {
	return func(L *lua.LState) int {
		text := []byte(stringArg(L, 1))
		edit(text)
		return push(L, lua.LString(text))
	}
}

func shiftLetters(text []byte, from, to byte) {
	for i, c := range text {
		if c-from < 26 {
			text[i] = c - from + to
		}
	}
}

// absolute resolves an index that counts from the end.
func absolute(index int, text string) int {
	if index < 0 {
		return max(0, len(text)+index+1)
	}
	return index
}

func substring(text string, first, last int) string {
	first, last = max(absolute(first, text), 1), min(absolute(last, text), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func stringByte(L *lua.LState) int {
	first := optionalInt(L, 2, 1)
	part := substring(stringArg(L, 1), first, optionalInt(L, 3, first))
	for _, c := range []byte(part) {
		L.Push(lua.LNumber(c))
	}
	return len(part)
}

func stringChar(L *lua.LState) int {
	text := make([]byte, L.GetTop())
	for i := range text {
		code := intArg(L, i+1)
		if code < 0 || code > 255 {
			L.ArgError(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return push(L, lua.LString(text))
}

func stringRep(L *lua.LState) int {
	text, count := stringArg(L, 1), max(intArg(L, 2), 0)
	checkLength(L, float64(len(text))*float64(count))
	return push(L, lua.LString(strings.Repeat(text, count)))
}

// Find is string.find from the start of text, without the captures.
func (s *State) Find(text, pattern string) bool {
	return s.newMatcher(text, pattern).find(0)
}

// search is string.find, which gives the bounds too, or else string.match.
func (s *State) search(L *lua.LState, bounds bool) int {
	text, pattern := stringArg(L, 1), stringArg(L, 2)
	from := min(max(absolute(optionalInt(L, 3, 1), text)-1, 0), len(text))
	if bounds && (lua.LVAsBool(L.Get(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-")) {
		i := strings.Index(text[from:], pattern)
		if i < 0 {
			return push(L, lua.LNil)
		}
		return push(L, lua.LNumber(from+i+1), lua.LNumber(from+i+len(pattern)))
	}
	m := s.newMatcher(text, pattern)
	switch {
	case !m.find(from):
		return push(L, lua.LNil)
	case bounds:
		return push(L, lua.LNumber(m.start+1), lua.LNumber(m.end)) + push(L, m.captured()...)
	}
	return push(L, m.results()...)
}

func (s *State) gmatch(L *lua.LState) int {
	m, from := &matcher{state: s, text: stringArg(L, 1), pattern: stringArg(L, 2)}, 0
	return push(L, s.Func(func(L *lua.LState) int {
		if !m.find(from) {
			return 0
		}
		from = max(m.end, m.start+1)
		return push(L, m.results()...)
	}))
}

func (s *State) gsub(L *lua.LState) int {
	m := s.newMatcher(stringArg(L, 1), stringArg(L, 2))
	L.CheckTypes(3, lua.LTString, lua.LTNumber, lua.LTTable, lua.LTFunction)
	limit := optionalInt(L, 4, len(m.text)+1)
	if m.anchored {
		limit = min(limit, 1)
	}
	var out strings.Builder
	count, copied := 0, 0
	for from := 0; count < limit && m.find(from); count++ {
		out.WriteString(m.text[copied:m.start])
		out.WriteString(m.replacement(L, L.Get(3)))
		checkLength(L, float64(out.Len()))
		copied, from = m.end, max(m.end, m.start+1)
	}
	return push(L, lua.LString(out.String()+m.text[copied:]), lua.LNumber(count))
}

func (m *matcher) replacement(L *lua.LState, with lua.LValue) string {
	if template, ok := asString(with); ok {
		return m.expand(L, template)
	}
	var value lua.LValue
	if with.Type() == lua.LTTable {
		value = L.GetTable(with, m.results()[0])
	} else {
		value = callOne(L, with, m.results()...)
	}
	if lua.LVIsFalse(value) {
		return m.text[m.start:m.end]
	}
	text, ok := asString(value)
	if !ok {
		L.RaiseError("invalid replacement value (a %s)", value.Type())
	}
	return text
}

func (m *matcher) expand(L *lua.LState, template string) string {
	var out []byte
	for {
		before, after, _ := strings.Cut(template, "%")
		if out = append(out, before...); after == "" {
			return string(out)
		}
		switch c := after[0]; {
		case c == '0':
			out = append(out, m.text[m.start:m.end]...)
		case !isDigit(c):
			out = append(out, c)
		case int(c-'0') > len(m.results()):
			L.RaiseError("invalid capture index")
		default:
			text, _ := asString(m.results()[c-'1'])
			out = append(out, text...)
		}
		checkLength(L, float64(len(out)))
		template = after[1:]
	}
}
