-- Each test runs under the driver that treadlab.toml gives the program.
local function run(name, ...) return lab:peer(name, { program = "machine", args = { ... } }) end

local peers = 0
local function tears(how, fault)
  peers = peers + 1
  local p = run("p" .. peers, "save", how)
  for nth = 1, 8 do
    lab:wait("1.5s")
    fault(p, nth)
    lab:wait_until(function() return p:exit_code() end, "3s")
    p:restart()
  end
  lab:wait("0.5s")
  p:kill()
  return p:output():find("torn") ~= nil
end

it("a kill at a write tears only a save in place", function()
  local function kill(p, nth) p:kill_at_write { nth = nth, in_save = true } end
  assert.is_true(tears("in place", kill))
  assert.is_false(tears("rename", kill))
end)

it("a power cut loses only what was not synced", function()
  local function cut(p, nth) p:kill_at_write { nth = nth, power = true } end
  assert.is_true(tears("rename", function(p) p:power_cut() end))
  for _, how in ipairs { "fsync", "syncfs", "O_SYNC" } do
    assert.is_false(tears(how, cut), how)
  end
  assert.is_false(tears("once", function(p) lab:wait("31s") p:power_cut() end))
end)

it("a kill at a write can be called off", function()
  local p = run("p", "save", "fsync")
  p:kill_at_write { within = "0.5s" }
  lab:wait("3s")
  assert.is_nil(p:exit_code())
end)

it("a power cut closes nothing, and the machine answers with a reset once it is back", function()
  local server, ann = run("server", "talk", 1), run("ann", "listen")
  lab:wait("1s")
  server:power_cut()
  lab:wait("20s")
  assert.equal("", ann:output())
  server:restart()
  ann:wait_output("reset by peer", "20s") -- at its next keep-alive
end)

it("a clock steps, drifts and wraps", function()
  local p = run("p", "clock")
  local function gains(change, wall, up)
    local before = p:state()
    change()
    lab:wait("2s")
    assert.near(wall, p:state().wall - before.wall, 110)
    assert.near(up, p:state().up - before.up, 110)
  end
  lab:wait("1.05s")
  gains(function() p:step_clock("1h") end, 3602000, 2000)
  gains(function() p:step_clock("-1h") end, -3598000, 2000)
  gains(function() p:set_drift("50%") end, 3000, 3000)
  gains(function() p:set_drift("0ppm") end, 2000, 2000)
  gains(function() p:set_uptime("1193h") end, 2000, 1193 * 3600000 + 2000 - p:state().up)
  gains(function() p:set_uptime("1s") end, 2000, 3000 - p:state().up)
  assert.error_matches(function() p:step_clock("-1m") end, "cannot step to before the test's date")
  assert.error_matches(function() p:set_fps(30) end, "has no screen")
end)

it("TCP data is split and joined, and stays whole", function()
  run("server", "talk", 1)
  local ann = run("ann", "listen")
  lab:wait("2s")
  assert.equal("", ann:output())
  ann:split_tcp("1m")
  ann:wait_output("whole true 1000", "10s")
  assert(ann:output():find("split") and ann:output():find("joined"))
end)

it("a peer that stops reading holds its writer back", function()
  local server, ann = run("server", "talk", 5000), run("ann", "listen")
  ann:stop_reading("5s")
  ann:wait_output("whole true 5000000", "20s")
  assert.equal("blocked\n", server:output())
end)

it("a thread that is held up shows a check that has gone stale", function()
  local p = run("p", "purse")
  lab:wait("5s")
  assert.is_nil(p:output():find("overdrawn"))
  p:stutter("5m")
  p:wait_output("overdrawn", "5m")
end)
