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
//			return nil, l.wait(c.Context(), c.Arg("d").Duration())
//		},
//	}}))
package script

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/sandbox"
)

// Pos is a line of a script.
type Pos = sandbox.Pos

// Script is one test file in a Lua state of its own. It runs one test at most.
type Script struct {
	ctx   context.Context
	state *sandbox.State
	api   *API
	file  string

	tests  []Test
	names  map[string]int
	block  *block // the describe being read; nil once loaded
	lab    *lua.LUserData
	metas  map[*Class]*lua.LTable
	byGo   map[any]*lua.LUserData
	inCall atomic.Int64
}

// New prepares the script at config.Path. It stops when ctx ends, with ctx's
// cause as the failure. The caller closes it.
func New(ctx context.Context, api *API, config sandbox.Config) *Script {
	s := &Script{
		ctx:   ctx,
		state: sandbox.New(ctx, config),
		api:   api,
		file:  filepath.ToSlash(config.Path),
		names: map[string]int{},
		metas: map[*Class]*lua.LTable{},
		byGo:  map[any]*lua.LUserData{},
	}
	s.openBlocks()
	s.state.Globals().RawSetString("assert", s.assertChain("assert", chain{}))
	s.lab = s.newObject(api.classes[0], nil)
	s.state.Globals().RawSetString(api.classes[0].variable(), s.lab)
	return s
}

// Close frees the Lua state.
func (s *Script) Close() { s.state.Close() }

// Load runs the file from top to bottom, and returns the tests it declares.
func (s *Script) Load() ([]Test, *Failure) {
	s.block = &block{}
	thrown := s.state.RunScript()
	s.block = nil
	if thrown != nil {
		return nil, s.failure(thrown, 1)
	}
	return s.tests, nil
}

// Run runs one of Load's tests and its hooks, with lab as the value of the
// API's first class. It returns nil for a pass.
func (s *Script) Run(test Test, lab any) *Failure {
	s.lab.Value, s.byGo[lab] = lab, s.lab
	var before, after []*lua.LFunction
	for b := test.block; b != nil; b = b.parent {
		before, after = slices.Concat(b.before, before), append(after, b.after...)
	}
	var failure *Failure
	for _, step := range append(before, test.body) {
		if failure = s.step(step, test); failure != nil {
			break
		}
	}
	for _, hook := range after {
		if failure != nil && (failure.Skipped || s.ctx.Err() != nil) {
			break
		}
		if also := s.step(hook, test); failure == nil {
			failure = also
		} else if also != nil && !also.Skipped {
			failure.Message += "\nafter_each failed too: " + also.Message
		}
	}
	return failure
}

func (s *Script) step(fn *lua.LFunction, test Test) *Failure {
	_, thrown := s.state.Call(fn)
	if thrown == nil {
		return nil
	}
	if reason, ok := SkipReason(thrown); ok {
		return &Failure{Skipped: true, Message: reason}
	}
	return s.failure(thrown, test.Line)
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
