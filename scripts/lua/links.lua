-- The game on every kind of link, and the counters that say what a link did.
local check, party = require "check", require "party"

local presets = { "lan", "fiber", "cable", "dsl", "broadband", "wifi", "congested", "5g", "4g", "3g", "2g", "satellite" }

describe("the game plays on", function()
  for _, preset in ipairs(presets) do
    it(preset, function()
      lab:match(check.quiet(3))
      local _, bob, cat = party.hosted(3, { link = preset })
      local start = cat:tank()
      cat:click_tile(start.tile_x + 10, start.tile_y)
      lab:wait_until(function() return lab:world("tanks").tanks[3].x > start.tile_x + 10 end, "15s")
      check.plays(bob)
      lab:converge()
      lab:metric("rtt", cat:net().rtt_ms, { unit = "ms" })
    end)
  end

  it("a capacity trace, and comes back by itself after its gap of 11 s", function()
    local _, bob = party.hosted(2)
    local cat = lab:peer("cat", { link = { delay = "20ms", trace = "lib/gap.trace" } })
    lab:start()
    lab:wait_until(function() return not cat:in_touch() end, "10s", "the gap")
    lab:wait_until(function() return cat:in_touch() end, "12s", "its end")
    check.plays(cat)
    check.plays(bob)
  end)
end)

describe("a link counts what it drops", function()
  local ann, bob

  before_each(function()
    ann, bob = party.hosted(2)
  end)

  local function only(cause, way)
    for name, count in pairs(bob:link_stats()[way].dropped) do
      assert.equal(name == cause, count > 0, name)
    end
  end

  it("to loss, in one direction", function()
    bob:set_link { down = { loss = "30%", burst = 3 } }
    lab:wait("60s")
    only("loss", "down")
    only("nothing", "up")
    local down = bob:link_stats().down
    assert.near(0.3, down.dropped.loss / (down.dropped.loss + down.packets), 0.12)
  end)

  it("to a full queue", function()
    bob:set_link { down = { rate = "8kbit", queue = 2000 } }
    lab:wait("5s")
    only("queue", "down")
  end)

  it("to its mtu", function()
    bob:set_link { down = { mtu = 100 } }
    lab:wait("2s")
    only("mtu", "down")
  end)

  it("to a partition", function()
    lab:cut(bob, ann)
    lab:wait("2s")
    only("partition", "up")
    assert.equal(0, ann:link_stats().up.dropped.partition)
  end)

  it("and the game counts what was corrupted or came twice", function()
    bob:set_link { down = { corrupt = "10%" } }
    lab:wait("10s")
    bob:set_link { down = { duplicate = "10%" } }
    lab:wait("10s")
    local down, net = bob:link_stats().down, bob:net()
    assert(down.corrupted > 5 and down.duplicated > 5)
    assert.equal(down.corrupted, net.dropped - net.dropped_by_cause.replayed)
    -- The introducer's lists have no serial, and a second copy does no harm.
    assert.near(down.duplicated, net.dropped_by_cause.replayed, 5)
  end)
end)
