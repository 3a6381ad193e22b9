-- What Ebitengine tells a game. Those tagged #both also run with --real, where a display has no window manager.
local ann

local function start(args, options)
  options = options or {}
  options.program, options.args = "screen", args
  ann = lab:peer("ann", options)
  lab:wait_until(function() return ann:frames() > 5 end, "30s")
end

local function ask(line)
  ann:write(line .. "\n")
  return ann:wait_output("answer: ?(.*)", "10s")
end

local function order(...)
  for _, line in ipairs { ... } do ask(line) end
  lab:wait("200ms")
end

it("knows its monitor, its keyboard and its window #both", function()
  start { "early" }
  assert.equal("screen 1920 1080 1 1", ann:wait_output("monitor (.*)", "1s"))
  assert.equal("screen 1920 1080 1 1", ask("monitor"))
  assert.equal([[abcdefghijklmnopqrstuvwxyz`\[],0123456789=<-0123456789+./=*-.';/]], ask("keys"))
  assert.same({ "200 100", "focused visible decorated", "0", "OpenGL" }, { ask("size"), ask("state"), ask("cursor"), ask("library") })
  ann:key("capslock")
  ann:key("numlock")
  ann:key("a")
  assert.equal("A", ann:wait_output("text (.*)", "10s"))
  order("grow", "bare", "hide")
  assert.same({ "260 140", "focused visible caps num", "1" }, { ask("size"), ask("state"), ask("cursor") })
  assert.matches("size 260 140", ann:output())
end)

it("has the script's size and scale", function()
  start({ "early" }, { size = { 2000, 50 }, scale = 1.5 })
  assert.equal("screen 2000 1080 1.5 1", ann:wait_output("monitor (.*)", "1s"))
  order("fullscreen")
  assert.equal("2000 50", ask("size"))
  assert.falsy(ann:output():find("size 2000 1080"))
end)

it("has a window manager", function()
  start {}
  assert.equal("860 326", ask("position"))
  order("move", "fullscreen")
  assert.same({ "30 40", "200 100", "focused visible decorated fullscreen" }, { ask("position"), ask("size"), ask("state") })
  assert.matches("size 1920 1080", ann:output())
  order("fullscreen", "maximize", "minimize")
  local tick = ask("tick")
  lab:wait("1s")
  assert.same({ tick, "1920 1080", "visible decorated maximized minimized" }, { ask("tick"), ask("size"), ask("state") })
  order("restore", "restore")
  assert.same({ "200 100", "focused visible decorated" }, { ask("size"), ask("state") })
  assert.truthy(ask("tick") ~= tick)
  order("grow", "limit")
  assert.equal("220 140", ask("size"))
end)

it("ticks and draws at the rates that it sets", function()
  start({}, { fps = 100 })
  local function expect_rates(tps, fps)
    lab:wait("2.1s")
    local ticks, frames = ask("rates"):match("(%S+) (%S+)")
    assert.near(tps, tonumber(ticks), 4)
    assert.near(fps, tonumber(frames), 4)
  end
  expect_rates(60, 100)
  order("pause")
  expect_rates(0, 100)
  order("sync", "tear")
  expect_rates(100, 100)
  order("idle")
  local frames = ann:frames()
  order("schedule")
  ann:key("a")
  lab:wait("1s")
  assert.equal(frames + 3, ann:frames())
end)

it("types into a text field #both", function()
  start {}
  order("focus")
  ann:type("Hi there")
  lab:wait_until(function() return ask("field") == "Hi there" end, "5s")
end)

it("sees all the motion of a captured pointer", function()
  start {}
  local function pointer_comes_to(x, y)
    lab:wait_until(function() return ask("pointer") == x .. " " .. y end, "30s")
  end
  ann:mouse(50, 40)
  ann:mouse_by(10, -5)
  pointer_comes_to(60, 35)
  order("capture")
  ann:mouse_by(-300, 200)
  ann:mouse_by(7, 0)
  pointer_comes_to(-233, 235)
  order("hide")
  pointer_comes_to(60, 35)
end)

it("quits when its window is closed, unless it handles that", function()
  start {}
  order("stay")
  ann:close_window()
  ann:wait_output("closing", "10s")
  assert.equal("200 100", ask("size"))
  ann:restart()
  lab:wait("200ms")
  ann:key("a")
  ann:close_window()
  assert.equal(0, lab:wait_until(function() return ann:exit_code() end, "30s"))
  assert.matches("key A", ann:output())
end)

it("plays a sound to its end, even in a pause, and again only when told to", function()
  start {}
  order("load")
  order("pause", "play")
  lab:wait("300ms")
  assert.equal("true 500ms", ask("music"))
  lab:wait("1s")
  order("play")
  assert.equal("false 1s", ask("music"))
  order("rewind")
  assert.equal("false 0s", ask("music"))
  order("play")
  assert.same({ "true 200ms", 2 }, { ask("music"), #ann:sounds() })
end)

it("plays music again and again", function()
  start { "loop" }
  order("load")
  lab:wait("3.5s")
  assert.equal(4, #ann:sounds())
end)

it("goes on while a sound's source waits", function()
  start { "loop" }
  order("stream")
  local frames = ann:frames()
  lab:wait("1s")
  assert.near(frames + 60, ann:frames(), 3)
end)
