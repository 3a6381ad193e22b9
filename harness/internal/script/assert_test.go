package script

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestAssertionsThatHold(t *testing.T) {
	expectMessages(t, map[string]string{`
		assert.same({ 1, 2, 3 }, { assert(1, 2, 3) })
		assert.equal(1, 1); assert.are.equal("a", "a"); assert.are_not.equal({}, {}); assert.is_not.equals(1, "1"); assert.not_equal(1, 2)
		assert.are.same({ a = { 1 } }, { a = { 1 } }); assert.is_not.same({ 1 }, { 1, 2 })
		local a, b = {}, {}; a.me, b.me = a, b; assert.same(a, b)
		for _ = 1, 2e4 do a, b = { a }, { b } end; assert.same(a, b)
		assert.near(60, 65, 5); assert.is_not.near(60, 65.1, 5)
		assert.matches("^a%d", "a1"); assert.matches("a-b", "xa-b", 2, true); assert.is_not.matches("a", "ab", -1)
		assert.truthy(0); assert.is.falsy(nil); assert.is_true(true); assert.is.True(true); assert.is_false(false); assert.is_not_true(1)
		assert.is_nil(nil); assert.is_nil((function() end)()); assert.is_not_nil(false); assert.is_table({}); assert.is_string("")
		assert.equal("x", assert.has_error(function() error("x", 0) end)); assert.has.errors(function() error({ 1 }) end, { 1 })
		assert.has_error(function() error("a (b)") end, "a (b)"); assert.has_no.errors(function() end)
		assert.error_matches(function() error("a1") end, "a%d$")`: ""})
}

func TestAssertionsSayWhatIsWrong(t *testing.T) {
	expectMessages(t, map[string]string{
		`assert(nil)`:                                                       `assertion failed: got nil`,
		`assert(false, "100%d mine")`:                                       `100%d mine`,
		`assert.equal(1, "1")`:                                              `expected 1, got "1"`,
		`return assert.equal(0.3, 0.1 + 0.2, "sum")`:                        `sum: expected 0.3, got 0.30000000000000004`,
		`assert.equal({ 1 }, { 1 })`:                                        `expected { 1 }, got { 1 } (equal asks for one and the same table; assert.same compares contents)`,
		`assert.equal(("a"):rep(70) .. "b", ("a"):rep(70) .. "c")`:          `the strings differ from byte 71; around it, expected "aaaaaaaaaaaaaaaaaaaab", got "aaaaaaaaaaaaaaaaaaaac"`,
		`assert.is_not.equal(1, 1)`:                                         `expected anything but 1`,
		`assert.same({ t = { { armor = 8 } } }, { t = { { armor = 7 } } })`: `the tables differ at t[1].armor: expected 8, got 7`,
		`assert.same({ 1, a = 2 }, { 1, ["b c"] = {} })`:                    "the tables differ in 2 places:\n  a: expected 2, got nil\n  [\"b c\"]: expected nil, got {}",
		`assert.same({ x = 1 }, nil)`:                                       `expected { x = 1 }, got nil`,
		`assert.near(60, 72.5, 5)`:                                          `expected 60 ± 5, got 72.5 (off by 12.5)`,
		`assert.near(60, 0/0, 5)`:                                           `expected 60 ± 5, got nan (off by NaN)`,
		`assert.near(60, nil, 5)`:                                           `assert.near: actual must be a number, got nil`,
		`assert.near(60, 60)`:                                               `assert.near: tolerance must be a finite number, got nil`,
		`assert.matches("%d", "abc", "log")`:                                `log: expected "abc" to match "%d"`,
		`assert.matches("a-b!", "a-c")`:                                     `expected "a-c" to match "a-b!"`,
		`assert.matches("1+1", "1+1")`:                                      `expected "1+1" to match "1+1" (it is there as plain text; in a pattern, put % before each of ^$()%.[]*+-?)`,
		`assert.is_true(1)`:                                                 `expected true, got 1`,
		`assert.is_not_nil(nil)`:                                            `expected anything but nil, got nil`,
		`assert.has_error(function() end)`:                                  `expected an error, got none`,
		`assert.has_error(function() error("a", 0) end, "b")`:               `expected an error with "b", got: a`,
		`assert.has_no.errors(function() error("a", 0) end)`:                `expected no error, got: a`,
		`assert.has_error(5)`:                                               `assert.has_error: fn must be a function, got 5`,
		`assert.equal(nil)`:                                                 `assert.equal wants (expected, actual)`,
		`assert:truthy(false)`:                                              `write assert.truthy with a dot, not a colon`,
		`assert.is_not(true)`:                                               `assert.is_not is not a whole assertion; one is assert.is_not.equal(expected, actual)`,
		`assert.are.eqaul(1, 1)`:                                            `there is no assertion assert.are.eqaul; did you mean equal?`,
		`assert.is_ture(1)`:                                                 `there is no assertion assert.is_ture; did you mean is_true?`,
		`assert.is_not.unique({})`:                                          `assert.is_not.unique: luassert's 'unique' is not available here`,
		`require("helper").check(2)`:                                        `helper.lua:2: expected 1, got 2`,
		`error({ code = 1 })`:                                               `error: { code = 1 }`,
		`error(setmetatable({}, { __tostring = function() return "mine" end }))`: `error: mine`,
		`error("bare", 0)`: `bare`,
	})
}

func TestEverySpellingInTheStubsIsReal(t *testing.T) {
	for _, start := range []chain{{}, {spy: &lua.LTable{}}} {
		for i, a := range start.choices() {
			for _, spelling := range a.spellings() {
				c, _ := start.then(spelling)
				if c.assertion != &start.choices()[i] || c.negated != strings.Contains("_"+spelling, "_no") {
					t.Errorf("assert.%s reads as %+v", spelling, c)
				}
			}
		}
	}
}

func TestAColonFailsEveryAssertion(t *testing.T) {
	messages := map[string]string{
		"local no = assert.is_not; assert = nil; no:equal(1, 1)": "write assert.is_not.equal with a dot, not a colon",
		"assert:spy(spy())": "write assert.spy with a dot, not a colon",
	}
	for _, modifier := range []string{"", ".is_not", ".are", ".has.no"} {
		for _, a := range assertions {
			name := a.spellings()[0]
			messages["assert"+modifier+":"+name+"(1, 1)"] = "write assert" + modifier + "." + name + " with a dot, not a colon"
		}
		for _, a := range spyAssertions {
			name := a.names[0]
			messages["local s = spy(); assert.spy(s)"+modifier+":"+name+"(1)"] = "write assert.spy(s)" + modifier + "." + name + " with a dot, not a colon"
		}
	}
	expectMessages(t, messages)
}

func TestInnerTablesAreComparedByTheirEq(t *testing.T) {
	const tank = `local meta = { __eq = function(a, b) return a.id and a.id == b.id end }; local function tank(t) return setmetatable(t, meta) end; `
	expectMessages(t, map[string]string{
		tank + `assert.same({ tank { x = 1 } }, { tank { x = 1 } })`:                                                `the tables differ at [1]: expected { x = 1 }, got { x = 1 }`,
		tank + `local s = spy(); s(tank {}); assert.spy(s).was.called_with(tank {})`:                                `expected a call with ({}), but the last of 1 had ({})`,
		tank + `assert.same({ tank { id = 1, x = 1 } }, { tank { id = 1, x = 2 } }); assert.same(tank {}, tank {})`: ``,
	})
}
