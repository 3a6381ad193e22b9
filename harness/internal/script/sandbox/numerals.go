package sandbox

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua reads a string as Go reads a literal, so that "010" is 8 and
// "0b11" is 3. This file keeps every string away from that reader.

const spaces = " \t\n\v\f\r"

// parseNumber reads what Lua 5.1 does, which is what C's strtod does.
func parseNumber(text string) (float64, bool) {
	text, negative := cutSign(strings.Trim(text, spaces))
	if text == "" || text[0] == '+' || text[0] == '-' || strings.Contains(text, "_") {
		return 0, false
	}
	if len(text) > 1 && (text[1] == 'x' || text[1] == 'X') && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	n, err := strconv.ParseFloat(text, 64)
	if negative {
		n = -n
	}
	return n, err == nil || errors.Is(err, strconv.ErrRange) // which gives infinity
}

// parseInBase reads what C's strtoul does.
func parseInBase(text string, base int) (uint64, bool) {
	digits, negative := cutSign(strings.ToLower(strings.Trim(text, spaces)))
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if negative && err == nil {
		n = -n
	}
	isForeign := func(r rune) bool { return !strings.ContainsRune("0123456789abcdefghijklmnopqrstuvwxyz"[:base], r) }
	return n, digits != "" && !strings.ContainsFunc(digits, isForeign)
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

// AsNumber gives the value of a number, or of a string that is a numeral.
func AsNumber(v lua.LValue) (lua.LNumber, bool) {
	if text, ok := v.(lua.LString); ok {
		n, ok := parseNumber(string(text))
		return lua.LNumber(n), ok
	}
	n, ok := v.(lua.LNumber)
	return n, ok
}

func numberArg(ls *lua.LState, i int) float64 {
	n, ok := AsNumber(ls.Get(i))
	if !ok {
		ls.TypeError(i, lua.LTNumber)
	}
	return float64(n)
}

// readingNumerals turns the strings among fn's first count arguments into numbers, or refuses them.
func readingNumerals(count int, fn lua.LGFunction) lua.LGFunction {
	return func(ls *lua.LState) int {
		for i := min(count, ls.GetTop()); i >= 1; i-- {
			if _, isText := ls.Get(i).(lua.LString); isText {
				ls.Replace(i, lua.LNumber(numberArg(ls, i)))
			}
		}
		return fn(ls)
	}
}

// loopBound reads the start, limit or step of a for loop. The loop refuses what is still no number.
func loopBound(ls *lua.LState) int {
	if text, ok := ls.Get(1).(lua.LString); ok {
		if n, ok := AsNumber(text); ok {
			return push(ls, n)
		}
	}
	return 1
}

// stringArithmetic is for the metatable of strings, which gopher-lua asks before
// it reads a string itself. So arithmetic on numbers pays nothing for it.
var stringArithmetic = functions{
	"__add": arithmetic("__add", func(a, b float64) float64 { return a + b }),
	"__sub": arithmetic("__sub", func(a, b float64) float64 { return a - b }),
	"__mul": arithmetic("__mul", func(a, b float64) float64 { return a * b }),
	"__div": arithmetic("__div", func(a, b float64) float64 { return a / b }),
	"__pow": arithmetic("__pow", math.Pow),
	"__unm": func(ls *lua.LState) int {
		n, ok := AsNumber(ls.Get(1))
		if !ok {
			ls.RaiseError("attempt to perform arithmetic on a string value")
		}
		return push(ls, -n)
	},
}

// modulo is Lua 5.1's, in which 1 % 0.1 is 0; gopher-lua's is that of later
// versions. The conversion keeps a CPU from fusing the product with the difference.
var modulo = arithmetic("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) })

func arithmetic(event string, operate func(a, b float64) float64) lua.LGFunction {
	return func(ls *lua.LState) int {
		left, right := ls.Get(1), ls.Get(2)
		a, leftOK := AsNumber(left)
		b, rightOK := AsNumber(right)
		if leftOK && rightOK {
			return push(ls, lua.LNumber(operate(float64(a), float64(b))))
		}
		for _, operand := range []lua.LValue{left, right} {
			// A string's metamethod is this function, if there is one in stringArithmetic.
			if method := ls.GetMetaField(operand, event); method != lua.LNil && (operand.Type() != lua.LTString || event == "__mod") {
				return push(ls, callOne(ls, method, left, right))
			}
		}
		if leftOK {
			left = right
		}
		ls.RaiseError("attempt to perform arithmetic on a %s value", left.Type())
		return 0
	}
}
