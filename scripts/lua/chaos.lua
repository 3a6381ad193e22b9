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

  it("sixteen peers come together again #sixteen", function()
    lab:match { seats = 16, grace = "0s" }
    party.mixed(16)
    lab:start()
    lab:chaos { duration = "2m" }
  end)
end)
