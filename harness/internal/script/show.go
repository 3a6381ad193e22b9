package script

import (
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/luatext"
)

// How much of a value a message shows.
const (
	shownDepth = 3
	shownItems = 10
	shownBytes = 300
)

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
	if name, ok := key.(lua.LString); ok && luatext.IsName(string(name)) {
		return "." + string(name)
	}
	return "[" + showTo(key, 0) + "]"
}

// Source writes the call's arguments as Lua, with their brackets. nameOf gives
// the variable that holds an object. No parameter may be a Function or Any.
func (c *Call) Source(nameOf func(object any) string) string {
	return c.spell(func(arg lua.LValue) string { return sourceOf(arg, nameOf) })
}

// Brief is Source for any call, with long values cut short.
func (c *Call) Brief() string { return c.spell(show) }

// Show spells a method's result, cut short. It is empty if there is none.
func (c *Call) Show(result any) string {
	if result == nil {
		return ""
	}
	return strings.Join(Each(c.script.results(result), show), ", ")
}

func (c *Call) spell(one func(lua.LValue) string) string {
	var args []lua.LValue
	r := c.args.data.(record)
	for i, v := range r.values {
		switch {
		case r.fields[i].repeated:
			for _, item := range v.List() {
				args = append(args, item.raw)
			}
		case v.IsNil():
			args = append(args, lua.LNil)
		default:
			args = append(args, v.raw)
		}
	}
	for len(args) > 0 && args[len(args)-1] == lua.LNil {
		args = args[:len(args)-1]
	}
	texts := Each(args, one)
	if len(args) == 1 && args[0].Type() == lua.LTTable {
		return " " + texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func sourceOf(v lua.LValue, nameOf func(any) string) string {
	switch v := v.(type) {
	case lua.LString:
		return luatext.Quote(string(v))
	case *lua.LUserData:
		return nameOf(v.Value)
	case *lua.LTable:
		var items []string
		for key, value := range sandbox.Pairs(v) {
			item := sourceOf(value, nameOf)
			if key.Type() == lua.LTString && luatext.IsName(key.String()) {
				item = key.String() + " = " + item
			} else if key != lua.LNumber(len(items)+1) {
				item = "[" + sourceOf(key, nameOf) + "] = " + item
			}
			items = append(items, item)
		}
		if items == nil {
			return "{}"
		}
		return "{ " + strings.Join(items, ", ") + " }"
	}
	return show(v)
}
