package sandbox

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// functions is a library by name.
type functions map[string]lua.LGFunction

// stock is gopher-lua's own library, for the functions that are right as they are.
var stock = sync.OnceValue(func() *lua.LTable { return lua.NewState().G.Global })

// with adds the named functions of one of gopher-lua's libraries. So many of their first arguments may be numbers.
func (f functions) with(library string, numbers int, names string) functions {
	from := stock().RawGetString(library).(*lua.LTable)
	for name := range strings.FieldsSeq(names) {
		f[name] = from.RawGetString(name).(*lua.LFunction).GFunction
		if numbers > 0 {
			f[name] = readingNumerals(numbers, f[name])
		}
	}
	return f
}

// fill goes by name, which fixes the order of pairs.
func (s *State) fill(table *lua.LTable, library functions) *lua.LTable {
	for _, name := range slices.Sorted(maps.Keys(library)) {
		table.RawSetString(name, s.Func(library[name]))
	}
	return table
}

func (s *State) openLibraries() {
	globals := s.fill(s.Globals(), s.baseLibrary())
	globals.RawSetString("_VERSION", lua.LString(lua.LuaVersion))
	loaded := s.NewTable(0, 8)
	export := func(name string, table *lua.LTable) *lua.LTable {
		globals.RawSetString(name, table)
		loaded.RawSetString(name, table)
		return table
	}
	open := func(name string, library functions) *lua.LTable {
		return export(name, s.fill(s.NewTable(0, len(library)), library))
	}
	export("_G", globals)
	open("coroutine", s.coroutineLibrary())
	open("debug", functions{"traceback": s.traceback})
	numbers := open("math", s.mathLibrary())
	numbers.RawSetString("huge", lua.LNumber(math.Inf(1)))
	numbers.RawSetString("pi", lua.LNumber(math.Pi))
	open("package", nil).RawSetString("loaded", loaded)
	stringMeta := s.fill(s.NewTable(0, len(stringArithmetic)+1), stringArithmetic)
	stringMeta.RawSetString("__index", open("string", s.stringLibrary()))
	s.root.SetMetatable(lua.LString(""), stringMeta)
	open("table", tableLibrary())
	globals.RawSetString("require", s.Func(s.requireInto(loaded)))
}
