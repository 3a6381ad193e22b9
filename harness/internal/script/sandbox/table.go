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
	}.with("table", 0, "getn")
}

func tableConcat(ls *lua.LState) int {
	list, separator := ls.CheckTable(1), ""
	if ls.Get(2) != lua.LNil {
		separator = stringArg(ls, 2)
	}
	var joined strings.Builder
	for i, last := optionalInt(ls, 3, 1), optionalInt(ls, 4, list.Len()); i <= last; i++ {
		item := list.RawGet(lua.LNumber(i))
		text, ok := asString(item)
		if !ok {
			ls.RaiseError("invalid value (%s) at index %d in table for 'concat'", item.Type(), i)
		}
		checkLength(ls, float64(joined.Len()+len(text)))
		joined.WriteString(text)
		if i < last {
			joined.WriteString(separator)
		}
	}
	return push(ls, lua.LString(joined.String()))
}

func tableInsert(ls *lua.LState) int {
	list := ls.CheckTable(1)
	length := listLength(ls, list)
	switch ls.GetTop() {
	case 2:
		list.RawSetInt(length+1, ls.Get(2))
	case 3:
		list.Insert(intArg(ls, 2), ls.Get(3))
	default:
		ls.RaiseError("wrong number of arguments to 'insert'")
	}
	return 0
}

func tableMaxN(ls *lua.LState) int {
	var most lua.LNumber
	for key := range Pairs(ls.CheckTable(1)) {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, n)
		}
	}
	return push(ls, most)
}

func tableRemove(ls *lua.LState) int {
	list := ls.CheckTable(1)
	index := optionalInt(ls, 2, list.Len())
	if index < 1 || index > list.Len() {
		return 0
	}
	return push(ls, list.Remove(index))
}

// tableSort is stable, so that the order of equal items is defined.
func tableSort(ls *lua.LState) int {
	list, less := ls.CheckTable(1), ls.OptFunction(2, nil)
	items := make([]lua.LValue, listLength(ls, list))
	for i := range items {
		items[i] = list.RawGetInt(i + 1)
	}
	sort.SliceStable(items, func(i, j int) bool {
		if less == nil {
			return ls.LessThan(items[i], items[j])
		}
		return lua.LVAsBool(callOne(ls, less, items[i], items[j]))
	})
	for i, item := range items {
		list.RawSetInt(i+1, item)
	}
	return 0
}
