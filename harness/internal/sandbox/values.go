package sandbox

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const spaces = " \t\n\v\f\r"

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

var numeral = regexp.MustCompile(`^[-+]?(?:(0[xX][[:xdigit:]]+)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)$`)

func parseNumber(text string) (float64, bool) {
	text = strings.Trim(text, spaces)
	parts := numeral.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	if parts[1] != "" {
		text += "p0"
	}
	n, _ := strconv.ParseFloat(text, 64) // out of range is infinity, as in C
	return n, true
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
func (s *State) ToString(L *lua.LState, v lua.LValue) string {
	if method := L.GetMetaField(v, "__tostring"); method != lua.LNil {
		text, ok := asString(callOne(L, method, v))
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

func checkLength(L *lua.LState, length float64) {
	if length > maxString {
		L.RaiseError("not enough memory: a string may be up to %d MiB long", maxString>>20)
	}
}

// push returns the count, as a function's result wants it.
func push(L *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		L.Push(v)
	}
	return len(values)
}

func callOne(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	L.Push(fn)
	L.Call(push(L, args...), 1)
	defer L.Pop(1)
	return L.Get(-1)
}

func arguments(L *lua.LState, from int) []lua.LValue {
	values := make([]lua.LValue, 0, L.GetTop())
	for i := from; i <= L.GetTop(); i++ {
		values = append(values, L.Get(i))
	}
	return values
}

func stringArg(L *lua.LState, n int) string {
	text, ok := asString(L.Get(n))
	if !ok {
		L.TypeError(n, lua.LTString)
	}
	return text
}

// intArg clamps, since a conversion out of range differs between CPUs.
func intArg(L *lua.LState, n int) int {
	const limit = 1 << 53
	number := float64(L.CheckNumber(n))
	if math.IsNaN(number) {
		return 0
	}
	return int(max(-limit, min(number, limit)))
}

func optionalInt(L *lua.LState, n, fallback int) int {
	if L.Get(n) == lua.LNil {
		return fallback
	}
	return intArg(L, n)
}
