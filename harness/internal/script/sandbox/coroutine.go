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
		"create": func(ls *lua.LState) int { return push(ls, s.newCoroutine(ls).handle) },
		"resume": func(ls *lua.LState) int {
			results, failure := s.resume(s.coroutines[ls.CheckThread(1)], Arguments(ls, 2))
			if failure != nil {
				return push(ls, lua.LFalse, failure.Value)
			}
			return push(ls, lua.LTrue) + push(ls, results...)
		},
		"running": func(ls *lua.LState) int {
			if s.running == nil {
				return push(ls, lua.LNil)
			}
			return push(ls, s.running.handle)
		},
		"status": func(ls *lua.LState) int { return push(ls, lua.LString(s.coroutines[ls.CheckThread(1)].status)) },
		"wrap":   s.wrap,
		"yield":  s.yield,
	}
}

func (s *State) newCoroutine(ls *lua.LState) *coroutine {
	co := &coroutine{handle: &lua.LState{}, body: ls.CheckFunction(1), status: "suspended"}
	s.coroutines[co.handle] = co
	return co
}

func (s *State) wrap(ls *lua.LState) int {
	co := s.newCoroutine(ls)
	return push(ls, s.Func(func(ls *lua.LState) int {
		results, failure := s.resume(co, Arguments(ls, 1))
		if failure != nil {
			panic(failure)
		}
		return push(ls, results...)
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
	s.running = resumer
	if resumer != nil {
		resumer.status = "running"
	}
	if s.halted != nil {
		panic(s.halted)
	}
	return co.transfer, co.failure
}

func (s *State) yield(ls *lua.LState) int {
	co := s.running
	if co == nil {
		s.Raise("attempt to yield from outside a coroutine")
	}
	own := slices.Clone(s.active[co.base:])
	s.active, co.transfer = s.active[:co.base], Arguments(ls, 1)
	resumed := co.suspend(struct{}{})
	s.active = append(s.active, own...)
	if !resumed {
		s.Halt(errClosed)
	}
	return push(ls, co.transfer...)
}
