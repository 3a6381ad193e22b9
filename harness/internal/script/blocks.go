package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxTests = 100_000
	maxName  = 1000
)

// Test is an it or a pending.
type Test struct {
	// Name is the full name, and is unique in its file: a repeat ends in " (2)".
	Name    string
	Line    int
	Pending bool

	block *block
	body  *lua.LFunction
}

var tagPattern = regexp.MustCompile(`#([\pL\pN_-]+)`)

// Tags lists the #tags in a test's name, without the #.
func Tags(name string) []string {
	var tags []string
	for _, match := range tagPattern.FindAllStringSubmatch(name, -1) {
		tags = append(tags, match[1])
	}
	return tags
}

// block is a describe, or the top level of a file.
type block struct {
	parent        *block
	names         []string
	before, after []*lua.LFunction
}

func (s *Script) openBlocks() {
	declare := func(name string, fn func(ls *lua.LState, name string)) {
		s.state.Globals().RawSetString(name, s.state.Func(func(ls *lua.LState) int {
			switch {
			case s.block != nil:
				fn(ls, name)
			case name == "pending":
				s.state.Halt(skip(ls.OptString(1, "pending")))
			default:
				s.state.Raise("%s cannot be used inside a test or a hook", name)
			}
			return 0
		}))
	}
	declare("describe", s.describe)
	declare("it", func(ls *lua.LState, word string) {
		if ls.GetTop() == 1 {
			s.addTest(s.nameArg(ls, word), nil)
		} else {
			s.addTest(s.nameArg(ls, word), s.bodyArg(ls, 2, word))
		}
	})
	declare("pending", func(ls *lua.LState, word string) { s.addTest(s.nameArg(ls, word), nil) })
	declare("before_each", func(ls *lua.LState, word string) { s.block.before = append(s.block.before, s.bodyArg(ls, 1, word)) })
	declare("after_each", func(ls *lua.LState, word string) { s.block.after = append(s.block.after, s.bodyArg(ls, 1, word)) })
}

func (s *Script) nameArg(ls *lua.LState, word string) string {
	name, ok := ls.Get(1).(lua.LString)
	if !ok || name == "" {
		s.state.Raise("%s wants a name first, got %s", word, show(ls.Get(1)))
	}
	if len(name) > maxName {
		s.state.Raise("a name may be up to %d bytes long", maxName)
	}
	return strings.ToValidUTF8(string(name), "\uFFFD")
}

func (s *Script) bodyArg(ls *lua.LState, n int, word string) *lua.LFunction {
	body, ok := ls.Get(n).(*lua.LFunction)
	if !ok {
		s.state.Raise("%s wants a function, got %s", word, show(ls.Get(n)))
	}
	return body
}

func (s *Script) describe(ls *lua.LState, word string) {
	name, body, outer := s.nameArg(ls, word), s.bodyArg(ls, 2, word), s.block
	s.block = &block{parent: outer, names: append(slices.Clone(outer.names), name)}
	defer func() { s.block = outer }()
	ls.Push(body)
	ls.Call(0, 0)
}

func (s *Script) addTest(name string, body *lua.LFunction) {
	if len(s.tests) == maxTests {
		s.state.Raise("a script may have up to %d tests", maxTests)
	}
	full := strings.Join(append(slices.Clone(s.block.names), name), " ")
	unique := full
	for s.names[unique] > 0 {
		s.names[full]++
		unique = fmt.Sprintf("%s (%d)", full, s.names[full])
	}
	s.names[unique] = 1
	line := s.here(s.state.Stack(), 1).Line
	s.tests = append(s.tests, Test{Name: unique, Line: line, Pending: body == nil, block: s.block, body: body})
}
