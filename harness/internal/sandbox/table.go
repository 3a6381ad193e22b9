package sandbox

import (
	"sort"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func tableLibrary() functions {
	return functions{
		"concat": tableConcat,
		"insert": tableInsert,
		"maxn":   tableMaxN,
		"remove": tableRemove,
		"sort":   tableSort,
	}.with("table", "getn")
}

func tableConcat(L *lua.LState) int {
	list, separator := L.CheckTable(1), ""
	if L.Get(2) != lua.LNil {
		separator = stringArg(L, 2)
	}
	var joined strings.Builder
	for i, last := optionalInt(L, 3, 1), optionalInt(L, 4, list.Len()); i <= last; i++ {
		item := list.RawGet(lua.LNumber(i))
		text, ok := asString(item)
		if !ok {
			L.RaiseError("invalid value (%s) at index %d in table for 'concat'", item.Type(), i)
		}
		checkLength(L, float64(joined.Len()+len(text)))
		joined.WriteString(text)
		if i < last {
			joined.WriteString(separator)
		}
	}
	return push(L, lua.LString(joined.String()))
}

func tableInsert(L *lua.LState) int {
	list := L.CheckTable(1)
	length := listLength(L, list)
	switch L.GetTop() {
	case 2:
		list.RawSetInt(length+1, L.Get(2))
	case 3:
		list.Insert(intArg(L, 2), L.Get(3))
	default:
		L.RaiseError("wrong number of arguments to 'insert'")
	}
	return 0
}

func tableMaxN(L *lua.LState) int {
	var most lua.LNumber
	for key := range Pairs(L.CheckTable(1)) {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, n)
		}
	}
	return push(L, most)
}

func tableRemove(L *lua.LState) int {
	list := L.CheckTable(1)
	index := optionalInt(L, 2, list.Len())
	if index < 1 || index > list.Len() {
		return 0
	}
	return push(L, list.Remove(index))
}

// tableSort is stable, so that the order of equal items is defined.
func tableSort(L *lua.LState) int {
	list, less := L.CheckTable(1), L.OptFunction(2, nil)
	items := make([]lua.LValue, listLength(L, list))
	for i := range items {
		items[i] = list.RawGetInt(i + 1)
	}
	sort.SliceStable(items, func(i, j int) bool {
		if less == nil {
			return L.LessThan(items[i], items[j])
		}
		return lua.LVAsBool(callOne(L, less, items[i], items[j]))
	})
	for i, item := range items {
		list.RawSetInt(i+1, item)
	}
	return 0
}
