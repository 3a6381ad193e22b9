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

func linkOperators(proto *lua.FunctionProto) {
	for i, constant := range proto.Constants {
		if operator := operators[constant]; operator != nil {
			proto.Constants[i] = operator
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		linkOperators(inner)
	}
}

func length(L *lua.LState) int {
	switch v := L.Get(1).(type) {
	case lua.LString:
		return push(L, lua.LNumber(len(v)))
	case *lua.LTable:
		return push(L, lua.LNumber(listLength(L, v)))
	}
	L.RaiseError("attempt to get length of a %s value", L.Get(1).Type())
	return 0
}

// listLength refuses a list so long that gopher-lua has stopped counting.
func listLength(L *lua.LState, list *lua.LTable) int {
	length := list.Len()
	if length > maxList {
		L.RaiseError("not enough memory: a list may hold up to %d items", maxList)
	}
	return length
}

// concat spells numbers as Lua does, and bounds the length.
func concat(L *lua.LState) int {
	right := L.Get(-1)
	for i := L.GetTop() - 1; i >= 1; i-- {
		right = concatPair(L, L.Get(i), right)
	}
	return push(L, right)
}

func concatPair(L *lua.LState, left, right lua.LValue) lua.LValue {
	a, leftOK := asString(left)
	b, rightOK := asString(right)
	if leftOK && rightOK {
		checkLength(L, float64(len(a)+len(b)))
		return lua.LString(a + b)
	}
	for _, operand := range []lua.LValue{left, right} {
		if method := L.GetMetaField(operand, "__concat"); method != lua.LNil {
			return callOne(L, method, left, right)
		}
	}
	if leftOK {
		left = right
	}
	L.RaiseError("attempt to concatenate a %s value", left.Type())
	return nil
}
