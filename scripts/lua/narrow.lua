-- Hosts and clients on links that cannot carry all that the game would like to send.
local party = require "party"

local function seconds_behind(peer) return (lab:tick() - peer:view().tick) / 20 end

describe("a narrow link #narrow", function()
  it("at the host is shared, so that nobody falls behind", function()
    lab:match { seats = 16 }
    local peers = party.of(8, { link = { preset = "dsl", up = { rate = "128kbit" } } })
    lab:start()
    lab:wait("15s")
    local worst = 0
    for _ = 1, 30 do
      lab:wait("2s")
      for _, peer in ipairs(peers) do worst = math.max(worst, seconds_behind(peer)) end
    end
    lab:metric("furthest behind", worst, { unit = "s", max = 3 })
  end)

  it("with a deep queue takes a burst of newcomers, and keeps its host", function()
    lab:match { seats = 16 }
    party.of(6, { link = { preset = "dsl", up = { rate = "128kbit", queue = "128KiB" } } })
    lab:start()
    local first = lab:host()
    for _ = 1, 30 do
      lab:wait("1s")
      assert.equal(first, lab:host())
    end
  end)

  it("that drops large datagrams is named on the screen, and holds no seat", function()
    party.hosted(2)
    local cat = lab:peer("cat", { link = { mtu = 1000 } })
    lab:wait("15s")
    assert.matches("MTU", cat:hud().lobby.text)
    assert.equal("bot", lab:result().seats[3].pilot)
    cat:set_link {}
    lab:converge()
  end)

  it("that makes the view late is told of plainly", function()
    local _, _, cat = party.hosted(3)
    lab:wait("5s")
    cat:set_link { delay = "30ms", down = { rate = "4kbit", queue = "64KiB" } }
    lab:wait_until(function() return cat:hud().net.text:find("your view is %d+ s late") end, "20s")
    lab:wait_until(function() return cat:hud().net.text:find("lost the link to the host") end, "60s")
    cat:set_link { delay = "30ms" }
    lab:converge()
  end)

  it("that passes heartbeats and no snapshots does not stop a dead pilot from asking for a pad", function()
    local _, _, cat = party.hosted(3)
    lab:destroy(cat)
    lab:wait("1s")
    lab:drop { to = cat, message = "snapshot", count = 70 }
    lab:wait("6s")
    assert.is_true(cat:net().by_message.pad_request.sent > 0)
    lab:converge()
  end)
end)

describe("a route that grows longer #narrow", function()
  local function snapshots(peer) return peer:net().by_message.snapshot.received end

  for _, delays in ipairs { { 110 }, { 150 }, { 300 }, { 500 }, { 75, 200 }, { 300, 0, 300 } } do
    it("to " .. table.concat(delays, " and ") .. " ms is not taken for a queue", function()
      local _, _, cat = party.hosted(3, { link = {} })
      for _, delay in ipairs(delays) do
        cat:set_link { delay = delay .. "ms" }
        local counts = {}
        for second = 1, 12 do
          local before = snapshots(cat)
          lab:wait("1s")
          counts[second] = snapshots(cat) - before
        end
        local seen = "snapshots in each second: " .. table.concat(counts, " ")
        print(seen)
        assert(math.min(unpack(counts)) >= 2, seen)
        assert(math.min(unpack(counts, 9)) >= 9, seen)
      end
    end)
  end

  it("by just what counts as a queue, with jitter, is learnt too", function()
    local _, _, cat = party.hosted(3, { link = {} })
    for delay = 100, 112, 2 do
      cat:set_link { delay = delay .. "ms", jitter = "20ms" }
      lab:wait("12s") -- the timing finding counts the snapshots
      cat:set_link {}
      lab:wait("3s")
    end
  end)

  it("leaves a player's own shell on the screen", function()
    lab:match { seats = 2, map = "flat", swarm = false, pillboxes = false }
    local _, bob = party.hosted(2, { link = {} })
    lab:stage(bob, { x = 50.5, y = 50.5 })
    lab:settle()
    bob:set_link { delay = "150ms" }
    for _ = 1, 3 do
      lab:wait("3500ms")
      bob:click_tile(70, 50, "right")
      lab:wait_until(function() return #bob:drawn().shells == 1 end, "1500ms", "the shell")
      lab:wait("1s")
    end
  end)
end)
