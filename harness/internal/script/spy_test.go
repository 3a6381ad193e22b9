package script

import "testing"

func TestSpiesStubsAndMocks(t *testing.T) {
	expectMessages(t, map[string]string{
		`local s = spy.new(function(a, b) return a + b, nil end)
		assert.spy(s).was_not.called(); assert.spy(s).was.called(0)
		assert.equal(2, select("#", s(1, 2))); s(3, 4)
		assert.spy(s).was.called(); assert.spy(s).was_called(2); assert.spy(s).was_not_called(1)
		assert.spy(s).was.called.at_least(2); assert.spy(s).was.called_at_most(2); assert.spy(s).was.called.more_than(1); assert.spy(s).was.called_less_than(3)
		assert.spy(s).was_not.called_at_least(3); assert.spy(s).was_not.called_at_most(1); assert.spy(s).was_not.called_more_than(2); assert.spy(s).was_not.called_less_than(2)
		assert.spy(s).was.called_with(1, 2); assert.spy(s).was_not.called_with(1); assert.spy(s).was_not.called_with(1, 2, nil)
		assert.spy(s).was.returned_with(7, nil); assert.spy(s).was_not.returned_with(7)
		assert.equal(4, s.calls[2].vals[2]); s:clear(); assert.spy(s).was_not.called()`: "",

		`local s, t = spy(), { n = { 1 } }; t.me = t
		s(t); t.n[1] = 2
		local before = { n = { 1 } }; before.me = before
		assert.spy(s).was.called_with(before); assert.spy(s).was_not.called_with(t); assert.equal(t, s.calls[1].refs[1])`: "",

		`local t = { double = function(self, n) return 2 * n end }; local original = t.double
		local s = spy.on(t, "double"); assert.equal(4, t:double(2)); assert.spy(t.double).was.called_with(t, 2)
		assert.is_true(spy.is_spy(s)); assert.equal(original, s:revert()); assert.equal(original, t.double)`: "",

		`local t = { f = error }; local s = stub(t, "f", 1, 2); assert.same({ 1, 2 }, { t.f() })
		s.returns(3).on_call_with("a").returns(4).on_call_with("b").invokes(string.upper)
		assert.same({ 3, 4, "B" }, { t.f(), t.f("a"), t.f("b") }); s.by_default.invokes(type); assert.equal("number", t.f(1))
		assert.stub(s).was.called(5); s:revert(); assert.equal(error, t.f)
		stub(t, "new", string.upper); assert.equal("A", t.new("a")); t.new:revert(); assert.is_nil(t.new); assert.is_nil(stub()())`: "",

		`local t = { f = type, inner = { g = error } }; t.inner.up = t
		assert.equal(t, mock(t)); assert.equal("number", t.f(1)); assert.has_error(t.inner.g); assert.spy(t.inner.g).was.called(1)
		mock.clear(t); assert.spy(t.f).was_not.called(); mock.revert(t); assert.equal(type, t.f)
		mock(t, true); assert.is_nil(t.inner.g("x")); assert.stub(t.inner.g).was.called_with("x"); mock.revert(t); assert.equal(error, t.inner.g)`: "",

		`local s = spy(function(now) return now >= 2 end); lab:wait_until(s); assert.spy(s).was.called(3)`: "",
		`local s = spy(coroutine.yield); assert.equal(1, coroutine.wrap(function() s(1) end)())`:           "",
	})
}

func TestSpiesSayWhatIsWrong(t *testing.T) {
	const s = `local s = spy(); s(1, "a"); `
	expectMessages(t, map[string]string{
		`assert.spy(spy()).was.called()`:                `expected the spy to be called, but it was called 0 times`,
		`assert.spy(spy()).was.called_with()`:           `expected a call with (), but there were no calls`,
		s + `assert.spy(s, "why").was_not.called()`:     `why: expected the spy not to be called, but it was called 1 time`,
		s + `assert.spy(s).was.called.at_least(2)`:      `expected the spy to be called at least 2 times, but it was called 1 time`,
		s + `assert.spy(s).was.called_with(1, "b")`:     `expected a call with (1, "b"), but the last of 1 had (1, "a")`,
		s + `assert.spy(s).was_not.called_with(1, "a")`: `expected no call with (1, "a"), but there was one`,
		s + `assert.spy(s).was.returned_with(nil)`:      `expected a call that returned (nil), but the last of 1 had ()`,
		s + `assert.spy(s).was_not.called("1")`:         `assert.spy(s).was_not.called: times must be a whole number, 0 or more, got "1"`,
		s + `assert.spy(s).was.caled()`:                 `there is no assertion assert.spy(s).was.caled; did you mean called?`,
		s + `assert.spy(s).was()`:                       `assert.spy(s).was is not a whole assertion; one is assert.spy(s).was.called(times)`,
		s + `assert.was_not.called(s)`:                  `assert.was_not.called needs a spy; write assert.spy(s).was.called`,
		`assert.spy(print).was_not.called()`:            `assert.spy wants a spy or a stub, got a function`,
		`spy.new(1)`:                                    `spy wants a function, got 1`,
		`spy.on({}, "f")`:                               `spy.on wants the key of a function, but "f" holds nil`,
		`stub(lab, "wait")`:                             `stub wants a table first, got lab`,
		`stub({ f = 1 }, "f")`:                          `stub wants the key of a function, but "f" holds 1`,
		`stub({})`:                                      `stub wants a table and a key`,
		`stub():returns(1)`:                             `write stub.returns with a dot, not a colon`,
		`mock:revert({})`:                               `write mock.revert with a dot, not a colon`,
	})
}
