-- Faults that screens of this kind have shipped with. Each call of `hud` also has
-- the lab look for panels that overlap and text that is cut off.
local scene = require "scene"

local NAMES = {
  "Wolfeschlegelsteinhausenbergerdorff the Elder",
  "Александра Константиновна Преображенская",
  "Παναγιώτης Χατζηκωνσταντίνου-Παπαδόπουλος",
  "戦車とドローンの長い長い名前のパイロット",
  "中华坦克无人机联合作战指挥官第一大队长",
  "Nguyễn Thị Phương Thảo Đặng Huỳnh",
  "Þórhildur Ævarsdóttir Guðmundsson",
  "Grzegorz Brzęczyszczykiewicz z Łękołodów",
  "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
  "iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii",
  "عبد الرحمن بن محمد بن خلدون",
  "대한민국 전차 조종사 김철수",
  "ÅÉÎÕÜ ÇĢĶĻŅ gjpqy ÅÉÎÕÜ ÇĢĶĻŅ gjpqy",
  "a b c d e f g h i j k l m n o p q r s t",
  "<b>%s %d</b> & \"quotes\" \\ and more",
  "María de los Ángeles Fernández de Córdoba",
}

-- Common screens, odd ones, and a pixel each side of where the layout changes.
local SIZES = {
  { 640, 480 }, { 641, 481 }, { 640, 2160 }, { 699, 699 }, { 800, 599 }, { 800, 600 }, { 899, 601 }, { 900, 480 },
  { 901, 667 }, { 1024, 768 }, { 1099, 699 }, { 1100, 700 }, { 1200, 740 }, { 1366, 768 }, { 1367, 769, 1.083 },
  { 1280, 720, 1.5 }, { 1920, 1080 }, { 1920, 1080, 2 }, { 2561, 1441 }, { 3840, 480 }, { 3840, 2160 },
}

local function overlap(a, b)
  return a.x < b.x + b.w and b.x < a.x + a.w and a.y < b.y + b.h and b.y < a.y + a.h
end

local function check_layout(peer, where, wanted)
  local hud = peer:hud()
  for _, name in ipairs { "map", "telemetry", "net", wanted } do
    assert.is_table(hud[name], name .. " " .. where)
  end
  for name, panel in pairs(hud) do
    assert.is_false(name ~= "map" and overlap(panel, hud.map), name .. " covers the map " .. where)
  end
  assert.is_true(hud.map.w >= 160 and hud.map.h >= 320, "the map has room " .. where)
end

