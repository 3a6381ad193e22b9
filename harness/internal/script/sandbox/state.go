// Package sandbox is Lua 5.1 on gopher-lua's virtual machine, with no way out
// to files, clocks or other processes, and the same results on every run.
//
// The library is written here wherever gopher-lua's departs from Lua 5.1, and
// rewrite.go and bytecode.go correct what its compiler gets wrong. The tests
// compare testdata/conform.lua and generated programs with Lua 5.1 itself.
package sandbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Limits of a state.
const (
	maxCallDepth = 8000
	maxRegisters = 1 << 18
	maxNesting   = 200 // of protected calls and running coroutines
	maxString    = 64 << 20
	maxList      = 4_000_000
)

func init() {
	// gopher-lua fills a list up to any index below this one, and counts no further.
	lua.MaxArrayIndex = maxList + 2
}

// Config says what a state may see of the world.
type Config struct {
	Sources *Sources
	Path    string            // the script; its modules are found from here
	Seed    uint64            // of math.random
	Print   func(line string) // takes what print writes, without the newline
	// OnRequire, if set, is told each path where require is about to look for a module.
	OnRequire func(path string)
	Missing   map[string]string // explains globals and modules that a script may expect but cannot have
}

// State is one Lua world. It is not safe for concurrent use.
type State struct {
	config Config
	ctx    context.Context
	root   *lua.LState   // owns the globals, and runs no code
	active []*lua.LState // the threads of the calls in progress, outermost first
	idle   []*lua.LState
	halted *Error
	// handling is the error that an xpcall handler was called for.
	handling *Error

	random     *rand.PCG
	usedRandom bool
	offers     map[lua.LValue]lua.LValue
	identities map[lua.LValue]int
	coroutines map[*lua.LState]*coroutine
	running    *coroutine
}

// New makes a state whose code stops when ctx ends. The caller closes it.
func New(ctx context.Context, config Config) *State {
	s := &State{
		config:     config,
		ctx:        ctx,
		random:     rand.NewPCG(config.Seed, 0),
		offers:     map[lua.LValue]lua.LValue{},
		identities: map[lua.LValue]int{},
		coroutines: map[*lua.LState]*coroutine{},
		root: lua.NewState(lua.Options{
			SkipOpenLibs:        true,
			CallStackSize:       maxCallDepth,
			MinimizeStackMemory: true,
			RegistrySize:        256,
			RegistryGrowStep:    4096,
			RegistryMaxSize:     maxRegisters,
		}),
	}
	s.openLibraries()
	return s
}

// Close ends the coroutines that never finished.
func (s *State) Close() {
	for _, co := range s.coroutines {
		if co.stop != nil {
			co.stop()
		}
	}
}

// Globals is the table _G.
func (s *State) Globals() *lua.LTable { return s.root.G.Global }

// Func makes a Lua function of fn.
func (s *State) Func(fn lua.LGFunction) *lua.LFunction { return s.root.NewFunction(fn) }

// NewTable makes a table with room for that many list items and named fields.
func (s *State) NewTable(items, fields int) *lua.LTable { return s.root.CreateTable(items, fields) }

// RunScript runs the state's script from top to bottom.
func (s *State) RunScript() *Error {
	proto, err := s.config.Sources.compile(s.config.Path)
	if err != nil {
		return &Error{Value: lua.LString(err.Error())}
	}
	_, failure := s.Call(s.fileFunction(proto))
	return failure
}

// Call calls fn and catches its error. Each call has a thread to itself,
// because an error in gopher-lua cuts every closure on the thread off from its
// variables, even those of the functions that go on running.
func (s *State) Call(fn lua.LValue, args ...lua.LValue) ([]lua.LValue, *Error) {
	return s.CallOr(nil, fn, args...)
}

