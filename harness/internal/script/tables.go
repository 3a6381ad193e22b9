package script

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/suggest"
)

// Field is a parameter, a result, or a key of a table.
type Field struct {
	Name string
	Type *Type
	Doc  string

	optional, repeated bool
}

// Req is a field that must be given.
func Req(name string, t *Type, doc string) Field { return Field{Name: name, Type: t, Doc: doc} }

// Opt is a field that may be nil.
func Opt(name string, t *Type, doc string) Field {
	return Field{Name: name, Type: t, Doc: doc, optional: true}
}

// Rest is a last parameter that takes all further arguments, and is read by List.
func Rest(name string, t *Type, doc string) Field {
	return Field{Name: name, Type: t, Doc: doc, optional: true, repeated: true}
}

func (f Field) check(v lua.LValue, path string) (Value, error) {
	switch {
	case v != lua.LNil:
		return f.Type.check(v, path)
	case f.optional || f.Type == Any:
		return Value{}, nil
	}
	return Value{}, fmt.Errorf("%s is missing or nil; it must be %s", path, f.Type.want)
}

// Fields is a list of fields, in the order that the reference shows.
type Fields []Field

func (fs Fields) index(name string) int {
	return slices.IndexFunc(fs, func(f Field) bool { return f.Name == name })
}

func (fs Fields) names() []string {
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = f.Name
		if f.repeated {
			names[i] = "..."
		}
	}
	return names
}

func (fs Fields) signature() string { return "(" + strings.Join(fs.names(), ", ") + ")" }

// required is how many fields there are up to the last one that must be given.
func (fs Fields) required() int {
	n := len(fs)
	for n > 0 && fs[n-1].optional {
		n--
	}
	return n
}

func tableType(name, want string, parts []*Type, read func(*lua.LTable, string) (any, error)) *Type {
	return &Type{
		name: name, want: want, parts: parts, is: []lua.LValueType{lua.LTTable},
		read: func(v lua.LValue, path string) (any, error) { return read(v.(*lua.LTable), path) },
	}
}

// Record is a table with these keys and no others: a call's options, or a
// result. It is read by Get.
func Record(name, doc string, fields ...Field) *Type {
	keys := Fields(fields)
	t := tableType(name, "a table of "+strings.Join(keys.names(), ", "), nil, func(table *lua.LTable, path string) (any, error) {
		for key, value := range sandbox.Pairs(table) {
			if key.Type() != lua.LTString {
				return nil, fmt.Errorf("%s has %s without a key%s", path, show(value), suggest.Hint("", keys.names()))
			}
			if keys.index(key.String()) < 0 {
				return nil, fmt.Errorf("%s has no key %s%s", path, show(key), suggest.Hint(key.String(), keys.names()))
			}
		}
		return keys.read(path+".", func(i int) lua.LValue { return table.RawGetString(keys[i].Name) })
	})
	t.doc, t.fields = doc, fields
	return t
}

// Tuple is a list with a fixed meaning for each place, such as { w, h }. The
// places may be given by name too. It is read by Get.
func Tuple(name, doc string, fields ...Field) *Type {
	keys, named := Fields(fields), Record(name, doc, fields...)
	var places, pairs []string
	var parts []*Type
	for _, f := range fields {
		places, pairs, parts = append(places, f.Type.name), append(pairs, f.Name+": "+f.Type.name), append(parts, f.Type)
	}
	t := tableType(name, "{ "+strings.Join(keys.names(), ", ")+" }", parts, func(table *lua.LTable, path string) (any, error) {
		if table.Len() == 0 {
			return named.read(table, path)
		}
		if table.Len() > len(keys) || !isList(table) {
			return nil, errMismatch
		}
		return keys.read(path+".", func(i int) lua.LValue { return table.RawGetInt(i + 1) })
	})
	t.doc, t.alias = doc, "["+strings.Join(places, ", ")+"]|{ "+strings.Join(pairs, ", ")+" }"
	return t
}

// read checks the value that get gives for each field.
func (fs Fields) read(prefix string, get func(i int) lua.LValue) (record, error) {
	values := make([]Value, len(fs))
	for i, f := range fs {
		var err error
		if values[i], err = f.check(get(i), prefix+f.Name); err != nil {
			return record{}, err
		}
	}
	return record{fs, values}, nil
}

func isList(table *lua.LTable) bool {
	count := 0
	for range sandbox.Pairs(table) {
		count++
	}
	return count == table.Len() && (count == 0 || table.RawGetInt(1) != lua.LNil)
}

// ListOf is a list, and is read by List.
func ListOf(item *Type) *Type {
	name := item.name + "[]"
	if strings.Contains(item.name, "|") {
		name = "(" + item.name + ")[]"
	}
	return tableType(name, "a list, each item "+item.want, []*Type{item}, func(table *lua.LTable, path string) (any, error) {
		if !isList(table) {
			return nil, errMismatch
		}
		items := make([]Value, table.Len())
		for i := range items {
			var err error
			if items[i], err = item.check(table.RawGetInt(i+1), fmt.Sprintf("%s[%d]", path, i+1)); err != nil {
				return nil, err
			}
		}
		return items, nil
	})
}

// MapOf is a table from any strings to values, and is read by Entries.
func MapOf(value *Type) *Type {
	return tableType("table<string, "+value.name+">", "a table with names as keys", []*Type{value}, func(table *lua.LTable, path string) (any, error) {
		var entries record
		for key, v := range sandbox.Pairs(table) {
			if key.Type() != lua.LTString {
				return nil, errMismatch
			}
			checked, err := value.check(v, path+"."+key.String())
			if err != nil {
				return nil, err
			}
			entries.fields, entries.values = append(entries.fields, Field{Name: key.String()}), append(entries.values, checked)
		}
		return entries, nil
	})
}
