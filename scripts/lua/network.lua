-- Playing over a link: round trips, prediction, orders, and what it all costs.
local check, party = require "check", require "party"

local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end

-- Drives round the start, with a new order every second or two, and returns how far.
local function wander(peer, seconds)
  local home, stop = peer:tank(), lab:now() + seconds
  local driven, last = 0, home
  while lab:now() < stop do
    peer:click_tile(home.tile_x + math.random(-8, 8), home.tile_y + math.random(-8, 8))
    lab:wait_ticks(math.random(20, 50))
    driven, last = driven + distance(last, peer:tank()), peer:tank()
  end
  return driven
end

describe("the rtt on the HUD", function()
  for _, rtt in ipairs { 0, 60, 300 } do
    it(("is the link's %d ms"):format(rtt), function()
      local _, bob = party.hosted(2, { link = { delay = rtt / 2 .. "ms" } })
      for _ = 1, 20 do
        lab:wait("330ms")
        assert.near(rtt, bob:net().rtt_ms, 5)
      end
      assert.matches("rtt " .. bob:net().rtt_ms .. " ms", bob:hud().net.text)
    end)
  end

  it("follows a link that changes", function()
    local _, bob = party.hosted(2)
    bob:set_link { delay = "100ms" }
    lab:metric("time to follow", check.took(function() return math.abs(bob:net().rtt_ms - 200) <= 5 end, "5s"), { unit = "s" })
  end)
end)

describe("prediction", function()
  for _, link in ipairs { { delay = "30ms" }, { delay = "150ms", loss = "20%" }, { delay = "300ms", jitter = "40ms", loss = "20%" } } do
    it(("never mismatches at %s and %s loss"):format(link.delay, link.loss or "no"), function()
      local _, bob = party.hosted(2, { link = link })
      lab:metric("driven", wander(bob, 40), { unit = "tiles", min = 20 })
      local net = bob:net()
      lab:metric("checked", 100 * net.checked / net.by_message.snapshot.received, { unit = "%", min = link.loss and 50 or 80 })
      assert.equal(0, net.mismatches)
    end)
  end

  it("moves the tank before the host has heard", function()
    lab:match(check.quiet(2))
    local _, bob = party.hosted(2, { link = { delay = "150ms" } })
    local start = bob:tank()
    bob:click_tile(start.x + 8 * math.cos(start.heading), start.y + 8 * math.sin(start.heading))
    lab:wait("140ms")
    assert(bob:tank().speed > 0)
    assert.equal(0, lab:world("tanks").tanks[2].speed)
  end)

  it("is not fooled by a wall that the client has not heard of", function()
    lab:match(check.quiet(2))
    local _, bob = party.hosted(2, { link = { delay = "150ms" } })
    lab:stage(bob, { x = 40.5, y = 40.5, heading = 0 })
    lab:settle()
    bob:click_tile(60, 40)
    lab:wait("2s")
    lab:set_tile(math.floor(lab:world("tanks").tanks[2].x) + 2, 40, "wall")
    lab:wait_until(function() return bob:tank().tile_x == 60 end, "15s")
    assert.equal(0, bob:net().mismatches)
  end)
end)

it("at 20% loss each way, every order is applied once and in order, and every event arrives", function()
  lab:match(check.quiet(3))
  local peers = { party.hosted(3, { link = { delay = "40ms", loss = "20%", duplicate = "5%", reorder = "5%" } }) }
  local count = 100
  for n = 1, count do
    peers[2]:key("enter")
    peers[2]:type("line " .. n)
    peers[2]:key("enter")
    lab:wait_ticks(math.random(0, 4))
  end
  lab:settle()
  for _, peer in ipairs(peers) do
    local lines = peer:events("chat")
    assert.equal(count, #lines, peer:name())
    for n, line in ipairs(lines) do
      assert.matches("line " .. n .. "$", line.text)
      assert.equal(peers[2]:orders()[n].applied_tick, line.tick)
    end
  end
  assert(peers[2]:link_stats().up.dropped.loss > 20)
end)

describe("at 200 ms and 5% loss", function()
  local shooter, victim

  before_each(function()
    lab:match(check.quiet(3))
    shooter, victim = select(2, party.hosted(3, { link = { delay = "100ms", loss = "5%" } }))
    lab:stage(shooter, { x = 40.5, y = 40.5 })
    lab:stage(victim, { x = 44.5, y = 40.5 })
    lab:settle()
  end)

  it("a shot that the shooter sees hit takes that armor on both screens", function()
    local target = check.tank_in(shooter:drawn(), victim:seat())
    shooter:click_tile(target.x, target.y, "right")
    local hit = lab:wait_until(function() return shooter:events("hit")[1] end, "3s")
    assert.equal(45, hit.amount)
    lab:settle()
    assert.equal(55, check.tank_in(shooter:drawn(), victim:seat()).armor)
    assert.equal(55, victim:tank().armor)
    assert.matches("armor 55 of 100", victim:hud().telemetry.text)
  end)

  it("another moving tank is drawn smoothly, and within 1.5 tiles of where it is", function()
    local worst, longest_step, last = 0, 0, nil
    for _, corner in ipairs { { 37, 38 }, { 43, 38 }, { 43, 42 }, { 37, 42 }, { 43, 38 } } do
      victim:click_tile(corner[1], corner[2])
      for _ = 1, 200 do
        lab:wait("16ms")
        local drawn, real = check.tank_in(shooter:drawn(), victim:seat()), lab:world("tanks").tanks[3]
        worst = math.max(worst, distance(drawn, real))
        if last then longest_step = math.max(longest_step, distance(drawn, last)) end
        last = drawn
      end
    end
    lab:metric("furthest from the truth", worst, { unit = "tiles", min = 0.3, max = 1.5 })
    -- From one snapshot to the next it drives 0.3.
    lab:metric("longest step in a frame", longest_step, { unit = "tiles", max = 0.25 })
  end)
end)

it("a full match stays within its bandwidth", function()
  lab:match { seats = 16, grace = "0s" }
  local peers = { party.hosted(16, { pilot = "bot" }) }
  lab:wait("30s") -- until the fighting is under way
  local before = {}
  for i, peer in ipairs(peers) do before[i] = peer:net() end
  lab:wait("60s")
  local most = 0
  for i, peer in ipairs(peers) do
    if not peer:is_host() and not peer:is_witness() then
      most = math.max(most, peer:net().bytes_in - before[i].bytes_in)
    end
  end
  lab:metric("the busiest client receives", most / 60 / 1000, { unit = "KB/s", min = 1, max = 8 })
  lab:metric("the witness receives", (peers[2]:net().bytes_in - before[2].bytes_in) / 60 / 1000, { unit = "KB/s" })
  lab:metric("the host sends", (peers[1]:net().bytes_out - before[1].bytes_out) / 60 / 1000, { unit = "KB/s", max = 130 })
end)

it("a client is sent nothing that the fog hides", function()
  lab:match(check.quiet(2))
  local ann, bob = party.hosted(2)
  lab:stage(ann, { x = 40.5, y = 40.5 })
  lab:stage(bob, { x = 44.5, y = 40.5 })
  lab:settle()
  assert.is_table(check.tank_in(bob:view(), ann:seat()))
  lab:stage(ann, { x = 38.5 })
  lab:settle()
  assert.is_true(bob:is_witness())
  assert.is_nil(check.tank_in(bob:view(), ann:seat()))
end)
