-- The work that `make bench` times: 16 seats of fighting bots, with every finding on.
local function play(peers, minutes)
  lab:match { seats = 16, grace = "0s", limit = "24h" }
  if peers == 0 then
    lab:solo("solo", { pilot = "bot" })
  else
    for i = 1, peers do
      lab:peer("peer " .. i, { pilot = "bot", link = { delay = "30ms", loss = "1%" } })
    end
    lab:start()
  end
  lab:wait(minutes .. "m")
  local kills = 0
  for _, seat in ipairs(lab:result().seats) do kills = kills + seat.kills end
  lab:metric("kills", kills, { min = minutes })
end

it("#solo", function() play(0, 15) end)
it("#three", function() play(3, 15) end)
it("#three_long", function() play(3, 150) end)
it("#minute", function() play(3, 1) end)
it("#sixteen", function() play(16, 15) end)
