-- Seeded faults of every kind. Each seed is another run, so sweep them:
--   treadlab run scripts/lua/chaos.lua --seeds 1..200 --shrink
local party = require "party"

describe("chaos #chaos", function()
  it("five peers come together again #five", function()
    lab:match { grace = "0s" }
    party.mixed(5)
    lab:start()
    lab:chaos { duration = "2m" }
  end)

  it("an odd party comes together again #odd", function()
    local any = party.any
    local n = any(1, 2, 2, 3, 3, 4, 6)
    lab:match {
      grace = any("0s", "60s"), seats = any(n, n, 8), teams = any(0, 0, 1), limit = any("15m", "15m", "40s"),
      respawn = any(true, true, true, false), map = any("ring", "flat"),
    }
    for i = 1, n do
      local lan = i > 1 and any(nil, nil, "shared") or nil
      lab:peer(party.names[i], {
        link = any({}, { delay = "30ms" }, "congested", "3g", "2g", "satellite", { delay = "50ms", loss = "15%" }),
        lan = lan,
        nat = i == 1 and "none" or lan and "symmetric" or any("none", "restricted", "port-restricted", "symmetric", "symmetric"),
        pilot = any("bot", "script"), witness = any(nil, nil, true, false), seat = any(nil, nil, nil, nil, false),
      })
    end
    lab:start()
    lab:chaos { duration = any("20s", "90s") }
  end)

  for _, mode in ipairs { "standard", "recruit", "skirmish" } do
    it("four peers play match after match of " .. mode .. " #rematch", function()
      local any = party.any
      lab:match { mode = mode, grace = "0s", limit = any("15s", "30s", "45s"), teams = any(0, 2) }
      local peers = party.mixed(3)
      -- It is slow to ask, so the rematch falls among the faults.
      peers[4] = lab:peer("dan", { link = "dsl" })
      lab:start()
      local function all_are(phase, limit)
        for _, peer in ipairs(peers) do
          lab:wait_until(function() return peer:phase() == phase end, limit, peer:name() .. " to be " .. phase)
        end
      end
      for _ = 1, 2 do
        lab:wait_until(function() return peers[1]:phase() == "over" end, "70s", "the match's end")
        peers[1]:key("f5")
        lab:chaos { duration = "50s", keys = { "f5", "f5", "f5", "1", "2", "3", "f9" } }
      end
      -- Whatever the faults have left behind, one more rematch must work.
      all_are("over", "70s")
      peers[1]:key("f5")
      all_are("playing", "20s")
      lab:converge()

      local rematches = 0
      for _, peer in ipairs(peers) do rematches = rematches + select(2, peer:log():gsub("a rematch", "")) end
      lab:metric("rematches", rematches)
    end)
  end

  -- The bad links of lab:chaos are seldom only longer, and seldom last until a host should have learnt them.
  it("routes change and stay changed #routes", function()
    lab:match { grace = "0s" }
    local peers = party.mixed(4)
    lab:start()
    for _ = 1, 4 do
      local delay, jitter = math.random(0, 400), party.any(0, 0, 5, 20)
      party.any(unpack(peers)):set_link { delay = delay .. "ms", jitter = jitter .. "ms", loss = party.any("0%", "0%", "2%") }
      lab:chaos { duration = "15s", faults = { "input" } }
    end
  end)

  it("peers that record get the world late #late", function()
    lab:match { grace = "0s", limit = party.any("15m", "3m") }
    for i = 1, 4 do
      lab:peer(party.names[i], { link = party.any("fiber", "dsl", "4g"), pilot = "bot", witness = party.any("late", "late", nil) })
    end
    lab:start()
    lab:wait("100s")
    lab:chaos { duration = "90s" }
  end)

  it("sixteen peers come together again #sixteen", function()
    lab:match { seats = 16, grace = "0s" }
    party.mixed(16)
    lab:start()
    lab:chaos { duration = "2m" }
  end)
end)
