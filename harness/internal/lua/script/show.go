package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/lua/sandbox"
)

// How much of a value a message shows.
const (
	shownDepth = 3
	shownItems = 10
	shownBytes = 300
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// show spells a value as a script would write it. It runs no metamethod.
func show(v lua.LValue) string { return showTo(v, shownDepth) }

// plain is show, but leaves a string as it is.
func plain(v lua.LValue) string {
	if text, ok := v.(lua.LString); ok {
		return string(text)
	}
	return show(v)
}

func showTo(v lua.LValue, depth int) string {
	switch v := v.(type) {
	case lua.LString:
		if len(v) > shownBytes {
			return fmt.Sprintf("%q... (%d bytes)", string(v[:shownBytes]), len(v))
		}
		return strconv.Quote(string(v))
	case lua.LNumber:
		return showNumber(float64(v))
	case *lua.LTable:
		if _, ok := asSpy(v); ok {
			return "a spy"
		}
		return showTable(v, depth)
	case *lua.LUserData:
		return v.Metatable.(*lua.LTable).RawGetString("__name").String() + objectName(v)
	case *lua.LFunction, *lua.LState:
		return "a " + v.Type().String()
	}
	return v.String()
}

// showNumber gives every digit that it takes to tell n from its neighbours.
func showNumber(n float64) string {
	text := sandbox.FormatNumber(n)
	if back, err := strconv.ParseFloat(text, 64); err != nil || back == n || text == "nan" {
		return text
	}
	return strconv.FormatFloat(n, 'g', 17, 64)
}

func objectName(object *lua.LUserData) string {
	if named, ok := object.Value.(fmt.Stringer); ok {
		return " " + named.String()
	}
	return ""
}

func showTable(table *lua.LTable, depth int) string {
	var items []string
	size := 0
	for key, value := range sandbox.Pairs(table) {
		if depth == 0 || len(items) == shownItems || size > shownBytes {
			items = append(items, "...")
			break
		}
		item := showTo(value, depth-1)
		if key != lua.LNumber(len(items)+1) {
			item = strings.TrimPrefix(step(key), ".") + " = " + item
		}
		items, size = append(items, item), size+len(item)
	}
	if len(items) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

// step is how a path goes on into a table: .name or [key].
func step(key lua.LValue) string {
	if name, ok := key.(lua.LString); ok && identifier.MatchString(string(name)) {
		return "." + string(name)
	}
	return "[" + showTo(key, 0) + "]"
}