local function sweep(peer, wanted)
  local sizes = { unpack(SIZES) }
  for _ = 1, 6 do sizes[#sizes + 1] = { math.random(640, 1400), math.random(480, 900) } end
  for _, size in ipairs(sizes) do
    local where = "at " .. table.concat(size, " x ")
    peer:resize(size[1], size[2], size[3] or 1)
    check_layout(peer, where, wanted)
    peer:key("tab")
    check_layout(peer, where .. " with help", "help")
    peer:key("tab")
  end
end

describe("the screen #screen", function()
  it("fits sixteen long names at every size, with help open and shut", function()
    lab:match { seed = 1, seats = 16, limit = "10s" }
    local peers = {}
    for i, name in ipairs(NAMES) do peers[i] = lab:peer(name) end
    lab:start()
    local player = peers[2]
    for _ = 1, 6 do player:key("1") end
    for i = 3, 5 do
      lab:destroy(peers[i])
      peers[i]:key("enter")
      peers[i]:type(NAMES[i + 1])
      peers[i]:key("enter")
    end
    lab:settle()
    assert.equal(3, #player:events("chat"))

    -- One panel alone: a change anywhere else on the screen leaves this golden be.
    player:expect_frame("long-names", { panel = "roster" })
    sweep(player)
    lab:wait_until(function() return player:phase() == "over" end, "10s")
    sweep(player, "over")
  end)

  it("has no seam at a display scale of 1.083", function()
    lab:match { seed = 1 }
    local alice = lab:solo("alice", { size = { 640, 480 }, scale = 1.083 })
    local hud = alice:hud()
    assert.near(640 * 1.083, hud.net.w + 2 * hud.net.x, 1)

    -- A seam is a pixel between two tiles that belongs to neither, so every tile
    -- along a row must be as many pixels wide as the next.
    local widths, y = {}, (hud.map.y + 100) / 1.083
    for x = hud.map.x, hud.map.x + 6 * 28 do
      alice:mouse((x + 0.5) / 1.083, y)
      local column = scene.readout(alice)[1]
      widths[column] = (widths[column] or 0) + 1
    end
    local first = next(widths)
    for column = first + 1, first + 5 do assert.equal(28, widths[column], "column " .. column) end

    -- Masks leave out a panel by its name, and a box by its pixels.
    local t = hud.telemetry
    alice:expect_frame("scale-1083", { mask = { "net", { t.x, t.y, t.w, 50 } } })
  end)
end)

describe("an order #screen", function()
  local TILE_PIXELS = { 3, 4, 6, 9, 13, 19, 26, 36, 48, 64 }

  local function any_window(peer)
    local scale = ({ 0.75, 1, 1.083, 1.25, 1.5, 2 })[math.random(6)]
    peer:resize(math.random(640, 2000), math.random(480, 1200), scale)
    return scale
  end

  local function zoom(peer, level)
    peer:wheel(-#TILE_PIXELS)
    peer:wheel(level - 1)
  end

  -- No tile of this map can be harvested, so the refusal says where the order went.
  local function tile_ordered(peer)
    local x, y = scene.order(peer, "0").refused:match("^harvest at (%d+), (%d+)")
    return { tonumber(x), tonumber(y) }
  end

  -- The readout and the order could be wrong together, so this test works out the
  -- tile from the one thing that a player can be sure of: the tank is in the middle.
  it("lands on the tile that lies so many pixels from the tank", function()
    local alice = scene.alone()
    scene.place(alice, 64, 60)
    for level = 5, #TILE_PIXELS do
      for _ = 1, 8 do
        local scale = any_window(alice)
        zoom(alice, level)
        local side = math.floor(TILE_PIXELS[level] * scale + 0.5) / scale
        local x, y = scene.middle(alice, "map", scale)
        local dx, dy = math.random(-2, 2), math.random(-2, 2)
        local function off_centre() return (math.random() - 0.5) * 0.7 end
        alice:mouse(x + (dx + off_centre()) * side, y + (dy + off_centre()) * side)
        assert.same({ 64 + dx, 60 + dy }, tile_ordered(alice), ("zoom %d, scale %g"):format(level, scale))
      end
    end
  end)

  it("lands on the tile that the map names, at any zoom, scroll, size and scale", function()
    local alice, tried = scene.alone(), 0
    while tried < 100 do
      local scale, level = any_window(alice), math.random(#TILE_PIXELS)
      zoom(alice, level)
      for _ = 1, math.random(0, 6) do alice:key(({ "w", "a", "s", "d", "f" })[math.random(5)]) end
      local map = alice:hud().map
      alice:mouse((map.x + math.random() * map.w) / scale, (map.y + math.random() * map.h) / scale)
      -- Zoomed far out, the cursor may be over the sea, where there is no tile.
      local named = scene.readout(alice)
      if named then
        assert.same(named, tile_ordered(alice), ("zoom %d, scale %g"):format(level, scale))
        tried = tried + 1
      end
    end
  end)

  it("to drive ends on the tile that was clicked", function()
    local alice = scene.alone()
    for _ = 1, 5 do
      local scale = any_window(alice)
      zoom(alice, math.random(6, #TILE_PIXELS))
      alice:key("f")
      alice:key(({ "w", "a", "s", "d" })[math.random(4)])
      local x, y = scene.middle(alice, "map", scale)
      alice:click(x + math.random(-100, 100), y + math.random(-100, 100))
      local named, tank = scene.readout(alice), scene.arrive(alice, "15s")
      assert.same(named, { tank.tile_x, tank.tile_y })
    end
  end)
end)

describe("a newcomer who stands still #screen", function()
  it("is told what to do, and is unhurt after 30 s among fifteen bots", function()
    lab:match { seats = 16 }
    local alice = lab:solo("alice")
    scene.shows(alice, "tips", "Press 1 three times")
    lab:wait("30s")
    assert.same({}, scene.all(alice:events("hit"), { target = alice:seat() }))
    assert.same({ true, 0 }, { alice:tank().alive, alice:tank().deaths })
    scene.shows(alice, "telemetry", "grace 30s")
  end)
end)
