package sandbox

import (
	"fmt"
	"iter"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

// Pairs walks a table in the order of Lua's pairs, which is the same on every
// run. LTable.ForEach follows a Go map.
func Pairs(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := table.Next(lua.LNil); key != lua.LNil && yield(key, value); {
			key, value = table.Next(key)
		}
	}
}

// FormatNumber spells a number as Lua does.
func FormatNumber(n float64) string {
	switch {
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	}
	return strconv.FormatFloat(n, 'g', 14, 64)
}

// asString gives the text of a string or a number.
func asString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return FormatNumber(float64(v)), true
	}
	return "", false
}

// ToString is Lua's tostring. In place of an address it numbers each table or
// function when it first meets it.
func (s *State) ToString(ls *lua.LState, v lua.LValue) string {
	if method := ls.GetMetaField(v, "__tostring"); method != lua.LNil {
		text, ok := asString(callOne(ls, method, v))
		if !ok {
			s.Raise("'__tostring' must return a string")
		}
		return text
	}
	if text, ok := asString(v); ok {
		return text
	}
	if v == lua.LNil || v.Type() == lua.LTBool {
		return v.String()
	}
	if s.identities[v] == 0 {
		s.identities[v] = len(s.identities) + 1
	}
	return fmt.Sprintf("%s: 0x%08x", v.Type(), s.identities[v])
}

func checkLength(ls *lua.LState, length float64) {
	if length > maxString {
		ls.RaiseError("not enough memory: a string may be up to %d MiB long", maxString>>20)
	}
}

// push returns the count, as a function's result wants it.
func push(ls *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		ls.Push(v)
	}
	return len(values)
}

func callOne(ls *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	ls.Push(fn)
	ls.Call(push(ls, args...), 1)
	defer ls.Pop(1)
	return ls.Get(-1)
}

// Arguments lists a call's arguments, starting at the one numbered from.
func Arguments(ls *lua.LState, from int) []lua.LValue {
	values := make([]lua.LValue, 0, ls.GetTop())
	for i := from; i <= ls.GetTop(); i++ {
		values = append(values, ls.Get(i))
	}
	return values
}

func stringArg(ls *lua.LState, n int) string {
	text, ok := asString(ls.Get(n))
	if !ok {
		ls.TypeError(n, lua.LTString)
	}
	return text
}

// intArg clamps, since a conversion out of range differs between CPUs.
func intArg(ls *lua.LState, n int) int {
	const limit = 1 << 53
	number := numberArg(ls, n)
	if math.IsNaN(number) {
		return 0
	}
	return int(max(-limit, min(number, limit)))
}

func optionalInt(ls *lua.LState, n, fallback int) int {
	if ls.Get(n) == lua.LNil {
		return fallback
	}
	return intArg(ls, n)
}
