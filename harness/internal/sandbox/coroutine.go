package sandbox

import (
	"errors"
	"iter"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

var errClosed = errors.New("the state is closed")

// coroutine runs on iter.Pull, so that its body is an ordinary Call: gopher-lua's
// own coroutines nest without bound and swallow a halt.
type coroutine struct {
	handle *lua.LState // what Lua holds; only its type and identity matter
	body   *lua.LFunction
	status string

	next     func() (struct{}, bool)
	stop     func()
	suspend  func(struct{}) bool
	base     int          // how many of the state's active threads are the resumer's
	transfer []lua.LValue // the values on their way in or out
	failure  *Error
}

func (s *State) coroutineLibrary() functions {
	return functions{
		"create": func(L *lua.LState) int { return push(L, s.newCoroutine(L).handle) },
		"resume": func(L *lua.LState) int {
			results, failure := s.resume(s.coroutines[L.CheckThread(1)], arguments(L, 2))
			if failure != nil {
				return push(L, lua.LFalse, failure.Value)
			}
			return push(L, lua.LTrue) + push(L, results...)
		},
		"running": func(L *lua.LState) int {
			if s.running == nil {
				return push(L, lua.LNil)
			}
			return push(L, s.running.handle)
		},
		"status": func(L *lua.LState) int { return push(L, lua.LString(s.coroutines[L.CheckThread(1)].status)) },
		"wrap":   s.wrap,
		"yield":  s.yield,
	}
}

func (s *State) newCoroutine(L *lua.LState) *coroutine {
	co := &coroutine{handle: &lua.LState{}, body: L.CheckFunction(1), status: "suspended"}
	s.coroutines[co.handle] = co
	return co
}

func (s *State) wrap(L *lua.LState) int {
	co := s.newCoroutine(L)
	return push(L, s.Func(func(L *lua.LState) int {
		results, failure := s.resume(co, arguments(L, 1))
		if failure != nil {
			panic(failure)
		}
		return push(L, results...)
	}))
}

func (s *State) resume(co *coroutine, args []lua.LValue) ([]lua.LValue, *Error) {
	if co.status != "suspended" {
		return nil, &Error{Value: lua.LString("cannot resume " + co.status + " coroutine"), Stack: s.Stack()}
	}
	if co.next == nil {
		co.next, co.stop = iter.Pull(func(suspend func(struct{}) bool) {
			co.suspend = suspend
			co.transfer, co.failure = s.Call(co.body, co.transfer...)
		})
	}
	resumer := s.running
	if resumer != nil {
		resumer.status = "normal"
	}
	s.running, co.status, co.base, co.transfer = co, "running", len(s.active), args
	if _, yielded := co.next(); yielded {
		co.status = "suspended"
	} else {
		co.status = "dead"
	}
	if s.running = resumer; resumer != nil {
		resumer.status = "running"
	}
	if s.halted != nil {
		panic(s.halted)
	}
	return co.transfer, co.failure
}

func (s *State) yield(L *lua.LState) int {
	co := s.running
	if co == nil {
		s.Raise("attempt to yield from outside a coroutine")
	}
	own := slices.Clone(s.active[co.base:])
	s.active, co.transfer = s.active[:co.base], arguments(L, 1)
	resumed := co.suspend(struct{}{})
	s.active = append(s.active, own...)
	if !resumed {
		s.Halt(errClosed)
	}
	return push(L, co.transfer...)
}
