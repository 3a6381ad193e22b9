-- Quiet matches to try one thing in, and ways to read what came of it.
local scene = {}

scene.TICKS_PER_SECOND = 20

local function quiet(seats, settings)
  local all = { seats = seats, map = "flat", swarm = false, pillboxes = false, grace = "0s" }
  for name, value in pairs(settings or {}) do all[name] = value end
  lab:match(all)
end

--- Puts a tank in the middle of a tile, facing east.
function scene.place(who, x, y)
  lab:stage(who, { x = x + 0.5, y = y + 0.5, heading = 0 })
  lab:settle()
end

--- Starts a match of one tank on open grass. It stands on tile 50, 50, far from
--- any depot, so nothing refills what a test spends.
function scene.alone(settings, options)
  quiet(1, settings)
  local alice = lab:solo("alice", options)
  scene.place(alice, 50, 50)
  return alice
end

--- As `alone`, with a second tank so many tiles to the east. It is a peer's and
--- not a bot's, so it does only what the test says.
function scene.duel(gap, settings)
  quiet(2, settings)
  local alice, bob = lab:peer("alice"), lab:peer("bob")
  lab:start()
  scene.place(alice, 50, 50)
  scene.place(bob, 50 + gap, 50)
  return alice, bob
end

--- Presses a key or button, over a tile if one is given, and returns the order
--- once the host has judged it.
function scene.order(peer, key, x, y)
  local before = #peer:orders()
  if x then peer:point_tile(x, y) end
  peer:key(key)
  lab:settle()
  local orders = peer:orders()
  assert.equal(before + 1, #orders, "orders after pressing " .. key)
  return orders[#orders]
end

--- As `order`, for one that must be taken.
function scene.give(peer, key, x, y)
  local order = scene.order(peer, key, x, y)
  assert.is_nil(order.refused)
  return order
end

--- Returns the items of a list that have all these fields.
function scene.all(list, fields)
  local found = {}
  for _, item in ipairs(list) do
    local fits = true
    for name, value in pairs(fields) do fits = fits and item[name] == value end
    if fits then found[#found + 1] = item end
  end
  return found
end

--- Returns the first of `all`, or nil.
function scene.find(list, fields)
  return scene.all(list, fields)[1]
end

--- Waits for the peer's next event of a kind, with these fields if any.
function scene.next_event(peer, kind, within, fields)
  local function so_far() return scene.all(peer:events(kind), fields or {}) end
  local seen = #so_far()
  return lab:wait_until(function() return so_far()[seen + 1] end, within, "an event of the kind " .. kind)
end

--- Waits until a tank that has been told to drive stands still again.
function scene.arrive(peer, within)
  lab:settle()
  lab:wait_until(function()
    return peer:tank().speed == 0 and #peer:view().own.route == 0
  end, within, "the tank to stop")
  return peer:tank()
end

function scene.distance(a, b)
  return math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))
end

--- Gives a duration of `lab:rules()`, such as "1m30s" or "500ms", in ticks.
function scene.ticks(duration)
  local seconds, units = 0, { ms = 0.001, s = 1, m = 60, h = 3600 }
  for number, unit in duration:gmatch("([%d.]+)(%a+)") do seconds = seconds + tonumber(number) * units[unit] end
  return math.floor(seconds * scene.TICKS_PER_SECOND + 0.5)
end

--- Asserts that a panel is on the peer's screen and holds the text. A line's end
--- counts as a space.
function scene.shows(peer, panel, text)
  local shown = assert(peer:hud()[panel], "the screen has no panel named " .. panel)
  assert.matches(text, (shown.text:gsub("\n", " ")), 1, true)
end

--- Returns the tile that the map's readout names, or nil if it has none.
function scene.readout(peer)
  local x, y = peer:hud().map.text:match("%a+ at (%d+), (%d+)")
  return x and { tonumber(x), tonumber(y) }
end

--- Returns the pixel in the middle of a panel, as `mouse` counts them. Panels
--- are in the frame's pixels, of which there are `scale` to each of those.
function scene.middle(peer, panel, scale)
  local box = peer:hud()[panel]
  return (box.x + box.w / 2) / (scale or 1), (box.y + box.h / 2) / (scale or 1)
end

return scene
