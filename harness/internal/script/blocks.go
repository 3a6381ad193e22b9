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
	// Only says that the script has left out its other tests.
	Only bool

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
	parent *block
	names  []string
	hooks  map[string][]*lua.LFunction // by the word that declared them
}

// missingWords explains the globals and modules of busted that scripts do not have.
var missingWords = func() map[string]string {
	notes := map[string]string{}
	for words, advice := range map[string]string{
		"spec test":                     "write it",
		"insulate expose":               "write describe, since every test has its own globals",
		"lazy_setup strict_setup":       "write setup",
		"lazy_teardown strict_teardown": "write teardown",
		"randomize":                     "the order of tests changes no result",
		"async done":                    "let time pass with lab:wait_until",
		"match":                         "a spy's arguments are in its calls[i].vals",
		"busted luassert":               "its blocks, assert, spy, stub and mock are globals",
	} {
		for word := range strings.FieldsSeq(words) {
			notes[word] = fmt.Sprintf("busted's '%s' is not available here: %s", word, advice)
		}
	}
	return notes
}()

func (s *Script) openBlocks() {
	declaring := func(word string, declare func(ls *lua.LState, word string)) *lua.LFunction {
		return s.state.Func(func(ls *lua.LState) int {
			switch {
			case s.block != nil:
				declare(ls, word)
			case word == "pending":
				s.state.Halt(skip(ls.OptString(1, "pending")))
			default:
				s.state.Raise("%s cannot be used inside a test or a hook", word)
			}
			return 0
		})
	}
	globals := s.state.Globals()
	globals.RawSetString("describe", declaring("describe", s.describe))
	globals.RawSetString("it", declaring("it", func(ls *lua.LState, word string) {
		if ls.GetTop() == 1 {
			s.addTest(s.nameArg(ls, word), nil)
		} else {
			s.addTest(s.nameArg(ls, word), s.bodyArg(ls, 2, word))
		}
	}))
	globals.RawSetString("pending", declaring("pending", func(ls *lua.LState, word string) { s.addTest(s.nameArg(ls, word), nil) }))
	globals.RawSetString("before_each", declaring("before_each", s.addHook))
	globals.RawSetString("after_each", declaring("after_each", s.addHook))
	s.state.Offer("context", declaring("context", s.describe))
	s.state.Offer("setup", declaring("setup", s.addHook))
	s.state.Offer("teardown", declaring("teardown", s.addHook))
	s.state.Offer("only", declaring("only", func(ls *lua.LState, _ string) { s.only = ls.CheckString(1) }))
	s.state.Offer("finally", s.state.Func(func(ls *lua.LState) int {
		if !s.inBody {
			s.state.Raise("finally works only inside it")
		}
		s.finally = append(s.finally, s.bodyArg(ls, 1, "finally"))
		return 0
	}))
}

func (s *Script) addHook(ls *lua.LState, word string) {
	if s.block.hooks == nil {
		s.block.hooks = map[string][]*lua.LFunction{}
	}
	s.block.hooks[word] = append(s.block.hooks[word], s.bodyArg(ls, 1, word))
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
	if s.only != "" && unique != s.only {
		return
	}
	line := s.here(s.state.Stack(), 1).Line
	s.tests = append(s.tests, Test{Name: unique, Line: line, Pending: body == nil, Only: s.only != "", block: s.block, body: body})
}
