package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var (
	directive = regexp.MustCompile(`(?s)^([-+ #0]*)(\d{0,2})(\.\d{0,2})?(.?)`)
	quoting   = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)
)

// conversion is one directive of string.format, as written.
type conversion struct{ flags, width, precision, verb string }

func (s *State) format(ls *lua.LState) int {
	var out strings.Builder
	template, arg := stringArg(ls, 1), 1
	for {
		before, after, found := strings.Cut(template, "%")
		out.WriteString(before)
		if !found {
			return push(ls, lua.LString(out.String()))
		}
		parts := directive.FindStringSubmatch(after)
		template = after[len(parts[0]):]
		if parts[0] == "%" {
			out.WriteByte('%')
			continue
		}
		arg++
		out.WriteString(s.convert(ls, arg, conversion{parts[1], parts[2], parts[3], parts[4]}))
		checkLength(ls, float64(out.Len()))
	}
}

func (s *State) convert(ls *lua.LState, arg int, c conversion) string {
	switch c.verb {
	case "d", "i":
		return c.sprintf("d", wholeArg(ls, arg))
	case "u":
		return c.sprintf("d", uint64(wholeArg(ls, arg)))
	case "o", "x", "X":
		return c.sprintf(c.verb, uint64(wholeArg(ls, arg)))
	case "e", "E", "f", "g", "G":
		n := numberArg(ls, arg)
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return c.pad(FormatNumber(n))
		}
		c.precision = cmp.Or(c.precision, ".6")
		return c.sprintf(c.verb, n)
	case "c":
		return c.pad(string([]byte{byte(intArg(ls, arg))}))
	case "q":
		return `"` + quoting.Replace(stringArg(ls, arg)) + `"`
	case "s":
		text := s.ToString(ls, ls.CheckAny(arg))
		if c.precision != "" {
			limit, _ := strconv.Atoi(c.precision[1:]) // no digits is 0
			text = text[:min(limit, len(text))]
		}
		return c.pad(text)
	}
	s.Raise("invalid option '%%%s' to 'format'", c.verb)
	return ""
}

func wholeArg(ls *lua.LState, arg int) int64 {
	n := numberArg(ls, arg)
	if !(math.Abs(n) < 1<<63) {
		ls.ArgError(arg, "number has no integer representation")
	}
	return int64(n)
}

func (c conversion) sprintf(verb string, value any) string {
	return fmt.Sprintf("%"+c.flags+c.width+c.precision+verb, value)
}

// pad counts bytes, where Go's fmt would count runes.
func (c conversion) pad(text string) string {
	width, _ := strconv.Atoi(c.width) // no digits is 0
	padding := strings.Repeat(" ", max(0, width-len(text)))
	if strings.Contains(c.flags, "-") {
		return text + padding
	}
	return padding + text
}
