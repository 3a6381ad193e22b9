package sandbox

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) baseLibrary() functions {
	next := stock().RawGetString("next")
	nextItem := s.Func(nextItem)
	return functions{
		"assert":         s.assert,
		"collectgarbage": func(L *lua.LState) int { return push(L, lua.LNumber(0)) },
		"error":          s.error,
		"ipairs":         func(L *lua.LState) int { return push(L, nextItem, L.CheckTable(1), lua.LNumber(0)) },
		"load":           s.load,
		"loadstring":     func(L *lua.LState) int { return s.loadText(L, stringArg(L, 1)) },
		"pairs":          func(L *lua.LState) int { return push(L, next, L.CheckTable(1), lua.LNil) },
		"pcall":          s.pcall,
		"print":          s.print,
		"setmetatable":   setMetatable,
		"tonumber":       toNumber,
		"tostring":       func(L *lua.LState) int { return push(L, lua.LString(s.ToString(L, L.CheckAny(1)))) },
		"unpack":         unpack,
		"xpcall":         s.xpcall,
	}.with("_G", "getfenv getmetatable next rawequal rawget rawset select setfenv type")
}

func nextItem(L *lua.LState) int {
	index := lua.LNumber(intArg(L, 2) + 1)
	if item := L.CheckTable(1).RawGet(index); item != lua.LNil {
		return push(L, index, item)
	}
	return 0
}

func (s *State) assert(L *lua.LState) int {
	if !lua.LVAsBool(L.CheckAny(1)) {
		s.Raise("%s", L.OptString(2, "assertion failed!"))
	}
	return L.GetTop()
}

func (s *State) error(L *lua.LState) int {
	thrown, level := L.Get(1), optionalInt(L, 2, 1)
	if text, ok := asString(thrown); ok && level > 0 {
		if f, ok := s.frameAt(level); ok {
			if pos, ok := f.pos(); ok {
				thrown = lua.LString(pos.String() + ": " + text)
			}
		}
	}
	panic(&Error{Value: thrown, Stack: s.Stack()})
}

func (s *State) pcall(L *lua.LState) int {
	results, failure := s.Try(L.CheckAny(1), arguments(L, 2)...)
	if failure != nil {
		return push(L, lua.LFalse, failure.Value)
	}
	return push(L, lua.LTrue) + push(L, results...)
}

func (s *State) xpcall(L *lua.LState) int {
	handler := L.CheckAny(2)
	results, failure := s.Try(L.Get(1))
	if failure == nil {
		return push(L, lua.LTrue) + push(L, results...)
	}
	outer := s.handling
	s.handling = failure
	results, failure = s.Try(handler, failure.Value)
	s.handling = outer
	if failure != nil {
		return push(L, lua.LFalse, lua.LString("error in error handling"))
	}
	return push(L, lua.LFalse, append(results, lua.LNil)[0])
}

func (s *State) traceback(L *lua.LState) int {
	text, ok := asString(L.Get(1))
	if ok {
		text += "\n"
	} else if L.GetTop() > 0 {
		return push(L, L.Get(1))
	}
	stack := s.Stack()
	if s.handling != nil {
		stack = s.handling.Stack
	}
	text += "stack traceback:"
	for _, pos := range stack {
		text += "\n\t" + pos.String()
	}
	return push(L, lua.LString(text))
}

func (s *State) print(L *lua.LState) int {
	words := make([]string, L.GetTop())
	for i := range words {
		words[i] = s.ToString(L, L.Get(i+1))
	}
	s.config.Print(strings.Join(words, "\t"))
	return 0
}

func (s *State) load(L *lua.LState) int {
	reader := L.CheckFunction(1)
	var text strings.Builder
	for {
		piece, _ := asString(callOne(L, reader))
		if piece == "" {
			return s.loadText(L, text.String())
		}
		checkLength(L, float64(text.Len()+len(piece)))
		text.WriteString(piece)
	}
}

func (s *State) loadText(L *lua.LState, text string) int {
	if len(text) > maxSource {
		return push(L, lua.LNil, lua.LString("the chunk is too long"))
	}
	proto, err := compile(text, strings.TrimLeft(L.OptString(2, "[string]"), "=@"))
	if err != nil {
		return push(L, lua.LNil, lua.LString(err.Error()))
	}
	return push(L, s.root.NewFunctionFromProto(proto))
}

// setMetatable takes tables alone; gopher-lua's takes any value.
func setMetatable(L *lua.LState) int {
	table := L.CheckTable(1)
	L.CheckTypes(2, lua.LTNil, lua.LTTable)
	if L.GetMetaField(table, "__metatable") != lua.LNil {
		L.RaiseError("cannot change a protected metatable")
	}
	table.Metatable = L.Get(2)
	return push(L, table)
}

func toNumber(L *lua.LState) int {
	value, base := L.CheckAny(1), optionalInt(L, 2, 10)
	if base < 2 || base > 36 {
		L.ArgError(2, "base out of range")
	}
	if base != 10 {
		digits := strings.ToLower(strings.Trim(stringArg(L, 1), spaces))
		if base == 16 {
			digits = strings.TrimPrefix(digits, "0x")
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil {
			return push(L, lua.LNumber(n))
		}
		return push(L, lua.LNil)
	}
	switch value := value.(type) {
	case lua.LNumber:
		return push(L, value)
	case lua.LString:
		if n, ok := parseNumber(string(value)); ok {
			return push(L, lua.LNumber(n))
		}
	}
	return push(L, lua.LNil)
}

func unpack(L *lua.LState) int {
	list := L.CheckTable(1)
	first, last := optionalInt(L, 2, 1), optionalInt(L, 3, list.Len())
	if last-first >= maxRegisters/2 {
		L.RaiseError("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(list.RawGet(lua.LNumber(i)))
	}
	return max(0, last-first+1)
}
