package script

import (
	"strings"
	"testing"
)

func TestValuesCrossBothWays(t *testing.T) {
	failure, printed := runFirst(t, `it("t", function()
		local a = lab:peer("a", { link = { delay = "1m30s", loss = "2%" }, size = { 4, 3 }, seat = false })
		local b = lab:peer("b", { size = { w = 1, h = 2 }, seat = 3 })
		for key, value in pairs(a:tank(0.5)) do print(key, value) end
		local last, counts = lab:last({ b, a }, { a })
		for key, value in pairs(counts) do print(key, value) end
		print(last == a, a, b:tank().w, (lab:last()), select("#", lab:wait("1s")))
		print(lab:wait_until(function(now) return now == 3 and "three" end), require("helper").where())
	end)`)
	const want = "w\t2;delay_ms\t90000;loss\t2;a\t2;b\t1;true\tpeer a\t1\tnil\t0;three\ta.lua:8;"
	if failure != nil || printed != want {
		t.Errorf("printed %q, failed with %+v", printed, failure)
	}
}

func TestMisuseIsRefusedByName(t *testing.T) {
	expectMessages(t, map[string]string{
		`lab.wait("1s")`:                                `write lab:wait with a colon, not a dot`,
		`lab:peer("a").tank()`:                          `write peer:tank with a colon, not a dot`,
		`lab:wiat("1s")`:                                `lab has no method "wiat"; did you mean wait?`,
		`lab:tank()`:                                    `lab has no method "tank"; did you mean peer:tank?`,
		`lab.x = 1`:                                     `cannot set lab.x: it has methods alone`,
		`lab:wait()`:                                    `lab:wait: d is missing or nil; it must be a duration such as "30ms", "5s" or "1m30s"`,
		`lab:wait(5)`:                                   `lab:wait: d = 5 has no unit; did you mean "5s" or "5ms"?`,
		`lab:wait("0.25")`:                              `lab:wait: d = 0.25 has no unit; did you mean "250ms"?`,
		`lab:wait("soon")`:                              `lab:wait: d must be a duration such as "30ms", "5s" or "1m30s", got "soon"`,
		`lab:wait("-1s")`:                               `lab:wait: d = "-1s": a duration cannot be negative`,
		`lab:wait("1s", 2)`:                             `lab:wait: too many arguments; it takes (d)`,
		`lab:peer(1)`:                                   `lab:peer: name must be a string, got 1`,
		`lab:peer("a", { lnik = "4g" })`:                `lab:peer: options has no key "lnik"; did you mean link?`,
		`lab:peer("a", { colour = 1 })`:                 `lab:peer: options has no key "colour"; the choices are link, seat, size`,
		`lab:peer("a", { "4g" })`:                       `lab:peer: options has "4g" without a key; the choices are link, seat, size`,
		`lab:peer("a", { link = "4G" })`:                `lab:peer: options.link cannot be "4G"; did you mean "4g"?`,
		`lab:peer("a", { link = { delay = 30 } })`:      `lab:peer: options.link.delay = 30 has no unit; did you mean "30ms" or "30s"?`,
		`lab:peer("a", { link = { loss = 0.07 } })`:     `lab:peer: options.link.loss = 0.07 has no unit; did you mean "7%"?`,
		`lab:peer("a", { link = { dealy = "1s" } })`:    `lab:peer: options.link has no key "dealy"; did you mean delay?`,
		`lab:peer("a", { seat = 1.5 })`:                 `lab:peer: options.seat must be a whole number from 0 to 15, or false, got 1.5`,
		`lab:peer("a", { seat = true })`:                `lab:peer: options.seat must be a whole number from 0 to 15, or false, got true`,
		`lab:peer("a", { size = { 1, 2, 3 } })`:         `lab:peer: options.size must be { w, h }, got { 1, 2, 3 }`,
		`lab:peer("a", { size = { 1, 1/0 } })`:          `lab:peer: options.size.h must be a whole number, got inf`,
		`lab:peer("a"):tank(0/0)`:                       `peer:tank: scale must be a finite number, got nan`,
		`lab:last({}, { "a" })`:                         `lab:last: groups[2][1] must be a peer, got "a"`,
		`lab:last(lab:peer("a"))`:                       `lab:last: groups[1] must be a list, each item a peer, got peer a`,
		`lab:wait_until(function() end)`:                `still false after 1m`,
		`lab:wait_until(function() error("inner") end)`: `inner`,
		`assert.error_matches(function() lab:wait(5) end, "no unit")`: ``,
		`pcall(lab.crash, lab)`: `panic: oops`,
		`lab:lie()`:             `a bug in lab:lie, which breaks its own declaration: result must be a whole number, got "text"`,
	})
}

func TestNothingSwallowsASkip(t *testing.T) {
	for _, guard := range []string{
		"pcall(f)", "xpcall(f, print)", "assert.has_error(f)", "coroutine.resume(coroutine.create(f))", "pcall(lab.wait_until, lab, f)",
	} {
		script := "after_each(function() print('after') end)\nlocal function f() lab:skip() end\nit('t', function() " + guard + " print('went on') end)"
		failure, printed := runFirst(t, script)
		if failure == nil || !failure.Skipped || failure.Message != "needs virtual time" || printed != "" {
			t.Errorf("%s: printed %q, skipped with %+v", guard, printed, failure)
		}
	}
}

func TestStubsAndReferenceComeFromTheTable(t *testing.T) {
	stubs := toyAPI.Stubs()
	s, _ := open(t, stubs)
	if _, failure := s.Load(); failure != nil {
		t.Errorf("the stubs are not Lua: %s", failure.Message)
	}
	for text, parts := range map[string][]string{
		stubs: {
			"--- Lets time pass.\n---@param d Duration # how long\nfunction lab:wait(d) end\n",
			"---@param ... Peer[]\n---@return Peer? peer\n---@return table<string, integer> counts\nfunction lab:last(...) end\n",
			`---@alias Link "4g"|"wifi"|LinkSettings`, "---@field seat? integer|false\n", "local peer = {}", "---@field is_not_nil fun(", "function describe(",
		},
		toyAPI.Reference(): {
			"### `lab:wait(d)`\n\nLets time pass.\n", "- `d`: [Duration](#duration). how long\n", "### LinkSettings", "in | out", "Returns [Tank](#tank).",
			"[peer](#labpeername-options)", "- `seat?`: integer (0 to 15) or false.\n", "- `...`: any number of arguments, each a list of [Peer](#peer).", "It is `{ w, h }`, in that order or by name.",
		},
	} {
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("no %q in:\n%s", part, text)
			}
		}
	}
}
