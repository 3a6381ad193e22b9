package script

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Table is a result's keys and values in turn, in the order that pairs gives
// them: Table{"x", 3, "alive", true}. A key whose value is nil is left out.
type Table []any

// Many is the results of a call that has more than one.
type Many []any

// Each converts every item of a list.
func Each[T, U any](items []T, convert func(T) U) []U {
	list := make([]U, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

// toLua converts a result; [Method] says what one may be.
func (s *Script) toLua(result any) lua.LValue {
	switch result := result.(type) {
	case nil:
		return lua.LNil
	case Value:
		return cmp.Or(result.raw, lua.LNil)
	case Table:
		table := s.state.NewTable(0, len(result)/2)
		for pair := range slices.Chunk(result, 2) {
			table.RawSet(s.toLua(pair[0]), s.toLua(pair[1]))
		}
		return table
	}
	v := reflect.ValueOf(result)
	switch {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return lua.LNil
	case s.api.byGoType[v.Type()] != nil:
		if s.byGo[result] == nil {
			s.byGo[result] = s.newObject(s.api.byGoType[v.Type()], result)
		}
		return s.byGo[result]
	case v.CanInt():
		return lua.LNumber(v.Int())
	case v.CanUint():
		return lua.LNumber(v.Uint())
	case v.CanFloat():
		return lua.LNumber(v.Float())
	}
	return s.byKind(v)
}

func (s *Script) byKind(v reflect.Value) lua.LValue {
	switch v.Kind() {
	case reflect.Bool:
		return lua.LBool(v.Bool())
	case reflect.String:
		return lua.LString(v.String())
	case reflect.Pointer:
		return s.toLua(v.Elem().Interface())
	case reflect.Slice, reflect.Array:
		list := s.state.NewTable(v.Len(), 0)
		for i := range v.Len() {
			list.RawSetInt(i+1, s.toLua(v.Index(i).Interface()))
		}
		return list
	case reflect.Map:
		if v.Type().Key().Kind() != reflect.String {
			break
		}
		keys, table := v.MapKeys(), s.state.NewTable(0, v.Len())
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
		for _, key := range keys {
			table.RawSetString(key.String(), s.toLua(v.MapIndex(key).Interface()))
		}
		return table
	}
	panic(fmt.Sprintf("a binding cannot return a %s", v.Type()))
}
