-- A balance study: eight bots play for three minutes, and the report says how it
-- went. One seed is an anecdote, so sweep many, change a rule, and compare:
--
--   treadlab run scripts/lua/balance.lua --seeds 1..200 --report reports/before
--   treadlab run scripts/lua/balance.lua --seeds 1..200 --rule gun_reload=2s \
--     --baseline reports/before/report.json
--
-- The second report gives each figure's change, and marks those within chance.
local scene = require "scene"

it("eight bots fight for three minutes #balance", function()
  lab:match { seats = 8, grace = "0s", limit = "3m" }
  local watcher = lab:solo("watcher", { seat = false })
  lab:wait("3m")
  local result = lab:result()
  assert.is_true(result.over)

  local kills, best, total = 0, 0, 0
  for _, seat in ipairs(result.seats) do
    kills, best, total = kills + seat.kills, math.max(best, seat.score), total + seat.score
  end
  lab:metric("kills", kills)
  lab:metric("best score", best, { min = 1 })
  lab:metric("leader's share of all points", 100 * best / total, { unit = "%" })

  -- Every death is announced, so even a peer with no seat hears of them all.
  local deaths = watcher:events("destroyed")
  lab:metric("deaths", #deaths)
  for _, weapon in ipairs { "direct", "indirect", "strike", "pillbox" } do
    lab:metric("deaths by " .. weapon, #scene.all(deaths, { weapon = weapon }))
  end
  for _, death in ipairs(deaths) do
    if death.by then
      lab:metric("first kill", death.tick / scene.TICKS_PER_SECOND, { unit = "s" })
      break
    end
  end

  local world = lab:world("depots", "pillboxes")
  for _, kind in ipairs { "depots", "pillboxes" } do
    lab:metric(kind .. " held at the end", #world[kind] - #scene.all(world[kind], { owner = -1 }))
  end
end)
