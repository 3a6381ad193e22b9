package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// Run runs one of Load's tests and its hooks, with lab as the value of the
// API's first class. It returns nil for a pass.
func (s *Script) Run(test Test, lab any) *Failure {
	var blocks []*block
	for b := test.block; b != nil; b = b.parent {
		blocks = append(blocks, b)
	}
	s.hooks = nil
	for _, b := range blocks {
		for _, word := range slices.Sorted(maps.Keys(b.hooks)) {
			s.hooks = append(s.hooks, b.hooks[word]...)
		}
	}
	slices.Reverse(blocks)
	s.takeSnapshot(test.body)
	s.lab.Value, s.byGo[lab] = lab, s.lab
	r := &testRun{script: s, test: test}
	r.enter(blocks, 0)
	return r.failure
}

// testRun is one test on its way through its hooks.
type testRun struct {
	script  *Script
	test    Test
	failure *Failure
}

// enter runs the test between the setup and teardown of blocks[depth] and of
// each block inside it. The order of all hooks is busted's.
func (r *testRun) enter(blocks []*block, depth int) {
	switch {
	case r.failure != nil:
	case depth < len(blocks):
		r.run(blocks[depth].hooks["setup"]...)
		r.enter(blocks, depth+1)
		r.cleanUp("teardown", blocks[depth].hooks["teardown"])
	default:
		for _, b := range blocks {
			r.run(b.hooks["before_each"]...)
		}
		s := r.script
		s.inBody, s.finally = true, nil
		r.run(r.test.body)
		s.inBody = false
		slices.Reverse(s.finally)
		r.cleanUp("finally", s.finally)
		for _, b := range slices.Backward(blocks) {
			r.cleanUp("after_each", b.hooks["after_each"])
		}
	}
}

// run calls each function until the test has failed.
func (r *testRun) run(functions ...*lua.LFunction) {
	for _, fn := range functions {
		if r.failure == nil {
			r.failure = r.call(fn)
		}
	}
}

// cleanUp calls hooks even after a failure, but not after a skip or a timeout.
func (r *testRun) cleanUp(word string, hooks []*lua.LFunction) {
	for _, hook := range hooks {
		if r.failure != nil && (r.failure.Skipped || r.script.ctx.Err() != nil) {
			return
		}
		failure := r.call(hook)
		if r.failure == nil {
			r.failure = failure
		} else if failure != nil && !failure.Skipped {
			r.failure.Message += "\n" + word + " failed too: " + failure.Message
		}
	}
}

func (r *testRun) call(fn *lua.LFunction) (failure *Failure) {
	s := r.script
	_, _ = s.state.CallOr(func(thrown *sandbox.Error) {
		if reason, ok := SkipReason(thrown); ok {
			failure = &Failure{Skipped: true, Message: reason}
			return
		}
		failure = s.failure(thrown, r.test.Line)
		if explainer, ok := s.lab.Value.(Explainer); ok && r.failure == nil {
			explainer.Explain(failure)
		}
		if thrown.Cause == nil {
			s.pause(failure.Message)
		}
	}, fn)
	return failure
}

// An Explainer is a lab that is told of its test's failure before any hook runs, and may add to the message.
type Explainer interface{ Explain(*Failure) }

// Failure is why a test did not pass.
type Failure struct {
	// Skipped says that the test ended early without failing, and that
	// Message is just the reason.
	Skipped bool
	// Message starts with file:line, and Line is that line of the test file.
	Message string
	Line    int
	// Traceback lists the calls in progress, if there was more than one.
	Traceback string
	// Cause is what halted the script, such as the reason that the context ended.
	Cause error
}

type skip string

func (s skip) Error() string { return string(s) }

// Skip is the error with which a binding ends the test as skipped.
func Skip(reason string) error { return skip(reason) }

// SkipReason gives the reason in an error from Skip.
func SkipReason(err error) (string, bool) {
	reason, ok := errors.AsType[skip](err)
	return string(reason), ok
}

// FailureAt starts message with pos, unless it starts with a line of that file already.
func FailureAt(pos Pos, message string) *Failure {
	f := &Failure{Message: message}
	rest, inFile := strings.CutPrefix(message, pos.File+":")
	if _, err := fmt.Sscanf(rest, "%d:", &f.Line); !inFile || err != nil {
		f.Line, f.Message = pos.Line, pos.String()+": "+message
	}
	return f
}

func (s *Script) failure(thrown *sandbox.Error, fallback int) *Failure {
	message := thrown.Error()
	if !lua.LVCanConvToString(thrown.Value) {
		message = "error: " + s.describeThrown(thrown.Value)
	}
	f := FailureAt(s.here(thrown.Stack, fallback), message)
	f.Cause = thrown.Cause
	if len(thrown.Stack) > 1 {
		f.Traceback = "at " + strings.Join(Each(thrown.Stack, Pos.String), "\ncalled from ")
	}
	return f
}

// describeThrown lets an error object speak through its __tostring.
func (s *Script) describeThrown(v lua.LValue) string {
	if text, err := s.state.Call(metafield(v, "__tostring"), v); err == nil && len(text) > 0 {
		return plain(text[0])
	}
	return show(v)
}
