---@meta
-- Types for editors that use the Lua language server. Generated; do not edit.

--- Groups tests. Their full names start with this name, and share its #tags.
---@param name string
---@param body fun()
function describe(name, body) end

--- Declares a test, which runs in a Lua state of its own. Without a body it is pending.
---@param name string
---@param body? fun()
function it(name, body) end

--- Declares a test that is skipped. Inside a test, skips the rest with this reason.
---@param name string
---@param body? fun()
function pending(name, body) end

--- Runs before each test of this block.
---@param body fun()
function before_each(body) end

--- Runs after each test of this block, even one that failed.
---@param body fun()
function after_each(body) end

--- The same as describe.
---@param name string
---@param body fun()
function context(name, body) end

--- Runs before the before_each hooks. Tests share nothing, so it runs for each test of this block.
---@param body fun()
function setup(body) end

--- Runs after the after_each hooks, for each test of this block, even one that failed.
---@param body fun()
function teardown(body) end

--- Inside a test, runs body when the test ends, even if it fails.
---@param body fun()
function finally(body) end

--- The arguments or the results of one call. Each list has its count in `n`.
---@class SpyRecord
---@field vals table # Copies, made at the time of the call.
---@field refs table # The values themselves.

--- Stands for a function, and records its calls.
---@class Spy
---@field calls SpyRecord[]
---@field returnvals SpyRecord[]
---@field clear fun(self: Spy): Spy # Forgets the calls so far.
---@field revert fun(self: Spy): function? # Puts the original back, and returns it.
---@overload fun(...: any): ...

---@class StubAnswer
---@field returns fun(...: any): Stub # The stub returns these values.
---@field invokes fun(fn: function): Stub # The stub calls this function.

--- A spy that does not call the original.
---@class Stub: Spy, StubAnswer
---@field by_default StubAnswer
---@field on_call_with fun(...: any): StubAnswer # Sets the answer to these arguments alone.
---@overload fun(...: any): ...

---@class SpyModule
---@field new fun(fn?: function): Spy # Makes a spy that calls fn.
---@field on fun(owner: table, key: any): Spy # Puts a spy in the place of owner[key].
---@field is_spy fun(value: any): boolean
---@overload fun(fn?: function): Spy
spy = {}

--- Puts a stub at owner[key]. It returns the further arguments, or calls them if they are one function.
---@class StubModule
---@field new fun(owner?: table, key?: any, ...: any): Stub
---@overload fun(owner?: table, key?: any, ...: any): Stub
stub = {}

--- Puts a spy, or with `stubs` a stub that calls fn, in the place of every function in a table.
---@class MockModule
---@field new fun(owner: table, stubs?: boolean, fn?: function): table
---@field clear fun(owner: table): table # Clears every spy in the table.
---@field revert fun(owner: table): table # Reverts every spy in the table.
---@overload fun(owner: table, stubs?: boolean, fn?: function): table
mock = {}

---Gives any value as text, with all that a table holds.
---@param value any
---@return string
function inspect(value) end

---JSON. `json.null` stands for a null in a list, and encodes as one anywhere.
json = { null = {} }

---Gives a value as JSON, with each object's keys in order. An empty table is `{}`, unless it was decoded from `[]`.
---@param value any
---@return string
function json.encode(value) end

---Reads JSON. A null is nil, except in a list. A whole number beyond 2^53 comes as a string of its digits.
---@param text string
---@return any
function json.decode(text) end
