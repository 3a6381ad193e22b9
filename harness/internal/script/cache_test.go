package script

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// runEach runs the first count tests of a.lua as a worker does, and gives what
// they printed. Test i has the seed 1 + i*seedStep.
func runEach(t testing.TB, cache *Cache, count int, seedStep uint64) (printed string, loads int) {
	t.Helper()
	var out strings.Builder
	config := sandbox.Config{Sources: &sandbox.Sources{}, Path: "a.lua", Seed: 1, Print: func(line string) { out.WriteString(line + ";") }}
	openScript := New
	if cache != nil {
		openScript = cache.Open
	}
	for i := range count {
		s := openScript(t.Context(), toyAPI, config)
		if !s.loaded {
			loads++
		}
		tests, failure := s.Load()
		if failure != nil {
			t.Fatal(failure.Message)
		}
		if failure := s.Run(tests[i], &toyLab{}); failure != nil {
			out.WriteString(failure.Message + ";")
		}
		s.Close()
		config.Seed += seedStep
	}
	return out.String(), loads
}

// Each body shows some state and then changes it. It must show the same as when
// every test loads the file.
func TestACachedScriptKeepsNothingOfTheLastTest(t *testing.T) {
	for _, c := range []struct {
		top, body string
		seedStep  uint64
		loads     int
	}{
		{`local n = 0`, `print(n, global); n, global = n + 1, 1`, 0, 1},
		{`local n = 0; before_each(function() n = n + 1 end) local m = 0; teardown(function() m = m + 1; print(m) end)`, `print(n)`, 0, 1},
		{`local t = { { 1 }, [{}] = 1, [2.5] = 1 }`, `print(#t[1], t[2.5]); table.insert(t[1], 1); t[2.5] = nil; for k in pairs(t) do if type(k) == "table" then print(k.x); k.x = 1 end end`, 0, 1},
		{`local t = { a = 1, b = 2 }; t.a = nil`, `if i == 1 then t.d = 1 end t.c, t.d, t.a = 1, 1, 1; for k in pairs(t) do print(k) end`, 0, 1},
		{`local t = setmetatable({}, { n = 0 })`, `local m = getmetatable(t); print(m.n); m.n = 1; setmetatable(t, nil)`, 0, 1},
		{`local function f() return x end`, `print(f()); setfenv(f, { x = 1 })`, 0, 1},
		{`local function f() return x end; setfenv(f, { x = 1 })`, `print(f()); getfenv(f).x = 2`, 0, 1},
		{``, `print(getfenv(0) == _G); setfenv(0, {})`, 0, 1},
		{``, `print(("a"):upper(), getmetatable("").x); getmetatable("").x = 1; stub(string, "upper")`, 0, 1},
		{`package = nil`, `local h = require "helper"; print(h.x); h.x = 1`, 0, 1},
		{`local h = require "helper"`, `print(h.x); h.x = 1`, 0, 1},
		{`local name = tostring({})`, `print(name, {})`, 0, 1},
		{`local no, wait = assert.is_not, lab.wait`, `no.equal(1, 2); wait(lab, "1s"); print(lab:wait_until(tostring)); no.equal = error`, 0, 1},
		{``, `finally(function() print(i) end); coroutine.wrap(function() coroutine.yield() end)(); if i == 1 then pending("no") end error("x")`, 0, 1},
		{``, `print(math.random(1e9)); math.randomseed(7)`, 1, 1},
		{`local n = math.random(1e9)`, `print(n, math.random(1e9))`, 0, 1},
		{`local n = math.random(1e9)`, `print(n)`, 1, 3},
		{`math.randomseed(1)`, `print(math.random(1e9))`, 1, 3},
		{`print("loading")`, ``, 0, 3},
		{`local word = ("a b c"):gmatch("%a")`, `print(word())`, 0, 3},
		{`local step = coroutine.wrap(function() for n = 1, 3 do coroutine.yield(n) end end)`, `print(step())`, 0, 3},
		{`local s = spy()`, `s(); print(#s.calls)`, 0, 3},
		{`local big = {}; for n = 1, 2e5 do big[n] = n end`, `print(big[1]); big[1] = 0`, 0, 3},
	} {
		open(t, c.top+"\nfor i = 1, 3 do it('t', function() "+c.body+" end) end")
		want, _ := runEach(t, nil, 3, c.seedStep)
		if got, loads := runEach(t, &Cache{}, 3, c.seedStep); got != want || loads != c.loads || want == "" {
			t.Errorf("%s | %s\nprinted %q in %d loads\n   want %q in %d", c.top, c.body, got, loads, want, c.loads)
		}
	}
}
