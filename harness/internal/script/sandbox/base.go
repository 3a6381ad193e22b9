package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) baseLibrary() functions {
	next := s.Func(nextField)
	nextItem := s.Func(nextItem)
	return functions{
		"assert":         s.assert,
		"collectgarbage": func(ls *lua.LState) int { return push(ls, lua.LNumber(0)) },
		"error":          s.error,
		"ipairs":         func(ls *lua.LState) int { return push(ls, nextItem, ls.CheckTable(1), lua.LNumber(0)) },
		"load":           s.load,
		"loadstring":     func(ls *lua.LState) int { return s.loadText(ls, stringArg(ls, 1)) },
		"next":           nextField,
		"pairs":          func(ls *lua.LState) int { return push(ls, next, ls.CheckTable(1), lua.LNil) },
		"pcall":          s.pcall,
		"print":          s.print,
		"rawset":         rawSet,
		"select":         selectFrom,
		"setmetatable":   setMetatable,
		"tonumber":       toNumber,
		"tostring":       func(ls *lua.LState) int { return push(ls, lua.LString(s.ToString(ls, ls.CheckAny(1)))) },
		"unpack":         unpack,
		"xpcall":         s.xpcall,
	}.with("_G", 0, "getmetatable rawequal rawget type").with("_G", 1, "getfenv setfenv")
}

func nextField(ls *lua.LState) int {
	table, key := ls.CheckTable(1), ls.Get(2)
	// If table.remove has cut the list short of this index, gopher-lua would skip
	// the first named field. Storing nil there makes the list long enough again.
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n <= maxList && table.RawGet(key) == lua.LNil {
		table.RawSet(key, lua.LNil)
	}
	key, value := table.Next(key)
	if key == lua.LNil {
		return push(ls, lua.LNil)
	}
	return push(ls, key, value)
}

func nextItem(ls *lua.LState) int {
	index := lua.LNumber(intArg(ls, 2) + 1)
	if item := ls.CheckTable(1).RawGet(index); item != lua.LNil {
		return push(ls, index, item)
	}
	return 0
}

func (s *State) assert(ls *lua.LState) int {
	if !lua.LVAsBool(ls.CheckAny(1)) {
		s.Raise("%s", ls.OptString(2, "assertion failed!"))
	}
	return ls.GetTop()
}

func (s *State) error(ls *lua.LState) int {
	thrown, level := ls.Get(1), optionalInt(ls, 2, 1)
	if text, ok := asString(thrown); ok && level > 0 {
		if pos, ok := s.posAt(level); ok {
			thrown = lua.LString(pos.String() + ": " + text)
		}
	}
	panic(&Error{Value: thrown, Stack: s.Stack()})
}

func (s *State) pcall(ls *lua.LState) int {
	results, failure := s.Try(ls.CheckAny(1), Arguments(ls, 2)...)
	if failure != nil {
		return push(ls, lua.LFalse, failure.Value)
	}
	return push(ls, lua.LTrue) + push(ls, results...)
}

func (s *State) xpcall(ls *lua.LState) int {
	handler := ls.CheckAny(2)
	results, failure := s.Try(ls.Get(1))
	if failure == nil {
		return push(ls, lua.LTrue) + push(ls, results...)
	}
	outer := s.handling
	s.handling = failure
	results, failure = s.Try(handler, failure.Value)
	s.handling = outer
	if failure != nil {
		return push(ls, lua.LFalse, lua.LString("error in error handling"))
	}
	return push(ls, lua.LFalse, append(results, lua.LNil)[0])
}

func (s *State) traceback(ls *lua.LState) int {
	text, ok := asString(ls.Get(1))
	if ok {
		text += "\n"
	} else if ls.GetTop() > 0 {
		return push(ls, ls.Get(1))
	}
	stack := s.Stack()
	if s.handling != nil {
		stack = s.handling.Stack
	}
	text += "stack traceback:"
	for _, pos := range stack {
		text += "\n\t" + pos.String()
	}
	return push(ls, lua.LString(text))
}

func (s *State) print(ls *lua.LState) int {
	words := make([]string, ls.GetTop())
	for i := range words {
		words[i] = s.ToString(ls, ls.Get(i+1))
	}
	s.config.Print(strings.Join(words, "\t"))
	return 0
}

func (s *State) load(ls *lua.LState) int {
	reader := ls.CheckFunction(1)
	var text strings.Builder
	for {
		piece, _ := asString(callOne(ls, reader))
		if piece == "" {
			return s.loadText(ls, text.String())
		}
		checkLength(ls, float64(text.Len()+len(piece)))
		text.WriteString(piece)
	}
}

func (s *State) loadText(ls *lua.LState, text string) int {
	if len(text) > maxSource {
		return push(ls, lua.LNil, lua.LString("the chunk is too long"))
	}
	proto, err := compile(text, strings.TrimLeft(ls.OptString(2, "[string]"), "=@"))
	if err != nil {
		return push(ls, lua.LNil, lua.LString(err.Error()))
	}
	return push(ls, s.root.NewFunctionFromProto(proto))
}

// rawSet returns the table; gopher-lua's returns nothing.
func rawSet(ls *lua.LState) int {
	ls.RawSet(ls.CheckTable(1), ls.CheckAny(2), ls.CheckAny(3))
	return push(ls, ls.Get(1))
}

// setMetatable takes tables alone; gopher-lua's takes any value.
func setMetatable(ls *lua.LState) int {
	table := ls.CheckTable(1)
	ls.CheckTypes(2, lua.LTNil, lua.LTTable)
	if ls.GetMetaField(table, "__metatable") != lua.LNil {
		ls.RaiseError("cannot change a protected metatable")
	}
	table.Metatable = ls.Get(2)
	return push(ls, table)
}

func toNumber(ls *lua.LState) int {
	value, base := ls.CheckAny(1), optionalInt(ls, 2, 10)
	if base < 2 || base > 36 {
		ls.ArgError(2, "base out of range")
	}
	if base != 10 {
		if n, ok := parseInBase(stringArg(ls, 1), base); ok {
			return push(ls, lua.LNumber(n))
		}
	} else if n, ok := AsNumber(value); ok {
		return push(ls, n)
	}
	return push(ls, lua.LNil)
}

func selectFrom(ls *lua.LState) int {
	top := ls.GetTop()
	if text, ok := ls.Get(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		return push(ls, lua.LNumber(top-1))
	}
	index := min(intArg(ls, 1), top)
	if index < 0 {
		index += top
	}
	if index < 1 {
		ls.ArgError(1, "index out of range")
	}
	return top - index
}

func unpack(ls *lua.LState) int {
	list := ls.CheckTable(1)
	first, last := optionalInt(ls, 2, 1), optionalInt(ls, 3, list.Len())
	if last-first >= maxRegisters/2 {
		ls.RaiseError("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		ls.Push(list.RawGet(lua.LNumber(i)))
	}
	return max(0, last-first+1)
}
