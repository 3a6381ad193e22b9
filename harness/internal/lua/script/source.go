package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/lua/sandbox"
	"github.com/treadlab/treadlab/internal/luatext"
)

var keywords = strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")

// IsName reports whether text can be the name of a variable.
func IsName(text string) bool {
	return identifier.MatchString(text) && !slices.Contains(keywords, text)
}

// Source writes the call's arguments as Lua, with their brackets. nameOf gives
// the variable that holds an object. No parameter may be a Function or Any.
func (c *Call) Source(nameOf func(object any) string) string {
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
	texts := Each(args, func(arg lua.LValue) string { return sourceOf(arg, nameOf) })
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
			if key.Type() == lua.LTString && IsName(key.String()) {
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
