package script

import (
	"context"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/lua/sandbox"
)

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

// takeSnapshot saves all that a test with this body, in these blocks, can change.
func (s *Script) takeSnapshot(body *lua.LFunction, blocks []*block) {
	if s.builtin == nil {
		return
	}
	roots := []lua.LValue{body}
	for _, b := range blocks {
		for _, hooks := range b.hooks {
			for _, hook := range hooks {
				roots = append(roots, hook)
			}
		}
	}
	s.snapshot = s.state.Snapshot(s.builtin, roots)
}
