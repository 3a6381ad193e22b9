package script

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// A spy is a callable table with luassert's fields: calls and returnvals are
// lists of { vals = copies, refs = the values themselves }, each with a count n.

const spyName = lua.LString("spy")

func asSpy(v lua.LValue) (*lua.LTable, bool) {
	table, ok := v.(*lua.LTable)
	return table, ok && metafield(v, "__name") == spyName
}

// openSpies offers the globals spy, stub and mock. To call one is to call its new.
func (s *Script) openSpies() {
	open := func(name string, constructor lua.LGFunction) *lua.LTable {
		module, meta := s.state.NewTable(0, 3), s.state.NewTable(0, 1)
		module.Metatable = meta
		meta.RawSetString("__call", s.state.Func(func(ls *lua.LState) int {
			ls.Remove(1)
			return constructor(ls)
		}))
		s.define(module, name, "new", constructor)
		s.state.Offer(name, module)
		return module
	}
	spy := open("spy", func(ls *lua.LState) int { return push(ls, s.newSpy(ls.Get(1), ls.Get(1), nil)) })
	s.define(spy, "spy", "on", func(ls *lua.LState) int { return push(ls, s.spyOn(ls, s.tableArg(ls, "spy.on"), ls.Get(2))) })
	s.define(spy, "spy", "is_spy", func(ls *lua.LState) int {
		_, ok := asSpy(ls.Get(1))
		return push(ls, lua.LBool(ok))
	})
	open("stub", func(ls *lua.LState) int {
		if ls.GetTop() == 0 {
			push(ls, s.state.NewTable(0, 1), lua.LString(""))
		}
		return push(ls, s.newStub(ls, s.tableArg(ls, "stub"), ls.Get(2), sandbox.Arguments(ls, 3)...))
	})
	mock := open("mock", s.mock)
	for _, method := range []string{"clear", "revert"} {
		s.define(mock, "mock", method, func(ls *lua.LState) int {
			eachField(s.tableArg(ls, "mock."+method), func(_ *lua.LTable, _, value lua.LValue) {
				if spy, ok := asSpy(value); ok {
					call(ls, spy.RawGetString(method), spy)
				}
			})
			return push(ls, ls.Get(1))
		})
	}
}

// define gives owner a function that is called with a dot.
func (s *Script) define(owner *lua.LTable, ownerName, name string, fn lua.LGFunction) {
	owner.RawSetString(name, s.state.Func(func(ls *lua.LState) int {
		s.refuseColon(ls, owner, ownerName+"."+name)
		return fn(ls)
	}))
}

func (s *Script) tableArg(ls *lua.LState, word string) *lua.LTable {
	table, ok := ls.Get(1).(*lua.LTable)
	if !ok {
		s.state.Raise("%s wants a table first, got %s", word, show(ls.Get(1)))
	}
	return table
}

// newSpy records the calls of callback. Its revert calls undo, once, and returns original.
func (s *Script) newSpy(callback, original lua.LValue, undo func(*lua.LState)) *lua.LTable {
	if callback == lua.LNil {
		callback = s.returning(nil)
	}
	if !isCallable(callback) {
		s.state.Raise("spy wants a function, got %s", show(callback))
	}
	spy, meta := s.state.NewTable(0, 4), s.state.NewTable(0, 2)
	spy.Metatable = meta
	var calls, returns *lua.LTable
	forget := func() {
		calls, returns = s.state.NewTable(0, 0), s.state.NewTable(0, 0)
		spy.RawSetString("calls", calls)
		spy.RawSetString("returnvals", returns)
	}
	forget()
	meta.RawSetString("__name", spyName)
	meta.RawSetString("__call", s.state.Func(func(ls *lua.LState) int {
		args := sandbox.Arguments(ls, 2)
		calls.Append(s.recordOf(args))
		results := call(ls, callback, args...)
		returns.Append(s.recordOf(results))
		return push(ls, results...)
	}))
	spy.RawSetString("clear", s.state.Func(func(ls *lua.LState) int {
		forget()
		return push(ls, spy)
	}))
	spy.RawSetString("revert", s.state.Func(func(ls *lua.LState) int {
		if undo != nil {
			undo(ls)
			undo = nil
		}
		return push(ls, original)
	}))
	return spy
}

// returning is a function that returns values.
func (s *Script) returning(values []lua.LValue) lua.LValue {
	return s.state.Func(func(ls *lua.LState) int { return push(ls, values...) })
}

// pack is { n = #values, ... }.
func (s *Script) pack(values []lua.LValue) *lua.LTable {
	list := s.state.NewTable(len(values), 1)
	for i, v := range values {
		list.RawSetInt(i+1, v)
	}
	list.RawSetString("n", lua.LNumber(len(values)))
	return list
}

func (s *Script) recordOf(values []lua.LValue) *lua.LTable {
	entry, refs := s.state.NewTable(0, 2), s.pack(values)
	entry.RawSetString("vals", s.deepCopy(refs))
	entry.RawSetString("refs", refs)
	return entry
}

