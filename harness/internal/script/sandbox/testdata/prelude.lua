-- What generated programs call. Each program prints one line: all that it emitted.
local log, kept
local type, pairs, select, concat = type, pairs, select, table.concat

-- show leaves out addresses, the order of keys and the sign of zero.
local function show(value, depth)
  local kind = type(value)
  if kind == "number" then return value == 0 and "0" or tostring(value) end
  if kind == "string" then return "'" .. value .. "'" end
  if kind == "nil" or kind == "boolean" then return tostring(value) end
  if kind ~= "table" or depth == 0 then return kind end
  local items, fields = {}, {}
  for i, item in ipairs(value) do items[i] = show(item, depth - 1) end
  local count = #items
  for key, item in pairs(value) do
    if type(key) ~= "number" or key < 1 or key > count then
      fields[#fields + 1] = show(key, 0) .. "=" .. show(item, depth - 1)
    end
  end
  table.sort(fields)
  return "{" .. concat(items, ",") .. ";" .. concat(fields, ",") .. "}"
end

function emit(...)
  if #log > 150 then error("planned: enough output", 0) end
  local values = { ... }
  for i = 1, select("#", ...) do values[i] = show(values[i], 2) end
  log[#log + 1] = concat(values, ",")
end

function trace(value) emit(type(value) == "table" or value) return value end
function pass(...) return ... end
function none() end
function three() return 7, 8, 9 end

-- keep calls fn when the program has ended, and its variables have left the stack.
function keep(fn) kept[#kept + 1] = fn end

function upto(limit, i)
  i = (i or 0) + 1
  if i <= (limit or 2) then return i, i * 2 end
end

-- resumer is coroutine.wrap for a loop: it ends the loop when the body returns.
function resumer(body)
  local thread = coroutine.create(body)
  local function results(ok, ...)
    if not ok then error(..., 0) end
    if coroutine.status(thread) ~= "dead" then return ... end
  end
  return function() return results(coroutine.resume(thread, 5)) end
end

local Box = {}
local function unbox(value) return type(value) == "table" and value.n or value end
function box(n) return setmetatable({ n = n }, Box) end
function Box:plus(n) return box(self.n + n) end
function Box:with(...) return self.n, ... end
function Box.__index(self, key) return Box[key] or self.n end
function Box.__newindex(_, key, value) emit("set", key, value) end
function Box.__add(a, b) return (unbox(a) + unbox(b)) % 101 end
function Box.__unm(a) return -a.n end
function Box.__concat(a, b) return type(a) .. type(b) end
function Box.__eq(a, b) return a.n == b.n end
function Box.__lt(a, b) return a.n < b.n end
function Box.__call(self, ...) return self.n, ... end

-- A program may raise planned errors. Any other is a fault.
local function try(fn, ...)
  local ok, problem = pcall(fn, ...)
  if not ok then
    log[#log + 1] = tostring(problem):find("planned") and problem or "FAULT " .. tostring(problem)
  end
end

function run(source)
  log, kept = {}, {}
  try(function()
    local program = assert(loadstring(source, "=program"))
    emit(setfenv(program, setmetatable({}, { __index = _G }))(1, nil, "z"))
  end)
  for i = 1, math.min(#kept, 12) do
    try(function() emit(kept[i]()) emit(kept[i]()) end)
  end
  print(concat(log, " | "))
end
