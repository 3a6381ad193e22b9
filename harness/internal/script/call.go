package script

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/suggest"
)

// Call is one call of a method, in progress.
type Call struct {
	script *Script
	args   Value
	where  Pos
}

// Arg is the argument for the parameter of that name.
func (c *Call) Arg(name string) Value { return c.args.Get(name) }

// Where is the line of the test file that made the call, through modules or not.
func (c *Call) Where() Pos { return c.where }

// Invoke calls a Function argument and gives its first result. The binding
// returns an error from it, which then goes on as the script threw it.
func (c *Call) Invoke(fn Value, args ...any) (Value, error) {
	results, thrown := c.script.state.Call(fn.raw, Each(args, c.script.toLua)...)
	if thrown != nil {
		return Value{}, thrown
	}
	if len(results) == 0 {
		return Value{}, nil
	}
	return Value{raw: results[0], data: loosely(results[0])}, nil
}

// Match holds a text against a Lua pattern. It gives the captures, or the whole text if there are none, or nil.
func (c *Call) Match(text, pattern string) (captures Many, err error) {
	found, thrown := c.script.state.Call(c.script.find, lua.LString(text), lua.LString(pattern))
	switch {
	case thrown != nil:
		return nil, thrown
	case found[0] == lua.LNil:
		return nil, nil
	case len(found) == 2:
		return Many{text}, nil
	}
	return Each(found[2:], func(v lua.LValue) any { return Value{raw: v} }), nil
}

// Global is the object behind the script's global.
func (c *Call) Global() any { return c.script.lab.Value }

func (s *Script) newObject(class *Class, value any) *lua.LUserData {
	if s.metas[class] == nil {
		s.metas[class] = s.metatable(class)
	}
	return &lua.LUserData{Value: value, Env: s.state.Globals(), Metatable: s.metas[class]}
}

// metatable binds each method on its first use, since most tests use few.
func (s *Script) metatable(class *Class) *lua.LTable {
	bound := map[string]lua.LValue{}
	meta := s.state.NewTable(0, 5)
	meta.RawSetString("__name", lua.LString(class.variable()))
	meta.RawSetString("__metatable", lua.LString(class.name))
	meta.RawSetString("__index", s.state.Func(func(ls *lua.LState) int {
		name := plain(ls.Get(2))
		if bound[name] == nil {
			m := class.method(name)
			if m == nil {
				s.state.Raise("%s has no method %q%s", class.variable(), name, s.api.suggestMethod(class, name))
			}
			bound[name] = s.stateless(func(ls *lua.LState) int { return s.dispatch(ls, class, m) })
		}
		return push(ls, bound[name])
	}))
	meta.RawSetString("__newindex", s.state.Func(func(ls *lua.LState) int {
		s.state.Raise("cannot set %s%s: it has methods alone", class.variable(), step(ls.Get(2)))
		return 0
	}))
	meta.RawSetString("__tostring", s.state.Func(func(ls *lua.LState) int {
		return push(ls, lua.LString(show(ls.Get(1))))
	}))
	return meta
}

func (a *API) suggestMethod(class *Class, name string) string {
	for _, other := range a.classes {
		if other.method(name) != nil {
			return fmt.Sprintf("; did you mean %s:%s?", other.variable(), name)
		}
	}
	return suggest.Hint(name, Each(class.methods, func(m Method[any]) string { return m.Name }))
}

func (s *Script) dispatch(ls *lua.LState, class *Class, m *Method[any]) int {
	self, _ := ls.Get(1).(*lua.LUserData)
	switch {
	case s.lab.Value == nil:
		s.state.Raise("%s:%s works only inside it, before_each or after_each", class.variable(), m.Name)
	case self == nil || reflect.TypeOf(self.Value) != class.goType:
		s.state.Raise("write %s:%s with a colon, not a dot", class.variable(), m.Name)
	}
	args, err := readArguments(sandbox.Arguments(ls, 2), m.Params) // the first is self
	if err != nil {
		s.state.Raise("%s:%s: %v", class.variable(), m.Name, err)
	}
	call := &Call{script: s, args: Value{data: args}, where: s.here(s.state.Stack(), 1)}
	defer s.inCall.Store(s.inCall.Swap(int64(call.where.Line)))
	result, err := m.Do(self.Value, call)
	if err != nil {
		s.throw(err)
	}
	values := s.results(result)
	declared := m.Returns
	for len(declared) > 0 && len(declared) < len(values) && declared[0].repeated { // a list of results is all of them
		declared = append(slices.Clip(declared), declared[0])
	}
	if err := checkResults(values, declared); err != nil {
		s.state.Halt(fmt.Errorf("a bug in %s:%s, which breaks its own declaration: %w", class.variable(), m.Name, err))
	}
	return push(ls, values[:min(len(values), len(declared))]...)
}

func readArguments(given []lua.LValue, params Fields) (record, error) {
	last := len(params) - 1
	if last < 0 || !params[last].repeated {
		if slices.ContainsFunc(given[min(len(params), len(given)):], func(v lua.LValue) bool { return v != lua.LNil }) {
			return record{}, fmt.Errorf("too many arguments; it takes %s", params.signature())
		}
		return params.readList(given)
	}
	args, err := params[:last].readList(given)
	var rest []Value
	for n := last; n < len(given) && err == nil; n++ {
		var item Value
		item, err = params[last].Type.check(given[n], fmt.Sprintf("%s[%d]", params[last].Name, len(rest)+1))
		rest = append(rest, item)
	}
	return record{params, append(args.values, Value{raw: lua.LNil, data: rest})}, err
}

// readList takes a value for each field in turn, and nil for those past the end.
func (fs Fields) readList(values []lua.LValue) (record, error) {
	return fs.read("", func(i int) lua.LValue {
		if i < len(values) {
			return values[i]
		}
		return lua.LNil
	})
}

func (s *Script) results(result any) []lua.LValue {
	if many, ok := result.(Many); ok {
		return Each(many, s.toLua)
	}
	return []lua.LValue{s.toLua(result)}
}

// checkResults keeps the stubs and the reference true to what calls return.
func checkResults(values []lua.LValue, declared Fields) error {
	if len(values) > len(declared) && values[len(declared)] != lua.LNil {
		return fmt.Errorf("it returned the undeclared %s", show(values[len(declared)]))
	}
	_, err := declared.readList(values)
	return err
}

func (s *Script) throw(err error) {
	if thrown, ok := errors.AsType[*sandbox.Error](err); ok {
		panic(thrown) // as the script threw it
	}
	if errors.As(err, new(skip)) {
		s.state.Halt(err)
	}
	s.state.Raise("%v", err)
}
