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
		"find":    func(ls *lua.LState) int { return s.search(ls, true) },
		"format":  s.format,
		"gmatch":  s.gmatch,
		"gsub":    s.gsub,
		"len":     func(ls *lua.LState) int { return push(ls, lua.LNumber(len(stringArg(ls, 1)))) },
		"lower":   editBytes(func(text []byte) { shiftLetters(text, 'A', 'a') }),
		"match":   func(ls *lua.LState) int { return s.search(ls, false) },
		"rep":     stringRep,
		"reverse": editBytes(slices.Reverse),
		"sub": func(ls *lua.LState) int {
			return push(ls, lua.LString(substring(stringArg(ls, 1), intArg(ls, 2), optionalInt(ls, 3, -1))))
		},
		"upper": editBytes(func(text []byte) { shiftLetters(text, 'a', 'A') }),
	}
}

func editBytes(edit func([]byte)) lua.LGFunction {
	return func(ls *lua.LState) int {
		text := []byte(stringArg(ls, 1))
		edit(text)
		return push(ls, lua.LString(text))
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

func stringByte(ls *lua.LState) int {
	first := optionalInt(ls, 2, 1)
	part := substring(stringArg(ls, 1), first, optionalInt(ls, 3, first))
	for _, c := range []byte(part) {
		ls.Push(lua.LNumber(c))
	}
	return len(part)
}

func stringChar(ls *lua.LState) int {
	text := make([]byte, ls.GetTop())
	for i := range text {
		code := intArg(ls, i+1)
		if code < 0 || code > 255 {
			ls.ArgError(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return push(ls, lua.LString(text))
}

func stringRep(ls *lua.LState) int {
	text, count := stringArg(ls, 1), max(intArg(ls, 2), 0)
	checkLength(ls, float64(len(text))*float64(count))
	return push(ls, lua.LString(strings.Repeat(text, count)))
}

// search is string.find, which gives the bounds too, or else string.match.
func (s *State) search(ls *lua.LState, bounds bool) int {
	text, pattern := stringArg(ls, 1), stringArg(ls, 2)
	from := min(max(absolute(optionalInt(ls, 3, 1), text)-1, 0), len(text))
	if bounds && (lua.LVAsBool(ls.Get(4)) || !strings.ContainsAny(pattern, "^$*+?.([%-")) {
		i := strings.Index(text[from:], pattern)
		if i < 0 {
			return push(ls, lua.LNil)
		}
		return push(ls, lua.LNumber(from+i+1), lua.LNumber(from+i+len(pattern)))
	}
	m := s.newMatcher(text, pattern)
	switch {
	case !m.find(from):
		return push(ls, lua.LNil)
	case bounds:
		return push(ls, lua.LNumber(m.start+1), lua.LNumber(m.end)) + push(ls, m.captured()...)
	}
	return push(ls, m.results()...)
}

func (s *State) gmatch(ls *lua.LState) int {
	m, from := &matcher{state: s, text: stringArg(ls, 1), pattern: stringArg(ls, 2)}, 0
	return push(ls, s.Func(func(ls *lua.LState) int {
		if !m.find(from) {
			return 0
		}
		from = max(m.end, m.start+1)
		return push(ls, m.results()...)
	}))
}

func (s *State) gsub(ls *lua.LState) int {
	m := s.newMatcher(stringArg(ls, 1), stringArg(ls, 2))
	ls.CheckTypes(3, lua.LTString, lua.LTNumber, lua.LTTable, lua.LTFunction)
	limit := optionalInt(ls, 4, len(m.text)+1)
	if m.anchored {
		limit = min(limit, 1)
	}
	var out strings.Builder
	count, copied := 0, 0
	for from := 0; count < limit && m.find(from); count++ {
		out.WriteString(m.text[copied:m.start])
		out.WriteString(m.replacement(ls, ls.Get(3)))
		checkLength(ls, float64(out.Len()))
		copied, from = m.end, max(m.end, m.start+1)
	}
	return push(ls, lua.LString(out.String()+m.text[copied:]), lua.LNumber(count))
}

func (m *matcher) replacement(ls *lua.LState, with lua.LValue) string {
	if template, ok := asString(with); ok {
		return m.expand(ls, template)
	}
	var value lua.LValue
	if with.Type() == lua.LTTable {
		value = ls.GetTable(with, m.results()[0])
	} else {
		value = callOne(ls, with, m.results()...)
	}
	if lua.LVIsFalse(value) {
		return m.text[m.start:m.end]
	}
	text, ok := asString(value)
	if !ok {
		ls.RaiseError("invalid replacement value (a %s)", value.Type())
	}
	return text
}

func (m *matcher) expand(ls *lua.LState, template string) string {
	var out []byte
	for {
		before, after, _ := strings.Cut(template, "%")
		out = append(out, before...)
		if after == "" {
			return string(out)
		}
		switch c := after[0]; {
		case c == '0':
			out = append(out, m.text[m.start:m.end]...)
		case !isDigit(c):
			out = append(out, c)
		case int(c-'0') > len(m.results()):
			ls.RaiseError("invalid capture index")
		default:
			text, _ := asString(m.results()[c-'1'])
			out = append(out, text...)
		}
		checkLength(ls, float64(len(out)))
		template = after[1:]
	}
}
