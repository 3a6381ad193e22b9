package script

import "testing"

func TestErrorsAreMatchedWithoutTheirPosition(t *testing.T) {
	const boom, hint = `function() error("boom 42") end`, ", got: a.lua:2: boom 42 (its file and line are not compared)"
	expectMessages(t, map[string]string{
		`assert.has_error(` + boom + `, "a.lua")`:                                                                        `expected an error with "a.lua"` + hint,
		`assert.has_error(` + boom + `, ":2")`:                                                                           `expected an error with ":2"` + hint,
		`assert.error_matches(` + boom + `, "%.lua")`:                                                                    `expected an error with "%.lua"` + hint,
		`assert.has_error(` + boom + `, "x", "why")`:                                                                     `why: expected an error with "x"` + hint,
		`assert.error_matches(` + boom + `, "x", "why")`:                                                                 `why: expected an error with "x"` + hint,
		`assert.error_matches(` + boom + `, "%d", 1, true, "why")`:                                                       `why: expected an error with "%d"` + hint,
		`assert.error_matches(` + boom + `, "boom", 2)`:                                                                  `expected an error with "boom"` + hint,
		`assert.has_error(function() error({ code = 1 }) end, "code")`:                                                   `expected an error with "code", got: { code = 1 }`,
		`assert.error_matches(function() error({ a = 1 }) end, "a")`:                                                     `expected an error with "a", got: { a = 1 }`,
		`assert.has_error(function() error(4040) end, 404)`:                                                              `expected an error with 404, got: a.lua:2: 4040 (its file and line are not compared)`,
		`assert.has_error(` + boom + `, "boom")`:                                                                         `expected an error with "boom", got: a.lua:2: boom 42` + wholeMessageHint,
		`assert.has_error(` + boom + `, "")`:                                                                             `expected an error with "", got: a.lua:2: boom 42` + wholeMessageHint,
		`assert.has_error(function() error(404, 0) end, "404")`:                                                          `expected an error with "404", got: 404`,
		`assert.has_error(function() error(setmetatable({}, { __tostring = function() return "mine" end })) end, "min")`: `expected an error with "min", got: mine` + wholeMessageHint,
		`assert.error_matches(` + boom + `, "boom", "2")`:                                                                `expected an error with "boom"` + hint,
		`assert.has_error(` + boom + `, "boom 42")`:                                                                      ``,
		`assert.equal("boom 42", assert.has_error(` + boom + `))`:                                                        ``,
		`assert.equal("boom 42", assert.error_match(` + boom + `, "m"))`:                                                 ``,
		`assert.equal("42", assert.matches_error(` + boom + `, "(%d+)"))`:                                                ``,
		`assert.error.matches(` + boom + `, "^boom", nil, false)`:                                                        ``,
		`assert.has.error(function() error(404) end, 404)`:                                                               ``,
		`assert.error_matches(function() lab:wait(1) end, "has no unit")`:                                                ``,
		`assert.has_error(setmetatable({}, { __call = ` + boom + ` }))`:                                                  ``,
		`local e = setmetatable({}, { __tostring = function() return "mine" end })
		assert.equal("mine", assert.has_error(function() error(e) end, "mine")); assert.error_matches(function() error(e) end, "^mine$")`: ``,
	})
}

func TestMatchesFollowsLuassert(t *testing.T) {
	expectMessages(t, map[string]string{
		`assert.same({ "a", "1" }, { assert.matches("(%a)(%d)", "xa1") })`:                        ``,
		`assert.equal("a1", assert.matches("%a%d", "xa1"))`:                                       ``,
		`assert.matches("^4%.5$", 4.5)`:                                                           ``,
		`assert.matches("mine", setmetatable({}, { __tostring = function() return "mine" end }))`: ``,
		`assert.is_not.matches("%f[%a]b", "ab", 2)`:                                               ``,
		`string.find = nil; assert.matches("a", "a")`:                                             ``,
		`assert.matches(".", "a", "why", true)`:                                                   `why: expected "a" to match "."`,
		`assert.matches(".", "a", "why", 1, true)`:                                                `why: expected "a" to match "."`,
		`assert.matches("a", "ab", 2, "why")`:                                                     `why: expected "ab" to match "a"`,
		`assert.matches(".", "a", nil, true, "why")`:                                              `why: expected "a" to match "."`,
		`assert.matches("a", "ab", "02")`:                                                         `expected "ab" to match "a"`,
		`assert.near("010", "10.5", "0x1")`:                                                       ``,
		`assert.matches("a", {})`:                                                                 `assert.matches: actual must be a string, got {}`,
	})
}