// CallOr is Call, but first shows an error to onError, while the frames that raised it still stand.
func (s *State) CallOr(onError func(*Error), fn lua.LValue, args ...lua.LValue) (results []lua.LValue, failure *Error) {
	if len(s.active) >= maxNesting {
		return nil, s.errorHere("stack overflow (too many nested pcalls and coroutines)")
	}
	if s.halted != nil {
		return nil, s.halted
	}
	ls := s.thread()
	s.active = append(s.active, ls)
	defer func() {
		if thrown := recover(); thrown != nil {
			failure = s.caught(thrown)
		}
		if failure != nil && onError != nil {
			onError(failure)
		}
		s.active = s.active[:len(s.active)-1]
		if len(s.active) == 0 {
			s.halted = nil
		}
	}()
	ls.Push(fn)
	ls.Call(push(ls, args...), lua.MultRet)
	if s.halted != nil {
		return nil, s.halted
	}
	results = Arguments(ls, 1)
	ls.SetTop(0)
	s.idle = append(s.idle, ls)
	return results, nil
}

// Try is Call for pcall and its kin: a halt goes past it.
func (s *State) Try(fn lua.LValue, args ...lua.LValue) ([]lua.LValue, *Error) {
	results, failure := s.Call(fn, args...)
	if s.halted != nil {
		panic(s.halted)
	}
	return results, failure
}

func (s *State) thread() *lua.LState {
	if last := len(s.idle) - 1; last >= 0 {
		ls := s.idle[last]
		s.idle = s.idle[:last]
		return ls
	}
	ls, _ := s.root.NewThread() // root has no context, so there is nothing to cancel
	ls.SetContext(s.ctx)
	ls.Panic = func(ls *lua.LState) {
		panic(&Error{Value: s.reword(ls, ls.Get(-1)), Stack: s.Stack()})
	}
	return ls
}

// caught sorts out what a call panicked with, while its frames still stand.
func (s *State) caught(thrown any) *Error {
	failure, isLua := thrown.(*Error)
	switch {
	case s.halted != nil:
		return s.halted
	case s.ctx.Err() != nil:
		return s.halt(context.Cause(s.ctx))
	case isLua:
		return failure
	case thrown == "lua callstack overflow":
		return s.errorHere("stack overflow")
	}
	return s.halt(fmt.Errorf("panic: %v\n%s", thrown, debug.Stack()))
}

// Raise throws a Lua error that starts with the calling line.
func (s *State) Raise(format string, args ...any) {
	panic(s.errorHere(fmt.Sprintf(format, args...)))
}

// Halt throws an error that no pcall or coroutine can catch: it ends the
// outermost Call.
func (s *State) Halt(cause error) {
	if s.halted == nil {
		panic(s.halt(cause))
	}
	panic(s.halted)
}

func (s *State) halt(cause error) *Error {
	s.halted = s.errorHere(cause.Error())
	s.halted.Cause = cause
	return s.halted
}

func (s *State) errorHere(message string) *Error {
	stack := s.Stack()
	if len(stack) > 0 && !strings.HasPrefix(message, stack[0].String()+": ") {
		message = stack[0].String() + ": " + message
	}
	return &Error{Value: lua.LString(message), Stack: stack}
}

// Error is a Lua error.
type Error struct {
	Value lua.LValue // what was thrown
	Stack []Pos      // the calls in progress then, innermost first
	Cause error      // the reason for a halt, or nil
}

func (e *Error) Error() string {
	if text, ok := asString(e.Value); ok {
		return text
	}
	return "an error that is a " + e.Value.Type().String()
}

func (e *Error) Unwrap() error { return e.Cause }

// Offer sets a global that gives way to a script's own. It is removed when a
// file that assigns to that name starts to run, so `mock = mock or {}` finds nil.
func (s *State) Offer(name string, value lua.LValue) {
	s.offers[lua.LString(name)] = value
	s.Globals().RawSetString(name, value)
}

// fileFunction makes the function that runs a compiled file.
func (s *State) fileFunction(proto *lua.FunctionProto) *lua.LFunction {
	s.withdrawOffers(proto)
	return s.root.NewFunctionFromProto(proto)
}

func (s *State) withdrawOffers(proto *lua.FunctionProto) {
	for _, word := range proto.Code {
		store := instruction(word)
		if store.opcode() != lua.OP_SETGLOBAL {
			continue
		}
		if name := proto.Constants[store.bx()]; s.Globals().RawGet(name) == s.offers[name] {
			s.Globals().RawSet(name, lua.LNil)
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		s.withdrawOffers(inner)
	}
}
