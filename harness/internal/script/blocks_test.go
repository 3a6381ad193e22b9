package script

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

func TestNamesLinesAndTags(t *testing.T) {
	s, _ := open(t, `describe("outer #slow", function()
		describe("inner", function() it("works #net-2", print) end)
		pending("later", print)
	end)
	it("twin (2)", print) for _ = 1, 3 do it("twin", print) end
	it("no body \255")`)
	tests, failure := s.Load()
	if failure != nil {
		t.Fatal(failure.Message)
	}
	var got []string
	for _, test := range tests {
		got = append(got, fmt.Sprintln(test.Line, test.Name, test.Pending, Tags(test.Name)))
	}
	want := []string{
		"2 outer #slow inner works #net-2 false [slow net-2]\n", "3 outer #slow later true [slow]\n",
		"5 twin (2) false []\n", "5 twin false []\n", "5 twin (3) false []\n", "5 twin (4) false []\n", "6 no body \uFFFD true []\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestHooksWrapATestEvenWhenItFails(t *testing.T) {
	failure, printed := runFirst(t, `local function say(word) return function() print(word) end end
	local function helper() error("body") end
	describe("d", function()
		it("t", function() print("body"); helper() end)
		before_each(say "inner before"); after_each(function() error("hook") end)
	end)
	describe("other", function() before_each(say "not mine") end)
	before_each(say "outer before"); after_each(say "outer after")`)
	if printed != "outer before;inner before;body;outer after;" {
		t.Errorf("printed %q", printed)
	}
	want := Failure{Line: 2, Message: "a.lua:2: body\nafter_each failed too: a.lua:5: hook", Traceback: "at a.lua:2\ncalled from a.lua:4"}
	if failure == nil || *failure != want {
		t.Errorf("got %+v", failure)
	}
}

func TestBlocksInTheWrongPlace(t *testing.T) {
	for text, want := range map[string]string{
		"\nlab:wait('1s')":                                      "a.lua:2: lab:wait works only inside it, before_each or after_each",
		"it('t', function()\nit('u', print) end)":               "a.lua:2: it cannot be used inside a test or a hook",
		"\nfinally(print)":                                      "a.lua:2: finally works only inside it",
		"it('t', function()\nsetup(print) end)":                 "a.lua:2: setup cannot be used inside a test or a hook",
		"\nit(function() end)":                                  "a.lua:2: it wants a name first, got a function",
		"\nit('t', misspelt)":                                   "a.lua:2: it wants a function, got nil",
		"it('t', function() pending('not yet') error('x') end)": "not yet",
	} {
		if failure, _ := runFirst(t, text); failure == nil || failure.Message != want {
			t.Errorf("%q: got %+v", text, failure)
		}
	}
}

func TestSetupTeardownAndFinallyRunInBustedsOrder(t *testing.T) {
	const script = `local function say(word) return function() print(word) if word == %q then error(word, 0) end end end
	before_each(say "before"); after_each(say "after"); setup(say "setup"); teardown(say "teardown")
	context("c", function()
		setup(say "inner setup"); teardown(say "inner teardown")
		it("t", function() finally(say "finally 1"); finally(say "finally 2"); say "body"() end)
	end)`
	const all = "setup;inner setup;before;body;finally 2;finally 1;after;inner teardown;teardown;"
	for failing, want := range map[string]string{
		"": all, "body": all, "finally 2": all, "inner teardown": all,
		"setup": "setup;teardown;", "inner setup": "setup;inner setup;inner teardown;teardown;",
	} {
		failure, printed := runFirst(t, fmt.Sprintf(script, failing))
		if printed != want || (failure == nil) != (failing == "") {
			t.Errorf("when %q fails: printed %q, got %+v", failing, printed, failure)
		}
	}
}

func TestBustedsOtherWordsSayThatTheyAreMissing(t *testing.T) {
	for word := range missingWords {
		for _, use := range []string{word + "('name', function()\nend)", word + ".is_string()", `require "` + word + `.runner"`} {
			failure, _ := runFirst(t, use)
			if failure == nil || failure.Line != 1 || !strings.Contains(failure.Message, "busted's '"+word+"' is not available here") {
				t.Errorf("%s: got %+v", use, failure)
			}
		}
	}
}

func TestAScriptKeepsItsOwnGlobals(t *testing.T) {
	for _, word := range strings.Fields("setup teardown finally context spy stub mock test match") {
		for _, own := range []string{
			"function W() return 1 end\nit('t', function() assert.equal(1, W()) end)",
			"W = W or { n = 1 }\nit('t', function() assert.same({ n = 1 }, W) end)",
			"it('t', function() if not W then W = 1 end assert.equal(1, W) end)",
			"require 'own'\nit('t', function() assert.equal(1, W) end)",
		} {
			open(t, strings.ReplaceAll(own, "W", word))
			if err := os.WriteFile("own.lua", []byte(word+" = "+word+" or 1"), 0o644); err != nil {
				t.Fatal(err)
			}
			if failure, _ := runEach(t, nil, 1, 0); failure != "" {
				t.Errorf("%s as W in %s: %s", word, own, failure)
			}
		}
	}
}

// BenchmarkFreshTest is what a test costs before it does anything.
func BenchmarkFreshTest(b *testing.B) {
	open(b, `describe("d", function() it("t", function() lab:wait("1s"); assert.equal(1, 1) end) end)`)
	config := sandbox.Config{Sources: &sandbox.Sources{}, Path: "a.lua"}
	b.ReportAllocs()
	for b.Loop() {
		s := New(b.Context(), toyAPI, config)
		tests, _ := s.Load()
		if failure := s.Run(tests[0], &toyLab{}); failure != nil {
			b.Fatal(failure.Message)
		}
		s.Close()
	}
}
