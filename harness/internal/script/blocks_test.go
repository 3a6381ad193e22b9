package script

import (
	"fmt"
	"slices"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/sandbox"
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
		"\nit(function() end)":                                  "a.lua:2: it wants a name first, got a function",
		"\nit('t', misspelt)":                                   "a.lua:2: it wants a function, got nil",
		"it('t', function() pending('not yet') error('x') end)": "not yet",
	} {
		if failure, _ := runFirst(t, text); failure == nil || failure.Message != want {
			t.Errorf("%q: got %+v", text, failure)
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
