package sandbox

import lua "github.com/yuin/gopher-lua"

// A syntax tree cannot hold a function, so a call of an operator names it by
// one of these strings until the chunk is compiled.
const (
	concatMark = "\x00operator ..\x00"
	lengthMark = "\x00operator #\x00"
)

var operators = map[lua.LValue]*lua.LFunction{
	lua.LString(concatMark): {IsG: true, GFunction: concat},
	lua.LString(lengthMark): {IsG: true, GFunction: length},
}

func length(ls *lua.LState) int {
	switch v := ls.Get(1).(type) {
	case lua.LString:
		return push(ls, lua.LNumber(len(v)))
	case *lua.LTable:
		return push(ls, lua.LNumber(listLength(ls, v)))
	}
	ls.RaiseError("attempt to get length of a %s value", ls.Get(1).Type())
	return 0
}

// listLength refuses a list so long that gopher-lua has stopped counting.
func listLength(ls *lua.LState, list *lua.LTable) int {
	length := list.Len()
	if length > maxList {
		ls.RaiseError("not enough memory: a list may hold up to %d items", maxList)
	}
	return length
}

// concat spells numbers as Lua does, and bounds the length.
func concat(ls *lua.LState) int {
	right := ls.Get(-1)
	for i := ls.GetTop() - 1; i >= 1; i-- {
		right = concatPair(ls, ls.Get(i), right)
	}
	return push(ls, right)
}

func concatPair(ls *lua.LState, left, right lua.LValue) lua.LValue {
	a, leftOK := asString(left)
	b, rightOK := asString(right)
	if leftOK && rightOK {
		checkLength(ls, float64(len(a)+len(b)))
		return lua.LString(a + b)
	}
	for _, operand := range []lua.LValue{left, right} {
		if method := ls.GetMetaField(operand, "__concat"); method != lua.LNil {
			return callOne(ls, method, left, right)
		}
	}
	if leftOK {
		left = right
	}
	ls.RaiseError("attempt to concatenate a %s value", left.Type())
	return nil
}
