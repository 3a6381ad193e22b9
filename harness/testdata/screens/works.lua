-- Those tagged #both also run with --real, and those tagged #frames need Xvfb.
local function game(args, options)
  options = options or {}
  options.program, options.args = "screen", args
  local ann = lab:peer("ann", options)
  ann:wait_output("size", "30s")
  return ann
end

local function says(peer, ...)
  for _, line in ipairs { ... } do
    assert.equal(line, peer:wait_output("", "10s"))
  end
end

it("takes every stroke, in order #both", function()
  local ann = game {}
  ann:key("F5")
  ann:key("f5")
  ann:key("ctrl")
  ann:key("up")
  says(ann, "key F5", "key F5", "key ControlLeft", "key ArrowUp")
  ann:click(10, 20)
  ann:click(30, 40, "middle")
  ann:click(50, 60, "right")
  says(ann, "button 0 10 20", "button 1 30 40", "button 2 50 60")
  ann:wheel(-1)
  says(ann, "wheel false")
  ann:type("aA!!é")
  for _, character in ipairs { "a", "A", "!", "!", "é" } do
    assert.equal(character, ann:wait_output("text (.*)", "10s"))
  end
end)

it("has its own size, or the script's #both #frames", function()
  local ann = game {}
  lab:wait_until(function() return select(3, ann:pixel(199, 99)) == 200 end, "5s")
  assert.has_error(function() ann:pixel(200, 0) end)
  ann:resize(300, 16)
  ann:wait_output("size 300 16", "5s")
  ann:press("g")
  lab:wait_until(function() return select(2, ann:pixel(299, 15)) == 200 end, "5s")
  ann:restart()
  ann:wait_output("size 300 16", "30s")
end)

it("has a scale #frames", function()
  assert.same({ 0, 0, 200 }, { game({}, { size = { 50, 40 }, scale = 2 }):pixel(99, 79) })
end)

it("takes touches and gamepads", function()
  local ann = game {}
  ann:touch(5, 6)
  ann:touch(7, 8, "down", 1)
  ann:touch(9, 10, "move", 1)
  ann:touch(9, 10, "up", 1)
  ann:gamepad { buttons = { "b", "start" }, left_y = -1 }
  ann:gamepad {}
  says(ann, "touch 0 5 6", "touch 1 7 8", "touch 1 9 10", "gamepad 0 [1 9] -1", "gamepad 0 [] 0")
end)

it("plays its sounds in virtual time", function()
  local ann = game { "sound" }
  ann:key("f4")
  lab:wait("1s")
  ann:key("f4")
  lab:wait("1s")
  local first, second = unpack(ann:sounds())
  assert.same({ 2, 0.25, 0.25, first.hash }, { #ann:sounds(), first.length, second.length, second.hash })
  assert.near(1, second.start - first.start, 0.02)
end)

it("ticks at the rate that it asks for, by its own clock", function()
  local ann = game({ "count", "slow" }, { clock = { drift = "20%" } })
  ann:wait_output("tick 60 ", "1m")
  assert.near(5, lab:now(), 0.2)
end)

it("may draw every tick", function()
  game({ "count" }, { draw_every_tick = true, fps = 25 }):wait_output("tick 600 draws 599", "11s")
end)

it("draws at each refresh of its display, but for a few that it drops", function()
  for _, fps in ipairs { 60, 25, 144 } do
    local peer = lab:peer("at" .. fps, { program = "screen", args = { "count" }, fps = fps ~= 60 and fps or nil })
    local draws = tonumber(peer:wait_output("tick 1200 draws (%d+)", "20.1s"))
    assert.near(draws, peer:frames(), 1 + fps / 20)
    assert.truthy(draws < 20 * fps and draws > 19.5 * fps, draws .. " frames")
    peer:restart()
    lab:wait("1s")
    assert.near(draws + fps, peer:frames(), fps / 5)
    peer:kill()
  end
end)

it("follows a change of its frame rate, through a restart too", function()
  local ann = game { "count" }
  for _, fps in ipairs { 10, 144 } do
    ann:set_fps(fps)
    for _ = 1, 2 do
      local before = ann:frames()
      lab:wait("2s")
      assert.near(2 * fps, ann:frames() - before, 2 + fps / 5)
      ann:restart()
    end
  end
end)

it("can be looked at while its goroutines are held up #frames", function()
  local ann = game { "count" }
  ann:stutter("1m")
  for _ = 1, 30 do
    lab:wait("37ms")
    ann:pixel(1, 1)
  end
  assert.truthy(ann:frames() > 30)
end)

it("counts its frames #both", function()
  local ann = game {}
  lab:wait_until(function() return ann:frames() > 10 end, "10s")
end)

it("is out of step with another, so a Draw that changes the state desyncs", function()
  lab:allow("desync")
  for _, name in ipairs { "ann", "bob" } do
    lab:peer(name, { program = "screen", args = { "state" } })
  end
  lab:wait("5s")
  assert.equal(1, #lab:findings("desync"))
end)

it("needs no renderer for what is painted over or thrown away", function()
  game { "busy" }
  lab:wait("4s")
end)

it("shows its last whole frame while its Draw waits #frames", function()
  local ann = game { "stall" }
  lab:wait("1s")
  assert.same({ 9, 0, 0, 200 }, { ann:frames(), ann:pixel(0, 0) })
end)

it("shows a whole frame when a long one is paused within Ebitengine #frames", function()
  local ann = game { "long" }
  for _ = 1, 24 do
    local output = ann:output()
    repeat lab:wait("500us") until ann:output() ~= output
    assert.same({ 0, 0, 200 }, { ann:pixel(0, 0) })
  end
end)

it("shows and reads back just what it has drawn #frames", function()
  local ann = lab:peer("ann", { program = "screen", args = { "painter" } })
  for look = 1, 12 do
    lab:wait("730ms")
    local want = ann:output():sub(-200):match(".*diagonals (%x+)")
    for x = look, 63, 16 do
      assert.equal(tonumber(want:sub(2 * x + 1, 2 * x + 2), 16), (ann:pixel(x, x % 16)))
    end
  end
  assert.matches("read back true", ann:output())
  assert.falsy(ann:output():find("read back false"))
end)

it("gives a frame while its Update sleeps, and while it is frozen #frames", function()
  local ann = game { "sleep" }
  lab:wait("1s")
  assert.same({ 0, 0, 200 }, { ann:pixel(0, 0) })
  ann:freeze("1s")
  lab:wait("500ms")
  assert.same({ 0, 0, 200 }, { ann:pixel(0, 0) })
end)

it("may end its game", function()
  local ann = game {}
  ann:key("f2")
  lab:wait("1s")
  assert.equal(0, ann:exit_code())
end)

for _, looks in ipairs { 0, 12 } do
  it("is the same after " .. looks .. " looks #frames #looks", function()
    local ann = game { "count" }
    for i = 1, 12 do
      lab:wait("250ms")
      if i <= looks then ann:pixel(0, 0) end
    end
    ann:key("f3")
    assert.matches("{25%d 0 0 25%d}$", ann:wait_output("trail (.*)", "1s"))
    ann:capture("last")
  end)
end
