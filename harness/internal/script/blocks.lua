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