// deepCopy keeps a table as it is now. Metatables, keys and spies are not copied.
func (s *Script) deepCopy(root *lua.LTable) *lua.LTable {
	copies := map[lua.LValue]*lua.LTable{}
	copyOf := func(table *lua.LTable) *lua.LTable {
		if copies[table] == nil {
			copies[table] = s.state.NewTable(0, 0)
			copies[table].Metatable = table.Metatable
		}
		return copies[table]
	}
	eachField(root, func(owner *lua.LTable, key, value lua.LValue) {
		if table, isSpy := asSpy(value); table != nil && !isSpy {
			value = copyOf(table)
		}
		copyOf(owner).RawSet(key, value)
	})
	return copyOf(root)
}

// eachField visits the fields of root and of the tables in it, other than spies, once each.
func eachField(root *lua.LTable, visit func(owner *lua.LTable, key, value lua.LValue)) {
	seen := map[*lua.LTable]bool{root: true}
	for queue := []*lua.LTable{root}; len(queue) > 0; queue = queue[1:] {
		for key, value := range sandbox.Pairs(queue[0]) {
			if table, isSpy := asSpy(value); table != nil && !isSpy && !seen[table] {
				seen[table], queue = true, append(queue, table)
			}
			visit(queue[0], key, value)
		}
	}
}

// spyOn puts a spy in the place of the function owner[key].
func (s *Script) spyOn(ls *lua.LState, owner *lua.LTable, key lua.LValue) *lua.LTable {
	original := ls.GetTable(owner, key)
	if !isCallable(original) {
		s.state.Raise("spy.on wants the key of a function, but %s holds %s", show(key), show(original))
	}
	return s.replace(ls, owner, key, original)
}

// replace puts a spy on callback at owner[key], until it is reverted.
func (s *Script) replace(ls *lua.LState, owner *lua.LTable, key, callback lua.LValue) *lua.LTable {
	original := ls.GetTable(owner, key)
	spy := s.newSpy(callback, original, func(ls *lua.LState) { ls.SetTable(owner, key, original) })
	ls.SetTable(owner, key, spy)
	return spy
}

// newStub puts a spy at owner[key] that does not call the original. It returns
// results, or calls them if they are one function.
func (s *Script) newStub(ls *lua.LState, owner *lua.LTable, key lua.LValue, results ...lua.LValue) *lua.LTable {
	if key == lua.LNil {
		s.state.Raise("stub wants a table and a key")
	}
	if original := ls.GetTable(owner, key); original != lua.LNil && !isCallable(original) {
		s.state.Raise("stub wants the key of a function, but %s holds %s", show(key), show(original))
	}
	type answer struct{ args, fn lua.LValue }
	var answers []answer
	fallback := s.returning(results)
	if len(results) == 1 && isCallable(results[0]) {
		fallback = results[0]
	}
	stub := s.replace(ls, owner, key, s.state.Func(func(ls *lua.LState) int {
		args, fn := sandbox.Arguments(ls, 1), fallback
		if i := slices.IndexFunc(answers, func(a answer) bool { return len(differences(ls, a.args, s.pack(args))) == 0 }); i >= 0 {
			fn = answers[i].fn
		}
		return push(ls, call(ls, fn, args...)...)
	}))
	addSetters := func(table *lua.LTable, set func(fn lua.LValue)) *lua.LTable {
		s.define(table, "stub", "returns", func(ls *lua.LState) int {
			set(s.returning(sandbox.Arguments(ls, 1)))
			return push(ls, stub)
		})
		s.define(table, "stub", "invokes", func(ls *lua.LState) int {
			if !isCallable(ls.Get(1)) {
				s.state.Raise("invokes wants a function, got %s", show(ls.Get(1)))
			}
			set(ls.Get(1))
			return push(ls, stub)
		})
		return table
	}
	stub.RawSetString("by_default", addSetters(stub, func(fn lua.LValue) { fallback = fn }))
	s.define(stub, "stub", "on_call_with", func(ls *lua.LState) int {
		args := s.deepCopy(s.pack(sandbox.Arguments(ls, 1)))
		return push(ls, addSetters(s.state.NewTable(0, 2), func(fn lua.LValue) { answers = append(answers, answer{args, fn}) }))
	})
	return stub
}

// mock is mock(table, stubs, fn): it spies on every function in table, at any depth.
func (s *Script) mock(ls *lua.LState) int {
	if ls.Get(1).Type() == lua.LTFunction {
		return push(ls, s.newSpy(ls.Get(1), ls.Get(1), nil))
	}
	eachField(s.tableArg(ls, "mock"), func(owner *lua.LTable, key, value lua.LValue) {
		switch {
		case value.Type() != lua.LTFunction:
		case lua.LVAsBool(ls.Get(2)):
			s.newStub(ls, owner, key, ls.Get(3))
		default:
			s.spyOn(ls, owner, key)
		}
	})
	return push(ls, ls.Get(1))
}
