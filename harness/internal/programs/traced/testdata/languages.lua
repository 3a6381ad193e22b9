-- A program sends the sink one line for each part. Nothing resends a datagram, so only TCP meets loss.
local UDP = { delay = "40ms", jitter = "5ms" }
local TCP = { delay = "40ms", jitter = "5ms", loss = "2%" }

-- A part is a pattern for the rest of its line, or the milliseconds that it must have taken at least.
local function sends(program, link, parts)
  local sink = lab:peer("sink", { program = "sink" })
  sink:wait_output("listening", "60s")
  local peer = lab:peer(program, { program = program, link = link })
  for _, part in ipairs(parts) do
    local name, wanted = part[1], part[2]
    local got = sink:wait_output("^" .. name .. " (.*)", "60s")
    if type(wanted) == "number" then
      -- Some runtimes round their timers down to a millisecond.
      assert.is_true(tonumber(got) >= wanted * 1000 * 0.98, name .. " took only " .. got .. " microseconds")
    else
      assert.matches("^" .. wanted .. "$", got)
    end
  end
  peer:wait_output("^done", "60s")
  assert.equal(0, lab:wait_until(function() return peer:exit_code() end, "60s"))
end

local THREADS = { "threads", ("[a-d]"):rep(20) }
local CHILD = { "child", "%d+ at %d+" }
local USUAL = {
  THREADS, { "timer", 2500 }, { "signal", 300 }, CHILD,
  { "order", ("[a-p]"):rep(16) .. " %d+" }, { "random", "%d+ %x+ [%x-]+" },
}

it("hears every part from C #c", function()
  sends("c", UDP, {
    THREADS, { "timerfd", 300 }, { "setitimer", 300 }, { "alarm", 1000 }, { "timer_create", 300 },
    { "semaphore", 300 }, { "rcvtimeo", 300 }, { "signal", 300 }, CHILD,
    { "random", "%d+ %d+ %d+" }, { "order", "0x%x+ 0x%x+ 0x%x+ 0x%x+" },
  })
end)

it("hears every part from C++ #cpp", function()
  sends("cpp", UDP, { { "random_device", "%d+ %d+" }, { "rdtsc", "%d+ [1-9]%d* %d+" } })
end)

it("hears every part from Python #python", function() sends("python", TCP, USUAL) end)
it("hears every part from Node #node", function() sends("node", TCP, USUAL) end)
it("hears every part from Java #java", function() sends("java", TCP, USUAL) end)
it("hears every part from Mono #mono", function() sends("mono", UDP, USUAL) end)
