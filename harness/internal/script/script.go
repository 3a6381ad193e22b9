// Package script runs test files: busted's blocks, luassert's assertions, and
// the calls that a fixture declares in an [API]. It knows nothing of the game.
//
// An API is one table. The dispatch, the checks of arguments and results, the
// editor's stubs and the reference are all made from it:
//
//	var labType = script.ClassOf[*lab]("Lab", "The test's own world.")
//
//	var api = script.NewAPI(script.Methods(labType, []script.Method[*lab]{{
//		Name: "wait", Doc: "Lets time pass.",
//		Params: script.Fields{script.Req("d", script.Duration, "how long")},
//		Do: func(l *lab, c *script.Call) (any, error) {
//			return nil, l.wait(c.Arg("d").Duration())
//		},
//	}}))
package script

import (
	"context"
	"fmt"
	"path/filepath"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// Pos is a line of a script.
type Pos = sandbox.Pos

// Script is one test file in a Lua state of its own. It runs one test at most,
// unless a [Cache] opens it again.
type Script struct {
	// Prompt, if set, talks with a person at each pause, and at the test's failure.
	Prompt func(Question) Answer
	paused bool
	hooks  []*lua.LFunction // of the test that runs

	ctx   context.Context
	state *sandbox.State
	api   *API
	file  string
	find  lua.LValue // string.find, whatever the script does to the library

	tests  []Test
	names  map[string]int
	block  *block // the describe being read; nil once loaded
	loaded bool
	only   string // the full name of the one test that is wanted, if one is

	lab    *lua.LUserData
	metas  map[*Class]*lua.LTable
	byGo   map[any]*lua.LUserData
	inCall atomic.Int64

	inBody  bool
	finally []*lua.LFunction

	// builtin holds the values that are ours, and not the script's. It is nil
	// unless a Cache may open the script again.
	builtin  map[lua.LValue]bool
	snapshot *sandbox.Snapshot // from before the test ran, if one could be taken
}

// New prepares the script at config.Path. It stops when ctx ends, with ctx's
// cause as the failure. The caller closes it.
func New(ctx context.Context, api *API, config sandbox.Config) *Script {
	config.Missing = missingWords
	s := &Script{
		ctx:   ctx,
		state: sandbox.New(ctx, config),
		api:   api,
		file:  filepath.ToSlash(config.Path),
		names: map[string]int{},
		metas: map[*Class]*lua.LTable{},
		byGo:  map[any]*lua.LUserData{},
	}
	globals := s.state.Globals()
	s.find = globals.RawGetString("string").(*lua.LTable).RawGetString("find")
	s.openBlocks()
	s.openSpies()
	s.openJSON()
	s.state.Offer("inspect", s.state.Func(func(ls *lua.LState) int { return push(ls, lua.LString(inspect(ls.Get(1)))) }))
	globals.RawSetString("assert", s.assertChain(chain{spelling: "assert"}))
	s.lab = s.newObject(api.classes[0], nil)
	globals.RawSetString(api.classes[0].variable(), s.lab)
	return s
}

// Close ends what the script left running.
func (s *Script) Close() { s.state.Close() }

// Load runs the file from top to bottom, and returns the tests it declares.
func (s *Script) Load() ([]Test, *Failure) {
	if s.loaded {
		return s.tests, nil
	}
	s.block = &block{}
	thrown := s.state.RunScript()
	s.block = nil
	if thrown != nil {
		return nil, s.failure(thrown, 1)
	}
	if s.only != "" && s.tests == nil {
		return nil, FailureAt(Pos{File: s.file, Line: 1}, fmt.Sprintf("only names the test %q, and none after it has that name", s.only))
	}
	s.loaded = true
	return s.tests, nil
}

// LineInCall is the script's line whose call of the API is in progress, or 0.
// It alone may be called from another goroutine: it says where a test hangs.
func (s *Script) LineInCall() int { return int(s.inCall.Load()) }

// here is the innermost line of the test file itself, not of a module, on stack.
func (s *Script) here(stack []Pos, fallback int) Pos {
	for _, pos := range stack {
		if pos.File == s.file {
			return pos
		}
	}
	return Pos{File: s.file, Line: fallback}
}

// Cache spares the tests of one file from each running the file again, which
// would cost the square of their number. It undoes what the last test changed,
// so the next finds the state exactly as loading left it. Where that cannot be
// done, the file does run again. The zero value is ready.
type Cache struct{ last *Script }

// Open is [New], but may return the script that it returned last, already
// loaded. That script must have been closed, and api must not change.
func (c *Cache) Open(ctx context.Context, api *API, config sandbox.Config) *Script {
	s := c.last
	config.Missing = missingWords
	if s != nil && s.snapshot != nil && s.snapshot.Restore(ctx, config) {
		s.ctx, s.snapshot, s.lab.Value = ctx, nil, nil
		clear(s.byGo)
		return s
	}
	printLine := config.Print
	config.Print = func(line string) {
		if !s.loaded {
			s.builtin = nil // each test must show this line, so each runs the file
		}
		printLine(line)
	}
	s = New(ctx, api, config)
	s.builtin = s.state.Reachable()
	c.last = s
	return s
}

// stateless makes a Lua function of one that keeps nothing from call to call,
// so that a file which holds on to it can still be cached.
func (s *Script) stateless(fn lua.LGFunction) *lua.LFunction {
	function := s.state.Func(fn)
	if s.builtin != nil && !s.loaded {
		s.builtin[function] = true
	}
	return function
}

// takeSnapshot saves all that a test with this body can change.
func (s *Script) takeSnapshot(body *lua.LFunction) {
	if s.builtin != nil {
		s.snapshot = s.state.Snapshot(s.builtin, append(Each(s.hooks, func(fn *lua.LFunction) lua.LValue { return fn }), body))
	}
}
