package runner

import (
	"testing"
	"time"
)

func TestATestThatNeverEndsFailsAlone(t *testing.T) {
	project(t, "a.lua", `it("loops", function()
			pcall(function() while true do end end) end)
		it("matches", function()
			return ("a"):rep(99):find(("a*"):rep(30) .. "b") end)
		it("waits", function()
			lab:block() end)
		it("hangs", function()
			lab:hang() end)`,
		"b.lua", "\nrepeat until false")
	r, _ := mustRun(t, Config{Timeout: 400 * time.Millisecond, Jobs: 2})
	expectResults(t, r,
		"failed loops: a.lua:2: timed out after 400ms",
		"failed matches: a.lua:4: timed out after 400ms",
		"failed waits: a.lua:6: timed out after 400ms",
		"failed hangs: a.lua:8: timed out after 400ms (see --timeout), and would not stop",
		"failed b.lua does not load: b.lua:2: timed out after 400ms")
	if r.Tests[0].Digest != "failed=true" {
		t.Error("Finish was not called after a timeout")
	}
}

const gluttons = `local function eat() local t = {}
	for i = 1, 1e9 do t[i] = ("x"):rep(2^22) end end
it("eats", function() pcall(eat) end)
it("is fine after that", function() for _ = 1, 1e6 do end end)
it("doubles", function() local s = "x" while true do s = s .. s end end)
it("recurses", function() local function f() return 1 + f() end f() end)
it("dies", function() lab:die() end)
it("is fine after all", print)`

var gluttonResults = []string{
	"failed eats: a.lua:2: out of memory", "passed is fine after that",
	"failed doubles: a.lua:5: not enough memory", "failed recurses: a.lua:6: stack overflow",
	"failed dies: a.lua:7: the worker process died (exit status 2): panic: in another goroutine", "passed is fine after all",
}

func TestATestThatBurstsFailsAlone(t *testing.T) {
	project(t, "a.lua", gluttons, "b.lua", "local t = {}\nwhile true do t[#t + 1] = ('x'):rep(2^22) end")
	r, _ := mustRun(t, Config{Jobs: 1})
	expectResults(t, r, append(gluttonResults, "failed b.lua does not load: b.lua:2: out of memory")...)
}
