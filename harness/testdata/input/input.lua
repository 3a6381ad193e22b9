-- Each of these games captures the pointer at a click, and prints its motion from then on.
local function start(program, ready)
  local ann = lab:peer("ann", { program = program, fps = 30 })
  ann:wait_output(ready, "60s")
  lab:wait("500ms")
  return ann
end

local function expect_all_motion(ann)
  ann:click(100, 100)
  lab:wait("700ms")
  for _, by in ipairs { { 7, 0 }, { 7, 0 }, { -3, 5 }, { 300, -200 }, { -270, 90 } } do
    local before, x, y = #ann:output(), 0, 0
    ann:mouse_by(by[1], by[2])
    lab:wait(math.abs(by[1]) > 100 and "1s" or "150ms")
    for dx, dy in ann:output():sub(before + 1):gmatch("look (%-?%d+) (%-?%d+)") do x, y = x + dx, y + dy end
    assert.same(by, { x, y })
  end
end

local function expect_to_quit(ann)
  ann:close_window()
  assert.equal(0, lab:wait_until(function() return ann:exit_code() end, "10s"))
end

it("love", function()
  local ann = start("love", "^ready")
  ann:type("é戦")
  ann:wait_output("text é", "1s")
  ann:wait_output("text 戦", "1s")
  expect_all_motion(ann)
  ann:close_window()
  ann:wait_output("asked", "1s")
  expect_to_quit(ann)
end)

it("godot", function()
  local ann = start("godot", "^ready")
  expect_all_motion(ann)
  expect_to_quit(ann)
end)

it("chromium", function()
  local ann = start("chromium", "page ready")
  local text = "aéÉßжЖ戦😀ñçøåäöüαβγδεζηθικλéz" -- more than the keyboard has spare keys for
  ann:type(text)
  ann:wait_output("value " .. text .. "%.", "5s")
  expect_all_motion(ann)
  expect_to_quit(ann)
end)
